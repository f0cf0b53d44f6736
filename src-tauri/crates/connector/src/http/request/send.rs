//! Sends a request, following redirects by hand.

use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, HeaderMap};
use reqwest::tls::TlsInfo;
use reqwest::{Method, StatusCode};
use url::Url;

use super::Request;
use crate::http::body::Download;
use crate::http::chain::Chain;
use crate::http::{Credential, Lines, Reach, Reply, Reuse, host_of, is_loopback, transport_error};
use crate::{Failure, locked, oauth};

impl Request<'_> {
    /// Returns the reply whatever its status: see [`Reply::ok`]. A 429 also rate-limits the whole
    /// host.
    pub async fn send(self) -> Result<Reply, Failure> {
        let tested = &self.http.shared.tested;
        let reuse = self.reuse;
        let key = (reuse != Reuse::No && self.method == Method::GET).then(|| {
            let mut headers = self.headers_with_credentials();
            headers.remove(CACHE_CONTROL);
            headers.remove(ACCEPT);
            (self.url.clone(), headers)
        });
        let is_discovering = self.http.is_discovering;
        if let Some(reply) = key.as_ref().and_then(|key| tested.find(key, reuse)) {
            return Ok(reply);
        }
        let reply = self.sign_and_send().await?;
        if let Some(key) = key.filter(|_| reuse == Reuse::Keep && reply.status.is_success()) {
            tested.keep(key, reply.clone(), is_discovering);
        }
        Ok(reply)
    }

    /// For a reply that never ends. A successful one comes with its lines and no body, and counts
    /// towards no limit on open requests. A sign-in's token is not sent.
    pub async fn stream(self) -> Result<(Reply, Option<Lines>), Failure> {
        let mut chain = Chain::streaming();
        let reply = self.header("accept-encoding", "identity").follow_redirects(&mut chain).await?;
        Ok((reply, chain.lines))
    }

    async fn sign_and_send(self) -> Result<Reply, Failure> {
        if !self.credentials.iter().any(Credential::needs_token) {
            return self.follow_redirects(&mut Chain::default()).await;
        }
        let mut rejected = None;
        loop {
            let token = self.http.access_token(rejected.as_ref()).await?;
            let mut request = self.clone();
            request.credentials.iter_mut().for_each(|credential| credential.fill(&token));
            let reply = Box::pin(request.follow_redirects(&mut Chain::default())).await?;
            if reply.status != StatusCode::UNAUTHORIZED {
                return Ok(reply);
            }
            if rejected.replace(token).is_some() {
                return Err(oauth::revoked().detail(reply.summary()));
            }
        }
    }

    async fn follow_redirects(mut self, chain: &mut Chain) -> Result<Reply, Failure> {
        let first_host = host_of(&self.url);
        let mut permanent = true;
        let mut acted = false;
        let mut took = Duration::ZERO;
        let mut certificates = Vec::new();
        let mut requested_urls = Vec::new();
        for hop in 0..=self.redirect_limit {
            requested_urls.push(self.url.clone());
            let mut reply = self.ask(chain).await.map_err(|failure| Failure {
                untouched: failure.untouched && hop == 0,
                ..failure
            })?;
            took += reply.took;
            certificates.extend(reply.certificate.take().map(|der| (host_of(&self.url), der)));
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
                reply.certificate = certificates.first().map(|(_, der)| der.clone());
                reply.certificates = certificates;
                reply.moved_permanently = hop > 0 && permanent;
                reply.credentials = self.credentials;
                reply.requested_urls = requested_urls;
                return Ok(reply);
            };
            chain.keep_cookies(&reply);
            permanent &= matches!(reply.status.as_u16(), 301 | 308);
            acted |= self.method != Method::GET && matches!(reply.status.as_u16(), 302 | 303);
            self.redirect(reply.status, target)?;
        }
        Err(Failure::remote(format!(
            "{first_host} redirects more than {} times in a row. Check the address.",
            self.redirect_limit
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

    /// One exchange, or two if the server wants its password by Digest.
    async fn ask(&self, chain: &mut Chain) -> Result<Reply, Failure> {
        let reply = self.exchange(chain).await?;
        let body = self.body.as_deref().unwrap_or_default();
        if !chain.answer_challenge(&reply, &self.method, body, &self.credentials) {
            return Ok(reply);
        }
        chain.keep_cookies(&reply);
        Box::pin(self.exchange(chain)).await
    }

    fn headers_with_credentials(&self) -> HeaderMap {
        let mut headers = self.headers.clone();
        for credential in &self.credentials {
            credential.apply(&self.url, &mut headers);
        }
        headers
    }

    async fn exchange(&self, chain: &mut Chain) -> Result<Reply, Failure> {
        let http = self.http;
        let host = host_of(&self.url);
        let hosts = &http.shared.hosts;
        let meter = http.meter();
        let permit = hosts.acquire_permit(&host, &http.shared.throttle, &http.queue_time).await;
        hosts.check(&host, http.now())?;

        let mut headers = self.headers_with_credentials();
        chain.apply(&self.url, &mut headers);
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
            transport_error::explain(&self.url, error)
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
            certificates: Vec::new(),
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
        if chain.streams && reply.status.is_success() {
            chain.lines = Some(Lines::new(response));
            return Ok(reply);
        }
        let mut download = Download {
            url: &self.url,
            limit: self.limit,
            meter,
            queue_time: &http.queue_time,
            paused: Duration::ZERO,
        };
        let body = download.read(response, &reply.headers).await?;
        hosts.record_answer(&host);
        Ok(Reply { body, took: sent.elapsed().saturating_sub(download.paused), ..reply })
    }
}
