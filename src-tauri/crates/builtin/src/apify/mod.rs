//! `apify`: actor runs on Apify. Reports each run that finishes, and starts, follows and aborts
//! runs for a watch, whose data is the run's dataset.

mod dataset;
mod details;
mod runs;

use std::sync::Arc;

use perch_connector::http::{Credential, Method, Reply, Request, Validators, append_path};
use perch_connector::runs::{Outcome, RunSupport, Runs};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Proposal, Secret, Time, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use self::dataset::Downloads;
use self::details::Details;
use crate::lenient_json::LenientJson;
use crate::listing::{Cursor, List, ListPoller, Page, Row};
use crate::run_report::{RunReport, failed};
use crate::service::{self, proposal, refused, text, time, unexpected_reply};

const RUNS_PER_PAGE: u64 = 100;

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # API token
    #[schemars(with = "form::Password", extend("perch" = {"placeholder": "apify_api_…", "link": {
        "label": "Find your token", "url": "https://console.apify.com/settings/integrations",
    }}))]
    token: Secret,
    /// # API address
    #[schemars(with = "form::Address")]
    #[schemars(extend("default" = "https://api.apify.com/v2", "perch" = {"advanced": true}))]
    base_url: Url,
}

pub struct Apify {
    api: Api,
    poller: ListPoller,
}

impl Connector for Apify {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "apify",
        name: "Apify",
        description: "Actor runs as they finish, and watches that collect their datasets.",
        icon: "M4 6c0-4 16-4 16 0s-16 4-16 0v12c0 4 16 4 16 0V6M4 12c0 4 16 4 16 0",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let mut root = service::root(settings.base_url)?;
        if is_cloud(&root) && root.set_host(Some("api.apify.com")).is_ok() {
            root.set_path("v2");
        }
        let credential = Credential::bearer(&root, &settings.token)?;
        let api = Api { root, credential, details: Arc::default(), downloads: Arc::default() };
        Ok(Self { api, poller: ListPoller::default() })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        self.poller.step(cx, cursor, &self.api.root, std::slice::from_ref(&self.api)).await
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        is_cloud(url).then(|| proposal("Apify", json!({})))?
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({"actor": "example", "datasetId": "dataset", "usageUsd": 0.12});
        vec![RunReport::sample("apify", "A run ends", "FAILED", facts)]
    }

    fn run_support() -> Option<RunSupport> {
        Some(RunSupport {
            id_example: "HG7ML7M8z78YcAPEB".to_owned(),
            target_label: Some("Actor".to_owned()),
            target_example: Some("apify/web-scraper".to_owned()),
        })
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        Some(Arc::new(self.api.clone()))
    }
}

fn is_cloud(url: &Url) -> bool {
    matches!(url.host_str(), Some("api.apify.com" | "console.apify.com"))
}

fn outcome(status: &str, reason: Option<String>) -> Outcome {
    match status {
        "SUCCEEDED" => Outcome::Completed(Value::Null),
        "ABORTED" => Outcome::Cancelled,
        "FAILED" | "TIMED-OUT" => failed(status, reason),
        _ => Outcome::Running,
    }
}

fn web_page(id: &str) -> String {
    let id = percent_encoding::utf8_percent_encode(id, percent_encoding::NON_ALPHANUMERIC);
    format!("https://console.apify.com/actors/runs/{id}")
}

fn read_row(run: &Value) -> Option<Row> {
    let id = text(&run["id"])?;
    let status = text(&run["status"])?;
    let finished = time(&run["finishedAt"]);
    let report = RunReport {
        service: "apify",
        id,
        // A finished run can be resurrected, and then finishes again.
        attempt: finished.map(|finished| finished.timestamp_millis().to_string()),
        name: &format!(
            "Actor {}",
            text(&run[details::ACTOR_NAME]).or(text(&run["actId"])).unwrap_or("run")
        ),
        status,
        outcome: outcome(status, None),
        finished,
        url: Some(web_page(id)),
        sender: None,
        note: text(&run["statusMessage"]).map(str::to_owned),
        facts: json!({
            "actor": run["actId"], "datasetId": run["defaultDatasetId"], "usageUsd": run["usageTotalUsd"],
        }),
    };
    Some(Row { id: id.to_owned(), listed: time(&run["startedAt"]), state: report.into_state() })
}

#[derive(Clone)]
struct Api {
    root: Url,
    credential: Credential,
    details: Arc<Details>,
    downloads: Arc<Downloads>,
}

impl Api {
    fn request<'a>(&self, cx: &'a Context, method: Method, path: &[&str]) -> Request<'a> {
        cx.http.request(method, append_path(&self.root, path)).credential(&self.credential)
    }

    fn runs_from(&self, offset: u64) -> Url {
        let mut url = append_path(&self.root, ["actor-runs"]);
        url.set_query(Some(&format!("desc=1&limit={RUNS_PER_PAGE}&offset={offset}")));
        url
    }
}

/// The `data` of a good reply.
fn data(reply: Reply) -> Result<(Reply, Value), Failure> {
    if reply.status == 402 {
        let why = "The Apify account has reached its usage limit. Raise the limit, or add credit.";
        return Err(refused(&reply, why.to_owned()));
    }
    let reply = reply.ok("base_url", "token")?;
    let data = reply.lenient_json::<Value>()?.get_mut("data").map(Value::take);
    match data.filter(Value::is_object) {
        Some(data) => Ok((reply, data)),
        None => Err(unexpected_reply(&reply)),
    }
}

#[async_trait::async_trait]
impl List for Api {
    fn name(&self) -> String {
        "runs".to_owned()
    }

    fn changes_in_place(&self) -> bool {
        true
    }

    fn first_page(&self, _since: Time) -> Url {
        self.runs_from(0)
    }

    async fn page(&self, cx: &Context, url: Url, _: &Validators) -> Result<Page, Failure> {
        let (reply, mut list) = data(cx.http.get(url).credential(&self.credential).send().await?)?;
        if let Some(runs) = list["items"].as_array_mut() {
            self.details.fill_in(cx, self, runs).await;
        }
        let listed = list["items"].as_array().map_or(0, Vec::len) as u64;
        let end = list["offset"].as_u64().unwrap_or(0).saturating_add(listed);
        let next = (listed > 0 && Some(end) < list["total"].as_u64()).then(|| self.runs_from(end));
        Ok(Page { next, ..Page::read(reply, &list["items"], read_row)? })
    }

    async fn row(&self, cx: &Context, id: &str) -> Result<Option<Row>, Failure> {
        let reply = self.request(cx, Method::GET, &["actor-runs", id]).send().await?;
        if reply.status == 404 {
            return Ok(None);
        }
        let (reply, mut run) = data(reply)?;
        self.details.fill_in(cx, self, std::slice::from_mut(&mut run)).await;
        read_row(&run).ok_or_else(|| unexpected_reply(&reply)).map(Some)
    }
}
