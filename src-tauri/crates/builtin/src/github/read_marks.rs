//! Keeps the read marks of notifications in step with GitHub's, and does Done and Unsubscribe there.

use std::collections::HashSet;
use std::sync::Arc;

use perch_connector::http::{Method, Validators, append_path};
use perch_connector::{Context, Failure, Mirror, ServiceAction, Values};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::api::{self, Api};
use crate::forge::{read_among, thread_of, version_of};
use crate::lenient_json::LenientJson;
use crate::service::{id, refused, time, unexpected_reply};

const MAX_PAGES: usize = 10;

pub struct ReadMarks {
    api: Arc<Api>,
    /// The unread threads, cached while they fit on one page. Asking again then gives a 304, which
    /// uses no quota.
    last: Mutex<(Validators, HashSet<String>)>,
}

impl ReadMarks {
    pub fn new(api: Arc<Api>) -> Self {
        Self { api, last: Mutex::default() }
    }

    /// The unread threads, and whether the list is sure to be whole. Pages shift as threads are
    /// read, and single sign-on hides some.
    async fn unread(&self, cx: &Context) -> Result<(HashSet<String>, bool), Failure> {
        let mut last = self.last.lock().await;
        let mut url = append_path(&self.api.root, ["notifications"]);
        url.set_query(Some("per_page=50"));
        let mut unread = HashSet::new();
        for page in 0..MAX_PAGES {
            let known = std::mem::take(&mut last.0);
            let reply = self.api.get(cx, url, &known).await?;
            if reply.unchanged() && known.etag.is_some() {
                last.0 = known;
                return Ok((last.1.clone(), true));
            }
            if !reply.status.is_success() {
                return Err(api::explain_failure(&reply, None));
            }
            for thread in reply.lenient_json::<Vec<Value>>()? {
                unread.insert(id(&thread["id"]).ok_or_else(|| unexpected_reply(&reply))?);
            }
            match reply.link("next") {
                Some(next) => url = next,
                None if page == 0 && reply.header("x-github-sso").is_none() => {
                    // Reading a thread does not move `Last-Modified`.
                    *last =
                        (Validators { last_modified: None, ..reply.validators() }, unread.clone());
                    return Ok((unread, true));
                }
                None => break,
            }
        }
        Ok((unread, false))
    }

    /// Null if GitHub does not show it.
    async fn thread(&self, cx: &Context, thread: &str) -> Result<Value, Failure> {
        let url = append_path(&self.api.root, ["notifications", "threads", thread]);
        let reply = self.api.get(cx, url, &Validators::default()).await?;
        if reply.status.is_success() { reply.lenient_json() } else { Ok(Value::Null) }
    }
}

#[async_trait::async_trait]
impl Mirror for ReadMarks {
    /// Skips a thread that has activity which Perch has not shown yet.
    async fn mark_read(&self, cx: &Context, source: &str) -> Result<(), Failure> {
        if time(&self.thread(cx, thread_of(source)).await?["updated_at"]) > version_of(source) {
            return Ok(());
        }
        let url = append_path(&self.api.root, ["notifications", "threads", thread_of(source)]);
        let reply = self.api.send(cx, Method::PATCH, url, &Validators::default()).await?;
        match reply.status.as_u16() {
            200..300 | 304 | 404 => Ok(()),
            _ => Err(api::explain_failure(&reply, None)),
        }
    }

    async fn read_there(&self, cx: &Context, sources: &[String]) -> Result<Vec<String>, Failure> {
        let is_read = |thread| async move { Ok(self.thread(cx, thread).await?["unread"] == false) };
        read_among(sources, self.unread(cx).await?, is_read).await
    }

    fn actions(&self, source: &str, _: &Values) -> Vec<ServiceAction> {
        match source.starts_with("github:notification:") {
            true => vec![ServiceAction::Done, ServiceAction::Unsubscribe],
            false => Vec::new(),
        }
    }

    async fn act(
        &self,
        cx: &Context,
        source: &str,
        _: &Values,
        action: ServiceAction,
    ) -> Result<(), Failure> {
        let thread = append_path(&self.api.root, ["notifications", "threads", thread_of(source)]);
        let request = match action {
            ServiceAction::Done => cx.http.request(Method::DELETE, thread),
            // Deleting the subscription would not silence a thread in a watched repository.
            ServiceAction::Unsubscribe => {
                let url = append_path(&thread, ["subscription"]);
                cx.http.request(Method::PUT, url).json(&json!({"ignored": true}))
            }
        };
        let reply = self.api.submit(cx, request).await?;
        match reply.status.as_u16() {
            200..300 | 304 => Ok(()),
            404 => Err(refused(&reply, "GitHub no longer has this thread.".to_owned())),
            _ => Err(api::explain_failure(&reply, None)),
        }
    }
}
