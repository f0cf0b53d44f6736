//! Tells from a process's calls when its first round of polling is over, and whether it still works.
//! The protocol does not say.

use std::time::Duration;

use perch_connector::installed::Reported;
use tokio::sync::watch;
use tokio::time::timeout;

/// After `connected` or `error`, a plugin may still have its cursor to save.
const AFTER_VERDICT: Duration = Duration::from_millis(400);
/// For a plugin that reports no status.
const UNREPORTED: Duration = Duration::from_secs(10);
/// For one that says it is busy and then says nothing.
const BUSY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Pulse(watch::Sender<Beat>);

#[derive(Default, Clone, Copy)]
struct Beat {
    looping: bool,
    stopping: bool,
    /// Tool calls under way.
    errands: u32,
    /// The last status from the loop.
    reported: Option<Reported>,
    /// The loop has sent `connected` or `error`.
    verdict: bool,
    /// It said so, and has since done no more than try to connect.
    disconnected: bool,
}

pub(super) struct Errand<'a>(&'a Pulse);

impl Drop for Errand<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|beat| beat.errands -= 1);
    }
}

impl Pulse {
    pub fn beat(&self) {
        self.0.send_modify(|_| {});
    }

    pub fn emitted(&self) {
        self.0.send_modify(|beat| beat.disconnected = false);
    }

    pub fn loop_begins(&self) {
        self.0.send_modify(|beat| beat.looping = true);
    }

    pub fn has_begun(&self) -> bool {
        self.0.borrow().looping
    }

    pub fn stopping(&self) {
        self.0.send_modify(|beat| beat.stopping = true);
    }

    pub fn is_stopping(&self) -> bool {
        self.0.borrow().stopping
    }

    pub fn is_syncing(&self) -> bool {
        self.0.borrow().reported == Some(Reported::Syncing)
    }

    pub fn errand(&self) -> Errand<'_> {
        self.0.send_modify(|beat| beat.errands += 1);
        Errand(self)
    }

    /// Whether a status sent now can only have come from the running loop.
    pub fn is_loop_speaking(&self) -> bool {
        let beat = self.0.borrow();
        beat.looping && beat.errands == 0
    }

    pub fn report(&self, state: Reported) {
        self.0.send_modify(|beat| {
            if beat.looping {
                beat.reported = Some(state);
                beat.verdict |= matches!(state, Reported::Connected | Reported::Error);
                if state != Reported::Connecting {
                    beat.disconnected = state == Reported::Disconnected;
                }
            }
        });
    }

    pub async fn stays_disconnected(&self, time: Duration) {
        let mut beats = self.0.subscribe();
        loop {
            let _ = beats.wait_for(|beat| beat.disconnected).await;
            if timeout(time, beats.wait_for(|beat| !beat.disconnected)).await.is_err() {
                return;
            }
        }
    }

    /// Gives the loop's last status.
    pub async fn first_round(&self) -> Option<Reported> {
        let mut beats = self.0.subscribe();
        let mut latest = None;
        loop {
            let beat = *beats.borrow_and_update();
            let quiet = match beat.reported {
                Some(Reported::Syncing | Reported::Connecting) => BUSY,
                Some(_) => AFTER_VERDICT,
                None => UNREPORTED,
            };
            // A loop that never pauses has still had its first round.
            if beat.verdict || beat.reported.is_none() {
                let allowance = if beat.verdict { UNREPORTED / 2 } else { BUSY };
                let end = tokio::time::Instant::now() + allowance;
                latest = Some(latest.unwrap_or(end).min(end));
            } else {
                latest = None;
            }
            let left = latest
                .map_or(quiet, |end| end.saturating_duration_since(tokio::time::Instant::now()));
            if left.is_zero() || timeout(quiet.min(left), beats.changed()).await.is_err() {
                return beat.reported;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::{Instant, sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_an_unbroken_stretch_counts_as_staying_disconnected() {
        let (pulse, began, minute) = (Pulse::default(), Instant::now(), Duration::from_secs(60));
        pulse.loop_begins();
        let breaks: [&dyn Fn(); 3] =
            [&|| pulse.report(Reported::Connected), &|| pulse.emitted(), &|| {
                pulse.report(Reported::Connecting)
            }];
        let living = async {
            for attempt in breaks {
                pulse.report(Reported::Disconnected);
                sleep(19 * minute).await;
                attempt();
                sleep(minute).await;
            }
        };
        tokio::join!(living, pulse.stays_disconnected(30 * minute));
        assert_eq!(began.elapsed(), 70 * minute);
    }
}
