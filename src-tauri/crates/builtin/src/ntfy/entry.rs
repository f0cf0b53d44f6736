//! One line from the server, and a message made of it.

use perch_connector::http::append_path;
use perch_connector::text::one_line;
use perch_connector::{Attachment, Event, Item, Message, Priority, RichText, Sender, Time};
use serde_json::{Value, json};
use url::Url;

use crate::lenient_json;
use crate::markdown;
use crate::service::text;

pub struct Entry {
    pub id: String,
    pub time: Time,
    row: Value,
}

impl Entry {
    pub fn read(line: &[u8]) -> Option<Self> {
        let row = lenient_json::repaired(&String::from_utf8_lossy(line), false)?;
        text(&row["event"])?;
        let time = Time::from_timestamp(row["time"].as_i64()?, 0)?;
        Some(Self { id: text(&row["id"])?.to_owned(), time, row })
    }

    /// Unlike the lines that only keep the connection alive.
    pub fn is_news(&self) -> bool {
        matches!(self.row["event"].as_str(), Some("message" | "message_clear" | "message_delete"))
    }

    /// The same for a message and all that replace it.
    pub fn sequence(&self) -> String {
        format!("{}/{}", self.topic(), text(&self.row["sequence_id"]).unwrap_or(&self.id))
    }

    /// The sequence and the id in a message's source.
    pub fn parse_source(source: &str) -> Option<(&str, &str)> {
        source.strip_prefix("ntfy:message:")?.rsplit_once(':')
    }

    fn topic(&self) -> &str {
        text(&self.row["topic"]).unwrap_or_default()
    }

    /// `None` unless it is a message.
    pub fn item(&self, root: &Url) -> Option<Item> {
        let row = Some(&self.row).filter(|row| row["event"] == "message")?;
        let topic = self.topic();
        let body = match row["encoding"].as_str() {
            Some("base64") => "[This message holds data that is not text.]",
            _ => text(&row["message"]).unwrap_or("(No text)"),
        };
        let is_markdown = row["content_type"] == "text/markdown";
        let plain = if is_markdown { markdown::to_text(body) } else { body.to_owned() };
        let actions: String =
            row["actions"].as_array().into_iter().flatten().filter_map(action).collect();
        let url = web_link(&row["click"]).unwrap_or_else(|| append_path(root, [topic]).into());
        let priority = row["priority"].as_i64().unwrap_or(3);
        let attachment = web_link(&row["attachment"]["url"]).map(|url| Attachment {
            name: one_line(text(&row["attachment"]["name"]).unwrap_or("Attachment"), 250),
            mime_type: text(&row["attachment"]["type"])
                .unwrap_or("application/octet-stream")
                .into(),
            content: None,
            url: Some(url),
        });
        let facts = json!({
            "topic": topic, "title": row["title"], "message": plain, "level": priority,
            "tags": row["tags"].as_array().cloned().unwrap_or_default(), "url": url,
        });
        let message = Message {
            source: format!("ntfy:message:{}:{}", self.sequence(), self.id),
            channel: "ntfy".into(),
            title: text(&row["title"]).map(str::to_owned),
            content: plain + &actions,
            rich: is_markdown.then(|| RichText::markdown(format!("{body}{actions}"))),
            url: Some(url),
            sender: Some(Sender { id: topic.into(), name: topic.into(), avatar_url: None }),
            metadata: facts.as_object().cloned(),
            thread_id: Some(format!("ntfy:{}", self.sequence())),
            priority: Some(match priority {
                5.. => Priority::Urgent,
                4 => Priority::High,
                _ => Priority::Normal,
            }),
            timestamp: Some(self.time),
            attachments: attachment.into_iter().collect(),
            ..Message::default()
        };
        Some(Item {
            mirrored: true,
            ..Item::new(message, Event::new("ntfy.message_updated", facts))
        })
    }
}

/// An action as a paragraph. Whoever can publish chooses them, so Perch carries out none.
fn action(action: &Value) -> Option<String> {
    let label = one_line(text(&action["label"])?, 100);
    let what = match action["action"].as_str()? {
        "view" => web_link(&action["url"])?,
        "copy" => text(&action["value"])?.to_owned(),
        _ => "Perch does not run this action.".to_owned(),
    };
    Some(format!("\n\n{label}: {what}"))
}

fn web_link(value: &Value) -> Option<String> {
    let url = Url::parse(text(value)?).ok()?;
    matches!(url.scheme(), "http" | "https").then(|| url.into())
}
