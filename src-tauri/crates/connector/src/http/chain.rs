//! What a request learns on its way through redirects and challenges. None of it outlives the
//! request.

use cookie_store::CookieStore;
use http_auth::{DigestClient, PasswordParams};
use reqwest::header::{
    AUTHORIZATION, COOKIE, HeaderMap, HeaderValue, SET_COOKIE, WWW_AUTHENTICATE,
};
use reqwest::{Method, StatusCode};
use url::{Position, Url};

use super::{Credential, Lines, Reply};

#[derive(Default)]
pub(super) struct Chain {
    cookies: CookieStore,
    /// The answer to a Digest challenge. It is good for one request.
    answer: Option<HeaderValue>,
    /// The body of a successful reply is wanted unread, in `lines`.
    pub streams: bool,
    pub lines: Option<Lines>,
}

impl Chain {
    pub fn streaming() -> Self {
        Self { streams: true, ..Self::default() }
    }

    pub fn keep_cookies(&mut self, reply: &Reply) {
        for cookie in reply.headers.get_all(SET_COOKIE) {
            // A cookie that is malformed or for another host is dropped, as in a browser.
            let _ = self.cookies.parse(&String::from_utf8_lossy(cookie.as_bytes()), &reply.url);
        }
    }

    /// Returns whether `reply` is a Digest challenge that one of the credentials can answer.
    pub fn answer_challenge(
        &mut self,
        reply: &Reply,
        method: &Method,
        body: &[u8],
        credentials: &[Credential],
    ) -> bool {
        if reply.status != StatusCode::UNAUTHORIZED {
            return false;
        }
        let logins = credentials.iter().filter(|credential| credential.is_for(&reply.url));
        let Some((user, password)) = logins.filter_map(Credential::login).next_back() else {
            return false;
        };
        let parameters = PasswordParams {
            username: &user,
            password: password.expose(),
            uri: &reply.url[Position::BeforePath..Position::AfterQuery],
            method: method.as_str(),
            body: Some(body),
        };
        let headers = reply.headers.get_all(WWW_AUTHENTICATE);
        let answer = (headers.iter())
            .filter_map(|header| http_auth::parse_challenges(header.to_str().ok()?).ok())
            .flatten()
            .find_map(|challenge| {
                DigestClient::try_from(&challenge).ok()?.respond(&parameters).ok()
            });
        self.answer = answer.and_then(|answer| HeaderValue::try_from(answer).ok());
        self.answer.is_some()
    }

    pub fn apply(&mut self, url: &Url, headers: &mut HeaderMap) {
        if let Some(mut answer) = self.answer.take() {
            answer.set_sensitive(true);
            headers.insert(AUTHORIZATION, answer);
        }
        let set =
            self.cookies.get_request_values(url).map(|(name, value)| format!("{name}={value}"));
        let mut cookies: Vec<_> = set.collect();
        if cookies.is_empty() {
            return;
        }
        cookies.extend(headers.get(COOKIE).and_then(|own| own.to_str().ok()).map(str::to_owned));
        if let Ok(mut value) = HeaderValue::try_from(cookies.join("; ")) {
            value.set_sensitive(true);
            headers.insert(COOKIE, value);
        }
    }
}
