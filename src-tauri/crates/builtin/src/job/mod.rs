//! `job`: runs on any HTTP API, described by an address and JSONPaths. It serves watches, and has
//! nothing to list by itself.

mod api;
mod presets;
mod template;

use std::sync::Arc;

use perch_connector::runs::{RunSupport, Runs};
use perch_connector::text::one_line;
use perch_connector::{About, Batch, Connector, Context, Failure, Preset, Remark, Secret, form};
use schemars::JsonSchema;
use serde::Deserialize;

use self::api::Api;

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Status address
    /// Where a run's status is read. {id} stands for the run's id.
    #[schemars(with = "form::Address")]
    #[schemars(extend("perch" = {"placeholder": "https://example.org/jobs/{id}", "private": true}))]
    status_url: String,
    /// # Token
    #[schemars(with = "Option<form::Password>")]
    token: Option<Secret>,
    /// # Run to test with
    /// The id of any run. Test reads it, which checks the address, the token and the status.
    test_run: Option<String>,
    /// # Header for the token
    /// In Authorization the token is sent as "Bearer TOKEN", and in any other header as it is.
    #[schemars(extend("default" = "Authorization", "perch" = {"advanced": true}))]
    auth_header: String,
    /// # Status
    /// A JSONPath to the run's status in the reply.
    #[schemars(extend("default" = "$.status", "perch" = {"section": "Reading a run"}))]
    status: String,
    /// # Statuses of success
    #[schemars(extend("default" = ["completed", "succeeded", "success"]))]
    #[schemars(extend("perch" = {"section": "Reading a run"}))]
    succeeded: Vec<String>,
    /// # Statuses of failure
    /// A run with a status on neither list is still running.
    #[schemars(extend("default" = ["failed", "failure", "error", "cancelled", "canceled"]))]
    #[schemars(extend("perch" = {"section": "Reading a run"}))]
    failed: Vec<String>,
    /// # Result
    /// A JSONPath to the data of a run that succeeded, such as $.output. Without it, the whole reply is kept.
    #[schemars(extend("perch" = {"section": "Reading a run", "placeholder": "The whole reply"}))]
    result: Option<String>,
    /// # Error
    /// A JSONPath to the reason why a run failed, such as $.error.message. Without it, the reply is quoted.
    #[schemars(extend("perch" = {"section": "Reading a run", "placeholder": "The whole reply"}))]
    error: Option<String>,
    /// # Start address
    /// Each input is POSTed here as JSON. {name} stands for the input's field of that name.
    #[schemars(extend("perch" = {"section": "Starting and cancelling"}))]
    #[schemars(with = "Option<form::Address>")]
    start_url: Option<String>,
    /// # New run's id
    /// A JSONPath to the id in the reply to a start.
    #[schemars(extend("default" = "$.id"))]
    #[schemars(extend("perch" = {"section": "Starting and cancelling"}))]
    start_id: String,
    /// # Idempotency header
    /// Only if the service honours one. Perch can then repeat a start whose answer was lost.
    #[schemars(extend("perch" = {"section": "Starting and cancelling", "advanced": true}))]
    idempotency_header: Option<String>,
    /// # Cancel address
    /// Gets a POST to stop the run {id}.
    #[schemars(extend("perch" = {"section": "Starting and cancelling"}))]
    #[schemars(with = "Option<form::Address>")]
    cancel_url: Option<String>,
}

pub struct Job {
    api: Arc<Api>,
    test_run: Option<String>,
}

impl Connector for Job {
    type Settings = Settings;
    type Cursor = ();

    const ABOUT: About = About {
        id: "job",
        name: "Any job API",
        description: "Watch runs on any HTTP API that reports a status, such as a sandbox or a scrape.",
        icon: "M7 3h10M7 21h10M8 3v3l4 6l-4 6v3M16 3v3l-4 6l4 6v3",
        interval: 60,
    };

    const POLLS: bool = false;

    fn new(mut settings: Settings) -> Result<Self, Failure> {
        let test_run = settings.test_run.take();
        Ok(Self { api: Arc::new(Api::new(settings)?), test_run })
    }

    async fn poll(&mut self, cx: &Context, _: Option<()>) -> Result<Batch<()>, Failure> {
        let mut warning = None;
        let remark = match &self.test_run {
            _ if !cx.is_trial => {
                Remark::new("Perch contacts this service only while a watch follows a run.", false)
            }
            None => Remark::new("Nothing was checked. Name a run to test with.", false),
            Some(id) => {
                let reading = self.api.read(cx, id).await?;
                warning = self.api.check_result(&reading.outcome);
                let status = one_line(&reading.status, 80);
                Remark::new(format!("It works. The status of {id} is \"{status}\"."), false)
            }
        };
        Ok(Batch {
            remark: Some(remark),
            warning,
            unchecked: !cx.is_trial || self.test_run.is_none(),
            ..Batch::new(Vec::new(), ())
        })
    }

    fn presets() -> Vec<Preset> {
        presets::all()
    }

    fn run_support() -> Option<RunSupport> {
        Some(RunSupport {
            id_example: "job_123".to_owned(),
            target_label: None,
            target_example: None,
        })
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        Some(self.api.clone())
    }
}
