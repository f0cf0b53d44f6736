//! Delivers what transactions have queued: at least once, with the loop's backoff, across restarts.

mod act;
mod notify;
mod post;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use perch_connector::{Failure, Time};
use perch_ports::Notifier;

pub(crate) use act::{Act, Endpoint, Notice, Post};

use crate::store::outbox::{self, Entry};
use crate::store::{StoreError, state};
use crate::{Engine, locked, schedule};

/// The most acts other than notifications that are under way at once.
const AT_ONCE: usize = 64;

pub(crate) struct Outbox {
    notifier: Arc<dyn Notifier>,
    /// Entries under way, and those done that the disk would not let go of.
    taken: Mutex<HashSet<i64>>,
    /// Why the last notification could not be shown.
    problem: Mutex<Option<String>>,
    storage_reported: Mutex<bool>,
}

impl Outbox {
    pub fn new(notifier: Arc<dyn Notifier>) -> Self {
        Self {
            notifier,
            taken: Mutex::default(),
            problem: Mutex::default(),
            storage_reported: Mutex::default(),
        }
    }

    pub fn problem(&self) -> Option<String> {
        locked(&self.problem).clone()
    }
}

pub(crate) async fn deliver(engine: Engine) {
    let mut changes = engine.changes();
    loop {
        changes.mark_unchanged();
        let next = engine.deliver_due().await.unwrap_or_else(|error| {
            log::error!("The outbox is stuck: {error}");
            Some(engine.now() + schedule::backoff(1, 0.0))
        });
        let due = async {
            match next {
                Some(due) => engine.alarm.until(due).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            _ = changes.changed() => {}
            () = due => {}
        }
    }
}

impl Engine {
    /// Gives the time at which there is more to do.
    async fn deliver_due(&self) -> Result<Option<Time>, StoreError> {
        let now = self.now();
        let reading = self.store.read(move |db| {
            Ok((
                outbox::due(db, now)?,
                outbox::next_due(db, now)?,
                state::get(db, state::MUTED_UNTIL)?,
            ))
        });
        let (entries, next, muted_until) = reading.await?;
        let muted_until = muted_until.filter(|until| *until > now);
        for entry in entries {
            if entry.act.interrupts() && muted_until.is_some() {
                continue;
            }
            // Notifications go one by one, so that a withdrawal never overtakes what it withdraws.
            let in_order = entry.act.interrupts() || entry.act == Act::Withdraw;
            {
                let mut taken = locked(&self.outbox.taken);
                if (!in_order && taken.len() >= AT_ONCE) || !taken.insert(entry.id) {
                    continue;
                }
            }
            let engine = self.clone();
            let work = async move { engine.carry_out(entry).await };
            if in_order { work.await } else { self.spawn(work) }
        }
        Ok(next.into_iter().chain(muted_until).min())
    }

    /// For an engine that was not started: one try at the due entries whose tag begins so.
    pub(crate) async fn deliver_once(&self, prefix: &str) -> Result<(), StoreError> {
        let now = self.now();
        for entry in self.store.read(move |db| outbox::due(db, now)).await? {
            if entry.tag.starts_with(prefix) && locked(&self.outbox.taken).insert(entry.id) {
                Box::pin(self.carry_out(entry)).await;
            }
        }
        Ok(())
    }

    async fn carry_out(&self, entry: Entry) {
        let (id, attempts) = (entry.id, entry.attempts);
        let outcome = self.perform(&entry).await;
        let now = self.now();
        let retry = outcome.as_ref().err().map(|failure| {
            log::warn!("Delivery of {} failed: {}", entry.tag, failure.message);
            let due = now + schedule::backoff(attempts + 1, fastrand::f64());
            failure.retry_at.map_or(due, |held| held.max(due))
        });
        // Until this is recorded the entry stays taken, or a full disk would have it repeated.
        loop {
            let (entry, outcome) = (entry.clone(), outcome.clone());
            let recording = self.store.write(move |db| {
                if let (Act::Post(post), true) = (&entry.act, outbox::is_pending(db, id)?) {
                    post::record(db, post, attempts + 1, outcome.as_ref().err(), now)?;
                }
                match (retry, outcome) {
                    (Some(due), _) => outbox::postpone(db, id, due),
                    (None, Ok(Done::Logged)) => outbox::park(db, id),
                    (None, _) => outbox::finish(db, id),
                }
            });
            match recording.await {
                Ok(()) => break,
                Err(_) if !self.is_started() => return,
                Err(_) => tokio::time::sleep(Duration::from_secs(10)).await,
            }
        }
        locked(&self.outbox.taken).remove(&id);
        self.store.touch();
    }

    async fn perform(&self, entry: &Entry) -> Result<Done, Failure> {
        let id = entry.id;
        if !self.store.read(move |db| outbox::is_pending(db, id)).await? {
            return Ok(Done::Wholly);
        }
        match &entry.act {
            Act::Notify(notice) => return self.notify(&entry.tag, notice).await,
            Act::Arrivals { connector } => self.announce(*connector).await?,
            Act::Withdraw => self.outbox.notifier.withdraw(&entry.tag).await,
            Act::Post(post) => self.post(post).await?,
            Act::ForgetSecret { owner, key } => self.vault.delete(owner, key).await?,
            Act::PurgeConnector { id } => self.purge_connector(*id).await?,
            Act::PurgeWatch { id } => self.purge_watch(*id).await?,
        }
        Ok(Done::Wholly)
    }
}

#[derive(Clone, Copy)]
enum Done {
    Wholly,
    /// It went to the log, and is kept for a desktop.
    Logged,
}
