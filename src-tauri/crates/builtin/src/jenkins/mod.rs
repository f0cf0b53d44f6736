//! `jenkins`: builds on a Jenkins server. Reports each build that finishes, and starts, follows and
//! stops builds for a watch.

mod api;
mod builds;
mod runs;

use std::sync::Arc;

use perch_connector::http::{Credential, host_of};
use perch_connector::runs::{RunSupport, Runs};
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Offer, Proposal, Secret,
    Warning, form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use self::api::{Api, PageUrl, job_name};
use self::builds::Builds;
use crate::listing::{Cursor, ListPoller};
use crate::run_report::RunReport;
use crate::service::{self, offer, proposal};

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    #[schemars(with = "form::Address", extend("perch" = {"placeholder": "https://ci.example.org/"}))]
    base_url: Url,
    /// # User
    /// Leave this and the token empty if the server is open to everyone.
    user: Option<String>,
    /// # API token
    /// Create one in Jenkins under your name, then Security.
    #[schemars(with = "Option<form::Password>")]
    token: Option<Secret>,
    /// # Jobs
    /// Leave this empty to follow every job.
    #[serde(default)]
    #[schemars(extend("perch" = {"placeholder": "folder/job"}))]
    jobs: Vec<String>,
}

pub struct Jenkins {
    api: Api,
    jobs: Vec<String>,
    poller: ListPoller,
}

impl Connector for Jenkins {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "jenkins",
        name: "Jenkins",
        description: "Builds as they finish, and watches that start and follow them.",
        icon: "M3 18h18M5 18v-2a7 7 0 0 1 14 0v2M12 9V6M10 6h4",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let page_url = PageUrl::of(&service::root(settings.base_url)?);
        let credential = match (settings.user, settings.token) {
            (Some(user), Some(token)) => Some(Credential::basic(&page_url.root, &user, &token)?),
            (None, None) => None,
            (Some(_), None) => {
                return Err(Failure::settings(
                    "token",
                    "This user's API token is missing. Paste it.",
                ));
            }
            (None, Some(token)) => {
                let (user, token) = token.expose().split_once(':').ok_or_else(|| {
                    Failure::settings(
                        "user",
                        "Jenkins needs to know whose token this is. Fill in the user.",
                    )
                })?;
                Some(Credential::basic(&page_url.root, user, &Secret::new(token))?)
            }
        };
        let mut jobs: Vec<_> = settings.jobs.iter().map(|typed| job_name(typed)).collect();
        if jobs.is_empty() {
            jobs.extend(page_url.job);
        }
        jobs.sort();
        jobs.dedup();
        Ok(Self {
            api: Api { root: page_url.root, credential },
            jobs,
            poller: ListPoller::default(),
        })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let jobs = if self.jobs.is_empty() { &self.api.jobs(cx).await? } else { &self.jobs };
        let lists: Vec<_> = jobs.iter().map(|job| Builds { api: &self.api, job }).collect();
        let mut batch = self.poller.step(cx, cursor, &self.api.root, &lists).await?;
        // Jenkins leaves out the jobs that a user may not see, and does not say so.
        if lists.is_empty() {
            let message = match self.api.credential {
                Some(_) => "Jenkins shows no jobs to this user. Ask for the permission Job/Read.",
                None => "Jenkins shows no jobs to visitors. Fill in a user and an API token.",
            };
            batch.warning = Some(Warning { message: message.into(), field: Some("user".into()) });
        }
        Ok(batch)
    }

    /// Job boards have `/job/` in their addresses too, so there must be another sign.
    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let Some(url) = lead.url() else { return Vec::new() };
        let PageUrl { root, job, .. } = PageUrl::of(url);
        let settings = json!({"base_url": root, "jobs": job.iter().collect::<Vec<_>>()});
        let shown = proposal(job.as_deref().unwrap_or("Jenkins"), settings)
            .filter(|_| lead.shows(&["x-jenkins"]));
        offer("Tell me of its builds", Fit::Certain, Self::recognise(url).or(shown))
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        let page_url = PageUrl::of(url);
        let site = page_url.root.as_str().split(['/', '.', '-', ':']).collect::<Vec<_>>();
        let is_named = site.iter().any(|word| matches!(*word, "jenkins" | "ci" | "builds"));
        let job = page_url
            .job
            .filter(|_| is_named || page_url.build.is_some() || url.port() == Some(8080));
        let is_feed = url.path().contains("/rss");
        match job.filter(|_| !is_feed) {
            Some(job) => proposal(&job, json!({"base_url": page_url.root, "jobs": [job]})),
            None if host_of(url).starts_with("jenkins.")
                && url.path() == "/"
                && host_of(url) != "jenkins.io" =>
            {
                proposal("Jenkins", json!({"base_url": page_url.root}))
            }
            None => None,
        }
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({"job": "example", "number": 42, "durationMs": 4200});
        vec![RunReport::sample("jenkins", "A build ends", "FAILURE", facts)]
    }

    fn run_support() -> Option<RunSupport> {
        Some(RunSupport {
            id_example: "folder/job#42".to_owned(),
            target_label: Some("Job".to_owned()),
            target_example: Some("folder/job".to_owned()),
        })
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        Some(Arc::new(self.api.clone()))
    }
}
