//! To-dos as messages, and "done" as their read mark.

use std::collections::HashSet;
use std::sync::Arc;

use perch_connector::http::Method;
use perch_connector::text::one_line;
use perch_connector::{Context, Failure, Message, Mirror, Priority, ServiceAction, Values};
use serde_json::{Value, json};
use url::Url;

use super::GITLAB;
use super::api::{self, Api};
use crate::forge::rows::{ReadMark, with_body};
use crate::forge::{Topic, thread_of};
use crate::lenient_json::LenientJson;
use crate::listing::Row;
use crate::service::{id, refused, text, time, unexpected_reply};

const MAX_PAGES: usize = 10;

/// The actions after which someone waits for the user.
const FOR_YOU: [&str; 6] = [
    "assigned",
    "mentioned",
    "directly_addressed",
    "review_requested",
    "approval_required",
    "added_approver",
];

pub fn first_page(api: &Api) -> Url {
    let mut url = api.url(&["todos"]);
    url.set_query(Some("state=pending&per_page=100"));
    url
}

/// New activity makes a new to-do, so each is delivered once.
pub fn row(todo: &Value) -> Option<Row> {
    let id = id(&todo["id"])?;
    let action = text(&todo["action_name"])?;
    let target = &todo["target"];
    let kind = text(&todo["target_type"]).unwrap_or("To-do");
    let place = text(&todo["project"]["path_with_namespace"]).or(text(&todo["group"]["full_path"]));
    let title = text(&target["title"]).or(text(&todo["body"])).unwrap_or(kind);
    let sign = match kind {
        "MergeRequest" => '!',
        "Epic" => '&',
        _ => '#',
    };
    let reference = match (place, target["iid"].as_u64()) {
        (Some(place), Some(number)) => format!(" in {place}{sign}{number}"),
        (Some(place), None) => format!(" in {place}"),
        (None, _) => String::new(),
    };
    let lead = format!("{}{reference}.", reason(action));
    // Without a comment, the body only repeats the title.
    let body = if todo["body"] == title { &target["description"] } else { &todo["body"] };
    let mut facts = json!({
        "id": todo["id"], "repo": place, "type": kind, "number": target["iid"], "title": title,
        "reason": action, "state": target["state"], "author": todo["author"]["username"],
        "url": todo["target_url"], "createdAt": todo["created_at"],
    });
    if target["draft"] == true {
        facts["draft"] = true.into();
    }
    if action == "build_failed" {
        facts["checks"] = "failing".into();
    }
    let message = Message {
        source: format!("gitlab:todo:{id}"),
        title: Some(one_line(title, 300)),
        url: text(&todo["target_url"]).map(str::to_owned),
        sender: GITLAB.sender(&todo["author"]),
        timestamp: time(&todo["created_at"]),
        priority: FOR_YOU.contains(&action).then_some(Priority::High),
        ..with_body(lead, body)
    };
    let mark = if todo["state"] == "done" { ReadMark::Read } else { ReadMark::Unread };
    Some(GITLAB.row(id, message, "todo", facts, mark))
}

fn reason(action: &str) -> String {
    match action {
        "assigned" => "You were assigned",
        "mentioned" | "directly_addressed" => "You were mentioned",
        "review_requested" => "Your review was requested",
        "review_submitted" => "A review was submitted",
        "approval_required" | "added_approver" => "Your approval is needed",
        "build_failed" => "The pipeline failed",
        "unmergeable" => "The merge request cannot be merged",
        "merge_train_removed" => "The merge request left the merge train",
        "member_access_requested" => "Someone asked for access",
        "marked" => "You added a to-do",
        other => return format!("A to-do ({})", one_line(&other.replace('_', " "), 60)),
    }
    .to_owned()
}

pub struct DoneMarks(pub Arc<Api>);

/// The pending to-dos, as far down as they were read.
struct Pending {
    ids: HashSet<u64>,
    /// Nothing is known of the ids below this.
    lowest: u64,
    pages: usize,
}

impl DoneMarks {
    fn unsubscribe_url(&self, source: &str, metadata: &Values) -> Option<Url> {
        self.0.topic_url(&Topic::read(source, metadata)?, &["unsubscribe"])
    }

    async fn pending(&self, cx: &Context, down_to: u64) -> Result<Pending, Failure> {
        let mut ids = Vec::new();
        let mut next = Some(first_page(&self.0));
        let mut pages = 0;
        // The order is not documented, so rely on it only while the ids seen so far are descending.
        let reached = |ids: &[u64]| {
            ids.last().copied().filter(|_| ids.is_sorted_by(|a, b| a >= b)).unwrap_or(u64::MAX)
        };
        while let Some(url) = next.take_if(|_| pages < MAX_PAGES && reached(&ids) > down_to) {
            let reply = self.0.get(cx, url.clone()).await?;
            if !reply.status.is_success() {
                return Err(api::explain_failure(&reply, None));
            }
            for todo in reply.lenient_json::<Vec<Value>>()? {
                ids.push(todo["id"].as_u64().ok_or_else(|| unexpected_reply(&reply))?);
            }
            next = api::next_page(&url, &reply);
            pages += 1;
        }
        let lowest = if next.is_some() { reached(&ids) } else { 0 };
        Ok(Pending { ids: ids.into_iter().collect(), lowest, pages })
    }
}

#[async_trait::async_trait]
impl Mirror for DoneMarks {
    async fn mark_read(&self, cx: &Context, source: &str) -> Result<(), Failure> {
        let url = self.0.url(&["todos", thread_of(source), "mark_as_done"]);
        let reply = self.0.request(cx, Method::POST, url).send().await?;
        match reply.status.as_u16() {
            200..300 | 304 | 404 => Ok(()),
            _ => Err(api::explain_write_failure(&reply, None, "mark to-dos as done")),
        }
    }

    async fn read_there(&self, cx: &Context, sources: &[String]) -> Result<Vec<String>, Failure> {
        let numbered = |source| Some((thread_of(source).parse::<u64>().ok()?, source));
        let mut done: Vec<_> = sources.iter().map(String::as_str).filter_map(numbered).collect();
        // When a to-do is done during paging, the pages shift and another one can be skipped. There
        // is no request for a single to-do. So with several pages, a to-do counts as done only if
        // two passes both miss it.
        for _ in 0..2 {
            let Some(oldest) = done.iter().map(|(id, _)| *id).min() else { break };
            let pending = self.pending(cx, oldest).await?;
            done.retain(|(id, _)| *id >= pending.lowest && !pending.ids.contains(id));
            if pending.pages == 1 {
                break;
            }
        }
        Ok(done.into_iter().map(|(_, source)| source.to_owned()).collect())
    }

    fn actions(&self, source: &str, metadata: &Values) -> Vec<ServiceAction> {
        let done = source.starts_with("gitlab:todo:").then_some(ServiceAction::Done);
        let unsubscribe =
            self.unsubscribe_url(source, metadata).map(|_| ServiceAction::Unsubscribe);
        done.into_iter().chain(unsubscribe).collect()
    }

    async fn act(
        &self,
        cx: &Context,
        source: &str,
        metadata: &Values,
        action: ServiceAction,
    ) -> Result<(), Failure> {
        let url = match (action, self.unsubscribe_url(source, metadata)) {
            (ServiceAction::Done, _) if source.starts_with("gitlab:todo:") => {
                return self.mark_read(cx, source).await;
            }
            (ServiceAction::Unsubscribe, Some(url)) => url,
            _ => return Err(Failure::internal("GitLab has no such action for this item.")),
        };
        let reply = self.0.request(cx, Method::POST, url).send().await?;
        match reply.status.as_u16() {
            // 304 means that the user was not subscribed.
            200..300 | 304 => Ok(()),
            404 => Err(refused(&reply, "GitLab no longer has this item.".to_owned())),
            _ => Err(api::explain_write_failure(&reply, None, "unsubscribe")),
        }
    }
}
