//! The parameters of a plugin's requests. An error in them names the field.

use std::ops::Deref;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use perch_connector::installed::{ClickTarget, Level, Notice};
use perch_connector::text::one_line;
use perch_connector::text::unquoted;
use perch_connector::{Attachment, Classification, Event, Failure, Message, Secret, Sender};
use perch_connector::{Incident, Priority, Time, Values};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::connection::RpcError;

const NAME_LIMIT: usize = 4096;

pub fn parse<T: DeserializeOwned>(params: &str) -> Result<T, RpcError> {
    // Tracking the path costs time, so it is done only to explain a fault.
    serde_json::from_str(params).or_else(|_| {
        let mut reader = serde_json::Deserializer::from_str(params);
        serde_path_to_error::deserialize(&mut reader).map_err(|error| {
            let path = one_line(&error.path().to_string(), 200);
            let cause = error.inner().to_string();
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            // The value that was found may be a secret, or megabytes long.
            let cause = match cause.rsplit_once(", expected ") {
                Some((_, wanted)) => format!("expected {wanted}"),
                None => cause.to_owned(),
            };
            let field = if path == "." { "params" } else { &path };
            RpcError { code: -32602, message: format!("{field}: {cause}."), stack: None }
        })
    })
}

/// Text that identifies something, and so is neither blank nor huge.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.len() {
            _ if text.trim().is_empty() => Err("it must not be empty".into()),
            ..=NAME_LIMIT => Ok(Self(text)),
            _ => Err(format!("it is longer than the limit of {NAME_LIMIT} bytes")),
        }
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.0
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Services give numbers as ids, and JavaScript passes them on as they are.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Id(String);

impl TryFrom<Value> for Id {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err("expected a string"),
        }
    }
}

/// ISO 8601, which Hivemind asks for, is wider than RFC 3339. A time without a zone is UTC.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Timestamp(Time);

impl TryFrom<String> for Timestamp {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim();
        let zoned =
            text.parse::<Time>().or_else(|_| DateTime::parse_from_rfc2822(text).map(Time::from));
        let day = || text.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN));
        let bare = || text.replacen(' ', "T", 1).parse::<NaiveDateTime>().or_else(|_| day());
        let time = zoned.or_else(|_| bare().map(|time| time.and_utc()));
        time.map(Self).map_err(|_| "expected a time such as 2026-01-31T09:30:00Z")
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Base64(String);

impl TryFrom<String> for Base64 {
    type Error = &'static str;

    fn try_from(mut text: String) -> Result<Self, Self::Error> {
        text.retain(|c| !c.is_ascii_whitespace());
        from_base64(&text).map(|_| Self(text)).ok_or("expected base64")
    }
}

pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD_NO_PAD.decode(text.trim_end_matches('=')).ok()
}

#[derive(Deserialize)]
pub struct EmitMessage {
    pub message: MessageParams,
}

#[derive(Deserialize)]
pub struct Batch {
    pub messages: Vec<MessageParams>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a message")]
pub struct MessageParams {
    source: Name,
    channel: Name,
    content: String,
    title: Option<String>,
    url: Option<String>,
    sender: Option<SenderParams>,
    metadata: Option<Values>,
    thread_id: Option<Id>,
    classification: Option<Classification>,
    /// Any JSON, because plugins sent fields of their own under this name before it had a meaning.
    #[serde(default)]
    priority: Value,
    /// Any JSON, for the same reason.
    #[serde(default)]
    html: Value,
    timestamp: Option<Timestamp>,
    attachments: Option<Vec<AttachmentParams>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with id and name")]
struct SenderParams {
    id: Option<Id>,
    name: Option<String>,
    avatar_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with name and mimeType")]
struct AttachmentParams {
    name: String,
    mime_type: String,
    content: Option<Base64>,
    url: Option<String>,
}

impl From<MessageParams> for Message {
    fn from(sent: MessageParams) -> Self {
        let sender = |SenderParams { id, name, avatar_url }| {
            let id = id.map(|id| id.0).unwrap_or_default();
            Sender { name: name.unwrap_or_else(|| id.clone()), id, avatar_url }
        };
        let attachment = |AttachmentParams { name, mime_type, content, url }| Attachment {
            name,
            mime_type,
            content: content.map(|content| content.0),
            url,
        };
        Self {
            source: sent.source.0,
            channel: sent.channel.0,
            content: sent.content,
            rich: sent.html.as_str().map(perch_connector::RichText::html),
            title: sent.title,
            url: sent.url,
            sender: sent.sender.map(sender),
            metadata: sent.metadata,
            thread_id: sent.thread_id.map(|id| id.0),
            classification: sent.classification,
            priority: Priority::deserialize(sent.priority).ok(),
            timestamp: sent.timestamp.map(|time| time.0),
            attachments: sent.attachments.into_iter().flatten().map(attachment).collect(),
        }
    }
}

#[derive(Deserialize)]
pub struct ReportIncidents {
    incidents: Vec<IncidentParams>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with key and title")]
struct IncidentParams {
    key: Name,
    title: Name,
    detail: Option<String>,
    url: Option<String>,
    since: Option<Timestamp>,
}

impl TryFrom<ReportIncidents> for Vec<Incident> {
    type Error = RpcError;

    fn try_from(ReportIncidents { incidents }: ReportIncidents) -> Result<Self, RpcError> {
        if incidents.len() > Incident::LIMIT {
            let message =
                format!("incidents: there are more than the limit of {}.", Incident::LIMIT);
            return Err(RpcError { code: -32602, message, stack: None });
        }
        let incident = |IncidentParams { key, title, detail, url, since }| Incident {
            key: key.0,
            title: title.0,
            detail: detail.unwrap_or_default(),
            url,
            since: since.map(|time| time.0),
        };
        Ok(incidents.into_iter().map(incident).collect())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EmitEvent {
    event_type: Name,
    #[serde(default)]
    payload: Value,
}

impl From<EmitEvent> for Event {
    fn from(sent: EmitEvent) -> Self {
        Self::new(sent.event_type, sent.payload)
    }
}

#[derive(Deserialize)]
pub struct Key {
    pub key: Name,
}

#[derive(Deserialize)]
pub struct StoreEntry {
    pub key: Name,
    #[serde(default)]
    pub value: Value,
}

#[derive(Deserialize)]
pub struct SecretEntry {
    pub key: Name,
    pub value: Secret,
}

#[derive(Deserialize)]
pub struct Notify {
    title: Name,
    body: Option<String>,
    action: Option<Action>,
}

#[derive(Deserialize)]
struct Action {
    r#type: Click,
    target: Option<String>,
}

#[derive(Deserialize)]
enum Click {
    #[serde(rename = "open_settings")]
    Settings,
    #[serde(rename = "open_session")]
    Session,
    #[serde(rename = "open_url")]
    Url,
}

impl TryFrom<Notify> for Notice {
    type Error = Failure;

    fn try_from(Notify { title, body, action }: Notify) -> Result<Self, Failure> {
        let opens = match action {
            None | Some(Action { r#type: Click::Session, .. }) => ClickTarget::Inbox,
            Some(Action { r#type: Click::Settings, .. }) => ClickTarget::Settings,
            Some(Action { r#type: Click::Url, target }) => {
                ClickTarget::Link(web_address("action.target", &target.unwrap_or_default())?)
            }
        };
        Ok(Self { title: title.0, body: body.unwrap_or_default(), opens })
    }
}

pub fn web_address(field: &str, text: &str) -> Result<url::Url, Failure> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Failure::remote(format!("{field}: expected an http or https address.")))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Line {
    level: Value,
    msg: Value,
    data: Value,
}

impl Line {
    pub fn level(&self) -> Level {
        Level::deserialize(&self.level).unwrap_or(Level::Info)
    }

    pub fn text(&self) -> String {
        match &self.data {
            Value::Null => unquoted(&self.msg),
            data => format!("{} {data}", unquoted(&self.msg)),
        }
    }
}

#[derive(Deserialize)]
pub struct Crash {
    error: Option<Value>,
}

impl From<Crash> for Failure {
    fn from(Crash { error }: Crash) -> Self {
        let reason = error.as_ref().map_or("It gave no reason.".into(), unquoted);
        Self::internal(format!("The plugin's loop crashed: {reason}"))
    }
}
