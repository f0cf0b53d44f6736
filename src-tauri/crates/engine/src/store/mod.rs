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
mod open;
pub mod outbox;
pub mod rescue;
pub mod retention;
pub mod rules;
pub mod runs;
pub mod search;
pub mod state;
pub mod watches;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use perch_connector::Time;
use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{Mutex, watch};

pub use error::StoreError;

pub type Result<T> = std::result::Result<T, StoreError>;
type Shared = Arc<Mutex<Option<Connection>>>;

/// One connection writes and one reads, so the window never waits for a sync.
pub struct Store {
    writer: Shared,
    reader: Shared,
    signals: Arc<Signals>,
}

/// What follows a commit.
#[derive(Default)]
struct Signals {
    path: PathBuf,
    changed: watch::Sender<()>,
    /// Most commits leave the outbox alone, and need not wake it.
    outbox_changed: watch::Sender<()>,
    outbox_touched: AtomicBool,
    settings_touched: AtomicBool,
}

impl Store {
    pub async fn open(path: PathBuf, now: Time) -> Result<Self> {
        let signals = Arc::new(Signals { path, ..Signals::default() });
        let hooked = signals.clone();
        let opening = tokio::task::spawn_blocking(move || {
            let (mut writer, reader) =
                (open::writer(&hooked.path, now)?, open::connect(&hooked.path)?);
            writer.update_hook(Some(move |_, _: &str, table: &str, _| match table {
                // A mute and quiet hours are in `state`.
                "outbox" | "state" => hooked.outbox_touched.store(true, Ordering::Relaxed),
                rescue::SIGNAL => hooked.settings_touched.store(true, Ordering::Relaxed),
                _ => {}
            }))?;
            Ok::<_, StoreError>((writer, reader))
        });
        let (writer, reader) = opening.await.map_err(|_| StoreError::Closed)??;
        let share = |connection| Arc::new(Mutex::new(Some(connection)));
        Ok(Self { writer: share(writer), reader: share(reader), signals })
    }

    pub async fn close(&self) {
        self.reader.lock().await.take();
        self.writer.lock().await.take();
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.signals.changed.subscribe()
    }

    /// Signals a change that is not in the database, such as a sync's progress.
    pub fn touch(&self) {
        self.signals.changed.send_replace(());
    }

    pub fn outbox_changes(&self) -> watch::Receiver<()> {
        self.signals.outbox_changed.subscribe()
    }

    pub fn touch_outbox(&self) {
        self.signals.outbox_changed.send_replace(());
    }

    /// `query` sees one snapshot.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.on(&self.reader, |db, _| query(&*db.transaction()?)).await
    }

    /// One transaction, then the change signal. Once begun it runs to its end, even if the caller
    /// is cancelled, and later writes wait for it.
    pub async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.on(&self.writer, |db, signals| {
            signals.commit(db, change).inspect(|_| signals.changed.send_replace(()))
        })
        .await
    }

    /// For what no view shows.
    pub async fn write_quietly<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.on(&self.writer, |db, signals| signals.commit(db, change)).await
    }

    /// Survives a power cut: for the record that precedes an act that cannot be repeated.
    pub async fn write_durably<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let writing = self.on(&self.writer, |db, signals| {
            db.pragma_update(None, "synchronous", "FULL")?;
            let written = signals.commit(db, change);
            db.pragma_update(None, "synchronous", "NORMAL")?;
            written
        });
        writing.await.inspect(|_| self.touch())
    }

    async fn on<T: Send + 'static>(
        &self,
        connection: &Shared,
        work: impl FnOnce(&mut Connection, &Signals) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (mut connection, signals) =
            (connection.clone().lock_owned().await, self.signals.clone());
        let working = tokio::task::spawn_blocking(move || {
            let done = work(connection.as_mut().ok_or(StoreError::Closed)?, &signals);
            if done.as_ref().is_err_and(rescue::is_damage) {
                rescue::suspect(&signals.path);
            }
            done
        });
        working.await.map_err(|_| StoreError::Closed)?
    }
}

impl Signals {
    fn commit<T>(
        &self,
        db: &mut Connection,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = change(&transaction)?;
        transaction.commit()?;
        if self.settings_touched.swap(false, Ordering::Relaxed) {
            rescue::back_up(db, &self.path);
        }
        if self.outbox_touched.swap(false, Ordering::Relaxed) {
            self.outbox_changed.send_replace(());
        }
        Ok(value)
    }
}
