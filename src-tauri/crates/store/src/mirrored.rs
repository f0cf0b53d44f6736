//! Messages whose service has a read mark for them.

use perch_model::{ConnectorId, MessageId, NewMessage};
use rusqlite::Connection;

use crate::Result;
use crate::columns::{Json, Rank, Sql};

/// The sources of a connector's messages that are unread here and, as far as is known, there.
pub fn unread_on_both_sides(db: &Connection, connector: ConnectorId) -> Result<Vec<String>> {
    let sql = "SELECT source FROM messages WHERE connector = ? AND mirrored AND NOT read ORDER BY id DESC";
    db.rows(sql, [connector.0], |row| row.get(0))
}

/// Gives a message the read mark of a later item that tells of the same thing. The service knows
/// that mark by the item's source and metadata.
pub fn adopt(db: &Connection, id: MessageId, item: &NewMessage) -> Result<()> {
    let sql = "UPDATE messages SET mirrored = 1, source = ?, priority = max(priority, ?),
                   metadata = json_patch(coalesce(metadata, '{}'), coalesce(?, '{}'))
               WHERE id = ?";
    db.run(sql, (&item.source, Rank(item.priority), &item.metadata, id.0)).map(drop)
}

pub fn mark_read_there(db: &Connection, connector: ConnectorId, sources: &[String]) -> Result<()> {
    let sql = "UPDATE messages SET read = 1, announce = 0, mirrored = 0
               WHERE connector = ? AND mirrored AND source IN (SELECT value FROM json_each(?))";
    db.run(sql, (connector.0, Json(sources))).map(drop)
}

/// A message that is read here and not yet at its service.
pub struct ReadMark {
    pub connector: ConnectorId,
    pub source: String,
    /// A later message in its thread is still unread.
    pub thread_has_unread: bool,
}

pub fn to_mirror(db: &Connection, id: MessageId) -> Result<Option<ReadMark>> {
    let sql = "SELECT connector, source,
                      EXISTS (SELECT 1 FROM messages WHERE thread = m.thread AND connector = m.connector
                              AND id > m.id AND (NOT read OR snoozed NOT NULL))
               FROM messages m WHERE id = ? AND mirrored AND read AND snoozed IS NULL";
    db.first(sql, [id.0], |row| {
        Ok(ReadMark {
            connector: ConnectorId(row.get(0)?),
            source: row.get(1)?,
            thread_has_unread: row.get(2)?,
        })
    })
}

pub fn mark_mirrored(db: &Connection, id: MessageId) -> Result<()> {
    db.run("UPDATE messages SET mirrored = 0 WHERE id = ?", [id.0]).map(drop)
}

/// Those of `ids` that are read here and unread at their service, each with its connector.
pub fn read_only_here(db: &Connection, ids: &[MessageId]) -> Result<Vec<(MessageId, ConnectorId)>> {
    let sql = "SELECT id, connector FROM messages
               WHERE id IN (SELECT value FROM json_each(?)) AND mirrored AND read AND snoozed IS NULL";
    db.rows(sql, [Json(ids)], |row| Ok((MessageId(row.get(0)?), ConnectorId(row.get(1)?))))
}
