//! From the address that the user entered to the account's calendars, as RFC 6764 has it.

use perch_connector::http::{append_path, host_of};
use perch_connector::text::one_line;
use perch_connector::{Failure, FailureKind};
use serde::{Deserialize, Serialize};
use url::Url;

use super::client::{Client, Depth};
use super::multistatus::Resource;
use crate::calendar::Login;
use crate::service::segments;

pub const WELL_KNOWN: &str = "/.well-known/caldav";
pub const ENTRY_PROPERTIES: &str = "<D:current-user-principal/><D:resourcetype/>";
const PRINCIPAL_PROPERTIES: &str = "<C:calendar-home-set/><C:calendar-user-address-set/>";
const CALENDAR_PROPERTIES: &str = "<D:resourcetype/><D:displayname/>\
    <C:supported-calendar-component-set/><CS:getctag/><D:sync-token/>";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// The collections that hold its calendars.
    homes: Vec<Url>,
    /// The entered address is that of one calendar, which is then the only home.
    is_one_calendar: bool,
    /// The addresses at which the user is invited.
    pub emails: Vec<String>,
    /// The server knows the user by the part before the @.
    pub has_short_user: bool,
}

impl Account {
    /// Tries the usual places in turn. A refused login ends the search, so that it counts only once
    /// towards a lockout.
    pub async fn find(client: &Client<'_>) -> Result<Self, Failure> {
        let mut failures = Vec::new();
        for url in places(client.server) {
            match Self::find_at(client, &url).await {
                Ok(account) => return Ok(account),
                Err(failure) if may_be_elsewhere(&failure) => failures.push(failure),
                Err(failure) => return Err(failure),
            }
        }
        // A pointer to another server, or trouble with this one, says more than "not here".
        let is_telling = |failure: &Failure| {
            failure.kind == FailureKind::Settings || failure.field.as_deref() != Some("url")
        };
        let detail = failures.first().and_then(|first| first.detail.clone());
        Err(failures.into_iter().find(is_telling).unwrap_or_else(|| {
            let why = format!(
                "Perch found no CalDAV server at {}. Enter the CalDAV address from your provider's settings or help pages.",
                host_of(client.server)
            );
            Failure { detail, ..Failure::remote(why).on("url") }
        }))
    }

    async fn find_at(client: &Client<'_>, url: &Url) -> Result<Self, Failure> {
        let entry = client.properties(url, Depth::Itself, ENTRY_PROPERTIES).await?;
        let calendar = entry.first().filter(|resource| resource.is_calendar);
        let principal = entry.iter().find_map(|resource| resource.principal.as_ref());
        let asked =
            client.properties(principal.unwrap_or(url), Depth::Itself, PRINCIPAL_PROPERTIES).await;
        let found = match asked {
            Err(failure) if calendar.is_some() && may_be_elsewhere(&failure) => Vec::new(),
            other => other?,
        };
        let homes: Vec<_> = match calendar {
            Some(calendar) => vec![calendar.url.clone()],
            None => found.iter().flat_map(|resource| resource.homes.clone()).collect(),
        };
        let host = host_of(url);
        if homes.is_empty() && principal.is_none() && client.login.is_none() {
            return Err(Login::refusal(&host, false));
        }
        if homes.is_empty() {
            let why = format!("{host} keeps no calendars at this address. Check the address.");
            return Err(Failure::remote(why).on("url"));
        }
        let emails = found.into_iter().flat_map(|resource| resource.emails).collect();
        Ok(Self { homes, is_one_calendar: calendar.is_some(), emails, has_short_user: false })
    }

    /// All that its homes hold, of which some are calendars.
    pub async fn members(&self, client: &Client<'_>) -> Result<Vec<Resource>, Failure> {
        let depth = if self.is_one_calendar { Depth::Itself } else { Depth::Members };
        let mut members = Vec::new();
        for home in &self.homes {
            let listed = client.properties(home, depth, CALENDAR_PROPERTIES).await?;
            if !listed.iter().any(|resource| resource.has_type) {
                let why = format!(
                    "{} does not show this account's calendars. Check the user name and its permissions.",
                    host_of(home)
                );
                return Err(Failure::remote(why).on("user"));
            }
            members.extend(listed);
        }
        Ok(members)
    }
}

impl Resource {
    /// The last part of its address.
    pub fn id(&self) -> String {
        segments(&self.url).pop().unwrap_or_default()
    }

    pub fn title(&self) -> String {
        one_line(&self.name.clone().unwrap_or_else(|| self.id()), 200)
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.id() == name || self.title().to_lowercase() == name.to_lowercase()
    }
}

/// The server answers, and has not refused the login.
pub fn may_be_elsewhere(failure: &Failure) -> bool {
    matches!(failure.kind, FailureKind::Remote | FailureKind::Settings)
        && failure.retry_at.is_none()
}

fn places(entered: &Url) -> Vec<Url> {
    let own = (entered.path() != "/").then(|| entered.clone());
    let usual = [WELL_KNOWN, "/", "/dav/"].into_iter().filter_map(|path| entered.join(path).ok());
    let mut places = Vec::new();
    for url in own.into_iter().chain(usual).chain(nextcloud(entered)) {
        if !places.contains(&url) {
            places.push(url);
        }
    }
    places
}

/// Where a Nextcloud has its calendars, given any of its pages. It may be under a sub-path.
pub fn nextcloud(page: &Url) -> Option<Url> {
    let is_own = |part: &String| ["index.php", "remote.php", "apps", "login"].contains(&&**part);
    let root = segments(page).into_iter().take_while(|part| !is_own(part));
    let rest = ["remote.php", "dav", ""].map(String::from);
    Some(append_path(&page.join("/").ok()?, root.chain(rest)))
}
