//! What the user and rules do to messages, and what is still to be told or mirrored about them.

use chrono::TimeDelta;
use perch_connector::Time;
use rusqlite::Connection;

use super::columns::{Columns, Json, Millis, Sql, Word};
use super::{Result, inbox, outbox};
use crate::api::{Change, Marks, MessageSummary};
use crate::outbox::{ARRIVALS, Act};

/// A service may have no way back to unread, so it is told only once undo is unlikely.
const MIRROR_WAIT: TimeDelta = TimeDelta::seconds(8);

impl Marks {
    fn after(&self, change: Change) -> Self {
        let mut marks = self.clone();
        match change {
            Change::Read => marks.read = true,
            Change::Unread => {
                (marks.read, marks.archived, marks.snoozed_until) = (false, false, None)
            }
            Change::Star | Change::Unstar => marks.starred = change == Change::Star,
            Change::Archive => {
                (marks.read, marks.archived, marks.snoozed_until) = (true, true, None)
            }
            Change::ToInbox => (marks.archived, marks.snoozed_until) = (false, None),
            Change::Snooze(until) => {
                (marks.read, marks.archived, marks.snoozed_until) = (true, false, Some(until))
            }
            Change::Classify(classification) => marks.classification = classification,
        }
        marks
    }
}

/// Gives the earlier marks of those that it changed.
pub fn change(db: &Connection, ids: &[i64], change: Change) -> Result<Vec<Marks>> {
    let sql = "SELECT id, read, starred, archived, snoozed, classification FROM messages
               WHERE id IN (SELECT value FROM json_each(?))";
    let mut before = db.rows(sql, [Json(ids)], |row| {
        Ok(Marks {
            id: row.get("id")?,
            read: row.get("read")?,
            starred: row.get("starred")?,
            archived: row.get("archived")?,
            snoozed_until: row.maybe_time("snoozed")?,
            classification: row.word("classification")?,
        })
    })?;
    before.retain(|marks| marks.after(change) != *marks);
    before.iter().try_for_each(|marks| set(db, &marks.after(change)))?;
    Ok(before)
}

/// What has been read, or called spam, needs no notification any more.
pub fn set(db: &Connection, marks: &Marks) -> Result<()> {
    let sql = "UPDATE messages SET read = ?2, starred = ?3, archived = ?4, snoozed = ?5, classification = ?6,
               announce = announce AND NOT ?2 AND ?6 IS NOT 'spam' WHERE id = ?1";
    let Marks { id, read, starred, archived, snoozed_until, classification } = marks;
    db.run(sql, (id, read, starred, archived, snoozed_until.map(Millis), classification.map(Word)))
        .map(drop)
}

/// Queues what follows from the user's own marks on these messages: telling their services, and
/// the end of a snooze.
pub fn follow_up(db: &Connection, ids: &[i64], now: Time) -> Result<()> {
    let sql = "SELECT id, connector FROM messages
               WHERE id IN (SELECT value FROM json_each(?)) AND mirrored AND read AND snoozed IS NULL";
    for (message, connector) in
        db.rows(sql, [Json(ids)], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?)))?
    {
        outbox::put(
            db,
            &format!("mirror:{connector}:{message}"),
            &Act::MirrorRead { message },
            now + MIRROR_WAIT,
        )?;
    }
    queue_waking(db)
}

fn queue_waking(db: &Connection) -> Result<()> {
    match db
        .value::<Option<Millis>>("SELECT min(snoozed) FROM messages WHERE snoozed NOT NULL", [])?
    {
        Some(first) => outbox::put(db, "snooze", &Act::EndSnoozes, first.0),
        None => outbox::cancel(db, "snooze"),
    }
}

pub fn end_snoozes(db: &Connection, now: Time) -> Result<()> {
    let sql = "UPDATE messages SET snoozed = NULL, read = 0, announce = 1, position = ?1 WHERE snoozed <= ?1";
    if db.run(sql, [Millis(now)])? > 0 {
        outbox::put(db, ARRIVALS, &Act::Arrivals, now)?;
    }
    queue_waking(db)
}

pub fn silence(db: &Connection, id: i64) -> Result<()> {
    db.run("UPDATE messages SET announce = 0 WHERE id = ?", [id]).map(drop)
}

const UNANNOUNCED: &str =
    "FROM messages m INDEXED BY messages_to_announce LEFT JOIN connectors c ON c.id = m.connector
                WHERE m.announce AND c.removed IS NOT 1";

/// The messages that are still to be announced.
#[derive(Default)]
pub struct Unannounced {
    pub ids: Vec<i64>,
    /// By connector, most first.
    pub counts: Vec<(String, u32)>,
    pub latest: Vec<MessageSummary>,
}

pub fn unannounced(db: &Connection) -> Result<Unannounced> {
    let ids: Vec<i64> =
        db.rows(&format!("SELECT m.id {UNANNOUNCED} ORDER BY m.id DESC"), [], |row| row.get(0))?;
    let counts = format!(
        "SELECT coalesce(c.name, 'Perch'), count(*) {UNANNOUNCED} GROUP BY m.connector ORDER BY 2 DESC, 1"
    );
    let latest = ids
        .iter()
        .take(3)
        .filter_map(|id| inbox::get_summary(db, *id).transpose())
        .collect::<Result<_>>()?;
    Ok(Unannounced {
        ids,
        counts: db.rows(&counts, [], |row| Ok((row.get(0)?, row.get(1)?)))?,
        latest,
    })
}

pub fn any_unannounced(db: &Connection) -> Result<bool> {
    db.value(&format!("SELECT EXISTS (SELECT 1 {UNANNOUNCED})"), [])
}

pub fn mark_announced(db: &Connection, ids: &[i64]) -> Result<()> {
    db.run(
        "UPDATE messages SET announce = 0 WHERE id IN (SELECT value FROM json_each(?))",
        [Json(ids)],
    )
    .map(drop)
}

/// The sources of a connector's messages that are unread here and, as far as is known, there.
pub fn unread_on_both_sides(db: &Connection, connector: i64) -> Result<Vec<String>> {
    let sql = "SELECT source FROM messages WHERE connector = ? AND mirrored AND NOT read ORDER BY id DESC";
    db.rows(sql, [connector], |row| row.get(0))
}

pub fn mark_read_there(db: &Connection, connector: i64, sources: &[String]) -> Result<()> {
    let sql = "UPDATE messages SET read = 1, announce = 0, mirrored = 0
               WHERE connector = ? AND mirrored AND source IN (SELECT value FROM json_each(?))";
    db.run(sql, (connector, Json(sources))).map(drop)
}

/// The connector and source of a message whose service should now mark it read, and whether a later
/// message in its thread is still unread.
pub fn to_mirror(db: &Connection, id: i64) -> Result<Option<(i64, String, bool)>> {
    let sql = "SELECT connector, source,
                      EXISTS (SELECT 1 FROM messages WHERE thread = m.thread AND connector = m.connector
                              AND id > m.id AND (NOT read OR snoozed NOT NULL))
               FROM messages m WHERE id = ? AND mirrored AND read AND snoozed IS NULL";
    db.first(sql, [id], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))
}

pub fn mark_mirrored(db: &Connection, id: i64) -> Result<()> {
    db.run("UPDATE messages SET mirrored = 0 WHERE id = ?", [id]).map(drop)
}
