//! Downloads a run's dataset over as many reads as it takes. One item may be 9 MB, so the pages
//! start small and grow with what the items turn out to be.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use perch_connector::http::{Method, REPLY_LIMIT, Reply, has_too_many_values};
use perch_connector::{Context, Failure, FailureKind, locked};
use serde_json::{Value, json};

use super::Api;
use crate::lenient_json::LenientJson;

/// Three of the largest items fit in a reply.
const FIRST_PAGE_ITEMS: u64 = 3;
const MAX_PAGE_ITEMS: u64 = 1000;
const PAGE_GROWTH: u64 = 20;
const TARGET_PAGE_BYTES: u64 = 2 << 20;
/// One read asks for no further page after this long, which is well within its timeout.
const READ_TIME: TimeDelta = TimeDelta::seconds(10);

/// By the dataset's id. A read may fail or be dropped, and the next goes on from here.
#[derive(Default)]
pub struct Downloads(Mutex<HashMap<String, Arc<tokio::sync::Mutex<Download>>>>);

struct Download {
    items: Vec<Value>,
    bytes: usize,
    offset: u64,
    page_items: u64,
    total: Option<u64>,
}

impl Downloads {
    /// The whole dataset, or `None` while more is to come. If it exceeds the reply limit, its first
    /// items and a note that it was cut.
    pub async fn resume(
        &self,
        cx: &Context,
        api: &Api,
        id: &str,
    ) -> Result<Option<Value>, Failure> {
        let new = || Arc::new(Download::new().into());
        let download = locked(&self.0).entry(id.to_owned()).or_insert_with(new).clone();
        let mut download = download.lock().await;
        let began = cx.now();
        while (cx.now() - began).abs() < READ_TIME {
            if let Some(data) = download.next_page(cx, api, id).await? {
                // Another read of the same dataset may be waiting for the lock.
                *download = Download::new();
                locked(&self.0).remove(id);
                return Ok(Some(data));
            }
        }
        Ok(None)
    }
}

impl Download {
    fn new() -> Self {
        Self { items: Vec::new(), bytes: 0, offset: 0, page_items: FIRST_PAGE_ITEMS, total: None }
    }

    /// Returns the data after the last page.
    async fn next_page(
        &mut self,
        cx: &Context,
        api: &Api,
        id: &str,
    ) -> Result<Option<Value>, Failure> {
        let limit = self.page_items;
        // If this page times out or is too large, the next try asks for less.
        self.page_items = (limit / 10).max(1);
        let request = api.request(cx, Method::GET, &["datasets", id, "items"]);
        let request =
            request.query("offset", &self.offset.to_string()).query("limit", &limit.to_string());
        let reply = match request.send().await {
            Err(failure) if failure.kind == FailureKind::Remote && limit > 1 => return Ok(None),
            other => other?,
        };
        // Datasets expire, and that does not undo the run's success.
        if reply.status == 404 {
            return Ok(Some(if self.offset == 0 { Value::Null } else { self.cut(id) }));
        }
        self.take_page(reply.ok("base_url", "token")?, limit, id)
    }

    fn take_page(&mut self, reply: Reply, limit: u64, id: &str) -> Result<Option<Value>, Failure> {
        self.total = reply.header("x-apify-pagination-total").and_then(|total| total.parse().ok());
        if has_too_many_values(&reply.body) {
            return Ok((limit == 1).then(|| self.cut(id)));
        }
        if self.bytes + reply.body.len() > REPLY_LIMIT {
            return Ok(Some(self.cut(id)));
        }
        let page: Vec<Value> = reply.lenient_json()?;
        let count = page.len() as u64;
        self.items.extend(page);
        self.bytes += reply.body.len();
        self.offset += limit;
        let fitting = TARGET_PAGE_BYTES * limit / (reply.body.len() as u64).max(1);
        self.page_items = fitting.clamp(1, MAX_PAGE_ITEMS.min(limit * PAGE_GROWTH));
        // A page can be short before the end, and the total lags behind the last writes.
        let is_last = count < limit && self.total.is_none_or(|total| self.offset >= total);
        // A total that is far too high must not keep the download going for ever.
        let is_past_the_end = count == 0 && limit == MAX_PAGE_ITEMS;
        Ok((is_last || is_past_the_end).then(|| std::mem::take(&mut self.items).into()))
    }

    fn cut(&mut self, id: &str) -> Value {
        let mut data = json!({"cut": true, "total": self.total, "datasetId": id});
        data["items"] = std::mem::take(&mut self.items).into();
        data
    }
}
