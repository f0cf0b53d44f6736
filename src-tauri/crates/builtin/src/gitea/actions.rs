//! The results of Actions runs. Gitea and Forgejo name most of their fields differently.

use perch_connector::runs::Outcome;
use serde_json::{Value, json};

use super::GITEA;
use crate::forge::Repo;
use crate::listing::Row;
use crate::run_report::{RunReport, failed};
use crate::service::{id, text, time};

pub fn row(repo: &Repo, run: &Value) -> Option<Row> {
    let id = id(&run["id"])?;
    let status = text(&run["conclusion"]).or(text(&run["status"]))?;
    // Gitea sends a zero date for something that has not happened yet.
    let date = |value: &Value| time(value).filter(|at| at.timestamp() > 0);
    let field = |gitea: &str, forgejo: &str| run.get(gitea).unwrap_or(&run[forgejo]);
    let started = date(field("started_at", "started"));
    let finished = date(field("completed_at", "stopped"));
    let workflow = text(field("path", "workflow_id"))?.split('@').next()?;
    let report = RunReport {
        service: "gitea",
        id: &id,
        // `run_attempt` does not count re-runs.
        attempt: finished.map(|at| at.timestamp().to_string()),
        name: &format!("{workflow} in {repo}"),
        status,
        outcome: match status {
            "success" => Outcome::Completed(Value::Null),
            "failure" => failed(status, None),
            "cancelled" => Outcome::Cancelled,
            _ => Outcome::Running,
        },
        finished,
        url: text(&run["html_url"]).map(str::to_owned),
        sender: GITEA.sender(field("actor", "trigger_user")),
        note: text(field("display_title", "title")).map(str::to_owned),
        facts: json!({
            "repo": repo.to_string(), "workflow": workflow, "branch": field("head_branch", "prettyref"),
            "number": field("run_number", "index_in_repo"), "event": run["event"],
        }),
    };
    let state = match status {
        "skipped" => report.into_state_as("neutral", "was skipped"),
        _ => report.into_state(),
    };
    Some(Row { listed: started.or(finished), id, state })
}
