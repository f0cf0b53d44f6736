//! The desktop's notifications: which are shown now, which share one, and what is on screen.
//!
//! To notify, put a `Job::Notify` in the outbox. Only `report_storage` and `show_test` go around it.

pub(crate) mod announcements;
mod buttons;
mod compose;
mod grouping;
pub(crate) mod quiet_times;
pub(crate) mod recovery;
mod screen;
mod wording;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::{Failure, Priority, Time, locked};
use perch_model::{Job, Notice, OutboxEntry, Preferences, tag};
use perch_ports::{Delivery, DesktopPart, Notifier};
use perch_store::{Result, Store, StoreError, arrivals, outbox, state};
use tokio::time::Instant;

use self::compose::{Composed, compose};
use self::quiet_times::QuietNow;
use self::screen::Screen;
use crate::clock::WallClock;

/// After a notification of new messages, the next ones of that priority are collected for this long.
const COOL_DOWN: Duration = Duration::from_secs(60);
const IMPORTANT_COOL_DOWN: Duration = Duration::from_secs(5);
/// After a burst of changes, the screen is checked once.
const SETTLE: Duration = Duration::from_millis(250);
/// How often quiet hours are checked while they last, because the time zone may change.
const QUIET_RECHECK: TimeDelta = TimeDelta::minutes(15);
const STORAGE_TAG: &str = "storage";

pub(crate) struct NotificationCenter {
    store: Store,
    clock: WallClock,
    screen: Screen,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Why the last notification could not be shown.
    problem: Option<String>,
    storage_problem: Option<String>,
    storage_alert_shown: bool,
    cool_down_ends: BTreeMap<Priority, Instant>,
    /// A mute or quiet hours deferred something, so a digest is owed.
    deferred: bool,
    /// Maps the tag of each sync error in a shared notification to that notification's tag.
    shared: HashMap<String, String>,
}

/// What to show now, of the entries that are due.
#[derive(Default)]
pub(crate) struct Selected {
    pub groups: Vec<Group>,
    /// When to look again at the entries that were left out.
    pub recheck: Option<Time>,
}

/// Entries that share one notification.
#[derive(Clone)]
pub(crate) struct Group {
    pub entries: Vec<OutboxEntry>,
    was_deferred: bool,
    preferences: Arc<Preferences>,
    quiet: Arc<QuietNow>,
}

impl NotificationCenter {
    pub fn new(store: Store, clock: WallClock, notifier: Arc<dyn Notifier>) -> Self {
        Self { store, clock, screen: Screen::new(notifier), state: Mutex::default() }
    }

    pub fn has_desktop(&self) -> bool {
        self.screen.notifier.has_desktop()
    }

    pub async fn survey_desktop(&self) -> Vec<DesktopPart> {
        self.screen.notifier.survey().await
    }

    /// Tells of a desktop without a tray, once for each data folder.
    pub async fn report_missing_tray(&self) -> Result<()> {
        let tray = self.survey_desktop().await.into_iter().find(|part| part.name == "Tray");
        let Some(advice) = tray.and_then(|tray| tray.problem) else { return Ok(()) };
        let now = self.clock.now();
        let queuing = self.store.write(move |db| {
            if !state::get(db, state::TOLD_OF_NO_TRAY)? {
                outbox::put(db, tag::NO_TRAY, &Job::Notify(Notice::no_tray(advice)), now)?;
            }
            state::set(db, state::TOLD_OF_NO_TRAY, &true)
        });
        queuing.await
    }

    /// Shows one at once, whatever Perch's own mute says.
    pub async fn show_test(&self) -> Result<Delivery, Failure> {
        self.show(&Composed::plain("test", Notice::test())).await
    }

    /// Why the last notification could not be shown.
    pub fn problem(&self) -> Option<String> {
        locked(&self.state).problem.clone()
    }

    /// Why nothing can be saved.
    pub fn storage_problem(&self) -> Option<String> {
        locked(&self.state).storage_problem.clone()
    }

    /// Applies mute, quiet hours, quiet times and the cool-down to the due entries, and groups the rest.
    pub async fn select(&self, mut entries: Vec<OutboxEntry>, now: Time) -> Result<Selected> {
        if entries.is_empty() {
            locked(&self.state).deferred = false;
            return Ok(Selected::default());
        }
        let reading = self.store.read(|db| {
            Ok((state::get(db, state::MUTED_UNTIL)?, state::get(db, state::PREFERENCES)?))
        });
        let (muted_until, preferences): (Option<Time>, Preferences) = reading.await?;
        let quiet = self.hold_quiet(&mut entries, preferences.urgent_passes_quiet_hours).await?;
        let muted_until = muted_until.filter(|until| *until > now);
        let quiet_until = preferences.quiet_until(self.clock.port());
        let mut state = locked(&self.state);
        let mut was_deferred = false;
        let recheck;
        if let Some(until) = muted_until.into_iter().chain(quiet_until).min() {
            let urgent_passes = (muted_until.is_none() || preferences.urgent_passes_mute)
                && (quiet_until.is_none() || preferences.urgent_passes_quiet_hours);
            state.deferred |= entries.iter().any(|entry| !entry.is_urgent());
            entries.retain(|entry| urgent_passes && entry.is_urgent());
            recheck = Some(until.min(now + QUIET_RECHECK));
        } else {
            was_deferred = std::mem::take(&mut state.deferred);
            let wait = |entry: &OutboxEntry| state.cool_down_left(entry).filter(|_| !was_deferred);
            recheck = entries.iter().filter_map(wait).min().map(|left| now + left);
            entries.retain(|entry| wait(entry).is_none());
        }
        let preferences = Arc::new(preferences);
        let group = |entries| Group {
            entries,
            was_deferred,
            preferences: preferences.clone(),
            quiet: quiet.clone(),
        };
        let groups = grouping::group(entries, was_deferred).into_iter().map(group).collect();
        Ok(Selected { groups, recheck: recheck.into_iter().chain(quiet.recheck).min() })
    }

    /// Takes out the entries that their connector's quiet times hold.
    async fn hold_quiet(
        &self,
        entries: &mut Vec<OutboxEntry>,
        urgent_passes: bool,
    ) -> Result<Arc<QuietNow>> {
        let clock = self.clock.clone();
        let due = std::mem::take(entries);
        let reading = self.store.read(move |db| {
            let quiet = QuietNow::read(db, clock.port())?;
            let mut free = Vec::new();
            for entry in due {
                if (urgent_passes && entry.is_urgent()) || !quiet.covers(db, &entry)? {
                    free.push(entry);
                }
            }
            Ok((quiet, free))
        });
        let (quiet, free) = reading.await?;
        *entries = free;
        Ok(Arc::new(quiet))
    }

    /// Runs `Job::AnnounceHeld`.
    pub async fn announce_held(&self) -> Result<()> {
        let now = self.clock.now();
        self.store.write_quietly(move |db| announcements::queue(db, now, TimeDelta::zero())).await
    }

    /// The inner error is the desktop's.
    pub async fn show_group(&self, group: &Group) -> Result<Result<Delivery, Failure>> {
        let entries = &group.entries;
        let now = self.clock.now();
        let to_compose = group.clone();
        let mut delivery = Delivery::Shown;
        for composed in self.store.read(move |db| compose(db, &to_compose, now)).await? {
            delivery = match self.show(&composed).await {
                Ok(delivery) => delivery,
                Err(failure) => return Ok(Err(failure)),
            };
            let Composed { tag, announces, .. } = composed;
            if entries.len() > 1 && entries.iter().all(grouping::is_sync_error) {
                let tags = entries.iter().map(|entry| (entry.tag.clone(), tag.clone()));
                locked(&self.state).shared.extend(tags);
            }
            if !announces.is_empty() {
                locked(&self.state).begin_cool_down(entries);
                // If the disk refuses this, it refuses the outbox's record too. The outbox then waits
                // for the disk, so these messages are not announced again meanwhile.
                let _ = self
                    .store
                    .write_quietly(move |db| arrivals::mark_announced(db, &announces))
                    .await;
            }
        }
        Ok(Ok(delivery))
    }

    /// Withdraws each notification once its messages are read, wherever that happens, or once its
    /// meeting is over. Never ends.
    pub async fn withdraw_finished(self: Arc<Self>) {
        let mut changes = self.store.changes();
        loop {
            let mut expiry = None;
            if !self.screen.is_empty().await {
                tokio::time::sleep(SETTLE).await;
                changes.mark_unchanged();
                let withdrawing = self.screen.withdraw_finished(&self.store, self.clock.now());
                expiry = withdrawing.await.ok().flatten();
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = self.clock.sleep_until_if_any(expiry) => {}
            }
        }
    }

    /// A shared sync error is withdrawn only when the last of its connectors has recovered.
    pub async fn withdraw(&self, tag: &str) {
        let unused = {
            let shared = &mut locked(&self.state).shared;
            shared.remove(tag).filter(|together| !shared.values().any(|other| other == together))
        };
        self.screen.withdraw(unused.as_deref().unwrap_or(tag)).await;
    }

    /// Takes the outcome of a write. Alerts once that the disk refuses writes, and withdraws that
    /// when it accepts them again. This one alert cannot go through the outbox, which is on that disk.
    pub async fn report_storage(&self, error: Option<StoreError>) {
        let problem = error
            .filter(|error| !matches!(error, StoreError::Closed))
            .map(|error| error.to_string());
        let was_shown = {
            let mut state = locked(&self.state);
            state.storage_problem.clone_from(&problem);
            std::mem::replace(&mut state.storage_alert_shown, problem.is_some())
        };
        match problem {
            Some(problem) if !was_shown => {
                let shown =
                    self.show(&Composed::plain(STORAGE_TAG, Notice::cannot_save(problem))).await;
                if shown.is_err() {
                    locked(&self.state).storage_alert_shown = false;
                }
            }
            None if was_shown => self.screen.withdraw(STORAGE_TAG).await,
            _ => {}
        }
    }

    async fn show(&self, composed: &Composed) -> Result<Delivery, Failure> {
        let shown = self.screen.show(composed).await;
        locked(&self.state).problem = shown.as_ref().err().map(ToString::to_string);
        shown.map_err(|error| Failure::internal(error.to_string()))
    }
}

impl State {
    fn begin_cool_down(&mut self, shown: &[OutboxEntry]) {
        for priority in shown.iter().filter_map(|entry| entry.job.announces()) {
            let length = if priority == Priority::High { IMPORTANT_COOL_DOWN } else { COOL_DOWN };
            self.cool_down_ends.insert(priority, Instant::now() + length);
        }
    }

    fn cool_down_left(&self, entry: &OutboxEntry) -> Option<Duration> {
        let end = self.cool_down_ends.get(&entry.job.announces()?)?;
        Some(end.duration_since(Instant::now())).filter(|left| !left.is_zero())
    }
}
