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

mod caldav;
mod calendar_site;
mod certificates;
mod exchange;
mod fault;
mod feed_site;
mod gitea;
mod github;
mod gitlab;
mod grafana;
pub mod intranet;
mod jira;
mod list_api;
mod mail;
mod name_server;
mod ntfy;
mod oauth;
mod openssl;
mod program;
mod real_alertmanager;
mod real_caldav;
mod real_gitea;
mod real_ntfy;
mod runs;
mod samples;
mod server;
mod status_page;
mod web_page;

pub use caldav::CalDav;
pub use calendar_site::CalendarSite;
pub use certificates::Identity;
pub use exchange::{Request, Response};
pub use fault::Fault;
pub use feed_site::{Entry, FeedSite};
pub use gitea::Gitea;
pub use github::{GitHub, Limit, Repo};
pub use gitlab::GitLab;
pub use grafana::Grafana;
pub use jira::Jira;
pub use list_api::ListApi;
pub use mail::{Dovecot, MailRelay};
pub use name_server::{DnsRecord, name_server};
pub use ntfy::Ntfy;
pub use oauth::OAuth;
pub use openssl::OpenSsl;
pub use program::Program;
pub use real_alertmanager::RealAlertmanager;
pub use real_caldav::RealCalDav;
pub use real_gitea::RealGitea;
pub use real_ntfy::RealNtfy;
pub use runs::{Apify, Jenkins, JobApi, Run, RunService, Trigger};
pub use samples::samples;
pub use server::Server;
pub use status_page::StatusPage;
pub use web_page::WebPage;

pub type Time = chrono::DateTime<chrono::Utc>;

/// A test that panicked has already failed; its stand-in need not fail as well.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
