//! Settings › General.

use chrono::{NaiveTime, TimeDelta, Timelike};
use perch_connector::{Clock, Priority, Sound, Time};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ApiError;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Preferences {
    /// Messages are deleted this long after they arrived, unless starred or snoozed.
    pub retention_days: u32,
    /// Beyond this many, the oldest go too.
    pub retention_count: u32,
    /// And beyond this much text and attachments. Starred and snoozed messages do not count.
    pub retention_megabytes: u32,
    /// During these, notifications are deferred. They come afterwards as one digest.
    pub quiet_hours: Option<QuietHours>,
    /// Notifications say that something came, and not what.
    pub hide_text: bool,
    /// The times that quiet hours had when they were turned off.
    pub last_quiet_hours: Option<QuietHours>,
    pub urgent_passes_mute: bool,
    pub urgent_passes_quiet_hours: bool,
    /// What a click on a message's notification opens.
    pub click_opens: ClickTarget,
    pub sounds: Sounds,
    /// A new incident is told again this often, until it is acknowledged.
    pub incident_reminder_minutes: Option<u32>,
    pub tray_label: TrayLabel,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ClickTarget {
    #[default]
    Perch,
    /// The message's link, if it has one.
    Source,
}

/// What stands beside the tray's icon, where the desktop allows it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum TrayLabel {
    #[default]
    Nothing,
    Unread,
    Meeting,
}

/// By priority. Perch's own alerts sound as `high` does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Sounds {
    pub urgent: Sound,
    pub high: Sound,
    pub normal: Sound,
}

impl Default for Sounds {
    fn default() -> Self {
        Self { urgent: Sound::Alarm, high: Sound::Message, normal: Sound::Off }
    }
}

impl Sounds {
    pub fn of(self, priority: Priority) -> Sound {
        match priority {
            Priority::Urgent => self.urgent,
            Priority::High => self.high,
            Priority::Normal => self.normal,
        }
    }
}

/// Checks how often an incident is to be told again.
pub fn check_reminder_minutes(minutes: Option<u32>) -> Result<(), ApiError> {
    match minutes {
        None | Some(1..=10_080) => Ok(()),
        _ => Err(ApiError::invalid("Use from 1 to 10080 minutes, which is a week.")),
    }
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            retention_days: 180,
            retention_count: 250_000,
            retention_megabytes: 20_000,
            quiet_hours: None,
            hide_text: false,
            last_quiet_hours: None,
            urgent_passes_mute: false,
            urgent_passes_quiet_hours: false,
            click_opens: ClickTarget::default(),
            sounds: Sounds::default(),
            incident_reminder_minutes: None,
            tray_label: TrayLabel::default(),
        }
    }
}

/// Local times of day, as `22:00`. They may span midnight.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct QuietHours {
    pub from: String,
    pub to: String,
}

impl Preferences {
    /// What arrived before this is too old to keep.
    pub fn retention_cutoff(&self, now: Time) -> Time {
        now - TimeDelta::days(self.retention_days.into())
    }

    /// When quiet hours end, if it is quiet now.
    pub fn quiet_until(&self, clock: &dyn Clock) -> Option<Time> {
        self.quiet_hours.as_ref()?.end(clock)
    }

    pub fn retention_bytes(&self) -> i64 {
        i64::from(self.retention_megabytes) * 1_000_000
    }

    pub fn check(&self) -> Result<(), ApiError> {
        if !(1..=36_500).contains(&self.retention_days) {
            return Err(ApiError::invalid("Use from 1 to 36500 days.").on("retentionDays"));
        }
        if self.retention_count == 0 {
            return Err(ApiError::invalid("Keep at least one message.").on("retentionCount"));
        }
        if self.retention_megabytes == 0 {
            return Err(ApiError::invalid("Keep at least 1 MB.").on("retentionMegabytes"));
        }
        check_reminder_minutes(self.incident_reminder_minutes)
            .map_err(|error| error.on("incidentReminderMinutes"))?;
        let hours = self.quiet_hours.as_ref();
        hours.map_or(Ok(()), |hours| hours.check().map_err(|error| error.on("quietHours")))
    }
}

impl QuietHours {
    fn span(&self) -> Option<(NaiveTime, NaiveTime)> {
        let time = |text: &str| NaiveTime::parse_from_str(text.trim(), "%H:%M").ok();
        Some((time(&self.from)?, time(&self.to)?)).filter(|(from, to)| from != to)
    }

    pub fn check(&self) -> Result<(), ApiError> {
        self.span().map(drop).ok_or_else(|| {
            ApiError::invalid("Give two different times of day, such as 22:00 and 07:00.")
        })
    }

    pub fn covers(&self, local: NaiveTime) -> bool {
        self.span().is_some_and(|span| is_within(local, span))
    }

    /// When they end, if it is quiet now. It steps through local time minute by minute, so a change
    /// to or from summer time needs no special case.
    pub fn end(&self, clock: &dyn Clock) -> Option<Time> {
        let span = self.span()?;
        let is_quiet = |at: &Time| is_within(at.with_timezone(&clock.offset(*at)).time(), span);
        let minute = Some(clock.now()).filter(is_quiet)?.with_second(0)?.with_nanosecond(0)?;
        (1..=26 * 60).map(|minutes| minute + TimeDelta::minutes(minutes)).find(|at| !is_quiet(at))
    }
}

fn is_within(time: NaiveTime, (from, to): (NaiveTime, NaiveTime)) -> bool {
    if from < to { from <= time && time < to } else { from <= time || time < to }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct NetworkSettings {
    /// The proxy's address, with its user but never its password. Null for the system's proxy.
    pub proxy: Option<String>,
    /// The keyring holds a password for it.
    pub has_password: bool,
    /// PEM, trusted beside the system's certificates.
    pub certificates: Option<String>,
}
