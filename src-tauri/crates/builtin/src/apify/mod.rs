//! `apify`: actor runs on Apify. Reports each run that finishes, and starts, follows and aborts
//! runs for a watch, whose data is the run's dataset.

use std::sync::Arc;

use perch_connector::http::{
    Credential, Method, REPLY_LIMIT, Reply, Request, Validators, append_path,
};
use perch_connector::runs::{Abilities, Outcome, Reading, RunSupport, Runs, Start, Starting};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Proposal, Secret, Time, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::listing::{Cursor, List, ListPoller, Page, Row};
use crate::run_report::{RunReport, failed};
use crate::service::{
    self, proposal, refused, segment_after, segments, text, time, unexpected_reply,
};

const RUNS_PER_PAGE: u64 = 100;
const ITEMS_PER_PAGE: u64 = 1000;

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

/// An actor as the API spells it, from `owner/name`, an id, or its page in the store or console.
fn actor_id(target: &str) -> String {
    let Ok(page) = Url::parse(target) else { return target.replace('/', "~") };
    segment_after(&page, &["actors", "acts"])
        .unwrap_or_else(|| segments(&page).into_iter().take(2).collect::<Vec<_>>().join("~"))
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
        name: &format!("Actor {}", text(&run["actId"]).unwrap_or("run")),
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

    /// Every item of a dataset. If they exceed the reply limit, the first ones and a note that it
    /// was cut.
    async fn dataset(&self, cx: &Context, id: &str) -> Result<Value, Failure> {
        let mut items = Vec::new();
        let mut size = 0;
        for offset in (0..).map(|page| page * ITEMS_PER_PAGE) {
            let request = self.request(cx, Method::GET, &["datasets", id, "items"]);
            let request = request.query("offset", &offset.to_string());
            let reply = request.query("limit", &ITEMS_PER_PAGE.to_string()).send().await?;
            // Datasets expire, and that does not undo the run's success.
            if reply.status == 404 && offset == 0 {
                return Ok(Value::Null);
            }
            let reply = reply.ok("base_url", "token")?;
            let page: Vec<Value> = reply.json()?;
            let total =
                reply.header("x-apify-pagination-total").and_then(|n| n.parse::<u64>().ok());
            size += reply.body.len();
            if size > REPLY_LIMIT {
                return Ok(json!({"cut": true, "total": total, "datasetId": id, "items": items}));
            }
            // A page can be short before the end, and the total lags behind the last writes.
            let is_full = page.len() as u64 >= ITEMS_PER_PAGE;
            items.extend(page);
            if !is_full && total.is_none_or(|total| offset + ITEMS_PER_PAGE >= total) {
                break;
            }
        }
        Ok(items.into())
    }
}

/// The `data` of a good reply.
fn data(reply: Reply) -> Result<(Reply, Value), Failure> {
    if reply.status == 402 {
        let why = "The Apify account has reached its usage limit. Raise the limit, or add credit.";
        return Err(refused(&reply, why.to_owned()));
    }
    let reply = reply.ok("base_url", "token")?;
    let data = reply.json::<Value>()?.get_mut("data").map(Value::take);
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
        let (reply, list) = data(cx.http.get(url).credential(&self.credential).send().await?)?;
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
        let (reply, run) = data(reply)?;
        read_row(&run).ok_or_else(|| unexpected_reply(&reply)).map(Some)
    }
}

#[async_trait::async_trait]
impl Runs for Api {
    fn abilities(&self) -> Abilities {
        Abilities { start: Starting::Once, cancel: true }
    }

    fn locate(&self, url: &Url) -> Option<String> {
        let is_ours = is_cloud(url) || url.origin() == self.root.origin();
        segment_after(url, &["runs", "actor-runs"]).filter(|_| is_ours)
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        let reply = self.request(cx, Method::GET, &["actor-runs", id]).send().await?;
        if reply.status == 404 {
            return Err(refused(&reply, format!("Apify has no run {id}. Check the id.")));
        }
        let (reply, run) = data(reply)?;
        let status = text(&run["status"]).ok_or_else(|| unexpected_reply(&reply))?;
        let reason = text(&run["statusMessage"]).map(|reason| reply.quote(reason, 2000));
        let exit = || Some(format!("exit code {}", run["exitCode"].as_i64()?));
        let mut outcome = outcome(status, reason.or_else(exit));
        if let (Outcome::Completed(data), Some(id)) = (&mut outcome, text(&run["defaultDatasetId"]))
        {
            *data = self.dataset(cx, id).await?;
        }
        Ok(Reading { url: Some(web_page(id)), ..Reading::new(status, outcome) })
    }

    async fn start(&self, cx: &Context, start: Start<'_>) -> Result<String, Failure> {
        let request = self.request(cx, Method::POST, &["actors", &actor_id(start.target), "runs"]);
        let input = if start.input.is_null() { &json!({}) } else { start.input };
        let reply = request.json(input).send().await?;
        if matches!(reply.status.as_u16(), 400 | 404)
            && let Some(error) =
                text(&reply.json::<Value>().unwrap_or_default()["error"]["message"])
        {
            let actor = start.target;
            let error = reply.quote(error, 300);
            let why =
                format!("Apify did not start {actor} ({error}). Check the actor and its input.");
            return Err(refused(&reply, why));
        }
        let (reply, run) = data(reply)?;
        service::id(&run["id"]).ok_or_else(|| unexpected_reply(&reply))
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        data(self.request(cx, Method::POST, &["actor-runs", id, "abort"]).send().await?).map(drop)
    }

    async fn targets(&self, cx: &Context) -> Result<Vec<String>, Failure> {
        let (_, list) = data(self.request(cx, Method::GET, &["actors"]).send().await?)?;
        let name = |actor: &Value| {
            Some(format!("{}/{}", text(&actor["username"])?, text(&actor["name"])?))
        };
        Ok(list["items"].as_array().into_iter().flatten().filter_map(name).collect())
    }
}
