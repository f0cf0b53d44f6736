//! What people do in an issue or a pull request, and the checks of its last commit.

use serde_json::{Value, json};

use super::Repo;

impl Repo {
    /// Returns the comment's API address.
    pub fn comment(&self, number: u64, login: &str, body: &str) -> String {
        let id = self.new_id();
        self.update_issue(number, |issue| {
            issue["comments"] = (issue["comments"].as_u64().unwrap_or(0) + 1).into()
        });
        let user = json!({"id": 7, "login": login});
        self.add_entry(
            number,
            json!({"event": "commented", "id": id, "actor": user, "user": user, "body": body}),
        );
        format!("{}/repos/{}/issues/comments/{id}", self.github.url(), self.name())
    }

    /// Returns the comment's API address.
    pub fn comment_on_commit(&self, login: &str, body: &str) -> String {
        let id = self.new_id();
        let comment = json!({"id": id, "user": {"id": 7, "login": login}, "body": body, "created_at": self.github.stamp()});
        self.with(|repo| repo.commit_comments.push(comment));
        format!("{}/repos/{}/comments/{id}", self.github.url(), self.name())
    }

    pub fn request_review(&self, number: u64, login: &str, reviewer: &str) {
        self.update_issue(number, |_| {});
        self.add_entry(number, json!({
            "event": "review_requested", "id": self.new_id(), "actor": {"id": 7, "login": login},
            "requested_reviewer": {"id": 1, "login": reviewer},
        }));
    }

    /// The timeline has both the merge and the closing.
    pub fn merge(&self, number: u64, login: &str) {
        self.update_issue(number, |pull| {
            pull["state"] = "closed".into();
            pull["closed_at"] = pull["updated_at"].clone();
            pull["pull_request"]["merged_at"] = pull["updated_at"].clone();
        });
        for event in ["merged", "closed"] {
            self.add_entry(
                number,
                json!({"event": event, "id": self.new_id(), "actor": {"id": 7, "login": login}}),
            );
        }
    }

    pub fn finish_check(&self, number: u64, conclusion: &str) {
        let run =
            json!({"head_sha": head(number), "status": "completed", "conclusion": conclusion});
        self.with(|repo| repo.check_runs.push(run));
    }

    fn add_entry(&self, number: u64, mut entry: Value) {
        entry["created_at"] = self.github.stamp().into();
        self.with(|repo| repo.timeline.push((number, entry)));
    }
}

fn head(number: u64) -> String {
    format!("{number:040x}")
}

/// An issue as `/pulls` shows it.
pub(super) fn as_pull(issue: &Value) -> Option<Value> {
    let mut pull = issue.clone();
    let merged_at = pull.as_object_mut()?.remove("pull_request")?["merged_at"].take();
    pull["merged"] = merged_at.is_string().into();
    pull["merged_at"] = merged_at;
    pull["head"] = json!({"sha": head(issue["number"].as_u64()?)});
    Some(pull)
}
