//! `json`: the items of any HTTP API, described by an address and JSONPaths.

mod address;
mod cursor;
mod mapping;
mod paging;
mod request;
mod revisions;
mod rounded_ids;
mod settings;

use chrono::TimeDelta;
use perch_connector::http::{Reply, host_of};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Item, Lead, Next, Offer, Proposal,
    Redactor, Secret, Time, Warning,
};
use serde_json::{Value, json};
use url::Url;

use self::cursor::Cursor;
use self::mapping::{Mapping, Page};
use self::paging::Paging;
use self::request::{Placeholders, Request, missing_cursor_placeholder};
use self::settings::Settings;
use crate::digest::hash32;
use crate::json_path::Path;
use crate::lenient_json::LenientJson;
use crate::service::{offer, proposal, segments};

const OVERLAP: TimeDelta = TimeDelta::minutes(5);
/// A time with no zone may be this far off.
const ZONE_MARGIN: TimeDelta = TimeDelta::days(1);

pub struct Json {
    request: Request,
    mapping: Mapping,
    next: Option<Path>,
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
            next: Path::optional("next", settings.next.as_deref())?,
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
        let mut cursor = self.resume(saved.unwrap_or_default());
        let paging = self.paging.take().filter(|paging| paging.pages() == cursor.pages);
        let since = cursor.since.unwrap_or(cx.since);
        let first = Placeholders { since: since - OVERLAP, cursor: cursor.position.clone() };
        let (placeholders, address) = paging
            .as_ref()
            .map_or((&first, None), |paging| (&paging.placeholders, paging.page.clone()));
        let reply = self.request.send(cx, placeholders, address, !cursor.has_synced).await?;
        let mut paging = paging.unwrap_or_else(|| Paging::begin(&reply, first));
        if let Some(earlier) = cursor.earlier_since.take_if(|_| paging.began + OVERLAP < since) {
            cursor.since = Some(earlier);
            cursor.pages = 0;
            return Ok(Batch { next: Next::More, ..Batch::new(Vec::new(), cursor) });
        }

        let mut body = reply.exact_json()?;
        let has_next =
            paging.advance(&reply, &body, self.next.as_ref(), self.request.has_cursor())?;
        let secret_address = Some(&self.request.address.bare).filter(|_| cx.is_secret("url"));
        let mut redactor = Redactor::for_content(secret_address);
        if let Some(token) = &self.token {
            redactor.add_token(token);
        }
        redactor.value(&mut body);
        let mut page = self.mapping.page(&reply, &body, &cursor)?;
        if !page.fingerprints.is_empty()
            && std::mem::take(&mut cursor.may_be_another)
            && !page
                .fingerprints
                .iter()
                .any(|fingerprint| cursor.fingerprints.contains(fingerprint))
        {
            cursor.earlier_lists += 1;
            page = self.mapping.page(&reply, &body, &cursor)?;
        }
        let Page { mut items, warning, shape, fingerprints } = page;
        let mut known = Vec::new();
        if cursor.has_synced
            && !cursor.has_exact_ids
            && let Ok(mut rounded) = reply.json::<Value>()
        {
            redactor.value(&mut rounded);
            let rounded = self.mapping.page(&reply, &rounded, &cursor);
            let rounded = rounded.map(|page| page.items).unwrap_or_default();
            known = rounded_ids::carry_over(&mut items, &rounded, &cursor.fingerprints);
        }
        if cursor.has_synced && cursor.shape != shape {
            let why =
                "The reply has another shape than before. Check the address, or name the list.";
            return Err(Failure::remote(why).on("items").detail(reply.summary()));
        }
        cursor.shape = shape;
        cursor.pages = paging.pages();
        if cursor.pages == 1 && !fingerprints.is_empty() {
            cursor.fingerprints = fingerprints;
        }
        paging.warning = paging.warning.or(warning);
        let positions = self.position.as_ref().map(|path| path.strings(&body)).unwrap_or_default();
        if let Some(path) = &self.position {
            paging.position =
                path.latest(&positions, paging.position.take(), paging.began + ZONE_MARGIN);
            if paging.position.is_none() && !items.is_empty() && !has_next {
                let message =
                    format!("The reply has no position at {}. Check the path.", path.text);
                paging.warning.get_or_insert(Warning { message, field: Some("cursor".into()) });
            }
        }
        let is_behind = cursor.has_synced
            && !self.mapping.has_versions()
            && has_passed(&items, since - ZONE_MARGIN);
        let has_more = has_next && !is_behind;

        let old = cursor.synced.unwrap_or(cx.added);
        for item in items.iter_mut().filter(|_| !cursor.has_synced) {
            item.backlog = item.message.timestamp.is_none_or(|at| at < old);
        }
        for item in items.iter_mut().filter(|_| cursor.is_catching_up) {
            item.backlog |= item.message.timestamp.is_some_and(|at| at < cx.added - ZONE_MARGIN);
        }
        let plain = self
            .mapping
            .compares_text()
            .then(|| cursor.revisions.number(&mut items, &mut paging.listed));
        known.extend(plain.unwrap_or_default());
        items.sort_by_key(|item| item.message.timestamp);
        if has_more && cursor.pages < self.pages {
            self.paging = Some(paging);
            cursor.steps = cursor.steps.wrapping_add(1);
            return Ok(Batch { known, next: Next::More, ..Batch::new(items, cursor) });
        }
        let cut_warning = has_more.then(|| self.cut_warning());
        let warning = self.move_warning(&reply).or(cut_warning).or(paging.warning);
        cursor.revisions.forget_unlisted(&paging.listed);
        cursor.is_catching_up = has_more && (cursor.is_catching_up || !cursor.has_synced);
        let was_cut = has_more && cursor.has_synced;
        // After a cut-off sync, unread items may lie before the new position. Keep the old one,
        // unless the list is in ascending order.
        if !was_cut || positions.last() == paging.position.as_ref() {
            cursor.position = paging.position;
        }
        if !was_cut {
            cursor.earlier_since = Some(since);
            // An item can be skipped when pages shift, so after a sync of several pages, read the
            // same period once more.
            cursor.since =
                if cursor.pages > 1 { cursor.synced.or(Some(since)) } else { Some(paging.began) };
            cursor.synced = Some(paging.began);
        }
        cursor.has_synced = true;
        cursor.has_exact_ids = true;
        cursor.pages = 0;
        cursor.steps = 0;
        let title = Some(host_of(&self.request.address.bare));
        Ok(Batch { known, warning, title, ..Batch::new(items, cursor) })
    }

    async fn sample(&mut self, cx: &Context) -> Result<Value, Failure> {
        self.request
            .send(cx, &Placeholders { since: cx.since, cursor: None }, None, false)
            .await?
            .exact_json()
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

impl Json {
    /// Starts afresh if the settings now select other items or give them other sources. Otherwise
    /// every item would be announced as new.
    fn resume(&self, mut cursor: Cursor) -> Cursor {
        let request = hash32(&self.request.identity());
        let source_format = hash32(&self.mapping.source_format());
        let has_moved = cursor.request != request && cursor.request != 0;
        if has_moved {
            cursor.since = None;
            cursor.earlier_since = None;
            cursor.position = None;
            cursor.may_be_another = true;
        }
        let has_synced = cursor.has_synced && !has_moved && cursor.source_format == source_format;
        Cursor { request, source_format, has_synced, ..cursor }
    }

    /// Warns of a redirect to another origin. The token is not sent there, and the API may then
    /// answer with an empty list.
    fn move_warning(&self, reply: &Reply) -> Option<Warning> {
        let has_left =
            reply.moved_permanently && reply.url.origin() != self.request.address.bare.origin();
        (has_left && self.token.is_some()).then(|| Warning {
            message: format!(
                "The API has moved to {}, where the token is not sent. Enter its new address.",
                reply.url.origin().ascii_serialization()
            ),
            field: Some("url".into()),
        })
    }

    fn cut_warning(&self) -> Warning {
        let message = format!(
            "The list goes on past page {}, so items may be missed. Narrow the address, or allow more pages.",
            self.pages
        );
        Warning { message, field: Some("pages".into()) }
    }
}

/// Whether a list that runs from new to old has gone back beyond `since`.
fn has_passed(items: &[Item], since: Time) -> bool {
    let times: Option<Vec<_>> = items.iter().map(|item| item.message.timestamp).collect();
    times.is_some_and(|times| {
        times.first() > times.last()
            && times.is_sorted_by(|a, b| a >= b)
            && times.last() < Some(&since)
    })
}
