//! Finds the parts of a line that only tell the time. Opening hours and dates of events are news.

use std::sync::LazyLock;

use chrono::{TimeDelta, Timelike};
use perch_connector::Time;
use regex::{Captures, Regex};

use crate::date;

const CLOCK: &str =
    r"T?(?<hour>\d{1,2}):(?<minute>\d\d)(?<second>:\d\d(\.\d+)?)?Z?( ?[ap]\.?m\b\.?)?";
const MONTH: &str = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?";

const SLACK_MINUTES: u32 = 2;
/// A date this near is today's in some zone.
const TODAY: TimeDelta = TimeDelta::hours(40);

struct Patterns {
    clock: Regex,
    day: Regex,
    elapsed: Regex,
    cue: Regex,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    let compile = |pattern: &str| Regex::new(&format!("(?i-u){pattern}")).ok();
    let number = r"\d{1,2}(st|nd|rd|th|\.)?";
    Some(Patterns {
        clock: compile(CLOCK)?,
        day: compile(&format!(
            r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{{4}}-\d\d-\d\d|\d{{1,2}}[./]\d{{1,2}}[./]\d{{2,4}}|({number} {MONTH}|{MONTH} {number}),? \d{{4}})"
        ))?,
        elapsed: compile(
            r"\b(about )?(\d+|an?|a few) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|week|month|year)s? ago\b|\bjust now\b|\b(generated|rendered|loaded|served) in [\d.]+ ?[a-z]+",
        )?,
        cue: compile(
            r"\b(updated|generated|refreshed|checked|rendered|as of|(time|it is) now|time is|(current|local|server) time)\b",
        )?,
    })
});

/// `line` with a mark in place of whatever tells the time, for a page that was read at `read`.
pub fn masked(line: &str, read: Time) -> String {
    let Some(Patterns { clock, day, elapsed, cue }) = &*PATTERNS else { return line.into() };
    let line = elapsed.replace_all(line, "⏱");
    let is_ahead = |text: &str| date::read(text).is_some_and(|at| at - read >= TODAY);
    if day.find_iter(&line).any(|found| is_ahead(found.as_str())) {
        return line.into();
    }
    let is_stamp =
        cue.is_match(&line) || clock.find(&line).is_some_and(|found| found.len() == line.len());
    let mark = |found: &Captures| {
        if is_stamp || found.name("second").is_some() {
            return Some("⏱".to_owned());
        }
        zone_of(found, read).map(|zone| format!("⏱{zone}"))
    };
    let has_clock = clock.captures_iter(&line).any(|found| mark(&found).is_some());
    let is_today = |text: &str| date::read(text).is_some_and(|at| (read - at).abs() < TODAY);
    let dated = day.replace_all(&line, |found: &Captures| {
        if has_clock || is_stamp || is_today(&found[0]) {
            "⏱".to_owned()
        } else {
            found[0].to_owned()
        }
    });
    clock
        .replace_all(&dated, |found: &Captures| mark(found).unwrap_or_else(|| found[0].to_owned()))
        .into()
}

/// Whether a round time, alone on its line, gave way to another that did not keep pace with the
/// readings. Opening hours in a table look like that. Each line comes with when it was read.
pub fn is_edited(old: (&str, Time), new: (&str, Time)) -> bool {
    let zone_if_round = |(line, read): (&str, Time)| {
        let found = PATTERNS.as_ref()?.clock.captures(line)?;
        let is_round = found["minute"].ends_with(['0', '5']) && found.name("second").is_none();
        (is_round && found[0].len() == line.len()).then(|| zone_of(&found, read))
    };
    zone_if_round(old).zip(zone_if_round(new)).is_some_and(|(old, new)| old.is_none() || old != new)
}

/// The zone, in quarters of an hour, in which this was the time when the page was read. A running
/// clock keeps its zone from one reading to the next, and a time that was edited does not.
fn zone_of(found: &Captures, read: Time) -> Option<u32> {
    let shown = found["hour"].parse::<u32>().ok()? * 60 + found["minute"].parse::<u32>().ok()?;
    let ahead = (shown + 24 * 60 + SLACK_MINUTES - read.hour() * 60 - read.minute()) % (12 * 60);
    (ahead % 15 <= 2 * SLACK_MINUTES).then_some(ahead / 15)
}
