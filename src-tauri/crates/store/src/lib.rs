//! The database and its search index, in SQLite. Each submodule holds the SQL of one table or one job.

pub mod agenda;
pub mod arrival_times;
pub mod arrivals;
pub mod attachments;
mod backup;
mod checkpoint;
mod columns;
pub mod connectors;
pub mod counts;
pub mod dedup;
mod error;
pub mod events;
pub mod firings;
pub mod groups;
pub mod history;
pub mod important;
pub mod inbox;
pub mod incidents;
pub mod marks;
pub mod messages;
mod migrate;
pub mod mirrored;
mod open;
pub mod outbox;
pub mod page_size;
pub mod pictures;
pub mod plugin_storage;
pub mod rescue;
pub mod retention;
pub mod rich_texts;
pub mod rules;
pub mod runs;
pub mod search;
mod space;
pub mod state;
pub mod watches;
mod writer;

use std::path::PathBuf;
use std::sync::Arc;

use perch_connector::Time;
use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;

use crate::search::SearchIndex;
use crate::writer::{WriteMode, Writer};

pub use error::StoreError;
pub use migrate::OnProgress;
pub use open::{OnRecovery, Recovery};
pub use rusqlite::Connection;

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// One connection writes and one reads, so the window never waits for a sync.
#[derive(Clone)]
pub struct Store {
    writer: Arc<Writer>,
    reader: Arc<Mutex<Option<Connection>>>,
    index: Arc<SearchIndex>,
}

impl Store {
    pub async fn open(
        path: PathBuf,
        now: Time,
        on_recovery: OnRecovery,
        on_progress: Box<OnProgress>,
    ) -> Result<Self> {
        let opening = spawn_blocking(move || {
            let writer = open::writer(&path, now, on_recovery, &on_progress)?;
            let reader = open::connect(&path)?;
            Ok(Self {
                index: Arc::new(SearchIndex::beside(&path)),
                writer: Arc::new(Writer::new(writer, path)?),
                reader: Arc::new(Mutex::new(Some(reader))),
            })
        });
        opening.await.map_err(|_| StoreError::Panicked)?
    }

    pub async fn close(&self) {
        self.reader.lock().await.take();
        let writer = self.writer.clone();
        let _ = tokio::join!(spawn_blocking(move || writer.close()), self.index.close());
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.writer.changed.subscribe()
    }

    /// Signals a change that is not in the database, such as a sync's progress.
    pub fn signal_change(&self) {
        self.writer.changed.send_replace(());
    }

    pub fn outbox_changes(&self) -> watch::Receiver<()> {
        self.writer.outbox_changed.subscribe()
    }

    pub fn signal_outbox_change(&self) {
        self.writer.outbox_changed.send_replace(());
    }

    /// `query` sees one snapshot.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut reader = self.reader.clone().lock_owned().await;
        let reading = spawn_blocking(move || read_snapshot(&mut reader, query));
        self.flag_damage(reading.await.unwrap_or(Err(StoreError::Panicked)))
    }

    /// Like [`Self::read`], on a thread that may block.
    fn read_blocking<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.flag_damage(read_snapshot(&mut self.reader.blocking_lock(), query))
    }

    /// Reads on the caller's thread. Use it only for one row by its key, which is quicker than a
    /// switch of threads.
    pub async fn read_inline<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let reader = self.reader.lock().await;
        self.flag_damage(reader.as_ref().ok_or(StoreError::Closed).and_then(query))
    }

    /// Lets go of the pages that a burst of work has cached.
    pub async fn release_memory(&self) {
        let _ = self.read_inline(|db| Ok(db.execute_batch("PRAGMA shrink_memory")?)).await;
        self.writer.release_memory();
        self.index.release_memory().await;
    }

    /// Runs `change` in a transaction, and then fires the change signal.
    pub async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.flag_damage(self.writer.write(WriteMode::Plain, change).await)
    }

    /// Like [`Self::write`], for a change to about `rows` rows.
    pub async fn write_rows<T: Send + 'static>(
        &self,
        rows: usize,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mode = if rows > 50 { WriteMode::Bulk } else { WriteMode::Plain };
        let writing = self.writer.write(mode, move |db| {
            if rows > 0 {
                writer::grow_cache(db)?;
            }
            change(db)
        });
        self.flag_damage(writing.await)
    }

    /// Like [`Self::write`], without the change signal. For data that no view shows.
    pub async fn write_quietly<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.flag_damage(self.writer.write(WriteMode::Quiet, change).await)
    }

    /// Like [`Self::write`], but the change survives a power cut. For the record of something that
    /// must not be done twice.
    pub async fn write_durably<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.flag_damage(self.writer.write(WriteMode::Durable, change).await)
    }

    fn flag_damage<T>(&self, outcome: Result<T>) -> Result<T> {
        if outcome.as_ref().is_err_and(rescue::is_damage) {
            rescue::flag_for_check(&self.writer.path);
        }
        outcome
    }
}

fn read_snapshot<T>(
    reader: &mut Option<Connection>,
    query: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    query(&*reader.as_mut().ok_or(StoreError::Closed)?.transaction()?)
}
