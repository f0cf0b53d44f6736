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

/// How much text a transaction gathers. Its words wait in memory.
const COMMIT_BYTES: usize = 8_000_000;

/// The default is that of an empty index.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Progress {
    /// A random number that changes with each commit.
    pub stamp: i64,
    /// The highest id that was added.
    pub last: i64,
    pub count: i64,
    /// The text that the open transaction has added, if there is one.
    pub uncommitted_bytes: Option<usize>,
}

impl Progress {
    pub fn is_commit_due(&self) -> bool {
        self.uncommitted_bytes.is_some_and(|bytes| bytes >= COMMIT_BYTES)
    }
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
    /// That of the open transaction. Writing it to its table would make FTS5 write its words too.
    uncommitted: Option<Progress>,
}

impl IndexFile {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: None, uncommitted: None }
    }

    pub fn progress(&mut self) -> Result<Progress> {
        self.uncommitted.map_or_else(|| self.with(saved_progress), Ok)
    }

    /// Leaves its transaction open. It starts from an empty index if `from` is that of one.
    pub fn apply(&mut self, from: Progress, update: Update) -> Result<()> {
        self.uncommitted = Some(self.with(|db| apply(db, from, update))?);
        Ok(())
    }

    /// `confirm` runs just before the commit, and its failure undoes the transaction.
    pub fn commit(&mut self, to: Progress, confirm: impl FnOnce() -> Result<()>) -> Result<()> {
        self.uncommitted = None;
        self.with(|db| {
            let sql = "UPDATE progress SET stamp = ?, last = ?, count = ?";
            db.run(sql, (to.stamp, to.last, to.count))?;
            confirm()?;
            db.run("COMMIT", []).map(drop)
        })
    }

    pub fn matches(&mut self, query: &str) -> Result<Vec<i64>> {
        let sql = "SELECT rowid FROM search(?) ORDER BY rowid";
        self.with(|db| db.rows(sql, [query], |row| row.get(0)))
    }

    pub fn release_memory(&self) {
        if let Some(db) = &self.connection {
            let _ = db.execute_batch("PRAGMA shrink_memory");
        }
    }

    /// A failure undoes the open transaction. Damage also deletes the file.
    fn with<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.connect().and_then(work).inspect_err(|error| {
            self.connection = None;
            self.uncommitted = None;
            if is_damage(error) {
                let _ = std::fs::remove_file(&self.path);
            }
        })
    }

    fn connect(&mut self) -> Result<&Connection> {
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

fn saved_progress(db: &Connection) -> Result<Progress> {
    let progress = db.first("SELECT stamp, last, count FROM progress", [], |row| {
        let (stamp, last, count) = row.try_into()?;
        Ok(Progress { stamp, last, count, uncommitted_bytes: None })
    });
    Ok(progress?.ok_or(Error::QueryReturnedNoRows)?)
}

fn apply(db: &Connection, from: Progress, update: Update) -> Result<Progress> {
    let Progress { stamp, mut last, mut count, uncommitted_bytes } = from;
    let mut bytes = uncommitted_bytes.unwrap_or_default();
    if db.is_autocommit() {
        db.run("BEGIN", [])?;
    }
    if count == 0 {
        clear(db)?;
    }
    match update {
        Update::Add(added) => {
            for (id, text) in added {
                bytes += text.len();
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
    Ok(Progress { stamp, last, count, uncommitted_bytes: Some(bytes) })
}

fn clear(db: &Connection) -> Result<()> {
    db.run("INSERT INTO search (search) VALUES ('delete-all')", []).map(drop)
}
