//! What `github`, `gitlab` and `gitea` share: repositories, what to follow, and the wording of
//! messages.

mod activity;
mod follow;
mod history;
mod lookup;
mod poller;
mod read_marks;
mod repo;
pub mod rows;
pub mod samples;
mod silence;
mod site;
mod story;
mod topic;

use chrono::TimeDelta;
use perch_connector::http::Reply;
use perch_connector::{Batch, Warning};
use serde_json::Value;
use url::Url;

pub use self::activity::{Activity, Detail, Kind, Reason};
pub use self::follow::{Follow, Subject};
pub use self::lookup::{Details, Lookup};
pub use self::poller::{Cursor, ForgePoller};
pub use self::read_marks::{read_among, thread_of, version_of};
pub use self::repo::Repo;
pub use self::silence::Suspicion;
pub use self::site::{Layout, Site};
pub use self::story::set_fact;
pub use self::topic::{Topic, TopicKind};
use crate::lenient_json::LenientJson;

/// How long before a token expires the user is told.
pub const EXPIRY_WARNING_PERIOD: TimeDelta = TimeDelta::days(7);

pub fn expiry_warning(when: impl std::fmt::Display) -> Warning {
    let message = format!("The token expires on {when}. Paste a new one before then.");
    Warning { message, field: Some("token".to_owned()) }
}

/// If there is only one repository, suggests its name for the connector.
pub fn with_repo_title<C>(mut batch: Batch<C>, repos: &[Repo]) -> Batch<C> {
    if let [repo] = repos {
        batch.title = Some(repo.to_string());
    }
    batch
}

/// From a reply about a repository. Perch can do without it, so no status is a failure.
pub fn default_branch(reply: &Reply) -> Option<String> {
    Some(reply.lenient_json::<Value>().ok()?["default_branch"].as_str()?.to_owned())
}

pub fn page_number(url: &Url) -> usize {
    crate::service::query(url, "page").and_then(|page| page.parse().ok()).unwrap_or(1)
}

/// Builds the next page's URL from this one. A self-hosted server's `Link` header names its
/// configured host, which may not be reachable from here.
pub fn page_after(url: &Url) -> Url {
    crate::service::with_query(url, "page", &(page_number(url) + 1).to_string())
}
