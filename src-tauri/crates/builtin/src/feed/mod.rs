//! `feed`: RSS, Atom and JSON Feed, from the feed's address or from its site's.
//!
//! Each entry is delivered once, with the event `feed.entry_updated`.

mod discovery;
mod document;
mod entities;
mod fetch;
mod identity;
mod item;
mod json_feed;
mod syndication;
mod twins;
mod xml;

use chrono::TimeDelta;
use perch_connector::http::{Reply, Validators};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Next, Offer, Proposal,
    Redactor, Time, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::fetch::{Fetcher, Found, without_password};
use self::identity::{EntryStatus, Fingerprint};
use crate::digest::hash32;
use crate::service::{offer, proposal, site_name};

/// Some servers answer 304 to any validator, so the feed is downloaded in full at least this often.
const VALIDATORS_MAX_AGE: TimeDelta = TimeDelta::days(1);

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// The address of a feed, or of a page that has one.
    #[schemars(with = "form::Address")]
    #[schemars(extend("perch" = {"placeholder": "https://blog.rust-lang.org/", "private": true}))]
    url: Url,
}

pub struct Feed {
    address: Url,
    /// Where the feed was found, if the address is a secret. It is then kept in memory and not in
    /// the cursor.
    secret_location: Option<Url>,
}

/// Addresses are held as hashes, since they may be secrets.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// The address that the user gave.
    address: u32,
    /// The address that gave the feed, to which the validators belong.
    found_at: u32,
    /// That address in full, if it differs from the user's and is not a secret.
    location: Option<Url>,
    /// A redirect target whose feed shared no entry with the known one, as with a captive portal.
    /// It is never saved as `location`.
    #[serde(rename = "stranger")]
    untrusted_redirect: u32,
    /// Part of every source, so that the ids of two feeds never collide. It stays the same when the
    /// feed moves.
    scope: u32,
    validators: Validators,
    downloaded: Option<Time>,
    ttl_minutes: Option<u32>,
    seen: Vec<Fingerprint>,
}

impl Connector for Feed {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "feed",
        name: "Feed",
        description: "Blogs, news, podcasts and anything else with an RSS, Atom or JSON feed.",
        icon: "M5 11a8 8 0 0 1 8 8M5 5a14 14 0 0 1 14 14M6 17a1 1 0 1 0 0 2a1 1 0 1 0 0-2",
        interval: 900,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        Ok(Self { address: settings.url, secret_location: None })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let address = without_password(&self.address);
        let current = saved.as_ref().filter(|saved| saved.address == hash(&address));
        let fetcher = Fetcher { cx, address: &self.address, is_first: current.is_none() };
        let location = self.secret_location.clone().or_else(|| current?.location.clone());
        let mut asked = location.unwrap_or_else(|| address.clone());
        let mut validators =
            current.map(|current| current.validators_for(&asked, cx)).unwrap_or_default();

        let mut reply = fetcher.get(&asked, &validators).await?;
        if asked != address && matches!(reply.status.as_u16(), 404 | 410) {
            asked = address.clone();
            validators = Validators::default();
            reply = fetcher.get(&asked, &validators).await?;
        }
        if reply.unchanged() && validators != Validators::default() {
            return Ok(self.unchanged(cx, saved.unwrap_or_default(), &reply));
        }
        // If the address used to give a feed and now gives a page, that page is a portal or an
        // error. Do not look for feeds in it.
        let discover =
            current.is_none_or(|current| asked == address && current.found_at != current.address);
        let found = fetcher.feed(&asked, reply, discover).await?;
        if let Some(current) = current
            && found.discovered
            && current.found_at != hash(&found.location)
            && !identity::overlaps(&found.document.entries, &current.seen)
        {
            let why = "The page now offers a different feed. Enter the feed's own address, or sign in to your network.";
            return Err(Failure::remote(why).on("url"));
        }
        Ok(self.deliver(cx, saved, found))
    }

    fn location(&self, cursor: Cursor) -> Option<Url> {
        cursor.location.filter(|_| cursor.address == hash(&without_password(&self.address)))
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({
            "feed": "Example blog", "title": "Example post", "url": "https://example.org/post",
            "author": "The editors", "published": "2030-01-15T09:30:00Z", "categories": ["news"], "summary": "Its first words.",
        });
        let sample = EventSample::new("feed.entry_updated", "A feed has a new entry", facts);
        vec![sample.with_message("Example post", "Its first words.")]
    }

    async fn offers(cx: &Context, lead: &Lead) -> Vec<Offer> {
        let Some(url) = lead.url().filter(|url| url.scheme().starts_with("http")) else {
            return Vec::new();
        };
        let guess = || offer("Look for its feed", Fit::Possible, Self::recognise(url));
        let Some(reply) = lead.reply().filter(|reply| reply.status.is_success()) else {
            return guess();
        };
        let fetcher = Fetcher { cx, address: url, is_first: true };
        let Ok(Found { document, discovered, .. }) = fetcher.feed(url, reply.clone(), true).await
        else {
            return Vec::new();
        };
        let name = if document.title.is_empty() { site_name(url) } else { document.title };
        let proposal = proposal(&name, json!({"url": url}));
        match discovered {
            true => offer("Tell me of new posts in its feed", Fit::Likely, proposal),
            false => offer("Follow this feed", Fit::Certain, proposal),
        }
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        proposal(&site_name(url), json!({"url": url}))
    }
}

impl Feed {
    fn unchanged(&mut self, cx: &Context, mut cursor: Cursor, reply: &Reply) -> Batch<Cursor> {
        if cx.is_secret("url") && cursor.location.is_some() {
            self.secret_location = cursor.location.take();
        }
        Batch { next: cursor.next(reply), ..Batch::new(Vec::new(), cursor) }
    }

    fn deliver(&mut self, cx: &Context, saved: Option<Cursor>, found: Found) -> Batch<Cursor> {
        let Found { location, reply, mut document, .. } = found;
        let address = hash(&without_password(&self.address));
        let found_at = hash(&location);
        // If the address changed and the feed shares no entry with the old one, start afresh.
        let saved = saved.filter(|saved| {
            saved.address == address
                || saved.found_at == found_at
                || identity::overlaps(&document.entries, &saved.seen)
        });
        let is_first = saved.is_none();
        let untrusted_redirect = match saved.as_ref().filter(|saved| saved.address == address) {
            Some(current)
                if current.found_at != found_at
                    && found_at != address
                    && !current.seen.is_empty()
                    && !identity::overlaps(&document.entries, &current.seen) =>
            {
                found_at
            }
            current => current.map_or(0, |current| current.untrusted_redirect),
        };
        let (scope, seen) = saved.map_or((found_at, Vec::new()), |saved| (saved.scope, saved.seen));
        let (statuses, seen) = identity::compare(&document.entries, &seen);

        let is_secret = cx.is_secret("url");
        let redactor =
            Redactor::for_content([&self.address, &location].into_iter().filter(|_| is_secret));
        redactor.in_place(&mut document.title);
        let mut entries: Vec<_> = document.entries.into_iter().zip(statuses).rev().collect();
        if entries.iter().all(|(entry, _)| entry.published.is_some()) {
            entries.sort_by_key(|(entry, _)| entry.published);
        }
        let source = |key: u64| format!("feed:entry:{scope:08x}{key:016x}");
        let mut items = Vec::new();
        let mut known = Vec::new();
        for (entry, status) in entries {
            match status {
                EntryStatus::New(key) => {
                    let item =
                        item::item(source(key), entry, &document.title, &redactor, reply.received);
                    items.push(item.backlog(is_first));
                }
                EntryStatus::Renamed(key) => known.push(source(key)),
                EntryStatus::Seen => {}
            }
        }

        let mut location =
            Some(location).filter(|_| found_at != address && found_at != untrusted_redirect);
        self.secret_location = location.take_if(|_| is_secret);
        let cursor = Cursor {
            address,
            found_at,
            location,
            untrusted_redirect,
            scope,
            validators: reply.validators(),
            downloaded: Some(reply.received),
            ttl_minutes: document.ttl_minutes,
            seen,
        };
        let title = Some(document.title).filter(|title| !title.is_empty());
        Batch { known, title, next: cursor.next(&reply), ..Batch::new(items, cursor) }
    }
}

impl Cursor {
    fn validators_for(&self, url: &Url, cx: &Context) -> Validators {
        let recent = self.downloaded.is_some_and(|at| (cx.now() - at).abs() < VALIDATORS_MAX_AGE);
        let apply = recent && self.found_at == hash(url);
        if apply { self.validators.clone() } else { Validators::default() }
    }

    fn next(&self, reply: &Reply) -> Next {
        let ttl = self.ttl_minutes.map(|minutes| TimeDelta::minutes(minutes.into()));
        let lifetime = fetch::lifetime(reply, ttl);
        lifetime.map_or(Next::Interval, |lifetime| Next::NotBefore(reply.wait_for(lifetime)))
    }
}

fn hash(url: &Url) -> u32 {
    hash32(url.as_str())
}

/// Reads any bytes as a feed, and returns its entries' titles and links.
#[cfg(fuzzing)]
pub fn read_for_fuzzing(body: &[u8], base: &url::Url) -> Vec<(String, Option<url::Url>)> {
    let entries =
        document::Document::of(body, "text/xml", base).map(|feed| feed.entries).unwrap_or_default();
    let (_, seen) = identity::compare(&entries, &[]);
    identity::compare(&entries, &seen);
    entries.into_iter().map(|entry| (entry.title, entry.link)).collect()
}
