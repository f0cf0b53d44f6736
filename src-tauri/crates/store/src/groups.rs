//! What is set on groups, and which connectors they hold.

use perch_model::group::GroupSettings;
use perch_model::views::Handling;
use rusqlite::Connection;

use crate::Result;
use crate::columns::{Columns, Json, Sql};

/// SQL for "the path in `column` is the group `path`, or one within it".
pub(crate) fn is_within(column: &str, path: &str) -> String {
    format!("instr({column} || '/', {path} || '/') = 1")
}

pub fn settings(db: &Connection) -> Result<GroupSettings> {
    let sql = "SELECT path, handling FROM group_settings";
    let rows = db.rows(sql, [], |row| Ok((row.get("path")?, row.json("handling")?)))?;
    Ok(GroupSettings(rows.into_iter().collect()))
}

pub fn set_handling(db: &Connection, path: &str, handling: &Handling) -> Result<()> {
    let sql = "INSERT INTO group_settings VALUES (?1, ?2) ON CONFLICT DO UPDATE SET handling = ?2";
    db.run(sql, (path, Json(handling))).map(drop)
}

pub fn exists(db: &Connection, path: &str) -> Result<bool> {
    let within = is_within("group_path", "?1");
    let sql = format!("SELECT EXISTS (SELECT 1 FROM connectors WHERE NOT removed AND {within})");
    db.value(&sql, [path])
}

/// Whether any connector or group has quiet times.
pub fn any_quiet_times(db: &Connection) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM group_settings WHERE handling ->> 'quiet' NOT NULL)
               OR EXISTS (SELECT 1 FROM connectors WHERE handling ->> 'quiet' NOT NULL)";
    db.value(sql, [])
}

/// The groups within it follow, as do its settings and the rules that name it.
pub fn rename(db: &Connection, old: &str, new: &str) -> Result<()> {
    let renamed = |column| format!("?2 || substr({column}, length(?1) + 1)");
    db.run(&format!("DELETE FROM group_settings WHERE {}", is_within("path", "?1")), [new])?;
    for (table, column) in [("connectors", "group_path"), ("group_settings", "path")] {
        let within = is_within(column, "?1");
        let sql = format!("UPDATE {table} SET {column} = {} WHERE {within}", renamed(column));
        db.run(&sql, (old, new))?;
    }
    let named = "(rule ->> '$.when.group')";
    let sql = format!(
        "UPDATE rules SET rule = json_set(rule, '$.when.group', {}) WHERE {}",
        renamed(named),
        is_within(&format!("lower{named}"), "lower(?1)")
    );
    db.run(&sql, (old, new)).map(drop)
}
