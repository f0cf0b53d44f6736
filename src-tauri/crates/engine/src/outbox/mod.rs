//! Carries out the jobs that transactions have queued: at least once, with backoff, across restarts.

mod lanes;
mod notify;
mod outcome;

use std::sync::{Arc, Mutex};

use perch_connector::{Failure, Time, locked};
use perch_model::{Job, OutboxEntry, OutboxId, STORE_RETRY, tag};
use perch_store::outbox::{self, Queue, ReadPosition};
use perch_store::{Result, Store};

use self::lanes::Lanes;
use self::outcome::Outcome;
use crate::clock::WallClock;
use crate::connectors::{ConnectorEditor, Incidents, ReadMarks};
use crate::inbox::Inbox;
use crate::intake::reminders;
use crate::net::{Connectivity, HttpClient};
use crate::notifications::NotificationCenter;
use crate::rules::Rules;
use crate::secrets::Vault;
use crate::tasks::Tasks;
use crate::watches::Watches;

/// Its fields are the areas that jobs are handed to.
pub(crate) struct Dispatcher {
    pub store: Store,
    pub clock: WallClock,
    pub tasks: Tasks,
    pub vault: Arc<Vault>,
    pub client: Arc<HttpClient>,
    pub connectivity: Arc<Connectivity>,
    pub notifications: Arc<NotificationCenter>,
    pub inbox: Arc<Inbox>,
    pub rules: Arc<Rules>,
    pub read_marks: Arc<ReadMarks>,
    pub editor: Arc<ConnectorEditor>,
    pub incidents: Arc<Incidents>,
    pub watches: Arc<Watches>,
    pub lanes: Lanes,
}

impl Dispatcher {
    /// At a start, ends every backoff, and brings back the alerts that had no desktop to go to.
    pub async fn resume(&self) {
        let now = self.clock.now();
        let has_desktop = self.notifications.has_desktop();
        let resuming = self.store.write(move |db| {
            if has_desktop {
                outbox::unpark(db)?;
            }
            outbox::limit_delays(db, now)
        });
        self.notifications.report_storage(resuming.await.err()).await;
    }

    /// Notifications go one by one, so that a withdrawal never overtakes what it withdraws. Other
    /// jobs run side by side. Never ends.
    pub async fn run(self: Arc<Self>) {
        let position = Mutex::new(None);
        tokio::join!(
            self.repeat(|| self.notify_due("")),
            self.repeat(|| self.start_due(&position)),
            self.retry_on_changes()
        );
    }

    /// The user has asked for a delivery whose tag begins with `prefix`, or has corrected its receiver.
    pub fn end_backoff(&self, prefix: &str) {
        self.lanes.end_backoff(prefix, true);
        self.store.signal_outbox_change();
    }

    /// Tries the due entries whose tag begins with `prefix`, once, and waits for them.
    pub async fn deliver_now(&self, prefix: &str) -> Result<()> {
        let now = self.clock.now();
        for (id, tag) in self.store.read(move |db| outbox::due(db, Queue::Other, now)).await? {
            if tag.starts_with(prefix) && self.lanes.try_start(id, &tag) {
                Box::pin(self.run_entry(id)).await;
            }
        }
        if !self.tasks.is_started() {
            self.notify_due(prefix).await?;
        }
        Ok(())
    }

    /// Ends every backoff when the network has changed, credentials work again, or the clock was set back.
    async fn retry_on_changes(&self) {
        let mut retries = self.connectivity.retries();
        let mut setbacks = self.clock.setbacks();
        loop {
            let bring_forward = tokio::select! {
                _ = retries.changed() => outbox::retry_failed,
                _ = setbacks.changed() => outbox::limit_delays,
            };
            let now = self.clock.now();
            while self.store.write(move |db| bring_forward(db, now)).await.is_err() {
                self.clock.sleep(STORE_RETRY).await;
            }
            self.lanes.end_backoff("", false);
            self.lanes.read_again_from(Time::MIN_UTC);
            self.store.signal_outbox_change();
        }
    }

    /// Calls `round` whenever the outbox changes, and at the time that it returns.
    async fn repeat<F: Future<Output = Result<Option<Time>>>>(&self, round: impl Fn() -> F) {
        let mut changes = self.store.outbox_changes();
        loop {
            changes.mark_unchanged();
            let next = round().await.unwrap_or_else(|error| {
                log::error!("The outbox is stuck: {error}");
                Some(self.clock.now() + STORE_RETRY)
            });
            tokio::select! {
                _ = changes.changed() => {}
                () = self.clock.sleep_until_if_any(next) => {}
            }
        }
    }

    /// Returns when the next entry is due, or a backoff ends.
    async fn start_due(
        self: &Arc<Self>,
        position: &Mutex<Option<ReadPosition>>,
    ) -> Result<Option<Time>> {
        // Taken out, so that a read that fails is followed by one from the start.
        let mut after = locked(position).take();
        if let (Some(after), Some(from)) = (&mut after, self.lanes.take_read_again_from()) {
            after.due = after.due.min(from);
        }
        let now = self.clock.now();
        let reading = self.store.read(move |db| {
            Ok((outbox::newly_due(db, after, now)?, outbox::next_due(db, Queue::Other, now)?))
        });
        let ((due, reached), next_due) = reading.await?;
        *locked(position) = Some(reached);
        self.lanes.add(due);
        let (started, backoff_end) = self.lanes.start(now);
        for id in started {
            let dispatcher = self.clone();
            self.tasks.spawn(async move { dispatcher.run_entry(id).await });
        }
        Ok(next_due.into_iter().chain(backoff_end).min())
    }

    async fn run_entry(&self, id: OutboxId) {
        let retries = self.connectivity.retries();
        // An entry that stays in the outbox may be due again before this ends, and been passed over.
        let read_again_from = match self.store.read(move |db| outbox::get(db, id)).await {
            Ok(Some(entry)) => {
                let outcome = self.perform(&entry).await.map(|()| Outcome::Done);
                let now = self.clock.now();
                let failure = outcome.as_ref().err();
                let stays = failure.is_some();
                let receiver_failures = self.lanes.record(id, failure, now);
                self.save_outcome(vec![entry.clone()], outcome, receiver_failures).await;
                if stays && retries.has_changed().unwrap_or(false) {
                    self.retry_at_once(&entry).await;
                }
                stays.then_some(now)
            }
            Ok(None) => None,
            Err(_) => {
                self.clock.sleep(STORE_RETRY).await;
                Some(Time::MIN_UTC)
            }
        };
        self.lanes.finish(id);
        read_again_from.into_iter().for_each(|due| self.lanes.read_again_from(due));
        self.store.signal_outbox_change();
    }

    /// For an entry that was running while every backoff was ended: the cause of its failure may be
    /// over too.
    async fn retry_at_once(&self, entry: &OutboxEntry) {
        let (id, now) = (entry.id, self.clock.now());
        // If this fails, the entry is still tried after its backoff.
        let _ = self.store.write(move |db| outbox::retry(db, id, now)).await;
        self.lanes.end_backoff(&format!("{}:", tag::lane(&entry.tag)), false);
        self.lanes.read_again_from(Time::MIN_UTC);
    }

    async fn perform(&self, entry: &OutboxEntry) -> Result<(), Failure> {
        match &entry.job {
            Job::Remind { .. } => Ok(reminders::remind(&self.store, &self.clock, entry.id).await?),
            Job::RemindOfIncident { incident, .. } => Ok(self.incidents.remind(*incident).await?),
            Job::Post(post) => self.watches.send_callback(post).await,
            Job::Fire { firing } => self.rules.deliver(*firing).await,
            Job::MirrorRead { message } => self.read_marks.send(*message).await,
            Job::EndSnoozes => Ok(self.inbox.end_snoozes().await?),
            Job::AnnounceHeld => Ok(self.notifications.announce_held().await?),
            Job::ForgetSecret { owner, key } => Ok(self.vault.delete(owner, key).await?),
            Job::PurgeConnector { id } => self.editor.purge(*id).await,
            Job::PurgeWatch { id } => Ok(self.watches.purge(*id).await?),
            Job::PurgeRule { id } => Ok(self.rules.purge(*id).await?),
            // These are in the other queue. See `notify.rs`.
            Job::Notify(_) | Job::Arrivals | Job::ImportantArrivals | Job::Withdraw => Ok(()),
        }
    }
}
