//! Looks up who did what in an issue or a merge request. A to-do says most of that itself.

use perch_connector::http::Reply;
use perch_connector::{Context, Failure, Item};
use serde_json::Value;
use url::Url;

use super::GITLAB;
use super::api::Api;
use crate::forge::{Activity, Detail, Details, Kind, Lookup, Reason, Topic, TopicKind};
use crate::markdown;
use crate::service::{text, time};

#[async_trait::async_trait]
impl Details for Api {
    async fn fetch(&self, cx: &Context, url: Url) -> Result<Reply, Failure> {
        self.get(cx, url).await
    }

    async fn detail(&self, lookup: &mut Lookup<'_>, topic: &Topic, item: &mut Item) -> Detail {
        let issue = match self.topic_url(topic, &[]) {
            // Only a merge request has more to say than its to-do: its pipeline.
            Some(url) if !topic.is_notification || topic.kind == TopicKind::Request => {
                lookup.get(url).await
            }
            _ => Value::Null,
        };
        let mut detail = Detail::of(&GITLAB, &issue);
        detail.checks_fail =
            detail.state == Some("open") && issue["head_pipeline"]["status"] == "failed";
        if topic.is_notification {
            return of_todo(topic, item, detail);
        }
        let Some(mut notes) = self.topic_url(topic, &["notes"]).filter(|_| detail.state.is_some())
        else {
            return detail;
        };
        notes.set_query(Some("order_by=created_at&sort=desc&per_page=20"));
        let notes = lookup.get(notes).await;
        detail.activities.extend(notes.as_array().into_iter().flatten().rev().filter_map(activity));
        detail.activities.extend(ending(&issue));
        detail.activities.sort_by_key(|one| one.at);
        detail.login = lookup.login(self.url(&["user"]), "username").await;
        detail
    }
}

impl Api {
    pub fn topic_url(&self, topic: &Topic, rest: &[&str]) -> Option<Url> {
        let list = match topic.kind {
            TopicKind::Issue => "issues",
            TopicKind::Request => "merge_requests",
            TopicKind::Other => return None,
        };
        Some(self.project_url(&topic.repo, &[&[list, &topic.number], rest].concat()))
    }
}

fn of_todo(topic: &Topic, item: &Item, detail: Detail) -> Detail {
    let reason = text(topic.fact("reason")).and_then(Reason::parse);
    let note = text(topic.fact("url")).and_then(|page| page.split_once("#note_"));
    let activity = reason.filter(|_| topic.kind != TopicKind::Other).map(|reason| {
        let kind = match reason {
            Reason::ReviewRequested => Kind::ReviewRequested,
            Reason::Assigned => Kind::Assigned,
            Reason::Mentioned if note.is_some() => Kind::Commented,
            Reason::Mentioned => Kind::Opened,
        };
        let body = markdown::body(&item.message).map(str::to_owned);
        Activity {
            kind,
            actor: item.message.sender.clone(),
            at: item.message.timestamp,
            id: note.map(|(_, id)| id.to_owned()),
            body,
            targets: Vec::new(),
        }
    });
    let activities = activity.into_iter().collect();
    Detail { activities, reasons: reason.into_iter().collect(), is_exact: true, ..detail }
}

/// What GitLab itself notes has no type, only these English words.
fn activity(note: &Value) -> Option<Activity> {
    if note["system"] != true {
        return Some(Activity::read(&GITLAB, Kind::Commented, note));
    }
    let words = text(&note["body"])?;
    let kinds = [
        ("requested review from ", Kind::ReviewRequested),
        ("assigned to ", Kind::Assigned),
        ("approved this merge request", Kind::Approved),
        ("requested changes", Kind::ChangesRequested),
        ("marked this merge request as **ready**", Kind::Ready),
    ];
    let (_, kind) = kinds.into_iter().find(|(start, _)| words.starts_with(start))?;
    // "assigned to @ada and @bob and unassigned @cy"
    let added = words.split(' ').take_while(|word| !matches!(*word, "unassigned" | "removed"));
    let targets =
        added.filter_map(|word| Some(word.strip_prefix('@')?.trim_end_matches(',').to_owned()));
    Some(Activity { body: None, targets: targets.collect(), ..Activity::read(&GITLAB, kind, note) })
}

/// Closing and merging leave no note.
fn ending(issue: &Value) -> Option<Activity> {
    let (kind, user, at) = match text(&issue["state"])? {
        "merged" => (Kind::Merged, "merge_user", "merged_at"),
        "closed" => (Kind::Closed, "closed_by", "closed_at"),
        _ => return None,
    };
    let actor = Some(GITLAB.sender(&issue[user])?);
    Some(Activity {
        kind,
        actor,
        at: Some(time(&issue[at])?),
        id: None,
        body: None,
        targets: Vec::new(),
    })
}
