//! What arrives: messages for the inbox, and events for rules.

use perch_ports::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Values;

/// One thing that arrived. All of its text is plain text, except `rich`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    /// The dedup key within its connector: `svc:type:id` delivers once, `svc:type:id:updatedAt` on
    /// each edit, `svc:type:id:vN` on each version.
    pub source: String,
    pub channel: String,
    pub content: String,
    /// The body as it came, for the reader. Without it the reader shows `content`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rich: Option<RichText>,
    /// Defaults to the first line of `content`.
    pub title: Option<String>,
    /// Defaults to `metadata.url`.
    pub url: Option<String>,
    pub sender: Option<Sender>,
    pub metadata: Option<Values>,
    /// Groups messages in the inbox.
    pub thread_id: Option<String>,
    pub classification: Option<Classification>,
    /// Defaults to `metadata.priority` if that is `high` or `urgent`, and otherwise to normal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
    /// Defaults to the time of arrival.
    pub timestamp: Option<Time>,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
}

/// Markup from outside. It is stored as it came, and made safe when it is read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RichText {
    pub format: Markup,
    pub text: String,
    /// What its relative links start from. Defaults to the message's `url`.
    pub base: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Markup {
    Html,
    /// As forges write it: CommonMark with tables, task lists and struck-out text.
    Markdown,
}

impl RichText {
    pub fn html(text: impl Into<String>) -> Self {
        Self { format: Markup::Html, text: text.into(), base: None }
    }

    pub fn markdown(text: impl Into<String>) -> Self {
        Self { format: Markup::Markdown, text: text.into(), base: None }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Sender {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub avatar_url: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Classification {
    Personal,
    Work,
    Automated,
    Spam,
}

/// How much a message matters, from least to most.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    /// Several share one quiet notification.
    #[default]
    Normal,
    /// Someone wants something of the user. It gets its own notification, unless many come at once.
    High,
    /// It always gets its own notification, before all others.
    Urgent,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub name: String,
    pub mime_type: String,
    /// Base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub content: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub url: Option<String>,
}

impl Attachment {
    /// In bytes. A larger one is listed, and not stored.
    pub const LIMIT: usize = 25 * 1024 * 1024;
}

/// A typed fact, such as `github.issue_updated`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub kind: String,
    pub payload: Value,
}

impl Event {
    pub fn new(kind: impl Into<String>, payload: Value) -> Self {
        Self { kind: kind.into(), payload }
    }
}
