//! A whole reply, and what its status and headers mean.

use std::borrow::Cow;

use chrono::{DateTime, TimeDelta};
use perch_ports::Time;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Credential, NESTING_LIMIT, has_too_many_values, host_of, hosts, too_many_values};
use crate::text::{decode, one_line};
use crate::{Failure, Redactor};

/// The longest wait that one reply can impose.
const MAX_WAIT: TimeDelta = TimeDelta::hours(24);

#[derive(Clone)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Where the reply came from, after any redirects.
    pub url: Url,
    /// There were redirects, and all were permanent. Rely on this only after the body has parsed
    /// correctly.
    pub moved_permanently: bool,
    /// When it arrived, by the local clock.
    pub received: Time,
    /// How long the server took, including redirects but not the time spent queued.
    pub took: std::time::Duration,
    /// The certificate of the host that was asked first, in DER.
    pub certificate: Option<Vec<u8>>,
    /// The certificate of each host on the way, with that host.
    pub(super) certificates: Vec<(String, Vec<u8>)>,
    /// After a 429, when its host may be asked again.
    pub(super) rate_limited_until: Option<Time>,
    /// Every URL that was requested, and the credentials used. Error pages often repeat them.
    pub(super) requested_urls: Vec<Url>,
    pub(super) credentials: Vec<Credential>,
}

/// The values to send back in a conditional request, so that the server can answer 304. They are
/// valid for one URL only.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validators {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub etag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_modified: Option<String>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The `Content-Type` header, or HTTP's default if there is none.
    pub fn content_type(&self) -> &str {
        self.header("content-type")
            .filter(|kind| !kind.is_empty())
            .unwrap_or("application/octet-stream")
    }

    /// The body as text, in whichever encoding it came.
    pub fn text(&self) -> Cow<'_, str> {
        decode(&self.body, self.content_type())
    }

    /// Each host on the way that has a certificate, and when that expires.
    pub fn certificate_ends(&self) -> impl Iterator<Item = (&str, Time)> {
        self.certificates.iter().filter_map(|(host, der)| Some((&**host, super::tls::expiry(der)?)))
    }

    pub fn unchanged(&self) -> bool {
        self.status == StatusCode::NOT_MODIFIED
    }

    /// `Last-Modified` is left out unless it is in the past. It has a resolution of one second, so
    /// the current second would hide a second change made within it, and a future date would hide
    /// every change.
    pub fn validators(&self) -> Validators {
        let header = |name| self.header(name).map(str::to_owned);
        let settled = self.date_header("last-modified").is_none_or(|at| at < self.server_time());
        let last_modified = header("last-modified").filter(|_| settled);
        Validators { etag: header("etag"), last_modified }
    }

    /// A header that holds an HTTP date.
    pub fn date_header(&self, name: &str) -> Option<Time> {
        Some(DateTime::parse_from_rfc2822(self.header(name)?).ok()?.to_utc())
    }

    /// The server's clock when it answered, or the local one if it does not say.
    pub fn server_time(&self) -> Time {
        self.date_header("date").unwrap_or(self.received)
    }

    /// The local time at which a wait ends, given the server's time for it.
    pub fn wait_until(&self, server_time: Time) -> Time {
        self.wait_for(server_time - self.server_time())
    }

    /// The local time at which a wait of this length ends. It lasts from a second to a day.
    pub fn wait_for(&self, length: TimeDelta) -> Time {
        self.received + length.clamp(TimeDelta::seconds(1), MAX_WAIT)
    }

    /// `Retry-After`, in seconds or as a date, as a local time.
    pub fn retry_after(&self) -> Option<Time> {
        match self.header("retry-after")?.trim().parse::<u64>() {
            Ok(seconds) => {
                let seconds = u32::try_from(seconds).unwrap_or(u32::MAX);
                Some(self.wait_for(TimeDelta::seconds(seconds.into())))
            }
            Err(_) => Some(self.wait_until(self.date_header("retry-after")?)),
        }
    }

    /// `X-RateLimit-Reset` as a local time. Services send a wait, epoch seconds or milliseconds.
    pub fn limit_reset(&self) -> Option<Time> {
        match self.header("x-ratelimit-reset")?.trim().parse::<i64>().ok()? {
            wait @ ..1_000_000_000 => Some(self.wait_for(TimeDelta::seconds(wait.max(0)))),
            seconds @ ..1_000_000_000_000 => {
                Some(self.wait_until(Time::from_timestamp(seconds, 0)?))
            }
            millis => Some(self.wait_until(Time::from_timestamp_millis(millis)?)),
        }
    }

    /// The `Link` header's target for `rel`, such as `next`.
    pub fn link(&self, rel: &str) -> Option<Url> {
        let headers = self.headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
        headers.flat_map(|header| header.split('<').skip(1)).find_map(|link| {
            let (target, parameters) = link.split_once('>')?;
            let mut rels = parameters
                .split([';', ','])
                .filter_map(|parameter| parameter.split_once('='))
                .filter(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))
                .flat_map(|(_, value)| value.trim().trim_matches('"').split(' '));
            rels.any(|found| found.eq_ignore_ascii_case(rel)).then(|| self.url.join(target).ok())?
        })
    }

    pub fn redirect(&self) -> Option<Url> {
        let location = String::from_utf8_lossy(self.headers.get("location")?.as_bytes());
        let redirects = matches!(self.status.as_u16(), 301 | 302 | 303 | 307 | 308);
        redirects.then(|| self.url.join(&location).ok())?
    }

    /// The reply if its status is 2xx, or else [`Self::failure`].
    pub fn ok(self, address_key: &str, secret_key: &str) -> Result<Self, Failure> {
        if self.status.is_success() { Ok(self) } else { Err(self.failure(address_key, secret_key)) }
    }

    /// The failure that this status usually means. The keys name the settings that may be wrong.
    pub fn failure(&self, address_key: &str, secret_key: &str) -> Failure {
        let host = host_of(&self.url);
        let code = self.status.as_u16();
        let failure = match code {
            401 => Failure::auth(secret_key, format!("The {secret_key} was rejected. Paste a new one.")),
            403 => Failure::remote(format!("{host} refused access (403). Check the {secret_key} and its permissions."))
                .on(secret_key),
            404 => Failure::remote(format!("{host} has nothing at this address (404). Check the address."))
                .on(address_key),
            407 => Failure::proxy("The proxy asks for a password (407). Add it to the proxy's address."),
            408 => Failure::network(format!("{host} gave up waiting for the request (408). Check your connection.")),
            410 => Failure::remote(format!("{host} says that this is gone for good (410). Change the address, or remove the connector."))
                .on(address_key),
            429 => hosts::rate_limit_failure(&host, self.rate_limited_until.unwrap_or(self.received)),
            511 => Failure::network("This network asks you to sign in (511). Open any page in your browser."),
 500.. => Failure {
                retry_at: self.retry_after(),
                ..Failure::remote(format!("{host} is having trouble ({code}). Perch keeps trying."))
            },
            _ => Failure::remote(format!("{host} refused the request ({code}). Check the settings.")),
        };
        Failure { untouched: self.status.is_client_error(), ..failure.detail(self.summary()) }
    }

    /// The status and the start of the body, as the raw error of a failure.
    pub fn summary(&self) -> String {
        let start = String::from_utf8_lossy(&self.body[..self.body.len().min(4096)]);
        format!("HTTP {} {}", self.status, self.quote(&start, 600)).trim_end().to_owned()
    }

    /// Makes text from this reply safe to put in an error: one line, with the request's secrets
    /// redacted.
    pub fn quote(&self, text: &str, limit: usize) -> String {
        let mut redactor = Redactor::with_ellipsis();
        for secret in self.credentials.iter().flat_map(Credential::secrets) {
            if secret.len() > 1 {
                redactor.add_literal(&secret);
            }
        }
        for url in &self.requested_urls {
            redactor.add_requested_url(url);
        }
        one_line(&redactor.text(text), limit)
    }

    /// The body as JSON. Any other shape is a failure, never "nothing new".
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let body = self.body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&self.body);
        let host = host_of(&self.url);
        if has_too_many_values(body) {
            return Err(too_many_values(&host));
        }
        // Parse into a `Value` first: serde_json does not check the depth of the unknown fields
        // that it skips.
        let value = serde_json::from_slice::<serde_json::Value>(body);
        value.and_then(serde_json::from_value).map_err(|error| {
            let why = if error.to_string().starts_with("recursion limit") {
                format!("The reply from {host} is nested deeper than the limit of {NESTING_LIMIT}.")
            } else if body.trim_ascii_start().starts_with(b"<") {
                format!("{host} sent a web page in place of data. Check the address, or sign in to your network.")
            } else {
                format!("{host} sent a reply that Perch does not understand. Check the address.")
            };
            Failure::remote(why).detail(format!("{}; {}", self.quote(&error.to_string(), 300), self.summary()))
        })
    }
}
