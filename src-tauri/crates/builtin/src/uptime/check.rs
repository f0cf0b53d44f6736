//! One request to the site, and whether its answer counts as up.

use std::ops::RangeInclusive;

use perch_connector::http::{REPLY_LIMIT, Reply, host_of};
use perch_connector::{Context, Failure, Time};
use url::Url;

use crate::html;

/// As many as curl follows.
const REDIRECT_LIMIT: usize = 50;

pub struct Check {
    pub url: Url,
    pub statuses: Vec<RangeInclusive<u16>>,
    pub keyword: Option<String>,
    pub forbidden: Option<String>,
}

pub struct Answer {
    pub status: u16,
    pub millis: u32,
    /// Each host on the way to the page that has a certificate, and when that expires.
    pub certificates: Vec<(String, Time)>,
}

impl Check {
    pub async fn run(&self, cx: &Context) -> Result<Answer, Failure> {
        let has_words = self.keyword.is_some() || self.forbidden.is_some();
        let request = (cx.http.get(self.url.clone()))
            .header("cache-control", "no-cache")
            .at_most_redirects(REDIRECT_LIMIT)
            .first_mebibytes(if has_words { REPLY_LIMIT >> 20 } else { 1 });
        let expects_redirect = self.statuses.iter().all(|range| (300..400).contains(range.start()));
        let reply = if expects_redirect { request.without_redirects() } else { request };
        let reply = reply.send().await?;
        let host = host_of(&reply.url);
        let status = reply.status.as_u16();
        if !self.statuses.iter().any(|range| range.contains(&status)) {
            let failure = reply.failure("url", "url");
            // These do not mean that the site is down: 429 is a rate limit, and 407 and 511 come
            // from the network.
            if matches!(status, 407 | 429 | 511) {
                return Err(failure);
            }
            let message = format!("{host} answered {}.", reply.status);
            return Err(Failure { message, retry_at: None, ..failure });
        }
        if let Some(keyword) =
            self.keyword.as_ref().filter(|keyword| !page_contains(&reply, keyword))
        {
            return Err(Failure::remote(format!("The page lacks \"{keyword}\".")).on("keyword"));
        }
        if let Some(word) = self.forbidden.as_ref().filter(|word| page_contains(&reply, word)) {
            return Err(Failure::remote(format!("The page says \"{word}\".")).on("forbidden"));
        }
        let millis = reply.took.as_millis().try_into().unwrap_or(u32::MAX);
        let certificates = reply.certificate_ends().map(|(host, end)| (host.to_owned(), end));
        Ok(Answer { status, millis, certificates: certificates.collect() })
    }
}

/// Searches both the page's source and its visible text, ignoring case and spacing.
fn page_contains(reply: &Reply, words: &str) -> bool {
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let page = reply.text();
    let words = plain(words);
    plain(&page).contains(&words) || plain(&html::to_words(&page)).contains(&words)
}

/// `200`, `200-299` or `2xx`.
pub fn statuses(typed: &[String]) -> Result<Vec<RangeInclusive<u16>>, Failure> {
    let range = |typed: &String| {
        let text = typed.to_lowercase().replace('–', "-");
        let (low, high) = text.split_once('-').unwrap_or((&text, &text));
        let code = |text: &str, x| {
            text.trim().replace('x', x).parse().ok().filter(|n| (100..600).contains(n))
        };
        let range = code(low, "0").zip(code(high, "9")).map(|(low, high)| low..=high);
        range.filter(|range| !range.is_empty()).ok_or_else(|| {
            let why = format!("\"{typed}\" is not a status. Write it like 200, 200-299 or 2xx.");
            Failure::settings("statuses", why)
        })
    };
    if typed.is_empty() { Ok(vec![200..=299]) } else { typed.iter().map(range).collect() }
}
