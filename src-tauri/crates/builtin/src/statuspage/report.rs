//! An incident or a maintenance on a status page, and its updates as messages.

use perch_connector::http::append_path;
use perch_connector::{Classification, Event, EventSample, Incident, Item, Message, Sender, Time};
use serde_json::{Value, json};
use url::Url;

use crate::markdown;
use crate::service::{id, text, time};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Incident,
    Maintenance,
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub name: &'a str,
    pub root: &'a Url,
}

pub struct Report {
    pub id: String,
    pub kind: Kind,
    pub has_ended: bool,
    /// The ids of all that it has ever named.
    pub components: Vec<String>,
    /// Oldest first, and at least one.
    pub updates: Vec<Update>,
    name: String,
    impact: Value,
    started: Option<Time>,
    planned: Option<(Time, Time)>,
}

pub struct Update {
    pub id: String,
    pub at: Option<Time>,
    status: String,
    body: Option<String>,
}

impl Report {
    pub fn read(row: &Value, kind: Kind) -> Option<Self> {
        fn list<'a>(
            of: &'a Value,
            key: &str,
        ) -> impl DoubleEndedIterator<Item = &'a Value> + use<'a> {
            of[key].as_array().into_iter().flatten()
        }
        let update = |update: &Value| {
            Some(Update {
                id: id(&update["id"])?,
                at: time(&update["display_at"]).or(time(&update["created_at"])),
                status: text(&update["status"])?.to_owned(),
                body: text(&update["body"]).map(str::to_owned),
            })
        };
        let status = text(&row["status"])?;
        let mut updates: Vec<_> = list(row, "incident_updates").rev().filter_map(update).collect();
        updates.sort_by_key(|update| update.at);
        if updates.is_empty() {
            let own = update(row)?;
            updates.push(Update { id: format!("{}-{status}", own.id), ..own });
        }
        let affected =
            list(row, "incident_updates").flat_map(|one| list(one, "affected_components"));
        let named =
            list(row, "components").map(|one| &one["id"]).chain(affected.map(|one| &one["code"]));
        Some(Self {
            id: id(&row["id"])?,
            kind,
            has_ended: matches!(status, "resolved" | "postmortem" | "completed"),
            components: named.filter_map(id).collect(),
            updates,
            name: text(&row["name"]).unwrap_or("Untitled").to_owned(),
            impact: row["impact"].clone(),
            started: time(&row["started_at"]).or(time(&row["created_at"])),
            planned: time(&row["scheduled_for"]).zip(time(&row["scheduled_until"])),
        })
    }

    pub fn incident(&self, site: Site) -> Incident {
        let latest = self.updates.last().map(|update| self.item(update, site).message.content);
        Incident {
            key: self.id.clone(),
            title: format!("{}: {}", site.name, self.name),
            detail: latest.unwrap_or_default(),
            url: Some(self.link(site)),
            since: self.started,
        }
    }

    pub fn item(&self, update: &Update, site: Site) -> Item {
        let url = self.link(site);
        let status = in_words(&update.status);
        let facts = json!({
            "page": site.name, "name": self.name, "status": update.status, "impact": self.impact, "url": url,
            "from": self.planned.map(|(from, _)| from), "until": self.planned.map(|(_, until)| until),
        });
        let mut message = Message {
            source: format!("statuspage:update:{}", update.id),
            channel: "status".into(),
            title: Some(format!("{}: {} ({})", site.name, self.name, status.to_lowercase())),
            url: Some(url),
            sender: Some(Sender { id: site.name.into(), name: site.name.into(), avatar_url: None }),
            metadata: facts.as_object().cloned(),
            thread_id: Some(format!("statuspage:incident:{}", self.id)),
            classification: Some(Classification::Automated),
            timestamp: update.at,
            ..Message::default()
        };
        let clock = |time: Time| time.format("%-d %B, %H:%M UTC");
        let lead = match self.planned.filter(|_| !self.has_ended) {
            Some((from, until)) => {
                format!("{status}, from {} until {}.", clock(from), clock(until))
            }
            None => format!("{status}."),
        };
        markdown::write(&mut message, &[(lead, update.body.as_deref())]);
        match self.kind {
            Kind::Maintenance => {
                Item::new(message, Event::new("statuspage.maintenance_updated", facts))
            }
            Kind::Incident => Item {
                incident: Some(self.id.clone()),
                ..Item::new(message, Event::new("statuspage.incident_updated", facts))
            },
        }
    }

    fn link(&self, site: Site) -> String {
        append_path(site.root, ["incidents", &self.id]).into()
    }
}

/// Ends an incident that is not known to be over.
pub fn unfollowed(incident: Incident, now: Time) -> Item {
    let message = Message {
        source: format!("statuspage:unfollowed:{}:{}", incident.key, now.timestamp()),
        channel: "status".into(),
        title: Some(format!("No longer followed: {}", incident.title)),
        content: "The page no longer lists it for the components that you chose.".into(),
        url: incident.url,
        classification: Some(Classification::Automated),
        ..Message::default()
    };
    Item { incident: Some(incident.key), ..message.into() }
}

/// "Major outage" for `major_outage`.
pub fn in_words(status: &str) -> String {
    let mut letters = status.chars().map(|c| if c == '_' { ' ' } else { c });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

pub fn samples() -> Vec<EventSample> {
    let sample = |label, kind, name, status| {
        let root = "https://status.example.org/".parse().ok()?;
        let row = json!({"id": "1", "name": name, "status": status, "impact": "minor"});
        let report = Report::read(&row, kind)?;
        let item = report.item(report.updates.first()?, Site { name: "Example", root: &root });
        Some(EventSample::of(label, item))
    };
    let incident = sample(
        "A status page updates an incident",
        Kind::Incident,
        "Slow sign-in",
        "investigating",
    );
    let maintenance = sample(
        "A status page tells of maintenance",
        Kind::Maintenance,
        "Database upgrade",
        "scheduled",
    );
    incident.into_iter().chain(maintenance).collect()
}
