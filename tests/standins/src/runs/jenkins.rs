//! Jenkins, under a path prefix, with folders and a queue.

use std::ops::Deref;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::TimeDelta;
use serde_json::{Value, json};

use super::RunService;
use super::run_store::{Dialect, Run, RunStore};
use crate::{Request, Response};

/// The server's own idea of its address, which no client can reach.
const CONFIGURED_ROOT: &str = "http://jenkins.invalid";
/// A crumb is valid only with the session that it was issued to.
const CRUMB: &str = "5c0ffee0crumb";
const SESSION: &str = "JSESSIONID.1a2b=node0session";

/// A build's id is `JOB#NUMBER`. Its status is `queued`, `cancelled` (in the queue), `building`,
/// a result, or `building:RESULT` for a result that is set too early.
///
/// A job whose name ends in `-params` takes parameters, and no other does.
#[derive(Clone)]
pub struct Jenkins(RunService);

impl Jenkins {
    pub const USER: &str = "maria";
    pub const TOKEN: &str = "11standin0123456789abcdef01234567";
    /// The user's own password, which works in place of the token.
    pub const PASSWORD: &str = "marias-password";

    pub async fn start() -> Self {
        let dialect = Dialect {
            token: Self::TOKEN,
            id: |run, _| format!("{}#{}", run.target, run.number),
            queued: "queued",
            running: "building",
            succeeded: "SUCCESS",
            failed: "FAILURE",
            ended: &["UNSTABLE", "ABORTED", "NOT_BUILT", "cancelled"],
        };
        Self(
            RunService::start(dialect, |store, request| {
                answer(store, request).with("x-jenkins", "2.516")
            })
            .await,
        )
    }

    /// From now on anyone may read and build.
    pub fn open_to_everyone(&self) {
        self.change(|store| store.account.is_open = true);
    }

    pub fn base_url(&self) -> String {
        format!("{}/jenkins", self.url())
    }

    /// The build's page.
    pub fn run_url(&self, id: &str) -> String {
        format!("{}/job/{}/", self.base_url(), id.replace('/', "/job/").replace('#', "/"))
    }
}

impl Deref for Jenkins {
    type Target = RunService;

    fn deref(&self) -> &RunService {
        &self.0
    }
}

fn answer(store: &mut RunStore, request: &Request) -> Response {
    let basic = |secret: &str| {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{secret}", Jenkins::USER)))
    };
    let needs_crumb = match request.header("authorization") {
        Some(header) if header == basic(&store.token) => false,
        Some(header) if header == basic(Jenkins::PASSWORD) => true,
        Some(_) => return page(401).with("www-authenticate", "Basic realm=\"Jenkins\""),
        None if store.account.is_open => true,
        None => return page(403).with("x-you-are-authenticated-as", "anonymous"),
    };
    let has_crumb = request.header("jenkins-crumb") == Some(CRUMB)
        && request.header("cookie").is_some_and(|all| all.split("; ").any(|one| one == SESSION));
    if request.method == "POST" && needs_crumb && !has_crumb {
        return Response {
            status: 403,
            ..Response::html("No valid crumb was included in the request")
        };
    }
    let segments = request.segments();
    let path: Vec<_> = segments.iter().map(String::as_str).collect();
    let ["jenkins", rest @ ..] = &path[..] else { return page(404) };
    let mut names = Vec::new();
    let mut rest = rest;
    while let ["job", name, after @ ..] = rest {
        names.push(*name);
        rest = after;
    }
    let job = names.join("/");
    let found = match (request.method.as_str(), rest) {
        ("GET", ["crumbIssuer", "api", "json"]) => Some(
            Response::json(200, &json!({"crumb": CRUMB, "crumbRequestField": "Jenkins-Crumb"}))
                .with("set-cookie", format!("{SESSION}; Path=/jenkins; HttpOnly")),
        ),
        ("GET", ["api", "json"]) => describe_item(store, &job, request),
        ("GET", ["queue", "item", item, "api", "json"]) => queue_item(store, item, request),
        ("GET", [number, "api", "json"]) => {
            let run = store.find(&format!("{job}#{number}")).filter(|run| is_build(run));
            run.map(|run| Response::json(200, &build(store, run)))
        }
        ("POST", [verb @ ("build" | "buildWithParameters")]) if store.offers(&job) => {
            Some(start(store, &job, *verb != "build", request))
        }
        ("POST", ["queue", "cancelItem"]) => {
            let item = request.query("id").unwrap_or_default();
            let id = queued(store, &item).filter(|run| !is_build(run)).map(|run| run.id.clone());
            id.and_then(|id| store.stop(&id, "cancelled", request.at))
                .map(|_| Response::status(204))
        }
        ("POST", [number, "stop"]) => {
            let run = store.stop(&format!("{job}#{number}"), "ABORTED", request.at);
            run.map(|_| Response::redirect(302, CONFIGURED_ROOT))
        }
        _ => None,
    };
    found.unwrap_or_else(|| page(404))
}

fn start(store: &mut RunStore, job: &str, with_parameters: bool, request: &Request) -> Response {
    if with_parameters != job.ends_with("-params") {
        return page(400);
    }
    let pairs = url::form_urlencoded::parse(&request.body);
    let input = pairs.map(|(name, value)| (name.into_owned(), json!(value))).collect();
    store.start(Run { input: Value::Object(input), ..Run::of(job, request.at) });
    Response::redirect(201, &format!("{CONFIGURED_ROOT}/queue/item/{}/", store.runs.len()))
}

fn queued<'a>(store: &'a RunStore, item: &str) -> Option<&'a Run> {
    store.runs.get(item.parse::<usize>().ok()?.checked_sub(1)?)
}

fn queue_item(store: &RunStore, item: &str, request: &Request) -> Option<Response> {
    let is_remembered =
        |run: &&Run| run.began.is_none_or(|left| request.at - left < TimeDelta::minutes(5));
    let run = queued(store, item).filter(is_remembered)?;
    let executable = is_build(run).then(|| json!({"number": run.number, "url": CONFIGURED_ROOT}));
    let body = json!({"cancelled": run.status == "cancelled", "executable": executable});
    Some(Response::json(200, &body))
}

/// A job with its builds, or the root or a folder with its jobs.
fn describe_item(store: &RunStore, name: &str, request: &Request) -> Option<Response> {
    let jobs = store.known_targets();
    if !jobs.iter().any(|job| *job == name) {
        let folder = folder(&jobs, name);
        return (name.is_empty() || folder["jobs"] != json!([]))
            .then(|| Response::json(200, &folder));
    }
    let tree = request.query("tree").unwrap_or_default();
    let (list, most) =
        if tree.contains("allBuilds") { ("allBuilds", usize::MAX) } else { ("builds", 100) };
    let range = tree.strip_suffix('}').and_then(|tree| {
        let (start, end) = tree.rsplit_once('{')?.1.split_once(',')?;
        Some((start.parse().ok()?, end.parse::<usize>().ok()?))
    });
    let (start, end) = range.unwrap_or((0, most));
    let runs = store.runs.iter().rev().filter(|run| run.target == name && is_build(run));
    let builds: Vec<_> =
        runs.take(end.min(most)).skip(start).map(|run| build(store, run)).collect();
    Some(Response::json(200, &json!({"_class": "hudson.model.FreeStyleProject", list: builds})))
}

fn folder(jobs: &[&String], name: &str) -> Value {
    let prefix = if name.is_empty() { String::new() } else { format!("{name}/") };
    let mut inside: Vec<_> =
        jobs.iter().filter_map(|job| job.strip_prefix(&prefix)?.split('/').next()).collect();
    inside.dedup();
    let describe = |child| match format!("{prefix}{child}") {
        job if jobs.contains(&&job) => json!({"fullName": job, "buildable": true}),
        child => folder(jobs, &child),
    };
    let inside: Vec<_> = inside.into_iter().map(describe).collect();
    json!({"_class": "com.cloudbees.hudson.plugins.folder.Folder", "fullName": name, "jobs": inside})
}

fn is_build(run: &Run) -> bool {
    !matches!(&*run.status, "queued" | "cancelled")
}

fn build(store: &RunStore, run: &Run) -> Value {
    let building = run.status.starts_with("building");
    let result = if building { run.status.strip_prefix("building:") } else { Some(&*run.status) };
    json!({
        "number": run.number, "result": result, "building": building, "inProgress": building,
        "queueId": store.runs.iter().position(|other| other.id == run.id).map(|place| place + 1),
        "timestamp": run.created.timestamp_millis(), "url": CONFIGURED_ROOT,
        "duration": run.finished.map_or(0, |end| (end - run.created).num_milliseconds()),
        "fullDisplayName": format!("{} #{}", run.target.replace('/', " » "), run.number),
        "actions": [{}, {"causes": [
            {"userId": Jenkins::USER, "userName": "Maria", "shortDescription": "Started by user Maria"},
        ]}],
    })
}

fn page(status: u16) -> Response {
    Response { status, ..Response::html("<html><body>Jenkins</body></html>") }
}
