//! The file of the search index. All of it can be worked out again from the database.

use std::collections::HashSet;
use std::path::PathBuf;

use rusqlite::{Connection, Error, ErrorCode};

use crate::columns::{Json, Sql};
use crate::{Result, StoreError, open, rescue};

/// Perch folds case and accents and splits words itself, for every script. With FTS5's default
/// `hashsize`, an update would be written in pieces that must then be merged.
const SCHEMA: &str = "
    BEGIN;
    CREATE VIRTUAL TABLE search USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'ascii');
    INSERT INTO search (search, rank) VALUES ('hashsize', 8000000), ('automerge', 8);
    CREATE TABLE progress (stamp INTEGER NOT NULL, last INTEGER NOT NULL, count INTEGER NOT NULL) STRICT;
    INSERT INTO progress VALUES (0, 0, 0);
    PRAGMA user_version = 1;
    COMMIT";

/// The default is that of an empty index.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Progress {
    /// A random number that changes with each update.
    pub stamp: i64,
    /// The highest id that was added.
    pub last: i64,
    pub count: i64,
}

pub enum Update {
    /// Ids, rising, with their folded text.
    Add(Vec<(i64, String)>),
    KeepOnly(HashSet<i64>),
}

pub struct IndexFile {
    path: PathBuf,
    /// Opened on first use.
    connection: Option<Connection>,
}

impl IndexFile {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: None }
    }

    /// If `work` meets damage, the file is deleted.
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let outcome = self.connect().and_then(work);
        if outcome.as_ref().is_err_and(is_damage) {
            self.connection = None;
            let _ = std::fs::remove_file(&self.path);
        }
        outcome
    }

    pub fn release_memory(&self) {
        if let Some(db) = &self.connection {
            let _ = db.execute_batch("PRAGMA shrink_memory");
        }
    }

    fn connect(&mut self) -> Result<&mut Connection> {
        let db = match self.connection.take() {
            Some(db) => db,
            None => {
                let db = open::connect(&self.path)?;
                if db.value::<u32>("PRAGMA user_version", [])? == 0 {
                    db.execute_batch("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")?;
                    db.execute_batch(SCHEMA)?;
                }
                db
            }
        };
        Ok(self.connection.insert(db))
    }
}

/// Counts a missing table or row too, which SQLite reports as an ordinary error.
pub fn is_damage(error: &StoreError) -> bool {
    let StoreError::Sqlite(cause) = error else { return false };
    rescue::is_damage(error)
        || matches!(**cause, Error::QueryReturnedNoRows | Error::SqlInputError { .. })
        || cause.sqlite_error_code() == Some(ErrorCode::Unknown)
}

pub fn progress(db: &Connection) -> Result<Progress> {
    let progress = db.first("SELECT stamp, last, count FROM progress", [], |row| {
        Ok(Progress { stamp: row.get(0)?, last: row.get(1)?, count: row.get(2)? })
    });
    Ok(progress?.ok_or(Error::QueryReturnedNoRows)?)
}

/// Starts from an empty index if `from` is that of one.
pub fn apply(db: &Connection, from: Progress, update: Update, stamp: i64) -> Result<()> {
    let Progress { mut last, mut count, .. } = from;
    if count == 0 {
        clear(db)?;
    }
    match update {
        Update::Add(added) => {
            for (id, text) in added {
                db.run("INSERT INTO search (rowid, text) VALUES (?, ?)", (id, text))?;
                last = id;
                count += 1;
            }
        }
        Update::KeepOnly(kept) => {
            let mut gone = db.rows("SELECT rowid FROM search", [], |row| row.get(0))?;
            gone.retain(|id| !kept.contains(id));
            count -= gone.len() as i64;
            if count == 0 {
                clear(db)?;
            } else {
                let sql = "DELETE FROM search WHERE rowid IN (SELECT value FROM json_each(?))";
                db.run(sql, [Json(gone)])?;
            }
        }
    }
    db.run("UPDATE progress SET stamp = ?, last = ?, count = ?", (stamp, last, count)).map(drop)
}

fn clear(db: &Connection) -> Result<()> {
    db.run("INSERT INTO search (search) VALUES ('delete-all')", []).map(drop)
}

pub fn matches(db: &Connection, query: &str) -> Result<Vec<i64>> {
    db.rows("SELECT rowid FROM search(?) ORDER BY rowid", [query], |row| row.get(0))
}
