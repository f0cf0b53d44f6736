//! One read of one run, and what it decides.

use chrono::TimeDelta;
use perch_connector::runs::{Delay, Outcome, Reading};
use perch_connector::text::one_line;
use perch_connector::{Failure, FailureKind, Time, locked};
use perch_model::views::Phase;
use perch_model::{LONG_WAIT, Run, failure_policy};

use super::follow::Follower;

const CANCELLED: &str = "The run was cancelled.";
/// A last read this long after the deadline means that Perch was closed or asleep. The network or
/// the keyring may not be back yet, so the run gets `LAST_READS` tries, and waits up to
/// `LONG_WAIT`.
const LATE_READ: TimeDelta = TimeDelta::seconds(60);
const LAST_READS: u32 = 3;

/// What one run's earlier reads mean for its next.
#[derive(Default)]
pub(super) struct ReadState {
    /// Set for an extra read, as after a network change, whose failure does not count. It holds the
    /// time of the scheduled read.
    pub extra_read_before: Option<Time>,
    /// The first read past the deadline.
    pub late_since: Option<Time>,
    last_reads: u32,
}

impl Follower {
    /// Returns the time of the next read, unless the run has ended.
    pub async fn read(&self, run: &mut Run, id: &str, state: &mut ReadState) -> Time {
        let before = run.clone();
        let began = self.watches.clock.now();
        let watch = self.watch();
        run.phase = Phase::Running;
        run.progress.started.get_or_insert(began);
        let mut due = began + watch.plan.interval();
        let mut counts = true;
        let mut delay = None;
        match self.fetch(id, run.failures).await {
            Ok(mut reading) => {
                delay = reading.delay.take();
                // A run that has moved to a new id is read again at once.
                due =
                    if reading.moved_to.as_ref().is_some_and(|to| to != id) { began } else { due };
                self.apply(run, reading);
                match &delay {
                    Some(Delay::Blocked(failure)) => {
                        run.failures = before.failures;
                        due = self.back_off(run, failure.clone());
                    }
                    Some(Delay::Downloading) => due = began,
                    None => {}
                }
            }
            // A failed read never ends a run.
            Err(failure) => {
                match state
                    .extra_read_before
                    .filter(|_| run.failures > 0 && failure.retry_at.is_none())
                {
                    Some(scheduled) => {
                        due = scheduled;
                        counts = false;
                    }
                    None => {
                        counts = !failure.is_wait();
                        due = self.back_off(run, failure);
                    }
                }
            }
        }

        let late = self.watch().plan.deadline(run.progress.started).map(|end| began - end);
        // Timers may end a moment early by the wall clock.
        let late = late.filter(|late| *late > -TimeDelta::milliseconds(50));
        state.late_since = late.and(state.late_since.or(Some(began)));
        state.last_reads = late.map_or(0, |_| state.last_reads + u32::from(counts));
        let another_try = run.progress.failure.is_some()
            && delay.is_none()
            && late > Some(LATE_READ)
            && state.last_reads < LAST_READS
            && state.late_since.is_some_and(|since| began - since < LONG_WAIT);
        let is_downloading = delay == Some(Delay::Downloading);
        if !run.phase.has_ended() && watch.cancelling {
            let refusal = self.cancel(run.progress.run_id.as_deref().unwrap_or(id)).await.err();
            run.progress.abandoned = refusal.is_some();
            let error = refusal.map_or(CANCELLED.into(), |failure| {
                let reason = failure_policy::without_promise_to_retry(&failure.message);
format!("The watch was cancelled, but the run may still be going: {reason} Stop it at the service.")
            });
            run.end(Phase::Failed, Some(error), self.watches.clock.now());
        } else if !run.phase.has_ended() && late.is_some() && !another_try && !is_downloading {
            run.end(Phase::Timeout, Some(timed_out(run, delay)), self.watches.clock.now());
        }
        if *run != before {
            self.save(run).await;
        }
        due
    }

    async fn fetch(&self, id: &str, failures: u32) -> Result<Reading, Failure> {
        let now = self.watches.clock.now();
        if let Some((failure, _)) = locked(&self.rejected).clone().filter(|(_, until)| now < *until)
        {
            return Err(failure);
        }
        let service = self.service().await?;
        let runs = &service.runs;
        let read = service.call(|cx| async move { runs.read(&cx, id).await }).await;
        if let Some(failure) =
            read.as_ref().err().filter(|failure| failure.kind == FailureKind::Auth)
        {
            let pause = failure_policy::after_rejection(failures + 1, 1.0);
            *locked(&self.rejected) = Some((failure.clone(), now + pause));
        }
        let mut reading = read?;
        reading.status = service.data_redactor.text(&reading.status);
        match &mut reading.outcome {
            Outcome::Completed(data) => service.data_redactor.value(data),
            Outcome::Failed(error) => *error = service.redactor.text(error),
            Outcome::Running | Outcome::Cancelled => {}
        }
        if let Some(Delay::Blocked(failure)) = &mut reading.delay {
            *failure = service.redactor.failure(failure.clone());
        }
        Ok(reading)
    }

    fn apply(&self, run: &mut Run, Reading { status, outcome, url, moved_to, .. }: Reading) {
        let progress = &mut run.progress;
        let now = self.watches.clock.now();
        progress.service_status = Some(one_line(&status, 100));
        progress.url = url.or(progress.url.take());
        progress.run_id = moved_to.or(progress.run_id.take());
        run.failures = 0;
        progress.failure = None;
        match outcome {
            Outcome::Running => {}
            Outcome::Completed(data) => {
                run.data = data;
                run.end(Phase::Completed, None, now);
            }
            Outcome::Failed(error) => run.end(Phase::Failed, Some(error), now),
            Outcome::Cancelled => run.end(Phase::Failed, Some(CANCELLED.into()), now),
        }
    }

    async fn cancel(&self, id: &str) -> Result<(), Failure> {
        let service = self.service().await?;
        let runs = &service.runs;
        service.call(|cx| async move { runs.cancel(&cx, id).await }).await
    }
}

fn timed_out(Run { progress, .. }: &Run, delay: Option<Delay>) -> String {
    if let Some(Delay::Blocked(failure)) = delay {
        return format!("The deadline passed. {failure}");
    }
    match (&progress.failure, &progress.service_status) {
        (Some(failure), _) => {
            let reason = failure_policy::without_promise_to_retry(&failure.message);
            format!("The deadline passed, and the run could not be read: {reason}")
        }
        (None, Some(status)) => format!("The deadline passed while its status was \"{status}\"."),
        (None, None) => "The deadline passed.".into(),
    }
}
