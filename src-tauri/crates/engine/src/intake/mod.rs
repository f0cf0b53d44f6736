//! The one way in for messages: dedup, the row, its events and its notification.

mod incidents;
mod joining;
pub(crate) mod reminders;

use std::cell::OnceCell;

use chrono::TimeDelta;
use perch_connector::{Classification, Event, Item, Priority, Time};
use perch_model::views::Noise;
use perch_model::{Arrival, Connector, MessageId, NewMessage, tag};
use perch_store::{Connection, Result, connectors, dedup, events, inbox, messages, outbox, runs};

use crate::notifications::announcements;
use crate::rules::RuleSet;

pub(crate) use incidents::{end_reminders, set_reminder};

/// While a sync goes on, its messages wait this long to share one notification.
pub const SYNC_NOTIFY_DELAY: TimeDelta = TimeDelta::seconds(10);

/// An item that is ready to be stored.
pub struct Incoming {
    row: NewMessage,
    backlog: bool,
    waiting: bool,
    mirrored: bool,
    run: Option<String>,
    incident: Option<String>,
    joins: Option<String>,
}

impl From<Item> for Incoming {
    fn from(item: Item) -> Self {
        let Item { message, events, backlog, waiting, mirrored, run, incident, joins } = item;
        let row = NewMessage::new(message, events);
        Self { row, backlog, waiting, mirrored, run, incident, joins }
    }
}

/// Stores what arrives for one connector within one transaction.
pub struct Intake<'a> {
    db: &'a Connection,
    connector: &'a Connector,
    added: Time,
    now: Time,
    /// The first sync announces nothing.
    first_sync: bool,
    announces: bool,
    noise: Noise,
    /// For messages that come without one.
    classification: Option<Classification>,
    /// Loaded on first use, because most polls bring nothing new.
    rules: OnceCell<RuleSet>,
}

impl<'a> Intake<'a> {
    pub fn new(db: &'a Connection, connector: &'a Connector, now: Time) -> Result<Self> {
        let (first_sync_done, handling) =
            connectors::first_sync_done_and_handling(db, connector.id)?;
        Ok(Self {
            db,
            connector,
            added: connector.added,
            now,
            first_sync: !first_sync_done,
            announces: false,
            noise: handling.noise.unwrap_or_default(),
            classification: handling.classification,
            rules: OnceCell::new(),
        })
    }

    fn rules(&self) -> Result<&RuleSet> {
        match self.rules.get() {
            Some(rules) => Ok(rules),
            None => RuleSet::open(self.db).map(|rules| self.rules.get_or_init(|| rules)),
        }
    }

    /// Records a dedup key, and returns whether it is new.
    pub fn add_dedup_key(&self, source: &str) -> Result<bool> {
        dedup::add(self.db, self.connector.id, source)
    }

    /// Stores an item with its events, applies the rules, and returns its id if it is new. A
    /// duplicate changes nothing.
    fn add(&mut self, item: &Incoming) -> Result<Option<MessageId>> {
        let &Incoming { row: ref message, backlog, waiting, mirrored, ref run, .. } = item;
        if !self.add_dedup_key(&message.source)? || self.join(item)? {
            return Ok(None);
        }
        let backfilled = self.first_sync && message.timestamp.is_some_and(|at| at < self.added);
        let ended = message.timestamp.unwrap_or(self.now);
        let watched = run
            .as_ref()
            .map_or(Ok(false), |run| runs::is_watched(self.db, self.connector.id, run, ended))?;
        let read = backlog || (backfilled && !waiting) || watched || self.noise == Noise::Mute;
        let classification = message.classification.or(self.classification);
        let is_spam = classification == Some(Classification::Spam);
        let is_news = !read && !self.first_sync && !waiting;
        let announce = is_news && !is_spam && self.noise == Noise::Notify;
        let arrival = Arrival { at: self.now, read, announce, mirrored, classification };
        let (id, first_event) =
            messages::insert(self.db, message, Some(self.connector.id), arrival)?;
        if !waiting {
            self.rules()?.apply(self.db, first_event, backlog || self.first_sync)?;
        }
        self.announces |= announce;
        Ok(Some(id))
    }

    /// Returns how many of them are new.
    pub fn add_all(&mut self, items: &[Incoming]) -> Result<u32> {
        items.iter().map(|item| Ok(u32::from(self.add(item)?.is_some()))).sum()
    }

    /// Takes an item that gets a notification of its own, even in the first sync, and returns its id
    /// if it is new. One that is `missed` stays unread, and neither notifies nor leaves Perch.
    fn add_reminder(mut self, item: Item, missed: bool) -> Result<Option<MessageId>> {
        self.first_sync = missed;
        self.added = Time::MIN_UTC;
        let mut item = Incoming::from(item);
        item.row.priority = Priority::Urgent;
        self.add(&item)
    }

    /// Stores an event that came without a message. It can be tied to the connector's last message.
    pub fn add_event(&mut self, event: &Event, is_about_last_message: bool) -> Result<()> {
        let message = if is_about_last_message {
            messages::latest_of(self.db, self.connector.id)?
        } else {
            None
        };
        let kind = &event.kind;
        let payload = event.payload.to_string();
        let id = events::insert(
            self.db,
            Some(self.connector.id),
            kind,
            Some(&payload),
            message,
            self.now,
        )?;
        // A rule may raise the priority of a message that is still to be announced.
        self.announces |= message.is_some();
        let rules = self.rules()?;
        let read = if rules.reads_attachments() { inbox::get_with_attachments } else { inbox::get };
        let message = message.map(|message| read(self.db, message)).transpose()?.flatten();
        let unfired =
            message.map(|message| rules.unfired_by(message, self.connector.group.clone()));
        unfired.as_ref().unwrap_or(rules).apply(self.db, id, self.first_sync)
    }

    /// Queues the notifications for all that is still to be announced. What is urgent does not wait.
    pub fn announce_within(self, wait: TimeDelta) -> Result<()> {
        match self.announces {
            true => announcements::queue(self.db, self.now, wait),
            false => outbox::bring_all_forward(self.db, tag::ARRIVALS, self.now + wait),
        }
    }
}
