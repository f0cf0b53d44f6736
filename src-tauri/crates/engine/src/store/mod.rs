//! The one SQLite file. Each submodule holds the SQL of one table or one job.

mod columns;
pub mod connectors;
mod error;
pub mod events;
pub mod history;
pub mod inbox;
pub mod intake;
pub mod kept;
pub mod marks;
mod migrate;
pub mod outbox;
pub mod retention;
pub mod rules;
pub mod runs;
pub mod search;
pub mod state;
pub mod watches;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{Mutex, watch};

pub use error::StoreError;

pub type Result<T> = std::result::Result<T, StoreError>;
type Shared = Arc<Mutex<Option<Connection>>>;

/// One connection writes and one reads, so the window never waits for a sync.
pub struct Store {
    writer: Shared,
    reader: Shared,
    changed: watch::Sender<()>,
    outbox: Arc<OutboxSignal>,
}

/// Most commits leave the outbox alone, and need not wake it.
#[derive(Default)]
struct OutboxSignal {
    touched: AtomicBool,
    changed: watch::Sender<()>,
}

impl Store {
    pub async fn open(path: PathBuf) -> Result<Self> {
        let outbox = Arc::<OutboxSignal>::default();
        let signal = outbox.clone();
        let opening = tokio::task::spawn_blocking(move || {
            let mut writer = connect(&path)?;
            migrate::upgrade(&mut writer, &path, migrate::MIGRATIONS)?;
            writer.update_hook(Some(move |_, _: &str, table: &str, _| {
                // A mute and quiet hours are in `state`.
                signal.touched.fetch_or(matches!(table, "outbox" | "state"), Ordering::Relaxed);
            }))?;
            Ok::<_, StoreError>((writer, connect(&path)?))
        });
        let (writer, reader) = opening.await.map_err(|_| StoreError::Closed)??;
        let share = |connection| Arc::new(Mutex::new(Some(connection)));
        Ok(Self {
            writer: share(writer),
            reader: share(reader),
            changed: watch::Sender::new(()),
            outbox,
        })
    }

    pub async fn close(&self) {
        self.reader.lock().await.take();
        self.writer.lock().await.take();
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn outbox_changes(&self) -> watch::Receiver<()> {
        self.outbox.changed.subscribe()
    }

    pub fn touch_outbox(&self) {
        self.outbox.changed.send_replace(());
    }

    /// Signals a change that is not in the database, such as a sync's progress.
    pub fn touch(&self) {
        self.changed.send_replace(());
    }

    /// `query` sees one snapshot.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        on(&self.reader, |db| query(&*db.transaction()?)).await
    }

    /// One transaction, then the change signal. Once begun it runs to its end, even if the caller
    /// is cancelled, and later writes wait for it.
    pub async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (changed, outbox) = (self.changed.clone(), self.outbox.clone());
        on(&self.writer, move |db| {
            let value = commit(db, change)?;
            changed.send_replace(());
            if outbox.touched.swap(false, Ordering::Relaxed) {
                outbox.changed.send_replace(());
            }
            Ok(value)
        })
        .await
    }

    /// For what no view shows and the outbox need not know.
    pub async fn write_quietly<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        on(&self.writer, |db| commit(db, change)).await
    }

    /// Survives a power cut: for the record that precedes an act that cannot be repeated.
    pub async fn write_durably<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let written = on(&self.writer, |db| {
            db.pragma_update(None, "synchronous", "FULL")?;
            let written = commit(db, change);
            db.pragma_update(None, "synchronous", "NORMAL")?;
            written
        });
        written.await.inspect(|_| self.touch())
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let db = Connection::open(path)?;
    db.set_prepared_statement_cache_capacity(64);
    db.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
         PRAGMA journal_size_limit = 8388608;",
    )?;
    Ok(db)
}

fn commit<T>(db: &mut Connection, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let value = change(&transaction)?;
    transaction.commit()?;
    Ok(value)
}

async fn on<T: Send + 'static>(
    connection: &Shared,
    work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
) -> Result<T> {
    let mut connection = connection.clone().lock_owned().await;
    let working =
        tokio::task::spawn_blocking(move || work(connection.as_mut().ok_or(StoreError::Closed)?));
    working.await.map_err(|_| StoreError::Closed)?
}
