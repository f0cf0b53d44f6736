//! Turns each list of firing alerts into incidents.
//!
//! An alert is usually an incident of its own. In a storm, those of one name share one, and the rest
//! another. None joins an incident that began with milder ones. An alert stays in its incident until
//! it ends, and the incident lasts while any of its alerts does.

use std::collections::{BTreeMap, HashMap};

use chrono::TimeDelta;
use perch_connector::{Classification, Event, Incident, Item, Message, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::alert::{self, Alert};
use super::api::Listing;

pub const EVENT: &str = "alertmanager.alert_updated";
/// How many incidents one poll may open. Each is a notification that stays on screen.
const BURST: usize = 5;
/// With this many open, further alerts share one.
const MAX_OPEN: usize = 30;
/// A restarted server lists nothing until the senders repeat themselves, which takes up to this.
const GRACE: TimeDelta = TimeDelta::minutes(5);

pub struct Reading<'a> {
    pub listing: &'a Listing,
    /// When the server started, if it says.
    pub started: Option<Time>,
    /// The page that lists the alerts.
    pub link: &'a Url,
    pub is_first: bool,
    /// The address or the filter has changed, so a missing alert may still be firing.
    pub has_new_scope: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracker {
    /// Numbers the incidents, and the messages about alerts that join one.
    count: u32,
    open: Vec<Open>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Open {
    incident: Incident,
    facts: Value,
    /// Which new alerts join it.
    takes: Takes,
    /// Of the worst alert that it began with.
    rank: u8,
    /// By fingerprint, each with the start of the server that last listed it, in milliseconds.
    alerts: BTreeMap<String, Option<i64>>,
    /// When a server that does not say when it started listed nothing at all. It is kept until
    /// the alerts are back.
    empty_since: Option<Time>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
enum Takes {
    #[default]
    None,
    Named(String),
    Overflow,
}

impl Tracker {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// The messages for what began and ended, and all that is open.
    pub fn update(&mut self, reading: &Reading) -> (Vec<Item>, Vec<Incident>) {
        let alerts = &reading.listing.alerts;
        let listed: HashMap<_, _> =
            alerts.iter().map(|alert| (&*alert.fingerprint, alert)).collect();
        let mut unplaced = listed.clone();
        for open in &mut self.open {
            open.drop_ended(&listed, reading);
            unplaced.retain(|fingerprint, _| !open.alerts.contains_key(*fingerprint));
        }
        // One that is silenced from the start needs nobody, until its silence ends.
        let mut new: Vec<_> = unplaced.into_values().filter(|alert| !alert.is_silenced).collect();
        new.sort_by_key(|alert| (alert.rank(), &alert.name, &alert.fingerprint));
        self.join_namesakes(&mut new, reading);
        let ended = self.open.extract_if(.., |open| open.alerts.is_empty());
        let mut items: Vec<_> = ended.map(|open| open.end_item(reading)).collect();
        let lasting = self.open.len();
        let joined = self.place(new, reading);

        for (place, open) in self.open.iter_mut().enumerate() {
            let mut members: Vec<_> =
                open.alerts.keys().filter_map(|key| listed.get(&**key).copied()).collect();
            members.sort_by_key(|alert| alert.rank());
            open.describe(&members, reading);
            if place >= lasting {
                let item =
                    open.item("firing", open.incident.title.clone(), alert::text_of(&members));
                items.push(item.backlog(reading.is_first));
            }
        }
        items.extend(joined);
        (items, self.open.iter().map(|open| open.incident.clone()).collect())
    }

    fn join_namesakes(&mut self, new: &mut Vec<&Alert>, reading: &Reading) {
        for open in &mut self.open {
            let fits = |alert: &mut &Alert| {
                matches!(&open.takes, Takes::Named(name) if *name == alert.name)
                    && alert.rank() >= open.rank
            };
            let joining: Vec<_> = new.extract_if(.., fits).collect();
            open.add(&joining, reading);
        }
    }

    /// `new` has the worst first. Returns a message if some join the overflow, whose title does not
    /// name them.
    fn place(&mut self, mut new: Vec<&Alert>, reading: &Reading) -> Option<Item> {
        // The first sync notifies of nothing.
        let burst = if reading.is_first { MAX_OPEN } else { BURST };
        let mut room = burst.min(MAX_OPEN.saturating_sub(self.open.len()));
        while let Some(&worst) = new.first() {
            let namesakes = new.iter().filter(|alert| alert.name == worst.name).count();
            let (takes, taken) = if new.len() <= room || room > 1 && namesakes == 1 {
                (Takes::None, vec![new.remove(0)])
            } else if room > 1 || room == 1 && namesakes == new.len() {
                let namesakes = new.extract_if(.., |alert| alert.name == worst.name).collect();
                (Takes::Named(worst.name.clone()), namesakes)
            } else if let Some(item) = self.join_overflow(&new, reading) {
                return Some(item);
            } else {
                (Takes::Overflow, std::mem::take(&mut new))
            };
            room = room.saturating_sub(1);
            self.open_with(takes, &taken, reading);
        }
        None
    }

    fn join_overflow(&mut self, alerts: &[&Alert], reading: &Reading) -> Option<Item> {
        let rank = alerts.first()?.rank();
        let fits = |open: &&mut Open| open.takes == Takes::Overflow && rank >= open.rank;
        let open = self.open.iter_mut().find(fits)?;
        open.add(alerts, reading);
        open.describe(alerts, reading);
        self.count += 1;
        let mut item = open.item("firing", alert::title(alerts), alert::text_of(alerts));
        item.message.source += &format!(":{}", self.count);
        Some(item)
    }

    fn open_with(&mut self, takes: Takes, alerts: &[&Alert], reading: &Reading) {
        self.count += 1;
        let since = alerts.iter().filter_map(|alert| alert.started).min();
        let first = alerts.first().map_or("", |alert| &alert.fingerprint);
        let incident =
            Incident { key: format!("{first}-{}", self.count), since, ..Incident::default() };
        let rank = alerts.first().map_or(0, |worst| worst.rank());
        let mut open = Open { incident, takes, rank, ..Open::default() };
        open.add(alerts, reading);
        self.open.push(open);
    }
}

impl Open {
    fn add(&mut self, alerts: &[&Alert], reading: &Reading) {
        for alert in alerts {
            // An alert from before the start was listed by the server that ran until then.
            let server = reading.started.filter(|started| alert.updated >= Some(*started));
            self.alerts.insert(alert.fingerprint.clone(), server.map(|at| at.timestamp_millis()));
        }
    }

    fn drop_ended(&mut self, listed: &HashMap<&str, &Alert>, reading: &Reading) {
        let now = reading.listing.now;
        let is_blank = listed.is_empty() && reading.started.is_none();
        self.empty_since = self.empty_since.or(is_blank.then_some(now));
        let may_return = |server: Option<i64>| match (reading.started, self.empty_since) {
            _ if reading.has_new_scope => false,
            (Some(started), _) => {
                server != Some(started.timestamp_millis()) && now - started < GRACE
            }
            (None, since) => since.is_some_and(|since| now - since < GRACE),
        };
        self.alerts.retain(|key, server| listed.contains_key(&**key) || may_return(*server));
        let present: Vec<_> =
            self.alerts.keys().filter_map(|key| listed.get(&**key).copied()).collect();
        if present.len() == self.alerts.len() {
            self.empty_since = None;
        }
        self.add(&present, reading);
    }

    /// `members` has the worst first. Without any, the last words stay.
    fn describe(&mut self, members: &[&Alert], reading: &Reading) {
        let Some(worst) = members.first() else { return };
        let is_alone = members.len() == 1;
        let url =
            worst.url.clone().filter(|_| is_alone).unwrap_or_else(|| reading.link.to_string());
        self.incident.title = alert::title(members);
        self.incident.detail = alert::detail(members);
        self.incident.url = worst.runbook.clone().or(Some(url.clone()));
        self.facts = json!({
            "name": worst.name, "severity": worst.severity, "count": members.len(), "summary": worst.summary,
            "labels": if is_alone { json!(worst.labels) } else { json!({}) }, "runbook": worst.runbook, "url": url,
        });
    }

    fn end_item(&self, reading: &Reading) -> Item {
        let title = &self.incident.title;
        match reading.has_new_scope {
            true => {
                let text = "The connector's settings have changed, and no longer cover it.";
                self.item("unfollowed", format!("No longer followed: {title}"), text.into())
            }
            false => {
                self.item("resolved", format!("Resolved: {title}"), "It has stopped firing.".into())
            }
        }
    }

    fn item(&self, status: &str, title: String, content: String) -> Item {
        let mut facts = self.facts.clone();
        facts["status"] = status.into();
        let message = Message {
            source: format!("alertmanager:{status}:{}", self.incident.key),
            channel: "alerts".into(),
            title: Some(title),
            content,
            url: facts["url"].as_str().map(str::to_owned),
            metadata: facts.as_object().cloned(),
            classification: Some(Classification::Automated),
            ..Message::default()
        };
        Item {
            incident: Some(self.incident.key.clone()),
            ..Item::new(message, Event::new(EVENT, facts))
        }
    }
}
