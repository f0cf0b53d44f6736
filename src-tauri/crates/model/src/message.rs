//! A new message and its events, in the form in which they are stored. A sync prepares these before
//! it takes the database's one writer, so that it holds the writer only briefly.

use perch_connector::text::one_line;
use perch_connector::{
    Attachment, Classification, Event, Message, Priority, RichText, Time, Values,
};
use serde::{Deserialize, Serialize};

const CONTENT_LIMIT: usize = 1024 * 1024;
const CUT_MARK: &str = "\n\n[Cut: the message is longer than the limit of 1 MiB.]";

pub struct NewMessage {
    pub source: String,
    pub timestamp: Option<Time>,
    pub classification: Option<Classification>,
    pub priority: Priority,
    pub channel: String,
    pub thread: Option<String>,
    pub title: String,
    pub snippet: String,
    pub url: Option<String>,
    pub content: String,
    pub rich: Option<RichText>,
    /// These are JSON, as is each event's payload.
    pub sender: Option<String>,
    pub metadata: Option<String>,
    pub attachments: Option<String>,
    pub events: Vec<(String, String)>,
    /// What [`take_contents`] took out of `attachments`.
    pub attachment_contents: Vec<(u32, String)>,
}

pub struct Arrival {
    pub at: Time,
    pub read: bool,
    pub announce: bool,
    pub mirrored: bool,
    /// The message's own, or else its connector's.
    pub classification: Option<Classification>,
}

impl NewMessage {
    pub fn new(mut message: Message, events: Vec<Event>) -> Self {
        apply_limits(&mut message);
        let attachment_contents = take_contents(&mut message.attachments);
        let lines = message.title.iter().map(String::as_str).chain(message.content.lines());
        let title = lines.map(|line| one_line(line, 1000)).find(|line| !line.is_empty());
        let title = title.unwrap_or_default();
        let body = message.content.trim_start();
        let in_metadata = || Some(message.metadata.as_ref()?.get("url")?.as_str()?.to_owned());
        Self {
            priority: message
                .priority
                .or_else(|| priority_in(&message.metadata))
                .unwrap_or_default(),
            snippet: one_line(body.strip_prefix(&title).unwrap_or(body), 160),
            title,
            url: message.url.or_else(in_metadata),
            sender: message.sender.as_ref().map(json),
            metadata: message.metadata.as_ref().map(json),
            attachments: Some(&message.attachments).filter(|all| !all.is_empty()).map(json),
            events: events.into_iter().map(|event| (event.kind, json(&event.payload))).collect(),
            attachment_contents,
            source: message.source,
            timestamp: message.timestamp,
            classification: message.classification,
            channel: message.channel,
            thread: message.thread_id,
            content: message.content,
            rich: message.rich,
        }
    }

    pub fn add_event(&mut self, event: Event) {
        self.events.push((event.kind, json(&event.payload)));
    }
}

fn priority_in(metadata: &Option<Values>) -> Option<Priority> {
    Priority::deserialize(metadata.as_ref()?.get("priority")?).ok()
}

/// Takes the content out of each attachment that has one, and returns it with its position.
pub fn take_contents(attachments: &mut [Attachment]) -> Vec<(u32, String)> {
    let numbered = (0..).zip(attachments);
    numbered.filter_map(|(position, file)| Some((position, file.content.take()?))).collect()
}

/// Serialising fails only for a map whose keys are not text, and no message has one.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| "null".into())
}

fn apply_limits(message: &mut Message) {
    if message.content.len() > CONTENT_LIMIT {
        let end = message.content.floor_char_boundary(CONTENT_LIMIT - CUT_MARK.len());
        message.content.replace_range(end.., CUT_MARK);
        message.metadata.get_or_insert_with(Values::new).insert("cut".into(), true.into());
    }
    if let Some(rich) = &mut message.rich {
        crate::rich::apply_limit(rich);
    }
    for attachment in &mut message.attachments {
        attachment
            .content
            .take_if(|base64| base64.trim_end_matches('=').len() * 3 / 4 > Attachment::LIMIT);
    }
}
