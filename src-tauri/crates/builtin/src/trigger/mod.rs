//! `trigger`: runs on Trigger.dev v4. Reports each run that finishes, and starts, follows and
//! cancels runs for a watch.

mod runs;

use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::http::{Credential, Method, Reply, Request, Validators, append_path};
use perch_connector::runs::{Outcome, RunSupport, Runs};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Proposal, Secret, Time, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::lenient_json::LenientJson;
use crate::listing::{Cursor, List, ListPoller, Page, Row};
use crate::run_report::{RunReport, failed};
use crate::service::{self, proposal, text, time, unexpected_reply, with_query};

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
    /// # Preview branch
    /// Only for a key that begins with "tr_preview_".
    branch: Option<String>,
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
        let branch = settings.branch;
        if branch.as_ref().is_some_and(|name| !name.bytes().all(|byte| byte.is_ascii_graphic())) {
            let why = "The branch's name holds a space or an odd character. Type it again.";
            return Err(Failure::settings("branch", why));
        }
        let is_preview = settings.token.expose().starts_with("tr_preview_");
        Ok(Self {
            api: Api { root, credential, branch, is_preview },
            poller: ListPoller::default(),
        })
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
    branch: Option<String>,
    is_preview: bool,
}

impl Api {
    fn request<'a>(&self, cx: &'a Context, method: Method, url: Url) -> Request<'a> {
        let request = cx.http.request(method, url).credential(&self.credential);
        let request = request.header("x-trigger-api-version", "2025-07-16");
        self.branch.iter().fold(request, |request, name| request.header("x-trigger-branch", name))
    }

    /// The reply if it is a success. A missing or unknown branch gets a 401, as a bad key does.
    fn accepted(&self, reply: Reply) -> Result<Reply, Failure> {
        if reply.status != 401 {
            return reply.ok("base_url", "token");
        }
        let names_branch = reply.text().contains("branch");
        let failure = match &self.branch {
            None if names_branch || self.is_preview => Failure::auth(
                "branch",
                "This is the key of a preview environment. Fill in the branch to follow.",
            ),
            Some(name) if names_branch => Failure::auth(
                "branch",
                format!(
                    "This key's environment has no branch {name}, or it was archived. Check its name."
                ),
            ),
            Some(_) => Failure::auth("token", "The key or the branch was rejected. Check both."),
            None => return Err(reply.failure("base_url", "token")),
        };
        Err(failure.detail(reply.summary()))
    }

    fn list_url(&self, query: &[(&str, &str)]) -> Url {
        let mut url = append_path(&self.root, ["api", "v1", "runs"]);
        url.query_pairs_mut().append_pair("page[size]", "100").extend_pairs(query);
        url
    }

    async fn list(&self, cx: &Context, url: Url) -> Result<(Reply, Value), Failure> {
        let reply = self.accepted(self.request(cx, Method::GET, url).send().await?)?;
        let body: Value = reply.lenient_json()?;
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
        let reply = self.accepted(reply)?;
        self.read_row(&reply.lenient_json()?).ok_or_else(|| unexpected_reply(&reply)).map(Some)
    }
}
