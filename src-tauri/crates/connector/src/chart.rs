//! How a monitored thing has done over time, for the connector's page.

use perch_ports::Time;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Chart {
    /// The time that it covers, such as "24 hours".
    pub name: String,
    pub from: Time,
    pub slot_seconds: u32,
    /// Oldest first.
    pub slots: Vec<Slot>,
}

/// Seconds that are neither `up` nor `down` are unknown: Perch was asleep, closed or offline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Slot {
    pub up: u32,
    pub down: u32,
    /// The mean time to answer.
    pub millis: Option<u32>,
}
