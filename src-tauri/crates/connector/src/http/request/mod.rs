//! Builds a request.

mod send;

use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::body::Limit;
use super::{Credential, Http, Reuse, Validators};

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
    redirect_limit: usize,
    limit: Limit,
    reuse: Reuse,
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
            redirect_limit: REDIRECT_LIMIT,
            limit: Limit::Whole(super::REPLY_LIMIT),
            reuse: Reuse::No,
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
        self.limit = Limit::Whole(limit << 20);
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

    /// Reads no more of the body than about this, and does not fail if there is more.
    pub fn first_mebibytes(mut self, limit: usize) -> Self {
        self.limit = Limit::Start(limit << 20);
        self
    }

    pub fn at_most_redirects(mut self, limit: usize) -> Self {
        self.redirect_limit = limit;
        self
    }

    pub fn reuse(mut self, reuse: Reuse) -> Self {
        self.reuse = reuse;
        self
    }
}
