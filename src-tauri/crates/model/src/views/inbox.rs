//! Messages and events as the API takes and shows them.

use perch_connector::{Attachment, Classification, Priority, Sender, ServiceAction, Time, Values};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// Every condition that is set must hold.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct MessageFilter {
    pub place: Option<Place>,
    pub connector: Option<String>,
    /// The path of a group. It includes the groups within it.
    pub group: Option<String>,
    pub channel: Option<String>,
    pub classification: Option<Classification>,
    /// This priority or a higher one.
    pub priority: Option<Priority>,
    pub unread: Option<bool>,
    pub starred: Option<bool>,
    /// The thread of the message with this id.
    pub thread_of: Option<i64>,
    /// Words as typed, in any script. Case and accents are ignored.
    pub search: Option<String>,
    /// Lists each thread once, by its latest message that matches. A search lists every match.
    pub threads: Option<bool>,
    /// No higher id than this, which leaves out what has arrived since.
    pub up_to: Option<i64>,
}

impl MessageFilter {
    /// The words to search for, unless they are blank.
    pub fn words(&self) -> Option<&str> {
        self.search.as_deref().filter(|typed| !typed.trim().is_empty())
    }

    /// Whether each row of its list stands for a thread.
    pub fn lists_threads(&self) -> bool {
        self.threads == Some(true) && self.words().is_none()
    }
}

/// Where a message is. It is always in exactly one place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Inbox,
    Archive,
    Snoozed,
}

/// A place in a list, to be handed back as it came.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
pub struct Position(pub i64, pub i64);

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Null on the last page.
    pub next: Option<Position>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessageSummary {
    pub id: i64,
    /// Null for the end of a watched command.
    pub connector: Option<String>,
    pub channel: String,
    pub title: String,
    /// The start of the content, on one line.
    pub snippet: String,
    pub sender: Option<String>,
    pub url: Option<String>,
    pub timestamp: Time,
    pub read: bool,
    pub starred: bool,
    pub archived: bool,
    pub snoozed_until: Option<Time>,
    pub classification: Option<Classification>,
    #[serde(default)]
    pub priority: Priority,
    pub has_attachments: bool,
    /// The messages in its thread, itself included.
    pub thread_size: u32,
    pub thread_unread: u32,
    /// It has a star, or another message of its thread has.
    #[serde(default)]
    pub thread_starred: bool,
    /// What lists are ordered by: its time, or its arrival if that is earlier, or the end of its
    /// last snooze.
    #[serde(default)]
    pub listed_at: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StoredMessage {
    pub id: i64,
    /// Null for the end of a watched command.
    pub connector: Option<String>,
    pub source: String,
    pub channel: String,
    pub title: String,
    /// Plain text.
    pub content: String,
    pub url: Option<String>,
    pub sender: Option<Sender>,
    #[ts(type = "Record<string, JsonValue> | null")]
    pub metadata: Option<Values>,
    pub thread_id: Option<String>,
    pub classification: Option<Classification>,
    #[serde(default)]
    pub priority: Priority,
    pub timestamp: Time,
    /// One with neither `content` nor `url` was too large to keep.
    pub attachments: Vec<Attachment>,
    pub read: bool,
    pub starred: bool,
    pub archived: bool,
    pub snoozed_until: Option<Time>,
}

/// A message whose attachments have no `content`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OpenedMessage {
    #[serde(flatten)]
    pub message: StoredMessage,
    /// In bytes, for each attachment. Null for one whose content is not stored.
    pub attachment_sizes: Vec<Option<u32>>,
    /// Its body, made safe. Null if it came as plain text, or cannot be laid out.
    #[serde(default)]
    pub html: Option<String>,
    /// Why `html` is null although it came with markup.
    #[serde(default)]
    pub notice: Option<String>,
    /// Its remote pictures are to be fetched only when the user asks.
    #[serde(default)]
    pub pictures_on_request: bool,
    /// What `actOnMessage` can do to it.
    #[serde(default)]
    pub service_actions: Vec<ServiceAction>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RichMessage {
    #[serde(flatten)]
    pub message: StoredMessage,
    /// Its body, made safe. Null if it came as plain text, or cannot be laid out.
    pub html: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Selection {
    Messages(Vec<i64>),
    /// These messages and the rest of their threads.
    Threads(Vec<i64>),
    Matching(MessageFilter),
    Rows(Rows),
}

/// Rows of a list, as the user selected them. A thread's row stands for those of its messages that
/// are in the same place. A star or "unread" goes on the row's own message, and a star comes off
/// the whole thread.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Rows {
    pub filter: MessageFilter,
    /// Null for all rows.
    pub ids: Option<Vec<i64>>,
    #[serde(default)]
    pub except: Vec<i64>,
    /// The overview's `newestMessage` when they were selected. What arrived later is not touched.
    /// Without `ids`, neither is a thread that has had a reply since.
    pub up_to: i64,
}

impl Default for Selection {
    fn default() -> Self {
        Self::Messages(Vec::new())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    #[default]
    Read,
    /// Also brings it back to the inbox.
    Unread,
    Star,
    Unstar,
    /// Also marks it read.
    Archive,
    /// Out of the archive, or back early from a snooze.
    ToInbox,
    /// Hides it until this time. It then comes back unread, at the top, with a notification.
    /// Of a thread that comes back together, only the newest message is unread.
    Snooze(Time),
    Classify(Option<Classification>),
}

/// All that a [`Change`] can alter in a message, to be handed back for undo.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    pub id: i64,
    pub read: bool,
    pub starred: bool,
    pub archived: bool,
    pub snoozed_until: Option<Time>,
    pub classification: Option<Classification>,
    /// Set only where a rule has changed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub priority: Option<Priority>,
}

/// The ways to narrow the inbox, with their unread counts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Facets {
    /// By connector, then by name.
    pub channels: Vec<ChannelCount>,
    /// Only those with unread messages.
    pub classifications: Vec<(Classification, u32)>,
    /// Unread messages of high or urgent priority.
    #[serde(default)]
    pub important: u32,
    pub starred: u32,
    pub snoozed: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChannelCount {
    pub connector: String,
    pub channel: String,
    pub unread: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct StoredEvent {
    #[serde(rename = "type")]
    pub kind: String,
    pub payload: Value,
    pub connector: Option<String>,
    pub timestamp: Time,
}
