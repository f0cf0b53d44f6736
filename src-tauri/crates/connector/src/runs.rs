//! The contract for long-running jobs: start a run, read a run, cancel a run.
//!
//! A plugin only maps its service's statuses. Batches, deadlines and retries are the engine's.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;
use url::Url;

use crate::{Context, Failure};

/// Words for the form that starts a watch.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunSupport {
    /// What a run's id looks like: "run_cm4x…".
    pub id_example: String,
    /// What the service calls the thing that is started: "Task". `None` if nothing has to be named.
    pub target_label: Option<String>,
    pub target_example: Option<String>,
}

/// What a connector, with its present settings, can do beyond reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Abilities {
    pub start: Starting,
    pub cancel: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Starting {
    Unsupported,
    /// Repeating a start would begin a second run, so a start whose reply was lost is never
    /// repeated.
    Once,
    /// A repeat with the same key gives the first run.
    Idempotent,
}

#[derive(Debug, Clone, Copy)]
pub struct Start<'a> {
    /// The task, actor or job. Empty when the plugin has no `target_label`.
    pub target: &'a str,
    pub input: &'a Value,
    /// The same for every attempt to start this one run.
    pub key: &'a str,
    /// An earlier attempt with this key may have reached the service.
    pub repeat: bool,
}

/// A run as its service last described it.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    /// The service's own word, shown as it came.
    pub status: String,
    pub outcome: Outcome,
    /// The run's web page.
    pub url: Option<String>,
    /// The id to read from now on, as when a queued item has become a build.
    pub moved_to: Option<String>,
    /// Goes with [`Outcome::Running`], when the run is not simply at work.
    pub delay: Option<Delay>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Delay {
    /// It cannot go on until the user acts, so the user is told as of a failed read.
    Blocked(Failure),
    /// It has succeeded, and this read fetched a part of its data. The next read follows at once,
    /// even past the deadline, so each must make progress.
    Downloading,
}

impl Reading {
    pub fn new(status: impl Into<String>, outcome: Outcome) -> Self {
        Self { status: status.into(), outcome, url: None, moved_to: None, delay: None }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// Also the outcome of every status that the plugin does not know.
    Running,
    /// With the run's data, or null.
    Completed(Value),
    /// With what the service says went wrong.
    Failed(String),
    Cancelled,
}

#[async_trait::async_trait]
pub trait Runs: Send + Sync {
    fn abilities(&self) -> Abilities;

    /// The id of the run whose web or API page this is, if it belongs to this connector's service.
    fn locate(&self, url: &Url) -> Option<String>;

    /// An error here never ends the run: the engine tries again.
    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure>;

    /// Gives the new run's id. A failure is taken as uncertain unless it is [`Failure::untouched`].
    async fn start(&self, _cx: &Context, _start: Start<'_>) -> Result<String, Failure> {
        Err(Failure::settings("start", "This connector cannot start runs."))
    }

    /// Asks the service to stop the run. Succeeds if it has already ended.
    async fn cancel(&self, _cx: &Context, _id: &str) -> Result<(), Failure> {
        Err(Failure::settings("connector", "This connector cannot cancel runs."))
    }

    /// What can be started, to offer in the form.
    async fn targets(&self, _cx: &Context) -> Result<Vec<String>, Failure> {
        Ok(Vec::new())
    }
}
