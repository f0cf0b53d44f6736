//! A cache of the pictures that the reader has shown. Each goes with its message.

use perch_model::MessageId;
use rusqlite::Connection;

use crate::Result;
use crate::columns::Sql;

/// Past these, the pictures that were fetched first are dropped.
const BYTE_LIMIT: i64 = 64 * 1024 * 1024;
const COUNT_LIMIT: i64 = 2000;

#[derive(Clone)]
pub struct Picture {
    pub mime_type: String,
    pub content: Vec<u8>,
}

pub fn get(db: &Connection, message: MessageId, url: &str) -> Result<Option<Picture>> {
    let sql = "SELECT mime_type, content FROM pictures WHERE message = ? AND url = ?";
    db.first(sql, (message.0, url), |row| {
        Ok(Picture { mime_type: row.get(0)?, content: row.get(1)? })
    })
}

pub fn put(db: &Connection, message: MessageId, url: &str, picture: &Picture) -> Result<()> {
    let add = "REPLACE INTO pictures (message, url, mime_type, content)
               SELECT id, ?2, ?3, ?4 FROM messages WHERE id = ?1";
    db.run(add, (message.0, url, &picture.mime_type, &picture.content))?;
    let trim = "DELETE FROM pictures WHERE id IN (SELECT id FROM (
                    SELECT id, sum(length(content)) OVER newer AS bytes, count(*) OVER newer AS number
                    FROM pictures WINDOW newer AS (ORDER BY id DESC))
                WHERE bytes > ? OR number > ?)";
    db.run(trim, (BYTE_LIMIT, COUNT_LIMIT)).map(drop)
}
