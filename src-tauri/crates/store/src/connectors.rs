//! Connectors: their settings, health and cursors.

use perch_connector::{FailureKind, Time};
use perch_model::group::GroupSettings;
use perch_model::views::Handling;
use perch_model::{ALERT_AT, Connector, ConnectorId, Health, Settings};
use rusqlite::{Connection, Params, Row};

use crate::columns::{Columns, EnumName, Json, Millis, Sql};
use crate::{Result, groups, state};

const SELECT: &str = "SELECT *, (SELECT count(*) FROM incidents WHERE connector = c.id) AS incidents FROM connectors c";

/// Its handling is its own, without that of its groups.
fn read(row: &Row<'_>) -> rusqlite::Result<Connector> {
    let plain = row.json("settings")?;
    let secrets = row.json("secrets")?;
    let own: Handling = row.json("handling")?;
    Ok(Connector {
        id: ConnectorId(row.get("id")?),
        uid: row.get("uid")?,
        name: row.get("name")?,
        plugin: row.get("plugin")?,
        settings: Settings { plain, secrets, ..Settings::default() },
        added: row.time("added")?,
        paused: row.get("paused")?,
        removed: row.get("removed")?,
        acknowledged: row.get("acknowledged")?,
        handling: own.clone(),
        group: row.get("group_path")?,
        own,
        health: row.json("health")?,
        incidents: row.get("incidents")?,
    })
}

fn select(db: &Connection, which: &str, values: impl Params) -> Result<Vec<Connector>> {
    let mut found = db.rows(&format!("{SELECT} WHERE {which}"), values, read)?;
    let groups = group_settings_if(db, found.iter().any(|one| one.group.is_some()))?;
    for one in found.iter_mut().filter(|one| one.group.is_some()) {
        one.handling = groups.resolve(&one.own, one.group.as_deref());
    }
    Ok(found)
}

/// Spares connectors outside any group a query.
fn group_settings_if(db: &Connection, is_grouped: bool) -> Result<GroupSettings> {
    if is_grouped { groups::settings(db) } else { Ok(GroupSettings::default()) }
}

pub fn all(db: &Connection) -> Result<Vec<Connector>> {
    select(db, "NOT removed ORDER BY name COLLATE NOCASE", [])
}

/// In the order of [`all`]. There are none while the whole of Perch is paused.
pub fn unpaused(db: &Connection) -> Result<Vec<ConnectorId>> {
    let sql =
        "SELECT id FROM connectors WHERE NOT (? OR removed OR paused) ORDER BY name COLLATE NOCASE";
    db.rows(sql, [state::get(db, state::PAUSED)?], |row| row.get(0).map(ConnectorId))
}

pub fn named(db: &Connection, name: &str) -> Result<Option<Connector>> {
    Ok(select(db, "name = ? AND NOT removed", [name])?.pop())
}

/// Finds a removed one too, until it is purged.
pub fn get(db: &Connection, id: ConnectorId) -> Result<Option<Connector>> {
    Ok(select(db, "id = ?", [id.0])?.pop())
}

pub fn insert(
    db: &Connection,
    uid: &str,
    name: &str,
    plugin: &str,
    settings: &Settings,
    added: Time,
) -> Result<ConnectorId> {
    db.value(
        "INSERT INTO connectors (uid, name, plugin, settings, secrets, added)
         VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        (uid, name, plugin, Json(&settings.plain), Json(&settings.secrets), Millis(added)),
    )
    .map(ConnectorId)
}

/// Also forgets the reason of the last alert, so that a failure with the new settings alerts at
/// once.
pub fn update(db: &Connection, id: ConnectorId, name: &str, settings: &Settings) -> Result<()> {
    let sql = "UPDATE connectors SET name = ?, settings = ?, secrets = ?,
               health = json_remove(health, '$.alertedFor') WHERE id = ?";
    db.run(sql, (name, Json(&settings.plain), Json(&settings.secrets), id.0)).map(drop)
}

pub fn clear_rate_limit(db: &Connection, id: ConnectorId) -> Result<()> {
    db.run(
        "UPDATE connectors SET health = json_remove(health, '$.failure.retryAt') WHERE id = ?",
        [id.0],
    )
    .map(drop)
}

pub fn set_paused(db: &Connection, id: ConnectorId, paused: bool) -> Result<()> {
    db.run("UPDATE connectors SET paused = ? WHERE id = ?", (paused, id.0)).map(drop)
}

pub fn set_handling(db: &Connection, id: ConnectorId, own: &Handling) -> Result<()> {
    // The patch drops nulls, which keeps the usual row short.
    let sql = "UPDATE connectors SET handling = json_patch('{}', ?) WHERE id = ?";
    db.run(sql, (Json(own), id.0)).map(drop)
}

pub fn set_group(db: &Connection, id: ConnectorId, path: Option<&str>) -> Result<()> {
    db.run("UPDATE connectors SET group_path = ? WHERE id = ?", (path, id.0)).map(drop)
}

pub fn set_removed(db: &Connection, id: ConnectorId, removed: bool) -> Result<()> {
    db.run("UPDATE connectors SET removed = ? WHERE id = ?", (removed, id.0)).map(drop)
}

pub fn acknowledge(db: &Connection, id: ConnectorId) -> Result<()> {
    db.run("UPDATE connectors SET acknowledged = 1 WHERE id = ?", [id.0]).map(drop)
}

/// Also deletes its messages, events, dedup keys and history.
pub fn delete(db: &Connection, id: ConnectorId) -> Result<()> {
    db.run("DELETE FROM connectors WHERE id = ?", [id.0]).map(drop)
}

pub fn set_health(db: &Connection, id: ConnectorId, health: &Health) -> Result<()> {
    let sql = "UPDATE connectors SET health = ?, acknowledged = acknowledged AND ? WHERE id = ?";
    db.run(sql, (Json(health), health.failure.is_some(), id.0)).map(drop)
}

/// Those whose status says that a loop is running.
pub fn looping(db: &Connection) -> Result<Vec<ConnectorId>> {
    let sql =
        "SELECT id FROM connectors WHERE health ->> 'nextPoll' NOT NULL OR health ->> 'hosted'";
    db.rows(sql, [], |row| row.get(0).map(ConnectorId))
}

pub fn mark_stopped(db: &Connection, ids: &[ConnectorId]) -> Result<()> {
    for &id in ids {
        if let Some(connector) = get(db, id)? {
            set_health(db, id, &connector.health.stopped())?;
        }
    }
    Ok(())
}

/// Returns JSON text, which takes far less memory than a parsed value and is enough for comparing.
pub fn cursor(db: &Connection, id: ConnectorId) -> Result<Option<String>> {
    db.first("SELECT cursor FROM cursors WHERE connector = ?", [id.0], |row| row.get(0))
}

/// The cursors that say where their source was found, which few do.
pub fn cursors_with_location(db: &Connection) -> Result<Vec<(ConnectorId, String)>> {
    let sql = r#"SELECT connector, cursor FROM cursors WHERE instr(cursor, '"location":"')"#;
    db.rows(sql, [], |row| Ok((ConnectorId(row.get(0)?), row.get(1)?)))
}

pub fn set_cursor(db: &Connection, id: ConnectorId, cursor: &str) -> Result<()> {
    let sql = "INSERT INTO cursors VALUES (?1, ?2) ON CONFLICT DO UPDATE SET cursor = ?2";
    db.run(sql, (id.0, cursor)).map(drop)
}

pub fn health(db: &Connection, id: ConnectorId) -> Result<Health> {
    let sql = "SELECT health FROM connectors WHERE id = ?";
    Ok(db.first(sql, [id.0], |row| row.json("health"))?.unwrap_or_default())
}

/// These are read for each batch, because both change while the loop runs.
pub fn first_sync_done_and_handling(db: &Connection, id: ConnectorId) -> Result<(bool, Handling)> {
    let sql = "SELECT primed, handling, group_path FROM connectors WHERE id = ?";
    let found = db.first(sql, [id.0], |row| {
        Ok((row.get("primed")?, row.json("handling")?, row.get::<_, Option<String>>("group_path")?))
    });
    let (is_done, own, group): (bool, Handling, _) = found?.unwrap_or_default();
    Ok((is_done, group_settings_if(db, group.is_some())?.resolve(&own, group.as_deref())))
}

/// Whether another connector is one failure from its alert, with that attempt due by `soon`.
pub fn another_is_about_to_alert(db: &Connection, id: ConnectorId, soon: Time) -> Result<bool> {
    let sql = format!(
        "SELECT EXISTS (SELECT 1 FROM connectors INDEXED BY connectors_about_to_alert
         WHERE id != ? AND health ->> 'failures' = {} AND unixepoch(health ->> 'nextPoll') <= ?)",
        ALERT_AT - 1
    );
    db.value(&sql, (id.0, soon.timestamp()))
}

pub fn another_reported_waiting(
    db: &Connection,
    id: ConnectorId,
    kind: FailureKind,
) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM connectors WHERE id != ? AND NOT removed AND NOT paused
               AND health ->> 'waitReported' AND coalesce(health ->> 'reportedFor', health ->> '$.failure.kind') = ?)";
    db.value(sql, (id.0, EnumName(kind)))
}

pub fn end_first_sync(db: &Connection, id: ConnectorId) -> Result<()> {
    db.run("UPDATE connectors SET primed = 1 WHERE id = ? AND NOT primed", [id.0]).map(drop)
}
