//! Reading messages, and marking them.

use std::collections::HashMap;

use perch_connector::Sender;
use rusqlite::types::Value as Bound;
use rusqlite::{Connection, Row, params_from_iter};

use super::columns::{Columns, Json, Sql};
use super::{Result, search};
use crate::api::{MessageFilter, MessageSummary, Page, Position, StoredMessage};

const FROM: &str = "FROM messages m LEFT JOIN connectors c ON c.id = m.connector";
const SUMMARY: &str =
    "m.id, c.name, m.channel, m.title, m.snippet, m.sender, m.url, m.timestamp, m.read, m.position";
const WHOLE: &str = "m.*, c.name";

fn summary(row: &Row<'_>) -> rusqlite::Result<MessageSummary> {
    let sender: Option<Sender> = row.json("sender")?;
    Ok(MessageSummary {
        id: row.get("id")?,
        connector: row.get("name")?,
        channel: row.get("channel")?,
        title: row.get("title")?,
        snippet: row.get("snippet")?,
        sender: sender.map(|sender| if sender.name.is_empty() { sender.id } else { sender.name }),
        url: row.get("url")?,
        timestamp: row.time("timestamp")?,
        read: row.get("read")?,
    })
}

fn whole(row: &Row<'_>) -> rusqlite::Result<StoredMessage> {
    Ok(StoredMessage {
        id: row.get("id")?,
        connector: row.get("name")?,
        source: row.get("source")?,
        channel: row.get("channel")?,
        title: row.get("title")?,
        content: row.get("content")?,
        url: row.get("url")?,
        sender: row.json("sender")?,
        metadata: row.json("metadata")?,
        thread_id: row.get("thread")?,
        classification: row.word("classification")?,
        timestamp: row.time("timestamp")?,
        attachments: row.json::<Option<_>>("attachments")?.unwrap_or_default(),
        read: row.get("read")?,
    })
}

/// A `WHERE` clause and its parameters.
struct Conditions(String, Vec<Bound>);

impl Conditions {
    fn of(filter: &MessageFilter) -> Self {
        let mut all = Self("WHERE c.removed IS NOT 1".into(), Vec::new());
        if let Some(name) = &filter.connector {
            let sql = "m.connector = (SELECT id FROM connectors WHERE name = ? AND NOT removed)";
            all.and(sql, [name.clone().into()]);
        }
        if let Some(unread) = filter.unread {
            all.and(if unread { "NOT m.read" } else { "m.read" }, []);
        }
        if let Some(typed) = filter.search.as_deref().filter(|typed| !typed.trim().is_empty()) {
            all.and("m.id IN (SELECT rowid FROM search(?))", [search::query(typed).into()]);
        }
        all
    }

    fn and(&mut self, sql: &str, values: impl IntoIterator<Item = Bound>) {
        self.0 = format!("{} AND {sql}", self.0);
        self.1.extend(values);
    }
}

pub fn summaries(
    db: &Connection,
    filter: &MessageFilter,
    after: Option<Position>,
    limit: u32,
) -> Result<Page<MessageSummary>> {
    page(db, SUMMARY, summary, filter, after, limit)
}

pub fn wholes(
    db: &Connection,
    filter: &MessageFilter,
    after: Option<Position>,
    limit: u32,
) -> Result<Page<StoredMessage>> {
    page(db, WHOLE, whole, filter, after, limit)
}

fn page<T>(
    db: &Connection,
    columns: &str,
    read: fn(&Row<'_>) -> rusqlite::Result<T>,
    filter: &MessageFilter,
    after: Option<Position>,
    limit: u32,
) -> Result<Page<T>> {
    let mut conditions = Conditions::of(filter);
    if let Some(Position(position, id)) = after {
        conditions.and("(m.position, m.id) < (?, ?)", [position.into(), id.into()]);
    }
    let Conditions(conditions, mut values) = conditions;
    let limit = limit.max(1) as usize;
    values.push((limit as i64 + 1).into());
    let sql =
        format!("SELECT {columns} {FROM} {conditions} ORDER BY m.position DESC, m.id DESC LIMIT ?");
    let mut rows = db.rows(&sql, params_from_iter(values), |row| {
        Ok((Position(row.get("position")?, row.get("id")?), read(row)?))
    })?;
    let next = (rows.len() > limit).then(|| rows[limit - 1].0);
    rows.truncate(limit);
    Ok(Page { items: rows.into_iter().map(|(_, item)| item).collect(), next })
}

pub fn get(db: &Connection, id: i64) -> Result<Option<StoredMessage>> {
    db.first(&format!("SELECT {WHOLE} {FROM} WHERE m.id = ? AND c.removed IS NOT 1"), [id], whole)
}

pub fn ids(db: &Connection, filter: &MessageFilter) -> Result<Vec<i64>> {
    let Conditions(conditions, values) = Conditions::of(filter);
    db.rows(&format!("SELECT m.id {FROM} {conditions}"), params_from_iter(values), |row| row.get(0))
}

/// What has been read needs no notification any more.
pub fn mark_read(db: &Connection, ids: &[i64], read: bool) -> Result<()> {
    let sql =
        "UPDATE messages SET read = ?, announce = 0 WHERE id IN (SELECT value FROM json_each(?))";
    db.run(sql, (read, Json(ids))).map(drop)
}

/// By connector. `None` counts the messages that belong to none.
pub fn unread_counts(db: &Connection) -> Result<HashMap<Option<i64>, u32>> {
    let sql = "SELECT connector, count(*) FROM messages WHERE NOT read GROUP BY connector";
    Ok(db.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
}

/// How many of a connector's messages are still to be announced, and the latest few.
pub fn to_announce(db: &Connection, connector: i64) -> Result<(u32, Vec<MessageSummary>)> {
    let count =
        db.value("SELECT count(*) FROM messages WHERE connector = ? AND announce", [connector])?;
    let sql = format!(
        "SELECT {SUMMARY} {FROM} WHERE m.connector = ? AND m.announce ORDER BY m.id DESC LIMIT 3"
    );
    Ok((count, db.rows(&sql, [connector], summary)?))
}

pub fn mark_announced(db: &Connection, connector: i64, through: i64) -> Result<()> {
    let sql = "UPDATE messages SET announce = 0 WHERE connector = ? AND announce AND id <= ?";
    db.run(sql, (connector, through)).map(drop)
}

pub fn unread_count(db: &Connection, connector: i64) -> Result<u32> {
    db.value("SELECT count(*) FROM messages WHERE connector = ? AND NOT read", [connector])
}
