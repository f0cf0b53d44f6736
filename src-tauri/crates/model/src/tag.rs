//! The names of outbox entries. They are stored, so their spelling must not change.
//!
//! An entry replaces an earlier one with the same tag, and a withdrawal takes down the notification
//! with its tag. Tags that differ only after the last colon share a lane, which limits how many run
//! at once. A tag that ends in a colon is a prefix, which selects several entries.

use perch_connector::FailureKind;

use crate::{ConnectorId, FiringId, IncidentId, MessageId, RuleId, WatchId};

/// Also the prefix of [`IMPORTANT_ARRIVALS`].
pub const ARRIVALS: &str = "arrivals";
pub const IMPORTANT_ARRIVALS: &str = "arrivals-high";
pub const HELD: &str = "held";
pub const SNOOZE: &str = "snooze";
pub const DATABASE_RECOVERY: &str = "rescue";
pub const NO_TRAY: &str = "no-tray";
pub const ALERTS: &str = "alert:";
/// The deliveries of all rules.
pub const FIRINGS: &str = "rule:";
pub const SECRET_DELETIONS: &str = "forget:";

pub fn alert(connector: ConnectorId) -> String {
    format!("{ALERTS}{connector}")
}

pub fn warning(connector: ConnectorId) -> String {
    format!("warning:{connector}")
}

/// Shared by all the connectors that wait for the same thing.
pub fn wait(kind: FailureKind) -> String {
    format!("wait:{kind:?}")
}

pub fn purge_connector(connector: ConnectorId) -> String {
    format!("purge:{connector}")
}

pub fn plugin_notice(connector: ConnectorId) -> String {
    format!("plugin:{connector}:{}", crate::uid())
}

/// The connector in a tag from [`plugin_notice`].
pub fn plugin_of(tag: &str) -> Option<ConnectorId> {
    let (id, _) = tag.strip_prefix("plugin:")?.split_once(':')?;
    id.parse().ok().map(ConnectorId)
}

/// The notification that a message has to itself.
pub fn message(message: MessageId) -> String {
    format!("message:{message}")
}

/// The notification that tells of an incident again.
pub fn incident(incident: IncidentId) -> String {
    format!("incident:{incident}")
}

/// The timer for that notification.
pub fn incident_timer(incident: IncidentId) -> String {
    format!("incident-timer:{incident}")
}

pub fn mirror(connector: ConnectorId, message: MessageId) -> String {
    format!("mirror:{connector}:{message}")
}

/// A connector's reminders that are not due yet.
pub fn agenda(connector: ConnectorId) -> String {
    format!("agenda:{connector}:")
}

/// The notifications of a connector's reminders that have come due.
pub fn reminders(connector: ConnectorId) -> String {
    format!("reminder:{connector}:")
}

pub fn forget(owner: &str, key: &str) -> String {
    format!("{SECRET_DELETIONS}{owner}:{key}")
}

pub fn firings(rule: RuleId) -> String {
    format!("{FIRINGS}{rule}:")
}

/// Each action of a rule has a lane of its own.
pub fn firing(rule: RuleId, step: u32, firing: FiringId) -> String {
    format!("{}{step}:{firing}", firings(rule))
}

pub fn rule_notice(firing: FiringId) -> String {
    format!("notice:{firing}")
}

pub fn rule_alert(rule: RuleId) -> String {
    format!("rule-alert:{rule}")
}

pub fn purge_rule(rule: RuleId) -> String {
    format!("purge-rule:{rule}")
}

/// All of a watch's entries.
pub fn watch(watch: WatchId) -> String {
    format!("watch:{watch}:")
}

pub fn watch_alert(id: WatchId) -> String {
    watch(id) + "alert"
}

pub fn watch_wait(id: WatchId) -> String {
    watch(id) + "wait"
}

pub fn watch_end(id: WatchId) -> String {
    watch(id) + "end"
}

/// A watch's callbacks, from every retry.
pub fn callbacks(id: WatchId) -> String {
    watch(id) + "callback:"
}

pub fn callback(id: WatchId, round: u32) -> String {
    format!("{}{round}", callbacks(id))
}

pub fn callback_alert(id: WatchId) -> String {
    watch(id) + "callback-alert"
}

pub fn purge_watch(id: WatchId) -> String {
    watch(id) + "purge"
}

/// Whether this is a tag from [`alert`] or [`watch_alert`].
pub fn is_sync_error(tag: &str) -> bool {
    tag.starts_with(ALERTS) || (tag.starts_with("watch:") && tag.ends_with(":alert"))
}

/// The lane of an entry: its tag up to the last colon.
pub fn lane(tag: &str) -> &str {
    tag.rsplit_once(':').map_or(tag, |(lane, _)| lane)
}

/// Whether the entries of this lane must arrive in order.
pub fn is_ordered(lane: &str) -> bool {
    lane.starts_with("watch:") && lane.ends_with(":callback")
}
