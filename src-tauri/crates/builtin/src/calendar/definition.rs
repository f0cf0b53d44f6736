//! A time zone as a calendar file defines it.

use chrono::{Datelike, TimeDelta};
use perch_connector::Time;

use super::document::Component;
use super::rule::Rule;
use super::value;

/// Real zones have a few hundred changes, from a few dozen rules.
const MAX_RULES: usize = 500;
const MAX_CHANGES: usize = 5000;

#[derive(Clone, Copy)]
pub struct Change {
    pub at: Time,
    pub before: TimeDelta,
    pub after: TimeDelta,
    pub is_daylight: bool,
}

pub struct Definition {
    /// The offset until the first change.
    first: TimeDelta,
    /// In order.
    changes: Vec<Change>,
    /// It has rules, and not only a list of dates.
    pub has_rules: bool,
}

impl Definition {
    /// Works out the changes up to `until`.
    pub fn read(zone: &Component, until: Time) -> Option<Self> {
        let mut changes = Vec::new();
        let mut has_rules = false;
        let standard = zone.children("STANDARD").map(|period| (period, false));
        let daylight = zone.children("DAYLIGHT").map(|period| (period, true));
        for (period, is_daylight) in standard.chain(daylight).take(MAX_RULES) {
            let after = value::offset(period.get("TZOFFSETTO")?.value)?;
            // An old local mean time is sometimes written wrongly. It still marks a change.
            let before = period.get("TZOFFSETFROM");
            let before = before.map_or(after, |from| value::offset(from.value).unwrap_or_default());
            let (start, _) = value::date_time(period.get("DTSTART")?.value)?;
            let listed = period.all("RDATE").flat_map(|dates| dates.value.split(','));
            let listed = listed.filter_map(value::date_time).map(|(onset, _)| onset);
            let mut onsets: Vec<_> = listed.chain([start]).collect();
            if let Some(rule) = period.get("RRULE") {
                has_rules = true;
                // Windows begins every rule in 1601.
                let start = start.with_year(start.year().max(1970)).unwrap_or(start);
                onsets.extend(Rule::read(rule.value)?.between(start, start, until.naive_utc())?);
            }
            let instants = onsets.into_iter().map(|onset| onset.and_utc() - before);
            changes.extend(instants.map(|at| Change { at, before, after, is_daylight }));
            if changes.len() > MAX_CHANGES {
                return None;
            }
        }
        changes.sort_by_key(|change| (change.at, change.before, change.after));
        Some(Self { first: changes.first()?.before, changes, has_rules })
    }

    pub fn offset(&self, at: Time) -> TimeDelta {
        let past = &self.changes[..self.changes.partition_point(|change| change.at <= at)];
        past.last().map_or(self.first, |last| last.after)
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }
}
