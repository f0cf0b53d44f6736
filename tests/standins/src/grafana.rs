//! The Alertmanager within Grafana, behind a service account's token.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::{Request, Response, Server, locked};

#[derive(Clone)]
pub struct Grafana {
    server: Server,
    state: Arc<Mutex<State>>,
}

struct State {
    token: &'static str,
    alerts: Vec<Value>,
    fired: u64,
}

impl Grafana {
    pub const TOKEN: &str = "glsa_0123456789abcdefghijklmnopqrstuv_01234567";

    pub async fn start() -> Self {
        let state =
            Arc::new(Mutex::new(State { token: Self::TOKEN, alerts: Vec::new(), fired: 0 }));
        let served = state.clone();
        Self { server: Server::start(move |request| locked(&served).answer(request)).await, state }
    }

    pub fn revoke(&self) {
        locked(&self.state).token = "other";
    }

    /// Each call is another instance of the rule.
    pub fn fire(&self, name: &str, summary: &str) {
        let mut state = locked(&self.state);
        state.fired += 1;
        let alert = json!({
            "fingerprint": format!("{:016x}", state.fired),
            "labels": {
                "alertname": name, "severity": "critical", "grafana_folder": "Shop",
                "instance": format!("web{}", state.fired), "__alert_rule_uid__": "a1",
            },
            "annotations": {"summary": summary, "__value_string__": "[ var='A' value=1 ]"},
            "startsAt": self.now(), "updatedAt": self.now(), "endsAt": self.now() + chrono::TimeDelta::minutes(4),
            "generatorURL": format!("{}/alerting/grafana/a1/view", self.url()),
            "receivers": [{"name": "default"}],
            "status": {"state": "active", "silencedBy": [], "inhibitedBy": []},
        });
        state.alerts.push(alert);
    }

    /// Changes the list of those that fire. One that ends simply leaves it.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Vec<Value>) -> T) -> T {
        change(&mut locked(&self.state).alerts)
    }
}

impl State {
    fn answer(&self, request: &Request) -> Response {
        let error = |status, message| Response::json(status, &json!({"message": message}));
        match request.path() {
            _ if request.header("authorization") != Some(&format!("Bearer {}", self.token)) => {
                error(401, "Invalid API key")
            }
            "/api/alertmanager/grafana/api/v2/alerts" => Response::json(200, &json!(self.alerts)),
            "/api/alertmanager/grafana/api/v2/status" => error(403, "Permissions needed"),
            _ => error(404, "Not found"),
        }
    }
}

impl Deref for Grafana {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
