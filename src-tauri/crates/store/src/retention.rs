//! Deletes what has grown old, too many or too large. Dedup keys stay, so nothing deleted comes back.

use perch_connector::Time;
use perch_model::WatchId;
use rusqlite::Connection;

use crate::columns::{Json, Millis, Sql};
use crate::{Result, space, state};

const SLICE: u32 = 2000;
const FIRINGS_KEPT: u32 = 5000;
/// Events are limited to this many times the limit on messages. A message has one or two.
const EVENTS_PER_MESSAGE: i64 = 3;

/// Rows to delete, by table.
pub type Expired = Vec<(&'static str, Vec<i64>)>;

/// The next slice of rows to delete. It only reads, so that a Perch with nothing to delete does not
/// write to the disk.
pub fn expired(db: &Connection, now: Time) -> Result<Expired> {
    let preferences = state::get(db, state::PREFERENCES)?;
    let cutoff = preferences.retention_cutoff(now).timestamp_millis();
    let count = i64::from(preferences.retention_count);
    // Ids rise with arrival, so what is old comes first and the scan can stop at what is not.
    let oldest = |table: &'static str, time: &str, deletable: &str, surplus: i64| {
        let sql =
            format!("SELECT id, {time} FROM {table} WHERE {deletable} ORDER BY id LIMIT {SLICE}");
        let rows = db.rows(&sql, [], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, i64>(1)?)))?;
        let expired_rows =
            (0..).zip(rows).filter(|(nth, (_, time))| *nth < surplus || *time < cutoff);
        Ok::<_, super::StoreError>((table, expired_rows.map(|(_, (id, _))| id).collect()))
    };
    let size = |table: &str| db.value::<i64>(&format!("SELECT count(*) FROM {table}"), []);
    let mut expired: Expired = vec![
        oldest(
            "messages",
            "received",
            "NOT starred AND snoozed IS NULL",
            size("messages")? - count,
        )?,
        oldest("events", "at", "true", size("events")? - count * EVENTS_PER_MESSAGE)?,
        oldest(
            "firings",
            "at",
            "state IN ('done', 'dropped')",
            size("firings")? - i64::from(FIRINGS_KEPT),
        )?,
    ];
    expired.retain(|(_, ids)| !ids.is_empty());
    if expired.is_empty() {
        let surplus = beyond_size(db, preferences.retention_bytes())?;
        expired.extend((!surplus.is_empty()).then_some(("messages", surplus)));
    }
    Ok(expired)
}

/// The oldest messages, which do not fit in `limit` bytes with the newer ones. Starred and snoozed
/// ones do not count, or enough of them would leave no room for new mail.
fn beyond_size(db: &Connection, limit: i64) -> Result<Vec<i64>> {
    if space::database_bytes(db)? <= limit {
        return Ok(Vec::new());
    }
    let sql = "SELECT id FROM (
                   SELECT id, sum(octet_length(content) + coalesce(octet_length(metadata), 0)
                       + coalesce((SELECT octet_length(r.text) FROM rich_texts r WHERE r.message = m.id), 0)
                       + (SELECT coalesce(sum(octet_length(a.content)), 0) FROM attachments a WHERE a.message = m.id)
                   ) OVER (ORDER BY id DESC) AS bytes
                   FROM messages m WHERE NOT starred AND snoozed IS NULL)
               WHERE bytes > ? ORDER BY id LIMIT ?";
    db.rows(sql, (limit, SLICE), |row| row.get(0))
}

pub fn delete(db: &Connection, expired: &Expired) -> Result<()> {
    for (table, ids) in expired {
        let chosen = "id IN (SELECT value FROM json_each(?))";
        match *table {
            "messages" => {
                // The user may have starred one since it was chosen.
                db.run(
                    &format!(
                        "DELETE FROM messages WHERE {chosen} AND NOT starred AND snoozed IS NULL"
                    ),
                    [Json(ids)],
                )?;
                let orphans = "DELETE FROM events WHERE message IN (SELECT value FROM json_each(?1))
                               AND NOT EXISTS (SELECT 1 FROM messages m WHERE m.id = events.message)";
                db.run(orphans, [Json(ids)])?;
            }
            _ => drop(db.run(&format!("DELETE FROM {table} WHERE {chosen}"), [Json(ids)])?),
        }
    }
    db.run("DELETE FROM tallies WHERE total = 0", []).map(drop)
}

/// The watches that ended too long ago. They may have secrets, so the engine purges them.
pub fn expired_watches(db: &Connection, now: Time) -> Result<Vec<WatchId>> {
    let cutoff = state::get(db, state::PREFERENCES)?.retention_cutoff(now);
    let sql = "SELECT id FROM watches WHERE finished < ? AND NOT removed";
    db.rows(sql, [Millis(cutoff)], |row| row.get(0).map(WatchId))
}
