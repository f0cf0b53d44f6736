//! A secret header, bound to the origin that it was entered for.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use perch_ports::Secret;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

use crate::Failure;

/// Sent only to its own origin, however a request gets there: directly, by a redirect or by a
/// paging link.
#[derive(Clone)]
pub struct Credential {
    origin: Origin,
    name: HeaderName,
    /// Absent for a sign-in, whose token is fetched for each request.
    value: Option<HeaderValue>,
}

impl Credential {
    /// The header `name: value`. A failure marks the setting `token`.
    pub fn header(origin: &Url, name: &str, value: &Secret) -> Result<Self, Failure> {
        let name = HeaderName::try_from(name).map_err(|_| {
            Failure::settings("auth_header", format!("\"{name}\" cannot be a header's name."))
        })?;
        let value = Some(value.expose()).filter(|text| text.is_ascii());
        let mut value =
            value.and_then(|text| HeaderValue::try_from(text).ok()).ok_or_else(|| {
                Failure::settings(
                    "token",
                    "The token holds a line break or an odd character. Paste it again.",
                )
            })?;
        value.set_sensitive(true);
        Ok(Self { origin: origin.origin(), name, value: Some(value) })
    }

    /// The access token of the connector's sign-in, renewed once if the server answers 401.
    pub fn signed_in(origin: &Url) -> Self {
        Self { origin: origin.origin(), name: AUTHORIZATION, value: None }
    }

    pub(super) fn needs_token(&self) -> bool {
        self.value.is_none()
    }

    pub(super) fn fill(&mut self, token: &Secret) {
        if self.needs_token() {
            self.value = HeaderValue::try_from(format!("Bearer {}", token.expose())).ok();
            self.value.iter_mut().for_each(|value| value.set_sensitive(true));
        }
    }

    pub fn is_header_name(name: &str) -> bool {
        HeaderName::try_from(name).is_ok()
    }

    /// Whether a header of this name usually holds a credential.
    pub fn is_secret_header(name: &str) -> bool {
        let name = name.to_lowercase();
        ["authorization", "cookie", "token", "secret", "key", "password", "auth"]
            .iter()
            .any(|word| name.ends_with(word))
    }

    /// `Authorization: Bearer TOKEN`. The token may already start with "Bearer ".
    pub fn bearer(origin: &Url, token: &Secret) -> Result<Self, Failure> {
        let token = match token.expose().split_once(' ') {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("bearer") => rest.trim(),
            _ => token.expose(),
        };
        Self::header(origin, "authorization", &Secret::new(format!("Bearer {token}")))
    }

    pub fn basic(origin: &Url, user: &str, password: &Secret) -> Result<Self, Failure> {
        let pair = BASE64_STANDARD.encode(format!("{user}:{}", password.expose()));
        Self::header(origin, "authorization", &Secret::new(format!("Basic {pair}")))
    }

    /// Takes `user:password@` out of `url`, so that it is bound to the origin like any other.
    pub(super) fn take_from(url: &mut Url) -> Option<Self> {
        if url.username().is_empty() && url.password().is_none() {
            return None;
        }
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let user = decode(url.username());
        let password = decode(url.password().unwrap_or_default());
        url.set_username("").and(url.set_password(None)).ok()?;
        Self::basic(url, &user, &Secret::new(password)).ok()
    }

    /// The secret as it is sent, without its scheme, and the password inside it if there is one.
    pub(super) fn secrets(&self) -> Vec<String> {
        let value = self.value.as_ref().and_then(|value| value.to_str().ok()).unwrap_or_default();
        let token = value.split_once(' ').map_or(value, |(_, token)| token);
        let password = self.login().map(|(_, password)| password.expose().to_owned());
        password.into_iter().chain([token.to_owned()]).collect()
    }

    /// The user and password of a Basic credential.
    pub(super) fn login(&self) -> Option<(String, Secret)> {
        let pair = self.value.as_ref()?.to_str().ok()?.strip_prefix("Basic ")?;
        let pair = Secret::new(String::from_utf8_lossy(&BASE64_STANDARD.decode(pair).ok()?));
        let (user, password) = pair.expose().split_once(':')?;
        Some((user.to_owned(), Secret::new(password)))
    }

    pub(super) fn is_for(&self, url: &Url) -> bool {
        url.origin() == self.origin
    }

    pub(super) fn apply(&self, url: &Url, headers: &mut HeaderMap) {
        if let Some(value) = self.value.as_ref().filter(|_| self.is_for(url)) {
            headers.insert(self.name.clone(), value.clone());
        }
    }
}
