//! Jira Cloud, or Data Center under a context path. The account's profile is eight hours west of UTC.

mod api;

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use chrono::{FixedOffset, TimeDelta};
use serde_json::{Value, json};

use crate::{Server, Time, locked};

const ZONE: FixedOffset = FixedOffset::west_opt(8 * 3600).expect("a valid offset");

#[derive(Clone)]
pub struct Jira {
    server: Server,
    site: Arc<Mutex<Site>>,
}

#[derive(Default)]
struct Site {
    is_cloud: bool,
    has_expired: bool,
    is_scoped: bool,
    hides_login_headers: bool,
    is_project_deleted: bool,
    /// Each with the time of its last update.
    issues: Vec<(Time, Value)>,
}

impl Jira {
    pub const TOKEN: &str = "ATATT3xStandin0123456789abcdef";
    pub const EMAIL: &str = "ada@example.org";
    pub const CLOUD_ID: &str = "11223344-a1b2-3b33-c444-def123456789";

    pub async fn cloud() -> Self {
        Self::start(Site { is_cloud: true, ..Site::default() }).await
    }

    pub async fn data_center() -> Self {
        Self::start(Site::default()).await
    }

    async fn start(site: Site) -> Self {
        let site = Arc::new(Mutex::new(site));
        let served = site.clone();
        Self {
            server: Server::start(move |request| api::answer(&locked(&served), request)).await,
            site,
        }
    }

    pub fn is_cloud(&self) -> bool {
        locked(&self.site).is_cloud
    }

    pub fn base_url(&self) -> String {
        format!("{}{}", self.url(), if self.is_cloud() { "" } else { "/jira" })
    }

    /// Searches go on answering 200.
    pub fn expire_token(&self) {
        locked(&self.site).has_expired = true;
    }

    /// From now on the token works only at the gateway, whose address this gives.
    pub fn scope_token(&self) -> String {
        locked(&self.site).is_scoped = true;
        format!("{}/ex/jira/{}", self.url(), Self::CLOUD_ID)
    }

    /// As behind a proxy that passes on only the headers it knows.
    pub fn hide_login_headers(&self) {
        locked(&self.site).hides_login_headers = true;
    }

    /// From now on, `project = OPS` names nothing.
    pub fn delete_project(&self) {
        locked(&self.site).is_project_deleted = true;
    }

    /// A new issue in the project `OPS`. Returns its number.
    pub fn create(&self, summary: &str) -> usize {
        let now = self.now();
        let description = self.rich("Steps to follow");
        let issues = &mut locked(&self.site).issues;
        let number = issues.len() + 1;
        issues.push((now, json!({
            "id": (10_000 + number).to_string(), "key": format!("OPS-{number}"),
            "changelog": {"histories": []},
            "fields": {
                "summary": summary, "created": stamp(now), "updated": stamp(now), "assignee": null,
                "status": {"name": "To Do", "statusCategory": {"key": "new"}}, "labels": ["web"],
                "project": {"key": "OPS"}, "reporter": {"displayName": "Ada Lovelace"},
                "description": description, "comment": {"comments": []},
            },
        })));
        number
    }

    pub fn transition(&self, number: usize, status: &str) {
        self.update(number, |issue, at| {
            let was = std::mem::replace(&mut issue["fields"]["status"]["name"], status.into());
            let items = json!([{"field": "status", "fromString": was, "toString": status}]);
            let entry = json!({"created": at, "author": {"displayName": "Grace"}, "items": items});
            issue["changelog"]["histories"].as_array_mut().expect("a list").push(entry);
        });
    }

    pub fn comment(&self, number: usize, text: &str) {
        let body = self.rich(text);
        self.update(number, |issue, at| {
            let author = json!({"displayName": "Grace"});
            let comment = json!({
                "id": at, "created": at, "updated": at, "author": author, "updateAuthor": author, "body": body,
            });
            issue["fields"]["comment"]["comments"].as_array_mut().expect("a list").push(comment);
        });
    }

    /// Changes an issue ten seconds from now, and is given that time.
    pub fn update(&self, number: usize, change: impl FnOnce(&mut Value, &str)) {
        self.shift_clock(TimeDelta::seconds(10));
        let (updated, issue) = &mut locked(&self.site).issues[number - 1];
        *updated = self.now();
        issue["fields"]["updated"] = stamp(*updated).into();
        change(issue, &stamp(*updated));
    }

    /// A word that starts with `@` is a mention.
    fn rich(&self, text: &str) -> Value {
        if !self.is_cloud() {
            return text.into();
        }
        let node = |word: &str| match word.starts_with('@') {
            true => json!({"type": "mention", "attrs": {"id": "5b10", "text": word}}),
            false => json!({"type": "text", "text": word}),
        };
        let paragraph = |line: &str| json!({"type": "paragraph", "content": line.split_inclusive(' ').map(node).collect::<Value>()});
        json!({"type": "doc", "version": 1, "content": text.lines().map(paragraph).collect::<Value>()})
    }
}

fn stamp(time: Time) -> String {
    time.with_timezone(&ZONE).format("%Y-%m-%dT%H:%M:%S%.3f%z").to_string()
}

impl Deref for Jira {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
