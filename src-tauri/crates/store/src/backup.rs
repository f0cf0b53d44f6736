//! A copy of the settings, which is on the disk before a call that changes them returns. It holds no
//! secret and no message.
//!
//! Each change raises a revision number, in the database and in the copy. A copy with the higher
//! number knows more, because the database has lost commits.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use perch_connector::{Time, Values};
use rusqlite::types::Value as Bound;
use rusqlite::{Connection, params_from_iter};
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use crate::columns::{Json, Sql};
use crate::{Result, state};

/// A write to this table, which lives in memory, means that the backup is stale.
pub const SIGNAL: &str = "settings_changed";

/// For each table: the columns that are settings, and which rows.
const SETTINGS: [(&str, &str, &str); 5] = [
    (
        "state",
        "key, value",
        "key IN ('folderId', 'preferences', 'network', 'paused', 'settingsRevision')",
    ),
    (
        "connectors",
        "id, uid, name, plugin, settings, secrets, added, paused, group_path, handling, removed",
        "NOT removed",
    ),
    (
        "kept",
        "connector, secret, key",
        "secret AND connector IN (SELECT id FROM connectors WHERE NOT removed)",
    ),
    ("group_settings", "path, handling", "true"),
    ("rules", "id, rule, enabled, rank, removed", "NOT removed"),
];

pub fn backup_path(database: &Path) -> PathBuf {
    database.with_file_name("settings-backup.json")
}

pub fn watch_settings(db: &Connection) -> Result<()> {
    let mut sql = format!("CREATE TEMP TABLE {SIGNAL} (count); INSERT INTO {SIGNAL} VALUES (0);");
    let signal = format!("BEGIN UPDATE {SIGNAL} SET count = count + 1; END;");
    for (table, columns, _) in SETTINGS {
        let when = match table {
            "state" => "WHEN new.key IN ('preferences', 'network', 'paused')",
            "kept" => "WHEN new.secret",
            _ => "",
        };
        sql += &format!(
            "CREATE TEMP TRIGGER {table}_added AFTER INSERT ON main.{table} {when} {signal}"
        );
        sql += &format!(
            "CREATE TEMP TRIGGER {table}_changed AFTER UPDATE OF {columns} ON main.{table} {when} {signal}"
        );
    }
    Ok(db.execute_batch(&sql)?)
}

/// Call this in the transaction that changes settings.
pub fn raise_revision(db: &Connection) -> Result<()> {
    state::set(db, state::SETTINGS_REVISION, &(state::get(db, state::SETTINGS_REVISION)? + 1))
}

/// With `synced_until`, the database is lost, and connectors are to go on from that time.
pub fn write(db: &Connection, database: &Path, synced_until: Option<Time>) {
    if let Err(error) = try_write(db, database, synced_until) {
        log::warn!("The settings were not backed up: {error}");
        // This syncs the write-ahead log, so that the database alone keeps the change.
        let _ = db.execute_batch("PRAGMA wal_checkpoint");
    }
}

fn try_write(db: &Connection, database: &Path, synced_until: Option<Time>) -> io::Result<()> {
    let tables = SETTINGS.map(|(table, columns, which)| {
        let pairs: Vec<_> = columns.split(", ").map(|name| format!("'{name}', {name}")).collect();
        let row = format!("json_object({})", pairs.join(", "));
        format!("'{table}', json((SELECT json_group_array({row}) FROM {table} WHERE {which}))")
    });
    let sql = format!("SELECT json_object('syncedUntil', json(?), {})", tables.join(", "));
    let text: String = db.value(&sql, [Json(synced_until)]).map_err(io::Error::other)?;
    let draft = database.with_file_name("settings-backup.new");
    let mut file = fs::File::create(&draft)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    fs::rename(draft, backup_path(database))?;
    // The new name is part of the folder, which Windows does not let a program sync.
    match database.parent().filter(|_| cfg!(unix)) {
        Some(folder) => fs::File::open(folder)?.sync_all(),
        None => Ok(()),
    }
}

/// Gives a backup that this database must not overwrite another name.
pub fn keep_aside(database: &Path) {
    let mut paths = perch_model::file_names("settings-backup-other.json")
        .map(|name| database.with_file_name(name));
    if let Some(free) = paths.find(|path| !path.exists()) {
        let _ = fs::rename(backup_path(database), free);
    }
}

/// Every start reads it, and seldom needs more than its state, so the other tables are parsed late.
pub struct Backup(HashMap<String, Box<RawValue>>);

impl Backup {
    /// `None` if there is none, or it cannot be read.
    pub fn read(database: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(backup_path(database)).ok()?).ok().map(Self)
    }

    pub fn folder_id(&self) -> String {
        self.state("folderId")
    }

    pub fn revision(&self) -> i64 {
        self.state("settingsRevision")
    }

    pub fn synced_until(&self) -> Option<Time> {
        self.part("syncedUntil")
    }

    /// Adds its rows to the database, or updates them there. It deletes nothing, so a connector
    /// whose removal was lost comes back, unless another has taken its name.
    pub fn apply(&self, db: &Connection) -> Result<()> {
        // Hiding them first frees their names, which the backup may have given to others.
        let hide = "UPDATE connectors SET removed = 1 WHERE NOT removed RETURNING id";
        let hidden: Vec<i64> = db.rows(hide, [], |row| row.get(0))?;
        for (table, columns, _) in SETTINGS {
            for row in self.rows(table) {
                // An older backup may lack a column, which then takes its default.
                let names: Vec<_> =
                    columns.split(", ").filter(|name| row.contains_key(*name)).collect();
                let bound = |name: &&str| match row[*name].as_i64() {
                    Some(number) => Bound::from(number),
                    None => row[*name].as_str().map(str::to_owned).into(),
                };
                let updates: Vec<_> =
                    names.iter().map(|name| format!("{name} = excluded.{name}")).collect();
                let sql = format!(
                    "INSERT INTO {table} ({}) VALUES ({}) ON CONFLICT DO UPDATE SET {}",
                    names.join(", "),
                    vec!["?"; names.len()].join(", "),
                    updates.join(", ")
                );
                db.run(&sql, params_from_iter(names.iter().map(bound)))?;
            }
        }
        let show = "UPDATE OR IGNORE connectors SET removed = 0 WHERE id IN (SELECT value FROM json_each(?))";
        db.run(show, [Json(hidden)]).map(drop)
    }

    fn part<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    fn rows(&self, table: &str) -> Vec<Values> {
        let mut rows: Vec<Values> = self.part(table).unwrap_or_default();
        // Before format 3, a connector's noise had a column of its own.
        for row in &mut rows {
            if let Some(noise) = row.remove("noise").filter(|noise| noise != "notify") {
                row.insert("handling".into(), json!({"noise": noise}).to_string().into());
            }
        }
        rows
    }

    fn state<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        let rows = self.rows("state");
        let row = rows.iter().find(|row| row.get("key").is_some_and(|found| found == key));
        let value = row.and_then(|row| serde_json::from_str(row.get("value")?.as_str()?).ok());
        value.unwrap_or_default()
    }
}
