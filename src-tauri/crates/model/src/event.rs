//! Events as rules see them. A firing stores a snapshot, so that it can be delivered after
//! retention has deleted the event.

use perch_connector::text::one_line;
use perch_connector::{EventSample, Priority};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::views::{StoredEvent, StoredMessage};
use crate::{EventId, INCIDENT_OPENED, INCIDENT_RESOLVED, MessageId};

/// The names that templates know, beside JSONPaths.
pub const NAMES: [&str; 11] = [
    "title",
    "content",
    "snippet",
    "url",
    "sender",
    "channel",
    "connector",
    "type",
    "timestamp",
    "priority",
    "priorityNumber",
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EventSnapshot {
    pub event: StoredEvent,
    /// The fields of its message, if the payload is not that message.
    facts: Value,
    /// Set if the payload is this message. The contents of its attachments are stored under its id.
    #[serde(skip)]
    pub message: Option<MessageId>,
}

impl EventSnapshot {
    pub fn of(logged: &LoggedEvent) -> Self {
        let LoggedEvent { event, message, .. } = logged;
        let facts = message.as_ref().filter(|_| event.kind != MESSAGE_RECEIVED).map(|message| {
            json!({"title": message.title, "content": message.content, "url": message.url,
                "sender": message.sender, "channel": message.channel, "priority": message.priority})
        });
        Self {
            event: event.clone(),
            facts: facts.unwrap_or_default(),
            message: logged.payload_message,
        }
    }

    /// For checking a template.
    pub fn blank() -> Self {
        let event = StoredEvent {
            kind: String::new(),
            payload: Value::Null,
            connector: None,
            timestamp: Default::default(),
        };
        Self { event, facts: Value::Null, message: None }
    }

    /// For trying a rule that has matched nothing yet.
    pub fn sample() -> Self {
        let payload = json!({"title": "A test from Perch", "content": "This rule works.", "channel": "perch",
            "url": "https://example.org/", "sender": {"id": "perch", "name": "Perch"}});
        let kind = MESSAGE_RECEIVED.into();
        Self { event: StoredEvent { kind, payload, ..Self::blank().event }, ..Self::blank() }
    }

    /// A made-up event of a connector with this name.
    pub fn of_sample(sample: &EventSample, connector: Option<String>) -> Self {
        let EventSample { event, title, content, .. } = sample.clone();
        let priority = match &*event.kind {
            INCIDENT_OPENED => Priority::Urgent,
            INCIDENT_RESOLVED | WATCH_FINISHED => Priority::High,
            _ => Priority::Normal,
        };
        let facts = json!({"title": title, "content": content, "priority": priority});
        let event = StoredEvent {
            kind: event.kind,
            payload: event.payload,
            connector,
            ..Self::blank().event
        };
        Self { event, facts, message: None }
    }

    /// The value of one of [`NAMES`]: from the message if there is one, or else from the payload.
    pub fn fact(&self, name: &str) -> Value {
        let value = self.facts.get(name).unwrap_or(&self.event.payload[name]);
        match name {
            "connector" => json!(self.event.connector),
            "type" => json!(self.event.kind),
            "timestamp" => json!(self.event.timestamp),
            "snippet" => json!(one_line(self.fact("content").as_str().unwrap_or_default(), 300)),
            "priority" => json!(self.priority()),
            "priorityNumber" => json!(self.priority() as u8 + 3),
            "sender" => value.get("name").unwrap_or(value).clone(),
            _ => value.clone(),
        }
    }

    /// An event that came without a message is of normal priority.
    fn priority(&self) -> Priority {
        let message =
            if self.event.kind == MESSAGE_RECEIVED { &self.event.payload } else { &self.facts };
        Priority::deserialize(&message["priority"]).unwrap_or_default()
    }

    pub fn title(&self) -> String {
        let titles = [self.fact("title"), self.event.payload["name"].clone()];
        one_line(titles.iter().find_map(Value::as_str).unwrap_or(&self.event.kind), 200)
    }
}

pub const MESSAGE_RECEIVED: &str = "message.received";
pub const WATCH_FINISHED: &str = "watch.finished";

pub struct LoggedEvent {
    /// The path of its connector's group.
    pub group: Option<String>,
    pub id: EventId,
    pub event: StoredEvent,
    /// The message that it came with, without the contents of its attachments.
    pub message: Option<StoredMessage>,
    /// Set if the payload is that message.
    pub payload_message: Option<MessageId>,
}

impl LoggedEvent {
    /// The event that this message's arrival raised, made anew. It is not in the log.
    pub fn received(message: StoredMessage, group: Option<String>) -> Self {
        let event = StoredEvent {
            kind: MESSAGE_RECEIVED.into(),
            connector: message.connector.clone(),
            payload: serde_json::json!(message),
            timestamp: message.timestamp,
        };
        let payload_message = Some(MessageId(message.id));
        Self { id: EventId(0), group, event, message: Some(message), payload_message }
    }
}
