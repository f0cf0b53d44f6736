//! `json`: the items of any HTTP API, described by an address and JSONPaths.

mod address;
mod clues;
mod cursor;
mod mapping;
mod paging;
mod pointer;
mod request;
mod revisions;
mod rounded_ids;
mod settings;
mod sync;

use perch_connector::http::{Reply, host_of};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Offer, Proposal, Secret,
};
use serde_json::{Value, json};
use url::Url;

use self::cursor::Cursor;
use self::mapping::Mapping;
use self::paging::{Paging, Rules};
use self::request::{Placeholders, Request, Target, missing_cursor_placeholder};
use self::settings::Settings;
use crate::json_path::Path;
use crate::lenient_json::LenientJson;
use crate::service::{offer, proposal, segments};

pub struct Json {
    request: Request,
    mapping: Mapping,
    rules: Rules,
    position: Option<Path>,
    pages: u32,
    token: Option<Secret>,
    paging: Option<Paging>,
}

impl Connector for Json {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "json",
        name: "JSON API",
        description: "New or changed items from any web API. Click its fields; no code needed.",
        icon: "M9 4a3 3 0 0 0-3 3v2.5A2.5 2.5 0 0 1 3.5 12A2.5 2.5 0 0 1 6 14.5V17a3 3 0 0 0 3 3\
            M15 4a3 3 0 0 1 3 3v2.5a2.5 2.5 0 0 0 2.5 2.5a2.5 2.5 0 0 0-2.5 2.5V17a3 3 0 0 1-3 3",
        interval: 300,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let json = Self {
            mapping: Mapping::new(&settings)?,
            rules: Rules {
                next: Path::optional("next", settings.next.as_deref())?,
                is_off: settings
                    .next
                    .as_ref()
                    .is_some_and(|next| next.eq_ignore_ascii_case("none")),
                has_position: settings.cursor.is_some(),
            },
            position: Path::optional("cursor", settings.cursor.as_deref())?,
            request: Request::new(&settings)?,
            pages: settings.pages,
            token: settings.token,
            paging: None,
        };
        if json.position.is_some() && !json.request.has_cursor() {
            return Err(missing_cursor_placeholder());
        }
        Ok(json)
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({
            "id": "7", "title": "Example item", "url": "https://example.org/items/7", "version": null,
            "item": {"id": 7, "name": "Example item"},
        });
        let sample = EventSample::new("json.item_updated", "An item appears or changes", facts);
        vec![sample.with_message("Example item", "Its text.")]
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        self.step(cx, saved.unwrap_or_default()).await
    }

    async fn sample(&mut self, cx: &Context) -> Result<Value, Failure> {
        let first = Placeholders::for_first_page(cx.since, None);
        self.request.send(cx, &first, &Target::Own, false).await?.ok("url", "token")?.exact_json()
    }

    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let Some(url) = lead.url() else { return Vec::new() };
        let is_json = |reply: &Reply| {
            reply.body.trim_ascii_start().first().is_some_and(|first| b"[{".contains(first))
                && !lead.shows(&["jsonfeed.org/version"])
        };
        let fit = match lead.reply() {
            Some(reply) if is_json(reply) => Fit::Likely,
            Some(reply) if reply.status.is_success() => return Vec::new(),
            _ if Self::recognise(url).is_some() => Fit::Works,
            _ => return Vec::new(),
        };
        let settings = json!({"url": perch_connector::form::with_placeholders(url)});
        offer("Tell me of new items in this API", fit, proposal(&host_of(url), settings))
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        let host = host_of(url);
        let parts = segments(url);
        let is_feed =
            |part: &String| ["feed", "rss", "atom", ".xml"].iter().any(|word| part.contains(word));
        let is_api = host.starts_with("api.")
            || parts
                .iter()
                .any(|part| ["api", "wp-json"].contains(&part.as_str()) || part.ends_with(".json"));
        let url = perch_connector::form::with_placeholders(url);
        proposal(&host, json!({"url": url})).filter(|_| is_api && !parts.iter().any(is_feed))
    }
}
