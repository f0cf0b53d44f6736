//! A damaged database is set aside, never deleted, and the settings come back from a backup that is
//! rewritten whenever they change. The backup holds no secret and no message.

use std::path::{Path, PathBuf};
use std::{fs, io};

use perch_connector::{Time, Values};
use rusqlite::types::{Value as Bound, ValueRef};
use rusqlite::{Connection, ErrorCode, params_from_iter};
use serde_json::Value;

use super::columns::Sql;
use super::{Result, StoreError};

/// A write to this table, which lives in memory, means that the backup is stale.
pub const SIGNAL: &str = "settings_changed";

/// For each table: the columns that are settings, and which rows.
const SETTINGS: [(&str, &str, &str); 4] = [
    ("state", "key, value", "key IN ('folderId', 'preferences', 'network', 'paused')"),
    (
        "connectors",
        "id, uid, name, plugin, settings, secrets, added, paused, noise, removed",
        "NOT removed",
    ),
    (
        "kept",
        "connector, secret, key",
        "secret AND connector IN (SELECT id FROM connectors WHERE NOT removed)",
    ),
    ("rules", "id, rule, enabled, removed", "NOT removed"),
];

pub fn backup_path(database: &Path) -> PathBuf {
    database.with_file_name("settings-backup.json")
}

/// Left by a query that met damage, so that the next start looks closely.
fn suspicion_path(database: &Path) -> PathBuf {
    database.with_extension("suspect")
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

pub fn back_up(db: &Connection, database: &Path) {
    let rows = |columns: &str, sql: &str| {
        db.rows(sql, [], |row| {
            let value = |(at, name): (usize, &str)| match row.get_ref(at)? {
                ValueRef::Integer(number) => Ok((name.to_owned(), number.into())),
                other => Ok((name.to_owned(), other.as_str().ok().into())),
            };
            columns.split(", ").enumerate().map(value).collect::<rusqlite::Result<Values>>()
        })
    };
    let writing = || {
        let mut tables = Values::new();
        for (table, columns, which) in SETTINGS {
            let found = rows(columns, &format!("SELECT {columns} FROM {table} WHERE {which}"));
            tables.insert(table.into(), found.map_err(io::Error::other)?.into());
        }
        let draft = database.with_file_name("settings-backup.new");
        fs::write(&draft, serde_json::to_vec(&tables)?)?;
        fs::rename(draft, backup_path(database))
    };
    if let Err(error) = writing() {
        log::warn!("The settings were not backed up: {error}");
    }
}

/// Into an empty database, and says whether there was a backup. Connectors go on from `since`.
pub fn restore(db: &Connection, database: &Path, since: Time) -> Result<bool> {
    let backup = fs::read(backup_path(database))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let Some(backup) = backup else { return Ok(false) };
    for (table, columns, _) in SETTINGS {
        for row in backup[table].as_array().into_iter().flatten() {
            // An older backup may lack a column, which then takes its default.
            let names: Vec<_> =
                columns.split(", ").filter(|name| row.get(name).is_some()).collect();
            let bound = |name: &&str| {
                row[name]
                    .as_i64()
                    .map_or_else(|| row[name].as_str().map(str::to_owned).into(), Bound::from)
            };
            let sql = format!(
                "REPLACE INTO {table} ({}) VALUES ({})",
                names.join(", "),
                vec!["?"; names.len()].join(", ")
            );
            db.run(&sql, params_from_iter(names.iter().map(bound)))?;
        }
    }
    db.run("UPDATE connectors SET added = max(added, ?)", [since.timestamp() * 1000])?;
    Ok(true)
}

pub fn is_damage(error: &StoreError) -> bool {
    let code = if let StoreError::Sqlite(error) = error { error.sqlite_error_code() } else { None };
    matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub fn suspect(database: &Path) {
    let _ = fs::write(suspicion_path(database), "");
}

/// Reads the whole file, and so runs only on suspicion or request.
pub fn examine(db: &Connection) -> Result<()> {
    match db.value::<String>("PRAGMA quick_check(1)", [])? {
        verdict if verdict == "ok" => Ok(()),
        verdict => {
            let code = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
            Err(rusqlite::Error::SqliteFailure(code, Some(verdict)).into())
        }
    }
}

pub fn examine_if_suspect(db: &Connection, database: &Path) -> Result<()> {
    if fs::remove_file(suspicion_path(database)).is_ok() { examine(db) } else { Ok(()) }
}

/// Gives its new name, and when it was last written.
pub fn set_aside(database: &Path, now: Time) -> io::Result<(String, Time)> {
    let written = fs::metadata(database)?.modified().map_or(now, Time::from).min(now);
    let stem = format!("damaged-{}", now.format("%Y%m%d-%H%M%S"));
    let is_free = |name: &String| !database.with_file_name(name).exists();
    let name = crate::file_names(&format!("{stem}.db"))
        .find(is_free)
        .ok_or(io::ErrorKind::AlreadyExists)?;
    // The log first: left behind, it would be played into the new database.
    for suffix in ["-wal", "-shm", ""] {
        let mut from = database.as_os_str().to_owned();
        from.push(suffix);
        match fs::rename(from, database.with_file_name(format!("{name}{suffix}"))) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    let _ = fs::remove_file(suspicion_path(database));
    Ok((name, written))
}
