//! What the user and rules do to messages.

use perch_connector::Time;
use perch_model::MessageId;
use perch_model::views::{Change, Marks};
use rusqlite::Connection;

use crate::columns::{Columns, EnumName, Json, Millis, Rank, Sql};
use crate::{Result, messages};

/// Returns the earlier marks of those that it changed.
pub fn change(db: &Connection, ids: &[MessageId], change: Change) -> Result<Vec<Marks>> {
    edit(db, ids, |marks| marks.after(change))
}

/// The same for any change. `after` is given each message's priority too.
pub fn edit(
    db: &Connection,
    ids: &[MessageId],
    after: impl Fn(&Marks) -> Marks,
) -> Result<Vec<Marks>> {
    let sql = "SELECT id, read, starred, archived, snoozed, classification, priority FROM messages
               WHERE id IN (SELECT value FROM json_each(?))";
    let all = db.rows(sql, [Json(ids)], |row| {
        Ok(Marks {
            id: row.get("id")?,
            read: row.get("read")?,
            starred: row.get("starred")?,
            archived: row.get("archived")?,
            snoozed_until: row.maybe_time("snoozed")?,
            classification: row.word("classification")?,
            priority: Some(row.get::<_, Rank>("priority")?.0),
        })
    })?;
    let mut changed = Vec::new();
    for mut before in all {
        let mut after = after(&before);
        if after.priority == before.priority {
            after.priority = None;
            before.priority = None;
        }
        if after != before {
            set(db, &after)?;
            changed.push(before);
        }
    }
    Ok(changed)
}

/// What has been read, or called spam, needs no notification any more.
pub fn set(db: &Connection, marks: &Marks) -> Result<()> {
    let sql = "UPDATE messages SET read = ?2, starred = ?3, archived = ?4, snoozed = ?5, classification = ?6,
               announce = announce AND NOT ?2 AND ?6 IS NOT 'spam' WHERE id = ?1";
    let Marks { id, read, starred, archived, snoozed_until, classification, priority } = marks;
    priority.iter().try_for_each(|one| messages::set_priority(db, MessageId(*id), *one))?;
    db.run(
        sql,
        (id, read, starred, archived, snoozed_until.map(Millis), classification.map(EnumName)),
    )
    .map(drop)
}

/// The message stays read.
pub fn cancel_snooze(db: &Connection, id: MessageId) -> Result<()> {
    db.run("UPDATE messages SET snoozed = NULL WHERE id = ? AND snoozed NOT NULL", [id.0]).map(drop)
}

pub fn first_snooze_end(db: &Connection) -> Result<Option<Time>> {
    let sql = "SELECT min(snoozed) FROM messages WHERE snoozed NOT NULL";
    Ok(db.value::<Option<Millis>>(sql, [])?.map(|end| end.0))
}

/// Brings back the messages whose snooze is over. The newest of each thread is unread and at the
/// top, and the result is the number of those.
pub fn unsnooze_due(db: &Connection, now: Time) -> Result<usize> {
    let earlier = "UPDATE messages SET snoozed = NULL WHERE id IN (SELECT id FROM (
                       SELECT id, row_number() OVER (PARTITION BY connector, thread ORDER BY position DESC, id DESC) AS nth
                       FROM messages WHERE snoozed <= ? AND thread NOT NULL) WHERE nth > 1)";
    db.run(earlier, [Millis(now)])?;
    let sql = "UPDATE messages SET snoozed = NULL, read = 0, announce = 1, position = ?1 WHERE snoozed <= ?1";
    db.run(sql, [Millis(now)])
}
