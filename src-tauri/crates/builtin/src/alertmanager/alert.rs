//! One alert, and one or many of them in words.

use std::collections::BTreeMap;

use perch_connector::Time;
use perch_connector::text::one_line;
use serde_json::Value;
use url::Url;

use crate::service::{text, time};

/// How many alerts the text of a group names.
const NAMED: usize = 20;

pub struct Alert {
    /// It follows from the labels, so it returns with each later firing.
    pub fingerprint: String,
    pub name: String,
    pub severity: Option<String>,
    /// Or inhibited by another.
    pub is_silenced: bool,
    pub started: Option<Time>,
    /// When its sender last repeated it.
    pub updated: Option<Time>,
    pub summary: Option<String>,
    pub runbook: Option<String>,
    pub url: Option<String>,
    /// Without the name, the severity, and those that Grafana keeps to itself.
    pub labels: BTreeMap<String, String>,
    description: Option<String>,
}

impl Alert {
    pub fn read(row: &Value) -> Option<Self> {
        let labels = row["labels"].as_object()?.iter().filter(|(key, _)| !key.starts_with("__"));
        let mut labels: BTreeMap<_, _> = labels
            .filter_map(|(key, value)| Some((key.clone(), text(value)?.to_owned())))
            .collect();
        let note = |keys: &[&str]| {
            keys.iter().find_map(|key| text(&row["annotations"][key])).map(str::to_owned)
        };
        let is_web = |link: &String| {
            Url::parse(link).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        };
        Some(Self {
            fingerprint: text(&row["fingerprint"])?.to_owned(),
            name: labels.remove("alertname").unwrap_or_else(|| "Alert".into()),
            severity: labels.remove("severity"),
            is_silenced: row["status"]["state"] == "suppressed",
            started: time(&row["startsAt"]),
            updated: time(&row["updatedAt"]),
            summary: note(&["summary", "title"]),
            runbook: note(&["runbook_url", "runbook"]).filter(is_web),
            url: text(&row["generatorURL"]).map(str::to_owned).filter(is_web),
            labels,
            description: note(&["description", "message"]),
        })
    }

    /// Some set-ups fire an alert for ever, to prove that alerting works.
    pub fn always_fires(&self) -> bool {
        matches!(&*self.name, "Watchdog" | "DeadMansSwitch" | "InfoInhibitor")
    }

    /// Lower is worse.
    pub fn rank(&self) -> u8 {
        match &*self.severity.as_deref().unwrap_or_default().to_lowercase() {
            "critical" | "page" | "emergency" | "fatal" => 0,
            "error" | "high" | "major" => 1,
            "info" | "low" | "none" => 3,
            _ => 2,
        }
    }

    pub fn title(&self) -> String {
        let place = ["instance", "pod", "host", "service", "job"]
            .iter()
            .find_map(|key| self.labels.get(*key));
        let headline = self.summary.as_ref().unwrap_or(&self.name);
        match place.filter(|place| !headline.contains(*place)) {
            Some(place) => one_line(&format!("{headline} ({place})"), 200),
            None => one_line(headline, 200),
        }
    }
}

/// The title of these alerts, worst first. There is at least one.
pub fn title(alerts: &[&Alert]) -> String {
    match alerts {
        [only] => only.title(),
        [first, ..] if alerts.iter().all(|alert| alert.name == first.name) => {
            format!("{}: {} alerts", first.name, alerts.len())
        }
        _ => format!("{} more alerts", alerts.len()),
    }
}

/// The severity, whether they are silenced, and what they say.
pub fn detail(alerts: &[&Alert]) -> String {
    let severity = alerts.first().and_then(|worst| worst.severity.as_ref());
    let mut sentences: Vec<_> =
        severity.map(|word| format!("Severity: {word}.")).into_iter().collect();
    sentences.extend(alerts.iter().all(|alert| alert.is_silenced).then(|| "Silenced.".to_owned()));
    sentences.push(match alerts {
        [only] => only.description.clone().unwrap_or_else(|| format!("{} is firing.", only.name)),
        _ => {
            format!("{} and others.", alerts.first().map(|worst| worst.title()).unwrap_or_default())
        }
    });
    sentences.join(" ")
}

/// [`detail`], with the runbook and the labels or the other alerts.
pub fn text_of(alerts: &[&Alert]) -> String {
    let lines: Vec<_> = match alerts {
        [only] => only.labels.iter().map(|(key, value)| format!("{key}: {value}")).collect(),
        _ => alerts.iter().take(NAMED).map(|alert| format!("• {}", alert.title())).collect(),
    };
    let more = alerts
        .len()
        .checked_sub(NAMED)
        .filter(|more| *more > 0)
        .map(|more| format!("And {more} more."));
    let runbook = alerts
        .first()
        .and_then(|worst| worst.runbook.as_ref())
        .map(|url| format!("Runbook: {url}"));
    let parts = [Some(detail(alerts)), runbook, Some(lines.join("\n")), more];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
