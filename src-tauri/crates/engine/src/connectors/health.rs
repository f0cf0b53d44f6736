//! Tracks and saves the health of one running connector, whether its plugin is built in or installed.

use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::http::Contact;
use perch_connector::installed::Level;
use perch_connector::{Failure, Time};
use perch_model::views::{Poll, PollOutcome, State, Synced};
use perch_model::{Connector, Health};
use perch_store::{Connection, Result, connectors, history, state};
use tokio::time::Instant;

use super::notices;
use super::task::Task;

/// The longest that an installed plugin's own loop is assumed to wait after an error.
const PLUGIN_BACKOFF: TimeDelta = TimeDelta::minutes(5);

pub(super) struct HealthTracker {
    task: Task,
    is_hosted: bool,
    pub connector: Arc<Connector>,
    pub health: Health,
    pub sync: SyncProgress,
}

/// The sync that is under way.
#[derive(Clone, Copy)]
pub(super) struct SyncProgress {
    pub started: Instant,
    /// New messages so far.
    pub new: u32,
}

impl SyncProgress {
    pub fn begin() -> Self {
        Self { started: Instant::now(), new: 0 }
    }
}

/// Who tries again after a failure.
pub(super) enum Retry {
    /// The engine, by the failure policy.
    Scheduled { interval: TimeDelta },
    /// An installed plugin's own loop.
    ByPlugin,
}

impl HealthTracker {
    pub fn polled(task: Task, connector: Arc<Connector>) -> Self {
        let health = connector.health.clone();
        Self { task, is_hosted: false, connector, health, sync: SyncProgress::begin() }
    }

    pub fn hosted(task: Task, connector: Arc<Connector>) -> Self {
        Self { is_hosted: true, ..Self::polled(task, connector) }
    }

    /// The answer for those who asked for a sync.
    pub fn synced(&self) -> Synced {
        Synced {
            name: self.connector.name.clone(),
            ok: self.health.state == State::Connected,
            message: self.health.message.clone(),
        }
    }

    /// Records an outcome as evidence about the network. If Perch is offline, a failure becomes a wait.
    pub fn record_reachability<T>(
        &self,
        contact: Option<Contact>,
        outcome: Result<T, Failure>,
    ) -> Result<T, Failure> {
        let worked_before = self.health.last_success.is_some();
        self.task.loops.connectivity.record_reachability(contact, worked_before, outcome)
    }

    /// Counts a failure and sets the time of the next try. The third in a row queues the alert.
    pub async fn fail(&mut self, failure: Failure, retry: Retry) {
        let now = self.task.now();
        let mut health = self.health.failed(failure, now);
        health.next_poll = match retry {
            Retry::Scheduled { interval } => {
                self.task.looping.then_some(health.retry_at(interval, now, fastrand::f64()))
            }
            // `waiting_since` starts afresh when `next_poll` is not set, so set an estimate.
            Retry::ByPlugin => health.waiting_since.map(|_| now + PLUGIN_BACKOFF),
        };
        self.end_sync(health).await;
    }

    /// Saves the health that a sync ended with, and adds the sync to the history.
    pub async fn end_sync(&mut self, health: Health) {
        self.write(health, Some(self.sync)).await;
        self.sync = SyncProgress::begin();
    }

    /// Saves a change of health that no sync brought.
    pub async fn save(&mut self, health: Health) {
        self.write(health, None).await;
    }

    /// Takes over a health that [`record`] has written, or has failed to write. In that case the
    /// status is shown from memory.
    pub async fn apply_saved(&mut self, health: Health, written: Result<()>) {
        {
            let mut live = self.task.slot.live();
            live.activity = None;
            live.unsaved = written.is_err().then(|| Box::new(health.clone()));
        }
        // Read marks are held back while the credentials are rejected.
        if self.health.is_rejected() && !health.is_rejected() {
            self.task.loops.connectivity.retry_deliveries();
        }
        self.health = health;
        self.task.loops.store.signal_change();
        if let Err(error) = &written {
            log::error!("{}: {error}", self.connector.name);
        }
        self.task.loops.notifications.report_storage(written.err()).await;
    }

    async fn write(&mut self, mut health: Health, sync: Option<SyncProgress>) {
        health.hosted = self.is_hosted && self.task.looping;
        let now = self.task.now();
        let rate_limits = self.task.loops.client.rate_limits();
        let connector = self.connector.clone();
        let after = health.clone();
        let took = sync.map(|sync| (sync.new, sync.started.elapsed()));
        let writing = self.task.loops.store.write(move |db| {
            state::save_rate_limits(db, &rate_limits)?;
            record(db, &connector, &after, took, now)
        });
        let written = writing.await;
        self.apply_saved(health, written).await;
    }
}

/// Writes a health, with the notifications and history that follow from it. If a sync ended, `poll`
/// is its number of new messages and the time that it took.
pub(super) fn record(
    db: &Connection,
    connector: &Connector,
    after: &Health,
    poll: Option<(u32, Duration)>,
    now: Time,
) -> Result<()> {
    let before = connectors::health(db, connector.id)?;
    connectors::set_health(db, connector.id, after)?;
    notices::queue(db, connector, &before, after, now)?;
    let Some((items, took)) = poll else { return Ok(()) };

    let (outcome, level) = match after.state {
        State::Error => (PollOutcome::Failed, Level::Error),
        State::Waiting => (PollOutcome::Waited, Level::Warn),
        _ => (PollOutcome::Ok, Level::Info),
    };
    let millis = took.as_millis().try_into().unwrap_or(u32::MAX);
    history::add_poll(db, connector.id, &Poll { at: now, outcome, millis, items })?;
    // A quiet poll or a wait that goes on would only push the lines that matter out of the log.
    if outcome == PollOutcome::Failed || items > 0 || before.state != after.state {
        let line = match after.failure.as_ref().and_then(|failure| failure.detail.as_ref()) {
            Some(detail) => format!("{} ({detail})", after.message),
            None => after.message.clone(),
        };
        let severity = if outcome == PollOutcome::Ok { log::Level::Info } else { log::Level::Warn };
        log::log!(severity, "{}: {line}", connector.name);
        history::add_line(db, connector.id, now, level, &line)?;
    }
    Ok(())
}
