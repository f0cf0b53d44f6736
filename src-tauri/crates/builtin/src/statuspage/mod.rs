//! `statuspage`: a service's own word on whether it is down, from Atlassian Statuspage or incident.io.
//!
//! Each update is delivered once, with the event `statuspage.incident_updated` or
//! `statuspage.maintenance_updated`.

mod components;
mod report;

use std::collections::BTreeSet;

use perch_connector::http::{Credential, Reply, append_path, host_of};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Incident, Lead, Offer, Preset,
    Proposal, Remark, Secret, Warning, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use self::components::Components;
use self::report::{Kind, Report, Site};
use crate::digest::hash32;
use crate::lenient_json::LenientJson;
use crate::service::{offer, proposal, segments, text, unexpected_reply, with_path};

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

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the page's id. A page that moves to another vendor has all new ids.
    page: u32,
    /// Hashes of the ids of the updates that were listed.
    seen: BTreeSet<u32>,
    /// Whether `seen` covers the past maintenances.
    has_maintenances: bool,
    open: Vec<Incident>,
}

#[derive(Default)]
struct Listing {
    reports: Vec<Report>,
    has_maintenances: bool,
    /// What could not be read.
    gap: Option<&'static str>,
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
        let Listing { reports, has_maintenances, gap } = self.reports(cx, &summary).await?;
        let page = hash32(&summary["page"]["id"].to_string());
        let was_open = saved.as_ref().map(|saved| saved.open.clone()).unwrap_or_default();
        let saved = saved.filter(|saved| saved.page == page);

        let mut cursor = Cursor { page, has_maintenances, ..Cursor::default() };
        let mut items = Vec::new();
        let mut incidents = Vec::new();
        let mut open = Vec::new();
        for report in &reports {
            cursor.seen.extend(report.updates.iter().map(|update| hash32(&update.id)));
            if !components.concern(&report.components) {
                continue;
            }
            for update in &report.updates {
                let is_wanted = match &saved {
                    Some(saved) if saved.seen.contains(&hash32(&update.id)) => false,
                    Some(saved) if saved.has_maintenances || report.kind == Kind::Incident => true,
                    _ => !report.has_ended || update.at >= Some(cx.since),
                };
                items.extend(is_wanted.then(|| report.item(update, site).backlog(saved.is_none())));
            }
            if report.kind == Kind::Incident && !report.has_ended {
                incidents.push(report.incident(site));
                open.push(&report.components);
            }
        }
        items.sort_by_key(|item| item.message.timestamp);

        // A component in trouble is an incident of its own, unless one has already told of it.
        for component in components.troubled() {
            let key = component.key();
            let is_told =
                open.iter().any(|named| named.is_empty() || named.contains(&component.id));
            if !is_told || was_open.iter().any(|old| old.key == key) {
                incidents.push(Incident {
                    key,
                    title: format!("{name}: {}", component.name),
                    detail: format!("{}.", report::in_words(&component.status)),
                    url: Some(self.root.to_string()),
                    since: None,
                });
            }
        }
        for old in was_open {
            let is_over = reports.iter().any(|report| report.id == old.key && report.has_ended)
                || components.is_well(&old.key);
            let is_listed = reports.iter().any(|report| report.id == old.key);
            if is_over || incidents.iter().any(|open| open.key == old.key) {
                continue;
            } else if gap.is_some() && !is_listed {
                incidents.push(old);
            } else {
                items.push(report::unfollowed(old, cx.now()));
            }
        }
        if let Some(saved) =
            saved.filter(|saved| gap.is_some() || saved.has_maintenances && !has_maintenances)
        {
            cursor.seen.extend(saved.seen);
            cursor.has_maintenances |= saved.has_maintenances;
        }
        cursor.open.clone_from(&incidents);
        let remark = match incidents.first() {
            Some(incident) => Remark::new(&incident.title, true),
            None => Remark::new(format!("{name} reports no incident."), false),
        };
        let unreadable = gap.map(|message| Warning { message: message.into(), field: None });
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

impl Statuspage {
    async fn get(&self, cx: &Context, file: &str) -> Result<Reply, Failure> {
        let request = cx.http.get(append_path(&self.root, ["api", "v2", file]));
        self.credential.iter().fold(request, |request, key| request.credential(key)).send().await
    }

    async fn summary(&self, cx: &Context) -> Result<Value, Failure> {
        let reply = self.get(cx, "summary.json").await?;
        let is_a_page =
            reply.status.is_success() && reply.body.trim_ascii_start().starts_with(b"<");
        if is_a_page || reply.status == 404 {
            let why = format!(
                "{} is no Statuspage or incident.io page, or has moved. Check the address, or follow its feed with Feed.",
                host_of(&self.root)
            );
            return Err(Failure::remote(why).on("url").detail(reply.summary()));
        }
        let reply = reply.ok("url", "token")?;
        let summary: Value = reply.lenient_json()?;
        match summary["page"].is_object() && summary["status"].is_object() {
            true => Ok(summary),
            false => Err(unexpected_reply(&reply).on("url")),
        }
    }

    /// The summary drops what has ended, and never shows what came and went between two polls, so
    /// the lists of the past are read too.
    async fn reports(&self, cx: &Context, summary: &Value) -> Result<Listing, Failure> {
        let reply = self.get(cx, "incidents.json").await?.ok("url", "token")?;
        let past = reply.lenient_json::<Value>().unwrap_or_default();
        if !past["incidents"].is_array() {
            return Err(unexpected_reply(&reply));
        }
        let mut listing = Listing::default();
        listing.add([&past, summary].map(|list| &list["incidents"]), Kind::Incident);

        let reply = self.get(cx, "scheduled-maintenances.json").await?;
        let past = reply.lenient_json::<Value>().unwrap_or_default();
        let lists = [&past, summary].map(|list| &list["scheduled_maintenances"]);
        listing.has_maintenances = lists[0].is_array();
        // incident.io may lack this list.
        if !reply.status.is_success() && reply.status != 404 {
            listing.gap = Some("The page's list of maintenances cannot be read at present.");
        }
        listing.add(lists, Kind::Maintenance);
        Ok(listing)
    }
}

impl Listing {
    fn add(&mut self, lists: [&Value; 2], kind: Kind) {
        for row in lists.into_iter().filter_map(Value::as_array).flatten() {
            match Report::read(row, kind) {
                Some(report) if self.reports.iter().any(|other| other.id == report.id) => {}
                Some(report) => self.reports.push(report),
                None => self.gap = Some("An entry on the page cannot be read, and is left out."),
            }
        }
    }
}

/// The page's own address, from any address within it.
fn root_of(url: &Url) -> Url {
    let mut parts = segments(url);
    parts.truncate(parts.iter().take_while(|part| !SECTIONS.contains(&part.as_str())).count());
    with_path(url, &parts)
}
