//! Notifications as messages, and their read marks.
//!
//! Reading or pinning a thread changes its `updated_at`, just as new activity does. So that time
//! identifies a version only while the thread is unread. Otherwise its latest comment and its state
//! identify the version.

use std::collections::HashSet;
use std::sync::Arc;

use perch_connector::http::{Method, Reply, append_path};
use perch_connector::text::one_line;
use perch_connector::{Context, Failure, Item, Message, Mirror, ServiceAction, Time, Values};
use serde_json::{Value, json};
use url::Url;

use super::api::{self, Api, PAGE_SIZE};
use super::{GITEA, subscription};
use crate::forge::rows::ReadMark;
use crate::forge::{Subject, Topic, TopicKind, read_among, thread_of, version_of};
use crate::lenient_json::LenientJson;
use crate::listing::Row;
use crate::service::{id, text, time, unexpected_reply};

const MAX_PAGES: usize = 10;

pub fn unread_page(api: &Api) -> Url {
    let mut url = append_path(&api.root, ["notifications"]);
    url.set_query(Some(&format!("status-types=unread&limit={PAGE_SIZE}&page=1")));
    url
}

pub fn row(thread: &Value) -> Option<Row> {
    let id = id(&thread["id"])?;
    let subject = thread.get("subject")?;
    let repo = text(&thread["repository"]["full_name"]).unwrap_or("Gitea");
    let kind = text(&subject["type"]).unwrap_or("Notification");
    let last_part = |key: &str| text(&subject[key])?.rsplit('/').next()?.parse::<u64>().ok();
    let pages = [&subject["latest_comment_html_url"], &subject["html_url"]];
    let url = pages.into_iter().chain([&thread["repository"]["html_url"]]).find_map(text);
    let state = text(&subject["state"]);
    let facts = json!({
        "id": id, "repo": repo, "type": kind, "number": last_part("url"), "title": subject["title"],
        "state": state, "commentId": last_part("latest_comment_url"), "unread": thread["unread"],
        "pinned": thread["pinned"], "url": url, "updatedAt": thread["updated_at"],
    });
    let mark = match (&thread["pinned"], &thread["unread"]) {
        // A pinned thread never becomes unread, and marking it as read would unpin it.
        (Value::Bool(true), _) => ReadMark::None,
        (_, Value::Bool(false)) => ReadMark::Read,
        _ => ReadMark::Unread,
    };
    let place = match (kind, last_part("url")) {
        ("Issue", Some(number)) => format!("issue {repo}#{number}"),
        ("Pull", Some(number)) => format!("pull request {repo}#{number}"),
        _ => repo.to_owned(),
    };
    let ending = state.filter(|state| *state != "open").map(|state| format!(", which is {state}"));
    let message = Message {
        source: match mark {
            ReadMark::Unread => GITEA.versioned("notification", &id, thread),
            ReadMark::Read | ReadMark::None => by_content(&facts),
        },
        content: format!("New activity in {place}{}.", ending.unwrap_or_default()),
        title: Some(one_line(text(&subject["title"]).unwrap_or(kind), 300)),
        url: url.map(str::to_owned),
        thread_id: Some(format!("gitea:notification:{id}")),
        timestamp: time(&thread["updated_at"]),
        ..Message::default()
    };
    Some(GITEA.row(id, message, "notification", facts, mark))
}

fn by_content(facts: &Value) -> String {
    let [thread, comment, state] =
        ["id", "commentId", "state"].map(|key| id(&facts[key]).unwrap_or_default());
    format!("gitea:notification:{thread}:v{comment}-{state}")
}

/// The source that an unread notification will have once it is read or pinned.
pub fn source_once_read(item: &Item) -> Option<String> {
    item.events.first().filter(|_| item.mirrored).map(|event| by_content(&event.payload))
}

pub struct ReadMarks(pub Arc<Api>);

impl ReadMarks {
    /// `None` when the thread is gone.
    async fn thread(
        &self,
        cx: &Context,
        method: Method,
        id: &str,
    ) -> Result<Option<Reply>, Failure> {
        let url = append_path(&self.0.root, ["notifications", "threads", id]);
        let reply = self.0.send(cx, method, url).await?;
        match reply.status.as_u16() {
            200..300 => Ok(Some(reply)),
            404 if reply.lenient_json::<Value>().is_ok() => Ok(None),
            _ => Err(api::explain_failure(&reply, &Subject::Notifications)),
        }
    }

    /// When the thread last changed, if it is unread.
    async fn unread_since(&self, cx: &Context, id: &str) -> Result<Option<Time>, Failure> {
        let Some(reply) = self.thread(cx, Method::GET, id).await? else { return Ok(None) };
        let thread: Value = reply.lenient_json()?;
        let read = thread["unread"].as_bool().zip(time(&thread["updated_at"]));
        read.map(|(is_unread, at)| is_unread.then_some(at)).ok_or_else(|| unexpected_reply(&reply))
    }

    /// The unread threads, and whether they were all on one page. Pages shift as threads are read.
    async fn unread(&self, cx: &Context) -> Result<(HashSet<String>, bool), Failure> {
        let mut unread = HashSet::new();
        let mut next = Some(unread_page(&self.0));
        let mut pages = 0;
        while let Some(url) = next.take().filter(|_| pages < MAX_PAGES) {
            let reply = self.0.send(cx, Method::GET, url.clone()).await?;
            if !reply.status.is_success() {
                return Err(api::explain_failure(&reply, &Subject::Notifications));
            }
            let threads: Value = reply.lenient_json()?;
            let ids = threads.as_array().and_then(|all| {
                all.iter().map(|thread| id(&thread["id"])).collect::<Option<Vec<_>>>()
            });
            unread.extend(ids.ok_or_else(|| unexpected_reply(&reply))?);
            next = api::next_page(&url, &reply, &threads);
            pages += 1;
        }
        Ok((unread, pages == 1))
    }
}

#[async_trait::async_trait]
impl Mirror for ReadMarks {
    /// Skips a thread that has since been pinned, or that has activity which Perch has not shown
    /// yet.
    async fn mark_read(&self, cx: &Context, source: &str) -> Result<(), Failure> {
        let changed = self.unread_since(cx, thread_of(source)).await?;
        if changed.is_some() && changed <= version_of(source) {
            self.thread(cx, Method::PATCH, thread_of(source)).await?;
        }
        Ok(())
    }

    async fn read_there(&self, cx: &Context, sources: &[String]) -> Result<Vec<String>, Failure> {
        let is_read = |thread| async move { Ok(self.unread_since(cx, thread).await?.is_none()) };
        read_among(sources, self.unread(cx).await?, is_read).await
    }

    /// Gitea has no Done: a thread is unread, read or pinned.
    fn actions(&self, source: &str, metadata: &Values) -> Vec<ServiceAction> {
        let topic = Topic::read(source, metadata).filter(|topic| topic.kind != TopicKind::Other);
        topic.map(|_| ServiceAction::Unsubscribe).into_iter().collect()
    }

    async fn act(
        &self,
        cx: &Context,
        source: &str,
        metadata: &Values,
        action: ServiceAction,
    ) -> Result<(), Failure> {
        match Topic::read(source, metadata) {
            Some(topic) if self.actions(source, metadata).contains(&action) => {
                subscription::end(cx, &self.0, &topic).await
            }
            _ => Err(Failure::internal("Gitea has no such action for this item.")),
        }
    }
}
