//! Gets from the address that the user gave to a feed: directly, by a redirect, or through a page.

use chrono::TimeDelta;
use perch_connector::http::{Reply, Validators, host_of};
use perch_connector::{Context, Failure, FailureKind};
use url::{Position, Url};

use super::discovery;
use super::document::{Document, ParseError};

const ACCEPT: &str = "application/atom+xml, application/rss+xml, application/feed+json, \
    application/xml;q=0.9, text/xml;q=0.9, text/html;q=0.5, */*;q=0.1";
/// Caps the cache lifetime. Some servers ask for years, which would delay updates.
const MAX_LIFETIME: TimeDelta = TimeDelta::hours(5);

pub struct Fetcher<'a> {
    pub cx: &'a Context,
    /// As the user gave it, with any user name and password.
    pub address: &'a Url,
    /// This address has not been synced yet.
    pub is_first: bool,
}

/// A reply that proved to be a feed.
pub struct Found {
    /// Where to ask the next time.
    pub location: Url,
    pub reply: Reply,
    pub document: Document,
    /// It was found through a link on a web page.
    pub discovered: bool,
}

impl Fetcher<'_> {
    pub async fn get(&self, url: &Url, validators: &Validators) -> Result<Reply, Failure> {
        let mut url = url.clone();
        if url.origin() == self.address.origin() {
            // Neither can fail on a web address.
            let _ = url.set_username(self.address.username());
            let _ = url.set_password(self.address.password());
        }
        let request = self.cx.http.get(url).header("accept", ACCEPT).unless_unchanged(validators);
        let request = request.reuse(self.cx.reuse(self.is_first));
        if self.cx.forced { request.header("cache-control", "max-age=0") } else { request }
            .send()
            .await
    }

    /// The feed in `reply`, which came from `asked`. With `discover`, it may be a page with a feed.
    pub async fn feed(&self, asked: &Url, reply: Reply, discover: bool) -> Result<Found, Failure> {
        if !reply.status.is_success() {
            return Err(explain_failure(&reply));
        }
        match self.read(&reply) {
            Ok(document) => Ok(found(asked, reply, document)),
            Err(ParseError::WebPage) if discover => self.discover(&reply).await,
            Err(error) => Err(error.failure(&reply)),
        }
    }

    async fn discover(&self, page: &Reply) -> Result<Found, Failure> {
        self.cx.report("Looking for the page's feed");
        let mut first_failure = None;
        for url in discovery::candidates(page) {
            match self.get(&url, &Validators::default()).await {
                Ok(reply) if reply.status.is_success() => match self.read(&reply) {
                    Ok(document) => {
                        return Ok(Found { discovered: true, ..found(&url, reply, document) });
                    }
                    Err(ParseError::WebPage | ParseError::NoFeed | ParseError::Empty) => {}
                    Err(error) => return Err(error.failure(&reply)),
                },
                Ok(reply) if matches!(reply.status.as_u16(), 400 | 403..=410) => {}
                // Stop here. Trying the next candidate might pick the wrong feed for good, such as
                // the comments feed.
                Ok(reply) => return Err(explain_failure(&reply)),
                Err(failure) if failure.kind == FailureKind::RateLimited => return Err(failure),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        Err(first_failure.unwrap_or_else(|| {
            let host = host_of(&page.url);
            let why = format!("This page on {host} offers no feed. Enter the feed's own address.");
            Failure::remote(why).on("url").detail(page.summary())
        }))
    }

    fn read(&self, reply: &Reply) -> Result<Document, ParseError> {
        let mut base = reply.url.clone();
        // A relative link would inherit the secret part of the address.
        if self.cx.is_secret("url") {
            base.set_path("/");
            base.set_query(None);
        }
        Document::read(reply, &base)
    }
}

fn found(asked: &Url, reply: Reply, document: Document) -> Found {
    let downgraded = asked.scheme() == "https" && reply.url.scheme() != "https";
    let location = if reply.moved_permanently && !downgraded { &reply.url } else { asked };
    Found { location: without_password(location), reply, document, discovered: false }
}

pub fn without_password(url: &Url) -> Url {
    let bare = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
    Url::parse(&bare).unwrap_or_else(|_| url.clone())
}

fn explain_failure(reply: &Reply) -> Failure {
    let host = host_of(&reply.url);
    match reply.status.as_u16() {
        401 => Failure::auth("url", format!(
            "{host} asks for a valid password. Put it in the address, as https://user:password@{host}/…, or get a new private address."
        )).detail(reply.summary()),
        403 => Failure::remote(format!(
            "{host} refused access (403). Check that the address opens in a browser."
        )).on("url").detail(reply.summary()),
        _ => reply.failure("url", "url"),
    }
}

/// The longest of what the headers and the feed's own `ttl` ask for.
pub fn lifetime(reply: &Reply, ttl: Option<TimeDelta>) -> Option<TimeDelta> {
    let control = reply.header("cache-control").unwrap_or_default().to_ascii_lowercase();
    let seconds = |text: &str| {
        let seconds: u64 = text.trim().trim_matches('"').parse().ok()?;
        Some(TimeDelta::seconds(u32::try_from(seconds).unwrap_or(u32::MAX).into()))
    };
    let mut directives = control.split(',').map(str::trim);
    let max_age = directives.find_map(|directive| seconds(directive.strip_prefix("max-age=")?));
    let age = reply.header("age").and_then(seconds).unwrap_or_default();
    let expires = || Some(reply.date_header("expires")? - reply.server_time());
    let cacheable = !control.contains("no-cache") && !control.contains("no-store");
    let served = max_age.map(|max_age| max_age - age).or_else(expires).filter(|_| cacheable);
    let longest = served.max(ttl).filter(|longest| *longest > TimeDelta::zero());
    longest.map(|longest| longest.min(MAX_LIFETIME))
}
