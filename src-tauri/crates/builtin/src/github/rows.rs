//! Notifications, issues and releases as messages and events. Nearly any field may be null.

use perch_connector::text::one_line;
use perch_connector::{Event, Item, Message, Sender};
use serde_json::{Value, json};

use super::address::Repo;
use crate::listing::{Row, State};
use crate::service::{id, text, time};

pub fn notification(thread: &Value) -> Option<Row> {
    let (id, subject) = (id(&thread["id"])?, thread.get("subject")?);
    let repo = text(&thread["repository"]["full_name"]).unwrap_or("GitHub");
    let kind = text(&subject["type"]).unwrap_or("Notification");
    let url = thread_page(thread);
    let facts = json!({
        "id": id, "repo": repo, "type": kind, "title": subject["title"], "url": url,
        "reason": thread["reason"], "unread": thread["unread"], "updatedAt": thread["updated_at"],
    });
    let message = Message {
        source: versioned("notification", &id, thread),
        content: format!("{} in {repo}.", reason(text(&thread["reason"]).unwrap_or_default())),
        title: Some(one_line(text(&subject["title"]).unwrap_or(kind), 300)),
        url,
        thread_id: Some(format!("github:notification:{id}")),
        timestamp: time(&thread["updated_at"]),
        ..Message::default()
    };
    let mut row = row(id, message, "notification", facts, thread["unread"] == false);
    if let State::Ready(item) = &mut row.state {
        item.mirrored = !item.backlog;
    }
    Some(row)
}

fn reason(reason: &str) -> &'static str {
    match reason {
        "approval_requested" => "Your approval was requested",
        "assign" => "You were assigned",
        "author" => "Activity on a thread that you opened",
        "ci_activity" => "A workflow run finished",
        "comment" => "Activity on a thread that you commented on",
        "invitation" => "You were invited to take part",
        "member_feature_requested" => "A member requested a feature",
        "mention" => "You were mentioned",
        "review_requested" => "Your review was requested",
        "security_advisory_credit" => "You were credited for a security advisory",
        "security_alert" => "A security alert",
        "state_change" => "Activity on a thread that you closed or reopened",
        "team_mention" => "Your team was mentioned",
        _ => "New activity",
    }
}

/// A thread names only API addresses, and sometimes not even those.
fn thread_page(thread: &Value) -> Option<String> {
    let subject = &thread["subject"];
    if let Some(page) = text(&subject["html_url"]) {
        return Some(page.to_owned());
    }
    let last_two = |key: &str| {
        let mut parts = text(&subject[key])?.rsplit('/');
        let last = parts.next()?;
        Some((parts.next()?, last))
    };
    let path = match (last_two("url"), text(&subject["type"]).unwrap_or_default()) {
        (Some((list @ ("issues" | "discussions"), number)), _) => format!("/{list}/{number}"),
        (Some(("pulls", number)), _) => format!("/pull/{number}"),
        (Some(("commits", hash)), _) => format!("/commit/{hash}"),
        (_, "Release") => "/releases".into(),
        (_, "Discussion") => "/discussions".into(),
        (_, "CheckSuite" | "WorkflowRun") => "/actions".into(),
        (_, "RepositoryInvitation") => "/invitations".into(),
        (_, "RepositoryAdvisory") => "/security/advisories".into(),
        (_, "RepositoryVulnerabilityAlert" | "RepositoryDependabotAlertsThread") => {
            "/security/dependabot".into()
        }
        _ => String::new(),
    };
    let comment = text(&subject["latest_comment_url"]).unwrap_or_default();
    let anchor =
        match (comment.split_once("/issues/comments/"), comment.split_once("/pulls/comments/")) {
            (Some((_, id)), _) => format!("#issuecomment-{id}"),
            (_, Some((_, id))) => format!("#discussion_r{id}"),
            _ => String::new(),
        };
    Some(format!("{}{path}{anchor}", text(&thread["repository"]["html_url"])?))
}

pub fn issue(repo: &Repo, issue: &Value) -> Option<Row> {
    let (id, number) = (id(&issue["id"])?, issue["number"].as_u64()?);
    let is_pull = issue["pull_request"].is_object();
    let (kind, noun) = if is_pull { ("pull_request", "Pull request") } else { ("issue", "Issue") };
    let is_merged = issue["pull_request"]["merged_at"].is_string();
    let state = if is_merged { "merged" } else { text(&issue["state"]).unwrap_or("open") };
    // Closing stamps the two fields a moment apart.
    let is_latest = |key: &str| {
        let times = time(&issue["updated_at"]).zip(time(&issue[key]));
        times.is_some_and(|(updated, at)| {
            (updated - at).num_seconds() <= i64::from(key == "closed_at")
        })
    };
    let action = match state {
        "open" if is_latest("created_at") => "opened",
        "closed" | "merged" if is_latest("closed_at") || issue["closed_at"].is_null() => state,
        _ => "updated",
    };
    let names = |list: &str, key: &str| -> Vec<&Value> {
        issue[list]
            .as_array()
            .into_iter()
            .flatten()
            .map(|one| one.get(key).unwrap_or(one))
            .collect()
    };
    let facts = json!({
        "id": issue["id"], "repo": repo.to_string(), "number": number, "title": issue["title"],
        "state": state, "action": action, "url": issue["html_url"], "author": issue["user"]["login"],
        "labels": names("labels", "name"), "assignees": names("assignees", "login"),
        "comments": issue["comments"], "updatedAt": issue["updated_at"],
    });
    let message = Message {
        source: versioned(kind, &id, issue),
        content: with_body(format!("{noun} {repo}#{number} was {action}."), issue),
        title: Some(one_line(text(&issue["title"]).unwrap_or(noun), 300)),
        url: text(&issue["html_url"]).map(str::to_owned),
        sender: sender(&issue["user"]),
        thread_id: Some(format!("github:{kind}:{id}")),
        timestamp: time(&issue["updated_at"]),
        ..Message::default()
    };
    Some(row(id, message, kind, facts, false))
}

/// Dated by `published_at`, since `created_at` is the date of its commit.
pub fn release(repo: &Repo, release: &Value) -> Option<Row> {
    let (id, tag) = (id(&release["id"])?, release["tag_name"].as_str()?);
    if release["draft"] == true {
        return Some(Row { id, listed: None, state: State::Quiet });
    }
    let noun = if release["prerelease"] == true { "Pre-release" } else { "Release" };
    let name = text(&release["name"]).unwrap_or(tag);
    let facts = json!({
        "id": release["id"], "repo": repo.to_string(), "tag": tag, "name": name,
        "prerelease": release["prerelease"], "url": release["html_url"],
        "author": release["author"]["login"], "publishedAt": release["published_at"],
    });
    let message = Message {
        source: format!("github:release:{id}"),
        content: with_body(format!("{noun} {tag} of {repo} was published."), release),
        title: Some(one_line(&format!("{repo} {name}"), 300)),
        url: text(&release["html_url"]).map(str::to_owned),
        sender: sender(&release["author"]),
        timestamp: time(&release["published_at"]),
        ..Message::default()
    };
    Some(row(id, message, "release", facts, false))
}

pub fn sender(user: &Value) -> Option<Sender> {
    let name = text(&user["login"])?.to_owned();
    let avatar_url = text(&user["avatar_url"]).map(str::to_owned);
    Some(Sender { id: id(&user["id"]).unwrap_or_else(|| name.clone()), name, avatar_url })
}

fn versioned(kind: &str, id: &str, of: &Value) -> String {
    format!("github:{kind}:{id}:{}", text(&of["updated_at"]).unwrap_or_default())
}

fn with_body(lead: String, of: &Value) -> String {
    match text(&of["body"]) {
        Some(body) => format!("{lead}\n\n{}", body.replace("\r\n", "\n")),
        None => lead,
    }
}

fn row(id: String, message: Message, kind: &str, facts: Value, is_read: bool) -> Row {
    let (listed, metadata) = (message.timestamp, facts.as_object().cloned());
    let message = Message { channel: "github".to_owned(), metadata, ..message };
    let item = Item::new(message, Event::new(format!("github.{kind}_updated"), facts));
    Row { id, listed, state: State::ready(item.backlog(is_read)) }
}
