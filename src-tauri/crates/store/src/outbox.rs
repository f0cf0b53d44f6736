//! The outbox: jobs that were queued in the same transaction as the change that causes them.

use perch_connector::Time;
use perch_model::{Job, LONG_WAIT, OutboxEntry, OutboxId, UNDO_TIME, tag};
use rusqlite::Connection;

use crate::Result;
use crate::columns::{Columns, Json, Millis, Sql};

/// The tag begins with `?1`. As a range, it can use the index.
const HAS_PREFIX: &str = "tag >= ?1 AND tag < ?1 || char(0x10FFFF)";

/// Notifications are delivered one by one, and other jobs side by side.
#[derive(Clone, Copy, PartialEq)]
pub enum Queue {
    Notifications,
    Other,
}

/// Takes the place of any entry with this tag.
pub fn put(db: &Connection, tag: &str, job: &Job, due: Time) -> Result<()> {
    let sql = "REPLACE INTO outbox (tag, screen, due, act) VALUES (?, ?, ?, ?)";
    db.run(sql, (tag, job.is_notification(), Millis(due), Json(job))).map(drop)
}

/// Brings an entry forward, unless it is backing off.
pub fn bring_forward(db: &Connection, tag: &str, due: Time) -> Result<()> {
    let sql = "UPDATE outbox SET due = ?2 WHERE tag = ?1 AND due > ?2 AND NOT retry";
    db.run(sql, (tag, Millis(due))).map(drop)
}

/// The same for every entry whose tag begins with `prefix`.
pub fn bring_all_forward(db: &Connection, prefix: &str, due: Time) -> Result<()> {
    let sql = format!("UPDATE outbox SET due = ?2 WHERE {HAS_PREFIX} AND due > ?2 AND NOT retry");
    db.run(&sql, (prefix, Millis(due))).map(drop)
}

/// Moves the notifications whose tag begins with `prefix`, and that are due within `span`, to
/// `due`.
pub fn reschedule_between(
    db: &Connection,
    prefix: &str,
    span: (Time, Time),
    due: Time,
) -> Result<()> {
    let sql = "UPDATE outbox SET due = ? WHERE screen AND instr(tag, ?) = 1 AND due > ? AND due <= ? AND NOT retry";
    db.run(sql, (Millis(due), prefix, Millis(span.0), Millis(span.1))).map(drop)
}

pub fn cancel(db: &Connection, tag: &str) -> Result<()> {
    db.run("DELETE FROM outbox WHERE tag = ?", [tag]).map(drop)
}

pub fn cancel_all(db: &Connection, prefix: &str) -> Result<()> {
    db.run(&format!("DELETE FROM outbox WHERE {HAS_PREFIX}"), [prefix]).map(drop)
}

/// The ids and tags of a queue's due entries, oldest first.
pub fn due(db: &Connection, queue: Queue, now: Time) -> Result<Vec<(OutboxId, String)>> {
    let sql = "SELECT id, tag FROM outbox WHERE screen = ? AND due <= ? AND NOT parked ORDER BY id";
    db.rows(sql, (queue == Queue::Notifications, Millis(now)), |row| {
        Ok((OutboxId(row.get(0)?), row.get(1)?))
    })
}

/// How far the queue of other jobs has been read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReadPosition {
    pub due: Time,
    newest: OutboxId,
}

/// Like [`due`] for the other jobs, without those that were due at `after` already. So a backlog
/// is read once, however often the outbox changes.
pub fn newly_due(
    db: &Connection,
    after: Option<ReadPosition>,
    now: Time,
) -> Result<(Vec<(OutboxId, String)>, ReadPosition)> {
    let newest = db.value("SELECT coalesce(max(id), 0) FROM outbox", []).map(OutboxId)?;
    let position = ReadPosition { due: now, newest };
    let Some(after) = after.filter(|after| after.due <= now) else {
        return Ok((due(db, Queue::Other, now)?, position));
    };
    let sql = "SELECT id, tag FROM outbox NOT INDEXED WHERE id > ?1 AND NOT screen AND due <= ?3
               UNION SELECT id, tag FROM outbox WHERE screen = 0 AND due > ?2 AND due <= ?3 ORDER BY id";
    let values = (after.newest.0, Millis(after.due), Millis(now));
    Ok((db.rows(sql, values, |row| Ok((OutboxId(row.get(0)?), row.get(1)?)))?, position))
}

pub fn get(db: &Connection, id: OutboxId) -> Result<Option<OutboxEntry>> {
    db.first("SELECT * FROM outbox WHERE id = ?", [id.0], |row| {
        Ok(OutboxEntry::new(id, row.get("tag")?, row.get("attempts")?, row.json("act")?))
    })
}

/// The tags and jobs of the entries whose tag begins with `prefix`.
pub fn tagged(db: &Connection, prefix: &str) -> Result<Vec<(String, Job)>> {
    let sql = format!("SELECT tag, act FROM outbox WHERE {HAS_PREFIX}");
    db.rows(&sql, [prefix], |row| Ok((row.get("tag")?, row.json("act")?)))
}

pub fn due_of(db: &Connection, tag: &str) -> Result<Option<Time>> {
    db.first("SELECT due FROM outbox WHERE tag = ?", [tag], |row| row.time("due"))
}

pub fn next_due(db: &Connection, queue: Queue, now: Time) -> Result<Option<Time>> {
    let sql = "SELECT min(due) FROM outbox WHERE screen = ? AND due > ? AND NOT parked";
    Ok(db
        .value::<Option<Millis>>(sql, (queue == Queue::Notifications, Millis(now)))?
        .map(|due| due.0))
}

pub fn finish(db: &Connection, id: OutboxId) -> Result<()> {
    db.run("DELETE FROM outbox WHERE id = ?", [id.0]).map(drop)
}

pub fn park(db: &Connection, id: OutboxId) -> Result<()> {
    db.run("UPDATE outbox SET parked = 1 WHERE id = ?", [id.0]).map(drop)
}

pub fn postpone(db: &Connection, id: OutboxId, attempts: u32, due: Time) -> Result<()> {
    db.run(
        "UPDATE outbox SET retry = 1, attempts = ?, due = ? WHERE id = ?",
        (attempts, Millis(due), id.0),
    )
    .map(drop)
}

/// Makes one entry due.
pub fn retry(db: &Connection, id: OutboxId, now: Time) -> Result<()> {
    db.run("UPDATE outbox SET due = min(due, ?) WHERE id = ?", (Millis(now), id.0)).map(drop)
}

/// Makes due whatever is backing off.
pub fn retry_failed(db: &Connection, now: Time) -> Result<()> {
    db.run("UPDATE outbox SET due = ?1 WHERE retry AND due > ?1", [Millis(now)]).map(drop)
}

/// Makes the parked alerts due again. They were only logged, because there was no desktop.
pub fn unpark(db: &Connection) -> Result<()> {
    db.run("UPDATE outbox SET parked = 0 WHERE parked", []).map(drop)
}

/// After the clock was set back, brings every delayed entry to within its delay of `now`. Reminders
/// and snoozes are due at a time of day, and stay.
pub fn limit_delays(db: &Connection, now: Time) -> Result<()> {
    let sql = "UPDATE outbox SET due = limits.due
               FROM (SELECT id, ?1 + CASE WHEN instr(tag, ?2) = 1 AND act ->> 'act' = 'notify' THEN ?3
                                          WHEN act ->> 'act' LIKE 'purge%' THEN ?4
                                          ELSE coalesce(act ->> 'minutes', 0) * 60000 END AS due
                     FROM outbox WHERE due > ?1 AND act ->> 'act' NOT IN ('remind', 'endSnoozes')) AS limits
               WHERE outbox.id = limits.id AND outbox.due > limits.due";
    let values =
        (Millis(now), tag::ALERTS, LONG_WAIT.num_milliseconds(), UNDO_TIME.num_milliseconds());
    db.run(sql, values).map(drop)
}
