//! The four kinds of list that a connector can follow.

use std::sync::Arc;

use chrono::{SecondsFormat, TimeDelta};
use perch_connector::http::{Reply, Validators, append_path};
use perch_connector::{Context, Failure, FailureKind, Time, Warning};
use serde_json::Value;
use url::Url;

use super::api::{self, Api};
use super::{actions, rows};
use crate::forge::rows::GITHUB;
use crate::forge::{Subject, Suspicion, default_branch};
use crate::lenient_json::LenientJson;
use crate::listing::{List, Page, Row};
use crate::service::{unexpected_reply, with_query};

pub struct GitHubList {
    api: Arc<Api>,
    subject: Subject,
    /// The connector follows other lists too.
    has_others: bool,
}

#[async_trait::async_trait]
impl List for GitHubList {
    fn name(&self) -> String {
        self.subject.name()
    }

    /// An old draft can be published, and an old run re-run, without moving in the list.
    fn changes_in_place(&self) -> bool {
        matches!(self.subject, Subject::Releases(_) | Subject::Runs(_))
    }

    fn first_page(&self, since: Time) -> Url {
        let root = &self.api.root;
        let since = since.to_rfc3339_opts(SecondsFormat::Secs, true);
        let (mut url, query) = match &self.subject {
            // Ask for read threads too. They are stored as read, and the pages then do not shift
            // while the user reads.
            Subject::Notifications => (
                append_path(root, ["notifications"]),
                format!("all=true&since={since}&per_page=50"),
            ),
            Subject::Issues(repo) => (
                repo.url(root, &["issues"]),
                format!("state=all&sort=updated&direction=desc&since={since}&per_page=100"),
            ),
            Subject::Releases(repo) => (repo.url(root, &["releases"]), "per_page=50".into()),
            Subject::Runs(repo) => (repo.url(root, &["actions", "runs"]), "per_page=100".into()),
        };
        url.set_query(Some(&query));
        url
    }

    fn unread_page(&self) -> Option<Url> {
        let url = with_query(&append_path(&self.api.root, ["notifications"]), "per_page", "50");
        matches!(self.subject, Subject::Notifications).then_some(url)
    }

    async fn page(&self, cx: &Context, url: Url, known: &Validators) -> Result<Page, Failure> {
        let reply = self.api.get(cx, url, known).await?;
        let next = reply.link("next");
        let warning = api::warning(&self.api, &reply);
        let pause = reply.header("x-poll-interval").and_then(|pause| pause.parse::<u32>().ok());
        let pause = pause.filter(|pause| *pause > 0).map(|pause| TimeDelta::seconds(pause.into()));
        let not_before = pause.map(|pause| reply.wait_for(pause));
        let page = if reply.unchanged() && *known != Validators::default() {
            Page::empty(reply)
        } else {
            Page { next, ..self.read(reply)? }
        };
        Ok(Page { warning, not_before, ..page })
    }

    async fn check(&self, cx: &Context, is_empty: bool) -> Result<Option<Warning>, Failure> {
        let Some((suspicion, repo)) = Suspicion::about(&self.subject, is_empty) else {
            return Ok(None);
        };
        let url = repo.url(&self.api.root, suspicion.path());
        suspicion.warning(repo, self.api.get(cx, url, &Validators::default()).await?)
    }

    fn has_builds(&self) -> bool {
        matches!(self.subject, Subject::Runs(_))
    }

    async fn default_branch(&self, cx: &Context) -> Result<Option<String>, Failure> {
        let Some(repo) = self.subject.repo() else { return Ok(None) };
        Ok(default_branch(
            &self.api.get(cx, repo.url(&self.api.root, &[]), &Validators::default()).await?,
        ))
    }

    async fn row(&self, cx: &Context, id: &str) -> Result<Option<Row>, Failure> {
        let Subject::Runs(repo) = &self.subject else { return Ok(None) };
        let url = repo.url(&self.api.root, &["actions", "runs", id]);
        let reply = self.api.get(cx, url, &Validators::default()).await?;
        match reply.status.as_u16() {
            200 => actions::row(repo, &reply.lenient_json()?)
                .ok_or_else(|| unexpected_reply(&reply))
                .map(Some),
            404 => Ok(None),
            _ => Err(api::explain_failure(&reply, Some(repo))),
        }
    }
}

impl GitHubList {
    pub fn new(api: Arc<Api>, subject: Subject, has_others: bool) -> Self {
        Self { api, subject, has_others }
    }

    fn read(&self, reply: Reply) -> Result<Page, Failure> {
        if !reply.status.is_success() {
            let mut failure = api::explain_failure(&reply, self.subject.repo());
            // A token that may not read this list can still be good for the others.
            if self.has_others && reply.status == 403 && !api::is_lockout(&reply) {
                failure.kind = FailureKind::Remote;
            }
            return Err(failure);
        }
        let body: Value = reply.lenient_json()?;
        match &self.subject {
            Subject::Notifications => Page::read(reply, &body, rows::notification),
            Subject::Issues(repo) => Page::read(reply, &body, |row| GITHUB.issue(repo, row)),
            Subject::Releases(repo) => Page::read(reply, &body, |row| GITHUB.release(repo, row)),
            Subject::Runs(repo) => {
                Page::read(reply, &body["workflow_runs"], |row| actions::row(repo, row))
            }
        }
    }
}
