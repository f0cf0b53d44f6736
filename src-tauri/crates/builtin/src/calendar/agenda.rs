//! Splits a calendar's occurrences into past ones, which are stored, and coming ones, which become
//! reminders.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::time::Instant;

use chrono::TimeDelta;
use perch_connector::http::Http;
use perch_connector::text::one_line;
use perch_connector::{Batch, Item, Redactor, Reminder, Time, Warning};
use serde::{Deserialize, Serialize};

use super::attendance::is_address;
use super::document::{self, ParseError};
use super::entry::ReminderBuilder;
use super::series::{MAX_OCCURRENCES, Occurrence, Planner};
use super::zone::Zone;
use crate::digest::hash64;

/// How far ahead reminders are planned. They keep coming this long if the calendar cannot be
/// fetched.
const LOOKAHEAD: TimeDelta = TimeDelta::days(35);
/// A test of the settings looks a year ahead, so that even a calendar of birthdays shows something.
const TRIAL_LOOKAHEAD: TimeDelta = TimeDelta::days(366);
/// A calendar's server may publish an event some time after it was made.
pub const OVERLAP: TimeDelta = TimeDelta::days(1);
const MAX_UPCOMING: usize = 1000;
const MAX_PAST: usize = 20_000;

/// Hashes that identify an occurrence between polls, even if the server makes up new UIDs on every
/// download.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fingerprint {
    /// A hash of its UID and start.
    #[serde(rename = "own")]
    uid_hash: u64,
    /// A hash of its title and start.
    #[serde(rename = "look")]
    title_hash: u64,
    /// The key in its message's `source`.
    key: u64,
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub lead: TimeDelta,
    /// For an all-day event, the time of the reminder on its first day. It replaces `lead`.
    pub all_day: Option<TimeDelta>,
}

pub struct Plan {
    pub http: Http,
    /// The id that its sources and events begin with.
    pub plugin: &'static str,
    /// The calendar's name, if that is not to be read from its file.
    pub name: Option<String>,
    pub timing: Timing,
    /// What ended before this is left out.
    pub from: Time,
    /// Events that began before this get no reminder. They are stored as read if they began after
    /// `since`.
    pub followed: Time,
    pub since: Time,
    pub is_trial: bool,
    pub emails: Vec<String>,
    pub fingerprints: Vec<Fingerprint>,
    pub redactor: Redactor,
}

#[derive(Default)]
pub struct Agenda {
    pub past: Vec<Item>,
    pub coming: Vec<Reminder>,
    /// They began too early to get a reminder, and have not ended.
    pub under_way: Vec<Reminder>,
    pub fingerprints: Vec<Fingerprint>,
    pub title: Option<String>,
    pub warning: Option<Warning>,
}

impl Agenda {
    /// Adds another calendar's. An event that is in both is kept once.
    pub fn merge(&mut self, mut other: Self) {
        let reminders = self.coming.iter().chain(&self.under_way);
        let listed: HashSet<_> = reminders.map(|one| one.message.source.clone()).collect();
        let is_new = |one: &Reminder| !listed.contains(&one.message.source);
        self.coming.extend(other.coming.into_iter().filter(is_new));
        self.coming.sort_by_key(|one| one.span.start);
        self.under_way.extend(other.under_way.into_iter().filter(is_new));
        self.past.append(&mut other.past);
        self.warning = self.warning.take().or(other.warning);
    }

    pub fn into_batch<C>(self, cursor: C) -> Batch<C> {
        let Self { past, coming, under_way, title, warning, .. } = self;
        Batch { agenda: Some(coming), under_way, title, warning, ..Batch::new(past, cursor) }
    }
}

impl Plan {
    /// The times that it covers.
    pub fn window(&self) -> Range<Time> {
        let ahead = if self.is_trial { TRIAL_LOOKAHEAD } else { LOOKAHEAD };
        self.from..self.http.now() + self.timing.lead + ahead
    }

    /// Takes the unfolded files of one calendar. Each has its own time zones.
    pub fn apply(&self, files: &[String]) -> Result<Agenda, ParseError> {
        let files = files.iter().map(|text| document::read(text)).collect::<Result<Vec<_>, _>>()?;
        let property = |name| Some(files.first()?.get(name)?.text());
        let name = self.name.clone().or(property("X-WR-CALNAME")).or(property("NAME"));
        let mut title = one_line(&name.unwrap_or_default(), 200);
        self.redactor.in_place(&mut title);

        let now = self.http.now();
        let mut emails = self.emails.clone();
        // Google names an account's main calendar by its address.
        emails.extend(
            property("X-WR-CALNAME").filter(|name| self.emails.is_empty() && is_address(name)),
        );
        let began = Instant::now();
        let mut problems = BTreeSet::new();
        let mut all = Vec::new();
        for file in &files {
            let mut planner = Planner::new(file, &self.http, self.window(), self.followed);
            planner.emails = &emails;
            planner.began = began;
            all.extend(planner.occurrences(file)?);
            problems.append(&mut planner.problems);
            if all.len() > MAX_OCCURRENCES {
                return Err(ParseError::TooComplex);
            }
        }
        all.sort_by_key(|one| one.span.start);
        let latest_time = |one: &Occurrence| one.span.start.max(self.due(one));
        all.retain(|one| latest_time(one) >= self.since || one.span.end > now);
        let coming = all.partition_point(|one| one.span.start < now);
        if let Some(first_dropped) = all.get(coming + MAX_UPCOMING)
            && self.due(first_dropped) < now + TimeDelta::days(1)
        {
            problems.insert(format!(
                "More than {MAX_UPCOMING} events are due within a day, so some may get no reminder."
            ));
        }
        all.truncate(coming + MAX_UPCOMING);
        let all = &all[coming.saturating_sub(MAX_PAST)..];

        let builder = ReminderBuilder {
            http: &self.http,
            plugin: self.plugin,
            calendar: &title,
            redactor: &self.redactor,
        };
        let mut agenda = Agenda::default();
        let mut keys = HashSet::new();
        for (one, fingerprint) in all
            .iter()
            .zip(self.identify(all))
            .filter(|(_, fingerprint)| keys.insert(fingerprint.key))
        {
            let reminder = builder.reminder(one, fingerprint.key, self.due(one));
            if one.span.end >= now - OVERLAP {
                agenda.fingerprints.push(fingerprint);
            }
            if latest_time(one) >= self.followed {
                agenda.coming.push(reminder);
                continue;
            }
            agenda.under_way.extend((one.span.end > now).then(|| reminder.clone()));
            if latest_time(one) >= self.since {
                agenda.past.push(reminder.into_item().backlog(true));
            }
        }
        // The user is notified once per distinct warning, so the text must change with each new
        // problem.
        let mut named: Vec<_> = problems.iter().take(3).cloned().collect();
        let others = problems.len() - named.len();
        named.extend((others > 0).then(|| format!("And {others} more like that.")));
        agenda.warning =
            Some(named.join(" ")).filter(|text| !text.is_empty()).map(|mut problem| {
                self.redactor.in_place(&mut problem);
                Warning { message: format!("{problem} Mend that in the calendar."), field: None }
            });
        let holds = |kind| files.iter().any(|file| file.children(kind).next().is_some());
        if !holds("VEVENT") && holds("VTODO") {
            let message =
                "This calendar holds only to-dos, which get no reminders. Check its address.";
            agenda.warning = Some(Warning { message: message.into(), field: Some("url".into()) });
        }
        Ok(Agenda { title: Some(title).filter(|title| !title.is_empty()), ..agenda })
    }

    fn due(&self, one: &Occurrence) -> Time {
        match one.day.zip(self.timing.all_day) {
            Some((day, hour)) => {
                Zone::Local(self.http.clone()).instant(chrono::NaiveDateTime::from(day) + hour)
            }
            None => one.span.start - self.timing.lead,
        }
    }

    /// An occurrence keeps its key as long as its start is unchanged, and so is its UID or its
    /// title.
    fn identify(&self, all: &[Occurrence]) -> Vec<Fingerprint> {
        let fingerprint = |one: &Occurrence| {
            let uid_hash = hash64(&[&one.uid, &one.start()]);
            Fingerprint {
                uid_hash,
                title_hash: hash64(&[&one.event.text("SUMMARY"), &one.start()]),
                key: uid_hash,
            }
        };
        let mut fingerprints: Vec<Fingerprint> = all.iter().map(fingerprint).collect();
        let listed: HashSet<u64> =
            fingerprints.iter().map(|fingerprint| fingerprint.uid_hash).collect();
        let mut by_uid = HashMap::new();
        let mut by_title = HashMap::<u64, Vec<u64>>::new();
        for earlier in &self.fingerprints {
            if listed.contains(&earlier.uid_hash) {
                by_uid.insert(earlier.uid_hash, earlier.key);
            } else {
                by_title.entry(earlier.title_hash).or_default().push(earlier.key);
            }
        }
        for fingerprint in &mut fingerprints {
            let earlier = by_uid
                .get(&fingerprint.uid_hash)
                .copied()
                .or_else(|| by_title.get_mut(&fingerprint.title_hash)?.pop());
            fingerprint.key = earlier.unwrap_or(fingerprint.key);
        }
        fingerprints
    }
}
