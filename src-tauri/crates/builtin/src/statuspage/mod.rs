//! `statuspage`: a service's own word on whether it is down, from Atlassian Statuspage or incident.io.
//!
//! Each update is delivered once, with the event `statuspage.incident_updated` or
//! `statuspage.maintenance_updated`.

mod api;
mod components;
mod report;
mod tracker;

use perch_connector::http::{Credential, host_of};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Offer, Preset, Proposal,
    Remark, Secret, Warning, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use self::components::Components;
use self::report::Site;
use self::tracker::{Cursor, Snapshot};
use crate::digest::hash32;
use crate::service::{offer, proposal, segments, text, with_path};

/// Well-known pages, by name and host.
const KNOWN: &[(&str, &str)] = &[
    ("GitHub", "www.githubstatus.com"),
    ("Cloudflare", "www.cloudflarestatus.com"),
    ("Discord", "discordstatus.com"),
    ("Dropbox", "status.dropbox.com"),
    ("npm", "status.npmjs.org"),
];
/// The first segments of a page's own paths.
const SECTIONS: &[&str] = &["api", "incidents", "history", "history.atom", "history.rss", "uptime"];

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// The status page, as it opens in your browser.
    #[schemars(with = "form::Address", extend("perch" = {"placeholder": "https://status.example.org/"}))]
    url: Url,
    /// # Components
    /// Leave it empty for all. An incident that names no component always counts.
    #[serde(default)]
    #[schemars(extend("perch" = {"pick": "Choose from the page"}))]
    components: Vec<String>,
    /// # API key
    /// Only a private page needs one.
    #[schemars(with = "Option<form::Password>", extend("perch" = {"advanced": true}))]
    token: Option<Secret>,
}

pub struct Statuspage {
    root: Url,
    chosen: Vec<String>,
    credential: Option<Credential>,
}

impl Connector for Statuspage {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "statuspage",
        name: "Status page",
        description: "Is it them or me? Incidents and maintenance from a service's own status page.",
        icon: "M4 5h16v14H4zM4 9h16M8 14.5l2 2l4-4",
        interval: 120,
    };

    fn new(Settings { url, components, token }: Settings) -> Result<Self, Failure> {
        let key = token.map(|key| Secret::new(format!("OAuth {}", key.expose())));
        let credential = key.map(|key| Credential::header(&url, "authorization", &key));
        Ok(Self { root: root_of(&url), chosen: components, credential: credential.transpose()? })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let summary = self.summary(cx).await?;
        let name =
            text(&summary["page"]["name"]).map_or_else(|| host_of(&self.root), str::to_owned);
        let site = Site { name: &name, root: &self.root };
        let components = Components::read(&summary, &self.chosen)?;
        let listing = self.reports(cx, &summary).await?;
        let page = hash32(&summary["page"]["id"].to_string());
        let snapshot = Snapshot { page, site, components: &components, listing: &listing };
        let (items, cursor) = snapshot.compare(cx, saved);
        let incidents = cursor.open.clone();
        let remark = match incidents.first() {
            Some(incident) => Remark::new(&incident.title, true),
            None => Remark::new(format!("{name} reports no incident."), false),
        };
        let unreadable =
            listing.gap.map(|message| Warning { message: message.into(), field: None });
        Ok(Batch {
            incidents: Some(incidents),
            remark: Some(remark),
            warning: components.warning().or(unreadable),
            title: Some(name),
            ..Batch::new(items, cursor)
        })
    }

    async fn sample(&mut self, cx: &Context) -> Result<Value, Failure> {
        Ok(Components::read(&self.summary(cx).await?, &[])?.choices())
    }

    async fn offers(cx: &Context, lead: &Lead) -> Vec<Offer> {
        const LABEL: &str = "Tell me of its incidents";
        let Some(url) = lead.url() else { return Vec::new() };
        let page = Self { root: root_of(url), chosen: Vec::new(), credential: None };
        let may_be_one =
            lead.shows(&["statuspage", "incident.io"]) || url.as_str().contains("status");
        let is_feed = lead.reply().is_some_and(|reply| reply.content_type().contains("xml"));
        match lead.reply() {
            None => offer(LABEL, Fit::Certain, Self::recognise(url)),
            Some(_) if may_be_one && !is_feed => {
                let Ok(summary) = page.summary(cx).await else { return Vec::new() };
                let name = text(&summary["page"]["name"]).unwrap_or("Service");
                offer(
                    LABEL,
                    Fit::Certain,
                    proposal(&format!("{name} status"), json!({"url": page.root})),
                )
            }
            Some(_) => Vec::new(),
        }
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        let host = url.host_str()?;
        let known = KNOWN
            .iter()
            .find(|(_, known)| known.trim_start_matches("www.") == host.trim_start_matches("www."));
        let is_api = url.path().ends_with("/api/v2/summary.json")
            || url.path().ends_with("/api/v2/status.json");
        let is_feed = url.path().ends_with(".atom") || url.path().ends_with(".rss");
        let fits = is_api || !is_feed && (known.is_some() || host.ends_with(".statuspage.io"));
        proposal(known.map_or(host, |(name, _)| name), json!({"url": root_of(url)}))
            .filter(|_| fits)
    }

    fn presets() -> Vec<Preset> {
        let preset = |(name, host): &(&str, &str)| {
            let Proposal { name, settings } =
                proposal(name, json!({"url": format!("https://{host}/")}))?;
            Some(Preset { id: name.to_lowercase(), name, settings })
        };
        KNOWN.iter().filter_map(preset).collect()
    }

    fn events() -> Vec<EventSample> {
        report::samples()
    }
}

/// The page's own address, from any address within it.
fn root_of(url: &Url) -> Url {
    let mut parts = segments(url);
    parts.truncate(parts.iter().take_while(|part| !SECTIONS.contains(&part.as_str())).count());
    with_path(url, &parts)
}
