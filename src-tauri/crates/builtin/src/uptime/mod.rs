//! `uptime`: an incident while a site is down, and a message before its certificate expires. A site
//! that is down is not a failure of the connector.

mod check;
mod history;
mod messages;

use chrono::TimeDelta;
use perch_connector::chart::Chart;
use perch_connector::http::host_of;
use perch_connector::text::counted;
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, FailureKind, Fit, Incident, Item, Lead,
    Offer, Proposal, Remark, Time, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::check::Check;
use self::history::History;
use self::messages::day;
use crate::digest::hash32;
use crate::service::{offer, proposal, segments, site_name};

const INCIDENT_KEY: &str = "down";
const STATUS_EVENT: &str = "uptime.status_updated";
const CERTIFICATE_EVENT: &str = "uptime.certificate_updated";

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// The page or health check to request.
    #[schemars(with = "form::Address")]
    #[schemars(extend("perch" = {"placeholder": "https://example.org/", "private": true}))]
    url: Url,
    /// # Must contain
    /// The site counts as down when the page lacks these words.
    keyword: Option<String>,
    /// # Must not contain
    /// The site counts as down when the page has these words.
    #[schemars(extend("perch" = {"advanced": true}))]
    forbidden: Option<String>,
    /// # Good statuses
    /// Redirects are followed, unless nothing else is listed here.
    #[schemars(extend("default" = ["200-299"], "perch" = {"advanced": true}))]
    statuses: Vec<String>,
    /// # Down after
    #[schemars(range(min = 1, max = 100), extend("default" = 2))]
    #[schemars(extend("perch" = {"unit": "failed checks in a row"}))]
    tries: u32,
    /// # Certificate warning
    /// Use 0 for none.
    #[schemars(range(max = 365), extend("default" = 14))]
    #[schemars(extend("perch" = {"unit": "days before it expires"}))]
    certificate_days: u32,
    #[schemars(skip)]
    interval: u32,
    #[schemars(skip)]
    timeout: u32,
}

pub struct Uptime {
    check: Check,
    tries: u32,
    certificate_notice: TimeDelta,
    /// A longer gap between two checks means that Perch was asleep, closed or offline.
    max_gap: TimeDelta,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the address, which may be a secret.
    address: u32,
    checked: Option<Time>,
    /// Failed checks in a row.
    streak: u32,
    failing_since: Option<Time>,
    /// The outage has been reported.
    is_down: bool,
    /// Perch made no checks during part of the outage.
    has_gap: bool,
    /// The number of outages so far. It makes each outage's sources unique, even if the clock
    /// changes.
    outages: u32,
    history: History,
}

impl Connector for Uptime {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "uptime",
        name: "Uptime",
        description: "Tells you when a site is down or back, and before its certificate expires.",
        icon: "M3 12h4l2.5-7l5 14l2.5-7h4",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let Settings { url, keyword, forbidden, tries, interval, timeout, .. } = settings;
        Ok(Self {
            check: Check {
                url,
                keyword,
                forbidden,
                statuses: check::statuses(&settings.statuses)?,
            },
            tries,
            certificate_notice: TimeDelta::days(settings.certificate_days.into()),
            max_gap: TimeDelta::seconds(i64::from(interval) * 3 / 2 + i64::from(timeout)),
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let answer = self.check.run(cx).await?;
        let (mut cursor, from) = self.resume(cx, cursor);
        cursor.history.record_span(from, cx.now(), !cursor.is_down);
        cursor.history.record_answer(cx.now(), answer.millis);
        let recovery = cursor.failing_since.take().filter(|_| cursor.is_down);
        let recovery = recovery.map(|since| self.recovery_item(cx, &cursor, since, &answer));
        cursor.streak = 0;
        cursor.is_down = false;
        cursor.has_gap = false;

        let mut text = format!("Up. It answered in {} ms.", answer.millis);
        let first_end = answer.certificates.iter().map(|(_, end)| *end).min();
        text.extend(first_end.map(|end| format!(" Its certificate is valid until {}.", day(end))));
        let is_near = |end: Time| end - cx.now() < self.certificate_notice;
        let ending = answer.certificates.iter().filter(|(_, end)| is_near(*end));
        let warnings = ending.map(|(host, end)| self.expiry(cx, host, *end));
        let items = recovery.into_iter().chain(warnings).collect();
        let remark = Some(Remark::new(text, first_end.is_some_and(is_near)));
        Ok(Batch {
            remark,
            incidents: Some(Vec::new()),
            title: Some(self.site()),
            ..Batch::new(items, cursor)
        })
    }

    fn outage(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
        failure: &Failure,
    ) -> Option<Batch<Cursor>> {
        use FailureKind::{Auth, Network, Remote};
        if !matches!(failure.kind, Auth | Network | Remote)
            || failure.at_proxy
            || failure.server_is_up
        {
            return None;
        }
        let (mut cursor, from) = self.resume(cx, cursor);
        let since = *cursor.failing_since.get_or_insert(cx.now());
        if cursor.is_down || cursor.streak == 0 {
            cursor.history.record_span(from, cx.now(), !cursor.is_down);
        }
        cursor.streak = cursor.streak.saturating_add(1);
        // Keep only the first sentence. The rest is advice about Perch's settings.
        let reason = failure.message.split_inclusive(". ").next().unwrap_or_default().trim();
        let mut items = Vec::new();
        if !cursor.is_down && cursor.streak >= self.tries {
            cursor.is_down = true;
            cursor.outages += 1;
            cursor.history.record_span(since, cx.now(), false);
            let facts = json!({"status": "down", "reason": reason, "since": since});
            let source = format!("down:{}", cursor.outages);
            let item = self.item(cx, &source, "is down", reason.to_owned(), facts);
            items.push(Item { incident: Some(INCIDENT_KEY.into()), ..item });
        }
        let state = match self.tries.saturating_sub(cursor.streak) {
            _ if cursor.is_down => "Down.".to_owned(),
            1 => "One more look before it counts as down.".to_owned(),
            left => format!("{} before it counts as down.", counted(left as usize, "more look")),
        };
        let incident = cursor.is_down.then(|| Incident {
            key: INCIDENT_KEY.into(),
            title: self.title(cx, "is down"),
            detail: reason.to_owned(),
            url: Some(self.link(cx)),
            since: Some(since),
        });
        let remark = Some(Remark::new(format!("{state} {reason}"), true));
        Some(Batch {
            remark,
            incidents: incident.map(|one| vec![one]),
            ..Batch::new(items, cursor)
        })
    }

    fn charts(cursor: Cursor, now: Time) -> Vec<Chart> {
        cursor.history.charts(now)
    }

    fn events() -> Vec<EventSample> {
        let url = "https://shop.example.org/";
        let reason = "shop.example.org answered 503.";
        let down = json!({"status": "down", "reason": reason, "since": "2030-01-15T09:30:00Z", "site": "shop.example.org", "url": url});
        let ending = json!({"expiresAt": "2030-01-15T09:30:00Z", "daysLeft": 13, "site": "shop.example.org", "url": url});
        vec![
            EventSample::new(STATUS_EVENT, "A site goes down or is back", down)
                .with_message("Example shop is down", reason),
            EventSample::new(CERTIFICATE_EVENT, "A site's certificate expires soon", ending)
                .with_message(
                    "Example shop needs a new certificate",
                    "It expires on 15 January 2030.",
                ),
        ]
    }

    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let Some(url) = lead.url().filter(|url| url.scheme().starts_with("http")) else {
            return Vec::new();
        };
        let is_a_page = lead.reply().is_some_and(|reply| reply.content_type().contains("html"));
        let fit = match Self::recognise(url) {
            Some(_) => Fit::Certain,
            None if is_a_page && url.path() == "/" => Fit::Works,
            None => Fit::Possible,
        };
        offer("Tell me when it is down", fit, proposal(&site_name(url), json!({"url": url})))
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        let last = segments(url).pop()?.to_lowercase();
        let is_check =
            ["health", "healthz", "healthcheck", "ping", "readyz", "livez", "up"].contains(&&*last);
        proposal(&host_of(url), json!({"url": url})).filter(|_| is_check)
    }
}

impl Uptime {
    /// The cursor for a check that has just ended, and the start of the period that the check
    /// covers.
    fn resume(&self, cx: &Context, saved: Option<Cursor>) -> (Cursor, Time) {
        let mut cursor = saved.unwrap_or_default();
        let now = cx.now();
        let address = hash32(self.check.url.as_str());
        // An outage and the history outlast an edit of the address. A few failed checks do not.
        if std::mem::replace(&mut cursor.address, address) != address && !cursor.is_down {
            cursor.streak = 0;
            cursor.failing_since = None;
        }
        let last = cursor.checked.replace(now).filter(|at| *at <= now && now - *at <= self.max_gap);
        match last {
            None if cursor.is_down => cursor.has_gap = true,
            // Failures before and after a gap do not count as consecutive. Manual syncs are the
            // exception, since they always have gaps between them.
            None if !cx.forced => {
                cursor.streak = 0;
                cursor.failing_since = None;
            }
            None => cursor.failing_since = None,
            Some(_) => {}
        }
        (cursor, last.unwrap_or(now))
    }
}
