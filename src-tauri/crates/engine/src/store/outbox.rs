//! What is still to be done because of something committed.

use perch_connector::Time;
use rusqlite::Connection;

use super::Result;
use super::columns::{Columns, Json, Millis, Sql};
use crate::outbox::Act;

#[derive(Debug, Clone)]
pub struct Entry {
    pub id: i64,
    pub tag: String,
    pub attempts: u32,
    pub act: Act,
}

/// Takes the place of any entry with this tag.
pub fn put(db: &Connection, tag: &str, act: &Act, due: Time) -> Result<()> {
    db.run("REPLACE INTO outbox (tag, due, act) VALUES (?, ?, ?)", (tag, Millis(due), Json(act)))
        .map(drop)
}

/// Brings an entry forward, unless it is backing off.
pub fn hasten(db: &Connection, tag: &str, due: Time) -> Result<()> {
    let sql = "UPDATE outbox SET due = ?2 WHERE tag = ?1 AND due > ?2 AND attempts = 0";
    db.run(sql, (tag, Millis(due))).map(drop)
}

pub fn cancel(db: &Connection, tag: &str) -> Result<()> {
    db.run("DELETE FROM outbox WHERE tag = ?", [tag]).map(drop)
}

pub fn cancel_all(db: &Connection, prefix: &str) -> Result<()> {
    db.run("DELETE FROM outbox WHERE instr(tag, ?) = 1", [prefix]).map(drop)
}

pub fn due(db: &Connection, now: Time) -> Result<Vec<Entry>> {
    db.rows(
        "SELECT * FROM outbox WHERE due <= ? AND NOT parked ORDER BY id",
        [Millis(now)],
        |row| {
            let (id, tag, attempts) = (row.get("id")?, row.get("tag")?, row.get("attempts")?);
            Ok(Entry { id, tag, attempts, act: row.json("act")? })
        },
    )
}

pub fn due_of(db: &Connection, tag: &str) -> Result<Option<Time>> {
    db.first("SELECT due FROM outbox WHERE tag = ?", [tag], |row| row.time("due"))
}

pub fn next_due(db: &Connection, now: Time) -> Result<Option<Time>> {
    let sql = "SELECT min(due) FROM outbox WHERE due > ? AND NOT parked";
    Ok(db.value::<Option<Millis>>(sql, [Millis(now)])?.map(|due| due.0))
}

pub fn is_pending(db: &Connection, id: i64) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM outbox WHERE id = ?)", [id])
}

pub fn finish(db: &Connection, id: i64) -> Result<()> {
    db.run("DELETE FROM outbox WHERE id = ?", [id]).map(drop)
}

pub fn park(db: &Connection, id: i64) -> Result<()> {
    db.run("UPDATE outbox SET parked = 1 WHERE id = ?", [id]).map(drop)
}

pub fn postpone(db: &Connection, id: i64, due: Time) -> Result<()> {
    db.run("UPDATE outbox SET attempts = attempts + 1, due = ? WHERE id = ?", (Millis(due), id))
        .map(drop)
}

/// A starting engine tries at once whatever was backing off or waiting for a desktop.
pub fn retry_all(db: &Connection, now: Time) -> Result<()> {
    let sql = "UPDATE outbox SET parked = 0, due = min(due, ?) WHERE parked OR attempts > 0";
    db.run(sql, [Millis(now)]).map(drop)
}
