//! Rules as the API takes and shows them. A rule is also stored in this form, less its secrets.

use std::collections::BTreeMap;

use perch_connector::{Classification, Priority, Time, Values};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Marks, MessageSummary, StoredEvent};
use crate::Endpoint;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    #[serde(default)]
    pub when: When,
    pub then: Vec<Action>,
}

/// Every condition that is set must hold. Text is compared without regard to case.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct When {
    /// `*` stands for any text. Without it, `message.received`.
    pub event: Option<String>,
    /// May hold `*`.
    pub connector: Option<String>,
    /// The path of the connector's group, or of a group above that. May hold `*`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// May hold `*`.
    pub channel: Option<String>,
    /// The sender's name or id. May hold `*`.
    pub sender: Option<String>,
    pub classification: Option<Classification>,
    /// Exactly this priority.
    pub priority: Option<Priority>,
    /// Occurs in the title or content. Accents are ignored.
    pub text: Option<String>,
    /// JSONPaths in the payload, and the values that they must have.
    #[serde(rename = "where")]
    #[ts(type = "Record<string, JsonValue>", optional)]
    pub fields: Option<Values>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ActionKind {
    #[default]
    Notify,
    Mute,
    #[serde(alias = "mark_read", alias = "mark-read", alias = "mark read", alias = "read")]
    MarkRead,
    Star,
    Classify,
    #[serde(alias = "prioritise")]
    Prioritize,
    Webhook,
    Command,
}

/// Templates may hold `{{title}}`, `{{content}}`, `{{snippet}}` (its start), `{{url}}`, `{{sender}}`,
/// `{{channel}}`, `{{connector}}`, `{{type}}`, `{{timestamp}}`, `{{priority}}`, `{{priorityNumber}}`
/// (3, 4 or 5, as ntfy counts), or a JSONPath in the payload: `{{$.repo}}`.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Action {
    pub action: ActionKind,
    /// `notify`: a template.
    pub title: Option<String>,
    /// `notify` and `webhook`: a template. A webhook without one gets the event's JSON.
    pub body: Option<String>,
    /// `classify`.
    #[serde(alias = "as")]
    pub classification: Option<Classification>,
    /// `prioritize`.
    pub priority: Option<Priority>,
    /// `webhook`. A `private` one is null once saved. Sending null keeps the saved one.
    pub url: Option<String>,
    /// `webhook`: keeps the URL in the keyring.
    pub private: Option<bool>,
    /// `webhook`: templates by header name.
    #[ts(type = "Record<string, string>", optional)]
    pub headers: Option<BTreeMap<String, String>>,
    /// `webhook`: the header that carries the secret, `authorization` by default.
    pub header: Option<String>,
    /// `webhook`: goes to the keyring, and is null once saved. Sending null keeps the saved one,
    /// and an empty text removes it.
    pub secret: Option<String>,
    /// `webhook`: the variable that holds the secret instead.
    pub secret_env: Option<String>,
    /// `webhook`: set by Perch, and to be handed back as it came.
    pub saved: Option<Endpoint>,
    /// `command`: the program and its arguments, as they are. It gets the event on standard input.
    pub argv: Option<Vec<String>>,
    /// `command`: where it runs, by default the home folder.
    pub folder: Option<String>,
    /// `webhook` and `command`: seconds, 30 by default.
    #[serde(default, deserialize_with = "super::lenient::number")]
    pub timeout: Option<u32>,
}

impl std::fmt::Debug for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Action({:?}, …)", self.action)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RuleView {
    pub id: i64,
    pub rule: Rule,
    pub enabled: bool,
    pub last_fired: Option<Time>,
    /// The latest error, while any of its actions is failing.
    pub failing: Option<String>,
    /// How many deliveries it still owes. Turning it off gives them up.
    #[serde(default)]
    pub owed: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Matches {
    /// How many recent events were looked at.
    pub examined: u32,
    pub matched: u32,
    /// The newest few.
    pub events: Vec<MatchedEvent>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct StoredMatches {
    /// How many stored messages were looked at, from the newest back. A condition on text or on
    /// fields looks at fewer than all.
    pub examined: u32,
    pub matched: u32,
    /// The newest few.
    pub messages: Vec<MessageSummary>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct AppliedRule {
    pub matched: u32,
    /// The earlier marks of the messages that it changed, for `restoreMarks`.
    pub marks: Vec<Marks>,
}

/// An event that can happen, with a made-up example.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct EventExample {
    /// "A site goes down or is back"
    pub label: String,
    /// The name of the plugin that raises it. Null for Perch's own events.
    pub plugin: Option<String>,
    pub event: StoredEvent,
    pub title: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct MatchedEvent {
    pub event: StoredEvent,
    pub title: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FiringState {
    Done,
    Pending,
    /// Perch keeps trying.
    Failing,
    /// Given up, because its rule was changed or turned off.
    Dropped,
}

/// One action of one rule, for one event.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Firing {
    pub id: i64,
    pub rule_id: i64,
    pub rule: String,
    pub action: ActionKind,
    pub at: Time,
    /// What the event was about.
    pub title: String,
    pub state: FiringState,
    pub attempts: u32,
    pub error: Option<String>,
}
