//! Copies the write-ahead log into the database. That waits for the disk, so during a burst of writes
//! another thread does most of it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::thread::JoinHandle;

use rusqlite::Connection;

use crate::columns::Sql;
use crate::{Result, open};

/// Sizes of the log, in KiB. The log starts afresh only after the writer's own checkpoint, which it
/// makes at the first size if it is idle, and at the second even if it is not.
const WHEN_IDLE: i32 = 8000;
const WHEN_BUSY: i32 = 32_000;
/// During a burst, the other thread makes one whenever the log has grown by this much.
const STEP: i32 = 4000;

pub struct Checkpoints {
    log_size: Arc<AtomicI32>,
    /// The size of the log when the other thread last began.
    begun_at: i32,
    /// The other thread's connection, which is here or with that thread.
    spare: Option<Connection>,
    running: Option<JoinHandle<Connection>>,
}

impl Checkpoints {
    /// Takes over from SQLite's automatic checkpoints on `writer`.
    pub fn new(writer: &mut Connection, path: &Path) -> Result<Self> {
        let log_size = Arc::<AtomicI32>::default();
        let page_size = writer.value::<i32>("PRAGMA page_size", [])? / 1024;
        let hooked = log_size.clone();
        writer.wal_hook(Some(move |_: &mut _, pages| {
            hooked.store(page_size.saturating_mul(pages), Ordering::Relaxed);
            Ok(())
        }))?;
        Ok(Self { log_size, begun_at: 0, spare: Some(open::connect(path)?), running: None })
    }

    /// The writer `is_busy` if more writes are waiting.
    pub fn after_commit(&mut self, writer: &Connection, is_busy: bool) {
        let size = self.log_size.load(Ordering::Relaxed);
        if size < self.begun_at {
            self.begun_at = 0;
        }
        if size >= if is_busy { WHEN_BUSY } else { WHEN_IDLE } {
            self.wait();
            let _ = run(writer);
        } else if is_busy
            && size >= self.begun_at + STEP
            && self.running.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.wait();
            self.begun_at = size;
            self.running = self.spare.take().and_then(|db| {
                let checkpoint = move || {
                    let _ = run(&db);
                    db
                };
                std::thread::Builder::new().spawn(checkpoint).ok()
            });
        }
    }

    fn wait(&mut self) {
        if let Some(running) = self.running.take() {
            self.spare = running.join().ok();
        }
    }
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        self.wait();
    }
}

/// Waits for no reader or writer. If it fails, the log keeps the commits for the next one.
pub fn run(db: &Connection) -> Result<()> {
    db.rows("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(())).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1024 * 1024;

    /// Commits a MiB at a time, and returns the log's largest size and the database's last, in MiB.
    fn write(commits: u32, is_busy: bool) -> (u64, u64) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("perch.db");
        let size = |name| folder.path().join(name).metadata().unwrap().len() / MIB;
        let mut db = open::connect(&path).unwrap();
        db.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE rows (bytes)").unwrap();
        let mut checkpoints = Checkpoints::new(&mut db, &path).unwrap();
        let mut largest_log = 0;
        for _ in 0..commits {
            db.run("INSERT INTO rows VALUES (zeroblob(1024 * 1024))", []).unwrap();
            largest_log = largest_log.max(size("perch.db-wal"));
            checkpoints.after_commit(&db, is_busy);
        }
        drop(checkpoints);
        (largest_log, size("perch.db"))
    }

    #[test]
    fn an_idle_writer_keeps_the_log_short() {
        assert_eq!(write(20, false), (8, 16));
    }

    #[test]
    fn a_burst_reaches_the_database_before_the_log_is_long() {
        let (_, database) = write(7, true);
        assert!(database >= 4, "{database}");
    }

    #[test]
    fn the_log_is_bounded_in_a_burst_that_never_ends() {
        let (log, _) = write(70, true);
        assert!(log <= 32, "{log}");
    }
}
