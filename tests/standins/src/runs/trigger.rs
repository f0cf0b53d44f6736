//! Trigger.dev v4.

use std::ops::Deref;

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::RunService;
use super::run_store::{Dialect, Run, RunStore, stamp};
use crate::{Request, Response, Time};

/// An output of this size or more is kept in an object store.
const OFFLOAD_SIZE: usize = 128 * 1024;

/// The API's root is [`crate::Server::url`]. A task that is not among the targets is not deployed.
#[derive(Clone)]
pub struct Trigger(RunService);

impl Trigger {
    pub const TOKEN: &str = "tr_prod_standin0123456789";

    pub async fn start() -> Self {
        let dialect = Dialect {
            token: Self::TOKEN,
            id: |_, serial| format!("run_cm4x{serial:08}"),
            queued: "QUEUED",
            running: "EXECUTING",
            succeeded: "COMPLETED",
            failed: "FAILED",
            ended: &["CRASHED", "SYSTEM_FAILURE", "TIMED_OUT", "EXPIRED", "CANCELED"],
        };
        Self(RunService::start(dialect, answer).await)
    }

    /// From now on the key is that of the preview environment, with this one branch.
    pub fn use_preview_branch(&self, branch: &str) {
        self.change(|store| store.account.branch = Some(branch.to_owned()));
    }

    /// The run's page on the dashboard.
    pub fn run_url(&self, id: &str) -> String {
        format!("{}/orgs/acme/projects/studio/env/prod/runs/{id}", self.url())
    }
}

impl Deref for Trigger {
    type Target = RunService;

    fn deref(&self) -> &RunService {
        &self.0
    }
}

fn answer(store: &mut RunStore, request: &Request) -> Response {
    let segments = request.segments();
    let path: Vec<_> = segments.iter().map(String::as_str).collect();
    if let ["packets", id] = path[..] {
        // An object store refuses a signed link that comes with a second kind of credential.
        let run = store.find(id).filter(|_| request.header("authorization").is_none());
        return run.map_or(Response::status(400), |run| packet(&run.output));
    }
    if !store.has_bearer(request) {
        return error(401, "Invalid API key");
    }
    match (store.account.branch.as_deref(), request.header("x-trigger-branch")) {
        (Some(_), None) => return error(401, "x-trigger-branch header required for preview env"),
        (Some(known), Some(asked)) if known != asked => {
            return error(401, "No matching branch env");
        }
        _ => {}
    }
    let found = match (request.method.as_str(), &path[..]) {
        ("GET", ["api", "v1", "runs"]) => Some(list(store, request)),
        ("GET", ["api", "v3", "runs", id]) => store.find(id).map(|run| retrieve(run, request)),
        ("POST", ["api", "v1", "tasks", task, "trigger"]) => Some(trigger(store, task, request)),
        ("POST", ["api", "v2", "runs", id, "cancel"]) => {
            let run = store.stop(id, "CANCELED", request.at);
            run.map(|run| Response::json(200, &json!({"id": run.id})))
        }
        _ => None,
    };
    found.unwrap_or_else(|| error(404, "Not found").with("x-should-retry", true))
}

fn trigger(store: &mut RunStore, task: &str, request: &Request) -> Response {
    let body = request.json();
    // Only a start that is locked to a version has its task looked up.
    if !store.offers(task) && body["options"]["lockToVersion"].is_string() {
        return error(422, "Task not found on locked version");
    }
    let key = body["options"]["idempotencyKey"].as_str().or(request.header("idempotency-key"));
    let key = key.map(str::to_owned);
    // A run that went wrong has released its key.
    let holds_key = |run: &&Run| {
        let keeps = run.finished.is_none() || matches!(&*run.status, "COMPLETED" | "CANCELED");
        keeps && key.is_some() && run.key == key && run.target == task
    };
    if let Some(run) = store.runs.iter().find(holds_key) {
        return Response::json(200, &json!({"id": run.id, "isCached": true}));
    }
    let tags = serde_json::from_value(body["options"]["tags"].clone()).unwrap_or_default();
    let id =
        store.start(Run { input: body["payload"].clone(), key, tags, ..Run::of(task, request.at) });
    if !store.offers(task) {
        store.set_status(&id, "PENDING_VERSION", request.at);
    }
    Response::json(200, &json!({"id": id, "isCached": false}))
}

/// Text is stored as it is, and anything else in SuperJSON's wrapper.
fn packet(output: &Value) -> Response {
    match output.as_str() {
        Some(text) => Response::ok("text/plain", text),
        None => Response::ok("application/super+json", json!({"json": output}).to_string()),
    }
}

fn list(store: &RunStore, request: &Request) -> Response {
    let from = request.query("filter[createdAt][from]").and_then(|from| {
        from.parse().ok().and_then(Time::from_timestamp_millis).or(from.parse().ok())
    });
    let from = from.unwrap_or(request.at - TimeDelta::days(7));
    let tag = request.query("filter[tag]");
    let after = request.query("page[after]");
    let size = request.query("page[size]").and_then(|size| size.parse().ok());
    let size: usize = size.unwrap_or(25).clamp(1, 100);
    let mut runs = store.runs.iter().rev().filter(|run| {
        run.created >= from
            && tag.as_ref().is_none_or(|tag| run.tags.contains(tag))
            && after.as_ref().is_none_or(|after| run.id < *after)
    });
    let data: Vec<_> = runs.by_ref().take(size).map(|run| row(run, request)).collect();
    let next = runs.next().and(data.last()).map(|last| json!({"next": last["id"]}));
    Response::json(200, &json!({"data": data, "pagination": next.unwrap_or(json!({}))}))
}

fn row(run: &Run, request: &Request) -> Value {
    let is_current = request.header("x-trigger-api-version") == Some("2025-07-16");
    let status = match &*run.status {
        "PENDING_VERSION" if !is_current => "WAITING_FOR_DEPLOY",
        "DEQUEUED" | "WAITING" if !is_current => "EXECUTING",
        status => status,
    };
    // The flags are wrong for a run that timed out or expired.
    let is_completed = run.finished.is_some() && !matches!(status, "TIMED_OUT" | "EXPIRED");
    json!({
        "id": run.id, "status": status, "taskIdentifier": run.target, "tags": run.tags,
        "createdAt": stamp(run.created), "updatedAt": stamp(run.finished.unwrap_or(run.created)),
        "startedAt": run.began.map(stamp), "finishedAt": run.finished.map(stamp),
        "durationMs": run.finished.map_or(0, |end| (end - run.created).num_milliseconds()),
        "isCompleted": is_completed, "isSuccess": status == "COMPLETED",
        "isFailed": is_completed && status != "COMPLETED", "isCancelled": status == "CANCELED",
    })
}

fn retrieve(run: &Run, request: &Request) -> Response {
    let mut body = row(run, request);
    body["payload"] = run.input.clone();
    if run.output.to_string().len() >= OFFLOAD_SIZE {
        let origin = request.url.origin().ascii_serialization();
        body["outputPresignedUrl"] = format!("{origin}/packets/{}?signature=abc", run.id).into();
    } else if !run.output.is_null() {
        body["output"] = run.output.clone();
    }
    if let Some(message) = &run.error {
        body["error"] = json!({"name": "Error", "message": message});
    }
    Response::json(200, &body)
}

fn error(status: u16, text: &str) -> Response {
    Response::json(status, &json!({"error": text}))
}
