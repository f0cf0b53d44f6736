//! `json`: the items of any HTTP API, described by an address and JSONPaths.

mod mapping;
mod request;
mod settings;

use std::collections::HashSet;

use chrono::TimeDelta;
use perch_connector::http::{Reply, host_of};
use perch_connector::{
    About, Batch, Connector, Context, Failure, Item, Next, Proposal, Time, Warning,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use self::mapping::Mapping;
use self::request::{Blanks, Request};
use self::settings::Settings;
use crate::digest::{narrow, wide};
use crate::json_path::Path;
use crate::service::{proposal, segments};

const OVERLAP: TimeDelta = TimeDelta::minutes(5);

pub struct Json {
    request: Request,
    mapping: Mapping,
    next: Option<Path>,
    position: Option<Path>,
    pages: u32,
    /// In memory, since a page's address may hold a secret. Without it a sync starts over.
    walk: Option<Walk>,
}

/// A sync between two of its pages.
struct Walk {
    /// By the server's clock.
    began: Time,
    blanks: Blanks,
    page: Option<Url>,
    position: Option<String>,
    visited: HashSet<u64>,
    lacks_ids: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Hashes of the address less its query, and of the paths that make a source.
    address: u32,
    recipe: u32,
    /// Grows with each new address, so that two APIs' ids never collide.
    addresses: u32,
    /// A whole sync with this address and recipe is behind it.
    is_primed: bool,
    /// When the last whole sync began, by the server's clock.
    synced: Option<Time>,
    since: Option<Time>,
    position: Option<String>,
    /// Pages read in the sync under way.
    pages: u32,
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
        let request = Request::new(&settings)?;
        if settings.cursor.is_some() && !request.has_cursor() {
            return Err(no_place_for_cursor());
        }
        Ok(Self {
            request,
            mapping: Mapping::new(&settings)?,
            next: Path::optional("next", settings.next.as_deref())?,
            position: Path::optional("cursor", settings.cursor.as_deref())?,
            pages: settings.pages,
            walk: None,
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let mut cursor = self.resume(saved.unwrap_or_default());
        let walk = self.walk.take().filter(|walk| walk.visited.len() == cursor.pages as usize);
        let since = cursor.since.unwrap_or(cx.since);
        let first = Blanks { since: since - OVERLAP, cursor: cursor.position.clone() };
        let (blanks, page) =
            walk.as_ref().map_or((&first, None), |walk| (&walk.blanks, walk.page.clone()));
        let reply = self.request.send(cx, blanks, page).await?;
        let mut walk = walk.unwrap_or_else(|| Walk::begin(&reply, first));

        let body: Value = reply.json()?;
        let kind =
            if cursor.addresses > 1 { format!("item{}", cursor.addresses) } else { "item".into() };
        let page = self.mapping.page(&reply, &body, &kind)?;
        walk.lacks_ids |= page.lacks_ids;
        if let Some(path) = &self.position {
            walk.position = path.latest(&body, walk.position.take());
        }
        let has_more =
            self.turn_page(&mut walk, &reply, &body)? && !has_passed(&page.items, since - OVERLAP);
        cursor.pages = walk.visited.len() as u32;

        let old = cursor.synced.filter(|_| !cursor.is_primed).unwrap_or(cx.added);
        let is_backlog =
            |item: &Item| !cursor.is_primed && item.message.timestamp.is_none_or(|at| at < old);
        let mut items: Vec<_> = page
            .items
            .into_iter()
            .map(|item| Item { backlog: is_backlog(&item), ..item })
            .collect();
        items.sort_by_key(|item| item.message.timestamp);
        if has_more && cursor.pages < self.pages {
            self.walk = Some(walk);
            return Ok(Batch { next: Next::More, ..Batch::new(items, cursor) });
        }
        let warning = self.warning(has_more, walk.lacks_ids);
        // An item can slip between two pages, so the time that took several is read once more.
        let since = if cursor.pages > 1 { cursor.synced.or(Some(since)) } else { Some(walk.began) };
        let (synced, position) = (Some(walk.began), walk.position.or(cursor.position));
        let cursor = Cursor { is_primed: true, pages: 0, since, synced, position, ..cursor };
        Ok(Batch {
            warning,
            title: Some(host_of(&self.request.address.bare)),
            ..Batch::new(items, cursor)
        })
    }

    async fn sample(&mut self, cx: &Context) -> Result<Value, Failure> {
        self.request.send(cx, &Blanks { since: cx.since, cursor: None }, None).await?.json()
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        let (host, parts) = (host_of(url), segments(url));
        let is_feed =
            |part: &String| ["feed", "rss", "atom", ".xml"].iter().any(|word| part.contains(word));
        let is_api = host.starts_with("api.")
            || parts
                .iter()
                .any(|part| ["api", "wp-json"].contains(&part.as_str()) || part.ends_with(".json"));
        let url = url.as_str().replace("%7B", "{").replace("%7D", "}");
        proposal(&host, json!({"url": url})).filter(|_| is_api && !parts.iter().any(is_feed))
    }
}

impl Json {
    /// Settings that give items new sources make a new start, or all would be announced again.
    fn resume(&self, mut cursor: Cursor) -> Cursor {
        let bare = &self.request.address.bare;
        let address = narrow(&[&host_of(bare), bare.path().trim_end_matches('/')].concat());
        let recipe = narrow(&self.mapping.recipe());
        if cursor.address != address {
            cursor = Cursor {
                address,
                addresses: cursor.addresses + 1,
                synced: cursor.synced,
                ..Cursor::default()
            };
        }
        Cursor { is_primed: cursor.is_primed && cursor.recipe == recipe, recipe, ..cursor }
    }

    /// Points `walk` at the next page, and says whether there is one.
    fn turn_page(&self, walk: &mut Walk, reply: &Reply, body: &Value) -> Result<bool, Failure> {
        let here = wide(&[reply.url.as_str(), walk.blanks.cursor.as_deref().unwrap_or_default()]);
        if !walk.visited.insert(here) {
            return Err(Failure::remote(
                "The pages go round in a circle. Check the paging settings.",
            )
            .on("next"));
        }
        let Some(path) = &self.next else {
            walk.page = reply.link("next");
            return Ok(walk.page.is_some());
        };
        let Some(token) = path.word(body).filter(|token| token != "false") else {
            return Ok(false);
        };
        let is_address = ["http://", "https://"].iter().any(|start| token.starts_with(start))
            || (token.starts_with(['/', '?']) && !self.request.has_cursor());
        if is_address {
            walk.page = reply.url.join(&token).ok();
            return Ok(walk.page.as_ref().is_some_and(|page| *page != reply.url));
        }
        if !self.request.has_cursor() {
            return Err(no_place_for_cursor());
        }
        // Some APIs mark the last page by handing the same token back.
        Ok(walk.blanks.cursor.replace(token.clone()) != Some(token))
    }

    fn warning(&self, was_cut: bool, lacks_ids: bool) -> Option<Warning> {
        let (field, message) = match (was_cut, lacks_ids) {
            (true, _) => (
                "pages",
                format!(
                    "The list goes on past page {}, so items may be missed. Narrow the address, or allow more pages.",
                    self.pages
                ),
            ),
            (_, true) => (
                "id",
                "Some items have no id, and are left out. Choose a field that all have.".into(),
            ),
            _ => return None,
        };
        Some(Warning { message, field: Some(field.into()) })
    }
}

impl Walk {
    fn begin(reply: &Reply, blanks: Blanks) -> Self {
        let began = reply.server_time();
        Self {
            began,
            blanks,
            page: None,
            position: None,
            visited: HashSet::new(),
            lacks_ids: false,
        }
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

fn no_place_for_cursor() -> Failure {
    Failure::settings("url", "The request lacks {cursor}. Put that where the API wants its token.")
}
