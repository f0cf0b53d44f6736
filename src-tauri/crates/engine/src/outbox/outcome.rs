//! Saves how a job went: it is finished, kept for a desktop, or due again later.

use perch_connector::{Clock, Failure, Time};
use perch_model::{Job, OutboxEntry, STORE_RETRY, Work, failure_policy};
use perch_store::{Connection, Result, outbox, state};

use super::Dispatcher;
use crate::notifications::quiet_times::has_more_to_announce;
use crate::rules::record_delivery;
use crate::watches::record_callback;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Done,
    /// A notification went to the log, because there is no desktop.
    OnlyLogged,
}

impl Dispatcher {
    /// Saves the outcome, and retries until the write succeeds. Otherwise the entries would be
    /// delivered again.
    pub(super) async fn save_outcome(
        &self,
        entries: Vec<OutboxEntry>,
        outcome: Result<Outcome, Failure>,
        receiver_failures: u32,
    ) {
        let Some(first) = entries.first() else { return };
        if let Err(failure) = &outcome {
            log::warn!("Delivery of {} failed: {}", first.tag, failure.message);
        }
        let now = self.clock.now();
        loop {
            let entries = entries.clone();
            let outcome = outcome.clone();
            let rate_limits = self.client.rate_limits();
            let clock = self.clock.clone();
            let saving = self.store.write(move |db| {
                state::save_rate_limits(db, &rate_limits)?;
                entries.iter().try_for_each(|entry| {
                    record(db, entry, &outcome, receiver_failures, clock.port(), now)
                })
            });
            if saving.await.is_ok() || !self.tasks.is_started() {
                return;
            }
            self.clock.sleep(STORE_RETRY).await;
        }
    }
}

fn record(
    db: &Connection,
    entry: &OutboxEntry,
    outcome: &Result<Outcome, Failure>,
    receiver_failures: u32,
    clock: &dyn Clock,
    now: Time,
) -> Result<()> {
    let failure = outcome.as_ref().err();
    let attempts = failure
        .map_or(entry.attempts + 1, |failure| failure_policy::count(entry.attempts, failure));
    // The failure of an entry that was replaced or cancelled meanwhile no longer matters.
    if failure.is_none() || outbox::get(db, entry.id)?.is_some() {
        match &entry.job {
            Job::Post(post) => record_callback(db, post, attempts, failure, now)?,
            Job::Fire { firing } => {
                record_delivery(db, *firing, attempts.max(receiver_failures), failure, now)?
            }
            _ => {}
        }
    }
    // More messages may have come while the notification was being shown.
    let more = entry.job.announces().map(|priority| has_more_to_announce(db, priority, clock));
    let has_more = more.transpose()? == Some(true);
    match outcome {
        Ok(Outcome::OnlyLogged) if entry.notice().is_some_and(|notice| notice.lasting) => {
            outbox::park(db, entry.id)
        }
        Ok(_) if has_more => outbox::put(db, &entry.tag, &entry.job, now),
        Ok(_) => outbox::finish(db, entry.id),
        Err(failure) => {
            let work =
                if entry.job.is_notification() { Work::Notification } else { Work::Delivery };
            let due = failure_policy::retry_at(work, failure, attempts, now, fastrand::f64());
            outbox::postpone(db, entry.id, attempts, due)
        }
    }
}
