//! `calendar`: a reminder before each event of an iCalendar address.
//!
//! A poll hands the engine the coming weeks as an agenda. Each occurrence arrives once, when its
//! reminder is due, with the event `calendar.event_updated`.

mod address;
mod agenda;
mod attendance;
mod definition;
mod document;
mod entry;
mod gateway;
mod meeting;
mod rule;
mod series;
mod value;
mod zone;
mod zoned_time;

use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::http::{Reply, Validators, host_of};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Offer, Proposal, Redactor,
    Time, Warning, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::agenda::{Agenda, Fingerprint, Plan, Timing};
use crate::digest::hash32;
use crate::service::{offer, proposal};

/// The agenda is worked out anew this often, even for a file that never changes.
const REPLAN_INTERVAL: Duration = Duration::from_secs(6 * 3600);
/// A calendar's server may publish an event some time after it was made.
const OVERLAP: TimeDelta = TimeDelta::days(1);

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// In Google Calendar's settings, copy the "Secret address in iCal format". In Outlook, publish
    /// the calendar under "Shared calendars" and copy its ICS link. In iCloud, make it a public
    /// calendar and copy its link. Anyone with such an address can read the calendar.
    #[schemars(with = "form::Address", extend("perch" = {
        "placeholder": "https://example.org/calendar.ics", "private": true,
        "link": {"label": "Open Google Calendar's settings", "url": "https://calendar.google.com/calendar/r/settings"},
    }))]
    url: Url,
    /// # Remind me
    #[serde(default = "ten")]
    #[schemars(range(max = 40_320), extend("perch" = {"unit": "minutes before"}))]
    lead: u32,
    /// # Remind of all-day events at
    /// An hour of the event's first day, from 0 to 23. Without one, they count as starting at midnight.
    #[schemars(range(max = 23), extend("perch" = {"unit": "o'clock", "advanced": true}))]
    all_day_hour: Option<u8>,
    /// # Your email address
    /// Invitations that this address has declined get no reminder. Leave it empty if the calendar
    /// is named by your address, as Google's is.
    #[schemars(extend("perch" = {"advanced": true}))]
    email: Option<String>,
}

fn ten() -> u32 {
    10
}

pub struct Calendar {
    url: Url,
    timing: Timing,
    email: Option<String>,
}

/// The address is held as a hash, since it may be a secret.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    address: u32,
    /// A hash of everything else that the agenda depends on.
    timing: u32,
    validators: Validators,
    downloaded: Option<Time>,
    /// When Perch began to follow this address. Events that began earlier get no reminder.
    followed: Time,
    /// Events that began before this are not stored at all.
    since: Time,
    #[serde(rename = "prints")]
    fingerprints: Vec<Fingerprint>,
    warning: Option<Warning>,
}

impl Connector for Calendar {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "calendar",
        name: "Calendar",
        description: "A reminder before each event of a Google, Outlook, iCloud or other calendar. Click it to join.",
        icon: "M6 5h12a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM4 10h16M8 3v4M16 3v4",
        // Short enough for a meeting that is added a few minutes ahead.
        interval: 120,
    };

    fn new(Settings { url, lead, all_day_hour, email }: Settings) -> Result<Self, Failure> {
        let email = email.map(|typed| typed.trim_start_matches("mailto:").to_owned());
        if email.as_ref().is_some_and(|email| !attendance::is_address(email)) {
            let why = "This is not an email address. Write it like name@example.org.";
            return Err(Failure::settings("email", why));
        }
        let all_day = all_day_hour.map(|hour| TimeDelta::hours(hour.into()));
        Ok(Self {
            url: address::of_file(url),
            timing: Timing { lead: TimeDelta::minutes(lead.into()), all_day },
            email,
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let now = cx.now();
        let address = hash32(&self.url[url::Position::BeforeHost..]);
        let Timing { lead, all_day } = self.timing;
        let minutes = [Some(lead), all_day, Some(cx.http.local(now) - now.naive_utc())]
            .map(|one| one.map(|one| one.num_minutes()));
        let timing = hash32(&format!("{minutes:?}{}", self.email.as_deref().unwrap_or_default()));
        let cursor = match saved {
            Some(saved) if saved.address == address => saved,
            Some(saved) => Cursor {
                address,
                followed: now,
                since: now,
                fingerprints: saved.fingerprints,
                ..Cursor::default()
            },
            None => Cursor { address, followed: cx.added, since: cx.since, ..Cursor::default() },
        };
        let is_recent = |at: Time| (now - at).to_std().is_ok_and(|age| age < REPLAN_INTERVAL);
        let is_current =
            !cx.forced && cursor.timing == timing && cursor.downloaded.is_some_and(is_recent);
        let validators = if is_current { cursor.validators.clone() } else { Validators::default() };

        let reply = self.download(cx, &validators, cursor.downloaded.is_none()).await?;
        if reply.unchanged() && validators != Validators::default() {
            return Ok(Batch { warning: cursor.warning.clone(), ..Batch::new(Vec::new(), cursor) });
        }
        if !reply.status.is_success() {
            return Err(explain_failure(&reply));
        }

        let Cursor { followed, since, .. } = cursor;
        let validators = reply.validators();
        let plan = Plan {
            http: cx.http.clone(),
            timing: self.timing,
            from: cursor.downloaded.map_or(since, |last| since.max(last.min(now) - OVERLAP)),
            followed,
            since,
            is_trial: cx.is_trial,
            email: self.email.clone(),
            fingerprints: cursor.fingerprints,
            redactor: Redactor::for_content(
                [&self.url, &reply.url].into_iter().filter(|_| cx.is_secret("url")),
            ),
        };
        let working = tokio::task::spawn_blocking(move || {
            plan.apply(&reply).map_err(|error| error.failure(&reply))
        });
        let Agenda { past, coming, under_way, fingerprints, title, warning } =
            working.await.map_err(|error| {
                Failure::internal("The calendar could not be read. Please report this if it lasts.")
                    .detail(error)
            })??;
        let cursor = Cursor {
            address,
            timing,
            validators,
            downloaded: Some(now),
            followed,
            since,
            fingerprints,
            warning: warning.clone(),
        };
        Ok(Batch { agenda: Some(coming), under_way, title, warning, ..Batch::new(past, cursor) })
    }

    /// Forces a poll at least daily, so that the agenda does not run out when the interval is very
    /// long.
    async fn changed(&mut self) {
        tokio::time::sleep(REPLAN_INTERVAL * 4).await;
    }

    fn events() -> Vec<EventSample> {
        let call = "https://meet.example.org/standup";
        let facts = json!({
            "calendar": "Work", "uid": "example", "title": "Example meeting", "start": "2030-01-15T09:30:00Z",
            "end": "2030-01-15T09:45:00Z", "allDay": false, "recurring": true, "location": "Room 2",
            "organizer": "team@example.org", "categories": [], "meetingUrl": call, "url": call,
        });
        let sample =
            EventSample::new("calendar.event_updated", "An event is about to begin", facts);
        vec![sample.with_message("Example meeting", "Tue 15 Jan 2030, 09:30–09:45")]
    }

    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let Some(url) = lead.url() else { return Vec::new() };
        let is_calendar = |reply: &&Reply| reply.text().trim_start().starts_with("BEGIN:VCALENDAR");
        let served = || {
            lead.reply().filter(is_calendar).and_then(|_| proposal("Calendar", json!({"url": url})))
        };
        offer("Remind me of its events", Fit::Certain, Self::recognise(url).or_else(served))
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        address::recognise(url)
    }
}

impl Calendar {
    async fn download(
        &self,
        cx: &Context,
        validators: &Validators,
        is_first: bool,
    ) -> Result<Reply, Failure> {
        let request = cx.http.get(self.url.clone()).header("accept", "text/calendar, */*;q=0.5");
        let request = request.header("cache-control", "max-age=0").unless_unchanged(validators);
        let request = request.reuse(cx.reuse(is_first));
        if !address::is_outlook(&self.url) {
            let reply = request.clone().send().await?;
            // A short link may lead there.
            if !address::is_outlook(&reply.url) || reply.status.as_u16() < 400 {
                return Ok(reply);
            }
        }
        request.header("user-agent", &browser_agent(cx.now())).send().await
    }
}

/// Outlook answers with an error page unless the agent has the form of a current browser's. So the
/// version keeps pace with Chrome, which had 139 in August 2025 and gains one every four weeks.
fn browser_agent(now: Time) -> String {
    const AUGUST_2025: i64 = 1_754_352_000;
    let version = 139 + (now.timestamp() - AUGUST_2025).max(0) / (28 * 86_400);
    format!(
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) \
        Chrome/{version}.0.0.0 Safari/537.36 Perch/{}",
        env!("CARGO_PKG_VERSION")
    )
}

fn explain_failure(reply: &Reply) -> Failure {
    let host = host_of(&reply.url);
    let failure = match reply.status.as_u16() {
        401 => Failure::auth("url", format!(
            "{host} asks for a valid password. Put it in the address, as https://user:password@{host}/…, or get the calendar's secret address."
        )),
        code @ (403 | 404) => Failure::remote(format!(
            "{host} gives no calendar at this address ({code}). It may be private, or have been reset. Copy its secret address again."
        )).on("url"),
        _ => return reply.failure("url", "url"),
    };
    failure.detail(reply.summary())
}

/// Reads any text as a calendar, and returns the starts in January 2030.
#[cfg(fuzzing)]
pub fn calendar_for_fuzzing(text: &str) -> Vec<Time> {
    struct Fixed;
    impl perch_connector::Clock for Fixed {
        fn now(&self) -> Time {
            Time::UNIX_EPOCH + TimeDelta::days(21_915)
        }
    }
    let http = perch_connector::http::Http::new(std::sync::Arc::new(Fixed));
    let Ok(calendar) = document::read(text) else { return Vec::new() };
    let window = http.now()..http.now() + TimeDelta::days(31);
    let mut planner = series::Planner::new(&calendar, &http, window, http.now());
    planner.email = Some("kim@example.org".into());
    for event in calendar.children("VEVENT") {
        meeting::link(event, &event.text("DESCRIPTION"));
    }
    planner.occurrences(&calendar).iter().flatten().map(|one| one.span.start).collect()
}
