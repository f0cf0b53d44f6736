//! `gitea`: notifications, issues and pull requests, releases and Actions results, on a Gitea or
//! Forgejo server such as Codeberg.

mod actions;
mod api;
mod details;
mod lists;
mod notifications;
mod subscription;

use std::sync::Arc;

use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Lead, Mirror, Offer, Preset, Proposal,
    Secret, Values, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use self::api::Api;
use self::lists::GiteaList;
use self::notifications::ReadMarks;
use crate::forge::rows::{FieldNames, GITHUB};
use crate::forge::samples::{self, PAGE, TIME};
use crate::forge::{Cursor, Follow, ForgePoller, Layout, Repo, Site, Subject, with_repo_title};
use crate::service::segments;

const GITEA: FieldNames = FieldNames { service: "gitea", settle_seconds: 5, ..GITHUB };

static LAYOUT: Layout = Layout {
    name: "Gitea",
    version: "v1",
    shape: "owner/name",
    hosts: &["codeberg.org", "gitea.com", "code.forgejo.org"],
    words: &["gitea", "forgejo"],
    site_pages: &["-", "notifications", "explore", "user", "org", "issues", "pulls"],
    repo_depth: |path| path.len().min(2),
};

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// The server, or the page of a repository on it.
    #[schemars(with = "form::Address", extend("perch" = {"placeholder": "https://git.example.org"}))]
    base_url: Url,
    /// # Token
    /// Generate one on that server under Settings › Applications. Allow it to read and write
    /// "notification" and "issue", and to read "repository" and "user".
    #[schemars(with = "form::Password", extend("perch" = {"link": {
        "label": "Create a token on Codeberg",
        "url": "https://codeberg.org/user/settings/applications",
        "path": "user/settings/applications",
    }}))]
    token: Secret,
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
}

pub struct Gitea {
    api: Arc<Api>,
    repos: Vec<Repo>,
    lists: Vec<GiteaList>,
    poller: ForgePoller,
}

impl Connector for Gitea {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "gitea",
        name: "Gitea and Forgejo",
        description: "Notifications, issues, pull requests and releases, on Codeberg or your own server.",
        icon: "M4 8h13v6a5 5 0 0 1-5 5H9a5 5 0 0 1-5-5zM17 10h1.5a2.5 2.5 0 0 1 0 5H17M10.5 8v3M9 11h3v3H9z\
            M8 3v2M13 3v2",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let site = Site::of(&LAYOUT, settings.base_url)?;
        let repos = site.repos(&settings.repos, |text| site.repo(text))?;
        let api = Arc::new(Api::new(site.api, &settings.token)?);
        let subjects = Subject::all(&settings.follow, &repos, LAYOUT.shape)?.into_iter();
        let lists = subjects.map(|subject| GiteaList { api: api.clone(), subject }).collect();
        Ok(Self { api, repos, lists, poller: ForgePoller::new(settings.unread) })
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
            "id": 7, "unread": true, "pinned": false, "updated_at": TIME,
            "repository": {"full_name": "example/shop"},
            "subject": {"title": "Example issue", "type": "Issue", "state": "open", "html_url": PAGE},
        });
        let run = json!({
            "id": 42, "path": "ci.yml", "head_branch": "main", "event": "push", "run_number": 7,
            "conclusion": "failure", "html_url": PAGE, "completed_at": TIME,
        });
        let own = [
            ("A notification arrives", notifications::row(&thread)),
            ("An Actions run ends", actions::row(&samples::repo(), &run)),
        ];
        samples::events(&GITEA, own)
    }

    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let marks = [
            "powered by gitea",
            "powered by forgejo",
            "go,git,self-hosted,gitea",
            "git,forge,forgejo",
        ];
        LAYOUT.offers(lead, lead.url().and_then(Self::recognise), &marks)
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        let is_typical = segments(url).windows(2).skip(2).any(|two| {
            two == ["src", "branch"] || two[0] == "pulls" && two[1].parse::<u64>().is_ok()
        });
        LAYOUT.recognise(url, is_typical && url.host_str() != Some("api.github.com"))
    }

    fn presets() -> Vec<Preset> {
        let preset = |(name, host): (&str, &str)| Preset {
            id: host.to_owned(),
            name: name.to_owned(),
            settings: Values::from_iter([("base_url".into(), format!("https://{host}/").into())]),
        };
        [("Codeberg", "codeberg.org"), ("gitea.com", "gitea.com")].map(preset).into()
    }

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        Some(Arc::new(ReadMarks(self.api.clone())))
    }
}
