//! Ready-made settings for well-known job APIs.

use perch_connector::Preset;
use serde_json::{Value, json};

pub fn all() -> Vec<Preset> {
    let sandbox_failures = json!(["failed", "aborted"]);
    vec![
        // Without `resume=false`, asking about a stopped sandbox may start it.
        preset(
            "vercel-sandbox",
            "Vercel Sandbox",
            json!({
                "status_url": "https://vercel.com/api/v2/sandboxes/{id}?projectId=YOUR_PROJECT_ID&teamId=YOUR_TEAM_ID&resume=false",
                "status": "$.sandbox.status", "succeeded": ["stopped"], "failed": sandbox_failures,
                "result": "$.sandbox",
            }),
        ),
        preset(
            "vercel-sandbox-session",
            "Vercel Sandbox, one boot",
            json!({
                "status_url": "https://vercel.com/api/v2/sandboxes/sessions/{id}?teamId=YOUR_TEAM_ID",
                "status": "$.session.status", "succeeded": ["stopped"], "failed": sandbox_failures,
                "result": "$.session",
                "cancel_url": "https://vercel.com/api/v2/sandboxes/sessions/{id}/stop?teamId=YOUR_TEAM_ID",
            }),
        ),
        preset(
            "recoup-sandbox",
            "Recoup sandbox",
            json!({
                "status_url": "https://recoup-api.vercel.app/api/sandboxes?sandbox_id={id}",
                "auth_header": "x-api-key",
                "status": "$.sandboxes[0].sandboxStatus", "succeeded": ["stopped"],
                "failed": sandbox_failures, "result": "$.sandboxes[0]",
            }),
        ),
        preset(
            "recoup-scrape",
            "Recoup scrape",
            json!({
                "status_url": "https://recoup-api.vercel.app/api/apify/runs/{id}",
                "auth_header": "x-api-key",
                "status": "$.status", "succeeded": ["SUCCEEDED"],
                "failed": ["FAILED", "ABORTED", "TIMED-OUT"], "result": "$.data",
                "start_url": "https://recoup-api.vercel.app/api/socials/{social_id}/scrape",
                "start_id": "$.runId",
            }),
        ),
    ]
}

fn preset(id: &str, name: &str, settings: Value) -> Preset {
    let settings = settings.as_object().cloned().unwrap_or_default();
    Preset { id: id.to_owned(), name: name.to_owned(), settings }
}
