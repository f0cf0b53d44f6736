//! The event log. A payload that is a message has the contents of its attachments only when the
//! caller asks for them.

use std::ops::ControlFlow;

use perch_connector::Time;
use perch_model::views::StoredEvent;
use perch_model::{ConnectorId, EventId, LoggedEvent, MessageId};
use rusqlite::Connection;
use serde_json::json;

use crate::columns::{Columns, Millis, Sql};
use crate::page_size::{PAGE_BYTES, Size};
use crate::{Result, attachments, inbox};

/// Stored in place of a payload that is the metadata of the event's message, as most are.
pub(crate) const METADATA: &str = "";

/// `payload` is JSON. If it is `None`, the payload is the message, which is not stored twice.
pub fn insert(
    db: &Connection,
    connector: Option<ConnectorId>,
    kind: &str,
    payload: Option<&str>,
    message: Option<MessageId>,
    at: Time,
) -> Result<EventId> {
    let sql = "INSERT INTO events (connector, type, at, message, payload) VALUES (?, ?, ?, ?, ?)";
    db.run(sql, (connector.map(|id| id.0), kind, Millis(at), message.map(|id| id.0), payload))?;
    Ok(EventId(db.last_insert_rowid()))
}

/// A page of events, oldest first. Large events make a shorter page.
pub fn after(
    db: &Connection,
    id: EventId,
    limit: u32,
    with_attachments: bool,
) -> Result<Vec<LoggedEvent>> {
    let mut page = Vec::new();
    let mut bytes = 0;
    scan(db, "e.id > ? ORDER BY e.id", id.0, limit, with_attachments, |logged| {
        bytes += logged.bytes();
        page.push(logged);
        if bytes < PAGE_BYTES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(page)
}

/// The events from `first` on, oldest first.
pub fn starting_at(
    db: &Connection,
    first: EventId,
    with_attachments: bool,
) -> Result<Vec<LoggedEvent>> {
    all(db, "e.id >= ? ORDER BY e.id", first.0, with_attachments)
}

/// Those that came with this message and that retention has left, oldest first.
pub fn of_message(
    db: &Connection,
    message: MessageId,
    with_attachments: bool,
) -> Result<Vec<LoggedEvent>> {
    all(db, "e.message = ? ORDER BY e.id", message.0, with_attachments)
}

fn all(db: &Connection, which: &str, id: i64, with_attachments: bool) -> Result<Vec<LoggedEvent>> {
    let mut events = Vec::new();
    scan(db, which, id, u32::MAX, with_attachments, |logged| {
        events.push(logged);
        ControlFlow::Continue(())
    })?;
    Ok(events)
}

/// Hands over the latest events one at a time, newest first.
pub fn scan_latest(
    db: &Connection,
    limit: u32,
    with_attachments: bool,
    visit: impl FnMut(LoggedEvent) -> ControlFlow<()>,
) -> Result<()> {
    scan(db, "e.id > ? ORDER BY e.id DESC", 0, limit, with_attachments, visit)
}

/// The types of recent events, most frequent first.
pub fn types(db: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT type FROM (SELECT type FROM events ORDER BY id DESC LIMIT 5000) GROUP BY 1 ORDER BY count(*) DESC, 1";
    db.rows(sql, [], |row| row.get(0))
}

fn scan(
    db: &Connection,
    which: &str,
    id: i64,
    limit: u32,
    with_attachments: bool,
    mut visit: impl FnMut(LoggedEvent) -> ControlFlow<()>,
) -> Result<()> {
    let sql = format!(
        "SELECT e.*, c.name, c.group_path, e.payload IS NULL AS is_message, e.payload IS '{METADATA}' AS is_metadata
         FROM events e LEFT JOIN connectors c ON c.id = e.connector
         WHERE c.removed IS NOT 1 AND {which} LIMIT ?"
    );
    let mut statement = db.prepare_cached(&sql)?;
    let mut rows = statement.query((id, limit))?;
    while let Some(row) = rows.next()? {
        let message_id = row.get::<_, Option<i64>>("message")?.map(MessageId);
        let message = message_id.map(|id| inbox::get(db, id)).transpose()?.flatten();
        let is_message: bool = row.get("is_message")?;
        let payload_message = message_id.filter(|_| is_message);
        let mut payload = if is_message {
            json!(message)
        } else if row.get("is_metadata")? {
            json!(message.as_ref().map(|message| &message.metadata))
        } else {
            row.json("payload")?
        };
        if with_attachments {
            attachments::load_into_payload(db, payload_message, &mut payload)?;
        }
        let event = StoredEvent {
            kind: row.get("type")?,
            payload,
            connector: row.get("name")?,
            timestamp: row.time("at")?,
        };
        let id = EventId(row.get("id")?);
        let group = row.get("group_path")?;
        if visit(LoggedEvent { id, group, event, message, payload_message }).is_break() {
            break;
        }
    }
    Ok(())
}
