//! An Atlassian Statuspage, or incident.io's imitation of one.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::{Request, Response, Server, locked};

const HOME: &str = r#"<!DOCTYPE html><html><head><title>Acme Status</title>
<link rel="alternate" type="application/atom+xml" href="/history.atom"></head>
<body><h1>Acme Status</h1><a href="https://www.atlassian.com/software/statuspage">Powered by Atlassian Statuspage</a></body></html>"#;
const HISTORY: &str = r#"<feed xmlns="http://www.w3.org/2005/Atom"><title>Acme Status - Incident History</title></feed>"#;

/// It has the components `api` and `web` in the group Europe, and `mail`.
#[derive(Clone)]
pub struct StatusPage {
    server: Server,
    page: Arc<Mutex<Page>>,
}

#[derive(Default)]
struct Page {
    key: Option<&'static str>,
    is_incident_io: bool,
    components: Vec<Value>,
    /// Incidents and maintenances, newest first.
    reports: Vec<Value>,
    issued_ids: u32,
}

impl StatusPage {
    pub const KEY: &str = "a-pr1vate-pages-key";

    pub async fn start() -> Self {
        let component = |id, name, group: Option<&str>| json!({"id": id, "name": name, "status": "operational", "group": id == "eu", "group_id": group});
        let components = vec![
            component("eu", "Europe", None),
            component("api", "API", Some("eu")),
            component("web", "Website", Some("eu")),
            component("mail", "Mail", None),
        ];
        let page = Arc::new(Mutex::new(Page { components, ..Page::default() }));
        let served = page.clone();
        Self { server: Server::start(move |request| locked(&served).answer(request)).await, page }
    }

    pub fn require_key(&self, key: &'static str) {
        locked(&self.page).key = Some(key);
    }

    /// Its summary then has no lists of incidents, and it has no list of maintenances.
    pub fn move_to_incident_io(&self) {
        locked(&self.page).is_incident_io = true;
    }

    pub fn set_component(&self, id: &str, status: &str) {
        let components = &mut locked(&self.page).components;
        components
            .iter_mut()
            .filter(|one| one["id"] == id)
            .for_each(|one| one["status"] = status.into());
    }

    /// An incident, or with the status `scheduled` a maintenance. Returns its id.
    pub fn open(&self, name: &str, status: &str, components: &[&str]) -> String {
        let mut page = locked(&self.page);
        let id = page.new_id();
        let named: Vec<_> = page
            .components
            .iter()
            .filter(|one| components.iter().any(|id| one["id"] == *id))
            .collect();
        let mut report = json!({
            "id": id, "name": name, "impact": "major", "created_at": self.now(), "started_at": self.now(),
            "components": named, "incident_updates": [],
        });
        if status == "scheduled" {
            report["scheduled_for"] = json!(self.now() + TimeDelta::days(1));
            report["scheduled_until"] = json!(self.now() + TimeDelta::hours(26));
        }
        page.reports.insert(0, report);
        drop(page);
        self.update(&id, status, "We are on it.");
        id
    }

    pub fn update(&self, id: &str, status: &str, body: &str) {
        let mut page = locked(&self.page);
        let update = json!({"id": page.new_id(), "status": status, "body": body, "created_at": self.now(), "display_at": null});
        let report = page.reports.iter_mut().find(|one| one["id"] == id).expect("a known report");
        report["status"] = status.into();
        report["updated_at"] = json!(self.now());
        report["incident_updates"].as_array_mut().expect("a list").insert(0, update);
    }
}

impl Page {
    fn new_id(&mut self) -> String {
        self.issued_ids += 1;
        format!("x{:011}", self.issued_ids)
    }

    fn answer(&self, request: &Request) -> Response {
        if self
            .key
            .is_some_and(|key| request.header("authorization") != Some(&format!("OAuth {key}")))
        {
            return Response::json(401, &json!({"error": "Could not authenticate"}));
        }
        let list = |is_maintenance: bool, with_ended: bool| -> Vec<_> {
            let has_ended = |one: &Value| {
                ["resolved", "postmortem", "completed"].iter().any(|end| one["status"] == *end)
            };
            let fits = |one: &&Value| {
                one.get("scheduled_for").is_some() == is_maintenance
                    && (with_ended || !has_ended(one))
            };
            self.reports.iter().filter(fits).take(50).collect()
        };
        let id = if self.is_incident_io { "01JACME0000000000000000000" } else { "acme00000001" };
        let mut body = json!({"page": {"id": id, "name": "Acme"}});
        match request.path() {
            "/" => return Response::html(HOME),
            "/history.atom" => return Response::ok("application/atom+xml", HISTORY),
            "/api/v2/summary.json" => {
                body["status"] =
                    json!({"indicator": "none", "description": "All Systems Operational"});
                body["components"] = json!(self.components);
                if !self.is_incident_io {
                    body["incidents"] = json!(list(false, false));
                    body["scheduled_maintenances"] = json!(list(true, false));
                }
            }
            "/api/v2/incidents.json" => body["incidents"] = json!(list(false, true)),
            "/api/v2/scheduled-maintenances.json" if !self.is_incident_io => {
                body["scheduled_maintenances"] = json!(list(true, true));
            }
            _ => return Response::status(404),
        }
        Response::json(200, &body)
    }
}

impl Deref for StatusPage {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
