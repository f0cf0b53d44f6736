//! A date or time of an event, with the zone whose clock it is on.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::{NaiveDateTime, TimeDelta, Timelike};
use perch_connector::Time;
use perch_connector::http::Http;
use perch_connector::text::one_line;

use super::document::Component;
use super::value::{self, Kind};
use super::zone::{Zone, Zones};

pub const HALF_A_DAY: TimeDelta = TimeDelta::hours(12);

#[derive(Clone)]
pub struct ZonedTime {
    pub wall: NaiveDateTime,
    pub kind: Kind,
    pub zone: Zone,
}

impl ZonedTime {
    pub fn instant(&self) -> Time {
        self.zone.instant(self.wall)
    }

    /// The same moment on the clock of a series that begins at `start`.
    pub fn on_clock_of(&self, start: &Self) -> NaiveDateTime {
        match (start.kind, self.kind) {
            // Exchange names an all-day date by its local midnight in UTC.
            (Kind::Date, Kind::Utc) => (self.wall + HALF_A_DAY).date().into(),
            (Kind::Date, _) => self.wall.date().into(),
            (_, Kind::Date) => self.wall.date().and_time(start.wall.time()),
            _ => start.zone.wall(self.instant()),
        }
    }
}

pub struct TimeReader<'a> {
    zones: Zones<'a>,
    pub local_zone: Zone,
    /// For times that name no zone.
    floating: Zone,
    pub unknown_zones: BTreeSet<String>,
}

impl<'a> TimeReader<'a> {
    /// `current` holds the dates for which the file's own zone definitions count.
    pub fn new(calendar: &'a Component<'a>, http: &Http, current: Range<Time>) -> Self {
        let mut zones = Zones::new(calendar, current);
        let local_zone = Zone::Local(http.clone());
        let floating = zones.get(&calendar.text("X-WR-TIMEZONE")).unwrap_or(local_zone.clone());
        Self { zones, local_zone, floating, unknown_zones: BTreeSet::new() }
    }

    /// A time that names no zone is in that of its event's `start`.
    pub fn read(
        &mut self,
        text: &str,
        zone: Option<&str>,
        start: Option<&ZonedTime>,
    ) -> Option<ZonedTime> {
        let (wall, kind) = value::date_time(text.split('/').next()?)?;
        let zone = match kind {
            Kind::Utc => Zone::UTC,
            Kind::Date => self.local_zone.clone(),
            Kind::Local => zone
                .and_then(|name| self.named(name))
                .unwrap_or_else(|| start.map_or(&self.floating, |start| &start.zone).clone()),
        };
        Some(ZonedTime { wall, kind, zone })
    }

    fn named(&mut self, name: &str) -> Option<Zone> {
        let zone = self.zones.get(name);
        if zone.is_none() {
            self.unknown_zones.insert(one_line(name, 60));
        }
        zone
    }
}

/// The latest start that a rule's `UNTIL` allows, on the clock of the series.
pub fn last_of((until, kind): (NaiveDateTime, Kind), start: &ZonedTime) -> NaiveDateTime {
    match (start.kind, kind) {
        // Exporters give the last day's first or last second, in a zone that they do not name.
        (Kind::Date, Kind::Utc) if until.minute() == 59 => until - HALF_A_DAY,
        (Kind::Date, Kind::Utc) => until + HALF_A_DAY,
        (_, Kind::Date) => until + TimeDelta::days(1) - TimeDelta::seconds(1),
        (_, Kind::Utc) => start.zone.wall(until.and_utc()),
        (_, Kind::Local) => until,
    }
}
