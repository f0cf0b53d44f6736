//! The loop of one connector, in the order in which it happens.
//!
//! 1. Restore the cursor.
//! 2. Show that it is syncing.
//! 3. Poll under a deadline, and commit the batch with its cursor in one transaction.
//! 4. After a success, sleep for the interval.
//! 5. After a failure, back off, and never give up.
//! 6. At the third failure in a row, alert once.
//! 7. Stop at once when told to.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::text::one_line;
use perch_connector::{Batch, Failure, FailureKind, Next, Time, cursor};
use perch_model::views::State;
use perch_model::{Connector, Health, STARTING};
use perch_store::connectors;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::OpenSource;
use super::health::{self, HealthTracker, Retry, SyncProgress};
use super::task::Task;
use crate::intake::{Incoming, Intake, SYNC_NOTIFY_DELAY, reminders};
use crate::net::{Probe, deadline};

/// A sync with more pages than this is going round in circles.
const PAGE_LIMIT: u32 = 10_000;
/// The longest jitter for polls that are overdue after a wake or a network change.
const CATCH_UP: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PollReason {
    Schedule,
    /// The user asked, so cache lifetimes do not apply.
    User,
    NetworkChanged,
}

pub(super) struct PollLoop {
    task: Task,
    tracker: HealthTracker,
    interval: TimeDelta,
    /// Kept between polls for plugins that hold a connection, and dropped after a failure.
    open: Option<OpenSource>,
    network_changes: watch::Receiver<()>,
    probe: Option<Arc<Probe>>,
}

impl PollLoop {
    pub fn new(task: Task, connector: Connector) -> Self {
        connector.health.failure.iter().for_each(|failure| task.slot.note_rate_limit(failure));
        let host = task.slot.live().host.clone().filter(|_| task.looping);
        Self {
            probe: host.map(|host| task.loops.connectivity.register_probe(&host)),
            tracker: HealthTracker::polled(task.clone(), Arc::new(connector)),
            network_changes: task.loops.connectivity.changes(),
            task,
            interval: TimeDelta::zero(),
            open: None,
        }
    }

    async fn run(&mut self, mut reason: PollReason) {
        loop {
            let waiters = self.task.slot.waiters();
            if waiters > 0 {
                reason = PollReason::User;
            }
            // Boxed, so that a sleeping loop does not hold the memory of a poll.
            Box::pin(self.attempt(reason)).await;
            self.task.slot.answer(waiters, &self.tracker.synced());
            match self.tracker.health.next_poll {
                Some(due) => reason = self.sleep_until(due).await,
                None if self.task.slot.try_finish() => return,
                None => {}
            }
        }
    }

    async fn attempt(&mut self, reason: PollReason) {
        self.network_changes.mark_unchanged();
        // Nothing goes past a rate limit, not even "Sync now".
        if let Some(limit) = self.task.slot.rate_limit(self.task.now()) {
            let next_poll = limit.retry_at.filter(|_| self.task.looping);
            let health = self.tracker.health.rate_limited(limit, self.task.now());
            return self.tracker.save(Health { next_poll, ..health }).await;
        }
        // What the last poll cached or planned went by a clock that was ahead.
        let clock_went_back = self.tracker.health.last_success > Some(self.task.now());
        if let Err(failure) = self.sync(reason == PollReason::User || clock_went_back).await {
            self.fail(failure, reason).await;
        }
    }

    /// Steps 1 to 3, through the last page.
    async fn sync(&mut self, forced: bool) -> Result<(), Failure> {
        self.tracker.sync = SyncProgress::begin();
        // Step 1: restore the cursor.
        let id = self.task.id;
        let mut cursor = self.task.loops.store.read_inline(|db| connectors::cursor(db, id)).await?;
        let mut open = match self.open.take() {
            Some(open) => open,
            None => self.connect().await?,
        };

        // Step 2: show that it is syncing.
        self.task.show(State::Syncing, STARTING);

        // Step 3: poll and commit.
        for _ in 0..PAGE_LIMIT {
            open.cx.forced = forced;
            let _until_committed = open.cx.http.hold_replies();
            let Some(batch) = self.poll(&mut open, cursor.as_deref()).await? else {
                open = self.connect().await?;
                continue;
            };
            let has_more = batch.next == Next::More;
            let new_cursor = Some(batch.cursor.clone()).filter(|new| cursor.as_ref() != Some(new));
            if has_more && new_cursor.is_none() {
                break;
            }
            cursor = new_cursor.clone().filter(|_| has_more);
            self.commit(batch, new_cursor, forced).await?;
            if !has_more {
                self.task.loops.read_marks.fetch(&self.tracker.connector, &mut open).await;
                self.open = Some(open);
                return Ok(());
            }
            let progress = format!("Syncing... {} new so far", self.tracker.sync.new);
            self.task.show(State::Syncing, &progress);
        }
        Err(Failure::remote("The service's pages never end. Check the address."))
    }

    async fn connect(&mut self) -> Result<OpenSource, Failure> {
        let task = self.task.clone();
        let connector = &self.tracker.connector;
        let plugin = task.loops.plugins.get(&connector.plugin)?;
        self.interval = connector.settings.interval(plugin.manifest());
        if self.tracker.health.state == State::Disconnected {
            task.show(State::Connecting, "Connecting...");
        }
        let mut open = task.loops.sources.open(connector).await?;
        open.cx.progress = Arc::new(move |text| task.show(State::Syncing, &one_line(text, 200)));
        Ok(open)
    }

    /// Step 3: one page, under a deadline. Returns `None` if the laptop slept meanwhile, because
    /// the connection is then dead and would only run into the deadline.
    async fn poll(
        &mut self,
        OpenSource { source, cx, timeout, redactor }: &mut OpenSource,
        from: Option<&str>,
    ) -> Result<Option<Batch<String>>, Failure> {
        let polled_source = &mut *source;
        let poll =
            deadline::run(
                cx,
                *timeout,
                |cx| async move { polled_source.poll_stored(&cx, from).await },
            );
        let mut wakes = self.task.loops.clock.wakes();
        let polled = tokio::select! {
            biased;
            polled = poll => polled.map_err(|failure| redactor.failure(failure)),
            _ = wakes.changed() => return Ok(None),
        };
        let contact = cx.http.trace().take();
        if let Some(contact) = &contact {
            self.register_probe(&contact.host);
        }
        let failure = match self.tracker.record_reachability(contact, polled) {
            Err(failure) if !failure.is_wait() => failure,
            outcome => return outcome.map(Some),
        };
        // `uptime` turns a failed request into a "site is down" message. Skip that if Perch is
        // offline.
        let Some(outage) = source.outage(cx, cursor::read(from)?, &failure) else {
            return Err(failure);
        };
        if failure.unreachable && self.task.loops.connectivity.is_offline_after_probes().await {
            return Err(failure.into_offline());
        }
        cursor::write(outage).map(Some)
    }

    fn register_probe(&mut self, host: &str) {
        self.task.slot.live().host = Some(host.into());
        if self.task.looping && self.probe.as_ref().is_none_or(|probe| *probe.host != *host) {
            self.probe = Some(self.task.loops.connectivity.register_probe(host));
        }
    }

    /// Step 3: messages, events, incidents, outbox rows and the cursor in one transaction. The last
    /// page also records the success.
    async fn commit(
        &mut self,
        batch: Batch<String>,
        new_cursor: Option<String>,
        forced: bool,
    ) -> Result<(), Failure> {
        let Batch { items, known, agenda, under_way, incidents, next, caught_up, .. } = batch;
        let Batch { remark, unchecked, warning, .. } = batch;
        let loops = self.task.loops.clone();
        let clock = loops.clock.clone();
        let now = clock.now();
        let next_poll = self.next_poll(next, forced, now);
        let connector = self.tracker.connector.clone();
        let before = self.tracker.health.clone();
        let mut new = self.tracker.sync.new;
        let took = self.tracker.sync.started.elapsed();
        // Backpressure: this guard makes downloads wait for the commit, so they do not pile up in
        // memory.
        let _backlog = loops.client.unconfigured().backlog();
        let items: Vec<Incoming> = items.into_iter().map(Incoming::from).collect();
        let committing = loops.store.write_rows(items.len(), move |db| {
            let mut intake = Intake::new(db, &connector, now)?;
            for source in &known {
                intake.add_dedup_key(source)?;
            }
            new += intake.add_batch(items, incidents.as_deref())?;
            if let Some(agenda) = agenda {
                new += reminders::replace(db, &connector, agenda, &under_way, clock.port())?;
            }
            if let Some(cursor) = &new_cursor {
                connectors::set_cursor(db, connector.id, cursor)?;
            }
            if next != Next::More || caught_up {
                connectors::end_first_sync(db, connector.id)?;
            }
            if next == Next::More {
                intake.announce_within(SYNC_NOTIFY_DELAY)?;
                return Ok((new, None));
            }
            intake.announce_within(TimeDelta::zero())?;
            let health =
                Health { next_poll, remark, unchecked, ..before.succeeded(new, warning, now) };
            health::record(db, &connector, &health, Some((new, took)), now)?;
            Ok((new, Some(health)))
        });
        let (new, success) = committing.await?;
        self.tracker.sync.new = new;
        if let Some(health) = success {
            self.tracker.apply_saved(health, Ok(())).await;
        }
        Ok(())
    }

    /// Step 4: after a success, the next poll is an interval away.
    fn next_poll(&self, next: Next, forced: bool, now: Time) -> Option<Time> {
        // Add jitter, so that connectors that synced together do not keep polling together.
        let synced_together = forced || self.tracker.health.next_poll.is_none();
        let range = if synced_together { self.interval / 2 } else { TimeDelta::zero() };
        let jitter = self.task.loops.slots.jitter(range.to_std().unwrap_or_default());
        let mut due = now + self.interval - jitter;
        if let Next::NotBefore(earliest) = next {
            due = due.max(earliest);
        }
        self.task.looping.then_some(due)
    }

    /// Step 4, and step 5's wait: sleeps until `due`, or until there is a reason to poll sooner.
    async fn sleep_until(&mut self, due: Time) -> PollReason {
        let Self { task: Task { loops, slot, .. }, tracker, open, network_changes, probe, .. } =
            self;
        let due = tracker.health.long_wait_due().map_or(due, |end| end.min(due));
        let kind = tracker.health.failure.as_ref().map(|failure| failure.kind);
        let needs_network = matches!(kind, Some(FailureKind::Network | FailureKind::Offline));
        let jitter = || tokio::time::sleep(loops.slots.jitter(CATCH_UP));
        let scheduled = async {
            loops.clock.sleep_until(due).await;
            if loops.clock.now() - due > TimeDelta::seconds(1) {
                jitter().await;
            }
        };
        let network_changed = async {
            let _ = network_changes.changed().await;
            jitter().await;
        };
        let clock_set_back = async {
            let _ = loops.clock.setbacks().changed().await;
            jitter().await;
        };
        let pushed = async {
            match open {
                Some(open) => open.source.changed().await,
                None => pending().await,
            }
        };
        let probed = async {
            match probe {
                Some(probe) => probe.requested().await,
                None => pending().await,
            }
        };
        tokio::select! {
            () = scheduled => PollReason::Schedule,
            () = clock_set_back => PollReason::Schedule,
            () = pushed => PollReason::Schedule,
            () = slot.sync_requested() => PollReason::User,
            () = probed => PollReason::User,
            () = network_changed, if needs_network => PollReason::NetworkChanged,
        }
    }

    /// Step 5: count the failure and back off. Step 6: the third in a row queues one alert, in the
    /// transaction that counts it.
    async fn fail(&mut self, failure: Failure, reason: PollReason) {
        self.open = None;
        if failure.kind == FailureKind::Auth {
            self.task.loops.vault.clear_cache(&self.tracker.connector.uid);
        }
        self.task.slot.note_rate_limit(&failure);
        // A network often changes several times as it comes up. Those extra tries do not count.
        let is_extra_try = reason == PollReason::NetworkChanged
            && failure.kind == FailureKind::Network
            && self.tracker.health.state == State::Error;
        if is_extra_try {
            self.tracker.save(self.tracker.health.clone()).await;
        } else {
            self.tracker.fail(failure, Retry::Scheduled { interval: self.interval }).await;
        }
    }

    /// Step 7: stopping drops the loop, whether it sleeps or waits for a reply. A change of settings
    /// stops it too, so a poll that began before the change is never committed after it.
    pub async fn run_until_stopped(mut self, reason: PollReason, stop: CancellationToken) {
        stop.run_until_cancelled(self.run(reason)).await;
    }
}
