//! Sends requests to Gitea, and interprets its paging and its errors.

use perch_connector::http::{Credential, Method, Reply};
use perch_connector::{Context, Failure, Secret};
use serde_json::Value;
use url::Url;

use crate::forge::{Subject, page_after, page_number};
use crate::lenient_json::LenientJson;
use crate::service::refused;

/// The most that a server gives unless it was configured otherwise.
pub const PAGE_SIZE: usize = 50;

pub struct Api {
    pub root: Url,
    credential: Credential,
}

impl Api {
    pub fn new(root: Url, token: &Secret) -> Result<Self, Failure> {
        let token = Secret::new(token.expose().trim_start_matches("token "));
        Ok(Self { credential: Credential::bearer(&root, &token)?, root })
    }

    pub async fn send(&self, cx: &Context, method: Method, url: Url) -> Result<Reply, Failure> {
        cx.http.request(method, url).credential(&self.credential).send().await
    }
}

/// The page after `url`, whose `reply` has this `body`. Notifications come with no `Link`, and a
/// server may give fewer rows than were asked for, so the total decides.
pub fn next_page(url: &Url, reply: &Reply, body: &Value) -> Option<Url> {
    let listed = body.get("workflow_runs").unwrap_or(body).as_array().map_or(0, Vec::len);
    let total = reply.header("x-total-count").and_then(|total| total.parse().ok());
    let has_more = match total.or(body["total_count"].as_u64()) {
        Some(total) => listed > 0 && ((page_number(url) * listed) as u64) < total,
        None => listed >= PAGE_SIZE,
    };
    (has_more || reply.link("next").is_some()).then(|| page_after(url))
}

/// The failure for an unsuccessful reply.
pub fn explain_failure(reply: &Reply, subject: &Subject) -> Failure {
    let body = reply.lenient_json::<Value>().unwrap_or_default();
    let server_message = reply.quote(body["message"].as_str().unwrap_or_default(), 200);
    let scope = match subject {
        Subject::Notifications => "read and write \"notification\"",
        Subject::Issues(_) => "read \"issue\"",
        Subject::Releases(_) | Subject::Runs(_) => "read \"repository\"",
    };
    let (field, why) = match (reply.status.as_u16(), subject, subject.repo()) {
        (403, ..) if server_message.contains("scope") => {
            ("token", format!("The token lacks a permission. Paste one that may {scope}."))
        }
        (403, ..) if !server_message.is_empty() => {
            let server_message = server_message.trim_end_matches('.');
            (
                "token",
                format!(
                    "The server refused access: {server_message}. Check the token and its account."
                ),
            )
        }
        (404, Subject::Runs(repo), _) => (
            "repos",
            format!(
                "{repo} has no Actions runs to list. Check its name, that Actions are turned on, and that the server is Gitea 1.25, Forgejo 12 or later."
            ),
        ),
        (404, _, Some(repo)) if !server_message.is_empty() => (
            "repos",
            format!(
                "{repo} was not found, or has this part turned off. Check its name, and that the token is not limited to public repositories."
            ),
        ),
        _ => return reply.failure("base_url", "token"),
    };
    refused(reply, why).on(field)
}
