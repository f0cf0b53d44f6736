//! `caldav`: a reminder before each event in an account's calendars.
//!
//! A poll lists the calendars, and downloads the coming weeks only if one has changed. `calendar`'s
//! code works out the agenda. The event is `caldav.event_updated`.

mod account;
mod choice;
mod client;
mod multistatus;
mod offers;

use std::collections::BTreeMap;

use chrono::TimeDelta;
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, FailureKind, Lead, Offer, Preset,
    Proposal, Remark, Secret, Warning, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use self::account::{Account, may_be_elsewhere};
use self::client::Client;
use self::multistatus::{Resource, plain_path};
use crate::calendar::{self, Agenda, Login, Plan, Preferences, Progress, Timing, ten};
use crate::digest::hash32;

/// A calendar keeps its reminders until it has given this many in a row.
const SERVER_ERRORS: u32 = 3;
/// The server may place all-day events, and times with no zone, in another zone than Perch does.
const ZONE_MARGIN: TimeDelta = TimeDelta::days(2);

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Server
    /// Its name is usually enough. The address of one calendar follows only that calendar.
    #[schemars(with = "form::Address", extend("perch" = {"placeholder": "https://cloud.example.org"}))]
    url: Url,
    /// # User name
    /// Often your email address.
    user: Option<String>,
    /// # Password
    /// iCloud and Fastmail take an app password, as does a Nextcloud with two-step sign-in.
    #[schemars(with = "Option<form::Password>")]
    password: Option<Secret>,
    /// # Calendars
    /// Leave it empty for all, including those that you make later.
    #[serde(default)]
    #[schemars(extend("perch" = {"pick": "Choose calendars"}))]
    calendars: Vec<String>,
    /// # Remind me
    #[serde(default = "ten")]
    #[schemars(range(max = 40_320), extend("perch" = {"unit": "minutes before"}))]
    lead: u32,
    /// # Remind of all-day events at
    /// An hour of the event's first day, from 0 to 23. Without one, they count as starting at midnight.
    #[schemars(range(max = 23), extend("perch" = {"unit": "o'clock", "advanced": true}))]
    all_day_hour: Option<u8>,
}

pub struct CalDav {
    url: Url,
    login: Option<Login>,
    calendars: Vec<String>,
    timing: Timing,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Polls in a row at which one calendar gave a server error.
    server_errors: u32,
    /// A hash of the address and the user for which `account` was found.
    entered: u32,
    account: Account,
    /// By a hash of each calendar's path.
    calendars: BTreeMap<u32, Progress>,
    /// A hash of their names and tags, if all have a tag and were read.
    state: Option<u32>,
    warning: Option<Warning>,
}

impl Connector for CalDav {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "caldav",
        name: "Calendar account",
        description: "A reminder before each event in your iCloud, Fastmail, Nextcloud or other CalDAV calendars.",
        icon: "M6 5h12a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM4 10h16M8 3v4M16 3v4M9 15l2 2l4-4",
        interval: 120,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let Settings { url, user, password, calendars, lead, all_day_hour } = settings;
        if !url.username().is_empty() || url.password().is_some() {
            let why = "The address holds a user name or password. Move them to their own fields.";
            return Err(Failure::settings("url", why));
        }
        let login = Login::new(user, password)?;
        Ok(Self { url, login, calendars, timing: Timing::new(lead, all_day_hour) })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let is_first = saved.is_none();
        let mut cursor = saved.unwrap_or_default();
        let members = self.members(cx, &mut cursor).await?;
        let (chosen, choice_warning) = choice::select(&members, &self.calendars)?;
        // A calendar that the server lists and does not describe has not been deleted.
        let is_hidden = |one: &&Resource| !one.has_type && cursor.calendars.contains_key(&key(one));
        let chosen: Vec<_> = chosen.into_iter().chain(members.iter().filter(is_hidden)).collect();
        let preferences = self.preferences(&cursor.account);
        let state = state(&chosen);
        let is_current = |progress: &Progress| progress.is_current(cx, &preferences);
        if state.is_some() && state == cursor.state && cursor.calendars.values().all(is_current) {
            let warning = choice_warning.or(cursor.warning.clone());
            return Ok(Batch { warning, ..Batch::new(Vec::new(), cursor) });
        }

        let client = self.client(cx, cursor.account.has_short_user);
        let mut calendars = cursor.calendars.clone();
        calendars.retain(|known, _| chosen.iter().any(|one| key(one) == *known));
        let is_patient = !is_first && chosen.len() > 1 && cursor.server_errors + 1 < SERVER_ERRORS;
        let mut agenda = Agenda::default();
        let mut refused = Vec::new();
        for calendar in &chosen {
            cx.report(&format!("Reading {}", calendar.title()));
            let start =
                || if is_first { Progress::first(cx) } else { Progress::default().restart(cx) };
            let mut progress = calendars.remove(&key(calendar)).unwrap_or_else(start);
            match read(cx, &client, calendar, &preferences, &mut progress, is_patient).await {
                Ok(Some(own)) => agenda.merge(own),
                Ok(None) => {
                    cursor.server_errors += 1;
                    let text = format!(
                        "The server did not give out \"{}\". Perch asks again.",
                        calendar.title()
                    );
                    let warning = choice_warning.or(cursor.warning.clone());
                    let remark = Some(Remark::new(text, false));
                    return Ok(Batch { warning, remark, ..Batch::new(Vec::new(), cursor) });
                }
                // One calendar must not hold back the others.
                Err(failure) if may_be_elsewhere(&failure) && refused.len() + 1 < chosen.len() => {
                    refused.push(format!(
                        "\"{}\" gets no reminders for now. {failure}",
                        calendar.title()
                    ));
                }
                Err(failure) => return Err(failure),
            }
            calendars.insert(key(calendar), progress);
        }
        cursor.calendars = calendars;
        if refused.is_empty() {
            cursor.server_errors = 0;
        }
        cursor.state = state.filter(|_| refused.is_empty());
        let refusal =
            refused.pop().map(|message| Warning { message, field: Some("calendars".into()) });
        cursor.warning = refusal.or(agenda.warning);
        agenda.warning = choice_warning.or(cursor.warning.clone());
        agenda.title = chosen.first().filter(|_| chosen.len() == 1).map(|only| only.title());
        Ok(agenda.into_batch(cursor))
    }

    async fn sample(&mut self, cx: &Context) -> Result<Value, Failure> {
        Ok(choice::options(&self.members(cx, &mut Cursor::default()).await?))
    }

    async fn changed(&mut self) {
        calendar::replan_due().await;
    }

    fn events() -> Vec<EventSample> {
        vec![calendar::event_sample(Self::ABOUT.id)]
    }

    fn presets() -> Vec<Preset> {
        offers::presets()
    }

    async fn offers(cx: &Context, lead: &Lead) -> Vec<Offer> {
        offers::offer(&cx.http, lead).await.into_iter().collect()
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        offers::recognise(url)
    }
}

impl CalDav {
    fn client<'a>(&'a self, cx: &'a Context, has_short_user: bool) -> Client<'a> {
        let mut login = self.login.clone();
        if let Some(Login { user, .. }) = login.as_mut().filter(|_| has_short_user) {
            user.truncate(user.rfind('@').unwrap_or(user.len()));
        }
        Client { http: &cx.http, server: &self.url, login }
    }

    fn user(&self) -> &str {
        self.login.as_ref().map_or("", |login| &login.user)
    }

    fn preferences(&self, account: &Account) -> Preferences {
        let own = calendar::is_address(self.user()).then(|| self.user().to_owned());
        let emails = account.emails.iter().cloned().chain(own).collect();
        Preferences { plugin: Self::ABOUT.id, timing: self.timing, emails }
    }

    /// Lists the account that was found before, and looks for it again when that stops working.
    async fn members(&self, cx: &Context, cursor: &mut Cursor) -> Result<Vec<Resource>, Failure> {
        let entered = hash32(&format!("{} {}", self.url, self.user()));
        if std::mem::replace(&mut cursor.entered, entered) == entered {
            match cursor.account.members(&self.client(cx, cursor.account.has_short_user)).await {
                Err(failure) if may_be_elsewhere(&failure) => {}
                outcome => return outcome,
            }
        }
        cursor.account = match Account::find(&self.client(cx, false)).await {
            Err(failure)
                if failure.kind == FailureKind::Auth && calendar::is_address(self.user()) =>
            {
                let mut account = Account::find(&self.client(cx, true)).await?;
                account.has_short_user = true;
                account
            }
            outcome => outcome?,
        };
        cursor.account.members(&self.client(cx, cursor.account.has_short_user)).await
    }
}

fn key(calendar: &Resource) -> u32 {
    hash32(&plain_path(&calendar.url))
}

fn state(calendars: &[&Resource]) -> Option<u32> {
    let describe =
        |one: &&Resource| Some(format!("{} {} {}", key(one), one.title(), one.tag.as_ref()?));
    Some(hash32(&calendars.iter().map(describe).collect::<Option<String>>()?))
}

/// `None` for a server error, if it `is_patient` with those.
async fn read(
    cx: &Context,
    client: &Client<'_>,
    calendar: &Resource,
    preferences: &Preferences,
    progress: &mut Progress,
    is_patient: bool,
) -> Result<Option<Agenda>, Failure> {
    let plan = Plan { name: Some(calendar.title()), ..progress.plan(cx, preferences) };
    let window = plan.window();
    let reply =
        client.events(&calendar.url, window.start - ZONE_MARGIN..window.end + ZONE_MARGIN).await?;
    if is_patient && reply.status.is_server_error() {
        return Ok(None);
    }
    let mut resources = client.read(&reply)?;
    // iCloud lists the calendar among its events. With a status, that entry says the list is cut short.
    let is_itself =
        |one: &Resource| one.is_at(&calendar.url) && one.status.is_none_or(|code| code < 300);
    resources.retain(|one| !is_itself(one) && one.status != Some(404));
    let listed = resources.len();
    let files = resources.into_iter().filter_map(|one| calendar::unfolded_if_whole(&one.data?));
    let files: Vec<_> = files.collect();
    let has_gaps = files.len() < listed;
    let mut agenda = progress.advance(cx, preferences, plan, reply, |_| files).await?;
    if has_gaps {
        let message = format!(
            "The server did not give every event of \"{}\" whole, so some get no reminder. Look at that calendar.",
            calendar.title()
        );
        agenda.warning = Some(Warning { message, field: None });
    }
    Ok(Some(agenda))
}
