//! Pipelines under a watch: read, started and cancelled one at a time.

use std::sync::Arc;

use perch_connector::http::Method;
use perch_connector::runs::{Abilities, Outcome, Reading, Runs, Start, Starting};
use perch_connector::text::one_line;
use perch_connector::text::unquoted;
use perch_connector::{Context, Failure};
use serde_json::{Value, json};
use url::Url;

use super::address::{self, LAYOUT};
use super::api::{self, Api};
use super::pipelines::{add_failed_jobs, outcome};
use crate::forge::Repo;
use crate::lenient_json::LenientJson;
use crate::service::{id, refused, text, unexpected_reply};

pub struct PipelineRuns {
    pub api: Arc<Api>,
    pub projects: Vec<Repo>,
}

impl PipelineRuns {
    fn find<'a>(&self, id: &'a str) -> Result<(Repo, &'a str), Failure> {
        Repo::of_run(id, &self.projects, LAYOUT.shape, |name| {
            address::project(&self.api.site, name)
        })
    }

    async fn default_branch(&self, cx: &Context, project: &Repo) -> Result<String, Failure> {
        let reply = self.api.get(cx, self.api.project_url(project, &[])).await?;
        if !reply.status.is_success() {
            return Err(api::explain_failure(&reply, Some(project)));
        }
        let branch = text(&reply.lenient_json::<Value>()?["default_branch"]).map(str::to_owned);
        branch.ok_or_else(|| {
            let why = format!("{project} has no default branch. Give each input a \"ref\".");
            Failure::settings("start", why)
        })
    }
}

/// An input's `variables`, which people write as an object and GitLab wants as a list.
fn variables(input: &Value) -> Result<Vec<Value>, Failure> {
    let is_known = |key: &String| ["ref", "variables", "inputs"].contains(&key.as_str());
    let is_valid = input.is_null() || input.as_object().is_some_and(|all| all.keys().all(is_known));
    let pair = |(key, value): (&String, &Value)| json!({"key": key, "value": unquoted(value)});
    match &input["variables"] {
        Value::Null if is_valid => Ok(Vec::new()),
        Value::Array(pairs) if is_valid => Ok(pairs.clone()),
        Value::Object(named) if is_valid => Ok(named.iter().map(pair).collect()),
        _ => Err(Failure::settings(
            "start",
            r#"This is not a pipeline's input. Write it as {"ref": "main", "variables": {"NAME": "value"}}."#,
        )),
    }
}

#[async_trait::async_trait]
impl Runs for PipelineRuns {
    fn abilities(&self) -> Abilities {
        Abilities { start: Starting::Once, cancel: true }
    }

    fn locate(&self, url: &Url) -> Option<String> {
        address::pipeline(&self.api.site, url)
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        let (project, number) = self.find(id)?;
        let reply =
            self.api.get(cx, self.api.project_url(&project, &["pipelines", number])).await?;
        if reply.status == 404 {
            let why = format!(
                "{project} has no pipeline {number}, or the token cannot see it. Use the number in the pipeline's address."
            );
            return Err(refused(&reply, why));
        }
        if !reply.status.is_success() {
            return Err(api::explain_failure(&reply, Some(&project)));
        }
        let mut pipeline: Value = reply.lenient_json()?;
        let status = text(&pipeline["status"]).ok_or_else(|| unexpected_reply(&reply))?.to_owned();
        add_failed_jobs(cx, &self.api, &project, &mut pipeline).await?;
        let url = text(&pipeline["web_url"]).map(str::to_owned);
        let mut outcome = outcome(&pipeline);
        if let Outcome::Completed(data) = &mut outcome {
            *data = json!({"branch": pipeline["ref"], "sha": pipeline["sha"], "url": url});
        }
        Ok(Reading { url, ..Reading::new(status, outcome) })
    }

    async fn start(&self, cx: &Context, start: Start<'_>) -> Result<String, Failure> {
        let project = address::project(&self.api.site, start.target.trim()).ok_or_else(|| {
            let target = one_line(start.target, 80);
            let why = format!("\"{target}\" is not a project. Write it as group/project.");
            Failure::settings("target", why)
        })?;
        let mut body = json!({"variables": variables(start.input)?});
        body["ref"] = match text(&start.input["ref"]) {
            Some(branch) => branch.into(),
            None => {
                let asked = self.default_branch(cx, &project).await;
                asked.map_err(|failure| Failure { untouched: true, ..failure })?.into()
            }
        };
        if let Some(inputs) = start.input.get("inputs") {
            body["inputs"] = inputs.clone();
        }
        let url = self.api.project_url(&project, &["pipeline"]);
        let reply = self.api.request(cx, Method::POST, url).json(&body).send().await?;
        match reply.status.as_u16() {
            200..300 => {
                let number = id(&reply.lenient_json::<Value>()?["id"])
                    .ok_or_else(|| unexpected_reply(&reply))?;
                Ok(format!("{project}/{number}"))
            }
            400 => {
                let server_message = api::error_message(&reply);
                let why = format!(
                    "GitLab did not start the pipeline: {}.",
                    server_message.trim_end_matches('.')
                );
                Err(refused(&reply, why))
            }
            _ => Err(api::explain_write_failure(&reply, Some(&project), "start pipelines")),
        }
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        let (project, number) = self.find(id)?;
        let url = self.api.project_url(&project, &["pipelines", number, "cancel"]);
        let reply = self.api.request(cx, Method::POST, url).send().await?;
        let explain_failure =
            || api::explain_write_failure(&reply, Some(&project), "cancel pipelines");
        reply.status.is_success().then_some(()).ok_or_else(explain_failure)
    }

    async fn targets(&self, _: &Context) -> Result<Vec<String>, Failure> {
        Ok(self.projects.iter().map(Repo::to_string).collect())
    }
}
