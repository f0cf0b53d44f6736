//! A self-managed GitLab under a sub-path, with one account and one project.

mod api;

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use chrono::{SecondsFormat, TimeDelta};
use serde_json::{Value, json};

use crate::{OAuth, Server, locked};

#[derive(Clone)]
pub struct GitLab {
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    oauth: OAuth,
    /// Why the token no longer works.
    token_ended: Option<&'static str>,
    expires_at: Option<String>,
    is_read_only: bool,
    is_bot: bool,
    turned_off: Option<&'static str>,
    /// By the last part of each list's address, oldest first.
    lists: HashMap<String, Vec<Value>>,
}

impl GitLab {
    pub const TOKEN: &str = "glpat-standin0123456789ab";
    pub const LOGIN: &str = "robin";
    pub const PROJECT: &str = "acme/web/shop";

    pub async fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let served = state.clone();
        let server = Server::start(move |request| api::answer(&mut locked(&served), request)).await;
        Self { server, state }
    }

    pub fn base_url(&self) -> String {
        format!("{}/gitlab/api/v4", self.url())
    }

    /// A page of the project, such as `issues/1`.
    pub fn page(&self, path: &str) -> String {
        format!("{}/gitlab/{}/-/{path}", self.url(), Self::PROJECT)
    }

    pub fn oauth(&self) -> OAuth {
        locked(&self.state).oauth.clone()
    }

    pub fn expire_token(&self) {
        locked(&self.state).token_ended =
            Some("Token is expired. You can either do re-authorization or token refresh.");
    }

    pub fn revoke_token(&self) {
        locked(&self.state).token_ended =
            Some("Token was revoked. You have to re-authorize from the user.");
    }

    pub fn announce_expiry(&self, day: chrono::NaiveDate) {
        locked(&self.state).expires_at = Some(day.to_string());
    }

    /// Leaves the token with the scope `read_api` alone.
    pub fn narrow_token(&self) {
        locked(&self.state).is_read_only = true;
    }

    /// Turns off one of the project's lists, such as `issues`.
    pub fn turn_off(&self, list: &'static str) {
        locked(&self.state).turned_off = Some(list);
    }

    pub fn add_todo(&self, action: &str, title: &str) -> u64 {
        self.add("todos", |_| json!({
            "action_name": action, "state": "pending", "body": title, "author": author(),
            "target_type": "MergeRequest", "target": {"iid": 7, "title": title, "state": "opened"},
            "target_url": self.page("merge_requests/7"), "project": {"path_with_namespace": Self::PROJECT},
        }))
    }

    /// A to-do about a merge request, or about one of its notes.
    pub fn add_todo_about(&self, merge_request: u64, action: &str, note: Option<u64>) -> u64 {
        let mut target = self.get("merge_requests", merge_request);
        target.as_object_mut().map(|fields| fields.remove("head_pipeline"));
        let body =
            note.map_or(target["title"].clone(), |note| self.get("notes", note)["body"].take());
        let anchor = note.map(|note| format!("#note_{note}")).unwrap_or_default();
        let page = self.page(&format!("merge_requests/{}{anchor}", target["iid"]));
        self.add("todos", |_| {
            json!({
                "action_name": action, "state": "pending", "body": body, "author": author(),
                "target_type": "MergeRequest", "target": target, "target_url": page,
                "project": {"path_with_namespace": Self::PROJECT},
            })
        })
    }

    /// A comment, or with `is_system` what GitLab notes by itself.
    pub fn add_note(&self, list: &str, id: u64, body: &str, is_system: bool) -> u64 {
        let parent = self.get(list, id);
        let count = parent["user_notes_count"].as_u64().unwrap_or(0) + u64::from(!is_system);
        self.edit(list, id, json!({"user_notes_count": count}));
        let parent = format!("{list}/{}", parent["iid"]);
        self.add(
            "notes",
            |_| json!({"body": body, "system": is_system, "author": author(), "parent": parent}),
        )
    }

    /// A new row among the `issues` or the `merge_requests`.
    pub fn open(&self, list: &str, title: &str) -> u64 {
        self.add(list, |number| {
            let mut row = json!({
                "iid": number, "title": title, "state": "opened", "description": null,
                "author": author(), "labels": ["bug"], "assignees": [author()], "closed_at": null,
                "user_notes_count": 0, "web_url": self.page(&format!("{list}/{number}")),
            });
            if list == "merge_requests" {
                row["source_branch"] = "topic".into();
                row["target_branch"] = "main".into();
            }
            row
        })
    }

    /// The id is for [`Self::edit`] alone: the API shows none.
    pub fn release(&self, tag: &str) -> u64 {
        self.add("releases", |_| json!({
            "tag_name": tag, "name": tag, "description": "Notes", "author": author(),
            "released_at": self.stamp(), "_links": {"self": self.page(&format!("releases/{tag}"))},
        }))
    }

    pub fn push_tag(&self, tag: &str) {
        self.add("tags", |_| json!({"name": tag}));
    }

    /// From now on the token is a project's, whose user is a bot.
    pub fn use_project_token(&self) {
        locked(&self.state).is_bot = true;
    }

    pub fn start_pipeline(&self, branch: &str) -> u64 {
        self.add("pipelines", |number| pipeline(number, branch, &self.page("pipelines")))
    }

    /// A retry keeps the id, and the `finished_at` of the ending before.
    pub fn set_status(&self, pipeline: u64, status: &str) {
        self.shift_clock(TimeDelta::milliseconds(2));
        let mut change = json!({"status": status});
        if ["success", "failed", "canceled"].contains(&status) {
            change["finished_at"] = self.stamp().into();
        }
        self.edit("pipelines", pipeline, change);
    }

    /// Sets the fields of `change`, and moves `updated_at`.
    pub fn edit(&self, list: &str, id: u64, mut change: Value) {
        self.shift_clock(TimeDelta::milliseconds(2));
        change["updated_at"] = self.stamp().into();
        let mut state = locked(&self.state);
        let row = state.row(list, &id.to_string()).and_then(Value::as_object_mut);
        row.expect("a known row").extend(change.as_object().cloned().expect("an object"));
    }

    pub fn get(&self, list: &str, id: u64) -> Value {
        locked(&self.state).row(list, &id.to_string()).expect("a known row").clone()
    }

    fn add(&self, list: &str, row: impl FnOnce(u64) -> Value) -> u64 {
        locked(&self.state).add(list, &self.stamp(), row)
    }

    fn stamp(&self) -> String {
        self.now().to_rfc3339_opts(SecondsFormat::Millis, true)
    }
}

/// What a row's id is ahead of its number in the project.
const ID_OFFSET: u64 = 5_000_000_000;

impl State {
    fn add(&mut self, list: &str, stamp: &str, row: impl FnOnce(u64) -> Value) -> u64 {
        let rows = self.lists.entry(list.to_owned()).or_default();
        let number = rows.len() as u64 + 1;
        let mut row = row(number);
        row["id"] = (ID_OFFSET + number).into();
        row["created_at"] = stamp.into();
        row["updated_at"] = stamp.into();
        rows.push(row);
        ID_OFFSET + number
    }

    /// Issues and merge requests are addressed by their number in the project.
    fn numbered(&mut self, list: &str, number: &str) -> Option<&mut Value> {
        let number = number.parse::<u64>().ok()?;
        self.lists.get_mut(list)?.iter_mut().find(|row| row["iid"] == number)
    }

    fn row(&mut self, list: &str, id: &str) -> Option<&mut Value> {
        let number = id.parse::<u64>().unwrap_or_default();
        self.lists
            .get_mut(list)?
            .iter_mut()
            .find(|row| row["id"] == number || row["tag_name"] == id)
    }
}

fn pipeline(number: u64, branch: &str, pages: &str) -> Value {
    json!({
        "iid": number, "status": "running", "source": "push", "ref": branch, "sha": "a91957a8",
        "name": null, "web_url": format!("{pages}/{}", ID_OFFSET + number), "user": author(),
        "finished_at": null, "duration": 42,
    })
}

fn author() -> Value {
    json!({"id": 3, "username": "ada", "name": "Ada Lovelace"})
}

impl Deref for GitLab {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
