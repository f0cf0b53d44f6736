//! Work that follows a change and that nobody waits for: keeping the search index up to date.

use std::time::Duration;

use crate::Engine;
use crate::store::{StoreError, search};

/// Indexing many batches at once is several times cheaper than one by one.
const GATHER: Duration = Duration::from_secs(2);

pub(crate) async fn run(engine: Engine) {
    let mut changes = engine.changes();
    loop {
        tokio::time::sleep(GATHER).await;
        changes.mark_unchanged();
        if let Err(error) = engine.index_messages().await {
            log::warn!("Search is behind: {error}");
        }
        if changes.changed().await.is_err() {
            return;
        }
    }
}

impl Engine {
    /// Works in slices, so that polls can commit in between.
    pub(crate) async fn index_messages(&self) -> Result<(), StoreError> {
        while self.store.read(search::is_behind).await? {
            self.store.write_quietly(search::index_some).await?;
        }
        Ok(())
    }
}
