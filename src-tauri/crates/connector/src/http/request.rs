//! Builds a request and sends it, following redirects by hand.

use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::tls::TlsInfo;
use reqwest::{Method, StatusCode};
use url::Url;

use super::{
    Credential, Http, Reach, Reply, Validators, body, host_of, is_loopback, transport_error,
};
use crate::locked;
use crate::{Failure, oauth};

const REDIRECT_LIMIT: usize = 10;

#[must_use]
#[derive(Clone)]
pub struct Request<'a> {
    http: &'a Http,
    method: Method,
    url: Url,
    headers: HeaderMap,
    credentials: Vec<Credential>,
    body: Option<Vec<u8>>,
    /// The redirects that are followed.
    follow: &'static [u16],
    reply_limit: usize,
}

impl<'a> Request<'a> {
    pub(super) fn new(http: &'a Http, method: Method, mut url: Url) -> Self {
        let credentials = Credential::take_from(&mut url).into_iter().collect();

        Self {
            http,
            method,
            url,
            headers: HeaderMap::new(),
            credentials,
            body: None,
            follow: &[301, 302, 303, 307, 308],
            reply_limit: super::REPLY_LIMIT,
        }
    }

    /// Adds a header that is no secret. One that HTTP cannot carry is left out.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            self.headers.insert(name, value);
        }
        self
    }

    pub fn query(mut self, key: &str, value: &str) -> Self {
        self.url.query_pairs_mut().append_pair(key, value);
        self
    }

    pub fn credential(mut self, credential: &Credential) -> Self {
        self.credentials.push(credential.clone());
        self
    }

    /// Asks for 304 if nothing changed since the reply that gave these validators.
    pub fn unless_unchanged(mut self, validators: &Validators) -> Self {
        if let Some(etag) = &validators.etag {
            self = self.header("if-none-match", etag);
        }
        if let Some(date) = &validators.last_modified {
            self = self.header("if-modified-since", date);
        }
        self
    }

    pub fn json(self, body: &serde_json::Value) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = Some(body.into());
        self
    }

    /// Fails if the reply is larger than this.
    pub fn at_most_mebibytes(mut self, limit: usize) -> Self {
        self.reply_limit = limit << 20;
        self
    }

    /// Returns a redirect as the reply, instead of following it.
    pub fn without_redirects(mut self) -> Self {
        self.follow = &[];
        self
    }

    /// Follows only 307 and 308, which repeat the request with the same method and body.
    pub fn with_method_preserving_redirects(mut self) -> Self {
        self.follow = &[307, 308];
        self
    }

    /// Returns the reply whatever its status: see [`Reply::ok`]. A 429 also rate-limits the whole
    /// host.
    pub async fn send(self) -> Result<Reply, Failure> {
        if !self.credentials.iter().any(Credential::needs_token) {
            return self.follow_redirects().await;
        }
        let mut rejected = None;
        loop {
            let token = self.http.access_token(rejected.as_ref()).await?;
            let mut request = self.clone();
            request.credentials.iter_mut().for_each(|credential| credential.fill(&token));
            let reply = Box::pin(request.follow_redirects()).await?;
            if reply.status != StatusCode::UNAUTHORIZED {
                return Ok(reply);
            }
            if rejected.replace(token).is_some() {
                return Err(oauth::revoked().detail(reply.summary()));
            }
        }
    }

    async fn follow_redirects(mut self) -> Result<Reply, Failure> {
        let first_host = host_of(&self.url);
        let mut permanent = true;
        let mut acted = false;
        let mut took = Duration::ZERO;
        let mut certificate = None;
        let mut requested_urls = Vec::new();
        for hop in 0..=REDIRECT_LIMIT {
            requested_urls.push(self.url.clone());
            let mut reply = self.exchange().await.map_err(|failure| Failure {
                untouched: failure.untouched && hop == 0,
                ..failure
            })?;
            took += reply.took;
            certificate = certificate.or(reply.certificate.take());
            let Some(target) =
                reply.redirect().filter(|_| self.follow.contains(&reply.status.as_u16()))
            else {
                // The server acted on the request before it redirected, even though the result page
                // failed.
                if acted && !reply.status.is_success() {
                    let why = format!(
                        "{first_host} took the request, and then answered {}.",
                        reply.status.as_u16()
                    );
                    return Err(Failure::remote(why));
                }
                reply.took = took;
                reply.certificate = certificate;
                reply.moved_permanently = hop > 0 && permanent;
                reply.credentials = self.credentials;
                reply.requested_urls = requested_urls;
                return Ok(reply);
            };
            permanent &= matches!(reply.status.as_u16(), 301 | 308);
            acted |= self.method != Method::GET && matches!(reply.status.as_u16(), 302 | 303);
            self.redirect(reply.status, target)?;
        }
        Err(Failure::remote(format!(
            "{first_host} redirects more than {REDIRECT_LIMIT} times in a row. Check the address."
        )))
    }

    fn redirect(&mut self, status: StatusCode, mut target: Url) -> Result<(), Failure> {
        let host = host_of(&self.url);
        if !matches!(target.scheme(), "http" | "https") {
            let why = format!("{host} redirects to something that is not a web address.");
            return Err(Failure::remote(why));
        }
        if matches!(status, StatusCode::FOUND | StatusCode::SEE_OTHER) {
            self.method = Method::GET;
            self.body = None;
            self.headers.remove(CONTENT_TYPE);
        } else if self.method != Method::GET && target.origin() != self.url.origin() {
            let why = format!("{host} has moved to {}. Use its new address.", host_of(&target));
            return Err(Failure { untouched: true, ..Failure::remote(why) });
        }
        self.credentials.extend(Credential::take_from(&mut target));
        self.url = target;
        Ok(())
    }

    async fn exchange(&self) -> Result<Reply, Failure> {
        let http = self.http;
        let host = host_of(&self.url);
        let hosts = &http.shared.hosts;
        let mut meter = http.meter();
        let permit = hosts.acquire_permit(&host, &http.shared.throttle, &http.queue_time).await;
        hosts.check(&host, http.now())?;

        let mut headers = self.headers.clone();
        for credential in &self.credentials {
            credential.apply(&self.url, &mut headers);
        }
        let client = locked(&http.shared.clients).get(&self.url, permit.is_parallel)?;
        let record = |reach| {
            if !is_loopback(&self.url) {
                http.trace.record(&host, reach);
            }
        };
        record(Reach::Doubtful);
        let mut request = client.request(self.method.clone(), self.url.clone()).headers(headers);
        if let Some(body) = &self.body {
            request = request.body(body.clone());
        }
        let sent = Instant::now();
        let mut response = request.send().await.map_err(|error| {
            if error.is_connect()
                && let Some(fault) = http.local_fault(&error)
            {
                return fault;
            }
            if transport_error::is_unreachable(&error) {
                record(Reach::Unreachable);
            }
            transport_error::explain(&host, error)
        })?;
        if response.status() == StatusCode::NETWORK_AUTHENTICATION_REQUIRED {
            record(Reach::Unreachable);
        } else if self.url.scheme() == "https" {
            record(Reach::Certain);
        }
        let mut reply = Reply {
            status: response.status(),
            headers: std::mem::take(response.headers_mut()),
            body: Vec::new(),
            url: self.url.clone(),
            moved_permanently: false,
            received: http.now(),
            took: Duration::ZERO,
            certificate: (response.extensions().get::<TlsInfo>())
                .and_then(|tls| Some(tls.peer_certificate()?.to_vec())),
            rate_limited_until: None,
            requested_urls: Vec::new(),
            credentials: Vec::new(),
        };
        if reply.status == StatusCode::TOO_MANY_REQUESTS {
            // If quota remains, a different limit was hit, and the quota's reset time does not
            // apply.
            let is_used_up = reply.header("x-ratelimit-remaining").is_none_or(|left| left == "0");
            let named = reply.retry_after().or_else(|| reply.limit_reset().filter(|_| is_used_up));
            let until = named.unwrap_or_else(|| http.back_off(&self.url));
            hosts.set_rate_limit(&host, until);
            reply.rate_limited_until = Some(until);
        }
        let (body, paused) =
            body::read(response, &host, self.reply_limit, &mut meter, &http.queue_time).await?;
        hosts.record_answer(&host);
        Ok(Reply { body, took: sent.elapsed().saturating_sub(paused), ..reply })
    }
}
