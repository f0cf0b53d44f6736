//! `gitlab`: to-dos, issues and merge requests, releases and pipelines, on gitlab.com or a
//! self-managed server. Pipelines can also be watched and started.

mod address;
mod api;
mod details;
mod expiry;
mod lists;
mod pipelines;
mod returns;
mod runs;
mod todos;

use std::sync::Arc;

use perch_connector::oauth::Provider;
use perch_connector::runs::{RunSupport, Runs};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Lead, Mirror, Next, Offer, Proposal,
    Secret, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::address::LAYOUT;
use self::api::Api;
use self::expiry::Expiry;
use self::lists::GitLabList;
use self::returns::Returns;
use self::runs::PipelineRuns;
use self::todos::DoneMarks;
use crate::forge::rows::FieldNames;
use crate::forge::samples::{self, PAGE, TIME};
use crate::forge::{self, Follow, ForgePoller, Repo, Subject, with_repo_title};

const GITLAB: FieldNames = FieldNames {
    service: "gitlab",
    number: "iid",
    url: "web_url",
    author: "author",
    login: "username",
    body: "description",
    comments: "user_notes_count",
    settle_seconds: 5,
};

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// Leave this empty for gitlab.com, or enter your own server.
    #[serde(default = "address::public_api")]
    #[schemars(with = "form::Address")]
    base_url: String,
    /// # Token
    /// A personal access token with the scope "api", from Preferences › Access tokens. With
    /// "read_api", Perch cannot mark to-dos as done, or start and cancel pipelines.
    #[schemars(with = "Option<form::Password>", extend("perch" = {"placeholder": "glpat-…", "link": {
        "label": "Create a token on gitlab.com",
        "url": "https://gitlab.com/-/user_settings/personal_access_tokens?name=Perch&scopes=api",
        "path": "-/user_settings/personal_access_tokens?name=Perch&scopes=api",
    }}))]
    token: Option<Secret>,
    /// # Follow
    #[serde(default = "Follow::usual")]
    #[schemars(extend("perch" = {"labels": {
        "notifications": "To-dos", "issues": "Issues and merge requests", "runs": "Pipelines",
    }}))]
    follow: Vec<Follow>,
    /// # Projects
    /// Whose issues, merge requests, releases and pipelines to follow. To-dos come from all.
    #[serde(default)]
    #[schemars(extend("perch" = {"placeholder": "group/project"}))]
    repos: Vec<String>,
    /// # Start with what is unread
    /// The first sync brings your newest 200 pending to-dos, with no notification.
    #[serde(default)]
    #[schemars(extend("perch" = {"initial": true}))]
    unread: bool,
    /// # Application ID
    /// Add an application under Preferences › Applications with the redirect URI http://127.0.0.1/,
    /// the scope "api", and "Confidential" unticked. To sign in with a code, also turn on the
    /// device authorization grant.
    #[schemars(extend("perch" = {"advanced": true, "section": "Sign in without a token", "link": {
        "label": "Add one on gitlab.com", "url": "https://gitlab.com/-/user_settings/applications",
        "path": "-/user_settings/applications",
    }}))]
    client_id: Option<String>,
    /// # Secret
    /// Only for a confidential application.
    #[schemars(with = "Option<form::Password>", extend("perch" = {
        "advanced": true, "section": "Sign in without a token",
    }))]
    client_secret: Option<Secret>,
    /// # Account
    #[expect(dead_code, reason = "the engine reads it")]
    #[schemars(with = "Option<form::SignIn>", extend("perch" = {
        "advanced": true, "section": "Sign in without a token", "replaces": "token",
    }))]
    sign_in: Option<Secret>,
}

#[derive(Serialize, Deserialize)]
pub struct Cursor {
    #[serde(flatten)]
    forge: forge::Cursor,
    #[serde(default)]
    returns: Returns,
}

pub struct GitLab {
    api: Arc<Api>,
    projects: Vec<Repo>,
    lists: Vec<GitLabList>,
    poller: ForgePoller,
    /// Absent for a sign-in, which renews itself.
    expiry: Option<Expiry>,
    provider: Option<Provider>,
}

impl Connector for GitLab {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "gitlab",
        name: "GitLab",
        description: "To-dos, issues, merge requests, releases and pipelines.",
        icon: "M12 21L3 14l3-10l3 6h6l3-6l3 10z",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let site = address::site(&settings.base_url)?;
        let projects = address::projects(&site, &settings.repos)?;
        let provider =
            settings.client_id.map(|id| address::provider(&site, id, settings.client_secret));
        let api = Arc::new(Api::new(site, settings.token.as_ref())?);
        let expiry = settings.token.map(|_| Expiry::default());
        let subjects = Subject::all(&settings.follow, &projects, LAYOUT.shape)?;
        let lists =
            subjects.into_iter().flat_map(|subject| GitLabList::of(&api, subject)).collect();
        Ok(Self {
            api,
            projects,
            lists,
            poller: ForgePoller::new(settings.unread),
            expiry,
            provider,
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let (cursor, returns) = cursor.map(|cursor| (cursor.forge, cursor.returns)).unzip();
        let mut returns = returns.unwrap_or_default();
        let mut batch =
            self.poller.step(cx, cursor, &self.api.site.api, &self.lists, &*self.api).await?;
        if let Some(page) = self.lists.iter().find_map(GitLabList::take_first_page) {
            batch.items.extend(returns.compare(page));
        }
        if let Some(expiry) = self.expiry.as_mut().filter(|_| batch.next != Next::More) {
            batch.warning = expiry.warning(cx, &self.api).await.or(batch.warning);
        }
        Ok(with_repo_title(batch, &self.projects).map_cursor(|forge| Cursor { forge, returns }))
    }

    fn events() -> Vec<EventSample> {
        let todo = json!({
            "id": 7, "action_name": "review_requested", "state": "pending", "created_at": TIME,
            "project": {"path_with_namespace": "example/shop"}, "target_type": "MergeRequest",
            "target": {"iid": 7, "title": "Example merge request", "state": "opened"}, "target_url": PAGE,
        });
        let pipeline = json!({
            "id": 42, "iid": 7, "ref": "main", "source": "push", "status": "failed", "web_url": PAGE,
            "finished_at": TIME, "failed_jobs": ["test"],
        });
        let own = [
            ("A to-do arrives", todos::row(&todo)),
            ("A pipeline ends", pipelines::row(&samples::repo(), &pipeline)),
        ];
        samples::events(&GITLAB, own)
    }

    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let marks = ["x-gitlab-meta", r#"content="gitlab" property="og:site_name""#];
        address::LAYOUT.offers(lead, lead.url().and_then(Self::recognise), &marks)
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        address::recognise(url)
    }

    fn run_support() -> Option<RunSupport> {
        Some(RunSupport {
            id_example: "group/project/1204377".to_owned(),
            target_label: Some("Project".to_owned()),
            target_example: Some("group/project".to_owned()),
        })
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        Some(Arc::new(PipelineRuns { api: self.api.clone(), projects: self.projects.clone() }))
    }

    fn provider(&self) -> Option<Provider> {
        self.provider.clone()
    }

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        Some(Arc::new(DoneMarks(self.api.clone())))
    }
}
