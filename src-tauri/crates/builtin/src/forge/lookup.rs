//! The requests for an item's detail. They are bounded, and none of them can fail a sync.

use std::collections::HashMap;
use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::http::Reply;
use perch_connector::{Context, Failure, Item, Time};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::activity::Detail;
use super::topic::Topic;
use crate::lenient_json::LenientJson;

const REQUESTS_PER_STEP: u32 = 100;
/// A fifth of what GitHub allows.
const REQUESTS_PER_HOUR: u32 = 1000;
const TIME_PER_STEP: Duration = Duration::from_secs(15);
/// How long a token that may not ask for its user's login is left alone.
const LOGIN_RETRY: TimeDelta = TimeDelta::hours(1);

/// A forge, as far as it describes its items.
#[async_trait::async_trait]
pub trait Details: Sync {
    async fn fetch(&self, cx: &Context, url: Url) -> Result<Reply, Failure>;

    async fn detail(&self, lookup: &mut Lookup<'_>, topic: &Topic, item: &mut Item) -> Detail;

    /// Another source under which the service will list this item.
    fn later_source(&self, _item: &Item) -> Option<String> {
        None
    }
}

/// What lookups keep from one step to the next.
#[derive(Default)]
pub struct LookupState {
    hour_began: Time,
    used: u32,
    login: Option<String>,
    login_asked: Option<Time>,
}

/// The lookups of one step.
pub struct Lookup<'a> {
    cx: &'a Context,
    forge: &'a dyn Details,
    state: &'a mut LookupState,
    left: u32,
    deadline: Instant,
    /// A notification and its issue need the same replies. Each comes with its list's last page.
    replies: HashMap<Url, (Value, Option<Url>)>,
}

impl<'a> Lookup<'a> {
    pub fn new(cx: &'a Context, forge: &'a dyn Details, state: &'a mut LookupState) -> Self {
        if (cx.now() - state.hour_began).abs() >= TimeDelta::hours(1) {
            state.hour_began = cx.now();
            state.used = 0;
        }
        let left = REQUESTS_PER_STEP.min(REQUESTS_PER_HOUR.saturating_sub(state.used));
        let deadline = Instant::now() + TIME_PER_STEP;
        Self { cx, forge, state, left, deadline, replies: HashMap::new() }
    }

    /// Makes no more requests.
    pub fn stop(&mut self) {
        self.left = 0;
    }

    /// Null if it cannot be had.
    pub async fn get(&mut self, url: Url) -> Value {
        self.page(url).await.0
    }

    /// The rows of a list that runs from old to new, without the pages between its first and last.
    pub async fn first_and_last_page(&mut self, url: Url) -> Vec<Value> {
        let (first, last) = self.page(url).await;
        let last = match last {
            Some(url) => self.get(url).await,
            None => Value::Null,
        };
        [first, last].iter().filter_map(Value::as_array).flatten().cloned().collect()
    }

    /// The user's own login, which the reply from `url` has under `key`.
    pub async fn login(&mut self, url: Url, key: &str) -> Option<String> {
        let now = self.cx.now();
        let is_due = self.state.login_asked.is_none_or(|at| (now - at).abs() >= LOGIN_RETRY);
        if self.state.login.is_none() && is_due && self.left > 0 {
            self.state.login_asked = Some(now);
            self.state.login = self.get(url).await[key].as_str().map(str::to_owned);
        }
        self.state.login.clone()
    }

    async fn page(&mut self, url: Url) -> (Value, Option<Url>) {
        if let Some(known) = self.replies.get(&url) {
            return known.clone();
        }
        let reply = self.request(url.clone()).await.filter(|reply| reply.status.is_success());
        let read = |reply: Reply| {
            let last = reply.link("last").filter(|last| last.origin() == url.origin());
            (reply.lenient_json().unwrap_or_default(), last)
        };
        let page = reply.map(read).unwrap_or_default();
        self.replies.insert(url, page.clone());
        page
    }

    async fn request(&mut self, url: Url) -> Option<Reply> {
        self.left = self.left.checked_sub(1)?;
        self.state.used += 1;
        let reply = timeout_at(self.deadline, self.forge.fetch(self.cx, url)).await;
        let reply = reply.ok().and_then(Result::ok);
        if reply
            .as_ref()
            .is_none_or(|reply| matches!(reply.status.as_u16(), 401 | 429) || is_quota_low(reply))
        {
            self.stop();
        }
        reply
    }
}

/// The last tenth of a quota is left for the lists, and for the user's other programs.
fn is_quota_low(reply: &Reply) -> bool {
    ["x-ratelimit", "ratelimit"].iter().any(|prefix| {
        let number = |name| reply.header(&format!("{prefix}-{name}"))?.parse::<u32>().ok();
        number("remaining").zip(number("limit")).is_some_and(|(left, limit)| left < limit / 10)
    })
}
