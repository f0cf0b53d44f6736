//! JSON Feed 1.0 and 1.1.

use perch_connector::http::has_too_many_values;
use serde_json::Value;
use url::Url;

use super::document::{Document, Entry, ParseError, attachment, line, prose, web_link};
use crate::{date, html, lenient_json};

/// Whether `text` is JSON, or a JSON Feed with something other than markup in front of it.
pub fn is_json(text: &str) -> bool {
    let before = text.split_once('{').map(|(before, _)| before);
    before.is_some_and(|before| {
        before.is_empty() || !before.contains('<') && text.contains("jsonfeed")
    })
}

pub fn read(text: &str, base: &Url) -> Result<Document, ParseError> {
    if has_too_many_values(text.as_bytes()) {
        return Err(ParseError::TooManyValues);
    }
    let feed = serde_json::from_str(text)
        .or_else(|error| lenient_json::repaired(&without_template_marks(text), true).ok_or(error));
    let feed: Value = feed.map_err(|error| match error {
        _ if error.to_string().starts_with("recursion limit") => ParseError::TooDeep,
        _ => ParseError::CutOff,
    })?;
    // Many APIs return a list of `items` without being a feed, so require the version.
    let declared = feed["version"].as_str().is_some_and(|version| version.contains("jsonfeed"));
    let items = feed["items"].as_array().filter(|_| declared).ok_or(ParseError::NoFeed)?;
    let entries = items.iter().map(|item| entry(item, &feed, base)).collect();
    Ok(Document { title: title(&feed), ttl_minutes: None, entries })
}

/// The outermost object, without the trailing commas and comments that text templates leave.
fn without_template_marks(text: &str) -> String {
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    let mut characters = object.unwrap_or_default().chars().peekable();
    let mut repaired = String::new();
    let mut in_string = false;
    while let Some(character) = characters.next() {
        match (character, in_string) {
            ('\\', true) => repaired.extend(['\\'].into_iter().chain(characters.next())),
            ('/', false) => while characters.next_if(|next| *next != '\n').is_some() {},
            ('}' | ']', false) => {
                repaired.truncate(repaired.trim_end().trim_end_matches(',').len());
                repaired.push(character);
            }
            _ => {
                in_string ^= character == '"';
                repaired.push(character);
            }
        }
    }
    repaired
}

fn entry(item: &Value, feed: &Value, base: &Url) -> Entry {
    let text = |key: &str| item[key].as_str().filter(|text| !text.trim().is_empty());
    let list = |key: &str| item[key].as_array().into_iter().flatten();
    let body = text("content_text").map(prose);
    let html = text("content_html");
    let link = ["url", "external_url"].iter().find_map(|key| web_link(base, text(key)?));
    let body = body.or_else(|| html.map(|html| prose(&html::to_words(html))));
    let file = |file: &Value| {
        Some(attachment(web_link(base, file["url"].as_str()?)?, file["mime_type"].as_str()))
    };
    Entry {
        id: match &item["id"] {
            Value::Number(number) => number.to_string(),
            _ => text("id").unwrap_or_default().trim().to_owned(),
        },
        title: title(item),
        released_title: None,
        text: body.or(text("summary").map(prose)).unwrap_or_default(),
        html: html.map(str::to_owned),
        base: Some(link.as_ref().unwrap_or(base).clone()),
        has_own_text: text("content_text").is_some(),
        link,
        author: line(author(item).or(author(feed)).unwrap_or_default()),
        published: ["date_published", "date_modified"]
            .iter()
            .find_map(|key| date::read(text(key)?)),
        categories: list("tags").filter_map(Value::as_str).map(line).collect(),
        attachments: list("attachments").filter_map(file).collect(),
    }
}

/// Titles should be plain, but WordPress leaves its entities in.
fn title(of: &Value) -> String {
    line(&htmlize::unescape_attribute(of["title"].as_str().unwrap_or_default()))
}

fn author(of: &Value) -> Option<&str> {
    of["authors"][0]["name"].as_str().or(of["author"]["name"].as_str())
}
