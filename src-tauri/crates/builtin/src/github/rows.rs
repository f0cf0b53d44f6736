//! Notifications as messages and events. Nearly any field may be null.

use perch_connector::text::one_line;
use perch_connector::{Message, Priority};
use serde_json::{Value, json};

use crate::forge::rows::{GITHUB, ReadMark};
use crate::listing::Row;
use crate::service::{id, text, time};

/// The reasons for which someone waits for the user.
const FOR_YOU: [&str; 5] =
    ["mention", "team_mention", "review_requested", "assign", "approval_requested"];

pub fn notification(thread: &Value) -> Option<Row> {
    let id = id(&thread["id"])?;
    let subject = thread.get("subject")?;
    let repo = text(&thread["repository"]["full_name"]).unwrap_or("GitHub");
    let kind = text(&subject["type"]).unwrap_or("Notification");
    let url = thread_page(thread);
    let mut facts = json!({
        "id": id, "repo": repo, "type": kind, "title": subject["title"], "url": url,
        "reason": thread["reason"], "unread": thread["unread"], "updatedAt": thread["updated_at"],
    });
    let mut path = text(&subject["url"]).unwrap_or_default().rsplit('/');
    match (path.next().and_then(|number| number.parse::<u64>().ok()), path.next()) {
        (Some(number), Some("issues" | "pulls" | "discussions")) => facts["number"] = number.into(),
        (Some(release), Some("releases")) => facts["releaseId"] = release.into(),
        _ => {}
    }
    let message = Message {
        source: GITHUB.versioned("notification", &id, thread),
        content: format!("{} in {repo}.", reason(text(&thread["reason"]).unwrap_or_default())),
        title: Some(one_line(text(&subject["title"]).unwrap_or(kind), 300)),
        url,
        thread_id: Some(format!("github:notification:{id}")),
        timestamp: time(&thread["updated_at"]),
        priority: text(&thread["reason"])
            .filter(|reason| FOR_YOU.contains(reason))
            .map(|_| Priority::High),
        ..Message::default()
    };
    let mark = if thread["unread"] == false { ReadMark::Read } else { ReadMark::Unread };
    Some(GITHUB.row(id, message, "notification", facts, mark))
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

/// Builds a thread's web address. The API gives only API addresses, and sometimes none.
fn thread_page(thread: &Value) -> Option<String> {
    let subject = &thread["subject"];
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
    let anchor = match comment.rsplit_once("/comments/") {
        Some(_) if path.starts_with("/discussions") => String::new(),
        Some((_, id)) if path.starts_with("/commit/") => format!("#commitcomment-{id}"),
        Some((list, id)) if list.ends_with("/issues") => format!("#issuecomment-{id}"),
        Some((list, id)) if list.ends_with("/pulls") => format!("#discussion_r{id}"),
        _ => String::new(),
    };
    Some(format!("{}{path}{anchor}", text(&thread["repository"]["html_url"])?))
}
