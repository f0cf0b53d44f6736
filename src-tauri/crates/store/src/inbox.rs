//! Finding messages.

use perch_connector::{Classification, Priority, Sender, Time};
use perch_model::MessageId;
use perch_model::views::{MessageFilter, MessageSummary, Page, Place, Position, StoredMessage};
use rusqlite::types::Value as Bound;
use rusqlite::{Connection, Row, params_from_iter};

use crate::columns::{Columns, EnumName, Json, Rank, Sql};
use crate::page_size::{PAGE_BYTES, Size};
use crate::search::Query;
use crate::{Result, attachments, groups};

/// Its connector has not been removed.
pub(crate) const IS_SHOWN: &str =
    "coalesce(connector, 0) NOT IN (SELECT id FROM connectors WHERE removed)";
const FROM: &str = "FROM messages m LEFT JOIN connectors c ON c.id = m.connector";
const SUMMARY: &str =
    "SELECT m.id, c.name, m.channel, m.title, m.snippet, m.sender, m.url, m.timestamp, m.position, m.read,
    m.starred, m.archived, m.snoozed, m.classification, m.priority, typeof(m.attachments) != 'null' AS attached,
    m.starred OR EXISTS (SELECT 1 FROM messages t INDEXED BY messages_starred_threads
     WHERE t.starred AND t.thread = m.thread AND t.connector IS m.connector) AS thread_starred,
    (SELECT json_array(count(*), count(*) - total(t.read)) FROM messages t
     WHERE t.thread = m.thread AND t.connector IS m.connector) AS thread";
/// With fewer matches than this, a search sorts them. With more, it walks the inbox in order and
/// soon has a page.
const FEW_MATCHES: usize = 2000;

fn summary(row: &Row<'_>) -> rusqlite::Result<MessageSummary> {
    let sender: Option<Sender> = row.json("sender")?;
    let (size, unread): (u32, f64) = row.json("thread")?;
    let read: bool = row.get("read")?;
    Ok(MessageSummary {
        id: row.get("id")?,
        connector: row.get("name")?,
        channel: row.get("channel")?,
        title: row.get("title")?,
        snippet: row.get("snippet")?,
        sender: sender.map(|sender| if sender.name.is_empty() { sender.id } else { sender.name }),
        url: row.get("url")?,
        timestamp: row.time("timestamp")?,
        read,
        starred: row.get("starred")?,
        archived: row.get("archived")?,
        snoozed_until: row.maybe_time("snoozed")?,
        classification: row.word("classification")?,
        priority: row.get::<_, Rank>("priority")?.0,
        has_attachments: row.get("attached")?,
        thread_size: size.max(1),
        thread_unread: (unread as u32).max((!read).into()),
        listed_at: row.time("position")?,
        thread_starred: row.get("thread_starred")?,
    })
}

fn stored_message(row: &Row<'_>) -> rusqlite::Result<StoredMessage> {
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
        priority: row.get::<_, Rank>("priority")?.0,
        timestamp: row.time("timestamp")?,
        attachments: row.json::<Option<_>>("attachments")?.unwrap_or_default(),
        read: row.get("read")?,
        starred: row.get("starred")?,
        archived: row.get("archived")?,
        snoozed_until: row.maybe_time("snoozed")?,
    })
}

/// Without the contents of its attachments.
pub fn get(db: &Connection, id: MessageId) -> Result<Option<StoredMessage>> {
    db.first(
        &format!("SELECT m.*, c.name {FROM} WHERE m.id = ? AND c.removed IS NOT 1"),
        [id.0],
        stored_message,
    )
}

pub fn get_with_attachments(db: &Connection, id: MessageId) -> Result<Option<StoredMessage>> {
    let Some(mut message) = get(db, id)? else { return Ok(None) };
    attachments::load(db, id, &mut message.attachments)?;
    Ok(Some(message))
}

pub fn get_summary(db: &Connection, id: MessageId) -> Result<Option<MessageSummary>> {
    db.first(&format!("{SUMMARY} {FROM} WHERE m.id = ?"), [id.0], summary)
}

/// Conditions on the columns of `messages`. They name no table, so the same clause works in a
/// subquery.
#[derive(Default)]
struct Conditions {
    sql: Vec<String>,
    values: Vec<Bound>,
}

impl Conditions {
    fn of(filter: &MessageFilter) -> Self {
        let mut all = Self::default();
        match filter.place {
            Some(Place::Inbox) => all.and("NOT archived AND snoozed IS NULL", []),
            Some(Place::Archive) => all.and("archived", []),
            Some(Place::Snoozed) => all.and("snoozed NOT NULL", []),
            None => {}
        }
        if let Some(name) = &filter.connector {
            all.and(
                "connector = (SELECT id FROM connectors WHERE name = # AND NOT removed)",
                [name.trim().to_owned().into()],
            );
        }
        if let Some(path) = &filter.group {
            let within = groups::is_within("group_path", "#");
            let sql =
                format!("connector IN (SELECT id FROM connectors WHERE NOT removed AND {within})");
            all.and(&sql, [path.clone().into()]);
        }
        if let Some(id) = filter.up_to {
            all.and("id <= #", [id.into()]);
        }
        if let Some(channel) = &filter.channel {
            all.and("channel = #", [channel.clone().into()]);
        }
        if let Some(classification) = filter.classification {
            all.and("classification = #", [EnumName(classification).text().into()]);
        }
        if let Some(priority) = filter.priority {
            all.and("priority >= #", [(priority as i64).into()]);
        }
        if let Some(unread) = filter.unread {
            all.and(if unread { "NOT read" } else { "read" }, []);
        }
        if let Some(starred) = filter.starred {
            all.and(if starred { "starred" } else { "NOT starred" }, []);
        }
        if let Some(id) = filter.thread_of {
            all.and(&format!("id IN ({})", THREADS.replace("?1", "#")), [format!("[{id}]").into()]);
        }
        // It costs a lookup for each row, and the conditions on connectors include it.
        if filter.connector.is_none() && filter.group.is_none() {
            all.and(IS_SHOWN, []);
        }
        all
    }

    /// Each `#` takes the next value. They are numbered, so that the clause can occur twice.
    fn and(&mut self, sql: &str, values: impl IntoIterator<Item = Bound>) {
        let mut sql = sql.to_owned();
        for value in values {
            self.values.push(value);
            sql = sql.replacen('#', &format!("?{}", self.values.len()), 1);
        }
        self.sql.push(sql);
    }

    fn clause(&self) -> String {
        self.sql.join(" AND ")
    }
}

/// The ids in the JSON array `?1`, and those of the rest of their threads.
const THREADS: &str =
    "SELECT coalesce(t.id, s.id) FROM json_each(?1) j JOIN messages s ON s.id = j.value
    LEFT JOIN messages t ON t.thread = s.thread AND t.connector IS s.connector";

pub fn with_threads(db: &Connection, ids: &[MessageId]) -> Result<Vec<MessageId>> {
    db.rows(&format!("{THREADS} GROUP BY 1"), [Json(ids)], |row| row.get(0).map(MessageId))
}

/// These messages, and those of their threads that are in the same place and no newer than `up_to`.
pub fn with_threads_in_place(
    db: &Connection,
    ids: &[MessageId],
    up_to: MessageId,
) -> Result<Vec<MessageId>> {
    let sql = format!(
        "{THREADS} AND (t.id <= ?2 OR t.id = s.id) AND t.archived = s.archived
         AND (t.snoozed IS NULL) = (s.snoozed IS NULL) GROUP BY 1"
    );
    db.rows(&sql, (Json(ids), up_to.0), |row| row.get(0).map(MessageId))
}

/// The places of up to `limit` matches: newest first, or those that are snoozed in the order of
/// waking. It reads indexes only.
pub fn find(
    db: &Connection,
    Query { filter, matches: found }: &Query,
    after: Option<Position>,
    limit: usize,
) -> Result<Vec<Position>> {
    let mut conditions = Conditions::of(filter);
    match found {
        Some(ids) if ids.len() < FEW_MATCHES => {
            conditions.and(
                "id IN (SELECT value FROM json_each(#))",
                [serde_json::json!(ids).to_string().into()],
            );
        }
        None if filter.lists_threads() => {
            let later = format!(
                "(thread IS NULL OR NOT EXISTS (SELECT 1 FROM messages INDEXED BY messages_by_thread
                  WHERE thread = m.thread AND connector IS m.connector AND (position, id) > (m.position, m.id) AND {}))",
                conditions.clause()
            );
            conditions.and(&later, []);
        }
        _ => {}
    }
    let order = if filter.place == Some(Place::Snoozed) { "-snoozed" } else { "position" };
    if let Some(Position(position, id)) = after {
        conditions.and(&format!("({order}, id) < (#, #)"), [position.into(), id.into()]);
    }
    let by_id =
        filter.thread_of.is_some() || found.as_ref().is_some_and(|ids| ids.len() < FEW_MATCHES);
    let index = if by_id { "NOT INDEXED" } else { "INDEXED BY messages_in_order" };
    let sql = format!(
        "SELECT {order}, id FROM messages m {index} WHERE {} ORDER BY {order} DESC, id DESC",
        conditions.clause()
    );
    let mut statement = db.prepare_cached(&sql)?;
    let rows = statement.query_map(params_from_iter(conditions.values), |row| {
        Ok(Position(row.get(0)?, row.get(1)?))
    })?;
    let is_found = |id: &i64| found.as_ref().is_none_or(|ids| ids.binary_search(id).is_ok());
    let rows = rows.filter(|row| row.as_ref().map_or(true, |Position(_, id)| is_found(id)));
    Ok(rows.take(limit).collect::<rusqlite::Result<_>>()?)
}

/// `read` is [`get_with_attachments`] or [`get_summary`]. Large messages make a shorter page.
pub fn page<T: Size>(
    db: &Connection,
    query: &Query,
    after: Option<Position>,
    limit: u32,
    read: fn(&Connection, MessageId) -> Result<Option<T>>,
) -> Result<Page<T>> {
    let limit = limit.max(1) as usize;
    let found = find(db, query, after, limit.saturating_add(1))?;
    let mut items = Vec::new();
    let mut bytes = 0;
    for (count, Position(_, id)) in found.iter().enumerate() {
        if count == limit || bytes >= PAGE_BYTES {
            return Ok(Page { items, next: Some(found[count - 1]) });
        }
        if let Some(item) = read(db, MessageId(*id))? {
            bytes += item.bytes();
            items.push(item);
        }
    }
    Ok(Page { items, next: None })
}

/// What rules match in a message without reading its text.
pub struct Envelope {
    pub id: MessageId,
    pub connector: Option<String>,
    pub group: Option<String>,
    pub channel: String,
    pub sender: Option<Sender>,
    pub classification: Option<Classification>,
    pub priority: Priority,
}

/// From the highest id below `before` down.
pub fn envelopes(db: &Connection, before: MessageId, limit: u32) -> Result<Vec<Envelope>> {
    let sql = format!(
        "SELECT m.id, c.name, c.group_path, m.channel, m.sender, m.classification, m.priority
         {FROM} WHERE m.id < ? AND c.removed IS NOT 1 ORDER BY m.id DESC LIMIT ?"
    );
    db.rows(&sql, (before.0, limit), |row| {
        Ok(Envelope {
            id: MessageId(row.get("id")?),
            connector: row.get("name")?,
            group: row.get("group_path")?,
            channel: row.get("channel")?,
            sender: row.json("sender")?,
            classification: row.word("classification")?,
            priority: row.get::<_, Rank>("priority")?.0,
        })
    })
}

pub fn is_empty(db: &Connection) -> Result<bool> {
    db.value("SELECT NOT EXISTS (SELECT 1 FROM messages)", [])
}

/// Finds a duplicate connector: the one that already holds over half of these dates and links.
pub fn connector_with_most(db: &Connection, links: &[(Time, String)]) -> Result<Option<String>> {
    let links: Vec<_> = links.iter().map(|(time, url)| (time.timestamp_millis(), url)).collect();
    let sql = "SELECT c.name FROM json_each(?1) wanted
               CROSS JOIN messages m ON m.position = wanted.value ->> 0 AND m.url = wanted.value ->> 1
               JOIN connectors c ON c.id = m.connector AND NOT c.removed
               GROUP BY c.id HAVING 2 * count(DISTINCT wanted.key) > json_array_length(?1)";
    db.first(sql, [Json(links)], |row| row.get(0))
}
