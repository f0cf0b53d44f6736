//! Pipelines that have finished, as messages.
//!
//! A retry keeps a pipeline's id, and GitLab's housekeeping changes its `updated_at`. Only
//! `finished_at` distinguishes one attempt's end from the next. The list omits that field, so each
//! finished pipeline costs one more request.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use chrono::TimeDelta;
use perch_connector::runs::Outcome;
use perch_connector::{Context, Failure};
use serde_json::{Value, json};

use super::GITLAB;
use super::api::{self, Api};
use crate::forge::Repo;
use crate::lenient_json::LenientJson;
use crate::listing::{Row, State};
use crate::run_report::{RunReport, failed};
use crate::service::{id, text, time, with_query};

const CACHE_LIMIT: usize = 500;
/// A pipeline this much older than the connector is backlog, even if the server's clock is off.
const BACKLOG_MARGIN: TimeDelta = TimeDelta::hours(1);

/// `manual` and `scheduled` are blocked, and may yet go on.
pub fn outcome(pipeline: &Value) -> Outcome {
    match text(&pipeline["status"]).unwrap_or_default() {
        "success" => Outcome::Completed(Value::Null),
        "canceled" => Outcome::Cancelled,
        status @ ("failed" | "skipped") => failed(status, cause(pipeline)),
        _ => Outcome::Running,
    }
}

fn cause(pipeline: &Value) -> Option<String> {
    let jobs = pipeline["failed_jobs"].as_array().into_iter().flatten();
    let jobs = jobs.filter_map(text).collect::<Vec<_>>().join(", ");
    let jobs = (!jobs.is_empty()).then(|| format!("Failed jobs: {jobs}."));
    text(&pipeline["yaml_errors"]).map(str::to_owned).or(jobs)
}

/// Adds the names of the jobs that made a pipeline fail, if the user's role may see them.
pub async fn add_failed_jobs(
    cx: &Context,
    api: &Api,
    project: &Repo,
    pipeline: &mut Value,
) -> Result<(), Failure> {
    let Some(id) = id(&pipeline["id"]).filter(|_| pipeline["status"] == "failed") else {
        return Ok(());
    };
    let url = api.project_url(project, &["pipelines", &id, "jobs"]);
    let reply = api.get(cx, with_query(&url, "scope[]", "failed")).await?;
    if reply.status == 429 {
        return Err(api::explain_failure(&reply, Some(project)));
    }
    let jobs = reply.lenient_json::<Vec<Value>>().unwrap_or_default();
    let decisive = jobs.iter().filter(|job| job["allow_failure"] != true);
    pipeline["failed_jobs"] = decisive.filter_map(|job| text(&job["name"])).collect();
    Ok(())
}

/// A cache of finished pipelines that were fetched in full, since each stays in the list for many
/// polls.
#[derive(Default)]
pub struct Pipelines(Mutex<HashMap<String, Value>>);

impl Pipelines {
    fn known(&self) -> MutexGuard<'_, HashMap<String, Value>> {
        perch_connector::locked(&self.0)
    }

    pub fn listed(&self, cx: &Context, project: &Repo, summary: &Value) -> Option<Row> {
        let row = row(project, summary)?;
        let is_past = row.listed.is_some_and(|at| at < cx.added - BACKLOG_MARGIN);
        if is_past || !matches!(row.state, State::Ready(_)) {
            return Some(row);
        }
        let is_same =
            |full: &&Value| ["updated_at", "status"].iter().all(|k| full[k] == summary[k]);
        match self.known().get(&row.id).filter(is_same) {
            Some(full) => self::row(project, full),
            None => Some(Row { state: State::Partial, ..row }),
        }
    }

    pub async fn in_full(
        &self,
        cx: &Context,
        api: &Api,
        project: &Repo,
        mut pipeline: Value,
    ) -> Result<Option<Row>, Failure> {
        add_failed_jobs(cx, api, project, &mut pipeline).await?;
        let Some(row) = row(project, &pipeline) else { return Ok(None) };
        let mut known = self.known();
        if known.len() == CACHE_LIMIT {
            known.clear();
        }
        known.insert(row.id.clone(), pipeline);
        Ok(Some(row))
    }
}

pub fn row(project: &Repo, pipeline: &Value) -> Option<Row> {
    let id = id(&pipeline["id"])?;
    let status = text(&pipeline["status"])?;
    let listed = time(&pipeline["updated_at"]);
    let branch = text(&pipeline["ref"]);
    let finished = time(&pipeline["finished_at"]);
    // A skipped pipeline never ran, so it may have no `finished_at`.
    let ending = if status == "skipped" { time(&pipeline["created_at"]) } else { finished };
    let title = text(&pipeline["name"]).unwrap_or("Pipeline");
    let name = match branch {
        Some(branch) => format!("{title} for {} in {project}", branch_label(branch)),
        None => format!("{title} in {project}"),
    };
    let report = RunReport {
        service: "gitlab",
        id: &id,
        attempt: ending.or(listed).map(|at| format!("{}-{status}", at.timestamp_millis())),
        name: &name,
        status,
        outcome: outcome(pipeline),
        finished: finished.or(listed),
        url: text(&pipeline["web_url"]).map(str::to_owned),
        sender: GITLAB.sender(&pipeline["user"]),
        note: cause(pipeline),
        facts: json!({
            "repo": project.to_string(), "branch": branch, "sha": pipeline["sha"],
            "number": pipeline["iid"], "event": pipeline["source"],
            "durationMs": pipeline["duration"].as_u64().map(|seconds| seconds.saturating_mul(1000)),
            "failedJobs": pipeline.get("failed_jobs").unwrap_or(&json!([])),
        }),
    };
    let state = match report.outcome {
        // It comes back to the top of the list when it ends.
        Outcome::Running => State::Ignored,
        _ if status == "skipped" => report.into_state_as("neutral", "was skipped"),
        _ => report.into_state(),
    };
    Some(Row { id, listed, state })
}

/// Shows `refs/merge-requests/7/head` as `!7`.
fn branch_label(branch: &str) -> String {
    let number =
        branch.strip_prefix("refs/merge-requests/").and_then(|rest| rest.split('/').next());
    number.map_or_else(|| branch.to_owned(), |number| format!("!{number}"))
}
