//! Work that nobody waits for: the search index, retention, and giving disk space back.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use perch_connector::Time;
use perch_model::RetentionClock;
use perch_store::{Result, StoreError, arrival_times, retention, state, watches};
use tokio::time::{Instant, sleep, timeout_at};

use super::Inbox;

/// Indexing waits this long, because many batches at once are several times cheaper than one by
/// one.
const INDEX_DELAY: Duration = Duration::from_secs(2);
const SLICE_DELAY: Duration = Duration::from_millis(10);
const SMALLEST_SLICE: u32 = 200;
const RETENTION_EVERY: Duration = Duration::from_secs(3600);

impl Inbox {
    /// Never ends.
    pub async fn run_maintenance(self: Arc<Self>) {
        let mut changes = self.store.changes();
        let mut next_retention = Instant::now();
        loop {
            sleep(INDEX_DELAY).await;
            changes.mark_unchanged();
            let with_retention = next_retention <= Instant::now();
            if with_retention {
                next_retention = Instant::now() + RETENTION_EVERY;
            }
            self.maintain(with_retention).await;
            self.release_space().await;
            self.store.release_memory().await;
            let _ = timeout_at(next_retention, changes.changed()).await;
        }
    }

    /// Brings the search index up to date. It can apply retention meanwhile.
    pub async fn maintain(&self, with_retention: bool) {
        let maintaining = async {
            if with_retention {
                let (_, applied) =
                    tokio::join!(self.store.index_while_waiting(1), self.apply_retention());
                applied?;
                self.release_space().await;
            }
            self.store.update_index().await
        };
        if let Err(error) = maintaining.await {
            log::warn!("Housekeeping is behind: {error}");
        }
    }

    /// Shrinks the database's file after deletions. If it fails, the next change tries again.
    pub async fn release_space(&self) {
        if let Err(error) = self.store.release_space().await {
            log::warn!("The space of deleted messages was not given back: {error}");
        }
    }

    /// Indexes beside a large sync, so that little is left for its end.
    pub async fn index_during_sync(&self) -> Infallible {
        let mut changes = self.store.changes();
        loop {
            let _ = changes.changed().await;
            sleep(SLICE_DELAY).await;
            // If this fails, so does `maintain` after the sync, which logs it.
            let _ = self.store.index_while_waiting(SMALLEST_SLICE).await;
        }
    }

    /// The present, or an earlier time while a jump of the clock is not believed yet.
    async fn retention_time(&self) -> Result<Time> {
        let now = self.clock.now();
        let reading = self.store.read(|db| {
            let saved = state::get(db, state::RETENTION_CLOCK)?;
            Ok((saved, arrival_times::first(db)?, arrival_times::newest_message(db)?))
        });
        let (saved, first_arrival, newest_message) = reading.await?;
        let before = saved.unwrap_or(RetentionClock::starting_at(first_arrival.unwrap_or(now)));
        let after = before.after_reading(now, newest_message);
        if saved.is_none() || after.is_worth_saving_over(&before) {
            let saving = self.store.write_quietly(move |db| {
                arrival_times::correct_since(db, &before)?;
                state::set(db, state::RETENTION_CLOCK, &Some(after))
            });
            saving.await?;
        }
        Ok(after.now())
    }

    async fn apply_retention(&self) -> Result<(), StoreError> {
        let now = self.retention_time().await?;
        let watches = self.store.read(move |db| retention::expired_watches(db, now)).await?;
        for id in watches {
            self.store.write(move |db| watches::remove(db, id, now)).await?;
        }
        loop {
            let expired = self.store.read(move |db| retention::expired(db, now)).await?;
            if expired.is_empty() {
                return Ok(());
            }
            self.store.write_rows(usize::MAX, move |db| retention::delete(db, &expired)).await?;
        }
    }
}
