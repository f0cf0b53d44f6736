//! Gives the space of deleted rows back to the disk, with SQLite's incremental vacuum.

use rusqlite::Connection;
use tokio::task::spawn_blocking;

use crate::columns::Sql;
use crate::{Result, Store, StoreError};

/// Less than this is left for new rows to reuse.
const FREE_BYTES_KEPT: i64 = 512 * 1024;
/// SQLite's number for `auto_vacuum = INCREMENTAL`.
const INCREMENTAL: u32 = 2;

impl Store {
    /// Works in slices, so that polls can commit in between and a nearly full disk has room for
    /// each. It writes nothing if there is little to give back.
    pub async fn release_space(&self) -> Result<()> {
        if self.read_inline(releasable_bytes).await? < FREE_BYTES_KEPT {
            return Ok(());
        }
        while self.write_quietly(release_slice).await? > 0 {}
        // The file shrinks only at a checkpoint.
        let reader = self.reader.clone().lock_owned().await;
        let checkpoint = spawn_blocking(move || {
            let db = reader.as_ref().ok_or(StoreError::Closed)?;
            crate::checkpoint::run(db)
        });
        checkpoint.await.unwrap_or(Err(StoreError::Panicked))
    }
}

/// Returns how much is left to release.
fn release_slice(db: &Connection) -> Result<i64> {
    db.rows("PRAGMA incremental_vacuum(1000)", [], |_| Ok(()))?;
    releasable_bytes(db)
}

fn releasable_bytes(db: &Connection) -> Result<i64> {
    if is_enabled(db)? { bytes(db, "PRAGMA freelist_count") } else { Ok(0) }
}

pub fn database_bytes(db: &Connection) -> Result<i64> {
    bytes(db, "PRAGMA page_count")
}

fn bytes(db: &Connection, count_pages: &str) -> Result<i64> {
    Ok(db.value::<i64>(count_pages, [])? * db.value::<i64>("PRAGMA page_size", [])?)
}

pub fn is_enabled(db: &Connection) -> Result<bool> {
    Ok(db.value::<u32>("PRAGMA auto_vacuum", [])? == INCREMENTAL)
}

/// Takes effect in a database that is still empty, or else at the next `VACUUM`.
pub fn enable(db: &Connection) -> Result<()> {
    Ok(db.pragma_update(None, "auto_vacuum", INCREMENTAL)?)
}
