//! Time zones: as the file defines them, or by their IANA or Windows name.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use calcard::common::timezone::Tz as Alias;
use chrono::{NaiveDateTime, TimeDelta};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use perch_connector::Time;
use perch_connector::http::Http;

use super::definition::Definition;
use super::document::Component;
use super::value;

/// Any system's zone data knows of a change of the law that is older than this.
const MAX_DATA_AGE: TimeDelta = TimeDelta::days(2 * 365);

#[derive(Clone)]
pub enum Zone {
    /// This computer's.
    Local(Http),
    Fixed(TimeDelta),
    Named(TimeZone),
    Defined(Rc<Definition>),
    /// The file's definition within a range of time, and the system's data outside it.
    Combined(Rc<Definition>, Range<Time>, TimeZone),
}

impl Zone {
    pub const UTC: Self = Self::Fixed(TimeDelta::zero());

    fn offset(&self, at: Time) -> TimeDelta {
        match self {
            Self::Local(http) => http.local(at) - at.naive_utc(),
            Self::Fixed(offset) => *offset,
            Self::Defined(definition) => definition.offset(at),
            Self::Combined(definition, range, _) if range.contains(&at) => definition.offset(at),
            Self::Named(zone) | Self::Combined(.., zone) => offset_in(zone, at),
        }
    }

    pub fn wall(&self, at: Time) -> NaiveDateTime {
        at.naive_utc() + self.offset(at)
    }

    /// At a daylight-saving change, a repeated time means its first instance, and a skipped time
    /// uses the offset from before the change.
    pub fn instant(&self, wall: NaiveDateTime) -> Time {
        let by_offset_on =
            |day| wall.and_utc() - self.offset(wall.and_utc() + TimeDelta::days(day));
        let before = by_offset_on(-1);
        let after = by_offset_on(1);
        if self.wall(before) != wall && self.wall(after) == wall { after } else { before }
    }
}

pub struct Zones<'a> {
    definitions: HashMap<String, &'a Component<'a>>,
    /// For each zone, the latest date on which an event is written to start.
    latest_starts: HashMap<String, Time>,
    found: HashMap<String, Option<Zone>>,
    /// The dates that the file's definitions are used for.
    current: Range<Time>,
}

impl<'a> Zones<'a> {
    pub fn new(calendar: &'a Component<'a>, current: Range<Time>) -> Self {
        let definitions =
            calendar.children("VTIMEZONE").map(|zone| (key(&zone.text("TZID")), zone)).collect();
        let mut latest_starts = HashMap::new();
        for start in calendar.children("VEVENT").filter_map(|event| event.get("DTSTART")) {
            if let Some(name) = start.parameter("TZID")
                && let Some((wall, _)) = value::date_time(start.value)
            {
                let latest = latest_starts.entry(key(name)).or_insert(Time::MIN_UTC);
                *latest = wall.and_utc().max(*latest);
            }
        }
        Self { definitions, latest_starts, found: HashMap::new(), current }
    }

    pub fn get(&mut self, name: &str) -> Option<Zone> {
        let key = key(name);
        if let Some(known) = self.found.get(&key) {
            return known.clone();
        }
        let definition = self.definitions.get(&key);
        let definition = definition.and_then(|zone| Definition::read(zone, self.current.end));
        let zone = match (definition, named(name)) {
            (Some(definition), Some(zone)) => {
                let range = self.trusted_range(&key, &definition, &zone);
                Some(Zone::Combined(Rc::new(definition), range, zone))
            }
            (Some(definition), None) => Some(Zone::Defined(Rc::new(definition))),
            (None, zone) => zone.map(Zone::Named).or_else(|| alias(name)),
        };
        self.found.insert(key, zone.clone());
        zone
    }

    /// When the file's definition wins over the system's data. Its server may know of a new law that
    /// this computer does not. But a definition often has only today's rules, or only some years.
    fn trusted_range(&self, key: &str, definition: &Definition, zone: &TimeZone) -> Range<Time> {
        let (Some(first), Some(last)) = (definition.changes().first(), definition.changes().last())
        else {
            return Range::default();
        };
        let is_known = offset_in(zone, last.at) == last.after
            && offset_in(zone, last.at - TimeDelta::seconds(1)) == last.before
            && zone.to_offset_info(timestamp(last.at)).dst().is_dst() == last.is_daylight;
        // A list of dates covers the events that it was made for, and not their later repeats.
        let latest_start = self.latest_starts.get(key).map(|start| timestamp(*start));
        let next_known = zone.following(timestamp(last.at)).next().map(|next| next.timestamp());
        let is_excerpt = is_known && !definition.has_rules && latest_start < next_known;
        let is_old = last.at < self.current.start - MAX_DATA_AGE;
        let has_run_out = last.before != last.after && (is_old || is_excerpt);
        self.current.start.max(first.at)..if has_run_out { last.at } else { Time::MAX_UTC }
    }
}

fn key(name: &str) -> String {
    name.replace(['\\', '"'], "").trim().to_lowercase()
}

/// From the system's zone data, or from the bundled table if the system lacks that zone.
fn named(name: &str) -> Option<TimeZone> {
    let name = name.trim();
    let zone = crate::date::iana_zone(name);
    zone.ok().filter(|zone| !zone.is_unknown())
}

fn alias(name: &str) -> Option<Zone> {
    let name = name.trim().trim_start_matches("tzone://Microsoft/");
    // Outlook numbers the further versions of a zone: "GMT Standard Time 1".
    let name = match name.rsplit_once(' ') {
        Some((stem, number)) if stem.ends_with("Time") && number.parse::<u8>().is_ok() => stem,
        _ => name,
    };
    match name.parse() {
        // The library guesses these from an offset in the name, and gets the sign wrong.
        Ok(Alias::Tz(zone)) if !(name.starts_with('(') && zone.name().starts_with("Etc/GMT")) => {
            named(zone.name()).map(Zone::Named)
        }
        _ if name.eq_ignore_ascii_case("UTC") => Some(Zone::UTC),
        _ => value::offset(name.strip_prefix("UTC").or(name.strip_prefix("GMT"))?).map(Zone::Fixed),
    }
}

fn offset_in(zone: &TimeZone, at: Time) -> TimeDelta {
    TimeDelta::seconds(zone.to_offset(timestamp(at)).seconds().into())
}

fn timestamp(at: Time) -> Timestamp {
    let nearest = if at.timestamp() < 0 { Timestamp::MIN } else { Timestamp::MAX };
    Timestamp::from_second(at.timestamp()).unwrap_or(nearest)
}
