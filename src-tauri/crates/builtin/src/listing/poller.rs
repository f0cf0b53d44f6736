//! One round over a connector's lists, in which none holds back the others.

use std::collections::{BTreeMap, VecDeque};

use perch_connector::{Batch, Context, Failure, FailureKind, Next, Time};
use serde::{Deserialize, Serialize};
use url::Url;

use super::builds::Builds;
use super::position::Position;
use super::stalls::Stalls;
use super::{List, may_concern_one_list, unread};
use crate::digest::hash32;

const REQUESTS_PER_STEP: usize = 10;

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
    /// What was unread when the connector was added has yet to be fetched.
    owes_unread: bool,
}

#[derive(Default)]
pub struct ListPoller {
    starts_with_unread: bool,
    /// The failure of a list that was refused. The round continues with the others, and then ends
    /// with this failure.
    refusal: Option<Failure>,
    stalls: Stalls,
    /// A change of settings makes a new poller.
    has_begun: bool,
}

impl ListPoller {
    pub fn new(starts_with_unread: bool) -> Self {
        Self { starts_with_unread, ..Self::default() }
    }

    pub async fn step(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
        root: &Url,
        lists: &[impl List],
    ) -> Result<Batch<Cursor>, Failure> {
        let is_first = cursor.is_none();
        let mut cursor = cursor.unwrap_or_default();
        let mut refusal = self.refusal.take();
        if let Some(refusal) = refusal.take_if(|_| cursor.pending.is_empty()) {
            return Err(refusal);
        }
        self.stalls.begin_step(&mut cursor.pending);
        cursor.owes_unread |= is_first && self.starts_with_unread && !cx.is_trial;
        if cursor.owes_unread && cursor.pending.is_empty() {
            match unread::fetch(cx, lists).await {
                // A step of its own, so that these are stored before the lists give them as backlog.
                Ok(mut items) => {
                    // If this comes late, what has happened since is news, and comes from its list.
                    items.retain(|item| is_first || item.message.timestamp < Some(cx.added));
                    cursor.owes_unread = false;
                    return Ok(Batch { next: Next::More, ..Batch::new(items, cursor) });
                }
                Err(failure) if lists.len() > 1 && may_concern_one_list(cx, &failure) => {
                    refusal = Some(failure);
                }
                Err(failure) => return Err(failure),
            }
        }
        let lists: Vec<_> = lists.iter().map(|list| (list.name(), list)).collect();
        cursor.prepare(cx, root, &lists.iter().map(|(name, _)| name).collect::<Vec<_>>());
        self.stalls.put_last(&mut cursor.pending);
        if !std::mem::replace(&mut self.has_begun, true) {
            cursor.positions.values_mut().for_each(|position| position.check.repeat_if_warning());
        }

        let mut items = Vec::new();
        let mut failed = 0;
        let first = cursor.pending.front().cloned();
        for _ in 0..REQUESTS_PER_STEP {
            let next = lists.iter().find(|(name, _)| Some(name) == cursor.pending.front());
            let Some((name, list)) = next else { break };
            let Some(position) = cursor.positions.get_mut(name) else { break };
            if self.stalls.contains(name) && first.as_ref() != Some(name) {
                break;
            }
            cx.report(&format!("Reading {name}"));
            if lists.len() > 1 {
                self.stalls.begin_request(name);
            }
            let advanced = position.advance(cx, *list, &mut items).await;
            if !advanced.as_ref().is_err_and(|failure| failure.kind == FailureKind::Network) {
                self.stalls.end_request();
            }
            match advanced {
                Ok(advanced) => {
                    cursor.not_before = cursor.not_before.max(advanced.not_before);
                    refusal = refusal.or(advanced.refusal);
                }
                Err(failure) if !may_concern_one_list(cx, &failure) => return Err(failure),
                // Every list has failed, so there is nothing to save.
                Err(failure) if failed + 1 >= lists.len() && items.is_empty() => {
                    return Err(refusal.unwrap_or(failure));
                }
                Err(failure) => {
                    failed += 1;
                    refusal.get_or_insert(failure);
                }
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
        let caught_up = cursor.pending.iter().all(|name| self.stalls.contains(name));
        if cursor.pending.is_empty() && refusal.is_none() {
            cursor.last_complete = cursor.began;
        }
        self.refusal = refusal;
        let builds = cursor.positions.values().map(|position| &position.builds);
        Builds::mark_items(builds.clone(), &mut items);
        let incidents = Some(builds.flat_map(Builds::incidents).collect());
        Ok(Batch { next, caught_up, warning, incidents, ..Batch::new(items, cursor) })
    }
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
