//! The state of a sync between pages. It stays in memory, since a page's URL may hold a secret. If
//! it is lost, the sync starts over.

use std::collections::HashSet;

use perch_connector::http::Reply;
use perch_connector::{Failure, Time, Warning};
use serde_json::Value;
use url::Url;

use super::request::{Placeholders, missing_cursor_placeholder};
use crate::digest::hash64;
use crate::json_path::Path;

pub struct Paging {
    /// By the server's clock.
    pub began: Time,
    pub placeholders: Placeholders,
    pub page: Option<Url>,
    pub position: Option<String>,
    /// The first that any page gave.
    pub warning: Option<Warning>,
    /// Hashes of the ids seen so far. Used only when revisions are counted.
    pub listed: HashSet<u32>,
    visited: HashSet<u64>,
}

impl Paging {
    pub fn begin(reply: &Reply, placeholders: Placeholders) -> Self {
        let began = reply.server_time();
        let position = placeholders.cursor.clone();

        Self {
            began,
            placeholders,
            page: None,
            position,
            warning: None,
            listed: HashSet::new(),
            visited: HashSet::new(),
        }
    }

    pub fn pages(&self) -> u32 {
        self.visited.len() as u32
    }

    /// Moves to the page after `reply`, and returns whether there is one. `next` is the path to it,
    /// and `has_cursor` whether the request has a place for a token.
    pub fn advance(
        &mut self,
        reply: &Reply,
        body: &Value,
        next: Option<&Path>,
        has_cursor: bool,
    ) -> Result<bool, Failure> {
        let here =
            hash64(&[reply.url.as_str(), self.placeholders.cursor.as_deref().unwrap_or_default()]);
        if !self.visited.insert(here) {
            let why = "The pages go round in a circle. Check the paging settings.";
            return Err(Failure::remote(why).on("next"));
        }
        let Some(next) = next else {
            self.page = reply.link("next");
            return Ok(self.page.is_some());
        };
        let Some(token) = next.first_string(body).filter(|token| token != "false") else {
            return Ok(false);
        };
        let is_address = ["http://", "https://"].iter().any(|start| token.starts_with(start))
            || (token.starts_with(['/', '?']) && !has_cursor);
        if is_address {
            self.page = reply.url.join(&token).ok();
            return Ok(self.page.as_ref().is_some_and(|page| *page != reply.url));
        }
        if !has_cursor {
            return Err(missing_cursor_placeholder());
        }
        // Some APIs mark the last page by handing the same token back.
        Ok(self.placeholders.cursor.replace(token.clone()) != Some(token))
    }
}
