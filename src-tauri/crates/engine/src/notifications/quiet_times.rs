//! The quiet times of groups and connectors, which hold their notifications and no others.
//!
//! A held notice stays in the outbox. A held message stays unannounced, and `Job::AnnounceHeld`
//! queues its notification again.

use std::collections::HashSet;

use chrono::{DurationRound, TimeDelta};
use perch_connector::{Clock, Priority, Time};
use perch_model::views::QuietTimes;
use perch_model::{ConnectorId, Job, OutboxEntry, tag};
use perch_store::{Connection, Result, arrivals, connectors, groups, incidents, messages, outbox};

use super::QUIET_RECHECK;

#[derive(Default)]
pub(super) struct QuietNow {
    pub connectors: HashSet<ConnectorId>,
    /// When to look again. It is set while any connector is quiet.
    pub recheck: Option<Time>,
}

impl QuietNow {
    pub fn read(db: &Connection, clock: &dyn Clock) -> Result<Self> {
        let mut quiet = Self::default();
        if !groups::any_quiet_times(db)? {
            return Ok(quiet);
        }
        let now = clock.now();
        let covers = |times: &QuietTimes, at: Time| {
            times.covers(at.with_timezone(&clock.offset(at)).naive_local())
        };
        let mut under_way = Vec::new();
        for connector in connectors::all(db)? {
            if let Some(times) = connector.handling.quiet.filter(|times| covers(times, now)) {
                quiet.connectors.insert(connector.id);
                under_way.push(times);
            }
        }
        under_way.dedup();
        if !under_way.is_empty() {
            let minute = now.duration_trunc(TimeDelta::minutes(1)).unwrap_or(now);
            let mut minutes =
                (1..QUIET_RECHECK.num_minutes()).map(|n| minute + TimeDelta::minutes(n));
            let end = minutes.find(|at| under_way.iter().any(|times| !covers(times, *at)));
            quiet.recheck = Some(end.unwrap_or(minute + QUIET_RECHECK));
        }
        Ok(quiet)
    }

    /// Whether the entry is a notice about a connector that is quiet.
    pub fn covers(&self, db: &Connection, entry: &OutboxEntry) -> Result<bool> {
        let Some(notice) = entry.notice().filter(|_| !self.connectors.is_empty()) else {
            return Ok(false);
        };
        let connector = match (notice.connector, notice.message, notice.incident) {
            (Some(connector), ..) => Some(connector),
            (_, Some(message), _) => messages::connector_of(db, message)?,
            (.., Some(incident)) => incidents::get(db, incident)?.map(|one| one.connector),
            _ => tag::plugin_of(&entry.tag),
        };
        Ok(connector.is_some_and(|id| self.connectors.contains(&id)))
    }
}

/// After a notification of new messages: whether more of that priority can be told of now. For those
/// that are held, it queues `Job::AnnounceHeld`.
pub(crate) fn has_more_to_announce(
    db: &Connection,
    priority: Priority,
    clock: &dyn Clock,
) -> Result<bool> {
    let left = arrivals::unannounced(db, priority)?;
    if left.is_empty() {
        return Ok(false);
    }
    let quiet = QuietNow::read(db, clock)?;
    let held =
        left.iter().filter_map(|(_, id)| *id).filter(|id| quiet.connectors.contains(id)).count();
    if let Some(end) = quiet.recheck.filter(|_| held > 0) {
        announce_held_at(db, end)?;
    }
    Ok(held < left.len())
}

fn announce_held_at(db: &Connection, due: Time) -> Result<()> {
    outbox::put(db, tag::HELD, &Job::AnnounceHeld, due)
}

/// Call it with any change that may end a connector's quiet times.
pub(crate) fn look_again(db: &Connection, now: Time) -> Result<()> {
    outbox::due_of(db, tag::HELD)?.map_or(Ok(()), |_| announce_held_at(db, now))
}
