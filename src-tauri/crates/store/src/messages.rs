//! Writes new messages. `inbox.rs` reads them.

use perch_connector::{Priority, Time};
use perch_model::{Arrival, ConnectorId, EventId, MESSAGE_RECEIVED, MessageId, NewMessage};
use rusqlite::{Connection, params};

use crate::columns::{EnumName, Millis, Rank, Sql};
use crate::{Result, attachments, events, rich_texts};

/// Stores a message that has passed dedup, with `message.received` and its other events. Returns
/// its id, and that of the first event.
pub fn insert(
    db: &Connection,
    message: &NewMessage,
    connector: Option<ConnectorId>,
    arrival: Arrival,
) -> Result<(MessageId, EventId)> {
    let Arrival { at, read, announce, mirrored, classification } = arrival;
    // Outside the years that RFC 3339 can write, a date is an error.
    let plausible = |time: &Time| (0..=9999).contains(&chrono::Datelike::year(time));
    let timestamp = message.timestamp.filter(plausible).unwrap_or(at);
    db.run(
            "INSERT INTO messages (connector, read, announce, mirrored, received, timestamp, position, channel,
                 thread, classification, title, snippet, url, sender, source, metadata, content, attachments, priority)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                connector.map(|id| id.0),
                read,
                announce,
                mirrored,
                Millis(at),
                Millis(timestamp),
                Millis(timestamp.min(at)),
                message.channel,
                message.thread,
                classification.map(EnumName),
                message.title,
                message.snippet,
                message.url,
                message.sender,
                message.source,
                message.metadata,
                message.content,
                message.attachments,
                Rank(message.priority),
            ],
        )?;
    let id = MessageId(db.last_insert_rowid());
    db.run(
        "INSERT INTO tallies VALUES (coalesce(?1, 0), ?2, coalesce(?3, ''), 1, ?4)
         ON CONFLICT DO UPDATE SET total = total + 1, unread = unread + ?4",
        (connector.map(|id| id.0), &message.channel, classification.map(EnumName), !read),
    )?;
    attachments::insert(db, id, &message.attachment_contents)?;
    message.rich.iter().try_for_each(|rich| rich_texts::insert(db, id, rich, &message.content))?;
    let first = events::insert(db, connector, MESSAGE_RECEIVED, None, Some(id), at)?;
    for (kind, payload) in &message.events {
        let is_metadata = message.metadata.as_ref() == Some(payload);
        let payload = if is_metadata { events::METADATA } else { payload };
        events::insert(db, connector, kind, Some(payload), Some(id), at)?;
    }
    Ok((id, first))
}

pub fn latest_of(db: &Connection, connector: ConnectorId) -> Result<Option<MessageId>> {
    let sql = "SELECT max(id) FROM messages WHERE connector = ?";
    Ok(db.value::<Option<i64>>(sql, [connector.0])?.map(MessageId))
}

/// The highest id so far, or zero. It reads no message, so the overview outlasts damage to them.
pub fn newest(db: &Connection) -> Result<MessageId> {
    db.value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'messages'", [])
        .map(MessageId)
}

pub fn connector_of(db: &Connection, id: MessageId) -> Result<Option<ConnectorId>> {
    let sql = "SELECT connector FROM messages WHERE id = ? AND connector NOT NULL";
    db.first(sql, [id.0], |row| row.get(0).map(ConnectorId))
}

/// Reads a connector's messages from the newest back, so it is quick only for a recent one.
pub fn with_source(
    db: &Connection,
    connector: ConnectorId,
    source: &str,
) -> Result<Option<MessageId>> {
    let sql = "SELECT id FROM messages WHERE connector = ? AND source = ? ORDER BY id DESC LIMIT 1";
    db.first(sql, (connector.0, source), |row| row.get(0).map(MessageId))
}

pub fn set_thread(db: &Connection, id: MessageId, thread: &str) -> Result<()> {
    db.run("UPDATE messages SET thread = ? WHERE id = ?", (thread, id.0)).map(drop)
}

pub fn set_priority(db: &Connection, id: MessageId, priority: Priority) -> Result<()> {
    db.run("UPDATE messages SET priority = ? WHERE id = ?", (Rank(priority), id.0)).map(drop)
}
