//! The one way in for messages: dedup, limits, the row, its events and its notification.

use chrono::TimeDelta;
use perch_connector::text::one_line;
use perch_connector::{Item, Message, Time, Values};
use rusqlite::{Connection, params};

use super::columns::{Json, Millis, Sql, Word};
use super::{Result, connectors, events, outbox};
use crate::outbox::Act;

/// While a sync goes on, its messages wait this long to share one notification.
pub const GATHER: TimeDelta = TimeDelta::seconds(10);
const CONTENT_LIMIT: usize = 1024 * 1024;
const ATTACHMENT_LIMIT: usize = 25 * 1024 * 1024;
const CUT_MARK: &str = "\n\n[Cut: the message is longer than the limit of 1 MiB.]";

/// Stores what arrives for one connector within one transaction.
pub struct Intake<'a> {
    db: &'a Connection,
    connector: i64,
    added: Time,
    now: Time,
    /// The first sync announces nothing.
    first_sync: bool,
    announces: bool,
}

impl<'a> Intake<'a> {
    pub fn new(db: &'a Connection, connector: &connectors::Connector, now: Time) -> Result<Self> {
        let first_sync = !connectors::is_primed(db, connector.id)?;
        Ok(Self {
            db,
            connector: connector.id,
            added: connector.added,
            now,
            first_sync,
            announces: false,
        })
    }

    /// Records a dedup key, and says whether it is new.
    pub fn remember(&self, source: &str) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO delivered VALUES (?, ?)";
        Ok(self.db.run(sql, (self.connector, source))? > 0)
    }

    /// Says whether the item is new. A duplicate leaves no trace.
    pub fn take(&mut self, Item { message, events, backlog }: Item) -> Result<bool> {
        if !self.remember(&message.source)? {
            return Ok(false);
        }
        let backfilled = self.first_sync && message.timestamp.is_some_and(|at| at < self.added);
        let read = backlog || backfilled;
        let announce = !read && !self.first_sync;
        let connector = Some(self.connector);
        let id = insert(self.db, connector, message, Arrival { at: self.now, read, announce })?;
        for event in &events {
            events::insert(self.db, connector, event, Some(id), self.now)?;
        }
        self.announces |= announce;
        Ok(true)
    }

    /// Queues one notification for all that is still to be announced.
    pub fn announce_within(self, wait: TimeDelta) -> Result<()> {
        let tag = format!("arrivals:{}", self.connector);
        let due = self.now + wait;
        if !self.announces {
            return outbox::hasten(self.db, &tag, due);
        }
        // A stream that never pauses must not put its notification off for ever.
        let earlier = outbox::due_of(self.db, &tag)?.filter(|earlier| *earlier > self.now);
        outbox::put(
            self.db,
            &tag,
            &Act::Arrivals { connector: self.connector },
            earlier.unwrap_or(due).min(due),
        )
    }
}

pub struct Arrival {
    pub at: Time,
    pub read: bool,
    pub announce: bool,
}

/// Stores a message that has passed dedup, with its `message.received` event.
pub fn insert(
    db: &Connection,
    connector: Option<i64>,
    mut message: Message,
    arrival: Arrival,
) -> Result<i64> {
    apply_limits(&mut message);
    let Arrival { at, read, announce } = arrival;
    // Outside the years that RFC 3339 can write, a date is an error.
    let plausible = |time: &Time| (0..=9999).contains(&chrono::Datelike::year(time));
    let timestamp = message.timestamp.filter(plausible).unwrap_or(at);
    let lines = message.title.iter().map(String::as_str).chain(message.content.lines());
    let title =
        lines.map(|line| one_line(line, 1000)).find(|line| !line.is_empty()).unwrap_or_default();
    let body = message.content.trim_start();
    let snippet = one_line(body.strip_prefix(&title).unwrap_or(body), 160);
    let in_metadata = || message.metadata.as_ref()?.get("url")?.as_str();
    db.run(
        "INSERT INTO messages (connector, read, announce, received, timestamp, position, channel,
             thread, classification, title, snippet, url, sender, source, metadata, content, attachments)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            connector,
            read,
            announce,
            Millis(at),
            Millis(timestamp),
            Millis(timestamp.min(at)),
            message.channel,
            message.thread_id,
            message.classification.map(Word),
            title,
            snippet,
            message.url.as_deref().or_else(in_metadata),
            message.sender.as_ref().map(Json),
            message.source,
            message.metadata.as_ref().map(Json),
            message.content,
            Some(&message.attachments).filter(|all| !all.is_empty()).map(Json),
        ],
    )?;
    let id = db.last_insert_rowid();
    events::insert_received(db, connector, id, at)?;
    Ok(id)
}

fn apply_limits(message: &mut Message) {
    if message.content.len() > CONTENT_LIMIT {
        let end = message.content.floor_char_boundary(CONTENT_LIMIT - CUT_MARK.len());
        message.content.replace_range(end.., CUT_MARK);
        message.metadata.get_or_insert_with(Values::new).insert("cut".into(), true.into());
    }
    for attachment in &mut message.attachments {
        attachment
            .content
            .take_if(|base64| base64.trim_end_matches('=').len() * 3 / 4 > ATTACHMENT_LIMIT);
    }
}
