//! The time range to request from a list, by the server's clock.

use chrono::{SubsecRound, TimeDelta};
use perch_connector::Time;
use perch_connector::http::Reply;
use serde::{Deserialize, Serialize};

/// Rows can appear in a list some time after their timestamp.
const OVERLAP: TimeDelta = TimeDelta::minutes(5);
/// How far the clocks of one service's machines may differ.
const CLOCK_TOLERANCE: TimeDelta = TimeDelta::minutes(1);
/// How much is read again once a server's clock has proved to have been ahead.
const REWIND: TimeDelta = TimeDelta::days(1);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    /// When Perch began to follow the list, by the local clock.
    added: Time,
    backfill_seconds: i64,
    /// How far the server's clock was ahead of the local one then.
    skew_seconds: Option<i64>,
    /// Everything before this has been read.
    mark: Option<Time>,
    /// When the last complete reading began.
    checked: Option<Time>,
    /// The last reply's date was earlier than times already seen, so the server's clock is in
    /// doubt.
    #[serde(rename = "doubted")]
    is_clock_suspect: bool,
}

impl Window {
    pub fn new(added: Time, backfill: TimeDelta) -> Self {
        Self { added, backfill_seconds: backfill.num_seconds(), ..Self::default() }
    }

    /// Rows older than this are backlog. Servers count whole seconds.
    pub fn added(&self) -> Time {
        self.added.trunc_subsecs(0) + TimeDelta::seconds(self.skew_seconds.unwrap_or(0))
    }

    /// Rows older than this are not wanted.
    pub fn floor(&self) -> Time {
        self.added() - TimeDelta::seconds(self.backfill_seconds)
    }

    pub fn since(&self) -> Time {
        self.mark.unwrap_or(Time::MIN_UTC).max(self.floor()) - OVERLAP
    }

    /// What happened before this was in an earlier reading, or came before Perch.
    pub fn unread_since(&self) -> Time {
        self.checked.map_or(self.added(), |checked| self.added().max(checked - OVERLAP))
    }

    /// Learns the server's clock from a reply. Returns true if the window moved so far back that
    /// the list must be requested again.
    pub fn calibrate(&mut self, reply: &Reply) -> bool {
        let asked = self.since();
        let now = reply.server_time();
        let skew = (now - reply.received).num_seconds();
        let known = *self.skew_seconds.get_or_insert(skew);
        let is_behind =
            now + CLOCK_TOLERANCE < self.mark.unwrap_or(Time::MIN_UTC).max(self.added());
        // One odd date moves nothing. Two in a row mean that the earlier ones were wrong.
        if std::mem::replace(&mut self.is_clock_suspect, is_behind) && is_behind {
            self.added = self.added.min(reply.received);
            self.skew_seconds = Some(known.min(skew));
            self.mark = Some(now - REWIND);
            self.checked = None;
            self.is_clock_suspect = false;
        }
        self.since() + CLOCK_TOLERANCE < asked
    }

    /// Records a complete reading that began at `started` and whose newest row is from `newest`.
    ///
    /// So that one wrong date cannot skip rows, the mark moves only to a time that two sources
    /// confirm: this reply's date, and either a row or the previous reply.
    pub fn close(&mut self, started: Time, newest: Option<Time>, move_mark: bool) {
        let confirmed = newest.max(self.checked.replace(started));
        if move_mark {
            self.mark = self.mark.max(confirmed.map(|confirmed| confirmed.min(started)));
        }
    }

    /// The window to use after the server's address changed. The new server may have other rows and
    /// another clock.
    pub fn on_another_server(&self) -> Self {
        let Some(checked) = self.checked else {
            return Self::new(self.added, TimeDelta::seconds(self.backfill_seconds));
        };
        Self::new(checked - TimeDelta::seconds(self.skew_seconds.unwrap_or(0)), TimeDelta::zero())
    }
}
