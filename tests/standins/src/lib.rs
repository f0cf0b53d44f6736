//! Stand-ins on loopback for the services that Perch polls.
//!
//! Each behaves as its real service does, traps included, and knows nothing of Perch. Each is also
//! a [`Server`], which can be made to fail and remembers what it was asked.
//!
//! ```no_run
//! # async fn example() {
//! use perch_standins::{Fault, FeedSite};
//!
//! let site = FeedSite::start().await;
//! site.publish("Hello");
//! site.fail(Fault::Status(503));
//! site.heal();
//! println!("{}", site.feed_url());
//! # }
//! ```

mod calendar_site;
mod certificates;
mod exchange;
mod fault;
mod feed_site;
mod gitea;
mod github;
mod gitlab;
pub mod intranet;
mod jira;
mod list_api;
mod mail;
mod oauth;
mod openssl;
mod real_gitea;
mod runs;
mod samples;
mod server;

pub use calendar_site::CalendarSite;
pub use certificates::Identity;
pub use exchange::{Request, Response};
pub use fault::Fault;
pub use feed_site::{Entry, FeedSite};
pub use gitea::Gitea;
pub use github::{GitHub, Limit, Repo};
pub use gitlab::GitLab;
pub use jira::Jira;
pub use list_api::ListApi;
pub use mail::{Dovecot, MailRelay};
pub use oauth::OAuth;
pub use openssl::OpenSsl;
pub use real_gitea::RealGitea;
pub use runs::{Apify, Jenkins, JobApi, Run, RunService, Trigger};
pub use samples::samples;
pub use server::Server;

pub type Time = chrono::DateTime<chrono::Utc>;

/// A test that panicked has already failed; its stand-in need not fail as well.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
