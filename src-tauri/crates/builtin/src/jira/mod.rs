//! `jira`: each update to the issues that a JQL query finds, on Jira Cloud or Data Center.

mod address;
mod api;
mod issue;
mod jql;
mod rich_text;
mod search;
mod validation;

use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, FailureKind, Proposal, Secret, Warning,
    form,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use self::api::Api;
use self::search::Search;
use self::validation::Validation;
use crate::listing::{Cursor, ListPoller};

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    #[schemars(with = "form::Address", extend("perch" = {"placeholder": "https://example.atlassian.net"}))]
    base_url: Url,
    /// # Email
    /// Jira Cloud needs the one that you sign in with. Leave it empty for Data Center.
    email: Option<String>,
    /// # Token
    /// For Jira Cloud, an API token. For Data Center, create one under Profile › Personal Access
    /// Tokens.
    #[schemars(with = "form::Password", extend("perch" = {"link": {
        "label": "Create a Jira Cloud token",
        "url": "https://id.atlassian.com/manage-profile/security/api-tokens",
    }}))]
    token: Secret,
    /// # Issues to follow
    /// Any JQL, or the address of a filter, a project or an issue. Leave this empty for the issues
    /// that you are assigned, reported or watch.
    #[serde(default = "jql::default_query")]
    jql: String,
    /// # API address
    /// Only for a Cloud token with scopes, which needs "read:jira-work" and "read:jira-user".
    /// Choose Test, and Perch tells you this address.
    #[schemars(with = "Option<form::Address>", extend("perch" = {
        "advanced": true, "placeholder": "https://api.atlassian.com/ex/jira/…",
    }))]
    api_url: Option<Url>,
}

pub struct Jira {
    search: Search,
    poller: ListPoller,
    validation: Validation,
}

impl Connector for Jira {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "jira",
        name: "Jira",
        description: "Updates to the issues that any JQL query finds, on Cloud or Data Center.",
        icon: "M12 3l9 9l-9 9l-9-9zM12 9l3 3l-3 3l-3-3z",
        interval: 300,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let site = address::site(settings.base_url)?;
        let gateway = settings.api_url.map(address::gateway).transpose()?;
        let api = Api::new(site, gateway, settings.email.as_deref(), &settings.token)?;
        let search = Search { api, condition: jql::condition(&settings.jql)? };
        Ok(Self { search, poller: ListPoller::default(), validation: Validation::default() })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let api = &self.search.api;
        let lists = std::slice::from_ref(&self.search);
        let mut batch = match self.poller.step(cx, cursor, &api.site, lists).await {
            Err(failure) if failure.kind == FailureKind::Auth => {
                return Err(api.with_gateway_hint(cx, failure).await);
            }
            other => other?,
        };
        match self.validation.check(cx, api, &self.search.condition).await {
            Ok(()) => {}
            // A query with one wrong part may still find issues, which must not be held back.
            Err(Failure { message, field, .. }) if !batch.items.is_empty() => {
                batch.warning = Some(Warning { message, field });
            }
            Err(failure) => return Err(failure),
        }
        Ok(batch)
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({
            "id": "10001", "key": "WEB-7", "project": "WEB", "title": "Example issue", "type": "Bug",
            "status": "In Progress", "statusCategory": "indeterminate", "resolution": null, "priority": "High",
            "labels": [], "assignee": "Web team", "reporter": "Support", "action": "updated", "actor": "Support",
            "changed": ["status"], "url": "https://jira.example.org/browse/WEB-7", "updatedAt": "2030-01-15T09:30:00Z",
        });
        let sample =
            EventSample::new("jira.issue_updated", "An issue is created or changes", facts);
        vec![sample.with_message("WEB-7 Example issue", "It is now In Progress.")]
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        address::recognise(url)
    }
}
