//! Writes run in the order asked. Those that queue up share one commit, with savepoints between
//! them, so each is still all or nothing and is answered only once it is committed.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use perch_connector::locked;
use rusqlite::Connection;
use tokio::sync::{oneshot, watch};

use crate::checkpoint::Checkpoints;
use crate::columns::Sql;
use crate::{Result, StoreError, backup, rescue};

/// The most writes that share a commit. More would save little time, and keep the first one
/// waiting.
const GROUP_LIMIT: usize = 48;
/// If this many writes have arrived during a commit, more are on their way. The writer then pauses
/// for them, since each commit writes the same few pages again.
const BURST: Range<usize> = 2..GROUP_LIMIT / 3;
const BURST_PAUSE: Duration = Duration::from_millis(2);
/// How long closing waits for queued writes. They take longer only if the database is locked.
const CLOSE_GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum WriteMode {
    /// Small enough for a savepoint, whose cost grows with the square of the pages changed.
    Plain,
    /// It may change thousands of rows.
    Bulk,
    /// No view shows it.
    Quiet,
    /// It survives a power cut.
    Durable,
}

/// Gives the caller its answer, given how the commit went.
type Reply = Box<dyn FnOnce(Result<()>)>;

/// Takes the connection, or why there is none, and whether it is the first write in its transaction.
type Work = Box<dyn FnOnce(Result<&Connection>, bool) -> Reply + Send>;

struct Write {
    mode: WriteMode,
    run: Work,
}

pub struct Writer {
    pub path: PathBuf,
    file_id: Option<u64>,
    /// Runs when the file is first found to be gone.
    rescue: std::sync::Once,
    pub changed: watch::Sender<()>,
    /// Most commits leave the outbox alone, and need not wake it.
    pub outbox_changed: watch::Sender<()>,
    touched: Arc<Touched>,
    /// `None` while no thread is draining it.
    queue: Mutex<Option<VecDeque<Write>>>,
    drained: Condvar,
    connection: Mutex<Option<(Checkpoints, Connection)>>,
}

#[derive(Default)]
struct Touched {
    outbox: AtomicBool,
    settings: AtomicBool,
}

impl Writer {
    pub fn new(mut db: Connection, path: PathBuf) -> Result<Self> {
        let touched = Arc::<Touched>::default();
        let hooked = touched.clone();
        db.update_hook(Some(move |_, _: &str, table: &str, _| match table {
            // A change to `state` may end a mute or quiet hours, which makes notifications due.
            "outbox" | "state" => hooked.outbox.store(true, Ordering::Relaxed),
            backup::SIGNAL => hooked.settings.store(true, Ordering::Relaxed),
            _ => {}
        }))?;
        let checkpoints = Checkpoints::new(&mut db, &path)?;
        let (changed, outbox_changed) = Default::default();
        Ok(Self {
            file_id: rescue::file_id(&path),
            rescue: std::sync::Once::new(),
            path,
            changed,
            outbox_changed,
            touched,
            queue: Mutex::default(),
            drained: Condvar::new(),
            connection: Mutex::new(Some((checkpoints, db))),
        })
    }

    /// Once asked for, `change` runs even if the caller is cancelled.
    pub async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        mode: WriteMode,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let run = Box::new(move |db: Result<&Connection>, is_first: bool| -> Reply {
            let done = db.and_then(|db| run_atomically(db, is_first, change));
            Box::new(move |committed| {
                drop(reply.send(done.and_then(|value| committed.map(|()| value))))
            })
        });
        let was_idle = {
            let mut queue = locked(&self.queue);
            let was_idle = queue.is_none();
            queue.get_or_insert_default().push_back(Write { mode, run });
            was_idle
        };
        if was_idle {
            let writer = self.clone();
            tokio::task::spawn_blocking(move || writer.drain());
        }
        answer.await.unwrap_or(Err(StoreError::Closed))
    }

    /// Does nothing during a write. Housekeeping calls it again after that write.
    pub fn release_memory(&self) {
        if let Ok(Some((_, db))) = self.connection.try_lock().as_deref() {
            let _ = db.execute_batch("PRAGMA cache_size = -2000; PRAGMA shrink_memory");
        }
    }

    pub fn close(&self) {
        let is_draining = |queue: &mut Option<_>| queue.is_some();
        drop(self.drained.wait_timeout_while(locked(&self.queue), CLOSE_GRACE, is_draining));
        locked(&self.connection).take();
    }

    fn drain(&self) {
        loop {
            let group: Vec<Write> = {
                let mut queue = locked(&self.queue);
                let Some(writes) = queue.as_mut().filter(|writes| !writes.is_empty()) else {
                    *queue = None;
                    return self.drained.notify_all();
                };
                writes.drain(..writes.len().min(GROUP_LIMIT)).collect()
            };
            if let Some((checkpoints, db)) = &mut *locked(&self.connection) {
                match rescue::file_id(&self.path) {
                    id if id == self.file_id => self.commit(db, checkpoints, group),
                    id => self.refuse(db, group, id.is_none()),
                }
            }
            if BURST.contains(&self.queued()) {
                std::thread::sleep(BURST_PAUSE);
            }
        }
    }

    fn queued(&self) -> usize {
        locked(&self.queue).as_ref().map_or(0, VecDeque::len)
    }

    /// SQLite would go on writing to a deleted file, and all of that would be gone at exit.
    fn refuse(&self, db: &Connection, group: Vec<Write>, is_name_free: bool) {
        if is_name_free {
            self.rescue.call_once(|| rescue::save_settings_of_deleted(db, &self.path));
        }
        for write in group {
            (write.run)(Err(StoreError::Deleted), true)(Ok(()));
        }
    }

    fn commit(&self, db: &Connection, checkpoints: &mut Checkpoints, group: Vec<Write>) {
        let durable = group.iter().any(|write| write.mode == WriteMode::Durable);
        let is_visible = group.iter().any(|write| write.mode != WriteMode::Quiet);
        let mut writes = group.into_iter().peekable();
        while writes.peek().is_some() {
            if durable {
                let _ = db.pragma_update(None, "synchronous", "FULL");
            }
            let mut replies: Vec<_> =
                writes.next().map(|first| (first.run)(Ok(db), true)).into_iter().collect();
            // The first one's failure, or a full disk, ends the transaction, and the rest get a new one.
            while let Some(write) =
                writes.next_if(|write| write.mode == WriteMode::Plain && !db.is_autocommit())
            {
                replies.push((write.run)(Ok(db), false));
            }
            let committed = if db.is_autocommit() {
                Err(StoreError::Undone)
            } else if self.touched.settings.load(Ordering::Relaxed) {
                backup::raise_revision(db).and_then(|()| db.run("COMMIT", []).map(drop))
            } else {
                db.run("COMMIT", []).map(drop)
            };
            if !db.is_autocommit() {
                let _ = db.run("ROLLBACK", []);
            }
            if durable {
                let _ = db.pragma_update(None, "synchronous", "NORMAL");
            }
            if committed.is_ok() {
                self.signal(db, is_visible);
            }
            replies.into_iter().for_each(|reply| reply(committed.clone()));
            checkpoints.after_commit(db, self.queued() > 0 || writes.peek().is_some());
        }
    }

    fn signal(&self, db: &Connection, is_visible: bool) {
        if self.touched.settings.swap(false, Ordering::Relaxed) {
            backup::write(db, &self.path, None);
        }
        if self.touched.outbox.swap(false, Ordering::Relaxed) {
            self.outbox_changed.send_replace(());
        }
        if is_visible {
            self.changed.send_replace(());
        }
    }
}

/// Lets the cache hold the indexes, until [`Writer::release_memory`]. Otherwise it stays small, or it
/// would fill with the history of polls that brought nothing.
pub fn grow_cache(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("PRAGMA cache_size = -16000")?)
}

/// The first write begins the transaction. It needs no savepoint, because a rollback undoes only
/// that write.
fn run_atomically<T>(
    db: &Connection,
    is_first: bool,
    change: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    db.run(if is_first { "BEGIN IMMEDIATE" } else { "SAVEPOINT job" }, [])?;
    let done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| change(db)));
    let done = done.unwrap_or(Err(StoreError::Panicked));
    let done =
        done.and_then(
            |value| if is_first { Ok(value) } else { db.run("RELEASE job", []).map(|_| value) },
        );
    if done.is_err() {
        let _ =
            db.execute_batch(if is_first { "ROLLBACK" } else { "ROLLBACK TO job; RELEASE job" });
    }
    done
}

#[cfg(test)]
mod tests {
    use tokio::time::timeout;

    use super::*;

    fn writer(folder: &tempfile::TempDir) -> Arc<Writer> {
        let path = folder.path().join("perch.db");
        let db = crate::open::connect(&path).unwrap();
        db.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE numbers (number)").unwrap();
        Arc::new(Writer::new(db, path).unwrap())
    }

    #[tokio::test]
    async fn a_write_that_was_asked_for_outlives_its_caller_and_a_close() {
        let folder = tempfile::tempdir().unwrap();
        let writer = writer(&folder);
        let (release, held) = std::sync::mpsc::channel::<()>();
        let holding = writer.write(WriteMode::Plain, move |_| Ok(held.recv().is_ok()));
        assert!(timeout(Duration::ZERO, holding).await.is_err());
        for _ in 0..=GROUP_LIMIT {
            let insert = |db: &Connection| db.run("INSERT INTO numbers VALUES (1)", []);
            assert!(timeout(Duration::ZERO, writer.write(WriteMode::Plain, insert)).await.is_err());
        }
        drop(release);
        writer.close();
        let db = crate::open::connect(&writer.path).unwrap();
        assert_eq!(db.value::<i64>("SELECT count(*) FROM numbers", []).unwrap(), 49);
    }
}
