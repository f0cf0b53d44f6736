//! Follows a service's lists, such as a repository's issues or a job's builds, without skipping.
//!
//! A plugin describes each list as a [`List`]. A sync is one round over all of them, cut into steps
//! of a few requests, and [`position`] holds how far each list has been read.

mod builds;
mod check;
mod poller;
mod position;
mod stalls;
mod unread;
mod window;

use perch_connector::http::{Reply, Validators};
use perch_connector::{Context, Failure, FailureKind, Item, Time, Warning};
use serde_json::Value;
use url::Url;

pub use self::poller::{Cursor, ListPoller};
use crate::service::unexpected_reply;

/// A paged list, newest first.
#[async_trait::async_trait]
pub trait List: Sync {
    /// Names the list in the cursor and in progress lines: "issues of octo/hello".
    fn name(&self) -> String;

    /// Whether an old row can change while it stays deep in the list.
    fn changes_in_place(&self) -> bool {
        false
    }

    /// The list must reach back to `since`, and may go further.
    fn first_page(&self, since: Time) -> Url;

    /// The first page of what the user has yet to read, newest first, if the list has read marks.
    fn unread_page(&self) -> Option<Url> {
        None
    }

    async fn page(&self, cx: &Context, url: Url, known: &Validators) -> Result<Page, Failure>;

    /// A row that was [`State::Open`] or [`State::Partial`], or `None` if it is gone.
    async fn row(&self, _cx: &Context, _id: &str) -> Result<Option<Row>, Failure> {
        Ok(None)
    }

    /// Looks for a mistake that the service answers with success, such as a list that can never
    /// have a row. Asked on Test and daily.
    async fn check(&self, _cx: &Context, _is_empty: bool) -> Result<Option<Warning>, Failure> {
        Ok(None)
    }

    /// Whether its rows are builds, whose failures are incidents.
    fn has_builds(&self) -> bool {
        false
    }

    /// The branch whose builds count. If the service does not say, "main" and "master" do.
    async fn default_branch(&self, _cx: &Context) -> Result<Option<String>, Failure> {
        Ok(None)
    }

    /// A branch's latest builds, newest first, if the list leaves out those before `since`.
    async fn earlier_builds(&self, _cx: &Context, _branch: &str) -> Result<Vec<Row>, Failure> {
        Ok(Vec::new())
    }
}

pub struct Page {
    pub reply: Reply,
    pub rows: Vec<Row>,
    /// Some rows could not be read.
    pub has_gaps: bool,
    pub next: Option<Url>,
    pub warning: Option<Warning>,
    pub not_before: Option<Time>,
}

impl Page {
    /// Parses the array `rows`. An unreadable row is skipped with a warning. If no row is readable,
    /// it is a failure.
    pub fn read(
        reply: Reply,
        rows: &Value,
        read: impl FnMut(&Value) -> Option<Row>,
    ) -> Result<Self, Failure> {
        let listed = rows.as_array().ok_or_else(|| unexpected_reply(&reply))?;
        let rows: Vec<_> = listed.iter().filter_map(read).collect();
        if rows.is_empty() && !listed.is_empty() {
            return Err(unexpected_reply(&reply));
        }
        Ok(Self { has_gaps: rows.len() < listed.len(), rows, ..Self::empty(reply) })
    }

    pub fn empty(reply: Reply) -> Self {
        Self {
            reply,
            rows: Vec::new(),
            has_gaps: false,
            next: None,
            warning: None,
            not_before: None,
        }
    }
}

pub struct Row {
    pub id: String,
    /// The time by which the list is ordered.
    pub listed: Option<Time>,
    pub state: State,
}

pub enum State {
    /// Delivered unless its timestamp lies before the connector's start.
    Ready(Box<Item>),
    /// Not finished, so it is read again until it is.
    Open,
    /// The list omits some of its fields, so [`List::row`] fetches it before the sync ends.
    Partial,
    /// Produces no message, as for a draft.
    Ignored,
}

impl State {
    pub fn ready(item: Item) -> Self {
        Self::Ready(Box::new(item))
    }
}

/// The server answers and the token is valid, but this list is missing, forbidden or broken. A test
/// of settings reports that at once.
fn may_concern_one_list(cx: &Context, failure: &Failure) -> bool {
    failure.kind == FailureKind::Remote && failure.retry_at.is_none() && !cx.is_trial
}
