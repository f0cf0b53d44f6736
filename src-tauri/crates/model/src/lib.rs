//! Perch's data and the rules about it, with no I/O: what is stored, what the API shows, and what
//! follows from a failure.
//!
//! A type that derives `Serialize` here is stored or sent, so its keys must never change, and a new
//! field needs a default.

mod condition;
mod connector;
mod desktop_action;
pub mod duration;
mod error;
mod event;
pub mod failure_policy;
mod file_name;
pub mod fold;
mod glance;
pub mod group;
mod handling;
mod health;
mod ids;
mod incident;
mod job;
pub mod link;
mod marks;
mod message;
mod notice;
pub mod page;
mod preferences;
mod retention_clock;
pub mod rich;
mod rule;
mod run;
mod settings;
pub mod tag;
pub mod template;
pub mod views;
mod watch;

pub use connector::Connector;
pub use desktop_action::DesktopAction;
pub use error::{ApiError, ErrorCode};
pub use event::{EventSnapshot, LoggedEvent, MESSAGE_RECEIVED, WATCH_FINISHED};
pub use failure_policy::{ALERT_AT, LONG_WAIT, STORE_RETRY, Work};
pub use file_name::file_names;
pub use health::{Health, STARTING, STOPPED, clock_time};
pub use ids::{
    ConnectorId, EventId, FiringId, IncidentId, MeetingId, MessageId, OutboxId, RuleId, WatchId,
};
pub use incident::{INCIDENT_OPENED, INCIDENT_RESOLVED, StoredIncident};
pub use job::{Endpoint, Job, OutboxEntry, Post};
pub use message::{Arrival, NewMessage, take_contents};
pub use notice::{Notice, NoticeKind, SyncError};
pub use perch_connector::parse_own_json;
pub use preferences::{
    ClickTarget, NetworkSettings, Preferences, QuietHours, Sounds, TrayLabel,
    check_reminder_minutes,
};
pub use retention_clock::RetentionClock;
pub use rule::PendingDelivery;
pub use run::{Progress, Run};
pub use settings::{ADDRESS_KEYS, Settings, contains_login, drop_logins};
pub use watch::{FailedRuns, Plan, Watch};

/// How long a removal can be undone.
pub const UNDO_TIME: chrono::TimeDelta = chrono::TimeDelta::seconds(30);

/// A name that is unique and cannot be guessed.
pub fn uid() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
