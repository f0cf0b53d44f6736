//! The zone in a date: an offset, an abbreviation or an IANA name.

use chrono::{NaiveDateTime, TimeDelta};
use jiff::tz::{TimeZone, TimeZoneDatabase};
use perch_connector::Time;

/// Offsets in minutes. An abbreviation with several meanings has the one that feeds use most: IST
/// is India's, BST Britain's, and CST America's.
const ABBREVIATIONS: &[(i32, &str)] = &[
    (-600, "HST"),
    (-540, "AKST"),
    (-480, "PST AKDT"),
    (-420, "MST PDT"),
    (-360, "CST MDT"),
    (-300, "EST CDT COT PET"),
    (-240, "AST EDT CLT"),
    (-210, "NST"),
    (-180, "ADT ART BRT CLST UYT"),
    (-150, "NDT"),
    (-120, "BRST"),
    (0, "WET"),
    (60, "CET MET MEZ BST WEST WAT"),
    (120, "CEST MEST MESZ EET SAST CAT"),
    (180, "EEST MSK EAT IDT TRT"),
    (210, "IRST"),
    (240, "GST MSD"),
    (300, "PKT"),
    (330, "IST"),
    (345, "NPT"),
    (420, "ICT WIB"),
    (480, "HKT SGT MYT PHT AWST WITA"),
    (540, "JST KST WIT"),
    (570, "ACST"),
    (600, "AEST"),
    (630, "ACDT"),
    (660, "AEDT"),
    (720, "NZST"),
    (780, "NZDT"),
];
/// Abbreviations that hold all year, with or without summer time.
const REGIONS: &[(&str, &str)] = &[
    ("ET", "America/New_York"),
    ("CT", "America/Chicago"),
    ("MT", "America/Denver"),
    ("PT", "America/Los_Angeles"),
];

pub enum Zone {
    /// In minutes east of Greenwich.
    Offset(i32),
    Named(TimeZone),
}

impl Zone {
    pub fn read(word: &str) -> Option<Self> {
        let word = word.to_ascii_uppercase();
        let is_listed = |names: &str| names.split(' ').any(|name| name == word);
        if let Some((minutes, _)) = ABBREVIATIONS.iter().find(|(_, names)| is_listed(names)) {
            return Some(Self::Offset(*minutes));
        }
        let region = REGIONS.iter().find(|(short, _)| *short == word).map(|(_, name)| *name);
        if let Some(name) = region.or(word.contains('/').then_some(&word)) {
            return iana_zone(name).ok().map(Self::Named);
        }
        let offset = ["GMT", "UTC", "UT"].iter().find_map(|name| word.strip_prefix(name));
        read_offset(offset.unwrap_or(&word).trim_end_matches('Z')).map(Self::Offset)
    }

    pub fn is_utc(&self) -> bool {
        matches!(self, Self::Offset(0))
    }

    /// When the clocks in this zone show `local`.
    pub fn instant(&self, local: NaiveDateTime) -> Option<Time> {
        match self {
            Self::Offset(minutes) => {
                local.and_utc().checked_sub_signed(TimeDelta::minutes((*minutes).into()))
            }
            Self::Named(zone) => {
                let as_utc = jiff::Timestamp::from_second(local.and_utc().timestamp()).ok()?;
                let instant = zone.to_timestamp(TimeZone::UTC.to_datetime(as_utc)).ok()?;
                Time::from_timestamp(instant.as_second(), 0)
            }
        }
    }
}

/// From the system's zone data, or from Perch's own where the system lacks it.
pub fn iana_zone(name: &str) -> Result<TimeZone, jiff::Error> {
    jiff::tz::db().get(name).or_else(|_| TimeZoneDatabase::bundled().get(name))
}

/// Nothing, `+7`, `-3:30` or `+0100`.
fn read_offset(text: &str) -> Option<i32> {
    let sign = match text.chars().next() {
        None => return Some(0),
        Some('+') => 1,
        Some('-') => -1,
        Some(_) => return None,
    };
    let (hours, minutes): (u16, u16) = match text[1..].split_once(':') {
        Some((hours, minutes)) => (hours.parse().ok()?, minutes.parse().ok()?),
        None if text.len() <= 3 => (text[1..].parse().ok()?, 0),
        None => text[1..].parse().ok().map(|digits: u16| (digits / 100, digits % 100))?,
    };
    (hours < 24 && minutes < 60).then(|| sign * i32::from(hours * 60 + minutes))
}
