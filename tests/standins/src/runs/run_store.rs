//! The runs that a service knows.

use std::collections::HashMap;

use chrono::SecondsFormat;
use serde_json::Value;

use crate::{Request, Time};

#[derive(Debug, Clone, Default)]
pub struct Run {
    pub id: String,
    /// The task, actor or job.
    pub target: String,
    /// Its place among the runs of its target, from 1.
    pub number: usize,
    pub status: String,
    pub input: Value,
    pub output: Value,
    pub error: Option<String>,
    /// The idempotency key that it was started with.
    pub key: Option<String>,
    pub tags: Vec<String>,
    pub created: Time,
    /// When its status first changed.
    pub began: Option<Time>,
    pub finished: Option<Time>,
    /// It was started by a request, and not directly by a test.
    pub requested: bool,
}

impl Run {
    pub(super) fn of(target: &str, created: Time) -> Self {
        Self { target: target.to_owned(), created, ..Self::default() }
    }
}

pub(super) struct Dialect {
    pub token: &'static str,
    pub id: fn(run: &Run, serial: usize) -> String,
    pub queued: &'static str,
    pub running: &'static str,
    pub succeeded: &'static str,
    pub failed: &'static str,
    /// The other statuses that end a run.
    pub ended: &'static [&'static str],
}

/// What only one of the services has.
#[derive(Default)]
pub(super) struct Account {
    /// Trigger.dev: the key is for the preview environment, which has this branch.
    pub branch: Option<String>,
    /// Apify: actors need the user's approval, and the plan's memory fits this many runs.
    pub needs_approval: bool,
    pub capacity: Option<usize>,
    /// Jenkins: anyone may read and build.
    pub is_open: bool,
}

pub(super) struct RunStore {
    pub dialect: Dialect,
    pub token: String,
    pub first_status: String,
    pub targets: Vec<String>,
    /// Oldest first.
    pub runs: Vec<Run>,
    pub requested: usize,
    pub most_open: usize,
    pub open: usize,
    pub account: Account,
    places: HashMap<String, usize>,
    counts: HashMap<String, usize>,
}

impl RunStore {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            token: dialect.token.to_owned(),
            first_status: dialect.queued.to_owned(),
            dialect,
            targets: Vec::new(),
            runs: Vec::new(),
            requested: 0,
            most_open: 0,
            open: 0,
            account: Account::default(),
            places: HashMap::new(),
            counts: HashMap::new(),
        }
    }

    pub fn has_bearer(&self, request: &Request) -> bool {
        request.header("authorization").and_then(|value| value.strip_prefix("Bearer "))
            == Some(&self.token)
    }

    pub fn offers(&self, target: &str) -> bool {
        self.targets.is_empty() || self.targets.iter().any(|offered| offered == target)
    }

    /// The targets that were set, and those that have run.
    pub fn known_targets(&self) -> Vec<&String> {
        let mut targets: Vec<_> = self.targets.iter().chain(self.counts.keys()).collect();
        targets.sort();
        targets.dedup();
        targets
    }

    pub fn find(&self, id: &str) -> Option<&Run> {
        self.runs.get(*self.places.get(id)?)
    }

    pub fn run_mut(&mut self, id: &str) -> &mut Run {
        &mut self.runs[*self.places.get(id).expect("a known run")]
    }

    pub fn start(&mut self, run: Run) -> String {
        self.requested += 1;
        self.add(Run { requested: true, ..run }, &self.first_status.clone())
    }

    pub fn add(&mut self, mut run: Run, status: &str) -> String {
        let count = self.counts.entry(run.target.clone()).or_default();
        *count += 1;
        run.number = *count;
        run.id = (self.dialect.id)(&run, self.runs.len() + 1);
        let id = run.id.clone();
        let created = run.created;
        self.places.insert(id.clone(), self.runs.len());
        self.runs.push(run);
        self.open += 1;
        self.most_open = self.most_open.max(self.open);
        self.set_status(&id, status, created);
        id
    }

    pub fn set_status(&mut self, id: &str, status: &str, now: Time) {
        let Dialect { queued, succeeded, failed, ended, .. } = self.dialect;
        let ends = status == succeeded || status == failed || ended.contains(&status);
        let run = self.run_mut(id);
        let had_ended = run.finished.is_some();
        run.status = status.to_owned();
        run.began = run.began.or((status != queued).then_some(now));
        run.finished = ends.then_some(now);
        self.open = self.open + usize::from(had_ended) - usize::from(ends);
    }

    /// Gives an open run this status, and leaves an ended one as it is.
    pub fn stop(&mut self, id: &str, status: &str, now: Time) -> Option<&Run> {
        if self.find(id)?.finished.is_none() {
            self.set_status(id, status, now);
        }
        self.find(id)
    }
}

pub(super) fn stamp(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}
