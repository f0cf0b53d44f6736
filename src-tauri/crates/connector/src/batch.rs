//! The result of one poll step. The engine commits all of it in one transaction, or none.

use std::convert::Infallible;

use perch_ports::Time;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Event, Incident, Message, Reminder};

#[derive(Debug, Clone)]
pub struct Batch<C> {
    /// Stored in this order. Duplicates are fine: the engine drops them.
    pub items: Vec<Item>,
    /// Sources to remember as delivered without storing a message: items that the server renamed.
    pub known: Vec<String>,
    /// Takes the place of the connector's earlier reminders. `None` leaves them as they are.
    pub agenda: Option<Vec<Reminder>>,
    /// Goes with `agenda`: events that get no reminder, because they began before Perch looked.
    pub under_way: Vec<Reminder>,
    /// All that is wrong now. An open incident that is missing here is resolved, so a step that
    /// cannot see everything gives `None`, which leaves them as they are.
    pub incidents: Option<Vec<Incident>>,
    pub cursor: C,
    pub next: Next,
    /// Used with [`Next::More`] when everything readable has been read, and the next step will only
    /// report a failure. It ends the first sync. Otherwise one missing list would keep the first
    /// sync from ever ending, and the other lists would never notify.
    pub caught_up: bool,
    /// Stays in place until a sync ends without it.
    pub warning: Option<Warning>,
    /// Shown beside the status until the next sync ends.
    pub remark: Option<Remark>,
    /// The service was not contacted, so this success says nothing about it.
    pub unchecked: bool,
    /// What the source calls itself, such as a feed's title. Offered as a new connector's name.
    pub title: Option<String>,
}

impl<C> Batch<C> {
    pub fn new(items: Vec<Item>, cursor: C) -> Self {
        Self {
            items,
            known: Vec::new(),
            agenda: None,
            under_way: Vec::new(),
            incidents: None,
            cursor,
            next: Next::Interval,
            caught_up: false,
            warning: None,
            remark: None,
            unchecked: false,
            title: None,
        }
    }

    pub fn map_cursor<D>(self, convert: impl FnOnce(C) -> D) -> Batch<D> {
        let Ok(batch) = self.try_map_cursor(|cursor| Ok::<_, Infallible>(convert(cursor)));
        batch
    }

    pub(crate) fn try_map_cursor<D, E>(
        self,
        convert: impl FnOnce(C) -> Result<D, E>,
    ) -> Result<Batch<D>, E> {
        let Self {
            items,
            known,
            agenda,
            under_way,
            incidents,
            cursor,
            next,
            caught_up,
            warning,
            remark,
            unchecked,
            title,
        } = self;
        Ok(Batch {
            items,
            known,
            agenda,
            under_way,
            incidents,
            cursor: convert(cursor)?,
            next,
            caught_up,
            warning,
            remark,
            unchecked,
            title,
        })
    }
}

/// A message with the events that it raises. They travel together so that a duplicate raises none.
#[derive(Debug, Clone)]
pub struct Item {
    pub message: Message,
    pub events: Vec<Event>,
    /// It was there before Perch began to look: stored as read, and never announced.
    pub backlog: bool,
    /// It was there before Perch began to look, and the user has yet to read it: stored as unread,
    /// with no notification and no rule.
    pub waiting: bool,
    /// Its service has a read mark for it: see [`crate::Mirror`].
    pub mirrored: bool,
    /// The id of the run whose end this item reports. If a watch already reports that end, the item
    /// is stored as read.
    pub run: Option<String>,
    /// The key of the incident that this item is about. It joins that incident's thread. If the
    /// incident opens or ends in this batch, the last such item tells of that, in place of a
    /// message from the engine.
    pub incident: Option<String>,
    /// The source of an earlier item that tells of the same thing. If that is still stored, this
    /// item raises its events on that message, and gets no row or notification of its own.
    pub joins: Option<String>,
}

impl Item {
    /// How many `waiting` items a list or a folder gives at most.
    pub const WAITING_LIMIT: usize = 200;

    pub fn new(message: Message, event: Event) -> Self {
        Self { events: vec![event], ..message.into() }
    }

    #[must_use]
    pub fn backlog(self, backlog: bool) -> Self {
        Self { backlog, ..self }
    }
}

impl From<Message> for Item {
    fn from(message: Message) -> Self {
        let events = Vec::new();
        Self {
            message,
            events,
            backlog: false,
            waiting: false,
            mirrored: false,
            run: None,
            incident: None,
            joins: None,
        }
    }
}

/// When to take the next step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// The sync is complete.
    Interval,
    /// There are more pages: step again at once, with this batch's cursor.
    More,
    /// Complete, and the server asks for no poll before this. "Sync now" may pass it.
    NotBefore(Time),
}

/// Something that works today and needs the user soon, such as a token about to expire.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Warning {
    /// The user is notified once for each distinct text, so it must not change from poll to poll.
    pub message: String,
    pub field: Option<String>,
}

/// How the thing that a connector watches is doing, such as "Up". Unlike a [`Warning`], it raises
/// no notification.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub text: String,
    pub is_bad: bool,
}

impl Remark {
    pub fn new(text: impl Into<String>, is_bad: bool) -> Self {
        Self { text: text.into(), is_bad }
    }
}
