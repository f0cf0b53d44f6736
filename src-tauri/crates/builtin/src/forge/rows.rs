//! Issues, pull requests and releases as messages and events. Nearly any field may be null.

use perch_connector::text::one_line;
use perch_connector::{Event, Item, Message, Sender};
use serde_json::{Value, json};

use super::Repo;
use crate::listing::{Row, State};
use crate::markdown;
use crate::service::{id, text, time};

/// What one forge calls the fields that all of them have.
pub struct FieldNames {
    /// The plugin's id.
    pub service: &'static str,
    pub number: &'static str,
    pub url: &'static str,
    pub author: &'static str,
    pub login: &'static str,
    pub body: &'static str,
    pub comments: &'static str,
    /// For how many seconds the server keeps changing `updated_at` after an issue is opened or
    /// closed.
    pub settle_seconds: i64,
}

pub const GITHUB: FieldNames = FieldNames {
    service: "github",
    number: "number",
    url: "html_url",
    author: "user",
    login: "login",
    body: "body",
    comments: "comments",
    settle_seconds: 0,
};

impl FieldNames {
    /// An issue, a pull request or a merge request.
    pub fn issue(&self, repo: &Repo, issue: &Value) -> Option<Row> {
        let id = id(&issue["id"])?;
        let number = issue[self.number].as_u64()?;
        let (kind, noun, sign) = match issue {
            _ if issue["pull_request"].is_object() => ("pull_request", "Pull request", '#'),
            _ if issue["source_branch"].is_string() => ("merge_request", "Merge request", '!'),
            _ => ("issue", "Issue", '#'),
        };
        let state = match text(&issue["state"]) {
            _ if issue["pull_request"]["merged_at"].is_string() => "merged",
            None | Some("opened") => "open",
            Some(state) => state,
        };
        let action = self.action(issue, state);
        let names = |list: &str, key: &str| -> Vec<&Value> {
            let list = issue[list].as_array().into_iter().flatten();
            list.map(|one| one.get(key).unwrap_or(one)).collect()
        };
        let mut facts = json!({
            "id": issue["id"], "repo": repo.to_string(), "number": number, "title": issue["title"],
            "state": state, "action": action, "url": issue[self.url],
            "author": issue[self.author][self.login], "labels": names("labels", "name"),
            "assignees": names("assignees", self.login), "comments": issue[self.comments],
            "updatedAt": issue["updated_at"],
        });
        let ends = [&issue["merged_at"], &issue["pull_request"]["merged_at"], &issue["closed_at"]];
        facts["createdAt"] = issue["created_at"].clone();
        facts["closedAt"] = ends.into_iter().find_map(text).into();
        if kind == "pull_request" {
            facts["draft"] =
                (issue["draft"] == true || issue["pull_request"]["draft"] == true).into();
        }
        if kind == "merge_request" {
            facts["reviewers"] = json!(names("reviewers", self.login));
            facts["draft"] = issue["draft"].clone();
            facts["sourceBranch"] = issue["source_branch"].clone();
            facts["targetBranch"] = issue["target_branch"].clone();
        }
        let lead = issue_lead(&format!("{noun} {repo}{sign}{number}"), action);
        let message = Message {
            source: self.versioned(kind, &id, issue),
            title: Some(one_line(text(&issue["title"]).unwrap_or(noun), 300)),
            url: text(&issue[self.url]).map(str::to_owned),
            sender: self.sender(&issue[self.author]),
            thread_id: Some(format!("{}:{kind}:{id}", self.service)),
            timestamp: time(&issue["updated_at"]),
            ..with_body(lead, &issue[self.body])
        };
        Some(self.row(id, message, kind, facts, ReadMark::None))
    }

    /// Infers the latest action from the timestamps. The poller corrects it by the reading before.
    fn action<'a>(&self, issue: &Value, state: &'a str) -> &'a str {
        let is_latest = |at: &Value, slack: i64| {
            let times = time(&issue["updated_at"]).zip(time(at));
            times.is_some_and(|(updated, at)| (updated - at).num_seconds() <= slack)
        };
        let is_untouched =
            self.settle_seconds == 0 || issue[self.comments].as_u64().unwrap_or(0) == 0;
        let ended = &issue[if issue["merged_at"].is_string() { "merged_at" } else { "closed_at" }];
        match state {
            "open" if is_untouched && is_latest(&issue["created_at"], self.settle_seconds) => {
                "opened"
            }
            // When an issue is closed, the two timestamps can differ by a second.
            "closed" | "merged" if ended.is_null() || is_latest(ended, self.settle_seconds + 1) => {
                state
            }
            _ => "updated",
        }
    }

    /// Dated by `published_at`, since `created_at` may be the date of its commit.
    pub fn release(&self, repo: &Repo, release: &Value) -> Option<Row> {
        let id = id(&release["id"])?;
        let tag = release["tag_name"].as_str()?;
        if release["draft"] == true {
            return Some(Row { id, listed: None, state: State::Ignored });
        }
        let noun = if release["prerelease"] == true { "Pre-release" } else { "Release" };
        let name = text(&release["name"]).unwrap_or(tag);
        let facts = json!({
            "id": release["id"], "repo": repo.to_string(), "tag": tag, "name": name,
            "prerelease": release["prerelease"], "url": release[self.url],
            "author": release["author"][self.login], "publishedAt": release["published_at"],
        });
        let lead = format!("{noun} {tag} of {repo} was published.");
        let message = Message {
            source: format!("{}:release:{id}", self.service),
            title: Some(one_line(&format!("{repo} {name}"), 300)),
            url: text(&release[self.url]).map(str::to_owned),
            sender: self.sender(&release["author"]),
            timestamp: time(&release["published_at"]),
            ..with_body(lead, &release[self.body])
        };
        Some(self.row(id, message, "release", facts, ReadMark::None))
    }

    pub fn sender(&self, user: &Value) -> Option<Sender> {
        let name = text(&user[self.login])?.to_owned();
        let avatar_url = text(&user["avatar_url"]).map(str::to_owned);
        Some(Sender { id: id(&user["id"]).unwrap_or_else(|| name.clone()), name, avatar_url })
    }

    pub fn versioned(&self, kind: &str, id: &str, of: &Value) -> String {
        format!("{}:{kind}:{id}:{}", self.service, text(&of["updated_at"]).unwrap_or_default())
    }

    pub fn row(
        &self,
        id: String,
        message: Message,
        kind: &str,
        facts: Value,
        mark: ReadMark,
    ) -> Row {
        let listed = message.timestamp;
        let metadata = facts.as_object().cloned();
        let mut message = Message { channel: self.service.to_owned(), metadata, ..message };
        markdown::resolve_uploads(&mut message);
        let item = Item {
            backlog: mark == ReadMark::Read,
            mirrored: mark == ReadMark::Unread,
            ..Item::new(message, Event::new(format!("{}.{kind}_updated", self.service), facts))
        };
        Row { id, listed, state: State::ready(item) }
    }
}

/// The read mark that a row has at its service.
#[derive(Clone, Copy, PartialEq)]
pub enum ReadMark {
    None,
    Unread,
    Read,
}

/// "Issue octo/hello#7 was closed."
pub fn issue_lead(name: &str, action: &str) -> String {
    let (first, rest) = name.split_at_checked(1).unwrap_or_default();
    format!("{}{rest} was {action}.", first.to_uppercase())
}

/// A message with only its text.
pub fn with_body(lead: String, body: &Value) -> Message {
    let mut message = Message::default();
    markdown::write(&mut message, &[(lead, text(body))]);
    message
}
