//! Full-text search in any script, whatever the case and accents.
//!
//! The index has a file of its own, so that it is written beside a sync and holds up no write. It
//! follows the messages closely, but commits many at once, since each commit sorts all their words.

mod backlog;
mod index;
mod query;

use std::path::Path;
use std::sync::Arc;

use perch_model::views::MessageFilter;
use rusqlite::Connection;
use tokio::sync::{Mutex, oneshot};
use tokio::task::spawn_blocking;

use self::index::{IndexFile, Progress, Update};
use crate::{Result, Store, StoreError, state};

/// A filter, with the outcome of its search if it has one.
pub struct Query {
    pub filter: MessageFilter,
    /// Ids, rising. Some may be of messages that have been deleted.
    pub(crate) matches: Option<Vec<i64>>,
}

pub(crate) struct SearchIndex {
    /// `None` once the store is closed.
    file: Arc<Mutex<Option<IndexFile>>>,
    /// Held through a whole search or update, which uses the file several times.
    in_use: Mutex<()>,
}

impl SearchIndex {
    pub fn beside(database: &Path) -> Self {
        let file = IndexFile::at(database.with_file_name("search.db"));
        Self { file: Arc::new(Mutex::new(Some(file))), in_use: Mutex::default() }
    }

    pub async fn close(&self) {
        let file = self.file.lock().await.take();
        let _ = spawn_blocking(|| drop(file)).await;
    }

    pub async fn release_memory(&self) {
        self.file.lock().await.iter().for_each(IndexFile::release_memory);
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut IndexFile) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut file = self.file.clone().lock_owned().await;
        let working = spawn_blocking(move || work(file.as_mut().ok_or(StoreError::Closed)?));
        working.await.unwrap_or(Err(StoreError::Panicked))
    }
}

impl Store {
    /// A search first indexes what has only just arrived.
    pub async fn query(&self, filter: MessageFilter) -> Result<Query> {
        let matches = match filter.words().map(query::of) {
            Some(Some(query)) => {
                Some(self.with_index(move |store| store.matches(query.clone())).await?)
            }
            Some(None) => Some(Vec::new()),
            None => None,
        };
        Ok(Query { filter, matches })
    }

    /// Brings the index up to date, with deletions too.
    pub async fn update_index(&self) -> Result<()> {
        let update = |store: Store| async move {
            let reading = store.clone();
            store.index.run(move |file| reading.apply_next(file, backlog::deletions)).await?;
            store.catch_up().await
        };
        self.with_index(update).await
    }

    /// Indexes new messages for as long as about `at_least` of them are waiting. The last of them are
    /// committed by the next search or [`Self::update_index`].
    pub async fn index_while_waiting(&self, at_least: u32) -> Result<()> {
        let add = move |store: Store| async move { store.add_new_messages(at_least).await };
        self.with_index(add).await.map(drop)
    }

    /// Runs `work` as a task, so that no update is thrown away when the caller is cancelled. A
    /// damaged index is deleted as it is found, so a second try builds it anew.
    async fn with_index<T: Send + 'static, F: Future<Output = Result<T>> + Send>(
        &self,
        work: impl Fn(Store) -> F + Send + 'static,
    ) -> Result<T> {
        let store = self.clone();
        let working = tokio::spawn(async move {
            let _in_use = store.index.in_use.lock().await;
            match work(store.clone()).await {
                Err(error) if index::is_damage(&error) => work(store.clone()).await,
                outcome => outcome,
            }
        });
        working.await.unwrap_or(Err(StoreError::Panicked))
    }

    async fn matches(self, query: String) -> Result<Vec<i64>> {
        self.catch_up().await?;
        self.index.run(move |file| file.matches(&query)).await
    }

    async fn catch_up(&self) -> Result<()> {
        let progress = self.add_new_messages(1).await?;
        self.commit_index(progress).await
    }

    /// The last of them may stay uncommitted.
    async fn add_new_messages(&self, at_least: u32) -> Result<Progress> {
        loop {
            let store = self.clone();
            // One thread reads and adds slice after slice. A busy sync would delay each hand-over.
            let adding = self.index.run(move |file| {
                let next = |db: &Connection, from| backlog::new_messages(db, from, at_least);
                while !file.progress()?.is_commit_due() && store.apply_next(file, next)? {}
                file.progress()
            });
            let progress = adding.await?;
            if !progress.is_commit_due() {
                return Ok(progress);
            }
            self.commit_index(progress).await?;
        }
    }

    /// Blocks. Returns whether there was an update to apply.
    fn apply_next(
        &self,
        file: &mut IndexFile,
        next: impl FnOnce(&Connection, Progress) -> Result<Option<Update>>,
    ) -> Result<bool> {
        let saved = file.progress()?;
        let (from, update) = self.read_blocking(|db| {
            let from = backlog::verified(db, saved)?;
            Ok((from, next(db, from)?))
        })?;
        // A stale index must be emptied, even if there is nothing to add.
        let Some(update) = update.or((from != saved).then(|| Update::Add(Vec::new()))) else {
            return Ok(false);
        };
        file.apply(from, update).map(|()| true)
    }

    /// The database learns the new stamp before the index commits, and keeps the old one too. So
    /// the two still agree after a kill between their commits.
    async fn commit_index(&self, progress: Progress) -> Result<()> {
        if progress.uncommitted_bytes.is_none() {
            return Ok(());
        }
        let stamp = fastrand::i64(1..);
        let (tell_stamped, stamped) = oneshot::channel();
        let stamping = async {
            let stamps = [progress.stamp, stamp];
            let saving = self.write_quietly(move |db| state::set(db, state::INDEX_STAMPS, &stamps));
            let _ = tell_stamped.send(saving.await);
        };
        let await_stamp = || stamped.blocking_recv().unwrap_or(Err(StoreError::Closed));
        let committing =
            self.index.run(move |file| file.commit(Progress { stamp, ..progress }, await_stamp));
        tokio::join!(stamping, committing).1
    }
}
