//! Sends requests to GitHub, and interprets its errors, most of which are a 403.

use chrono::DateTime;
use perch_connector::http::{Credential, Method, Reply, Request, Validators};
use perch_connector::{Context, Failure, Secret, Time, Warning};
use serde_json::Value;
use url::Url;

use crate::forge::{EXPIRY_WARNING_PERIOD, Repo, expiry_warning};
use crate::lenient_json::LenientJson;
use crate::service::refused;

pub struct Api {
    pub root: Url,
    credential: Credential,
    /// A sign-in renews its token by itself.
    is_signed_in: bool,
}

impl Api {
    pub fn new(root: Url, token: Option<&Secret>) -> Result<Self, Failure> {
        let Some(token) = token else {
            return Ok(Self { credential: Credential::signed_in(&root), root, is_signed_in: true });
        };
        // Users also paste the header's older form, "token TOKEN".
        let token = Secret::new(token.expose().trim_start_matches("token "));
        Ok(Self { credential: Credential::bearer(&root, &token)?, root, is_signed_in: false })
    }

    pub async fn get(&self, cx: &Context, url: Url, known: &Validators) -> Result<Reply, Failure> {
        self.send(cx, Method::GET, url, known).await
    }

    /// Returns the reply whatever its status, except that a rate limit is a failure.
    pub async fn send(
        &self,
        cx: &Context,
        method: Method,
        url: Url,
        known: &Validators,
    ) -> Result<Reply, Failure> {
        self.submit(cx, cx.http.request(method, url).unless_unchanged(known)).await
    }

    /// Like [`Self::send`], for a request that has a body.
    pub async fn submit(&self, cx: &Context, request: Request<'_>) -> Result<Reply, Failure> {
        let request = request
            .credential(&self.credential)
            .header("accept", "application/vnd.github+json")
            .header("x-github-api-version", "2022-11-28");
        let reply = request.send().await?;
        let Some(until) = limited_until(cx, &reply) else { return Ok(reply) };
        Err(Failure::rate_limited(until, "GitHub's rate limit was reached.")
            .detail(reply.summary()))
    }
}

fn limited_until(cx: &Context, reply: &Reply) -> Option<Time> {
    if !matches!(reply.status.as_u16(), 403 | 429) {
        return None;
    }
    let is_used_up = reply.header("x-ratelimit-remaining") == Some("0");
    let named = reply.retry_after().or_else(|| reply.limit_reset().filter(|_| is_used_up));
    named.or_else(|| {
        let is_secondary = message(reply).to_lowercase().contains("secondary rate");
        (is_used_up || is_secondary || reply.status == 429).then(|| cx.http.back_off(&reply.url))
    })
}

fn message(reply: &Reply) -> String {
    let body = reply.lenient_json::<Value>().unwrap_or_default();
    reply.quote(body["message"].as_str().unwrap_or_default(), 200)
}

pub fn is_lockout(reply: &Reply) -> bool {
    message(reply).contains("login attempts")
}

/// The failure for an unsuccessful reply. `repo` is `None` for a request about notifications.
pub fn explain_failure(reply: &Reply, repo: Option<&Repo>) -> Failure {
    let server_message = message(reply);
    let token_failure = |why: String| refused(reply, why).on("token");
    match (reply.status.as_u16(), repo) {
        // Report this as rejected credentials, since more tries with the same token would prolong
        // the lockout.
        (403, _) if is_lockout(reply) => Failure::auth(
            "token",
            "GitHub has locked this account out after too many bad tokens. Paste a valid one, and wait a few minutes.",
        ).detail(reply.summary()),
        (403, _) if reply.header("x-github-sso").is_some() => token_failure(format!(
            "The token is not authorised for the single sign-on of {}. Choose \"Configure SSO\" beside it on GitHub.",
            repo.map_or("your organisation", |repo| &repo.owner)
        )),
        (403, None) if !server_message.is_empty() => Failure::auth(
            "token",
            "This token cannot read notifications. Paste a classic token with the \"notifications\" scope.",
        ).detail(reply.summary()),
        (403, Some(repo)) if !server_message.is_empty() => token_failure(format!(
            "The token has no access to this part of {repo}. Give it the \"repo\" scope, or access to that repository."
        )),
        (404, Some(repo)) if !server_message.is_empty() => refused(reply, format!(
            "{repo} was not found. Check its name; if it is private, give the token the \"repo\" scope."
        )).on("repos"),
        (410 | 451, Some(repo)) => refused(reply, format!(
            "GitHub no longer serves this part of {repo}. Stop following it."
        )).on("repos"),
        _ => reply.failure("base_url", "token"),
    }
}

/// A warning from a successful reply: the token expires soon, or single sign-on hides some results.
pub fn warning(api: &Api, reply: &Reply) -> Option<Warning> {
    let expiry = reply.header("github-authentication-token-expiration").and_then(|text| {
        DateTime::parse_from_str(&text.replace("UTC", "+0000"), "%Y-%m-%d %H:%M:%S %z").ok()
    });
    let is_partial =
        reply.header("x-github-sso").is_some_and(|sso| sso.contains("partial-results"));
    if let Some(expiry) = expiry.map(|expiry| expiry.to_utc())
        && !api.is_signed_in
        && expiry - reply.server_time() <= EXPIRY_WARNING_PERIOD
    {
        return Some(expiry_warning(expiry.format("%-d %B %Y at %H:%M UTC")));
    }
    let message = "GitHub leaves out the notifications of an organisation with single sign-on. \
        Choose \"Configure SSO\" beside the token on GitHub.";
    is_partial.then(|| Warning { message: message.to_owned(), field: Some("token".to_owned()) })
}
