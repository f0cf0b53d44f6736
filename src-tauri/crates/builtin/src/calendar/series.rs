//! Works out when events take place: their rules, less what is excluded, moved or cancelled.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use chrono::{NaiveDate, NaiveDateTime, TimeDelta, Timelike};
use perch_connector::http::Http;
use perch_connector::text::one_line;
use perch_connector::{Span, Time};

use super::attendance::{is_cancelled, is_declined_by};
use super::document::{Component, ParseError, Property};
use super::rule::Rule;
use super::value::{self, Kind};
use super::zoned_time::{HALF_A_DAY, TimeReader, ZonedTime, last_of};

/// More than the difference between any two time zones.
const ZONE_MARGIN: TimeDelta = TimeDelta::days(2);
/// For how long before Perch began to follow a calendar its own zone definitions count.
const RECENT_PAST: TimeDelta = TimeDelta::days(7);
pub const MAX_OCCURRENCES: usize = 500_000;
/// This work runs on a blocking thread, which cancelling the poll cannot stop, so it has its own
/// limit.
const TIME_LIMIT: Duration = Duration::from_secs(30);

pub struct Occurrence<'a> {
    pub event: &'a Component<'a>,
    pub uid: String,
    pub span: Span,
    /// Set when it lasts all day.
    pub day: Option<NaiveDate>,
    pub repeats: bool,
}

pub struct Planner<'a> {
    times: TimeReader<'a>,
    window: Range<Time>,
    /// Whose declined invitations are left out.
    pub emails: &'a [String],
    /// When the work began, for its time limit.
    pub began: Instant,
    /// What could not be read, as sentences for a warning.
    pub problems: BTreeSet<String>,
}

impl<'a> Planner<'a> {
    /// `followed` divides coming dates from past ones. It is not the present, or an event could move
    /// once it has begun, and be reminded of again.
    pub fn new(
        calendar: &'a Component<'a>,
        http: &Http,
        window: Range<Time>,
        followed: Time,
    ) -> Self {
        let current = followed - RECENT_PAST..window.end + TimeDelta::days(400);
        let times = TimeReader::new(calendar, http, current);
        Self { times, window, emails: &[], began: Instant::now(), problems: BTreeSet::new() }
    }

    /// The occurrences that overlap the window, sorted by start.
    pub fn occurrences(
        &mut self,
        calendar: &'a Component<'a>,
    ) -> Result<Vec<Occurrence<'a>>, ParseError> {
        let mut series = BTreeMap::<String, Vec<_>>::new();
        for event in calendar.children("VEVENT") {
            let uid = event.text(if event.get("UID").is_some() { "UID" } else { "SUMMARY" });
            series.entry(one_line(&uid, 500)).or_default().push(event);
        }
        let mut found = Vec::new();
        let began = self.began;
        for (uid, events) in series {
            let (changes, mut originals): (Vec<_>, Vec<_>) =
                events.into_iter().partition(|event| event.get("RECURRENCE-ID").is_some());
            // If an event appears in several versions, only the latest counts.
            let latest = originals.iter().map(|event| version(event)).max();
            originals.retain(|event| Some(version(event)) == latest);
            if !originals.is_empty() && originals.iter().all(|event| is_cancelled(event)) {
                continue;
            }
            let changes = self.current_changes(originals.first().copied(), changes, began);
            for event in originals.iter().chain(&changes) {
                if self.add(event, &uid, &changes, &mut found).is_none() && self.takes_place(event)
                {
                    let title = one_line(&event.text("SUMMARY"), 60);
                    self.problems.insert(format!(
                        "The dates of \"{title}\" cannot be read, so it gets no reminders."
                    ));
                }
                if found.len() > MAX_OCCURRENCES || began.elapsed() > TIME_LIMIT {
                    return Err(ParseError::TooComplex);
                }
            }
        }
        self.problems.extend(self.times.unknown_zones.iter().map(|name| {
            format!("The time zone \"{name}\" is unknown, so reminders in it may be hours off.")
        }));
        found.sort_by_key(|one: &Occurrence| one.span.start);
        Ok(found)
    }

    fn takes_place(&self, event: &Component) -> bool {
        !is_cancelled(event) && !self.emails.iter().any(|email| is_declined_by(event, email))
    }

    /// The latest change to each occurrence, without those that the series has dropped since.
    fn current_changes(
        &mut self,
        series: Option<&Component>,
        changes: Vec<&'a Component<'a>>,
        began: Instant,
    ) -> Vec<&'a Component<'a>> {
        let series = series.filter(|_| !changes.is_empty());
        let start = series.and_then(|series| self.zoned_time(series.get("DTSTART")?, None));
        let series = series.zip(start.as_ref());
        let excluded = series.map(|(series, start)| self.dates(series, "EXDATE", start));
        let mut latest = BTreeMap::<_, &Component>::new();
        let mut unreadable = Vec::new();
        for change in changes.into_iter().take_while(|_| began.elapsed() <= TIME_LIMIT) {
            let id = change.get("RECURRENCE-ID").and_then(|id| self.zoned_time(id, start.as_ref()));
            let Some(id) = id else {
                unreadable.push(change);
                continue;
            };
            let original = start.as_ref().map_or(id.instant().naive_utc(), |at| id.on_clock_of(at));
            let is_excluded = excluded.as_ref().is_some_and(|dates| dates.contains(&original));
            // A change that has a rule of its own is what remains of an earlier version of the series.
            let is_left_over = series.is_some_and(|(series, start)| {
                ["RRULE", "RDATE", "EXDATE"].iter().any(|name| change.get(name).is_some())
                    && version(change) < version(series)
                    && self
                        .starts(series, start, original..original)
                        .is_some_and(|all| !all.contains(&original))
            });
            if !is_excluded && !is_left_over {
                let known = latest.entry(original).or_insert(change);
                let age = |event: &Component| (version(event), event.text("LAST-MODIFIED"));
                if age(change) > age(known) {
                    *known = change;
                }
            }
        }
        latest.into_values().chain(unreadable).collect()
    }

    fn add(
        &mut self,
        event: &'a Component<'a>,
        uid: &str,
        changes: &[&'a Component<'a>],
        found: &mut Vec<Occurrence<'a>>,
    ) -> Option<()> {
        let is_change = event.get("RECURRENCE-ID").is_some();
        let start = self.zoned_time(event.get("DTSTART").or(event.get("RECURRENCE-ID"))?, None)?;
        let length = self.length(event, &start);
        let takes_place = self.takes_place(event);
        if is_change {
            found.extend(self.occurrence(event, uid, &start, length, true).filter(|_| takes_place));
            return Some(());
        }

        let mut skipped = self.dates(event, "EXDATE", &start);
        // For each change to "this and all that follow": the event, how far it moves, its length, and
        // whether it takes place.
        let mut onwards = BTreeMap::new();
        for change in changes {
            let Some(id) = change.get("RECURRENCE-ID") else { continue };
            let Some(original) = self.zoned_time(id, Some(&start)) else { continue };
            let original = original.on_clock_of(&start);
            skipped.insert(original);
            if id
                .parameter("RANGE")
                .is_some_and(|range| range.eq_ignore_ascii_case("THISANDFUTURE"))
                && let Some(moved) =
                    self.zoned_time(change.get("DTSTART").unwrap_or(id), Some(&start))
            {
                let shift = moved.on_clock_of(&start) - original;
                let length = self.length(change, &moved);
                onwards.insert(original, (*change, shift, length, self.takes_place(change)));
            }
        }

        let margin = onwards.values().map(|(_, shift, ..)| shift.abs()).max().unwrap_or_default()
            + ZONE_MARGIN;
        let from = self.window.start.naive_utc() - length - margin;
        let to = self.window.end.naive_utc() + margin;
        let repeats = event.get("RRULE").or(event.get("RDATE")).is_some();
        for wall in self.starts(event, &start, from..to)?.difference(&skipped) {
            let unchanged = (event, TimeDelta::zero(), length, takes_place);
            let (event, shift, length, takes_place) =
                onwards.range(..wall).next_back().map_or(unchanged, |(_, change)| *change);
            let start = ZonedTime { wall: *wall + shift, ..start.clone() };
            found.extend(
                self.occurrence(event, uid, &start, length, repeats).filter(|_| takes_place),
            );
        }
        Some(())
    }

    /// A series' starts on its own clock: all from the start to the end of `range`, and maybe more.
    fn starts(
        &mut self,
        event: &Component,
        start: &ZonedTime,
        range: Range<NaiveDateTime>,
    ) -> Option<BTreeSet<NaiveDateTime>> {
        let mut walls = self.dates(event, "RDATE", start);
        let mut has_first = event.get("RRULE").is_none();
        for rule in event.all("RRULE").take(4) {
            let rule = Rule::read(rule.value)?;
            let last = rule.until.map_or(NaiveDateTime::MAX, |until| last_of(until, start));
            // A series that was split at its first occurrence ends before it begins.
            has_first |= start.wall <= last;
            let all = rule.between(start.wall, range.start, range.end)?;
            walls.extend(all.into_iter().filter(|wall| *wall <= last));
        }
        walls.extend(has_first.then_some(start.wall));
        Some(walls)
    }

    /// The dates that the properties of this name list, on the clock of the series.
    fn dates(
        &mut self,
        event: &Component,
        name: &str,
        start: &ZonedTime,
    ) -> BTreeSet<NaiveDateTime> {
        let mut dates = BTreeSet::new();
        let mut has_gaps = false;
        for list in event.all(name) {
            let zone = list.parameter("TZID");
            for text in list.value.split(',').filter(|text| !text.trim().is_empty()) {
                let date = self.times.read(text, zone, Some(start));
                has_gaps |= date.is_none();
                dates.extend(date.map(|date| date.on_clock_of(start)));
            }
        }
        if has_gaps {
            let title = one_line(&event.text("SUMMARY"), 60);
            self.problems.insert(format!(
                "A date of \"{title}\" cannot be read, so a reminder may be wrong or missing."
            ));
        }
        dates
    }

    fn occurrence(
        &self,
        event: &'a Component<'a>,
        uid: &str,
        start: &ZonedTime,
        length: TimeDelta,
        repeats: bool,
    ) -> Option<Occurrence<'a>> {
        let is_marked = event.text("X-MICROSOFT-CDO-ALLDAYEVENT").eq_ignore_ascii_case("TRUE");
        let all_day =
            start.kind == Kind::Date || is_marked && start.wall.num_seconds_from_midnight() == 0;
        let span = if all_day {
            let days = TimeDelta::days((length + HALF_A_DAY).num_days().max(1));
            Span {
                start: self.times.local_zone.instant(start.wall),
                end: self.times.local_zone.instant(start.wall + days),
                all_day,
            }
        } else {
            Span { start: start.instant(), end: start.instant() + length, all_day }
        };
        let overlaps = span.start < self.window.end && span.end >= self.window.start;
        overlaps.then(|| Occurrence {
            event,
            uid: uid.to_owned(),
            span,
            day: all_day.then(|| start.wall.date()),
            repeats,
        })
    }

    fn length(&mut self, event: &Component, start: &ZonedTime) -> TimeDelta {
        let end = event.get("DTEND").and_then(|end| self.zoned_time(end, Some(start)));
        let length = end.map(|end| end.instant() - start.instant());
        length
            .or_else(|| value::length(event.get("DURATION")?.value))
            .unwrap_or_default()
            .max(TimeDelta::zero())
    }

    fn zoned_time(&mut self, property: Property, start: Option<&ZonedTime>) -> Option<ZonedTime> {
        self.times.read(property.value.split(',').next()?, property.parameter("TZID"), start)
    }
}

fn version(event: &Component) -> u64 {
    event.text("SEQUENCE").parse().unwrap_or(0)
}
