//! Actions runs: their results in a list, and one at a time for a watch.

use std::sync::Arc;

use perch_connector::http::{Method, Validators};
use perch_connector::runs::{Abilities, Outcome, Reading, Runs, Starting};
use perch_connector::text::one_line;
use perch_connector::{Context, Failure};
use serde_json::{Value, json};
use url::Url;

use super::address::{self, SHAPE, belongs_to};
use super::api::{Api, explain_failure};
use crate::forge::Repo;
use crate::forge::rows::GITHUB;
use crate::lenient_json::LenientJson;
use crate::listing::Row;
use crate::run_report::{RunReport, failed};
use crate::service::{id, refused, segments, text, time, unexpected_reply};

/// The conclusion once there is one, and until then the status.
fn status(run: &Value) -> Option<&str> {
    let conclusion = text(&run["conclusion"]).filter(|_| run["status"] == "completed");
    conclusion.or(text(&run["status"]))
}

fn outcome(run: &Value) -> Outcome {
    match status(run).filter(|_| run["status"] == "completed").unwrap_or_default() {
        "success" => Outcome::Completed(Value::Null),
        "cancelled" => Outcome::Cancelled,
        // The last four are not errors, but the work was not done, so they count as failed.
        status @ ("failure" | "timed_out" | "startup_failure" | "skipped" | "neutral" | "stale"
        | "action_required") => failed(status, None),
        _ => Outcome::Running,
    }
}

pub fn row(repo: &Repo, run: &Value) -> Option<Row> {
    let id = id(&run["id"])?;
    let status = status(run).unwrap_or_default();
    let workflow = text(&run["name"]).unwrap_or("Workflow");
    let branch = text(&run["head_branch"]);
    let attempt = run["run_attempt"].as_u64().unwrap_or(1);
    let name = format!("{workflow} in {repo}");
    let note = text(&run["display_title"]).map(|title| match branch {
        Some(branch) => format!("{title} ({branch})"),
        None => title.to_owned(),
    });
    let report = RunReport {
        service: "github",
        id: &id,
        attempt: Some(attempt.to_string()),
        name: &name,
        status,
        outcome: outcome(run),
        finished: time(&run["updated_at"]),
        url: text(&run["html_url"]).map(str::to_owned),
        sender: GITHUB.sender(&run["actor"]),
        note,
        facts: json!({
            "repo": repo.to_string(), "workflow": workflow, "branch": branch, "attempt": attempt,
            "number": run["run_number"], "conclusion": run["conclusion"], "event": run["event"],
            "workflowId": run["workflow_id"],
        }),
    };
    let is_over = run["status"] == "completed" && run["conclusion"].is_string();
    let state = match status {
        "success" | "cancelled" | "failure" | "timed_out" | "startup_failure" => {
            report.into_state()
        }
        "action_required" if is_over => report.into_state_as("neutral", "needs approval"),
        _ if is_over => {
            report.into_state_as("neutral", &format!("ended as {}", one_line(status, 40)))
        }
        _ => report.into_state(),
    };
    Some(Row { listed: time(&run["created_at"]), id, state })
}

/// A run's id is `owner/name/NUMBER`, or the number alone when there is one repository.
pub struct Actions {
    pub api: Arc<Api>,
    pub repos: Vec<Repo>,
}

impl Actions {
    fn find<'a>(&self, id: &'a str) -> Result<(Repo, &'a str), Failure> {
        Repo::of_run(id, &self.repos, SHAPE, address::repo)
    }
}

#[async_trait::async_trait]
impl Runs for Actions {
    fn abilities(&self) -> Abilities {
        Abilities { start: Starting::Unsupported, cancel: true }
    }

    fn locate(&self, url: &Url) -> Option<String> {
        let parts = Some(segments(url)).filter(|_| belongs_to(url, &self.api.root))?;
        parts.windows(5).find_map(|parts| match parts {
            [owner, name, actions, runs, id] if actions == "actions" && runs == "runs" => {
                Some(format!("{owner}/{name}/{}", id.parse::<u64>().ok()?))
            }
            _ => None,
        })
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        let (repo, number) = self.find(id)?;
        let url = repo.url(&self.api.root, &["actions", "runs", number]);
        let reply = self.api.get(cx, url, &Validators::default()).await?;
        let run: Value = match reply.status.as_u16() {
            200 => reply.lenient_json()?,
            404 => {
                let why =
                    format!("{repo} has no run {number}, or the token cannot see it. Check both.");
                return Err(refused(&reply, why));
            }
            _ => return Err(explain_failure(&reply, Some(&repo))),
        };
        let outcome = match outcome(&run) {
            Outcome::Completed(_) => Outcome::Completed(json!({
                "workflow": run["name"], "title": run["display_title"], "branch": run["head_branch"],
                "attempt": run["run_attempt"], "url": run["html_url"],
            })),
            other => other,
        };
        let status = status(&run).ok_or_else(|| unexpected_reply(&reply))?;
        Ok(Reading {
            url: text(&run["html_url"]).map(str::to_owned),
            ..Reading::new(status, outcome)
        })
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        let (repo, number) = self.find(id)?;
        let url = repo.url(&self.api.root, &["actions", "runs", number, "cancel"]);
        let reply = self.api.send(cx, Method::POST, url, &Validators::default()).await?;
        // 409 is the answer for a run that has ended.
        if reply.status.is_success() || reply.status == 409 {
            return Ok(());
        }
        Err(explain_failure(&reply, Some(&repo)))
    }
}
