//! The one way in for messages: dedup, limits, the row, its events and its notification.

use chrono::TimeDelta;
use perch_connector::text::one_line;
use perch_connector::{Classification, Event, Item, Message, Time, Values};
use rusqlite::{Connection, params};

use super::columns::{Json, Millis, Sql, Word};
use super::{Result, connectors, events, outbox, runs};
use crate::api::Noise;
use crate::outbox::{ARRIVALS, Act};
use crate::rules::Book;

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
    noise: Noise,
    rules: Book,
}

impl<'a> Intake<'a> {
    pub fn new(db: &'a Connection, connector: &connectors::Connector, now: Time) -> Result<Self> {
        let (primed, noise) = connectors::manner(db, connector.id)?;
        let (first_sync, rules) = (!primed, Book::open(db)?);
        Ok(Self {
            db,
            connector: connector.id,
            added: connector.added,
            now,
            first_sync,
            announces: false,
            noise,
            rules,
        })
    }

    /// Records a dedup key, and says whether it is new.
    pub fn remember(&self, source: &str) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO delivered VALUES (?, ?)";
        Ok(self.db.run(sql, (self.connector, source))? > 0)
    }

    /// Says whether the item is new. A duplicate leaves no trace.
    pub fn take(&mut self, Item { message, events, backlog, mirrored, run }: Item) -> Result<bool> {
        if !self.remember(&message.source)? {
            return Ok(false);
        }
        let backfilled = self.first_sync && message.timestamp.is_some_and(|at| at < self.added);
        let ended = message.timestamp.unwrap_or(self.now);
        let watched =
            run.map_or(Ok(false), |run| runs::is_watched(self.db, self.connector, &run, ended))?;
        let read = backlog || backfilled || watched || self.noise == Noise::Mute;
        let is_spam = message.classification == Some(Classification::Spam);
        let announce = !read && !self.first_sync && !is_spam && self.noise == Noise::Notify;
        let arrival = Arrival { at: self.now, read, announce, mirrored };
        let first_event = insert(self.db, Some(self.connector), message, &events, arrival)?;
        self.rules.apply(self.db, first_event, backlog || self.first_sync)?;
        self.announces |= announce;
        Ok(true)
    }

    /// Takes an item that gets a notification of its own, even in the first sync. One that is
    /// `missed` stays unread, and neither notifies nor leaves Perch.
    pub fn take_reminder(mut self, item: Item, missed: bool) -> Result<Taken> {
        (self.first_sync, self.added) = (missed, Time::MIN_UTC);
        let is_new = self.take(item)?;
        // Rules have had their say by now.
        let sql = "UPDATE messages SET announce = 0 WHERE announce AND id = (SELECT max(id) FROM messages) RETURNING id";
        let to_announce = if is_new { self.db.first(sql, [], |row| row.get(0))? } else { None };
        Ok(Taken { is_new, to_announce })
    }

    /// Stores an event that comes on its own. With `follows`, it is about the connector's last message.
    pub fn raise(&self, event: &Event, follows: bool) -> Result<()> {
        let last = "SELECT max(id) FROM messages WHERE connector = ?";
        let message = if follows { self.db.value(last, [self.connector])? } else { None };
        let id = events::insert(self.db, Some(self.connector), event, message, self.now)?;
        let message =
            message.map(|message| super::inbox::get(self.db, message)).transpose()?.flatten();
        let unfired = message.map(|message| self.rules.unfired_by(&message));
        unfired.as_ref().unwrap_or(&self.rules).apply(self.db, id, self.first_sync)
    }

    /// Queues one notification for all that is still to be announced.
    pub fn announce_within(self, wait: TimeDelta) -> Result<()> {
        let due = self.now + wait;
        if !self.announces {
            return outbox::hasten(self.db, ARRIVALS, due);
        }
        // One that is due sooner covers these too, so a stream that never pauses cannot put it off.
        match outbox::due_of(self.db, ARRIVALS)? {
            Some(sooner) if sooner <= due => Ok(()),
            _ => outbox::put(self.db, ARRIVALS, &Act::Arrivals, due),
        }
    }
}

pub struct Taken {
    pub is_new: bool,
    /// The message, unless its connector or a rule keeps it quiet.
    pub to_announce: Option<i64>,
}

pub struct Arrival {
    pub at: Time,
    pub read: bool,
    pub announce: bool,
    pub mirrored: bool,
}

/// Stores a message that has passed dedup, with `message.received` and its other events. Gives the
/// id of the first event.
pub fn insert(
    db: &Connection,
    connector: Option<i64>,
    mut message: Message,
    events: &[Event],
    arrival: Arrival,
) -> Result<i64> {
    apply_limits(&mut message);
    let Arrival { at, read, announce, mirrored } = arrival;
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
        "INSERT INTO messages (connector, read, announce, mirrored, received, timestamp, position, channel,
             thread, classification, title, snippet, url, sender, source, metadata, content, attachments)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            connector,
            read,
            announce, mirrored, Millis(at),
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
    let first = events::insert_received(db, connector, id, at)?;
    for event in events {
        events::insert(db, connector, event, Some(id), at)?;
    }
    Ok(first)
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
