//! How far one list has been read, and the scan through its pages, one request at a time.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use perch_connector::http::Validators;
use perch_connector::{Context, Failure, Item, Time, Warning};
use serde::{Deserialize, Serialize};
use url::Url;

use super::builds::Builds;
use super::check::Check;
use super::window::Window;
use super::{List, Page, Row, State, may_concern_one_list};
use crate::digest::hash32;
use crate::service::unexpected_reply;

/// Validators are used only for this long, since not every change to a list changes them.
const VALIDATORS_MAX_AGE: TimeDelta = TimeDelta::minutes(30);
/// A paging link older than this may have expired, so the scan starts over.
const SCAN_MAX_AGE: TimeDelta = TimeDelta::hours(2);
/// How often, and how deep, a list is searched for old rows that changed in place.
const SWEEP_INTERVAL: TimeDelta = TimeDelta::hours(6);
const SWEEP_PAGES: u32 = 10;
/// The window moves only once it holds more rows than this, because an unchanged URL keeps getting
/// 304s.
const MOVE_WINDOW_THRESHOLD: usize = 25;
/// With more open rows than this still to find, another page is cheaper than asking for each.
const NEXT_PAGE_THRESHOLD: usize = 10;
const MAX_PASSES: usize = 3;
const MAX_PAGES: u32 = 2000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    window: Window,
    cached: Option<Cached>,
    /// The unfinished rows, and whether each is on the first page. A 304 shows that those there
    /// have not changed.
    open: BTreeMap<String, bool>,
    has_more_pages: bool,
    swept: Option<Time>,
    warning: Option<Warning>,
    has_gaps: bool,
    pub check: Check,
    #[serde(rename = "walk")]
    scan: Option<Scan>,
    #[serde(skip_serializing_if = "Builds::is_unused")]
    pub builds: Builds,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    url: Url,
    validators: Validators,
    at: Time,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Scan {
    /// When it began, by the server's clock, and when it last moved, by the local one.
    started: Option<Time>,
    moved: Time,
    sweeping: bool,
    /// The next page. After the last one, the `unlisted` rows are fetched one by one.
    next: Option<Url>,
    unlisted: BTreeSet<String>,
    newest: Option<Time>,
    pass: Pass,
    earlier_passes: Vec<u32>,
    complete: bool,
    /// The first page's validators. They are kept only if the scan completes.
    cached: Option<Cached>,
}

/// One pass through the pages. Pages are offsets, so when a row is removed during a pass, another
/// can be skipped. A scan of several pages is therefore repeated until two passes list the same
/// rows.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Pass {
    pages: u32,
    rows: usize,
    checksum: u32,
    #[serde(rename = "spilled")]
    spans_pages: bool,
}

#[derive(Default)]
pub struct Advanced {
    /// The server wants no poll before this.
    pub not_before: Option<Time>,
    /// Why one row could not be fetched.
    pub refusal: Option<Failure>,
}

impl Position {
    pub fn new(added: Time, backfill: TimeDelta) -> Self {
        Self { window: Window::new(added, backfill), ..Self::default() }
    }

    pub fn change_server(&mut self) {
        let window = self.window.on_another_server();
        let open = std::mem::take(&mut self.open);
        let builds = std::mem::take(&mut self.builds).on_another_server();
        *self = Self { window, open, builds, ..Self::default() };
    }

    pub fn warning(&self, name: &str) -> Option<Warning> {
        let gaps = || Warning {
            message: format!(
                "Perch cannot read every item among the {name}. Look at them on the web."
            ),
            field: None,
        };
        self.warning.clone().or(self.has_gaps.then(gaps)).or(self.check.warning.clone())
    }

    pub fn unread_since(&self) -> Time {
        self.window.unread_since()
    }

    pub fn is_idle(&self) -> bool {
        self.scan.is_none()
    }

    /// Reads one page or row into `items`.
    pub async fn advance(
        &mut self,
        cx: &Context,
        list: &impl List,
        items: &mut Vec<Item>,
    ) -> Result<Advanced, Failure> {
        let scan = self.scan.take().filter(|scan| is_recent(scan.moved, SCAN_MAX_AGE, cx));
        let mut scan = scan.unwrap_or_else(|| self.begin(cx, list));
        let mut advanced = Advanced::default();
        if let Some(url) = scan.next.take() {
            let page = list.page(cx, url.clone(), &self.validators(cx, &scan, &url)).await?;
            advanced.not_before = page.not_before;
            if scan.started.is_none() && self.window.calibrate(&page.reply) {
                scan = self.begin(cx, list);
            } else {
                if scan.started.is_none() {
                    self.check.run_if_due(cx, list, &page).await;
                }
                self.builds.record(cx, list, &page.rows).await?;
                self.take_page(&mut scan, url, page, items)?;
                self.finish_pass(&mut scan, list);
            }
        } else if let Some(id) = scan.unlisted.pop_first() {
            match list.row(cx, &id).await {
                Ok(Some(row)) => {
                    self.builds.record(cx, list, std::slice::from_ref(&row)).await?;
                    self.take_row(Row { id, ..row }, false, items);
                }
                Ok(None) => drop(self.open.remove(&id)),
                // It stays open, so the next sync asks for it again.
                Err(failure) if may_concern_one_list(cx, &failure) => {
                    self.open.insert(id, false);
                    advanced.refusal = Some(failure);
                }
                Err(failure) => return Err(failure),
            }
        }
        scan.moved = cx.now();
        if scan.next.is_some() || !scan.unlisted.is_empty() {
            self.scan = Some(scan);
        } else {
            self.finish(cx, scan);
        }
        Ok(advanced)
    }

    fn begin(&self, cx: &Context, list: &impl List) -> Scan {
        let is_due = self.swept.is_some_and(|at| cx.forced || !is_recent(at, SWEEP_INTERVAL, cx));
        Scan {
            sweeping: is_due && self.has_more_pages && list.changes_in_place(),
            next: Some(list.first_page(self.window.since())),
            unlisted: self.open.keys().cloned().collect(),
            ..Scan::default()
        }
    }

    fn validators(&self, cx: &Context, scan: &Scan, url: &Url) -> Validators {
        let cached = self
            .cached
            .as_ref()
            .filter(|cached| cached.url == *url && is_recent(cached.at, VALIDATORS_MAX_AGE, cx));
        let cached = cached.filter(|_| scan.started.is_none() && !scan.sweeping);
        cached.map(|cached| cached.validators.clone()).unwrap_or_default()
    }

    fn take_page(
        &mut self,
        scan: &mut Scan,
        url: Url,
        page: Page,
        items: &mut Vec<Item>,
    ) -> Result<(), Failure> {
        let Page { reply, rows, has_gaps, next, warning, .. } = page;
        if next.as_ref() == Some(&url) || scan.pass.pages == MAX_PAGES {
            return Err(unexpected_reply(&reply));
        }
        let since = self.window.since();
        let started = *scan.started.get_or_insert(reply.server_time());
        let is_first = scan.pass.pages == 0;
        scan.pass.pages += 1;
        self.warning = warning;
        if reply.unchanged() {
            scan.unlisted.retain(|id| self.open.get(id) != Some(&true));
            scan.cached = self.cached.take();
            return Ok(());
        }
        self.has_gaps = has_gaps || self.has_gaps && !is_first;
        if is_first {
            self.has_more_pages = next.is_some();
            scan.cached = Some(Cached { url, validators: reply.validators(), at: reply.received });
        }
        // Check the last three rows, so that one row with a wrong date cannot end the scan.
        let goes_on = rows.iter().rev().take(3).any(|row| row.listed.is_none_or(|at| at >= since));
        let goes_on = goes_on || rows.is_empty();
        for row in rows {
            if let Some(listed) = row.listed.filter(|listed| (since..=started).contains(listed)) {
                scan.newest = scan.newest.max(Some(listed));
                scan.pass.rows += 1;
                scan.pass.checksum = scan.pass.checksum.wrapping_add(hash32(&row.id));
            }
            match row.state {
                State::Partial => scan.unlisted.insert(row.id.clone()),
                _ => scan.unlisted.remove(&row.id),
            };
            self.take_row(row, is_first, items);
        }
        let searches = scan.sweeping || scan.unlisted.len() > NEXT_PAGE_THRESHOLD;
        scan.next = next.filter(|_| goes_on || searches && scan.pass.pages < SWEEP_PAGES);
        scan.pass.spans_pages |= goes_on && scan.next.is_some();
        Ok(())
    }

    /// After a pass's last page, accepts the pass or begins another.
    fn finish_pass(&self, scan: &mut Scan, list: &impl List) {
        if scan.next.is_some() {
            return;
        }
        scan.complete =
            !scan.pass.spans_pages || scan.earlier_passes.last() == Some(&scan.pass.checksum);
        if !scan.complete && scan.earlier_passes.len() + 1 < MAX_PASSES {
            scan.earlier_passes.push(std::mem::take(&mut scan.pass).checksum);
            scan.next = Some(list.first_page(self.window.since()));
        }
    }

    fn take_row(&mut self, row: Row, is_on_first_page: bool, items: &mut Vec<Item>) {
        self.open.remove(&row.id);
        match row.state {
            State::Open => drop(self.open.insert(row.id, is_on_first_page)),
            State::Partial | State::Ignored => {}
            State::Ready(mut item) => {
                let at = item.message.timestamp.or(row.listed);
                item.backlog |= at.is_some_and(|at| at < self.window.added());
                items.extend(at.is_none_or(|at| at >= self.window.floor()).then_some(*item));
            }
        }
    }

    /// If the passes never agreed, the window stays as it was, so the next sync covers it again.
    fn finish(&mut self, cx: &Context, scan: Scan) {
        if scan.sweeping || self.swept.is_none() {
            self.swept = Some(cx.now());
        }
        self.builds.is_known = true;
        self.cached = scan.cached.filter(|_| scan.complete);
        if let Some(started) = scan.started.filter(|_| scan.complete) {
            self.window.close(started, scan.newest, scan.pass.rows > MOVE_WINDOW_THRESHOLD);
        }
    }
}

fn is_recent(time: Time, span: TimeDelta, cx: &Context) -> bool {
    (cx.now() - time).abs() < span
}
