//! Turns a reply into messages, by the paths in the settings.

use perch_connector::http::{ITEM_LIMIT, Reply, host_of, too_many_items};
use perch_connector::text::one_line;
use perch_connector::{Event, Failure, Item, Message, RichText, Sender, Time, Warning};
use serde_json::{Value, json};

use super::cursor::Cursor;
use super::settings::{Dedup, Settings};
use crate::digest::{hash32, hash64};
use crate::json_path::Path;
use crate::{date, html, service};

/// The keys to try when the settings give no path for a title or a link.
const USUAL_TITLES: &[&str] = &["title", "name", "subject", "summary", "message", "text"];
const USUAL_LINKS: &[&str] = &["html_url", "web_url", "permalink", "link", "url"];
/// Keys whose null says that there is no further page or no error, and not that a list is empty.
const NOT_LISTS: &[&str] = &["error", "next", "prev", "cursor", "token", "message", "detail"];
const FINGERPRINT_COUNT: usize = 50;

pub struct Mapping {
    items: Option<Path>,
    id: Path,
    /// `id` is "~": the key that an item is listed under.
    is_keyed: bool,
    title: Option<Path>,
    link: Option<Path>,
    content: Option<Path>,
    time: Option<Path>,
    version: Option<Path>,
    sender: Option<Path>,
    dedup: Dedup,
}

/// What one page held.
pub struct Page {
    /// In the order of the reply.
    pub items: Vec<Item>,
    /// Why some of the rows, or later changes to them, may not arrive.
    pub warning: Option<Warning>,
    /// A hash of where in the reply the list was, and hashes of the id and title of the first few
    /// items.
    pub shape: u32,
    pub fingerprints: Vec<u32>,
}

impl Mapping {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        let dedup = match (settings.dedup, &settings.version) {
            (Dedup::Version, None) => {
                return Err(Failure::settings("version", "Name the field that holds the version."));
            }
            (Dedup::Auto, Some(_)) => Dedup::Version,
            (Dedup::Auto, None) => Dedup::Once,
            (chosen, _) => chosen,
        };
        Ok(Self {
            items: Path::optional("items", settings.items.as_deref())?,
            id: Path::read("id", &settings.id)?,
            is_keyed: settings.id == "~",
            title: Path::optional("title", settings.title.as_deref())?,
            link: Path::optional("link", settings.link.as_deref())?,
            content: Path::optional("content", settings.content.as_deref())?,
            time: Path::optional("time", settings.time.as_deref())?,
            version: Path::optional("version", settings.version.as_deref())?,
            sender: Path::optional("sender", settings.sender.as_deref())?,
            dedup,
        })
    }

    /// Changes whenever the same item would get another source.
    pub fn source_format(&self) -> String {
        fn text(path: Option<&Path>) -> &str {
            path.map_or("", |path| &path.text)
        }
        let revision = match self.dedup {
            Dedup::Update => [&self.time, &self.version, &self.title, &self.content]
                .map(Option::as_ref)
                .map(text)
                .join(" "),
            Dedup::Version => text(self.version.as_ref()).to_owned(),
            _ => String::new(),
        };
        format!("{} {} {:?} {revision}", text(self.items.as_ref()), self.id.text, self.dedup)
    }

    /// Whether an item can change without its time changing.
    pub fn has_versions(&self) -> bool {
        self.dedup == Dedup::Version
    }

    /// Whether nothing but an item's text shows that it has changed.
    pub fn compares_text(&self) -> bool {
        self.dedup == Dedup::Update && self.time.is_none() && self.version.is_none()
    }

    /// The reply's list before any filter, which is what the API's pages count.
    pub fn listed<'a>(&self, body: &'a Value, cursor: &Cursor) -> Vec<&'a Value> {
        match self.items.as_ref().and_then(|path| path.unfiltered(body)) {
            Some(all) => all.iter().collect(),
            None => {
                self.rows(body, cursor.has_synced.then_some(cursor.shape)).unwrap_or_default().1
            }
        }
    }

    pub fn page(&self, reply: &Reply, body: &Value, cursor: &Cursor) -> Result<Page, Failure> {
        let kind = &cursor.kind();
        let known_shape = cursor.has_synced.then_some(cursor.shape);
        let missing = |key: &str, why: String| Failure::remote(why).on(key).detail(reply.summary());
        let (shape, rows) = self.rows(body, known_shape).ok_or_else(|| match &self.items {
            Some(path) => {
                missing("items", format!("The reply has no list at {}. Check the path.", path.text))
            }
            None => missing(
                "items",
                "Perch cannot tell which part of the reply is the list. Name it.".into(),
            ),
        })?;
        if rows.len() > ITEM_LIMIT {
            return Err(too_many_items(&host_of(&reply.url)).on("url"));
        }
        if rows.is_empty() && reports_error(body) {
            let why = format!(
                "{} answered with an error in place of items. See the details.",
                host_of(&reply.url)
            );
            return Err(Failure::remote(why).detail(reply.summary()));
        }
        let keys = self.items.as_ref().filter(|_| self.is_keyed).map(|path| path.keys(body));
        let id = |row: &Value| match &keys {
            Some(keys) => keys.get(&std::ptr::from_ref(row)).cloned(),
            None => self.id.first_string(row),
        };
        let items: Vec<_> =
            rows.iter().filter_map(|row| Some(self.item(reply, row, id(row)?, kind))).collect();
        if items.is_empty() && !rows.is_empty() {
            return Err(missing(
                "id",
                format!("No item has an id at {}. Check the path.", self.id.text),
            ));
        }
        let version =
            self.version.as_ref().filter(|_| self.dedup == Dedup::Version && !rows.is_empty());
        if let Some(path) =
            version.filter(|path| rows.iter().all(|row| path.first_string(row).is_none()))
        {
            return Err(missing(
                "version",
                format!("No item has a version at {}. Check the path.", path.text),
            ));
        }
        let fingerprints = items.iter().take(FINGERPRINT_COUNT).map(fingerprint).collect();
        Ok(Page { warning: self.warning(&rows, &items), shape, fingerprints, items })
    }

    fn warning(&self, rows: &[&Value], items: &[Item]) -> Option<Warning> {
        let share_an_id = items.len() > 2
            && items.iter().all(|item| item.message.source == items[0].message.source)
            && rows.iter().any(|row| *row != rows[0]);
        let is_undated =
            !rows.is_empty() && items.iter().all(|item| item.message.timestamp.is_none());
        let (field, message) = if items.len() < rows.len() {
            ("id", "Some items have no id, and are left out. Choose a field that all have.".into())
        } else if share_an_id {
            let path = &self.id.text;
            (
                "id",
                format!(
                    "All items have the same id at {path}, so only one arrives. Choose a field that differs."
                ),
            )
        } else {
            let path = self.time.as_ref().filter(|_| is_undated)?;
            let message = match rows.iter().find_map(|row| path.first_string(row)) {
                Some(_) => format!(
                    "The values at {} are no dates that Perch can read. Choose another field, or leave Time empty.",
                    path.text
                ),
                None => format!("No item has a time at {}. Check the path.", path.text),
            };
            ("time", message)
        };
        Some(Warning { message, field: Some(field.into()) })
    }

    /// The rows, and a hash of the key or kind of their container. `known` is that of earlier replies.
    fn rows<'a>(&self, body: &'a Value, known: Option<u32>) -> Option<(u32, Vec<&'a Value>)> {
        if let Some(path) = &self.items {
            let shape = match path.pick(body) {
                Value::Object(_) => hash32("{}"),
                Value::Null => known.unwrap_or(hash32("[]")),
                _ => hash32("[]"),
            };
            return Some((shape, path.list(body)?));
        }
        let fields = || body.as_object().into_iter().flatten();
        let only = |mut all: Vec<_>| all.pop().filter(|_| all.is_empty());
        let lists = fields().filter(|(key, value)| value.is_array() && !key.starts_with("error"));
        let nulls = fields().filter(|(key, value)| {
            value.is_null() && !NOT_LISTS.iter().any(|word| key.to_lowercase().contains(word))
        });
        let lists: Vec<_> = lists.collect();
        let candidates = if lists.is_empty() { nulls.collect() } else { lists };
        let field = fields().find(|(key, _)| Some(hash32(key)) == known).or(only(candidates));
        let (key, list) = field.map_or(("[]", body), |(key, list)| (key, list));
        let rows = if list.is_null() { Vec::new() } else { list.as_array()?.iter().collect() };
        Some((hash32(key), rows))
    }

    fn item(&self, reply: &Reply, row: &Value, id: String, kind: &str) -> Item {
        let read = |path: &Option<Path>, usual: &[&str]| match path {
            Some(path) => path.first_string(row),
            None => usual.iter().find_map(|key| service::text(&row[key]).map(str::to_owned)),
        };
        let title = one_line(&read(&self.title, USUAL_TITLES).unwrap_or_else(|| id.clone()), 500);
        let body = read(&self.content, &[]);
        let plain = |convert: fn(&str) -> String| match &body {
            Some(text) if html::has_markup(text) => convert(text),
            text => text.as_ref().unwrap_or(&title).clone(),
        };
        let content = plain(html::to_text);
        let link = read(&self.link, USUAL_LINKS)
            // A link from which a secret was redacted no longer works.
            .filter(|link| !link.contains('…'))
            .and_then(|link| reply.url.join("/").ok()?.join(&link).ok());
        let link = link.filter(|link| matches!(link.scheme(), "http" | "https")).map(String::from);
        let time = read(&self.time, &[]);
        let version = read(&self.version, &[]);
        let revision = match self.dedup {
            Dedup::Version => format!(":v{}", version.clone().unwrap_or_default()),
            Dedup::Update => {
                let stamp = time.clone().or(version.clone());
                let hash = || format!("{:x}", hash64(&[&title, &plain(html::to_words)]));
                format!(":{}", stamp.unwrap_or_else(hash))
            }
            _ => String::new(),
        };
        let facts = json!({"id": id, "title": title, "url": link, "version": version, "item": row});
        let message = Message {
            source: format!("json:{kind}:{id}{revision}"),
            channel: host_of(&reply.url),
            title: Some(title),
            content,
            rich: body.filter(|body| html::has_markup(body)).map(RichText::html),
            url: link,
            sender: read(&self.sender, &[]).map(|name| Sender {
                id: name.clone(),
                name,
                avatar_url: None,
            }),
            metadata: facts.as_object().cloned(),
            thread_id: (self.dedup != Dedup::Once).then(|| format!("json:{kind}:{id}")),
            timestamp: time.as_deref().and_then(parse_time),
            ..Message::default()
        };
        Item::new(message, Event::new("json.item_updated", facts))
    }
}

pub fn fingerprint(Item { message, .. }: &Item) -> u32 {
    let id = message.metadata.as_ref().map(|facts| &facts["id"]);
    hash32(&format!("{id:?} {:?}", message.title))
}

/// Many APIs, and all that speak GraphQL, report errors with a success status.
fn reports_error(body: &Value) -> bool {
    let is_filled = |value: &Value| match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        other => service::text(other).is_some() || *other == true,
    };
    ["error", "errors"].iter().any(|key| is_filled(&body[key]))
        || ["ok", "success"].iter().any(|key| body[key] == false)
}

/// A date, or seconds or milliseconds since 1970.
fn parse_time(text: &str) -> Option<Time> {
    match text.parse::<f64>() {
        Ok(seconds @ 1e8..1e11) => Time::from_timestamp(seconds as i64, 0),
        Ok(millis @ 1e11..1e14) => Time::from_timestamp_millis(millis as i64),
        _ => date::read(text),
    }
}
