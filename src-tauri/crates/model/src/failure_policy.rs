//! The one failure policy, for connectors, watches and deliveries: what counts as a failure, when
//! to try again, and when to tell the user.

use chrono::TimeDelta;
use perch_connector::{Failure, FailureKind, Time};

/// The user is alerted at this many failures in a row.
pub const ALERT_AT: u32 = 3;
/// A wait that lasts this long is reported. The same alert is not repeated within this time.
pub const LONG_WAIT: TimeDelta = TimeDelta::minutes(30);
/// The pause before a write that the database refused is tried again.
pub const STORE_RETRY: TimeDelta = TimeDelta::seconds(10);

const HOUR: TimeDelta = TimeDelta::hours(1);
/// How often a connector checks whether the keyring has become usable.
const KEYRING_RETRY: TimeDelta = TimeDelta::seconds(15);

/// The kind of work that failed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Work {
    /// A connector's poll, or the process of an installed plugin.
    Poll {
        interval: TimeDelta,
        failing_for: TimeDelta,
        waiting_for: TimeDelta,
    },
    /// Starting or reading a run of a watch.
    Run,
    /// Any outbox job but a notification.
    Delivery,
    Notification,
}

/// The number of failures in a row after `failure`. A rate limit, a locked keyring and being
/// offline are waits, and do not count.
pub fn count(failures: u32, failure: &Failure) -> u32 {
    failures.saturating_add(u32::from(!failure.is_wait()))
}

/// When to try again. `failures` includes this one, and `jitter` is from 0 to 1.
pub fn retry_at(work: Work, failure: &Failure, failures: u32, now: Time, jitter: f64) -> Time {
    let wait = match (work, failure.kind) {
        // A notification server that starts at login should not wait minutes for its first alert.
        (Work::Notification, _) => backoff(failures.min(2), jitter),
        (Work::Delivery, _) if failure.is_wait() => backoff(3, jitter),
        (_, FailureKind::RateLimited) if failure.retry_at.is_none() => backoff(1, jitter),
        (_, FailureKind::RateLimited) => TimeDelta::seconds(1),
        (Work::Poll { .. }, FailureKind::Keyring) => KEYRING_RETRY,
        // Short at first, because the network is often back seconds after a wake.
        (Work::Poll { waiting_for, .. }, FailureKind::Offline) => {
            waiting_for.clamp(backoff(1, jitter), backoff(4, jitter))
        }
        (Work::Poll { .. }, FailureKind::Auth) => after_rejection(failures, jitter),
        _ => backoff(failures, jitter),
    };
    let shortest = match work {
        Work::Poll { interval, failing_for, .. } if failing_for >= HOUR && !failure.is_wait() => {
            interval
        }
        _ => TimeDelta::zero(),
    };
    let due = now + wait.max(shortest);
    failure.retry_at.map_or(due, |asked| asked.max(due))
}

/// How long rejected credentials are left alone. From the third try it is an hour, because trying a
/// bad password every few minutes gets an account locked.
pub fn after_rejection(failures: u32, jitter: f64) -> TimeDelta {
    if failures >= ALERT_AT { HOUR } else { backoff(failures, jitter) }
}

/// Whether the user should be told of work that has been owed for this long.
pub fn needs_alert(failure: &Failure, failures: u32, owed_for: TimeDelta) -> bool {
    match failure.is_wait() {
        true => is_own_wait(failure) && owed_for >= LONG_WAIT,
        false => failures >= ALERT_AT,
    }
}

/// Whether a watch or a delivery reports this wait itself. Being offline is reported only once, by
/// the connectors.
pub fn is_own_wait(failure: &Failure) -> bool {
    failure.is_wait() && failure.kind != FailureKind::Offline
}

/// A failure's message, for work that has been given up. Plugins word a failure for a loop, which
/// never gives up.
pub fn without_promise_to_retry(message: &str) -> String {
    message.replace(" Perch keeps trying.", "")
}

/// 10, 20, 40, 80, 160, then 300 s. `jitter` shortens it by up to a tenth.
fn backoff(failures: u32, jitter: f64) -> TimeDelta {
    let seconds = (10_u32 << failures.saturating_sub(1).min(5)).min(300);
    TimeDelta::milliseconds((f64::from(seconds) * (1000.0 - 100.0 * jitter)) as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_doubles_from_ten_seconds_to_five_minutes() {
        let waits = [1, 2, 3, 4, 5, 6, 7, u32::MAX].map(|n| backoff(n, 0.0).num_seconds());
        assert_eq!(waits, [10, 20, 40, 80, 160, 300, 300, 300]);
    }

    #[test]
    fn jitter_shortens_a_wait_by_a_tenth_at_most() {
        assert_eq!(backoff(1, 1.0).num_seconds(), 9);
        assert_eq!(backoff(9, 1.0).num_seconds(), 270);
    }

    #[test]
    fn no_kind_of_work_retries_before_a_rate_limit_ends() {
        let now = Time::UNIX_EPOCH;
        let limit = Failure::rate_limited(now + HOUR, "Slow down.");
        let poll = Work::Poll { interval: HOUR * 9, failing_for: HOUR, waiting_for: HOUR };
        for work in [poll, Work::Run, Work::Delivery, Work::Notification] {
            assert_eq!(retry_at(work, &limit, 0, now, 0.0), now + HOUR, "{work:?}");
        }
    }
}
