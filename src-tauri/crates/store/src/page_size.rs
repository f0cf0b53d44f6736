//! Bounds a page of results in bytes, whatever number of rows was asked for.

use perch_model::LoggedEvent;
use perch_model::views::{MessageSummary, RichMessage, StoredEvent, StoredMessage};
use serde_json::Value;

/// A page ends with the item that takes it to this size, so it always has at least one.
pub const PAGE_BYTES: usize = 8 * 1024 * 1024;
/// Stands for the short fields of an item.
const ITEM_OVERHEAD: usize = 256;

pub trait Size {
    /// Roughly how much memory it takes.
    fn bytes(&self) -> usize;
}

impl Size for MessageSummary {
    fn bytes(&self) -> usize {
        ITEM_OVERHEAD + self.title.len() + self.snippet.len() + length(&self.url)
    }
}

impl Size for StoredMessage {
    fn bytes(&self) -> usize {
        let files = self.attachments.iter().map(|file| length(&file.content) + length(&file.url));
        let metadata = self.metadata.iter().flatten().map(|(key, value)| key.len() + value.bytes());
        let text = self.title.len() + self.content.len() + length(&self.url);
        ITEM_OVERHEAD + text + files.chain(metadata).sum::<usize>()
    }
}

impl Size for RichMessage {
    fn bytes(&self) -> usize {
        self.message.bytes() + length(&self.html)
    }
}

impl Size for StoredEvent {
    fn bytes(&self) -> usize {
        ITEM_OVERHEAD + self.payload.bytes()
    }
}

impl Size for LoggedEvent {
    fn bytes(&self) -> usize {
        self.event.bytes() + self.message.as_ref().map_or(0, Size::bytes)
    }
}

impl Size for Value {
    fn bytes(&self) -> usize {
        let within = match self {
            Self::String(text) => text.len(),
            Self::Array(items) => items.iter().map(Size::bytes).sum(),
            Self::Object(fields) => fields.iter().map(|(key, one)| key.len() + one.bytes()).sum(),
            _ => 0,
        };
        size_of::<Self>() + within
    }
}

fn length(text: &Option<String>) -> usize {
    text.as_ref().map_or(0, String::len)
}
