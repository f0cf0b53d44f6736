//! Numbered migrations. A released one is never edited: add the next number.

mod attachments;

use std::path::Path;

use rusqlite::Connection;

use crate::{Result, StoreError, space};

pub const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
    include_str!("migrations/5.sql"),
];

/// Is told how far the upgrade of a large database has come, in percent. It ends with 100, unless
/// the upgrade fails.
pub type OnProgress = dyn Fn(u32) + Send;

/// For a new database. Twice SQLite's default halves the system calls of a large sync. Still larger
/// pages gain little, and make each small commit write more.
const PAGE_BYTES: u32 = 8192;
/// A smaller database is upgraded too quickly to need progress.
const LARGE_BYTES: i64 = 16 * 1024 * 1024;
/// The progress when the copy is made, and when the migrations have run.
const COPIED: u32 = 20;
const MIGRATED: u32 = 80;

/// Applies what is missing, all of it or none, after copying the database aside. Returns the
/// version that it found.
pub fn upgrade(
    db: &mut Connection,
    path: &Path,
    migrations: &[&str],
    on_progress: &OnProgress,
) -> Result<u32> {
    let found: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let known = migrations.len() as u32;
    if found > known {
        return Err(StoreError::Newer { found, known });
    }
    if found == 0 {
        db.pragma_update(None, "page_size", PAGE_BYTES)?;
        space::enable(db)?;
    }
    db.pragma_update(None, "journal_mode", "WAL")?;
    if found == known && space::is_enabled(db)? {
        return Ok(found);
    }
    let on_progress = if space::database_bytes(db)? < LARGE_BYTES { &|_| {} } else { on_progress };
    // Otherwise VACUUM would build the whole new database in memory.
    let temp_store: u32 = db.pragma_query_value(None, "temp_store", |row| row.get(0))?;
    db.pragma_update(None, "temp_store", "FILE")?;
    if found < known {
        on_progress(0);
        copy_and_migrate(db, path, found, migrations, on_progress)?;
    }
    if !space::is_enabled(db)? {
        on_progress(MIGRATED);
        // The database works without this, so a failure only leaves it to the next start.
        if let Err(error) = rebuild(db) {
            log::warn!("The database was not compacted, and cannot shrink until it is: {error}");
        }
    }
    db.pragma_update(None, "temp_store", temp_store)?;
    on_progress(100);
    Ok(found)
}

fn copy_and_migrate(
    db: &mut Connection,
    path: &Path,
    found: u32,
    migrations: &[&str],
    on_progress: &OnProgress,
) -> Result<()> {
    if found > 0 {
        let backup = path.with_extension(format!("v{found}.db"));
        // A copy from an attempt that was killed may be partial, and VACUUM refuses to overwrite.
        let _ = std::fs::remove_file(&backup);
        if let Err(error) = db.execute("VACUUM INTO ?", [backup.to_string_lossy()]) {
            let _ = std::fs::remove_file(&backup);
            return Err(error.into());
        }
    }
    let transaction = db.transaction()?;
    for (format, migration) in (1..).zip(migrations).skip(found as usize) {
        transaction.execute_batch(migration)?;
        if format == 2 {
            let mut shown = 0;
            attachments::move_contents(&transaction, |done, total| {
                let exact = COPIED + (done * (MIGRATED - COPIED) as usize / total) as u32;
                if exact / 10 > shown / 10 {
                    shown = exact / 10 * 10;
                    on_progress(shown);
                }
            })?;
        }
    }
    transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
    Ok(transaction.commit()?)
}

/// Rewrites a database from before format 2, all or nothing, so that its file can shrink.
fn rebuild(db: &Connection) -> Result<()> {
    let empty_log = || db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
    empty_log()?;
    space::enable(db)?;
    let rebuilt = db.execute_batch("VACUUM");
    // The log is now as large as the database, or has filled the disk.
    Ok(rebuilt.and(empty_log())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEXT: &str = "ALTER TABLE state ADD COLUMN note TEXT";

    fn current() -> (tempfile::TempDir, std::path::PathBuf, Connection) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("perch.db");
        let mut db = Connection::open(&path).unwrap();
        upgrade(&mut db, &path, MIGRATIONS, &|_| {}).unwrap();
        (folder, path, db)
    }

    fn version(db: &Connection) -> usize {
        db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap() as usize
    }

    fn folder_id(db: &Connection) -> String {
        db.query_row("SELECT value FROM state", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_keeps_the_data_and_leaves_a_backup() {
        let (_folder, path, mut db) = current();
        let before = folder_id(&db);
        upgrade(&mut db, &path, &[MIGRATIONS, &[NEXT]].concat(), &|_| {}).unwrap();
        assert_eq!((version(&db), folder_id(&db)), (MIGRATIONS.len() + 1, before.clone()));
        let backup =
            Connection::open(path.with_extension(format!("v{}.db", MIGRATIONS.len()))).unwrap();
        assert_eq!((version(&backup), folder_id(&backup)), (MIGRATIONS.len(), before));
    }

    #[test]
    fn a_migration_that_fails_changes_nothing() {
        let (_folder, path, mut db) = current();
        assert!(
            upgrade(&mut db, &path, &[MIGRATIONS, &[NEXT, "NOT SQL"]].concat(), &|_| {}).is_err()
        );
        assert_eq!(version(&db), MIGRATIONS.len());
        assert!(db.prepare("SELECT note FROM state").is_err());
    }

    #[test]
    fn a_database_from_a_newer_version_is_refused_untouched() {
        let (_folder, path, db) = current();
        db.pragma_update(None, "user_version", 99).unwrap();
        drop(db);
        let before = std::fs::read(&path).unwrap();
        let refusal =
            upgrade(&mut Connection::open(&path).unwrap(), &path, MIGRATIONS, &|_| {}).unwrap_err();
        assert!(refusal.to_string().contains("newer Perch"));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
