//! What plugins for JSON APIs share: their root address, and reading addresses and replies.

use percent_encoding::percent_decode_str;
use perch_connector::http::{Credential, Reply, append_path, host_of};
use perch_connector::{Failure, Fit, Offer, Proposal, Secret, Time};
use serde_json::Value;
use url::Url;

/// A `base_url` without what a browser's address bar adds to it.
pub fn root(mut url: Url) -> Result<Url, Failure> {
    if !url.username().is_empty() || url.password().is_some() {
        let why = "The address holds a user name or password. Take it out, and fill in the token.";
        return Err(Failure::settings("base_url", why));
    }
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

/// The same server, with these segments as the whole path, and no query or fragment.
pub fn with_path(url: &Url, parts: &[String]) -> Url {
    let mut root = url.clone();
    root.set_path("/");
    root.set_query(None);
    root.set_fragment(None);
    append_path(&root, parts)
}

/// A token in the header that the user named.
pub fn token_in_header(origin: &Url, header: &str, token: &Secret) -> Result<Credential, Failure> {
    let header = header.trim_end_matches(':');
    // A token with a space brings its own scheme, such as "Basic" or "Token".
    if header.eq_ignore_ascii_case("authorization") && !token.expose().contains(' ') {
        return Credential::bearer(origin, token);
    }
    Credential::header(origin, header, token)
}

/// A token alone, or with a user as their password.
pub fn login(origin: &Url, user: Option<&str>, token: &Secret) -> Result<Credential, Failure> {
    match user {
        Some(user) => Credential::basic(origin, user, token),
        None => Credential::bearer(origin, token),
    }
}

/// The decoded parts of a URL's path.
pub fn segments(url: &Url) -> Vec<String> {
    let parts = url.path().split('/').filter(|part| !part.is_empty());
    parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned()).collect()
}

/// The part of the path that follows any of `names`.
pub fn segment_after(url: &Url, names: &[&str]) -> Option<String> {
    segments(url).into_iter().skip_while(|part| !names.contains(&part.as_str())).nth(1)
}

/// The value of a query parameter, unless it is blank.
pub fn query(url: &Url, key: &str) -> Option<String> {
    let value = url.query_pairs().find(|(name, _)| name == key)?.1;
    (!value.trim().is_empty()).then(|| value.into_owned())
}

/// `url` with one query parameter set, in place of any that it had by that name.
pub fn with_query(url: &Url, key: &str, value: &str) -> Url {
    let mut changed = url.clone();
    let others = url.query_pairs().filter(|(name, _)| name != key);
    changed.query_pairs_mut().clear().extend_pairs(others).append_pair(key, value);
    changed
}

pub fn proposal(name: &str, settings: Value) -> Option<Proposal> {
    let Value::Object(settings) = settings else { return None };
    Some(Proposal { name: name.to_owned(), settings })
}

/// The one offer for these settings, if there are any.
pub fn offer(label: &str, fit: Fit, proposal: Option<Proposal>) -> Vec<Offer> {
    proposal.map(|proposal| Offer::new(label, fit, proposal)).into_iter().collect()
}

/// A host as a connector's name.
pub fn site_name(url: &Url) -> String {
    host_of(url).trim_start_matches("www.").to_owned()
}

/// An id, which one service sends as a number and the next as text.
pub fn id(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        other => text(other).map(str::to_owned),
    }
}

/// Text that is not blank.
pub fn text(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

pub fn time(value: &Value) -> Option<Time> {
    value.as_str()?.parse().ok()
}

/// The failure for valid JSON of the wrong shape. It must never be taken for "nothing new".
pub fn unexpected_reply(reply: &Reply) -> Failure {
    let host = host_of(&reply.url);
    Failure::remote(format!(
        "{host} sent a reply that Perch does not understand. Check the address."
    ))
    .detail(reply.summary())
}

/// The failure for a request that the service refused, with a message specific to that service.
pub fn refused(reply: &Reply, message: String) -> Failure {
    let untouched = reply.status.is_client_error();
    Failure { untouched, ..Failure::remote(message).detail(reply.summary()) }
}
