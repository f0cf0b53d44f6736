//! The query's results as a list. Cloud pages by a token, and Data Center by an offset.

use perch_connector::http::{Reply, Validators};
use perch_connector::{Context, Failure, Time};
use serde_json::Value;
use url::Url;

use super::api::Api;
use super::{issue, jql};
use crate::digest::hash32;
use crate::lenient_json::LenientJson;
use crate::listing::{List, Page};
use crate::service::{query, text, unexpected_reply, with_query};

pub struct Search {
    pub api: Api,
    pub condition: String,
}

#[async_trait::async_trait]
impl List for Search {
    /// Each query is a separate list, so that changing the query does not announce old issues as
    /// new.
    fn name(&self) -> String {
        format!("issues of query {:08x}", hash32(&self.condition))
    }

    fn first_page(&self, since: Time) -> Url {
        let mut url =
            self.api.url(if self.api.is_cloud { &["search", "jql"] } else { &["search"] });
        url.query_pairs_mut()
            .append_pair("jql", &jql::updated_since(&self.condition, since))
            .append_pair("fields", issue::FIELDS)
            // Data Center's text is wiki markup, which only it can render.
            .append_pair(
                "expand",
                if self.api.is_cloud { "changelog" } else { "changelog,renderedFields" },
            )
            .append_pair("maxResults", "50");
        url
    }

    async fn page(&self, cx: &Context, url: Url, _: &Validators) -> Result<Page, Failure> {
        if query(&url, "nextPageToken").or(query(&url, "startAt")).is_none() {
            self.api.confirm_user(cx).await?;
        }
        let reply = self.api.get(cx, url.clone()).await?;
        let found: Value = reply.lenient_json()?;
        let next = self.next_page(&url, &reply, &found)?;
        let page = Page::read(reply, &found["issues"], |one| issue::row(&self.api.site, one))?;
        Ok(Page { next, ..page })
    }
}

impl Search {
    /// Either kind may send fewer issues than were asked for, so a short page is not the end.
    fn next_page(&self, url: &Url, reply: &Reply, found: &Value) -> Result<Option<Url>, Failure> {
        if self.api.is_cloud {
            return match text(&found["nextPageToken"]) {
                None if found["isLast"] == false => Err(unexpected_reply(reply)),
                token => Ok(token.map(|token| with_query(url, "nextPageToken", token))),
            };
        }
        let total = found["total"].as_u64().ok_or_else(|| unexpected_reply(reply))?;
        let start = query(url, "startAt").and_then(|start| start.parse().ok()).unwrap_or(0_u64);
        let end = start + found["issues"].as_array().map_or(0, Vec::len) as u64;
        Ok((end < total).then(|| with_query(url, "startAt", &end.to_string())))
    }
}
