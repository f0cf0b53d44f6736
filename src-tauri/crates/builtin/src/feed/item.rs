//! An entry as a message and its event.

use perch_connector::text::one_line;
use perch_connector::{Event, Item, Message, Redactor, RichText, Sender, Time};
use serde_json::json;
use url::Position;

use super::document::{Entry, prose};
use crate::html;

pub fn item(source: String, mut entry: Entry, feed: &str, redactor: &Redactor, now: Time) -> Item {
    if let Some(html) = entry.html.as_ref().filter(|_| !entry.has_own_text) {
        entry.text = prose(&html::to_text(html));
    }
    redact(&mut entry, redactor);
    let file = entry.attachments.first().and_then(|file| file.url.clone());
    let url = entry.link.map(String::from).or(file);
    let content = [&entry.text, &entry.title].into_iter().chain(&url).find(|text| !text.is_empty());
    let content = content.map_or_else(|| "Untitled entry".to_owned(), String::clone);
    let facts = json!({
        "feed": feed, "title": entry.title, "url": url, "author": entry.author,
        "published": entry.published, "categories": entry.categories,
        "summary": one_line(&entry.text, 300),
    });
    // A feed's query may hold a key, which a link such as `#top` would inherit.
    let base = entry.base.map(|base| base[..Position::AfterPath].to_owned());
    let sender = Sender { id: entry.author.clone(), name: entry.author, avatar_url: None };
    let message = Message {
        source,
        channel: "feed".to_owned(),
        content,
        rich: entry.html.map(|html| RichText { base, ..RichText::html(html) }),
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

fn redact(entry: &mut Entry, redactor: &Redactor) {
    entry.link.take_if(|link| redactor.finds_secret_in(link.as_str()));
    entry.base.take_if(|base| redactor.finds_secret_in(base.as_str()));
    entry
        .attachments
        .retain(|file| !file.url.as_ref().is_some_and(|url| redactor.finds_secret_in(url)));
    let texts = [&mut entry.title, &mut entry.text, &mut entry.author];
    let others = entry.categories.iter_mut().chain(&mut entry.html);
    texts.into_iter().chain(others).for_each(|text| redactor.in_place(text));
}
