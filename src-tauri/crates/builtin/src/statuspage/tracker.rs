//! Compares what the page lists with what was seen: which updates are new, and which incidents are open.

use std::collections::BTreeSet;

use perch_connector::{Context, Incident, Item};
use serde::{Deserialize, Serialize};

use super::api::Listing;
use super::components::Components;
use super::report::{self, Kind, Site};
use crate::digest::hash32;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the page's id. A page that moves to another vendor has all new ids.
    page: u32,
    /// Hashes of the ids of the updates that were listed.
    seen: BTreeSet<u32>,
    /// Whether `seen` covers the past maintenances.
    has_maintenances: bool,
    pub(super) open: Vec<Incident>,
}

/// The page as one poll found it.
pub struct Snapshot<'a> {
    pub page: u32,
    pub site: Site<'a>,
    pub components: &'a Components<'a>,
    pub listing: &'a Listing,
}

impl Snapshot<'_> {
    pub fn compare(&self, cx: &Context, saved: Option<Cursor>) -> (Vec<Item>, Cursor) {
        let Listing { reports, has_maintenances, gap } = self.listing;
        let was_open = saved.as_ref().map(|saved| saved.open.clone()).unwrap_or_default();
        let saved = saved.filter(|saved| saved.page == self.page);
        let mut items = self.new_updates(cx, saved.as_ref());
        let mut open = self.open_incidents(&was_open);
        for old in was_open {
            let is_over = reports.iter().any(|report| report.id == old.key && report.has_ended)
                || self.components.is_well(&old.key);
            let is_listed = reports.iter().any(|report| report.id == old.key);
            if is_over || open.iter().any(|open| open.key == old.key) {
                continue;
            } else if gap.is_some() && !is_listed {
                open.push(old);
            } else {
                items.push(report::unfollowed(old, cx.now()));
            }
        }

        let updates = reports.iter().flat_map(|report| &report.updates);
        let seen = updates.map(|update| hash32(&update.id)).collect();
        let mut cursor =
            Cursor { page: self.page, seen, has_maintenances: *has_maintenances, open };
        if let Some(saved) =
            saved.filter(|saved| gap.is_some() || saved.has_maintenances && !has_maintenances)
        {
            cursor.seen.extend(saved.seen);
            cursor.has_maintenances |= saved.has_maintenances;
        }
        (items, cursor)
    }

    fn followed(&self) -> impl Iterator<Item = &report::Report> {
        self.listing.reports.iter().filter(|report| self.components.concern(&report.components))
    }

    fn new_updates(&self, cx: &Context, saved: Option<&Cursor>) -> Vec<Item> {
        let mut items = Vec::new();
        for report in self.followed() {
            for update in &report.updates {
                let is_wanted = match saved {
                    Some(saved) if saved.seen.contains(&hash32(&update.id)) => false,
                    Some(saved) if saved.has_maintenances || report.kind == Kind::Incident => true,
                    _ => !report.has_ended || update.at >= Some(cx.since),
                };
                if is_wanted {
                    items.push(report.item(update, self.site).backlog(saved.is_none()));
                }
            }
        }
        items.sort_by_key(|item| item.message.timestamp);
        items
    }

    fn open_incidents(&self, was_open: &[Incident]) -> Vec<Incident> {
        let is_open = |report: &&report::Report| report.kind == Kind::Incident && !report.has_ended;
        let open: Vec<_> = self.followed().filter(is_open).collect();
        let mut incidents: Vec<_> = open.iter().map(|report| report.incident(self.site)).collect();
        // A component in trouble is an incident of its own, unless one has already told of it.
        for component in self.components.troubled() {
            let key = component.key();
            let mut named = open.iter().map(|report| &report.components);
            let is_told = named.any(|named| named.is_empty() || named.contains(&component.id));
            if !is_told || was_open.iter().any(|old| old.key == key) {
                incidents.push(Incident {
                    key,
                    title: format!("{}: {}", self.site.name, component.name),
                    detail: format!("{}.", report::in_words(&component.status)),
                    url: Some(self.site.root.to_string()),
                    since: None,
                });
            }
        }
        incidents
    }
}
