//! Reads the page's summary and its lists.

use perch_connector::http::{Reply, append_path, host_of};
use perch_connector::{Context, Failure};
use serde_json::Value;

use super::Statuspage;
use super::report::{Kind, Report};
use crate::lenient_json::LenientJson;
use crate::service::unexpected_reply;

#[derive(Default)]
pub struct Listing {
    pub reports: Vec<Report>,
    pub has_maintenances: bool,
    /// What could not be read.
    pub gap: Option<&'static str>,
}

impl Statuspage {
    async fn get(&self, cx: &Context, file: &str) -> Result<Reply, Failure> {
        let request = cx.http.get(append_path(&self.root, ["api", "v2", file]));
        self.credential.iter().fold(request, |request, key| request.credential(key)).send().await
    }

    pub(super) async fn summary(&self, cx: &Context) -> Result<Value, Failure> {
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
    pub(super) async fn reports(&self, cx: &Context, summary: &Value) -> Result<Listing, Failure> {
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
