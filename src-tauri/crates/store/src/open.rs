//! Opens the database: migrated if it is old, rescued if it is damaged, refused if it is too new.

use std::path::Path;

use perch_connector::Time;
use rusqlite::Connection;

use crate::backup::{self, Backup};
use crate::columns::Sql;
use crate::{OnProgress, Result, migrate, rescue, state};

/// What opening had to repair.
pub enum Recovery {
    /// The database was damaged or missing, and a new one has taken its place.
    Replaced {
        /// The new name of the damaged file.
        set_aside_as: Option<String>,
        /// The settings came back from the backup.
        restored: bool,
    },
    /// The database had lost its latest commits, and their settings came back from the backup.
    LostCommits,
}

/// Runs in the transaction that makes the repair.
pub type OnRecovery = fn(&Connection, &Recovery, Time) -> Result<()>;

pub fn connect(path: &Path) -> Result<Connection> {
    let db = Connection::open(path)?;
    db.set_prepared_statement_cache_capacity(96);
    db.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
         PRAGMA journal_size_limit = 8388608;",
    )?;
    Ok(db)
}

pub fn writer(
    path: &Path,
    now: Time,
    on_recovery: OnRecovery,
    on_progress: &OnProgress,
) -> Result<Connection> {
    let mut db = match open_and_check(path, on_progress) {
        Err(damage) if rescue::is_damage(&damage) => {
            rescue::begin_set_aside(path).map_err(|_| damage)?;
            open_and_check(path, on_progress)?
        }
        opened => opened?,
    };
    let transaction = db.transaction()?;
    if let Some(recovery) = recover(&transaction, path, now)? {
        on_recovery(&transaction, &recovery, now)?;
    }
    transaction.commit()?;
    if let Err(error) = rescue::finish_set_aside(path) {
        log::warn!("The damaged database keeps its temporary name: {error}");
    }
    backup::watch_settings(&db)?;
    Ok(db)
}

/// Brings the database and the backup into step. It goes only by what is on the disk, so a recovery
/// that a kill or a full disk has cut short is made again at the next start.
fn recover(db: &Connection, path: &Path, now: Time) -> Result<Option<Recovery>> {
    let folder_id = state::get(db, state::FOLDER_ID)?;
    let revision = state::get(db, state::SETTINGS_REVISION)?;
    let has_rows = "SELECT EXISTS (SELECT 1 FROM connectors) OR EXISTS (SELECT 1 FROM rules)";
    let is_unused = revision == 0 && !db.value::<bool>(has_rows, [])?;
    let damaged = rescue::being_set_aside(path);
    let set_aside_as = damaged.as_ref().map(|damaged| damaged.name.clone());
    match Backup::read(path) {
        Some(backup) if backup.folder_id() == folder_id => {
            if backup.revision() > revision {
                backup.apply(db)?;
                return Ok(Some(Recovery::LostCommits));
            }
            if backup.revision() < revision {
                backup::write(db, path, None);
            }
            Ok(None)
        }
        Some(backup) if is_unused => {
            backup.apply(db)?;
            // The cursors are gone, so connectors fetch what is newer than the lost database.
            let lost = backup.synced_until().or(damaged.map(|damaged| damaged.last_written));
            let since = lost.map_or(now, |lost| lost.min(now));
            db.run("UPDATE connectors SET added = max(added, ?)", [since.timestamp() * 1000])?;
            Ok(Some(Recovery::Replaced { set_aside_as, restored: true }))
        }
        _ => {
            backup::keep_aside(path);
            if !is_unused {
                backup::write(db, path, None);
            }
            Ok((is_unused && damaged.is_some())
                .then_some(Recovery::Replaced { set_aside_as, restored: false }))
        }
    }
}

fn open_and_check(path: &Path, on_progress: &OnProgress) -> Result<Connection> {
    let mut db = connect(path)?;
    migrate::upgrade(&mut db, path, migrate::MIGRATIONS, on_progress)?;
    rescue::check_if_flagged(&db, path)?;
    super::connectors::looping(&db)?;
    Ok(db)
}
