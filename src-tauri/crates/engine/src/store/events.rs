//! The event log.

use perch_connector::{Event, Time};
use rusqlite::Connection;
use serde_json::Value;

use super::columns::{Columns, Json, Millis, Sql};
use super::{Result, inbox};
use crate::api::StoredEvent;

pub const RECEIVED: &str = "message.received";
const INSERT: &str =
    "INSERT INTO events (connector, type, at, message, payload) VALUES (?, ?, ?, ?, ?)";

pub fn insert(
    db: &Connection,
    connector: Option<i64>,
    event: &Event,
    message: Option<i64>,
    at: Time,
) -> Result<()> {
    db.run(INSERT, (connector, &event.kind, Millis(at), message, Json(&event.payload))).map(drop)
}

/// Its payload is the message, which is not stored a second time.
pub fn insert_received(
    db: &Connection,
    connector: Option<i64>,
    message: i64,
    at: Time,
) -> Result<()> {
    db.run(INSERT, (connector, RECEIVED, Millis(at), message, None::<&str>)).map(drop)
}

pub fn after(db: &Connection, id: i64, limit: u32) -> Result<Vec<(i64, StoredEvent)>> {
    let sql = "SELECT e.*, c.name, e.payload IS NULL AS is_message
               FROM events e LEFT JOIN connectors c ON c.id = e.connector
               WHERE e.id > ? AND c.removed IS NOT 1 ORDER BY e.id LIMIT ?";
    let rows = db.rows(sql, (id, limit), |row| {
        let event = StoredEvent {
            kind: row.get("type")?,
            payload: row.json("payload")?,
            connector: row.get("name")?,
            timestamp: row.time("at")?,
        };
        let is_message: bool = row.get("is_message")?;
        Ok((row.get("id")?, event, row.get::<_, Option<i64>>("message")?.filter(|_| is_message)))
    })?;
    let with_payload = |(id, mut event, message): (i64, StoredEvent, Option<i64>)| {
        if let Some(message) = message {
            event.payload = serde_json::to_value(inbox::get(db, message)?).unwrap_or(Value::Null);
        }
        Ok((id, event))
    };
    rows.into_iter().map(with_payload).collect()
}
