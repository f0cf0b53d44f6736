//! What a forge's items have told lately, so that nothing is looked up or told twice.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use perch_connector::Time;
use serde::{Deserialize, Serialize};

use super::story::Story;
use crate::digest::hash32;

/// For each kind of item.
const SOURCE_LIMIT: usize = 200;
const TOPIC_LIMIT: usize = 200;
/// A topic is kept for this long after the lists have moved past it.
const TOPIC_MAX_AGE: TimeDelta = TimeDelta::hours(1);
/// How far a notification's time can be from that of its issue.
const NOTIFICATION_LAG: TimeDelta = TimeDelta::minutes(2);
/// With no detail to compare, items of different steps must be this close to be one.
const SAME_MOMENT: TimeDelta = TimeDelta::seconds(1);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// By their kind, the newest items' times and the hashes of their sources. The lists overlap,
    /// so each comes many times.
    sources: BTreeMap<String, BTreeSet<(i64, u32)>>,
    topics: BTreeMap<String, Record>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// As the list of issues last gave it.
    pub state: Option<String>,
    pub notification: Option<Told>,
    pub issue: Option<Told>,
}

/// A list's latest item about a topic.
#[derive(Clone, Serialize, Deserialize)]
pub struct Told {
    pub source: String,
    pub at: Time,
    /// See [`Story`].
    pub covered: Vec<u32>,
    pub last: Option<u32>,
    /// It shares a row with an item of the other list.
    pub is_joined: bool,
}

impl History {
    pub fn knows(&self, source: &str) -> bool {
        let hash = hash32(source);
        self.sources
            .get(kind_of(source))
            .is_some_and(|known| known.iter().any(|(_, one)| *one == hash))
    }

    pub fn remember(&mut self, source: &str, at: Option<Time>) {
        let known = self.sources.entry(kind_of(source).to_owned()).or_default();
        known.insert((at.unwrap_or_default().timestamp(), hash32(source)));
        if known.len() > SOURCE_LIMIT {
            known.pop_first();
        }
    }

    pub fn record(&mut self, topic: &str) -> &mut Record {
        self.topics.entry(format!("{:08x}", hash32(topic))).or_default()
    }

    pub fn forget_before(&mut self, since: Time) {
        let mut times: Vec<_> = self.topics.values().map(Record::latest).collect();
        times.sort_by(|a, b| b.cmp(a));
        let oldest = times.get(TOPIC_LIMIT).copied().flatten().max(Some(since - TOPIC_MAX_AGE));
        self.topics.retain(|_, record| record.latest() > oldest);
    }
}

/// The `type` of `service:type:id`.
fn kind_of(source: &str) -> &str {
    source.split(':').nth(1).unwrap_or_default()
}

impl Record {
    pub fn told(&mut self, is_notification: bool) -> &mut Option<Told> {
        if is_notification { &mut self.notification } else { &mut self.issue }
    }

    fn latest(&self) -> Option<Time> {
        self.notification.iter().chain(&self.issue).map(|told| told.at).max()
    }
}

impl Told {
    /// Whether this says all that an item of the other list does. In doubt it does not, since a
    /// second row is better than a hidden comment.
    pub fn covers(&self, story: &Story, at: Time, is_same_step: bool) -> bool {
        let apart = (self.at - at).abs();
        let agrees = match self.covered.is_empty() || story.named.is_empty() {
            true => (is_same_step || apart <= SAME_MOMENT) && story.named.is_empty(),
            false => story.named.iter().all(|key| self.covered.contains(key)),
        };
        !self.is_joined && agrees && apart <= NOTIFICATION_LAG
    }
}
