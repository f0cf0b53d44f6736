//! An entry as a message and its event.

use perch_connector::text::one_line;
use perch_connector::{Event, Item, Message, Sender, Time};
use serde_json::json;
use url::{Position, Url};

use super::document::Entry;

/// A shorter query value is a word or a number, and no key.
const SHORTEST_KEY: usize = 12;

pub fn item(source: String, entry: Entry, feed: &str, now: Time) -> Item {
    let file = entry.attachments.first().and_then(|file| file.url.clone());
    let url = entry.link.map(String::from).or(file);
    let content = [&entry.text, &entry.title].into_iter().chain(&url).find(|text| !text.is_empty());
    let content = content.map_or_else(|| "Untitled entry".to_owned(), String::clone);
    let facts = json!({
        "feed": feed, "title": entry.title, "url": url, "author": entry.author,
        "published": entry.published, "categories": entry.categories,
        "summary": one_line(&entry.text, 300),
    });
    let sender = Sender { id: entry.author.clone(), name: entry.author, avatar_url: None };
    let message = Message {
        source,
        channel: "feed".to_owned(),
        content,
        title: Some(entry.title).filter(|title| !title.is_empty()),
        url,
        sender: Some(sender).filter(|sender| !sender.name.is_empty()),
        metadata: facts.as_object().cloned(),
        // A date in the future would pin the message to the top of the inbox.
        timestamp: entry.published.filter(|published| *published <= now),
        attachments: entry.attachments,
        ..Message::default()
    };
    Item::new(message, Event::new("feed.entry_updated", facts))
}

/// What gives a private feed's address away. Such feeds repeat it in their entries and links.
pub struct Giveaways(Vec<String>);

impl Giveaways {
    pub fn of<'a>(addresses: impl IntoIterator<Item = &'a Url>) -> Self {
        let mut parts = Vec::new();
        for url in addresses {
            let target = &url[Position::BeforePath..Position::AfterQuery];
            // A key is long and has digits in it, unlike a folder that the site's links share.
            let keys = target.split(['/', '?', '&', '=', '.']).filter(|part| {
                part.len() >= SHORTEST_KEY && part.contains(|c: char| c.is_ascii_digit())
            });
            let values = url.query().into_iter().flat_map(|query| query.split('&'));
            let values = values.filter_map(|pair| pair.rsplit('=').next());
            let whole = Some(target).filter(|target| target.len() >= SHORTEST_KEY);
            let values = values.filter(|value| value.len() >= SHORTEST_KEY);
            parts.extend(whole.into_iter().chain(keys).chain(values).map(str::to_owned));
            parts.extend(url.password().filter(|word| !word.is_empty()).map(str::to_owned));
        }
        Self(parts)
    }

    pub fn hide(&self, text: &mut String) {
        for part in &self.0 {
            if text.contains(part) {
                *text = text.replace(part, "…");
            }
        }
    }

    pub fn hide_in(&self, entry: &mut Entry) {
        let is_safe = |link: &str| !self.0.iter().any(|part| link.contains(part));
        entry.link.take_if(|link| !is_safe(link.as_str()));
        entry.attachments.retain(|file| file.url.as_deref().is_none_or(is_safe));
        let texts = [&mut entry.title, &mut entry.text, &mut entry.author];
        texts.into_iter().chain(&mut entry.categories).for_each(|text| self.hide(text));
    }
}
