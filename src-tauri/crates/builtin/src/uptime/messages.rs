//! The messages that a check sends: down, back, and a certificate near its end.

use perch_connector::http::host_of;
use perch_connector::text::duration;
use perch_connector::{Classification, Context, Event, Item, Message, Time};
use serde_json::{Value, json};

use super::check::Answer;
use super::{CERTIFICATE_EVENT, Cursor, INCIDENT_KEY, STATUS_EVENT, Uptime};
use crate::service::site_name;

impl Uptime {
    pub(super) fn site(&self) -> String {
        site_name(&self.check.url)
    }

    /// With the user's name for the site, since two checks may share a host.
    pub(super) fn title(&self, cx: &Context, headline: &str) -> String {
        format!("{} {headline}", cx.name.clone().unwrap_or_else(|| self.site()))
    }

    pub(super) fn link(&self, cx: &Context) -> String {
        match cx.is_secret("url") {
            true => self.check.url.origin().ascii_serialization(),
            false => self.check.url.to_string(),
        }
    }

    pub(super) fn recovery_item(
        &self,
        cx: &Context,
        cursor: &Cursor,
        since: Time,
        answer: &Answer,
    ) -> Item {
        let seconds = (cx.now() - since).num_seconds().max(0);
        let length = duration(cx.now() - since);
        let content = match cursor.has_gap {
            true => {
                format!("It went down {length} ago. Perch could not look for part of that time.")
            }
            false => format!("It was down for {length}."),
        };
        let facts = json!({
            "status": "up", "since": since, "downSeconds": seconds,
            "httpStatus": answer.status, "millis": answer.millis,
        });
        let item = self.item(cx, &format!("up:{}", cursor.outages), "is back", content, facts);
        Item { incident: Some(INCIDENT_KEY.into()), ..item }
    }

    pub(super) fn expiry(&self, cx: &Context, host: &str, end: Time) -> Item {
        let whose = match host == host_of(&self.check.url) {
            true => "Its certificate".to_owned(),
            false => format!("The certificate of {host}, to which it redirects,"),
        };
        let content = format!("{whose} expires on {}. Renew it before then.", day(end));
        let facts = json!({"expiresAt": end, "daysLeft": (end - cx.now()).num_days()});
        let source = format!("certificate:{}", end.timestamp());
        let mut item = self.item(cx, &source, "needs a new certificate", content, facts);
        item.events[0].kind = CERTIFICATE_EVENT.into();
        item
    }

    pub(super) fn item(
        &self,
        cx: &Context,
        source: &str,
        headline: &str,
        content: String,
        mut facts: Value,
    ) -> Item {
        let url = self.link(cx);
        facts["site"] = self.site().into();
        facts["url"] = url.as_str().into();
        let message = Message {
            source: format!("uptime:{source}"),
            channel: "uptime".into(),
            title: Some(self.title(cx, headline)),
            content,
            url: Some(url),
            metadata: facts.as_object().cloned(),
            classification: Some(Classification::Automated),
            ..Message::default()
        };
        Item::new(message, Event::new(STATUS_EVENT, facts))
    }
}

pub fn day(time: Time) -> String {
    time.format("%-d %B %Y").to_string()
}
