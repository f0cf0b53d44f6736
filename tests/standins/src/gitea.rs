//! Gitea's lists as version 1.25 serves them, for the faults and clocks that a real one cannot have.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use chrono::SecondsFormat;
use serde_json::{Value, json};

use crate::exchange::time_of;
use crate::{Request, Response, Server, locked};

#[derive(Clone)]
pub struct Gitea {
    server: Server,
    /// By the last part of each list's address, newest first. Absent once the token is revoked.
    lists: Arc<Mutex<Option<Lists>>>,
}

type Lists = HashMap<String, Vec<Value>>;

impl Gitea {
    pub const TOKEN: &str = "57a9d1150123456789abcdef0123456789abcdef";
    pub const REPO: &str = "ada/engine";

    pub async fn start() -> Self {
        let lists = Arc::new(Mutex::new(Some(Lists::new())));
        let served = lists.clone();
        Self {
            server: Server::start(move |request| answer(&locked(&served), request)).await,
            lists,
        }
    }

    pub fn revoke(&self) {
        *locked(&self.lists) = None;
    }

    /// A new row among the `notifications`, `issues`, `releases`, `tags` or `runs`. A run has succeeded.
    pub fn add(&self, list: &str, title: &str) -> usize {
        let mut lists = locked(&self.lists);
        let rows = lists.as_mut().expect("a valid token").entry(list.to_owned()).or_default();
        let id = rows.len() + 1;
        let now = self.now().to_rfc3339_opts(SecondsFormat::Secs, true);
        let page = format!("{}/{}/{list}/{id}", self.url(), Self::REPO);
        let row = match list {
            "notifications" => json!({
                "id": id, "unread": true, "pinned": false, "updated_at": now,
                "repository": {"full_name": Self::REPO},
                "subject": {"title": title, "type": "Issue", "state": "open", "html_url": page},
            }),
            "issues" => json!({
                "id": id, "number": id, "title": title, "state": "open", "html_url": page,
                "pull_request": null, "created_at": now, "updated_at": now,
            }),
            "tags" => json!({"id": id, "name": title}),
            "releases" => {
                json!({"id": id, "tag_name": title, "html_url": page, "published_at": now})
            }
            _ => json!({
                "id": id, "path": "ci.yml@refs/heads/main", "display_title": title, "html_url": page,
                "head_branch": "main", "event": "push",
                "status": "completed", "conclusion": "success", "started_at": now, "completed_at": now,
            }),
        };
        rows.insert(0, row);
        id
    }

    /// A run in Forgejo's own shape, which shares few names with Gitea's.
    pub fn add_forgejo_run(&self, title: &str, status: &str) {
        let id = self.add("runs", title);
        self.edit("runs", id, |run| {
            *run = json!({
                "id": id, "title": title, "workflow_id": "ci.yml", "index_in_repo": id + 10,
                "prettyref": "main", "event": "push", "status": status, "html_url": run["html_url"],
                "trigger_user": {"id": 2, "login": "bob"}, "started": run["started_at"], "stopped": run["completed_at"],
            });
        });
    }

    pub fn edit(&self, list: &str, id: usize, change: impl FnOnce(&mut Value)) {
        let mut lists = locked(&self.lists);
        let mut rows = lists.iter_mut().filter_map(|lists| lists.get_mut(list)).flatten();
        change(rows.find(|row| row["id"] == id).expect("a known row"));
    }
}

fn answer(lists: &Option<Lists>, request: &Request) -> Response {
    let token = request.header("authorization").and_then(|header| header.split(' ').nth(1));
    let Some(lists) = lists.as_ref().filter(|_| token == Some(Gitea::TOKEN)) else {
        return Response::json(401, &json!({"message": "invalid username, password or token"}));
    };
    if request.path() == format!("/api/v1/repos/{}", Gitea::REPO) {
        return Response::json(200, &json!({"full_name": Gitea::REPO, "default_branch": "main"}));
    }
    let in_repo = request.path().strip_prefix(&format!("/api/v1/repos/{}/", Gitea::REPO));
    let name = match in_repo.or(request.path().strip_prefix("/api/v1/")) {
        Some(name @ ("notifications" | "issues" | "releases" | "tags")) => name,
        Some("actions/runs") => "runs",
        _ => return Response::json(404, &json!({"message": "not found"})),
    };
    let is_recent = |row: &&Value| time_of(row, "updated_at") >= request.time("since");
    let rows: Vec<_> = lists.get(name).into_iter().flatten().filter(is_recent).collect();
    let (page, _) = request.page(&rows, "limit", (30, 50));
    match name {
        "runs" => Response::json(200, &json!({"workflow_runs": page, "total_count": rows.len()})),
        _ => Response::json(200, &json!(page)).with("x-total-count", rows.len()),
    }
}

impl Deref for Gitea {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
