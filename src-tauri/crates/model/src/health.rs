//! How a connector is doing, and how each outcome changes that.

use chrono::{Local, TimeDelta};
use perch_connector::{Failure, FailureKind, Remark, Time, Warning};
use serde::{Deserialize, Serialize};

use crate::views::State;
use crate::{ALERT_AT, LONG_WAIT, Work, failure_policy};

pub const STARTING: &str = "Starting sync...";
pub const STOPPED: &str = "Loop stopped";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Health {
    pub state: State,
    pub message: String,
    pub failures: u32,
    pub failing_since: Option<Time>,
    pub last_success: Option<Time>,
    /// Set only while a loop runs.
    pub next_poll: Option<Time>,
    /// An installed plugin's own loop is running. Perch does not know when it polls next.
    pub hosted: bool,
    pub failure: Option<Failure>,
    pub warning: Option<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<Remark>,
    /// Its last success did not contact the service.
    pub unchecked: bool,
    pub waiting_since: Option<Time>,
    pub wait_reported: bool,
    /// What it was waiting for when that was reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reported_for: Option<FailureKind>,
    /// A bit for each of the last 16 polls, set if it failed.
    pub recent: u16,
    /// The reason given by the latest alert.
    pub alerted_for: Option<String>,
    /// When the connector recovered from that alert.
    pub recovered: Option<Time>,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            state: State::Disconnected,
            message: "Not synced yet".into(),
            failures: 0,
            failing_since: None,
            last_success: None,
            next_poll: None,
            hosted: false,
            failure: None,
            warning: None,
            remark: None,
            unchecked: false,
            waiting_since: None,
            wait_reported: false,
            reported_for: None,
            recent: 0,
            alerted_for: None,
            recovered: None,
        }
    }
}

impl Health {
    pub fn succeeded(&self, new: u32, warning: Option<Warning>, now: Time) -> Self {
        Self {
            state: State::Connected,
            message: format!("Synced {new} items at {}", clock_time(now)),
            last_success: Some(now),
            warning,
            recent: self.recent << 1,
            alerted_for: self.alerted_for.clone(),
            recovered: if self.failures >= ALERT_AT { Some(now) } else { self.recovered },
            ..Self::default()
        }
    }

    /// The service has rejected the credentials.
    pub fn is_rejected(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Auth)
    }

    pub fn failed(&self, failure: Failure, now: Time) -> Self {
        let mut next = self.clone();
        // These failures were counted before Perch knew that it was offline. Take them back.
        let too_soon =
            self.failures < ALERT_AT && self.failure.as_ref().is_some_and(|last| last.unreachable);
        if failure.kind == FailureKind::Offline && too_soon {
            next.failures = 0;
            next.failing_since = None;
            next.recent = self.recent >> self.failures;
        }
        if failure.is_wait() {
            next.state = State::Waiting;
            next.message = waiting(&failure, now);
        } else {
            next.state = State::Error;
            next.failures = failure_policy::count(self.failures, &failure);
            next.message = format!("Sync failed (attempt {}): {}", next.failures, failure.message);
            next.failing_since = Some(self.failing_since.map_or(now, |since| since.min(now)));
            next.recent = self.recent << 1 | 1;
            if next.failures == ALERT_AT {
                next.alerted_for = Some(failure.message.clone());
            }
        }
        let waits = failure.is_wait() || failure.retry_at.is_some();
        next.waiting_since = self.waiting_since_if_awake(now).or(Some(now)).filter(|_| waits);
        next.wait_reported &= waits;
        next.failure = Some(failure);
        next.with_long_wait_noted(now)
    }

    /// The health of a connector that a rate limit keeps from polling. No failure is counted.
    pub fn rate_limited(&self, limit: Failure, now: Time) -> Self {
        if limit.is_wait() {
            return self.failed(limit, now);
        }
        let (state, message) = match self.failures {
            0 => (State::Waiting, waiting(&limit, now)),
            n => (State::Error, format!("Sync failed (attempt {n}): {}", limit.message)),
        };
        let waiting_since = self.waiting_since_if_awake(now).or(Some(now));
        Self { state, message, waiting_since, failure: Some(limit), ..self.clone() }
            .with_long_wait_noted(now)
    }

    /// When to poll after the failure that this health records.
    pub fn retry_at(&self, interval: TimeDelta, now: Time, jitter: f64) -> Time {
        let Some(failure) = &self.failure else { return now + interval };
        let work = Work::Poll {
            interval,
            failing_for: now - self.failing_since.unwrap_or(now),
            waiting_for: now - self.waiting_since.unwrap_or(now),
        };
        failure_policy::retry_at(work, failure, self.failures, now, jitter)
    }

    pub fn stopped(&self) -> Self {
        Self {
            state: State::Disconnected,
            message: STOPPED.into(),
            next_poll: None,
            hosted: false,
            ..self.clone()
        }
    }

    /// When the present wait will have lasted long enough to be reported.
    pub fn long_wait_due(&self) -> Option<Time> {
        let untold = !self.wait_reported && self.failures < ALERT_AT;
        self.waiting_since.filter(|_| untold).map(|since| since + LONG_WAIT)
    }

    /// What the user has been told that it waits for.
    pub fn reported_wait(&self) -> Option<FailureKind> {
        let present = self.failure.as_ref().map(|failure| failure.kind);
        self.reported_for.or(present).filter(|_| self.wait_reported)
    }

    /// When the wait began, unless Perch was asleep or closed since, which starts it afresh.
    fn waiting_since_if_awake(&self, now: Time) -> Option<Time> {
        self.waiting_since
            .map(|since| since.min(now))
            .filter(|_| self.next_poll.is_some_and(|due| now - due < TimeDelta::minutes(5)))
    }

    fn with_long_wait_noted(mut self, now: Time) -> Self {
        self.wait_reported |= self.long_wait_due().is_some_and(|end| end <= now);
        self.reported_for = self.reported_wait();
        self
    }

    /// Earlier polls say nothing about how reliable new settings are.
    pub fn with_new_settings(self) -> Self {
        Self { recent: 0, ..self }
    }

    /// Failures keep coming back: several lately, and not all in one stretch.
    pub fn unreliable(&self) -> bool {
        let stretches = (self.recent & !(self.recent >> 1)).count_ones();
        self.recent.count_ones() >= 4 && stretches >= 2
    }
}

fn waiting(failure: &Failure, now: Time) -> String {
    let Some(end) = failure.retry_at else { return failure.message.clone() };
    let day = |time: Time| time.with_timezone(&Local).format(" on %-d %B").to_string();
    let other_day = if day(end) == day(now) { String::new() } else { day(end) };
    format!("Rate limited until {}{other_day}. {}", clock_time(end), failure.message)
}

pub fn clock_time(time: Time) -> String {
    time.with_timezone(&Local).format("%H:%M:%S").to_string()
}
