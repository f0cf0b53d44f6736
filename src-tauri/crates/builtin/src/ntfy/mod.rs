//! `ntfy`: messages published to topics, as they are sent.
//!
//! One stream brings them at once. A poll of the server's cache covers the time without a stream.
//! Each message is delivered once, with the event `ntfy.message_updated`.

mod entry;
mod sequences;
mod stream;

use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::http::{Credential, Reply, Request, append_path, host_of};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Item, Lead, Mirror, Offer,
    Proposal, Remark, Secret, Time, Warning, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::entry::Entry;
use self::sequences::Sequences;
use self::stream::Stream;
use crate::digest::hash32;
use crate::service::{self, offer, proposal, segments, unexpected_reply};

/// A delayed message is stored some seconds after the time that it carries.
const OVERLAP: TimeDelta = TimeDelta::minutes(5);
/// How long a server keeps messages, unless it is set up otherwise.
const USUAL_CACHE: TimeDelta = TimeDelta::hours(12);

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Topics
    /// ntfy cannot tell a misspelt topic from a quiet one, so publish a test message.
    #[schemars(extend("perch" = {"placeholder": "backups"}))]
    topics: Vec<String>,
    /// # Server
    #[schemars(with = "form::Address", extend("default" = "https://ntfy.sh/"))]
    base_url: Url,
    /// # Access token
    /// Only a protected topic needs one.
    #[schemars(with = "Option<form::Password>")]
    token: Option<Secret>,
    /// # User name
    /// With it, the token is sent as this user's password.
    #[schemars(extend("perch" = {"advanced": true}))]
    user: Option<String>,
}

pub struct Ntfy {
    root: Url,
    topics: Vec<String>,
    credential: Option<Credential>,
    stream: Stream,
    sequences: Arc<Sequences>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the server's address.
    server: u32,
    /// When the cache was last read, by the server's clock.
    read: Option<Time>,
}

impl Connector for Ntfy {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "ntfy",
        name: "ntfy",
        description: "Messages from your scripts and servers, the moment they are published to a topic.",
        icon: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H9l-5 4v-4a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2zM8 8l3 2.5L8 13M13 13h3",
        interval: 300,
    };

    fn new(Settings { topics, base_url, token, user }: Settings) -> Result<Self, Failure> {
        if let Some(odd) = topics.iter().find(|topic| !is_topic(topic)) {
            let why =
                format!("\"{odd}\" cannot be a topic. Use up to 64 letters, digits, - and _.");
            return Err(Failure::settings("topics", why));
        }
        if topics.is_empty() {
            return Err(Failure::settings("topics", "No topic is followed. Name one."));
        }
        let credential = token.map(|token| service::login(&base_url, user.as_deref(), &token));
        Ok(Self {
            root: service::root(base_url)?,
            topics,
            credential: credential.transpose()?,
            stream: Stream::default(),
            sequences: Arc::default(),
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let server = hash32(self.root.as_str());
        let read =
            saved.as_ref().filter(|saved| saved.server == server).and_then(|saved| saved.read);
        if read.is_some() && !cx.forced && self.stream.has_all_the_news(cx.now()) {
            return Ok(self.batch(Vec::new(), Cursor { server, read }));
        }
        // The stream opens first, so that nothing falls between the two.
        if !self.stream.is_open() && !cx.is_trial {
            let (reply, lines) = self.request(cx).stream().await?;
            self.check(reply)?;
            self.stream.open(lines);
        }
        let past = if saved.is_none() { cx.now() - cx.since } else { TimeDelta::zero() };
        let since = match read {
            Some(read) => (read - OVERLAP).timestamp().to_string(),
            None => format!("{}s", (past + OVERLAP).num_seconds()),
        };
        let reply = self.request(cx).query("poll", "1").query("since", &since).send().await?;
        let reply = self.check(reply)?;
        let lines = reply.body.split_inclusive(|byte| *byte == b'\n');
        let entries: Vec<_> =
            lines.filter(|line| !line.trim_ascii().is_empty()).map(Entry::read).collect();
        let is_whole = reply.body.last().is_none_or(|byte| *byte == b'\n');
        let is_ntfy = reply.content_type().contains("ndjson");
        if !is_whole || !is_ntfy {
            return Err(unexpected_reply(&reply).on("base_url"));
        }
        let now = reply.server_time();
        let lacks_some = entries.iter().any(Option::is_none);
        let mut batch =
            self.batch(entries.into_iter().flatten().collect(), Cursor { server, read: Some(now) });
        self.stream.note_catch_up(cx.now());

        if read.is_none() {
            // What came before the connector is the past, and what came before that is not wanted.
            let added = if saved.is_none() { now - (cx.now() - cx.added) } else { now };
            let start = (now - past).timestamp();
            let is_before = |item: &Item, time: i64| {
                item.message.timestamp.is_some_and(|at| at.timestamp() < time)
            };
            let unwanted = batch.items.extract_if(.., |item| is_before(item, start));
            batch.known = unwanted.map(|item| item.message.source).collect();
            batch
                .items
                .iter_mut()
                .for_each(|item| item.backlog |= is_before(item, added.timestamp()));
        }
        batch.remark = read.filter(|read| now - *read > USUAL_CACHE).map(|_| {
            Remark::new(
                "Perch was away for over 12 hours. The server may have dropped older messages.",
                false,
            )
        });
        batch.warning = lacks_some.then(|| Warning {
            message: "A message cannot be read, and is left out.".into(),
            field: None,
        });
        Ok(batch)
    }

    async fn changed(&mut self) {
        self.stream.changed().await;
    }

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        Some(self.sequences.clone())
    }

    async fn offers(cx: &Context, lead: &Lead) -> Vec<Offer> {
        let Some((url, proposal)) = lead.url().and_then(|url| Some((url, topics_in(url)?))) else {
            return Vec::new();
        };
        // A server without its web app has no page to be known by.
        let is_ntfy = async || {
            let reply = cx.http.get(url.join("/v1/health").ok()?).send().await.ok()?;
            reply.json::<serde_json::Value>().ok()?["healthy"].as_bool()
        };
        let fits = Self::recognise(url).is_some() || is_ntfy().await.is_some();
        offer("Show what is published to this topic", Fit::Certain, fits.then_some(proposal))
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        topics_in(url).filter(|_| url.host_str().is_some_and(|host| host.starts_with("ntfy.")))
    }

    fn events() -> Vec<EventSample> {
        let line = br#"{"id": "1", "time": 1894699800, "event": "message", "topic": "backups",
            "title": "Backup done", "message": "It took 4 minutes.", "tags": ["nas"]}"#;
        let item = Entry::read(line).zip("https://ntfy.sh/".parse().ok());
        let item = item.and_then(|(entry, root)| entry.item(&root));
        item.map(|item| EventSample::of("A message is published to a topic", item))
            .into_iter()
            .collect()
    }
}

impl Ntfy {
    fn request<'a>(&self, cx: &'a Context) -> Request<'a> {
        let request = cx.http.get(append_path(&self.root, [&*self.topics.join(","), "json"]));
        self.credential.iter().fold(request, |request, token| request.credential(token))
    }

    fn check(&self, reply: Reply) -> Result<Reply, Failure> {
        let why = match (reply.status.as_u16(), &self.credential) {
            (403, None) => "A topic is protected. Paste an access token that may read it.",
            (403, Some(_)) => {
                "This token may not read all of the topics. Check them, or paste another."
            }
            _ => return reply.ok("base_url", "token"),
        };
        Err(Failure::auth("token", why).detail(reply.summary()))
    }

    /// From what the cache gave, and what the stream has brought.
    fn batch(&mut self, mut entries: Vec<Entry>, cursor: Cursor) -> Batch<Cursor> {
        entries.extend(self.stream.take());
        entries.sort_by_key(|entry| entry.time);
        entries.iter().for_each(|entry| self.sequences.note(entry));
        let item = |entry: &Entry| {
            let item = entry.item(&self.root)?;
            let is_outdated = self.sequences.is_outdated(&item.message.source);
            Some(item.backlog(is_outdated))
        };
        let title = match &self.topics[..] {
            [only] => only.clone(),
            _ => host_of(&self.root),
        };
        Batch {
            title: Some(title),
            ..Batch::new(entries.iter().filter_map(item).collect(), cursor)
        }
    }
}

/// Settings for the topics that an address on a server names.
fn topics_in(url: &Url) -> Option<Proposal> {
    let parts = segments(url);
    let topics = match &parts[..] {
        [topics] => topics,
        [topics, form] if matches!(&**form, "json" | "sse" | "ws" | "raw") => topics,
        _ => return None,
    };
    let names: Vec<_> = topics.split(',').collect();
    let settings = json!({"base_url": url.join("/").ok()?, "topics": names});
    proposal(topics, settings).filter(|_| names.iter().all(|name| is_topic(name)))
}

fn is_topic(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
