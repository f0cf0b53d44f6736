//! Groups, and changes to many connectors at once.

use perch_connector::Classification;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Noise;
use crate::QuietHours;

/// A group exists while it, or a group within it, has a connector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Group {
    /// The names from the top, joined by `/`. A `/` or `\` within a name has a `\` before it.
    pub path: String,
    pub name: String,
    pub parent: Option<String>,
    /// These two include the groups within it.
    pub connectors: u32,
    pub unread: u32,
    /// What is set on the group itself.
    pub own: Handling,
    /// That, with what it takes from the groups above.
    pub handling: Handling,
}

/// How new messages arrive. What is null is taken from the nearest group that sets it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Handling {
    pub noise: Option<Noise>,
    /// Perch's own quiet hours apply as well.
    pub quiet: Option<QuietTimes>,
    /// For the messages that come without one.
    pub classification: Option<Classification>,
}

/// When notifications are held. With neither hours nor days, that is never.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct QuietTimes {
    /// On every day.
    pub hours: Option<QuietHours>,
    /// From midnight to midnight.
    pub days: Vec<Weekday>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Weekday {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

/// A group by its path, or a connector by its name.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum HandlingOwner {
    Group(String),
    Connector(String),
}

impl Default for HandlingOwner {
    fn default() -> Self {
        Self::Connector(String::new())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ConnectorChange {
    /// Into the group with this path, as typed. Null or a blank takes them out of their group.
    Move(Option<String>),
    Pause(bool),
    /// With null, they follow their group.
    Noise(Option<Noise>),
}

impl Default for ConnectorChange {
    fn default() -> Self {
        Self::Pause(false)
    }
}

/// For undo: the change that puts one connector back as it was.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ConnectorMarks {
    pub id: i64,
    pub change: ConnectorChange,
}
