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
mod login;
mod meeting;
mod progress;
mod rule;
mod series;
mod value;
mod zone;
mod zoned_time;

use perch_connector::http::{Credential, Reply, Validators, host_of};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Offer, Proposal, Redactor,
    Secret, Time, Warning, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

pub use self::agenda::{Agenda, Plan, Timing};
pub use self::attendance::is_address;
pub use self::document::unfolded_if_whole;
pub use self::entry::event_sample;
pub use self::login::Login;
pub use self::progress::{Preferences, Progress, replan_due};
use crate::digest::hash32;
use crate::service::{offer, proposal};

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
    /// # User name
    /// Only for a calendar that asks for a password.
    #[schemars(extend("perch" = {"advanced": true, "section": "Login"}))]
    user: Option<String>,
    /// # Password
    #[schemars(with = "Option<form::Password>", extend("perch" = {"advanced": true, "section": "Login"}))]
    password: Option<Secret>,
}

pub fn ten() -> u32 {
    10
}

pub struct Calendar {
    url: Url,
    credential: Option<Credential>,
    preferences: Preferences,
}

/// The address is held as a hash, since it may be a secret.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    address: u32,
    validators: Validators,
    #[serde(flatten)]
    progress: Progress,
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

    fn new(settings: Settings) -> Result<Self, Failure> {
        let email = settings.email.map(|typed| typed.trim_start_matches("mailto:").to_owned());
        if email.as_ref().is_some_and(|email| !is_address(email)) {
            let why = "This is not an email address. Write it like name@example.org.";
            return Err(Failure::settings("email", why));
        }
        let url = address::of_file(settings.url);
        let login = Login::new(settings.user, settings.password)?;
        let preferences = Preferences {
            plugin: Self::ABOUT.id,
            timing: Timing::new(settings.lead, settings.all_day_hour),
            emails: email.into_iter().collect(),
        };
        Ok(Self {
            credential: login.map(|login| login.credential(&url)).transpose()?,
            url,
            preferences,
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let address = hash32(&self.url[url::Position::BeforeHost..]);
        let mut cursor = match saved {
            Some(saved) if saved.address == address => saved,
            Some(saved) => {
                Cursor { address, progress: saved.progress.restart(cx), ..Cursor::default() }
            }
            None => Cursor { address, progress: Progress::first(cx), ..Cursor::default() },
        };
        let is_current = cursor.progress.is_current(cx, &self.preferences);
        let validators = if is_current { cursor.validators.clone() } else { Validators::default() };

        let reply = self.download(cx, &validators, cursor.progress.is_new()).await?;
        if reply.unchanged() && validators != Validators::default() {
            return Ok(Batch { warning: cursor.warning.clone(), ..Batch::new(Vec::new(), cursor) });
        }
        if !reply.status.is_success() {
            return Err(self.explain_failure(&reply));
        }

        cursor.validators = reply.validators();
        let secret_urls = [&self.url, &reply.url].into_iter().filter(|_| cx.is_secret("url"));
        let redactor = Redactor::for_content(secret_urls);
        let plan = Plan { redactor, ..cursor.progress.plan(cx, &self.preferences) };
        let read = |reply: &Reply| vec![document::unfolded(reply)];
        let agenda = cursor.progress.advance(cx, &self.preferences, plan, reply, read).await?;
        cursor.warning = agenda.warning.clone();
        Ok(agenda.into_batch(cursor))
    }

    async fn changed(&mut self) {
        replan_due().await;
    }

    fn events() -> Vec<EventSample> {
        vec![event_sample(Self::ABOUT.id)]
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
        let request =
            self.credential.iter().fold(request, |request, login| request.credential(login));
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

    fn explain_failure(&self, reply: &Reply) -> Failure {
        let host = host_of(&reply.url);
        let is_challenge = reply.header("www-authenticate").is_some();
        let failure = match reply.status.as_u16() {
            401 if is_challenge && reply.url.origin() != self.url.origin() => Failure::auth("url", format!(
                "This address leads to {host}, which asks for a password. Perch sends one only to the address that you enter, so enter the calendar's address there."
            )),
            401 if !self.url.username().is_empty() => Failure::auth("url", format!(
                "{host} rejected the password in the address. Take it out, and fill in the user name and password."
            )),
            401 if is_challenge || self.credential.is_some() => Login::refusal(&host, self.credential.is_some()),
            401 => Failure::auth("url", format!(
                "{host} does not let this address in. Copy the calendar's secret address again, or fill in a user name and password."
            )),
            code @ (403 | 404) => Failure::remote(format!(
                "{host} gives no calendar at this address ({code}). It may be private, or have been reset. Copy its secret address again."
            )).on("url"),
            _ => return reply.failure("url", "url"),
        };
        failure.detail(reply.summary())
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

/// Reads any text as a calendar, and returns the starts in January 2030.
#[cfg(fuzzing)]
pub fn calendar_for_fuzzing(text: &str) -> Vec<Time> {
    use chrono::TimeDelta;

    struct Fixed;
    impl perch_connector::Clock for Fixed {
        fn now(&self) -> Time {
            Time::UNIX_EPOCH + TimeDelta::days(21_915)
        }
    }
    let http = perch_connector::http::Http::new(std::sync::Arc::new(Fixed));
    let Ok(calendar) = document::read(text) else { return Vec::new() };
    let window = http.now()..http.now() + TimeDelta::days(31);
    let emails = ["kim@example.org".to_owned()];
    let mut planner = series::Planner::new(&calendar, &http, window, http.now());
    planner.emails = &emails;
    for event in calendar.children("VEVENT") {
        meeting::link(event, &event.text("DESCRIPTION"));
    }
    planner.occurrences(&calendar).iter().flatten().map(|one| one.span.start).collect()
}
