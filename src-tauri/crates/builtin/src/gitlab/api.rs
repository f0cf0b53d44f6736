//! Sends requests to GitLab, and interprets its errors.

use perch_connector::http::{Credential, Method, Reply, Request, append_path};
use perch_connector::{Context, Failure, Secret, Time};
use serde_json::Value;
use url::Url;

use crate::forge::{Repo, Site, page_after};
use crate::lenient_json::LenientJson;
use crate::service::{refused, text};

pub struct Api {
    pub site: Site,
    credential: Credential,
}

impl Api {
    pub fn new(site: Site, token: Option<&Secret>) -> Result<Self, Failure> {
        let Some(token) = token else {
            return Ok(Self { credential: Credential::signed_in(&site.api), site });
        };
        // Users paste the header's name too, from the examples in GitLab's documentation.
        let token = Secret::new(token.expose().trim_start_matches("PRIVATE-TOKEN:").trim());
        Ok(Self { credential: Credential::bearer(&site.api, &token)?, site })
    }

    pub fn url(&self, path: &[&str]) -> Url {
        append_path(&self.site.api, path)
    }

    pub fn project_url(&self, project: &Repo, rest: &[&str]) -> Url {
        append_path(&self.url(&["projects", &project.to_string()]), rest)
    }

    pub fn request<'a>(&self, cx: &'a Context, method: Method, url: Url) -> Request<'a> {
        cx.http.request(method, url).credential(&self.credential)
    }

    pub async fn get(&self, cx: &Context, url: Url) -> Result<Reply, Failure> {
        self.request(cx, Method::GET, url).send().await
    }
}

/// The page after `url`, to which `reply` is the answer.
pub fn next_page(url: &Url, reply: &Reply) -> Option<Url> {
    // The header is there, and empty, on the last page.
    let is_named = reply.header("x-next-page").is_some_and(|page| !page.trim().is_empty());
    (is_named || reply.link("next").is_some()).then(|| page_after(url))
}

/// GitLab's error message. Empty if the reply did not come from GitLab.
pub fn error_message(reply: &Reply) -> String {
    let body = reply.lenient_json::<Value>().unwrap_or_default();
    let words = ["error_description", "message", "error"].map(|key| &body[key]);
    let words = match words.into_iter().find(|words| !words.is_null()) {
        Some(Value::Object(fields)) => {
            let each = fields.values().flat_map(|one| match one {
                Value::Array(several) => &several[..],
                one => std::slice::from_ref(one),
            });
            each.filter_map(text).collect::<Vec<_>>().join(" ")
        }
        words => words.and_then(text).unwrap_or_default().to_owned(),
    };
    reply.quote(&words, 300)
}

/// The failure for an unsuccessful reply to a request about `project`.
pub fn explain_failure(reply: &Reply, project: Option<&Repo>) -> Failure {
    let server_message = error_message(reply);
    let rejected = |why| Failure::auth("token", why).detail(reply.summary());
    match (reply.status.as_u16(), project) {
        (401, _) if server_message.starts_with("Token is expired") => {
            rejected("The token has expired. Paste a new one.")
        }
        (401, _) if server_message.starts_with("Token was revoked") => {
            rejected("The token was revoked. Paste a new one.")
        }
        (403, _) if lacks_scope(reply) => {
            rejected("The token's scope is too narrow. Paste one with the scope \"api\".")
        }
        (403, Some(project)) if !server_message.is_empty() => refused(reply, format!(
            "The token has no access to this part of {project}. Check that the project has it turned on, and your role there."
        )).on("repos"),
        (404, Some(project)) if server_message.contains("Project") => refused(reply, format!(
            "{project} was not found. Check that it is a project and not a group, and that the token can see it."
        )).on("repos"),
        (405, Some(project)) => refused(reply, format!(
            "{project} has moved. Use its new path."
        )).on("repos"),
        (429, _) => {
            let failure = reply.failure("base_url", "token");
            Failure { retry_at: failure.retry_at.max(quota_reset(reply)), ..failure }
        }
        _ => reply.failure("base_url", "token"),
    }
}

/// Like [`explain_failure`], for a write. A token that can poll may still lack the scope to write.
pub fn explain_write_failure(reply: &Reply, project: Option<&Repo>, act: &str) -> Failure {
    if !lacks_scope(reply) {
        return explain_failure(reply, project);
    }
    let why = format!("This token can only read. To {act}, paste one with the scope \"api\".");
    refused(reply, why).on("token")
}

fn lacks_scope(reply: &Reply) -> bool {
    reply.lenient_json::<Value>().is_ok_and(|body| body["error"] == "insufficient_scope")
}

/// When the quota resets, if it is used up. If quota remains, a different limit was hit, and this
/// time does not apply.
fn quota_reset(reply: &Reply) -> Option<Time> {
    let is_used_up = reply.header("ratelimit-remaining") == Some("0");
    let reset = reply.header("ratelimit-reset").filter(|_| is_used_up)?;
    let reset = reply.wait_until(Time::from_timestamp(reset.parse().ok()?, 0)?);
    reply.retry_after().is_none().then_some(reset)
}
