//! An issue's latest update as a message and an event: who did what, as far as Jira says.

use chrono::{DateTime, TimeDelta};
use perch_connector::http::append_path;
use perch_connector::text::one_line;
use perch_connector::{Event, Item, Message, RichText, Sender, Time};
use serde_json::{Value, json};
use url::Url;

use super::rich_text;
use crate::listing::{Row, State};
use crate::service::{id, text};

/// Without these, Cloud sends only ids.
pub const FIELDS: &str = "summary,updated,created,status,resolution,issuetype,priority,project,\
    labels,reporter,assignee,description,comment";
/// One edit gives the issue, its history and its comment slightly different timestamps.
const TIME_TOLERANCE: TimeDelta = TimeDelta::seconds(2);

/// The offset has no colon: `2024-11-29T10:44:51.887-0800`.
fn time(value: &Value) -> Option<Time> {
    let text = value.as_str()?;
    let time = DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M:%S%.f%z").map(|time| time.to_utc());
    time.or_else(|_| text.parse()).ok()
}

pub fn row(site: &Url, issue: &Value) -> Option<Row> {
    let id = id(&issue["id"])?;
    let key = text(&issue["key"])?;
    let fields = &issue["fields"];
    let updated = time(&fields["updated"])?;
    let update = Update::of(issue, updated);
    let url = append_path(site, ["browse", key]).to_string();
    let status = &fields["status"];
    let sender = sender(update.actor);
    let facts = json!({
        "id": id, "key": key, "project": fields["project"]["key"], "title": fields["summary"],
        "type": fields["issuetype"]["name"], "status": status["name"],
        "statusCategory": status["statusCategory"]["key"], "resolution": fields["resolution"]["name"],
        "priority": fields["priority"]["name"], "labels": fields["labels"],
        "assignee": fields["assignee"]["displayName"], "reporter": fields["reporter"]["displayName"],
        "action": update.action, "actor": sender.as_ref().map(|sender| &sender.name),
        "changed": update.changes.iter().map(|change| &change["field"]).collect::<Vec<_>>(),
        "url": url, "updatedAt": updated,
    });
    let title = format!("{key} {}", text(&fields["summary"]).unwrap_or_default());
    let (content, rich) = update.describe(key, text(&status["name"]), &url);
    let message = Message {
        // Uses the id and epoch time, since moving an issue changes its key, and the profile sets
        // the time zone.
        source: format!("jira:issue:{id}:{}", updated.timestamp_millis()),
        channel: "jira".to_owned(),
        content,
        rich,
        title: Some(one_line(&title, 300)),
        url: Some(url),
        sender,
        metadata: facts.as_object().cloned(),
        thread_id: Some(format!("jira:issue:{id}")),
        timestamp: Some(updated),
        ..Message::default()
    };
    let item = Item::new(message, Event::new("jira.issue_updated", facts));
    Some(Row { id, listed: Some(updated), state: State::ready(item) })
}

struct Update<'a> {
    action: &'static str,
    actor: &'a Value,
    changes: &'a [Value],
    /// The comment, or a new issue's description.
    text: &'a Value,
    /// The same as HTML, from Data Center.
    rendered: Option<&'a str>,
    is_edit: bool,
}

impl<'a> Update<'a> {
    fn of(issue: &'a Value, updated: Time) -> Self {
        let fields = &issue["fields"];
        let is_now = |at: &Value| time(at).is_some_and(|at| (updated - at).abs() <= TIME_TOLERANCE);
        let latest = |list: &'a Value, key: &str| {
            let recent = list.as_array()?.iter().filter(|one| is_now(&one[key]));
            recent.max_by_key(|one| time(&one[key]))
        };
        let edit = latest(&issue["changelog"]["histories"], "created");
        let changes = edit.and_then(|edit| edit["items"].as_array()).map_or(&[][..], |all| all);
        let actor = edit.map_or(&Value::Null, |edit| &edit["author"]);
        let update = Self {
            action: "updated",
            actor,
            changes,
            text: &Value::Null,
            rendered: None,
            is_edit: false,
        };
        let rendered = &issue["renderedFields"];
        match latest(&fields["comment"]["comments"], "updated") {
            Some(comment) => {
                let is_edit = time(&comment["created"]).is_some() && !is_now(&comment["created"]);
                let editor = comment.get("updateAuthor").filter(|user| is_edit && user.is_object());
                let mut all = rendered["comment"]["comments"].as_array().into_iter().flatten();
                Self {
                    action: "commented",
                    actor: editor.unwrap_or(&comment["author"]),
                    text: &comment["body"],
                    rendered: all
                        .find(|one| one["id"] == comment["id"])
                        .and_then(|one| text(&one["body"])),
                    is_edit,
                    ..update
                }
            }
            None if edit.is_none() && is_now(&fields["created"]) => Self {
                action: "created",
                actor: &fields["reporter"],
                text: &fields["description"],
                rendered: text(&rendered["description"]),
                ..update
            },
            None => update,
        }
    }

    /// `page` is the issue's address.
    fn describe(&self, key: &str, status: Option<&str>, page: &str) -> (String, Option<RichText>) {
        let verb = match self.action {
            "commented" if self.is_edit => "edited a comment on",
            "commented" => "commented on",
            other => other,
        };
        let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
        let lead = match text(&self.actor["displayName"]) {
            Some(actor) => format!("{actor} {verb} {key}{status}."),
            None => format!("{key}{status} was {verb}."),
        };
        let changes = self.changes.iter().filter_map(|change| {
            let side = |key: &str| one_line(text(&change[key]).unwrap_or("none"), 80);
            Some(format!(
                "\n{}: {} → {}",
                text(&change["field"])?,
                side("fromString"),
                side("toString")
            ))
        });
        let head = format!("{lead}{}", changes.collect::<String>());
        let (plain, html) = match (self.text.as_str(), self.rendered) {
            (Some(markup), rendered) => {
                (markup.trim().replace("\r\n", "\n"), rendered.map(str::to_owned))
            }
            (None, _) => {
                (rich_text::to_text(self.text, page), Some(rich_text::to_html(self.text, page)))
            }
        };
        let html = html.filter(|html| !html.is_empty());
        let rich = html.map(|html| RichText::html(rich_text::paragraph(&head) + &html));
        (format!("{head}\n\n{plain}").trim_end().to_owned(), rich)
    }
}

fn sender(user: &Value) -> Option<Sender> {
    let name = text(&user["displayName"])?;
    Some(Sender {
        id: text(&user["accountId"]).or(text(&user["name"])).unwrap_or(name).to_owned(),
        name: name.to_owned(),
        avatar_url: text(&user["avatarUrls"]["48x48"]).map(str::to_owned),
    })
}
