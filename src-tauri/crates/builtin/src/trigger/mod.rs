//! `trigger`: runs on Trigger.dev v4. Reports each run that finishes, and starts, follows and
//! cancels runs for a watch.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::http::{Credential, Method, Reply, Request, Validators, append_path};
use perch_connector::runs::{Abilities, Outcome, Reading, RunSupport, Runs, Start, Starting};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Proposal, Secret, Time, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::digest::hash64;
use crate::listing::{Cursor, List, ListPoller, Page, Row};
use crate::run_report::{RunReport, failed};
use crate::service::{
    self, proposal, refused, segment_after, text, time, unexpected_reply, with_query,
};

const API_HOST: &str = "api.trigger.dev";
const DASHBOARD_HOST: &str = "cloud.trigger.dev";
/// How long before the window a run may have been created. Without this filter, the list covers
/// only a week.
const MAX_RUN_DURATION: TimeDelta = TimeDelta::days(30);

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Secret key
    /// From the project's "API keys" page. A key belongs to one environment.
    #[schemars(with = "form::Password", extend("perch" = {"placeholder": "tr_prod_…", "link": {
        "label": "Open the dashboard", "url": "https://cloud.trigger.dev/",
    }}))]
    token: Secret,
    /// # API address
    /// Change it for a self-hosted instance.
    #[schemars(with = "form::Address")]
    #[schemars(extend("default" = "https://api.trigger.dev/", "perch" = {"advanced": true}))]
    base_url: Url,
}

pub struct Trigger {
    api: Api,
    poller: ListPoller,
}

impl Connector for Trigger {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "trigger",
        name: "Trigger.dev",
        description: "Task runs as they finish, and watches that start and follow them.",
        icon: "M13 3L5 13.5h6L10 21l9-11h-6.5z",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let mut root = service::root(settings.base_url)?;
        if root.host_str() == Some(DASHBOARD_HOST) && root.set_host(Some(API_HOST)).is_ok() {
            root.set_path("");
        }
        let credential = Credential::bearer(&root, &settings.token)?;
        Ok(Self { api: Api { root, credential }, poller: ListPoller::default() })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        self.poller.step(cx, cursor, &self.api.root, std::slice::from_ref(&self.api)).await
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        is_cloud(url).then(|| proposal("Trigger.dev", json!({})))?
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({"task": "example", "tags": [], "durationMs": 4200});
        vec![RunReport::sample("trigger", "A run ends", "FAILED", facts)]
    }

    fn run_support() -> Option<RunSupport> {
        Some(RunSupport {
            id_example: "run_cm4x…".to_owned(),
            target_label: Some("Task".to_owned()),
            target_example: Some("create-video".to_owned()),
        })
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        Some(Arc::new(self.api.clone()))
    }
}

fn is_cloud(url: &Url) -> bool {
    matches!(url.host_str(), Some(API_HOST | DASHBOARD_HOST))
}

/// Goes by `status` alone: `isCompleted` is false for a run that timed out or expired.
fn outcome(status: &str, reason: Option<String>) -> Outcome {
    match status {
        "COMPLETED" => Outcome::Completed(Value::Null),
        "CANCELED" => Outcome::Cancelled,
        "FAILED" | "CRASHED" | "SYSTEM_FAILURE" | "TIMED_OUT" | "EXPIRED" | "INTERRUPTED" => {
            failed(status, reason)
        }
        _ => Outcome::Running,
    }
}

#[derive(Clone)]
struct Api {
    root: Url,
    credential: Credential,
}

impl Api {
    fn request<'a>(&self, cx: &'a Context, method: Method, url: Url) -> Request<'a> {
        let request = cx.http.request(method, url).credential(&self.credential);
        request.header("x-trigger-api-version", "2025-07-16")
    }

    fn list_url(&self, query: &[(&str, &str)]) -> Url {
        let mut url = append_path(&self.root, ["api", "v1", "runs"]);
        url.query_pairs_mut().append_pair("page[size]", "100").extend_pairs(query);
        url
    }

    async fn list(&self, cx: &Context, url: Url) -> Result<(Reply, Value), Failure> {
        let reply = self.request(cx, Method::GET, url).send().await?.ok("base_url", "token")?;
        let body: Value = reply.json()?;
        if body["data"].is_array() { Ok((reply, body)) } else { Err(unexpected_reply(&reply)) }
    }

    async fn retrieve(&self, cx: &Context, id: &str) -> Result<Reply, Failure> {
        self.request(cx, Method::GET, append_path(&self.root, ["api", "v3", "runs", id]))
            .send()
            .await
    }

    fn web_page(&self, id: &str) -> String {
        append_path(&self.root, ["runs", id]).as_str().replacen(API_HOST, DASHBOARD_HOST, 1)
    }

    fn read_row(&self, run: &Value) -> Option<Row> {
        let id = text(&run["id"])?;
        let status = text(&run["status"])?;
        let task = text(&run["taskIdentifier"]).unwrap_or("A task");
        let report = RunReport {
            service: "trigger",
            id,
            attempt: None,
            name: task,
            status,
            outcome: outcome(status, None),
            finished: time(&run["finishedAt"]).or(time(&run["updatedAt"])),
            url: Some(self.web_page(id)),
            sender: None,
            note: None,
            facts: json!({"task": task, "tags": run["tags"], "durationMs": run["durationMs"]}),
        };
        Some(Row { id: id.to_owned(), listed: time(&run["createdAt"]), state: report.into_state() })
    }
}

#[async_trait::async_trait]
impl List for Api {
    fn name(&self) -> String {
        "runs".to_owned()
    }

    fn first_page(&self, since: Time) -> Url {
        let from = (since - MAX_RUN_DURATION).timestamp_millis().max(1).to_string();
        self.list_url(&[("filter[createdAt][from]", &from)])
    }

    async fn page(&self, cx: &Context, url: Url, _: &Validators) -> Result<Page, Failure> {
        let (reply, body) = self.list(cx, url.clone()).await?;
        let next =
            text(&body["pagination"]["next"]).map(|after| with_query(&url, "page[after]", after));
        Ok(Page { next, ..Page::read(reply, &body["data"], |run| self.read_row(run))? })
    }

    async fn row(&self, cx: &Context, id: &str) -> Result<Option<Row>, Failure> {
        let reply = self.retrieve(cx, id).await?;
        if reply.status == 404 {
            return Ok(None);
        }
        let reply = reply.ok("base_url", "token")?;
        self.read_row(&reply.json()?).ok_or_else(|| unexpected_reply(&reply)).map(Some)
    }
}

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
        let reply = reply.ok("base_url", "token")?;
        let mut run: Value = reply.json()?;
        let status = text(&run["status"]).ok_or_else(|| unexpected_reply(&reply))?.to_owned();
        let reason = text(&run["error"]["message"]).or(text(&run["error"]));
        let mut outcome = outcome(&status, reason.map(|reason| reply.quote(reason, 2000)));
        if let Outcome::Completed(data) = &mut outcome {
            *data = match text(&run["outputPresignedUrl"]) {
                // The link is presigned, so the secret key is not sent with it.
                Some(link) => {
                    let link = Url::parse(link).map_err(|_| unexpected_reply(&reply))?;
                    cx.http.get(link).send().await?.ok("base_url", "token")?.json()?
                }
                None => run["output"].take(),
            };
        }
        Ok(Reading { url: Some(self.web_page(id)), ..Reading::new(status, outcome) })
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
            && let Some(error) = text(&reply.json::<Value>().unwrap_or_default()["error"])
        {
            let task = start.target;
            let error = reply.quote(error, 300);
            let why = format!(
                "Trigger.dev did not start {task} ({error}). Check the task and its input."
            );
            return Err(refused(&reply, why));
        }
        let reply = reply.ok("base_url", "token")?;
        service::id(&reply.json::<Value>()?["id"]).ok_or_else(|| unexpected_reply(&reply))
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        let url = append_path(&self.root, ["api", "v2", "runs", id, "cancel"]);
        self.request(cx, Method::POST, url).send().await?.ok("base_url", "token").map(drop)
    }

    /// A secret key cannot list tasks, so these are the ones that ran lately.
    async fn targets(&self, cx: &Context) -> Result<Vec<String>, Failure> {
        let (_, body) = self.list(cx, self.first_page(cx.now())).await?;
        let runs = body["data"].as_array().into_iter().flatten();
        let tasks: BTreeSet<_> = runs.filter_map(|run| text(&run["taskIdentifier"])).collect();
        Ok(tasks.into_iter().map(str::to_owned).collect())
    }
}
