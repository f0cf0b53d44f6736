//! How far one calendar has been followed, and when its agenda must be worked out anew.

use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::http::Reply;
use perch_connector::{Context, Failure, Redactor, Time};
use serde::{Deserialize, Serialize};

use super::agenda::{Agenda, Fingerprint, OVERLAP, Plan, Timing};
use crate::digest::hash32;

/// The agenda is worked out anew this often, even for a calendar that never changes.
const REPLAN_INTERVAL: Duration = Duration::from_secs(6 * 3600);

/// The settings that an agenda depends on.
pub struct Preferences {
    pub plugin: &'static str,
    pub timing: Timing,
    /// Whose declined invitations are left out.
    pub emails: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// A hash of the preferences and the local time zone.
    timing: u32,
    downloaded: Option<Time>,
    /// When Perch began to follow this calendar. Events that began earlier get no reminder.
    followed: Time,
    /// Events that began before this are not stored at all.
    since: Time,
    #[serde(rename = "prints")]
    fingerprints: Vec<Fingerprint>,
}

impl Timing {
    pub fn new(lead_minutes: u32, all_day_hour: Option<u8>) -> Self {
        let all_day = all_day_hour.map(|hour| TimeDelta::hours(hour.into()));
        Self { lead: TimeDelta::minutes(lead_minutes.into()), all_day }
    }
}

impl Preferences {
    fn hash(&self, cx: &Context) -> u32 {
        let now = cx.now();
        let Timing { lead, all_day } = self.timing;
        let minutes = [Some(lead), all_day, Some(cx.http.local(now) - now.naive_utc())]
            .map(|one| one.map(|one| one.num_minutes()));
        hash32(&format!("{minutes:?}{}", self.emails.join(" ")))
    }
}

impl Progress {
    /// For a calendar that a new connector starts with.
    pub fn first(cx: &Context) -> Self {
        Self { followed: cx.added, since: cx.since, ..Self::default() }
    }

    /// For a calendar that is followed from now on, in place of this one.
    pub fn restart(self, cx: &Context) -> Self {
        let now = cx.now();
        Self { followed: now, since: now, fingerprints: self.fingerprints, ..Self::default() }
    }

    pub fn is_new(&self) -> bool {
        self.downloaded.is_none()
    }

    /// Whether the last agenda still holds, as long as the calendar has not changed.
    pub fn is_current(&self, cx: &Context, preferences: &Preferences) -> bool {
        let is_recent = |at: Time| (cx.now() - at).to_std().is_ok_and(|age| age < REPLAN_INTERVAL);
        !cx.forced && self.timing == preferences.hash(cx) && self.downloaded.is_some_and(is_recent)
    }

    pub fn plan(&self, cx: &Context, preferences: &Preferences) -> Plan {
        let Self { followed, since, .. } = *self;
        Plan {
            http: cx.http.clone(),
            plugin: preferences.plugin,
            name: None,
            timing: preferences.timing,
            from: self.downloaded.map_or(since, |last| since.max(last.min(cx.now()) - OVERLAP)),
            followed,
            since,
            is_trial: cx.is_trial,
            emails: preferences.emails.clone(),
            fingerprints: self.fingerprints.clone(),
            redactor: Redactor::for_content([]),
        }
    }

    /// Works out the agenda on a blocking thread. `read` gives the unfolded files in the reply.
    pub async fn advance(
        &mut self,
        cx: &Context,
        preferences: &Preferences,
        plan: Plan,
        reply: Reply,
        read: impl FnOnce(&Reply) -> Vec<String> + Send + 'static,
    ) -> Result<Agenda, Failure> {
        let now = cx.now();
        let working = tokio::task::spawn_blocking(move || {
            plan.apply(&read(&reply)).map_err(|error| error.failure(&reply))
        });
        let mut agenda = working.await.map_err(|error| {
            Failure::internal("The calendar could not be read. Please report this if it lasts.")
                .detail(error)
        })??;
        self.timing = preferences.hash(cx);
        self.downloaded = Some(now);
        self.fingerprints = std::mem::take(&mut agenda.fingerprints);
        Ok(agenda)
    }
}

/// Resolves daily, so that the agenda does not run out when the interval is very long.
pub async fn replan_due() {
    tokio::time::sleep(REPLAN_INTERVAL * 4).await;
}
