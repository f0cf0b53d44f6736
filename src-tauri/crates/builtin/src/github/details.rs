//! Looks up who did what in a thread, since a notification names neither.

use perch_connector::http::{Reply, Validators, append_path};
use perch_connector::{Context, Failure, Item};
use serde_json::Value;
use url::Url;

use super::api::Api;
use crate::forge::rows::GITHUB;
use crate::forge::{Activity, Detail, Details, Kind, Lookup, Reason, Topic, TopicKind, set_fact};
use crate::markdown;
use crate::service::{id, text, with_query};

/// A comment's anchor on the web, and where the API has that comment.
const COMMENT_PATHS: [(&str, &[&str]); 3] = [
    ("#issuecomment-", &["issues", "comments"]),
    ("#discussion_r", &["pulls", "comments"]),
    ("#commitcomment-", &["comments"]),
];

#[async_trait::async_trait]
impl Details for Api {
    async fn fetch(&self, cx: &Context, url: Url) -> Result<Reply, Failure> {
        self.get(cx, url, &Validators::default()).await
    }

    async fn detail(&self, lookup: &mut Lookup<'_>, topic: &Topic, item: &mut Item) -> Detail {
        let url = |path: &[&str]| topic.repo.url(&self.root, path);
        if let Some(release) = id(topic.fact("releaseId")) {
            describe_release(item, topic, &lookup.get(url(&["releases", &release])).await);
            return Detail::default();
        }
        let mut detail = match topic.kind {
            TopicKind::Other => Detail::default(),
            _ => self.issue(lookup, topic).await,
        };
        let page = text(topic.fact("url")).unwrap_or_default();
        for (anchor, path) in COMMENT_PATHS {
            let Some((_, comment)) = page.split_once(anchor) else { continue };
            if detail.activities.iter().all(|known| known.id.as_deref() != Some(comment)) {
                let comment = lookup.get(append_path(&url(path), [comment])).await;
                detail.add_comment(Activity::read(&GITHUB, Kind::Commented, &comment));
            }
        }
        if !detail.activities.is_empty() {
            detail.login = lookup.login(append_path(&self.root, ["user"]), "login").await;
            detail.reasons.extend(text(topic.fact("reason")).and_then(Reason::parse));
        }
        detail
    }
}

impl Api {
    async fn issue(&self, lookup: &mut Lookup<'_>, topic: &Topic) -> Detail {
        let url = |path: &[&str]| topic.repo.url(&self.root, path);
        let list = if topic.kind == TopicKind::Request { "pulls" } else { "issues" };
        let issue = lookup.get(url(&[list, &topic.number])).await;
        let mut detail = Detail::of(&GITHUB, &issue);
        if detail.state.is_none() {
            return detail;
        }
        let timeline = with_query(&url(&["issues", &topic.number, "timeline"]), "per_page", "100");
        let timeline = lookup.first_and_last_page(timeline).await;
        detail.activities.extend(timeline.iter().filter_map(activity));
        // A merge also closes.
        if detail.state == Some("merged") {
            detail.activities.retain(|one| one.kind != Kind::Closed);
        }
        if let Some(commit) = text(&issue["head"]["sha"]).filter(|_| detail.state == Some("open")) {
            detail.checks_fail = checks_fail(lookup, &url(&["commits", commit])).await;
        }
        detail
    }
}

fn activity(entry: &Value) -> Option<Activity> {
    let kind = match (text(&entry["event"])?, text(&entry["state"])) {
        ("commented", _) => Kind::Commented,
        ("reviewed", Some("approved")) => Kind::Approved,
        ("reviewed", Some("changes_requested")) => Kind::ChangesRequested,
        ("reviewed", Some("commented")) => Kind::Reviewed,
        ("review_requested", _) => Kind::ReviewRequested,
        ("assigned", _) => Kind::Assigned,
        ("ready_for_review", _) => Kind::Ready,
        ("closed", _) => Kind::Closed,
        ("reopened", _) => Kind::Reopened,
        ("merged", _) => Kind::Merged,
        _ => return None,
    };
    Some(Activity::read(&GITHUB, kind, entry))
}

/// Actions and apps report check runs, and older services report statuses.
async fn checks_fail(lookup: &mut Lookup<'_>, commit: &Url) -> bool {
    let runs =
        lookup.get(with_query(&append_path(commit, ["check-runs"]), "per_page", "100")).await;
    let mut conclusions =
        runs["check_runs"].as_array().into_iter().flatten().map(|run| text(&run["conclusion"]));
    conclusions.any(|one| matches!(one, Some("failure" | "timed_out" | "startup_failure")))
        || lookup.get(append_path(commit, ["status"])).await["state"] == "failure"
}

/// A release's API address has its id, but its web address has its tag.
fn describe_release(item: &mut Item, topic: &Topic, release: &Value) {
    let Some((page, tag)) = text(&release["html_url"]).zip(text(&release["tag_name"])) else {
        return;
    };
    set_fact(item, "url", page);
    item.message.url = Some(page.to_owned());
    item.message.sender = GITHUB.sender(&release["author"]);
    let lead = format!("Release {tag} of {} was published.", topic.repo);
    markdown::write(&mut item.message, &[(lead, text(&release["body"]))]);
}
