//! Warns before a token expires. GitLab reports the date only through a separate request.

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use perch_connector::{Context, Time, Warning};
use serde_json::Value;

use super::api::Api;
use crate::forge::{EXPIRY_WARNING_PERIOD, expiry_warning};
use crate::lenient_json::LenientJson;
use crate::service::text;

const CHECK_INTERVAL: TimeDelta = TimeDelta::hours(6);

#[derive(Default)]
pub struct Expiry {
    asked: Option<Time>,
    warning: Option<Warning>,
}

impl Expiry {
    /// Old servers and other kinds of token do not support this request, which must not fail the
    /// sync.
    pub async fn warning(&mut self, cx: &Context, api: &Api) -> Option<Warning> {
        let is_due =
            cx.forced || self.asked.is_none_or(|at| (cx.now() - at).abs() >= CHECK_INTERVAL);
        if is_due {
            let reply = api.get(cx, api.url(&["personal_access_tokens", "self"])).await;
            self.asked = reply.is_ok().then(|| cx.now());
            if let Some(reply) = reply.ok().filter(|reply| reply.status.is_success()) {
                let token = reply.lenient_json::<Value>().unwrap_or_default();
                let day = text(&token["expires_at"]).and_then(|day| day.parse::<NaiveDate>().ok());
                // A token expires at the start of that day.
                let end = day.map(|day| day.and_time(NaiveTime::MIN).and_utc());
                let soon = end.filter(|end| *end - reply.server_time() <= EXPIRY_WARNING_PERIOD);
                self.warning = soon.map(|end| expiry_warning(end.format("%-d %B %Y")));
            }
        }
        self.warning.clone()
    }
}
