//! Sends requests to Jira, and detects when it treats them as anonymous.

use chrono::NaiveDateTime;
use perch_connector::http::{Credential, Reply, Request, append_path, host_of};
use perch_connector::{Context, Failure, Secret, Time};
use serde_json::Value;
use url::Url;

use super::address;
use crate::lenient_json::LenientJson;
use crate::service::{refused, text, unexpected_reply};

pub struct Api {
    /// Where the web pages are.
    pub site: Url,
    /// Where the API is: the site, or Atlassian's gateway.
    root: Url,
    pub is_cloud: bool,
    credential: Credential,
}

impl Api {
    /// A Cloud site can have any domain, so it is the email that tells the two kinds apart.
    pub fn new(
        site: Url,
        gateway: Option<Url>,
        email: Option<&str>,
        token: &Secret,
    ) -> Result<Self, Failure> {
        let needs_email = address::is_cloud(&site) || gateway.is_some();
        let root = gateway.unwrap_or_else(|| site.clone());
        let credential = match email.map(|email| email.trim_start_matches("mailto:")) {
            Some(email) if email.contains('@') => Credential::basic(&root, email, token)?,
            None if !needs_email => Credential::bearer(&root, token)?,
            Some(_) if !needs_email => {
                let why = "This is not an email address. Data Center needs none, so leave it empty there.";
                return Err(Failure::settings("email", why));
            }
            _ => {
                let why = "Jira Cloud needs to know whose token this is. Fill in the email address that you sign in with.";
                return Err(Failure::settings("email", why));
            }
        };
        Ok(Self { site, root, is_cloud: email.is_some(), credential })
    }

    pub fn url(&self, path: &[&str]) -> Url {
        append_path(
            &self.root,
            ["rest", "api", if self.is_cloud { "3" } else { "2" }].iter().chain(path),
        )
    }

    pub async fn get(&self, cx: &Context, url: Url) -> Result<Reply, Failure> {
        self.send(cx.http.get(url)).await
    }

    /// Returns only a successful reply to an authenticated request.
    pub async fn send(&self, request: Request<'_>) -> Result<Reply, Failure> {
        let request = request.header("accept", "application/json");
        let reply = request.credential(&self.credential).send().await?;
        let reason = reply.header("x-seraph-loginreason").unwrap_or_default();
        let is_anonymous = reason.contains("AUTHENTICATED_FAILED")
            || reply.status.is_success() && reply.header("x-ausername") == Some("anonymous");
        let why = match reply.status.as_u16() {
            _ if reason.contains("AUTHENTICATION_DENIED") => {
                "Jira has locked this account after too many failed sign-ins. Sign in once in your browser."
            }
            401 if self.root != self.site => {
                "The token was rejected. Paste one with the scopes \"read:jira-work\" and \"read:jira-user\"."
            }
            status if status == 401 || is_anonymous => self.rejection(),
            200..300 => return Ok(reply),
            _ => return Err(self.explain_failure(&reply)),
        };
        Err(Failure::auth("token", why).detail(reply.summary()))
    }

    fn rejection(&self) -> &'static str {
        match (self.is_cloud, address::is_cloud(&self.site)) {
            (true, true) => {
                "The token has expired or was rejected. Check the email, or paste a new token."
            }
            (true, false) => {
                "The token has expired or was rejected. Paste a new one. For Data Center, leave the email empty."
            }
            (false, _) => "The token has expired or was rejected. Paste a new one.",
        }
    }

    fn explain_failure(&self, reply: &Reply) -> Failure {
        let body = reply.lenient_json::<Value>().unwrap_or_default();
        let server_message =
            body["errorMessages"].as_array().into_iter().flatten().filter_map(text);
        let server_message = reply.quote(&server_message.collect::<Vec<_>>().join(" "), 400);
        let failure =
            reply.failure(if self.root == self.site { "base_url" } else { "api_url" }, "token");
        let host = host_of(&reply.url);
        match reply.status.as_u16() {
            400 if !server_message.is_empty() => invalid_query(&server_message).detail(reply.summary()),
            404 if self.is_cloud && !address::is_cloud(&self.site) => refused(reply, format!(
                "{host} has no Jira Cloud at this address. Check it. For Data Center, leave the email empty."
            )).on("base_url"),
            410 if !self.is_cloud => refused(reply, format!(
                "{host} is a Jira Cloud site. Fill in the email address that you sign in with."
            )).on("email"),
            429 => Failure { retry_at: failure.retry_at.max(limit_reset(reply)), ..failure },
            _ => failure,
        }
    }

    /// Checks that the token works. A search with an expired token succeeds with no results, and a
    /// proxy may drop the header that reveals it. This request fails for an anonymous user.
    pub async fn confirm_user(&self, cx: &Context) -> Result<(), Failure> {
        let reply = self.get(cx, self.url(&["myself"])).await?;
        let user: Value = reply.lenient_json()?;
        let is_user = ["accountId", "name", "displayName"].iter().any(|key| user[key].is_string());
        is_user.then_some(()).ok_or_else(|| unexpected_reply(&reply))
    }

    /// A token with scopes works only at Atlassian's gateway. Perch never sends a token to a host
    /// that the user did not name, so this only adds the gateway's address to the error.
    pub async fn with_gateway_hint(&self, cx: &Context, mut failure: Failure) -> Failure {
        if !self.is_cloud || self.root != self.site {
            return failure;
        }
        let reply = cx.http.get(append_path(&self.site, ["_edge", "tenant_info"])).send().await;
        let tenant = reply.and_then(|reply| reply.lenient_json::<Value>()).unwrap_or_default();
        let is_id =
            |id: &&str| id.len() <= 64 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        if let Some(id) = text(&tenant["cloudId"]).filter(is_id) {
            failure.message += &format!(
                " If the token has scopes, enter https://api.atlassian.com/ex/jira/{id} as the API address."
            );
        }
        failure
    }
}

pub fn invalid_query(errors: &str) -> Failure {
    Failure::settings(
        "jql",
        format!("Jira did not accept the query: {}.", errors.trim_end_matches('.')),
    )
}

/// Jira Cloud sends the reset as a date and time, where other services send a number.
fn limit_reset(reply: &Reply) -> Option<Time> {
    let reset = reply.header("x-ratelimit-reset").filter(|_| reply.retry_after().is_none())?;
    let to_the_minute = NaiveDateTime::parse_from_str(reset, "%Y-%m-%dT%H:%MZ");
    let reset = to_the_minute.map(|time| time.and_utc()).or_else(|_| reset.parse());
    Some(reply.wait_until(reset.ok()?))
}
