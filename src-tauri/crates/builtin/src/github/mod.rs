//! `github`: notifications, issues and pull requests, releases and Actions runs, on github.com or
//! an Enterprise host. Actions runs can also be watched.

mod actions;
mod address;
mod api;
mod details;
mod lists;
mod read_marks;
mod rows;

use std::sync::Arc;

use perch_connector::oauth::Provider;
use perch_connector::runs::{RunSupport, Runs};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Mirror, Proposal, Secret, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use self::actions::Actions;
use self::address::SHAPE;
use self::api::Api;
use self::lists::GitHubList;
use self::read_marks::ReadMarks;
use crate::forge::samples::{self, PAGE, TIME};
use crate::forge::{Cursor, Follow, ForgePoller, Repo, Subject, with_repo_title};

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Token
    /// A classic token with the scope "notifications", and "repo" for private repositories.
    /// A fine-grained token works for everything but notifications.
    #[schemars(with = "Option<form::Password>", extend("perch" = {"placeholder": "ghp_…", "link": {
        "label": "Create a token",
        "url": "https://github.com/settings/tokens/new?description=Perch&scopes=notifications,repo",
        "path": "settings/tokens/new?description=Perch&scopes=notifications,repo",
    }}))]
    token: Option<Secret>,
    /// # Follow
    #[serde(default = "Follow::usual")]
    #[schemars(extend("perch" = {"labels": {
        "issues": "Issues and pull requests", "runs": "Actions results",
    }}))]
    follow: Vec<Follow>,
    /// # Repositories
    /// Whose issues, releases and Actions results to follow. Notifications come from all.
    #[serde(default)]
    #[schemars(extend("perch" = {"placeholder": "owner/name"}))]
    repos: Vec<String>,
    /// # Start with what is unread
    /// The first sync brings your newest 200 unread notifications, with no notification.
    #[serde(default)]
    #[schemars(extend("perch" = {"initial": true}))]
    unread: bool,
    /// # API address
    /// For GitHub Enterprise Server, https://HOST/api/v3.
    #[serde(default = "address::public_api")]
    #[schemars(with = "form::Address", extend("perch" = {"advanced": true}))]
    base_url: String,
    /// # Client ID
    /// Register an OAuth app on GitHub with "Enable Device Flow" ticked and the callback
    /// http://127.0.0.1/, and paste its client ID.
    #[schemars(extend("perch" = {"advanced": true, "section": "Sign in without a token", "link": {
        "label": "Register an app", "url": "https://github.com/settings/applications/new",
        "path": "settings/applications/new",
    }}))]
    client_id: Option<String>,
    /// # Client secret
    /// With it, you sign in without typing a code.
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

pub struct GitHub {
    api: Arc<Api>,
    repos: Vec<Repo>,
    lists: Vec<GitHubList>,
    poller: ForgePoller,
    read_marks: Arc<ReadMarks>,
    provider: Option<Provider>,
}

impl Connector for GitHub {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "github",
        name: "GitHub",
        description: "Notifications, issues, pull requests, releases and Actions results.",
        icon: "M6 8v8M6 3a2.5 2.5 0 1 0 0 5a2.5 2.5 0 1 0 0-5M6 16a2.5 2.5 0 1 0 0 5a2.5 2.5 0 1 0 0-5\
            M18 16a2.5 2.5 0 1 0 0 5a2.5 2.5 0 1 0 0-5M18 16V9a3 3 0 0 0-3-3h-3M14 3.5L11.5 6L14 8.5",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let api =
            Arc::new(Api::new(address::api_root(&settings.base_url)?, settings.token.as_ref())?);
        let provider = settings
            .client_id
            .map(|client_id| address::provider(&api.root, client_id, settings.client_secret));
        let repos = Repo::read_all(&settings.repos, SHAPE, address::repo)?;
        let subjects = Subject::all(&settings.follow, &repos, SHAPE)?;
        let has_others = subjects.len() > 1;
        let lists =
            subjects.into_iter().map(|subject| GitHubList::new(api.clone(), subject, has_others));
        let read_marks = Arc::new(ReadMarks::new(api.clone()));
        Ok(Self {
            lists: lists.collect(),
            read_marks,
            api,
            repos,
            provider,
            poller: ForgePoller::new(settings.unread),
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let batch = self.poller.step(cx, cursor, &self.api.root, &self.lists, &*self.api).await?;
        Ok(with_repo_title(batch, &self.repos))
    }

    fn events() -> Vec<EventSample> {
        let thread = json!({
            "id": "7", "reason": "review_requested", "unread": true, "updated_at": TIME,
            "repository": {"full_name": "example/shop", "html_url": PAGE},
            "subject": {"title": "Example pull request", "type": "PullRequest"},
        });
        let run = json!({
            "id": 42, "workflow_id": 1, "name": "CI", "head_branch": "main", "event": "push", "run_number": 7,
            "status": "completed", "conclusion": "failure", "html_url": PAGE, "updated_at": TIME,
        });
        let own = [
            ("A notification arrives", rows::notification(&thread)),
            ("An Actions run ends", actions::row(&samples::repo(), &run)),
        ];
        samples::events(&crate::forge::rows::GITHUB, own)
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        address::recognise(url)
    }

    fn run_support() -> Option<RunSupport> {
        let id_example = "owner/name/30433642".to_owned();
        Some(RunSupport { id_example, target_label: None, target_example: None })
    }

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        Some(self.read_marks.clone())
    }

    fn provider(&self) -> Option<Provider> {
        self.provider.clone()
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        Some(Arc::new(Actions { api: self.api.clone(), repos: self.repos.clone() }))
    }
}
