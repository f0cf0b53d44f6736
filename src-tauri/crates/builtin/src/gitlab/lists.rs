//! The five kinds of list that a connector can follow.

use std::sync::{Arc, Mutex};

use chrono::SecondsFormat;
use perch_connector::http::{Method, Validators, append_path};
use perch_connector::{Context, Failure, Time, Warning, locked};
use serde_json::{Value, json};
use url::Url;

use super::api::{self, Api};
use super::pipelines::{self, Pipelines};
use super::returns::FirstPage;
use super::{GITLAB, todos};
use crate::forge::{Repo, Subject, Suspicion, default_branch};
use crate::lenient_json::LenientJson;
use crate::listing::{List, Page, Row, State};
use crate::service::{text, time, unexpected_reply, with_query};

pub struct GitLabList {
    api: Arc<Api>,
    subject: Subject,
    /// The last part of the list's address.
    resource: &'static str,
    pipelines: Pipelines,
    /// The first page of to-dos, if this step has read it.
    first_page: Mutex<Option<FirstPage>>,
}

#[async_trait::async_trait]
impl List for GitLabList {
    fn name(&self) -> String {
        let noun = self.resource.replace('_', " ");
        let name = self.subject.repo().map(|project| format!("{noun} of {project}"));
        name.map_or_else(|| "to-dos".to_owned(), |name| name.to_lowercase())
    }

    fn first_page(&self, since: Time) -> Url {
        let since = since.to_rfc3339_opts(SecondsFormat::Secs, true);
        let updated = format!("updated_after={since}&order_by=updated_at&sort=desc");
        let query = match self.subject {
            Subject::Notifications => return todos::first_page(&self.api),
            Subject::Issues(_) => format!("state=all&scope=all&{updated}"),
            // The usual order is by `released_at`, which can be set to any date.
            Subject::Releases(_) => "order_by=created_at&sort=desc".to_owned(),
            Subject::Runs(_) => updated,
        };
        let mut url = self.url();
        url.set_query(Some(&format!("{query}&per_page=100")));
        url
    }

    fn unread_page(&self) -> Option<Url> {
        matches!(self.subject, Subject::Notifications).then(|| todos::first_page(&self.api))
    }

    async fn page(&self, cx: &Context, url: Url, known: &Validators) -> Result<Page, Failure> {
        let request = self.api.request(cx, Method::GET, url.clone());
        let reply = request.unless_unchanged(known).send().await?;
        let is_unchanged = reply.unchanged() && *known != Validators::default();
        if is_unchanged || reply.status == 403 && self.is_turned_off(cx).await? {
            return Ok(Page::empty(reply));
        }
        if !reply.status.is_success() {
            return Err(api::explain_failure(&reply, self.subject.repo()));
        }
        let next = api::next_page(&url, &reply);
        let rows: Value = reply.lenient_json()?;
        let at = reply.server_time();
        let page = Page::read(reply, &rows, |row| match &self.subject {
            Subject::Notifications => todos::row(row),
            Subject::Issues(project) => GITLAB.issue(project, row),
            Subject::Releases(project) => self.release(project, row),
            Subject::Runs(project) => self.pipelines.listed(cx, project, row),
        });
        let page = Page { next, ..page? };
        if url == todos::first_page(&self.api)
            && let Value::Array(todos) = rows
        {
            *locked(&self.first_page) =
                Some(FirstPage { todos, is_only_page: page.next.is_none(), at });
        }
        Ok(page)
    }

    async fn check(&self, cx: &Context, is_empty: bool) -> Result<Option<Warning>, Failure> {
        if is_empty && matches!(self.subject, Subject::Notifications) {
            return self.check_user(cx).await;
        }
        let Some((suspicion, project)) = Suspicion::about(&self.subject, is_empty) else {
            return Ok(None);
        };
        let path: &[&str] = match suspicion {
            Suspicion::Archived if self.resource == "issues" => &[],
            Suspicion::OnlyTags => &["repository", "tags"],
            // With CI turned off, the list of pipelines itself is refused.
            _ => return Ok(None),
        };
        suspicion.warning(project, self.api.get(cx, self.api.project_url(project, path)).await?)
    }

    fn has_builds(&self) -> bool {
        matches!(self.subject, Subject::Runs(_))
    }

    async fn default_branch(&self, cx: &Context) -> Result<Option<String>, Failure> {
        let Some(repo) = self.subject.repo() else { return Ok(None) };
        Ok(default_branch(&self.api.get(cx, self.api.project_url(repo, &[])).await?))
    }

    async fn earlier_builds(&self, cx: &Context, branch: &str) -> Result<Vec<Row>, Failure> {
        let Some(project) = self.subject.repo() else { return Ok(Vec::new()) };
        let reply = self.api.get(cx, with_query(&self.url(), "ref", branch)).await?;
        if !reply.status.is_success() {
            return Err(api::explain_failure(&reply, Some(project)));
        }
        let latest: Vec<Value> = reply.lenient_json()?;
        Ok(latest.iter().filter_map(|pipeline| pipelines::row(project, pipeline)).collect())
    }

    async fn row(&self, cx: &Context, id: &str) -> Result<Option<Row>, Failure> {
        let Some(project) = self.subject.repo() else { return Ok(None) };
        let reply = self.api.get(cx, append_path(&self.url(), [id])).await?;
        let one = match reply.status.as_u16() {
            200 => reply.lenient_json()?,
            404 if !api::error_message(&reply).is_empty() => return Ok(None),
            _ => return Err(api::explain_failure(&reply, Some(project))),
        };
        let row = match self.subject {
            Subject::Runs(_) => self.pipelines.in_full(cx, &self.api, project, one).await?,
            _ => self.release(project, &one),
        };
        row.ok_or_else(|| unexpected_reply(&reply)).map(Some)
    }
}

impl GitLabList {
    pub fn of(api: &Arc<Api>, subject: Subject) -> Vec<Self> {
        let list = |subject, resource| Self {
            api: api.clone(),
            subject,
            resource,
            pipelines: Pipelines::default(),
            first_page: Mutex::default(),
        };
        match &subject {
            Subject::Notifications => vec![list(subject, "todos")],
            Subject::Issues(project) => {
                let same_project = Subject::Issues(project.clone());
                vec![list(subject, "issues"), list(same_project, "merge_requests")]
            }
            Subject::Releases(_) => vec![list(subject, "releases")],
            Subject::Runs(_) => vec![list(subject, "pipelines")],
        }
    }

    pub fn take_first_page(&self) -> Option<FirstPage> {
        locked(&self.first_page).take()
    }

    fn url(&self) -> Url {
        match self.subject.repo() {
            Some(project) => self.api.project_url(project, &[self.resource]),
            None => self.api.url(&[self.resource]),
        }
    }

    /// Whether the project has turned this list off. The form has one choice for both issues and
    /// merge requests, and many projects use only one of them. A list that is off is treated as
    /// empty.
    async fn is_turned_off(&self, cx: &Context) -> Result<bool, Failure> {
        let Subject::Issues(project) = &self.subject else { return Ok(false) };
        let reply = self.api.get(cx, self.api.project_url(project, &[])).await?;
        let key = format!("{}_access_level", self.resource);
        Ok(reply.lenient_json::<Value>().is_ok_and(|project| project[&key] == "disabled"))
    }

    /// A project's or a group's token belongs to a bot, whose list of to-dos stays empty.
    async fn check_user(&self, cx: &Context) -> Result<Option<Warning>, Failure> {
        let reply = self.api.get(cx, self.api.url(&["user"])).await?;
        let user: Value = reply.ok("base_url", "token")?.lenient_json()?;
        let message = "This token belongs to a project, a group or a service account, so your to-dos \
            do not arrive. Paste a personal access token.";
        let warning = Warning { message: message.into(), field: Some("token".into()) };
        Ok((user["bot"] == true).then_some(warning))
    }

    /// A release has no id but its tag.
    fn release(&self, project: &Repo, release: &Value) -> Option<Row> {
        let tag = text(&release["tag_name"])?;
        let listed = time(&release["created_at"]);
        if release["upcoming_release"] == true {
            return Some(Row { id: tag.to_owned(), listed, state: State::Open });
        }
        let path = project.to_string();
        let page = append_path(&self.api.site.web, path.split('/').chain(["-", "releases", tag]));
        let usual = json!({
            "id": format!("{}:{tag}", path.to_lowercase()), "tag_name": tag, "name": release["name"],
            "description": release["description"], "author": release["author"], "prerelease": false,
            "web_url": text(&release["_links"]["self"]).unwrap_or(page.as_str()),
            // A backdated release is still new, so use the later date.
            "published_at": listed.max(time(&release["released_at"])),
        });
        Some(Row { id: tag.to_owned(), listed, ..GITLAB.release(project, &usual)? })
    }
}
