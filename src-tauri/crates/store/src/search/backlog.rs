//! Reads from the database what the search index still lacks.

use perch_model::fold;
use rusqlite::Connection;

use super::index::{Progress, Update};
use crate::columns::Sql;
use crate::{Result, state};

/// The most text that one update adds. Other reads wait while it is read.
const SLICE_BYTES: usize = 500_000;

/// The index's progress, or none if the database does not know its stamp. The index then belongs to
/// another database, or holds messages that this one has lost, whose ids will be used again.
pub fn verified(db: &Connection, progress: Progress) -> Result<Progress> {
    // An open transaction was verified when it began.
    let is_known = progress.uncommitted_bytes.is_some()
        || state::get(db, state::INDEX_STAMPS)?.contains(&progress.stamp);
    Ok(if is_known { progress } else { Progress::default() })
}

/// `None` if fewer than `at_least` messages are waiting.
pub fn new_messages(db: &Connection, from: Progress, at_least: u32) -> Result<Option<Update>> {
    let is_worth_it = "SELECT EXISTS (SELECT 1 FROM messages WHERE id >= ?)";
    if !db.value::<bool>(is_worth_it, [from.last + i64::from(at_least)])? {
        return Ok(None);
    }
    let mut select = db.prepare_cached(
        "SELECT id, title, channel, sender ->> 'name', sender ->> 'id', content,
            iif(channel = 'email', concat_ws(' ', metadata ->> 'to', metadata ->> 'cc'), NULL),
            iif(attachments NOT NULL, (SELECT group_concat(value ->> 'name') FROM json_each(attachments)), NULL)
         FROM messages WHERE id > ? ORDER BY id",
    )?;
    let mut rows = select.query([from.last])?;
    let mut added = Vec::new();
    let mut bytes = 0;
    let mut text = String::new();
    while bytes < SLICE_BYTES
        && let Some(row) = rows.next()?
    {
        text.clear();
        for column in 1..=7 {
            fold::append(&mut text, row.get_ref(column)?.as_str().unwrap_or_default());
            text.push(' ');
        }
        bytes += text.len();
        added.push((row.get(0)?, text.clone()));
    }
    Ok(Some(Update::Add(added)))
}

/// `None` if every message in the index is still in the database.
pub fn deletions(db: &Connection, from: Progress) -> Result<Option<Update>> {
    let count = "SELECT (SELECT coalesce(sum(total), 0) FROM tallies) - count(*) FROM messages WHERE id > ?";
    if db.value::<i64>(count, [from.last])? >= from.count {
        return Ok(None);
    }
    let kept = "SELECT id FROM messages INDEXED BY messages_by_connector";
    Ok(Some(Update::KeepOnly(db.rows(kept, [], |row| row.get(0))?.into_iter().collect())))
}
