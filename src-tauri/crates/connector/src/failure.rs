//! Why a step did not work, in words that tell the user what to do.

use perch_ports::{KeyringError, Time};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::RefusedCertificate;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FailureKind {
    /// The server could not be reached, or did not answer in time.
    Network,
    /// The server answered with an error, or with something that makes no sense.
    Remote,
    /// The server asked Perch to wait. Nobody's fault, so it is not counted.
    RateLimited,
    /// This computer has no network. Not counted either.
    Offline,
    /// The credentials were rejected.
    Auth,
    /// A setting is wrong.
    Settings,
    /// The keyring is locked or absent. Not counted either.
    Keyring,
    /// Perch or a plugin went wrong: a panic, or a write that the disk refused.
    Internal,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    /// A sentence or two with the cause and the fix: "The token was rejected. Paste a new one."
    pub message: String,
    /// The key of the setting to fix.
    pub field: Option<String>,
    /// The raw error, one click away.
    pub detail: Option<String>,
    /// No request may be made before this, not even by "Sync now".
    pub retry_at: Option<Time>,
    /// The request was never sent, or was clearly refused, so the server did not act on it.
    #[serde(skip)]
    pub untouched: bool,
    /// The host could not be reached. The engine may later find that Perch was offline.
    #[serde(default)]
    #[ts(skip)]
    pub unreachable: bool,
    /// The proxy failed or refused, so nothing is known about the server.
    #[serde(skip)]
    pub at_proxy: bool,
    /// The server answered, and other programs may well be able to use it.
    #[serde(skip)]
    pub server_is_up: bool,
    /// Trusting this would mend the failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub certificate: Option<Box<RefusedCertificate>>,
}

impl Failure {
    fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        use FailureKind::{Auth, Keyring, RateLimited, Settings};
        let untouched = matches!(kind, Auth | Keyring | RateLimited | Settings);
        Self {
            kind,
            message: message.into(),
            field: None,
            detail: None,
            retry_at: None,
            untouched,
            unreachable: false,
            at_proxy: false,
            server_is_up: false,
            certificate: None,
        }
    }

    pub fn network(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Network, message)
    }

    pub fn proxy(message: impl Into<String>) -> Self {
        Self { at_proxy: true, ..Self::network(message) }
    }

    pub fn remote(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Remote, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Internal, message)
    }

    pub fn auth(field: &str, message: impl Into<String>) -> Self {
        Self::new(FailureKind::Auth, message).on(field)
    }

    pub fn settings(field: &str, message: impl Into<String>) -> Self {
        Self::new(FailureKind::Settings, message).on(field)
    }

    /// The engine adds when the wait ends, so `message` only says who asked for it.
    pub fn rate_limited(until: Time, message: impl Into<String>) -> Self {
        Self { retry_at: Some(until), ..Self::new(FailureKind::RateLimited, message) }
    }

    /// The service has no room for this work until other work ends. Other requests may go on.
    pub fn busy(message: impl Into<String>) -> Self {
        Self::new(FailureKind::RateLimited, message)
    }

    /// Names the setting that the user must fix.
    #[must_use]
    pub fn on(mut self, field: &str) -> Self {
        self.field = Some(field.to_owned());
        self
    }

    #[must_use]
    pub fn detail(mut self, detail: impl ToString) -> Self {
        self.detail = Some(detail.to_string());
        self
    }

    /// Turns this failure into an "offline" wait. The original message becomes the detail.
    #[must_use]
    pub fn into_offline(self) -> Self {
        let wait =
            Self::new(FailureKind::Offline, "Offline. Perch goes on when the network is back.");
        let original =
            [Some(self.message), self.detail].into_iter().flatten().collect::<Vec<_>>().join(" ");
        Self { untouched: self.untouched, ..wait.detail(original) }
    }

    /// Whether this is a wait that is nobody's fault, and so counts as no failure.
    pub fn is_wait(&self) -> bool {
        matches!(self.kind, FailureKind::RateLimited | FailureKind::Keyring | FailureKind::Offline)
    }
}

impl From<KeyringError> for Failure {
    fn from(error: KeyringError) -> Self {
        Self::new(FailureKind::Keyring, error.to_string()).detail(error.detail())
    }
}
