//! Starts, follows and cancels runs for a watch.

use std::collections::BTreeSet;

use perch_connector::http::{Method, append_path, host_of};
use perch_connector::runs::{Abilities, Delay, Outcome, Reading, Runs, Start, Starting};
use perch_connector::text::one_line;
use perch_connector::{Context, Failure};
use serde_json::{Value, json};
use url::Url;

use super::{Api, MAX_RUN_DURATION, is_cloud, outcome};
use crate::digest::hash64;
use crate::lenient_json::LenientJson;
use crate::listing::List;
use crate::service::{self, refused, segment_after, text, unexpected_reply};

#[async_trait::async_trait]
impl Runs for Api {
    fn abilities(&self) -> Abilities {
        Abilities { start: Starting::Idempotent, cancel: true }
    }

    fn locate(&self, url: &Url) -> Option<String> {
        let is_ours = url.origin() == self.root.origin() || is_cloud(url) && is_cloud(&self.root);
        segment_after(url, &["runs"]).filter(|id| is_ours && id.starts_with("run_"))
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        let reply = self.retrieve(cx, id).await?;
        if reply.status == 404 {
            let why = format!(
                "Trigger.dev has no run {id}. Check the id, and that the key is for its environment."
            );
            return Err(refused(&reply, why));
        }
        let reply = self.accepted(reply)?;
        let mut run: Value = reply.lenient_json()?;
        let status = text(&run["status"]).ok_or_else(|| unexpected_reply(&reply))?.to_owned();
        let reason = text(&run["error"]["message"]).or(text(&run["error"]));
        let mut outcome = outcome(&status, reason.map(|reason| reply.quote(reason, 2000)));
        if let Outcome::Completed(data) = &mut outcome {
            *data = match text(&run["outputPresignedUrl"]) {
                Some(link) => {
                    stored_output(cx, Url::parse(link).map_err(|_| unexpected_reply(&reply))?)
                        .await?
                }
                None => run["output"].take(),
            };
        }
        // Any name is accepted for a task, and its run then waits for a version that has it.
        let delay = matches!(&*status, "PENDING_VERSION" | "WAITING_FOR_DEPLOY").then(|| {
            let task = one_line(text(&run["taskIdentifier"]).unwrap_or("of this run"), 100);
            Delay::Blocked(Failure::remote(format!(
                "The task {task} is not deployed in this environment, so its run waits. Check its name, or deploy it."
            )))
        });
        Ok(Reading { url: Some(self.web_page(id)), delay, ..Reading::new(status, outcome) })
    }

    async fn start(&self, cx: &Context, start: Start<'_>) -> Result<String, Failure> {
        // A failed run releases its idempotency key, so a late retry would start it again. Its tag
        // stays, so look for that first.
        let tag = format!("perch_{:016x}", hash64(&[start.key]));
        if start.repeat {
            let from = (cx.now() - MAX_RUN_DURATION).timestamp_millis().to_string();
            let url = self.list_url(&[("filter[tag]", &tag), ("filter[createdAt][from]", &from)]);
            let (_, body) = self.list(cx, url).await?;
            let is_tagged = |run: &&Value| {
                run["tags"].as_array().is_some_and(|tags| tags.contains(&json!(tag)))
            };
            let mut runs = body["data"].as_array().into_iter().flatten();
            if let Some(id) = runs.find(is_tagged).and_then(|run| text(&run["id"])) {
                return Ok(id.to_owned());
            }
        }
        let url = append_path(&self.root, ["api", "v1", "tasks", start.target, "trigger"]);
        let options = json!({"idempotencyKey": start.key, "tags": [tag]});
        let body = json!({"payload": start.input, "options": options});
        let reply = self.request(cx, Method::POST, url).json(&body).send().await?;
        if matches!(reply.status.as_u16(), 400 | 404 | 413 | 422)
            && let Some(error) = text(&reply.lenient_json::<Value>().unwrap_or_default()["error"])
        {
            let task = start.target;
            let error = reply.quote(error, 300);
            let why = format!(
                "Trigger.dev did not start {task} ({error}). Check the task and its input."
            );
            return Err(refused(&reply, why));
        }
        let reply = self.accepted(reply)?;
        service::id(&reply.lenient_json::<Value>()?["id"]).ok_or_else(|| unexpected_reply(&reply))
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        let url = append_path(&self.root, ["api", "v2", "runs", id, "cancel"]);
        self.accepted(self.request(cx, Method::POST, url).send().await?).map(drop)
    }

    /// A secret key cannot list tasks, so these are the ones that ran lately.
    async fn targets(&self, cx: &Context) -> Result<Vec<String>, Failure> {
        let (_, body) = self.list(cx, self.first_page(cx.now())).await?;
        let runs = body["data"].as_array().into_iter().flatten();
        let tasks: BTreeSet<_> = runs.filter_map(|run| text(&run["taskIdentifier"])).collect();
        Ok(tasks.into_iter().map(str::to_owned).collect())
    }
}

/// An output that was too large to come with its run. The link is presigned, so the secret key is
/// not sent with it.
async fn stored_output(cx: &Context, link: Url) -> Result<Value, Failure> {
    let reply = cx.http.get(link).send().await?;
    if reply.status.is_client_error() && reply.status != 429 {
        let host = host_of(&reply.url);
        let code = reply.status.as_u16();
        let why = format!("The run has completed, but {host} does not give its output ({code}).");
        return Err(Failure::remote(why));
    }
    let reply = reply.ok("base_url", "token")?;
    let kind = reply.content_type().split(';').next().unwrap_or_default().trim().to_lowercase();
    match &*kind {
        "text/plain" => Ok(String::from_utf8_lossy(&reply.body).into()),
        "application/super+json" => {
            let value = reply.lenient_json::<Value>()?.get_mut("json").map(Value::take);
            value.ok_or_else(|| unexpected_reply(&reply))
        }
        _ => reply.lenient_json(),
    }
}
