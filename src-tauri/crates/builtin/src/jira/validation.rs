//! Asks Jira Cloud whether a query makes sense. Its search answers an unknown field or project
//! with no issues and no error.

use chrono::TimeDelta;
use perch_connector::{Context, Failure, Time};
use serde_json::{Value, json};

use super::api::{self, Api};
use crate::lenient_json::LenientJson;
use crate::service::{text, with_query};

const CHECK_INTERVAL: TimeDelta = TimeDelta::days(1);
const RETRY_INTERVAL: TimeDelta = TimeDelta::hours(1);

/// A change of settings makes a new one, so a new query is checked at once.
#[derive(Default)]
pub struct Validation {
    due: Option<Time>,
}

impl Validation {
    /// Fails only if Jira names a mistake. A token's scopes may not allow the request.
    pub async fn check(&mut self, cx: &Context, api: &Api, query: &str) -> Result<(), Failure> {
        let is_due = cx.forced
            || self.due.is_none_or(|due| cx.now() >= due || due - cx.now() > CHECK_INTERVAL);
        if !api.is_cloud || query.is_empty() || !is_due {
            return Ok(());
        }
        self.due = None;
        let url = with_query(&api.url(&["jql", "parse"]), "validation", "strict");
        let Ok(reply) = api.send(cx.http.post(url).json(&json!({"queries": [query]}))).await else {
            self.due = Some(cx.now() + RETRY_INTERVAL);
            return Ok(());
        };
        let parsed = reply.lenient_json::<Value>().unwrap_or_default();
        let errors = parsed["queries"][0]["errors"].as_array().into_iter().flatten();
        let errors = reply.quote(&errors.filter_map(text).collect::<Vec<_>>().join(" "), 400);
        if !errors.is_empty() {
            return Err(api::invalid_query(&errors));
        }
        self.due = Some(cx.now() + CHECK_INTERVAL);
        Ok(())
    }
}
