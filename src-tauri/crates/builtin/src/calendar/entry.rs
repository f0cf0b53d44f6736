//! An occurrence as a message and its event.

use chrono::SecondsFormat;
use perch_connector::http::Http;
use perch_connector::text::one_line;
use perch_connector::{Event, EventSample, Message, Redactor, Reminder, Sender, Time};
use serde_json::json;

use super::meeting;
use super::series::Occurrence;
use crate::digest::hash64;
use crate::html;

/// Limited because each occurrence of a series stores its own copy.
const DESCRIPTION_LIMIT: usize = 8 * 1024;

pub struct ReminderBuilder<'a> {
    pub http: &'a Http,
    pub plugin: &'a str,
    pub calendar: &'a str,
    pub redactor: &'a Redactor,
}

impl Occurrence<'_> {
    /// UTC, or a date when it lasts all day.
    pub fn start(&self) -> String {
        self.day.map_or_else(|| utc(self.span.start), |day| day.to_string())
    }
}

impl ReminderBuilder<'_> {
    pub fn reminder(&self, occurrence: &Occurrence, key: u64, due: Time) -> Reminder {
        let Occurrence { event, span, uid, day, repeats } = occurrence;
        let redact = |mut text: String| {
            self.redactor.in_place(&mut text);
            text
        };
        let line = |name| one_line(&redact(event.text(name)), 500);
        let title = Some(line("SUMMARY")).filter(|title| !title.is_empty());
        let title = title.unwrap_or_else(|| "Untitled event".to_owned());
        let location = line("LOCATION");
        let description = event.text("DESCRIPTION");

        let unless_secret = |url: url::Url| {
            Some(String::from(url)).filter(|url| !self.redactor.finds_secret_in(url))
        };
        let meeting = meeting::link(event, &description).and_then(unless_secret);
        let url =
            meeting.clone().or_else(|| meeting::links(&event.text("URL")).find_map(unless_secret));
        // Plain invitations put their links in angle brackets, which only look like tags.
        let mut description = redact(if html::has_markup(&description) {
            html::to_text(&description)
        } else {
            description
        });
        if description.len() > DESCRIPTION_LIMIT {
            description.replace_range(description.floor_char_boundary(DESCRIPTION_LIMIT).., "…");
        }

        let organizer = event.get("ORGANIZER").map(|organizer| {
            let id = redact(organizer.text());
            let id = id.split_once(':').map_or(&*id, |(_, address)| address).to_owned();
            let name = organizer
                .parameter("CN")
                .map_or(id.clone(), |name| one_line(&redact(name.into()), 200));
            Sender { id, name, avatar_url: None }
        });
        let categories: Vec<_> = event.all("CATEGORIES").map(|list| redact(list.text())).collect();
        let facts = json!({
            "calendar": self.calendar, "uid": redact(uid.clone()), "title": title,
            "start": occurrence.start(),
            "end": if day.is_some() { self.http.local(span.end).date().to_string() } else { utc(span.end) },
            "allDay": span.all_day, "recurring": repeats, "location": location,
            "organizer": organizer.as_ref().map(|organizer| &organizer.id),
            "categories": categories.iter().flat_map(|list| list.split(',')).map(str::trim).collect::<Vec<_>>(),
            "meetingUrl": meeting, "url": url,
        });
        let plugin = self.plugin;
        let when = span.describe(|at| self.http.local(at), None);
        let message = Message {
            source: format!("{plugin}:event:{key:016x}"),
            channel: "calendar".to_owned(),
            content: format!("{}\n\n{description}", format!("{when}\n{location}").trim_end())
                .trim_end()
                .to_owned(),
            title: Some(title),
            url,
            sender: organizer,
            metadata: facts.as_object().cloned(),
            thread_id: repeats.then(|| format!("{plugin}:series:{:016x}", hash64(&[uid]))),
            timestamp: Some(span.start),
            ..Message::default()
        };
        let events = vec![Event::new(format!("{plugin}.event_updated"), facts)];
        Reminder { message, events, due, span: *span, place: location }
    }
}

pub fn event_sample(plugin: &str) -> EventSample {
    let call = "https://meet.example.org/standup";
    let facts = json!({
        "calendar": "Work", "uid": "example", "title": "Example meeting", "start": "2030-01-15T09:30:00Z",
        "end": "2030-01-15T09:45:00Z", "allDay": false, "recurring": true, "location": "Room 2",
        "organizer": "team@example.org", "categories": [], "meetingUrl": call, "url": call,
    });
    EventSample::new(format!("{plugin}.event_updated"), "An event is about to begin", facts)
        .with_message("Example meeting", "Tue 15 Jan 2030, 09:30–09:45")
}

fn utc(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
