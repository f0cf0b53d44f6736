//! A repository, and the things that happen in it.

use serde_json::{Value, json};

use super::GitHub;
use crate::locked;

#[derive(Clone)]
pub struct Repo {
    pub(super) github: GitHub,
    place: usize,
}

/// Each list is in order of creation.
#[derive(Default)]
pub(super) struct Contents {
    pub id: u64,
    pub name: String,
    pub former_names: Vec<String>,
    pub needs_sso: bool,
    pub is_archived: bool,
    pub has_no_workflows: bool,
    /// Those without a release.
    pub tags: Vec<String>,
    pub issues: Vec<Value>,
    pub releases: Vec<Value>,
    pub runs: Vec<Value>,
    /// Each entry with the number of its issue.
    pub timeline: Vec<(u64, Value)>,
    pub commit_comments: Vec<Value>,
    pub check_runs: Vec<Value>,
}

impl Repo {
    pub(super) fn open(github: &GitHub, name: &str) -> Self {
        let mut account = locked(&github.account);
        let place = account.repos.iter().position(|repo| repo.name == name).unwrap_or_else(|| {
            let id = account.new_id();
            account.repos.push(Contents { id, name: name.to_owned(), ..Contents::default() });
            account.repos.len() - 1
        });
        Self { github: github.clone(), place }
    }

    pub fn web_url(&self) -> String {
        format!("{}/{}", self.github.url(), self.name())
    }

    /// The old name redirects from now on.
    pub fn rename(&self, name: &str) {
        self.with(|repo| repo.former_names.push(std::mem::replace(&mut repo.name, name.into())));
    }

    /// Its organisation demands single sign-on, for which the token is not authorised.
    pub fn require_sso(&self) {
        self.with(|repo| repo.needs_sso = true);
    }

    /// A new thread whose subject is at `path` under the repository, such as `pulls/7`.
    pub fn notify(&self, kind: &str, title: &str, path: Option<&str>) -> u64 {
        let url = path.map(|path| format!("{}/repos/{}/{path}", self.github.url(), self.name()));
        let id = self.new_id();
        let thread = json!({
            "id": id.to_string(), "unread": true, "reason": "mention",
            "updated_at": self.github.stamp(), "last_read_at": null,
            "repository": {"full_name": self.name(), "html_url": self.web_url()},
            "subject": {"title": title, "type": kind, "url": url, "latest_comment_url": null},
        });
        locked(&self.github.account).notifications.push(thread);
        id
    }

    /// Returns the issue's number.
    pub fn open_issue(&self, title: &str) -> u64 {
        self.add_issue(title, "issues")
    }

    /// Returns the pull request's number.
    pub fn open_pull_request(&self, title: &str) -> u64 {
        let number = self.add_issue(title, "pull");
        self.edit_issue(number, |issue| issue["pull_request"] = json!({"merged_at": null}));
        number
    }

    /// Changes an issue or pull request, and with that its `updated_at`.
    pub fn update_issue(&self, number: u64, change: impl FnOnce(&mut Value)) {
        self.edit_issue(number, |issue| {
            self.github.touch(issue);
            change(issue);
        });
    }

    /// Returns the release's id.
    pub fn release(&self, tag: &str) -> u64 {
        let id = self.draft_release(tag);
        self.publish_release(id);
        id
    }

    pub fn draft_release(&self, tag: &str) -> u64 {
        let id = self.new_id();
        // `created_at` is the date of the commit, however long ago that was.
        let release = json!({
            "id": id, "tag_name": tag, "name": null, "draft": true, "prerelease": false,
            "body": format!("What changed in {tag}."), "author": user(),
            "html_url": format!("{}/releases/tag/{tag}", self.web_url()),
            "created_at": "2020-01-01T00:00:00Z", "published_at": null,
        });
        self.with(|repo| repo.releases.push(release));
        id
    }

    pub fn publish_release(&self, id: u64) {
        self.with(|repo| {
            let release = find(&mut repo.releases, "id", id);
            release["draft"] = false.into();
            release["published_at"] = self.github.stamp().into();
        });
    }

    /// Changes a release, such as its `name` or `body`.
    pub fn edit_release(&self, id: u64, change: impl FnOnce(&mut Value)) {
        self.with(|repo| change(find(&mut repo.releases, "id", id)));
    }

    /// Returns the run's id.
    pub fn start_run(&self, workflow: &str) -> u64 {
        let id = self.new_id();
        let now = self.github.stamp();
        let web = self.web_url();
        self.with(|repo| {
            let earlier = repo.runs.iter().find(|run| run["name"] == workflow);
            let workflow_id = earlier.map_or(id.into(), |run| run["workflow_id"].clone());
            repo.runs.push(json!({
                "id": id, "name": workflow, "display_title": "Update the manual", "event": "push",
                "run_number": repo.runs.len() + 1, "run_attempt": 1, "workflow_id": workflow_id,
                "head_branch": "main", "status": "in_progress", "conclusion": null,
                "html_url": format!("{web}/actions/runs/{id}"), "actor": user(),
                "created_at": now, "updated_at": now, "run_started_at": now,
            }));
        });
        id
    }

    pub fn finish_run(&self, id: u64, conclusion: &str) {
        self.update_run(id, |run| {
            run["status"] = "completed".into();
            run["conclusion"] = conclusion.into();
        });
    }

    /// The run keeps its id and its place in the list.
    pub fn rerun(&self, id: u64) {
        self.update_run(id, |run| {
            run["status"] = "queued".into();
            run["conclusion"] = Value::Null;
            run["run_attempt"] = run["run_attempt"].as_u64().map(|attempt| attempt + 1).into();
            run["run_started_at"] = run["updated_at"].clone();
        });
    }

    pub fn update_run(&self, id: u64, change: impl FnOnce(&mut Value)) {
        self.with(|repo| {
            let run = find(&mut repo.runs, "id", id);
            run["updated_at"] = self.github.stamp().into();
            change(run);
        });
    }

    fn add_issue(&self, title: &str, web_path: &str) -> u64 {
        let id = self.new_id();
        let now = self.github.stamp();
        let web = self.web_url();
        self.with(|repo| {
            let number = repo.issues.last().and_then(|last| last["number"].as_u64()).unwrap_or(0) + 1;
            repo.issues.push(json!({
                "id": id, "number": number, "title": title, "state": "open", "user": user(),
                "body": format!("More about {title}."), "labels": [], "assignees": [], "comments": 0,
                "html_url": format!("{web}/{web_path}/{number}"),
                "created_at": now, "updated_at": now,
            }));
            number
        })
    }

    /// Changes an issue or pull request, such as its `body`, without counting as an update.
    pub fn edit_issue(&self, number: u64, change: impl FnOnce(&mut Value)) {
        self.with(|repo| change(find(&mut repo.issues, "number", number)));
    }

    pub fn archive(&self) {
        self.with(|repo| repo.is_archived = true);
    }

    pub fn remove_workflows(&self) {
        self.with(|repo| repo.has_no_workflows = true);
    }

    pub fn push_tag(&self, tag: &str) {
        self.with(|repo| repo.tags.push(tag.to_owned()));
    }

    pub(super) fn name(&self) -> String {
        self.with(|repo| repo.name.clone())
    }

    pub(super) fn new_id(&self) -> u64 {
        locked(&self.github.account).new_id()
    }

    pub(super) fn with<T>(&self, act: impl FnOnce(&mut Contents) -> T) -> T {
        act(&mut locked(&self.github.account).repos[self.place])
    }
}

fn find<'a>(list: &'a mut [Value], key: &str, value: u64) -> &'a mut Value {
    list.iter_mut().find(|item| item[key] == value).expect("an item of this repository")
}

fn user() -> Value {
    json!({"id": 2, "login": "hubot"})
}
