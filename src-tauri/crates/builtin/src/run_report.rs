//! The message and event for a run that has finished, alike for every service.

use perch_connector::runs::Outcome;
use perch_connector::text::one_line;
use perch_connector::{Classification, Event, EventSample, Item, Message, Sender, Time};
use serde_json::{Value, json};

use crate::listing::State;

pub struct RunReport<'a> {
    /// The plugin's id.
    pub service: &'a str,
    pub id: &'a str,
    /// Distinguishes the attempts of a run that can be re-run.
    pub attempt: Option<String>,
    pub name: &'a str,
    /// The service's own word.
    pub status: &'a str,
    pub outcome: Outcome,
    pub finished: Option<Time>,
    pub url: Option<String>,
    pub sender: Option<Sender>,
    /// A line about what was run.
    pub note: Option<String>,
    /// More fields for the event's payload.
    pub facts: Value,
}

impl RunReport<'_> {
    /// A made-up run that failed. `status` is the service's word for that.
    pub fn sample(service: &str, label: &str, status: &str, facts: Value) -> EventSample {
        let report = RunReport {
            service,
            id: "42",
            attempt: None,
            name: "Example run",
            status,
            outcome: failed(status, None),
            finished: Time::from_timestamp(1_894_699_800, 0),
            url: Some("https://example.org/runs/42".into()),
            sender: None,
            note: None,
            facts,
        };
        EventSample::of(label, report.into_item("failed", "failed"))
    }

    pub fn into_state(self) -> State {
        let (result, verb) = match self.outcome {
            Outcome::Running => return State::Open,
            Outcome::Completed(_) => ("completed", "succeeded"),
            Outcome::Failed(_) => ("failed", "failed"),
            Outcome::Cancelled => ("cancelled", "was cancelled"),
        };
        self.into_state_as(result, verb)
    }

    /// For a result other than completed, failed or cancelled.
    pub fn into_state_as(self, result: &str, verb: &str) -> State {
        State::ready(self.into_item(result, verb))
    }

    fn into_item(self, result: &str, verb: &str) -> Item {
        let Self { service, id, status, .. } = self;
        let title = format!("{} {verb}", one_line(self.name, 200));
        let mut facts = json!({
            "runId": id, "name": self.name, "status": status, "result": result,
            "url": self.url, "finishedAt": self.finished,
        });
        if let (Some(facts), Value::Object(more)) = (facts.as_object_mut(), self.facts) {
            facts.extend(more);
        }
        let ending = format!("Run {id} ended as {status}.");
        let attempt = self.attempt.map(|attempt| format!(":v{attempt}")).unwrap_or_default();
        let message = Message {
            source: format!("{service}:run:{id}{attempt}"),
            channel: service.to_owned(),
            content: self.note.into_iter().chain([ending]).collect::<Vec<_>>().join("\n"),
            title: Some(title),
            url: self.url,
            sender: self.sender,
            metadata: facts.as_object().cloned(),
            thread_id: Some(format!("{service}:run:{id}")),
            classification: Some(Classification::Automated),
            timestamp: self.finished,
            ..Message::default()
        };
        let run = Some(facts["repo"].as_str().map_or(id.to_owned(), |repo| format!("{repo}/{id}")));
        Item { run, ..Item::new(message, Event::new(format!("{service}.run_updated"), facts)) }
    }
}

/// The error of a failed run: the service's word for it, and its reason if it gave one.
pub fn failed(status: &str, reason: Option<String>) -> Outcome {
    Outcome::Failed(match reason {
        Some(reason) => format!("{status}: {reason}"),
        None => format!("The run ended with the status \"{status}\"."),
    })
}
