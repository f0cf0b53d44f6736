//! Follows a service's lists, such as a repository's issues or a job's builds, without skipping.
//!
//! A plugin describes each list as a [`List`]. A sync is one round over all of them, cut into steps
//! of a few requests, and [`position`] holds how far each list has been read.

mod builds;
mod position;
mod unread;
mod window;

use std::collections::{BTreeMap, VecDeque};

use perch_connector::http::{Reply, Validators};
use perch_connector::{Batch, Context, Failure, FailureKind, Item, Next, Time, Warning};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use self::builds::Builds;
use self::position::Position;
use crate::digest::hash32;
use crate::service::unexpected_reply;

const REQUESTS_PER_STEP: usize = 10;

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

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the service's address, or 0 before the first round.
    root: u32,
    positions: BTreeMap<String, Position>,
    /// When the latest round began. A list that is added later starts from this time.
    began: Option<Time>,
    /// When the latest round without a refused list began. A list that replaces another starts from
    /// this time, since it may be the refused list with its name corrected.
    #[serde(rename = "whole")]
    last_complete: Option<Time>,
    /// Makes the cursor differ in each round. The engine treats `Next::More` with an unchanged
    /// cursor as an endless loop.
    rounds: u64,
    /// The lists that this round has yet to finish.
    pending: VecDeque<String>,
    not_before: Option<Time>,
}

#[derive(Default)]
pub struct ListPoller {
    starts_with_unread: bool,
    /// The failure of a list that was refused. The round continues with the others, and then ends
    /// with this failure.
    refusal: Option<Failure>,
}

impl ListPoller {
    pub fn new(starts_with_unread: bool) -> Self {
        Self { starts_with_unread, refusal: None }
    }

    pub async fn step(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
        root: &Url,
        lists: &[impl List],
    ) -> Result<Batch<Cursor>, Failure> {
        // A step of its own, so that these are stored before the lists give them as backlog.
        if cursor.is_none() && self.starts_with_unread && !cx.is_trial {
            let batch = Batch::new(unread::fetch(cx, lists).await?, Cursor::default());
            return Ok(Batch { next: Next::More, ..batch });
        }
        let mut cursor = cursor.unwrap_or_default();
        let mut refusal = self.refusal.take();
        if let Some(refusal) = refusal.take_if(|_| cursor.pending.is_empty()) {
            return Err(refusal);
        }
        let lists: Vec<_> = lists.iter().map(|list| (list.name(), list)).collect();
        cursor.prepare(cx, root, &lists.iter().map(|(name, _)| name).collect::<Vec<_>>());

        let mut items = Vec::new();
        let mut failed = 0;
        for _ in 0..REQUESTS_PER_STEP {
            let next = lists.iter().find(|(name, _)| Some(name) == cursor.pending.front());
            let Some((name, list)) = next else { break };
            let Some(position) = cursor.positions.get_mut(name) else { break };
            cx.report(&format!("Reading {name}"));
            match position.advance(cx, *list, &mut items).await {
                Ok(not_before) => cursor.not_before = cursor.not_before.max(not_before),
                Err(failure) if failed + 1 < lists.len() && may_concern_one_list(cx, &failure) => {
                    failed += 1;
                    refusal.get_or_insert(failure);
                }
                // Every list has failed, so there is nothing to save.
                Err(failure) if may_concern_one_list(cx, &failure) => {
                    return Err(refusal.unwrap_or(failure));
                }
                Err(failure) => return Err(failure),
            }
            if position.is_idle() {
                cursor.pending.pop_front();
            }
        }
        items.reverse();
        items.sort_by_key(|item| item.message.timestamp);
        let next = match cursor.not_before {
            _ if refusal.is_some() || !cursor.pending.is_empty() => Next::More,
            Some(time) => Next::NotBefore(time),
            None => Next::Interval,
        };
        let warning = cursor.positions.iter().find_map(|(name, position)| position.warning(name));
        let caught_up = cursor.pending.is_empty();
        if caught_up && refusal.is_none() {
            cursor.last_complete = cursor.began;
        }
        self.refusal = refusal;
        let builds = cursor.positions.values().map(|position| &position.builds);
        Builds::mark_items(builds.clone(), &mut items);
        let incidents = Some(builds.flat_map(Builds::incidents).collect());
        Ok(Batch { next, caught_up, warning, incidents, ..Batch::new(items, cursor) })
    }
}

/// The server answers and the token is valid, but this list is missing, forbidden or broken. A test
/// of settings reports that at once.
fn may_concern_one_list(cx: &Context, failure: &Failure) -> bool {
    failure.kind == FailureKind::Remote && failure.retry_at.is_none() && !cx.is_trial
}

impl Cursor {
    /// By the server's clock, from when on a change may still be missing from some list.
    pub fn unread_since(&self) -> Option<Time> {
        self.positions.values().map(Position::unread_since).min()
    }

    /// Brings the cursor in line with the settings, and begins a round unless one is under way.
    fn prepare(&mut self, cx: &Context, root: &Url, names: &[&String]) {
        let root = hash32(root.as_str());
        if std::mem::replace(&mut self.root, root) != root {
            self.positions.values_mut().for_each(Position::change_server);
        }
        let replaces = self.positions.keys().any(|name| !names.contains(&name));
        self.positions.retain(|name, _| names.contains(&name));
        self.pending.retain(|name| names.contains(&name));
        let is_new_round = self.pending.is_empty();
        let added = self.last_complete.filter(|_| replaces).or(self.began).unwrap_or(cx.added);
        for &name in names {
            if is_new_round || !self.positions.contains_key(name) {
                self.pending.push_back(name.clone());
            }
            let start = || Position::new(added, cx.added - cx.since);
            self.positions.entry(name.clone()).or_insert_with(start);
        }
        if is_new_round && !names.is_empty() {
            self.began = Some(cx.now());
            self.not_before = None;
            self.rounds += 1;
        }
    }
}
