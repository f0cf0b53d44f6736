//! `alertmanager`: what is firing in Prometheus's Alertmanager or in Grafana, as incidents.
//!
//! An incident's start and end each raise `alertmanager.alert_updated`.

mod alert;
mod api;
mod tracker;

use perch_connector::http::host_of;
use perch_connector::text::counted;
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Offer, Proposal, Remark,
    Secret, Warning, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::api::Api;
use self::tracker::{Reading, Tracker};
use crate::digest::hash32;
use crate::service::{self, offer, proposal, segments};

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// Of Alertmanager or Grafana, as it opens in your browser.
    #[schemars(with = "form::Address", extend("perch" = {"placeholder": "https://grafana.example.org/"}))]
    base_url: Url,
    /// # Token
    /// Grafana needs the token of a service account that is a Viewer. Alertmanager needs none, unless
    /// it is behind a login.
    #[schemars(with = "Option<form::Password>")]
    token: Option<Secret>,
    /// # Only alerts with these labels
    /// Leave it empty for all.
    #[schemars(extend("perch" = {"placeholder": "team=\"shop\", severity=~\"critical|warning\""}))]
    filter: Option<String>,
    /// # User name
    /// With it, the token is sent as this user's password.
    #[schemars(extend("perch" = {"advanced": true}))]
    user: Option<String>,
}

pub struct Alertmanager {
    api: Api,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the address and the filter.
    scope: u32,
    is_grafana: bool,
    tracker: Tracker,
}

impl Connector for Alertmanager {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "alertmanager",
        name: "Alertmanager",
        description: "What is firing in Prometheus or Grafana, until it is resolved.",
        icon: "M12 3c1 4 5 5.5 5 10a5 5 0 0 1-10 0c0-2 1-3 2-4c.5 1.5 1 2 2 2c0-3 0-5 1-8zM8 21h8",
        interval: 30,
    };

    fn new(Settings { base_url, token, filter, user }: Settings) -> Result<Self, Failure> {
        let credential = token.map(|token| service::login(&base_url, user.as_deref(), &token));
        let api = Api::new(service::root(base_url)?, credential.transpose()?, filter.as_deref())?;
        Ok(Self { api })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let is_first = saved.is_none();
        let mut cursor = saved.unwrap_or_default();
        let scope = hash32(&format!("{} {:?}", self.api.root, self.api.matchers));
        let has_new_scope = std::mem::replace(&mut cursor.scope, scope) != scope;
        cursor.is_grafana &= !has_new_scope;
        let (listing, is_grafana) = self.api.alerts(cx, cursor.is_grafana).await?;
        cursor.is_grafana = is_grafana;
        // Asked second, so that a restart between the two requests cannot pass unnoticed.
        let has_work = !listing.alerts.is_empty() || !cursor.tracker.is_empty();
        let started = if has_work { self.api.started(cx, is_grafana).await? } else { None };

        let link = self.api.page(is_grafana);
        let reading = Reading { listing: &listing, started, link: &link, is_first, has_new_scope };
        let (items, incidents) = cursor.tracker.update(&reading);
        let firing = listing.alerts.iter().filter(|alert| !alert.is_silenced).count();
        let text = match (firing, incidents.len()) {
            (0, 0) if self.api.matchers.is_empty() => "Nothing is firing.".to_owned(),
            (0, 0) => "Nothing that matches the filter is firing.".to_owned(),
            (0, open) => format!("{} not known to be over.", counted(open, "incident")),
            (firing, _) => format!("{} firing.", counted(firing, "alert")),
        };
        let warning = listing.lacks_some.then(|| Warning {
            message: "An alert cannot be read, and is left out.".into(),
            field: None,
        });
        Ok(Batch {
            remark: Some(Remark::new(text, !incidents.is_empty())),
            incidents: Some(incidents),
            warning,
            title: Some(host_of(&self.api.root)),
            ..Batch::new(items, cursor)
        })
    }

    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let Some(url) = lead.url() else { return Vec::new() };
        let is_one = lead.shows(&["<title>alertmanager", "<title>grafana", "grafanabootdata"]);
        let found =
            || proposal(&host_of(url), json!({"base_url": api::root_of(url)})).filter(|_| is_one);
        offer("Tell me what is firing", Fit::Certain, Self::recognise(url).or_else(found))
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        let host = url.host_str()?;
        let is_named = ["alertmanager.", "grafana."].iter().any(|name| host.starts_with(name));
        let fits = is_named && segments(url).is_empty()
            || url.port() == Some(9093)
            || host.ends_with(".grafana.net")
            || url.path().ends_with("/api/v2/alerts")
            || url.path().ends_with("/alerting/list")
            || url.fragment().is_some_and(|fragment| fragment.starts_with("/alerts"));
        proposal(host, json!({"base_url": api::root_of(url)})).filter(|_| fits)
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({
            "status": "firing", "name": "DiskAlmostFull", "severity": "critical", "count": 1,
            "summary": "The disk of db1 is almost full", "labels": {"instance": "db1"},
            "runbook": "https://wiki.example.org/disks", "url": "https://alerts.example.org/",
        });
        let sample = EventSample::new(tracker::EVENT, "An alert fires or is resolved", facts);
        vec![sample.with_message("The disk of db1 is almost full", "Critical.")]
    }
}
