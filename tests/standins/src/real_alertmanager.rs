//! Debian's Alertmanager, with no receiver and no cluster.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::Program;

const JSON: &[&str] = &["Content-Type: application/json"];

pub struct RealAlertmanager(Program);

impl RealAlertmanager {
    /// `None` when `make test` could not install it.
    pub async fn start() -> Option<Self> {
        let program = Program::find("/usr/bin/prometheus-alertmanager")?;
        let config = "route: {receiver: none}\nreceivers: [{name: none}]\n";
        std::fs::write(program.folder().join("config.yml"), config).expect("a writable folder");
        let mut server = Self(program);
        server.restart().await;
        Some(server)
    }

    /// It forgets all alerts, as they are held in memory.
    pub async fn restart(&mut self) {
        let arguments = format!(
            "--config.file=config.yml --storage.path=data --cluster.listen-address= --web.listen-address=127.0.0.1:{}",
            self.0.port
        );
        self.0.start(self.0.command(&arguments), "GET /api/v2/status").await;
    }

    pub fn url(&self) -> String {
        self.0.url()
    }

    /// Each has `labels`, and perhaps `annotations`. They fire for five minutes.
    pub async fn fire(&self, alerts: &[Value]) {
        self.0.call("POST /api/v2/alerts", JSON, &json!(alerts).to_string()).await;
    }

    pub async fn resolve(&self, alerts: &[Value]) {
        let ended = |alert: &Value| json!({"labels": alert["labels"], "endsAt": Utc::now()});
        self.fire(&alerts.iter().map(ended).collect::<Vec<_>>()).await;
    }

    pub async fn silence(&self, name: &str) {
        let silence = json!({
            "matchers": [{"name": "alertname", "value": name, "isRegex": false}],
            "startsAt": Utc::now(), "endsAt": Utc::now() + TimeDelta::hours(1),
            "createdBy": "test", "comment": "Known",
        });
        self.0.call("POST /api/v2/silences", JSON, &silence.to_string()).await;
    }
}
