//! The four kinds of list that a connector can follow. Gitea sends no validators for any.

use std::sync::Arc;

use chrono::SecondsFormat;
use perch_connector::http::{Method, Validators, append_path};
use perch_connector::{Context, Failure, Time, Warning};
use serde_json::Value;
use url::Url;

use super::api::{self, Api, PAGE_SIZE};
use super::{GITEA, actions, notifications};
use crate::forge::{Subject, Suspicion, default_branch};
use crate::lenient_json::LenientJson;
use crate::listing::{List, Page, Row};
use crate::service::unexpected_reply;

pub struct GiteaList {
    pub api: Arc<Api>,
    pub subject: Subject,
}

#[async_trait::async_trait]
impl List for GiteaList {
    fn name(&self) -> String {
        self.subject.name()
    }

    /// An old run can be re-run without moving. Releases need no sweep, since a published draft
    /// moves to the top.
    fn changes_in_place(&self) -> bool {
        matches!(self.subject, Subject::Runs(_))
    }

    fn first_page(&self, since: Time) -> Url {
        let since = format!("since={}", since.to_rfc3339_opts(SecondsFormat::Secs, true));
        let root = &self.api.root;
        let (mut url, filter) = match &self.subject {
            Subject::Notifications => {
                (append_path(root, ["notifications"]), format!("all=true&{since}&"))
            }
            // Gitea always sorts issues by creation, so only `since` limits the list.
            Subject::Issues(repo) => (repo.url(root, &["issues"]), format!("state=all&{since}&")),
            Subject::Releases(repo) => (repo.url(root, &["releases"]), String::new()),
            Subject::Runs(repo) => (repo.url(root, &["actions", "runs"]), String::new()),
        };
        url.set_query(Some(&format!("{filter}limit={PAGE_SIZE}&page=1")));
        url
    }

    fn unread_page(&self) -> Option<Url> {
        matches!(self.subject, Subject::Notifications)
            .then(|| notifications::unread_page(&self.api))
    }

    async fn page(&self, cx: &Context, url: Url, _: &Validators) -> Result<Page, Failure> {
        let reply = self.api.send(cx, Method::GET, url.clone()).await?;
        if !reply.status.is_success() {
            return Err(api::explain_failure(&reply, &self.subject));
        }
        let body: Value = reply.lenient_json()?;
        let is_wrapped = matches!(self.subject, Subject::Runs(_));
        let rows = if is_wrapped { &body["workflow_runs"] } else { &body };
        let next = api::next_page(&url, &reply, &body);
        Ok(Page { next, ..Page::read(reply, rows, |row| self.read(row))? })
    }

    async fn check(&self, cx: &Context, is_empty: bool) -> Result<Option<Warning>, Failure> {
        let Some((suspicion, repo)) = Suspicion::about(&self.subject, is_empty) else {
            return Ok(None);
        };
        let url = repo.url(&self.api.root, suspicion.path());
        suspicion.warning(repo, self.api.send(cx, Method::GET, url).await?)
    }

    fn has_builds(&self) -> bool {
        matches!(self.subject, Subject::Runs(_))
    }

    async fn default_branch(&self, cx: &Context) -> Result<Option<String>, Failure> {
        let Some(repo) = self.subject.repo() else { return Ok(None) };
        Ok(default_branch(&self.api.send(cx, Method::GET, repo.url(&self.api.root, &[])).await?))
    }

    async fn row(&self, cx: &Context, id: &str) -> Result<Option<Row>, Failure> {
        let Subject::Runs(repo) = &self.subject else { return Ok(None) };
        let url = repo.url(&self.api.root, &["actions", "runs", id]);
        match self.api.send(cx, Method::GET, url).await? {
            gone if gone.status == 404 => Ok(None),
            run if run.status == 200 => {
                self.read(&run.lenient_json()?).map(Some).ok_or_else(|| unexpected_reply(&run))
            }
            other => Err(api::explain_failure(&other, &self.subject)),
        }
    }
}

impl GiteaList {
    fn read(&self, row: &Value) -> Option<Row> {
        match &self.subject {
            Subject::Notifications => notifications::row(row),
            Subject::Issues(repo) => GITEA.issue(repo, row),
            Subject::Releases(repo) => GITEA.release(repo, row),
            Subject::Runs(repo) => actions::row(repo, row),
        }
    }
}
