//! Apify's API v2. It has no idempotency keys: each start is a run.

use std::ops::Deref;

use serde_json::{Value, json};

use super::RunService;
use super::run_store::{Dialect, Run, RunStore, stamp};
use crate::{Request, Response};

/// Actors are named `owner~name`, as on the wire.
#[derive(Clone)]
pub struct Apify(RunService);

impl Apify {
    pub const TOKEN: &str = "apify_api_standin0123456789";

    pub async fn start() -> Self {
        let dialect = Dialect {
            token: Self::TOKEN,
            id: |_, serial| format!("HG7ML7M8z{serial:08}"),
            queued: "READY",
            running: "RUNNING",
            succeeded: "SUCCEEDED",
            failed: "FAILED",
            ended: &["TIMED-OUT", "ABORTED"],
        };
        Self(RunService::start(dialect, answer).await)
    }

    /// The API's root, which ends in `/v2`.
    pub fn base_url(&self) -> String {
        format!("{}/v2", self.url())
    }

    /// From now on no actor starts before the user has approved its permissions.
    pub fn require_approval(&self) {
        self.change(|store| store.account.needs_approval = true);
    }

    /// From now on the plan's memory fits this many runs at once.
    pub fn set_capacity(&self, runs: usize) {
        self.change(|store| store.account.capacity = Some(runs));
    }
}

impl Deref for Apify {
    type Target = RunService;

    fn deref(&self) -> &RunService {
        &self.0
    }
}

fn answer(store: &mut RunStore, request: &Request) -> Response {
    if !store.has_bearer(request) {
        return error(401, "invalid-token", "Authentication token is not valid.");
    }
    let segments = request.segments();
    let path: Vec<_> = segments.iter().map(String::as_str).collect();
    let found = match (request.method.as_str(), &path[..]) {
        ("GET", ["v2", "actor-runs"]) => Some(list(store.runs.iter().map(summarize), request)),
        ("GET", ["v2", "actors" | "acts"]) => {
            let names = store.known_targets().into_iter().filter_map(|name| name.split_once('~'));
            Some(list(names.map(|(owner, name)| json!({"username": owner, "name": name})), request))
        }
        ("GET", ["v2", "actors" | "acts", id]) => {
            let actor = store.known_targets().into_iter().find(|actor| actor_id(actor) == *id);
            let names = actor.and_then(|actor| actor.split_once('~'));
            names.map(|(owner, name)| data(200, json!({"id": id, "username": owner, "name": name})))
        }
        ("GET", ["v2", "actor-runs", id]) => store.find(id).map(|run| data(200, describe(run))),
        ("POST", ["v2", "actor-runs", id, "abort"]) => {
            store.stop(id, "ABORTED", request.at).map(|run| data(200, describe(run)))
        }
        ("POST", ["v2", "actors" | "acts", actor, "runs"]) if store.offers(actor) => {
            if let Some(refusal) = refuse_start(store, actor) {
                return refusal;
            }
            let id = store.start(Run { input: request.json(), ..Run::of(actor, request.at) });
            store.find(&id).map(|run| data(201, describe(run)))
        }
        ("GET", ["v2", "datasets", id, "items"]) => {
            id.strip_prefix("ds").and_then(|id| store.find(id)).map(|run| dataset(run, request))
        }
        _ => None,
    };
    found.unwrap_or_else(|| error(404, "record-not-found", "The record was not found."))
}

fn refuse_start(store: &RunStore, actor: &str) -> Option<Response> {
    if store.account.needs_approval {
        let page =
            format!("https://console.apify.com/actors/{}?approvePermissions=true", actor_id(actor));
        let message = format!(
            "This Actor requires full access to your account. You must approve its permissions before running it: {page}"
        );
        let kind = "full-permission-actor-not-approved";
        let error = json!({"type": kind, "message": message, "data": {"approvalUrl": page}});
        return Some(Response::json(403, &json!({"error": error})));
    }
    let capacity = store.account.capacity.filter(|capacity| store.open >= *capacity)?;
    let message = format!(
        "By launching this job you will exceed the memory limit of {}MB for all your Actor runs and builds (currently used: {}MB, requested: 4096MB).",
        capacity * 4096,
        store.open * 4096
    );
    Some(error(402, "actor-memory-limit-exceeded", &message))
}

/// An id says nothing of the name. A target that is not `owner~name` is the id of a deleted actor.
fn actor_id(target: &str) -> String {
    let sum =
        target.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    if target.contains('~') { format!("HDSasDasz{sum:08X}") } else { target.to_owned() }
}

/// A run as the list has it.
fn summarize(run: &Run) -> Value {
    let mut row = describe(run);
    let fields = row.as_object_mut().expect("an object");
    fields.retain(|key, _| !matches!(&**key, "statusMessage" | "exitCode"));
    row
}

fn describe(run: &Run) -> Value {
    json!({
        "id": run.id, "actId": actor_id(&run.target), "userId": "u1", "status": run.status,
        "statusMessage": run.error, "startedAt": stamp(run.created),
        "finishedAt": run.finished.map(stamp), "exitCode": run.error.as_ref().map(|_| 1),
        "defaultDatasetId": format!("ds{}", run.id), "usageTotalUsd": 0.01,
    })
}

/// Oldest first, unless `desc` is asked for.
fn list(items: impl Iterator<Item = Value>, request: &Request) -> Response {
    let mut items: Vec<_> = items.collect();
    let desc = request.query("desc").is_some_and(|desc| desc == "1" || desc == "true");
    if desc {
        items.reverse();
    }
    let offset = request.number("offset").unwrap_or(0);
    let limit = request.number("limit").unwrap_or(1000).min(1000);
    let page: Vec<_> = items.iter().skip(offset).take(limit).collect();
    data(
        200,
        json!({
            "total": items.len(), "offset": offset, "limit": limit, "count": page.len(), "desc": desc,
            "items": page,
        }),
    )
}

/// A bare array, with its paging in headers.
fn dataset(run: &Run, request: &Request) -> Response {
    let items = run.output.as_array().map_or(&[][..], Vec::as_slice);
    let offset = request.number("offset").unwrap_or(0);
    let limit = request.number("limit").unwrap_or(999_999_999_999);
    let page: Vec<_> = items.iter().skip(offset).take(limit).collect();
    Response::json(200, &json!(page))
        .with("x-apify-pagination-total", items.len())
        .with("x-apify-pagination-offset", offset)
        .with("x-apify-pagination-limit", limit)
        .with("x-apify-pagination-count", page.len())
}

fn data(status: u16, data: Value) -> Response {
    Response::json(status, &json!({"data": data}))
}

fn error(status: u16, kind: &str, message: &str) -> Response {
    Response::json(status, &json!({"error": {"type": kind, "message": message}}))
}
