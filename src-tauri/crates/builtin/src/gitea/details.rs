//! Looks up who did what in a thread. A notification gives neither that nor a reason.

use perch_connector::http::{Method, Reply, append_path};
use perch_connector::{Context, Failure, Item};
use serde_json::Value;
use url::Url;

use super::api::{Api, PAGE_SIZE};
use super::{GITEA, notifications};
use crate::forge::{Activity, Detail, Details, Kind, Lookup, Reason, Topic, TopicKind};
use crate::service::{id, text};

#[async_trait::async_trait]
impl Details for Api {
    async fn fetch(&self, cx: &Context, url: Url) -> Result<Reply, Failure> {
        self.send(cx, Method::GET, url).await
    }

    async fn detail(&self, lookup: &mut Lookup<'_>, topic: &Topic, _: &mut Item) -> Detail {
        let url = |path: &[&str]| topic.repo.url(&self.root, path);
        let list = match topic.kind {
            TopicKind::Issue => "issues",
            TopicKind::Request => "pulls",
            TopicKind::Other => return Detail::default(),
        };
        let issue = lookup.get(url(&[list, &topic.number])).await;
        let mut detail = Detail::of(&GITEA, &issue);
        if detail.state.is_none() {
            return detail;
        }
        // With no page named, it gives them all.
        let timeline = lookup.get(url(&["issues", &topic.number, "timeline"])).await;
        let timeline = timeline.as_array().map_or(&[][..], Vec::as_slice);
        detail.activities.extend(timeline.iter().filter_map(activity));
        if let Some(comment) = id(topic.fact("commentId"))
            && detail.activities.iter().all(|known| known.id.as_ref() != Some(&comment))
        {
            let comment = lookup.get(url(&["issues", "comments", &comment])).await;
            detail.add_comment(Activity::read(&GITEA, Kind::Commented, &comment));
        }
        self.read_verdict(lookup, topic, timeline, &mut detail).await;
        if let Some(commit) = text(&issue["head"]["sha"]).filter(|_| detail.state == Some("open")) {
            let status = lookup.get(url(&["commits", commit, "status"])).await;
            detail.checks_fail = matches!(text(&status["state"]), Some("failure" | "error"));
        }
        detail.login = lookup.login(append_path(&self.root, ["user"]), "login").await;
        let asks_a_team =
            |one: &Activity| one.kind == Kind::ReviewRequested && one.targets.is_empty();
        if detail.login.is_none() || detail.activities.iter().any(asks_a_team) {
            detail.reasons = self.reasons(lookup, topic).await;
        }
        detail
    }

    fn later_source(&self, item: &Item) -> Option<String> {
        notifications::source_once_read(item)
    }
}

impl Api {
    /// The timeline does not say whether the latest review approves.
    async fn read_verdict(
        &self,
        lookup: &mut Lookup<'_>,
        topic: &Topic,
        timeline: &[Value],
        detail: &mut Detail,
    ) {
        let entry = timeline.iter().rfind(|entry| entry["type"] == "review");
        let Some(review) = entry.and_then(|entry| id(&entry["review_id"])) else { return };
        let url = topic.repo.url(&self.root, &["pulls", &topic.number, "reviews", &review]);
        let kind = match text(&lookup.get(url).await["state"]) {
            Some("APPROVED") => Kind::Approved,
            Some("REQUEST_CHANGES") => Kind::ChangesRequested,
            _ => return,
        };
        if let Some(review) = detail.activities.iter_mut().rfind(|one| one.kind == Kind::Reviewed) {
            review.kind = kind;
        }
    }

    /// The search knows the user's teams, and works for a token that may not ask whose it is.
    async fn reasons(&self, lookup: &mut Lookup<'_>, topic: &Topic) -> Vec<Reason> {
        let is_topic = |issue: &Value| {
            let repo = text(&issue["repository"]["full_name"]).unwrap_or_default();
            issue["number"] == *topic.fact("number")
                && repo.eq_ignore_ascii_case(&topic.repo.to_string())
        };
        let mut reasons = Vec::new();
        for reason in [Reason::ReviewRequested, Reason::Assigned, Reason::Mentioned] {
            let mut url = append_path(&self.root, ["repos", "issues", "search"]);
            url.set_query(Some(&format!("{}=true&limit={PAGE_SIZE}", reason.name())));
            if lookup.get(url).await.as_array().is_some_and(|found| found.iter().any(is_topic)) {
                reasons.push(reason);
            }
        }
        reasons
    }
}

fn activity(entry: &Value) -> Option<Activity> {
    let kind = match text(&entry["type"])? {
        _ if entry["removed_assignee"] == true => return None,
        "comment" | "code" => Kind::Commented,
        "review" => Kind::Reviewed,
        "review_request" => Kind::ReviewRequested,
        "assignees" => Kind::Assigned,
        "close" => Kind::Closed,
        "reopen" => Kind::Reopened,
        "merge_pull" => Kind::Merged,
        _ => return None,
    };
    Some(Activity::read(&GITEA, kind, entry))
}
