//! What the engine provides to a plugin for one step.

use std::sync::Arc;

use perch_ports::Time;

use crate::http::{Http, Reuse};

/// Receives a line of progress, such as "Reading issues of octo/hello".
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone)]
pub struct Context {
    pub http: Http,
    /// The user's name for the connector. A test of settings has none.
    pub name: Option<String>,
    /// When the connector was added, by the local clock.
    pub added: Time,
    /// Where to start when there is no cursor: `added`, minus the `backfill` days.
    pub since: Time,
    /// The user asked for this poll, so cache lifetimes do not apply.
    pub forced: bool,
    /// This is a test of settings. Nothing is stored, and a few of the latest items are enough.
    pub is_trial: bool,
    /// Keys of the settings that are stored as secrets. Their values, and anything that would
    /// reveal them, must stay out of cursors and messages.
    pub secret_keys: Vec<String>,
    pub progress: Progress,
}

impl Context {
    /// A context for a connector that was added just now. Progress reports are discarded.
    pub fn new(http: Http) -> Self {
        let now = http.now();
        let progress = Arc::new(|_: &str| {});
        Self {
            http,
            name: None,
            added: now,
            since: now,
            forced: false,
            is_trial: false,
            secret_keys: Vec::new(),
            progress,
        }
    }

    pub fn now(&self) -> Time {
        self.http.now()
    }

    /// For a request that a test and the first sync both make, so that Test followed by Save
    /// downloads once. `is_first` means that this address has not been synced yet.
    pub fn reuse(&self, is_first: bool) -> Reuse {
        match (self.is_trial, is_first) {
            (true, _) => Reuse::Keep,
            (false, true) => Reuse::Take,
            (false, false) => Reuse::No,
        }
    }

    pub fn is_secret(&self, key: &str) -> bool {
        self.secret_keys.iter().any(|secret| secret == key)
    }

    pub fn report(&self, progress: &str) {
        (self.progress)(progress);
    }
}
