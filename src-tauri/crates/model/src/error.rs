//! What a call can answer with instead of its result.

use perch_connector::{Failure, RefusedCertificate};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ErrorCode {
    /// The request itself is wrong, and would fail again.
    Invalid,
    NotFound,
    /// The keyring is locked or absent.
    Keyring,
    /// The engine is stopping. Its successor can answer.
    Stopping,
    /// A service, the disk or Perch failed.
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    pub code: ErrorCode,
    /// The cause and the fix.
    pub message: String,
    /// The key of the setting or parameter to mend, such as `token` or `name`.
    pub field: Option<String>,
    /// The raw error.
    pub detail: Option<String>,
    /// Trusting this would mend it: see `trustCertificate`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub certificate: Option<Box<RefusedCertificate>>,
}

impl ApiError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), field: None, detail: None, certificate: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Failed, message)
    }

    #[must_use]
    pub fn on(self, field: &str) -> Self {
        Self { field: Some(field.to_owned()), ..self }
    }
}

impl From<Failure> for ApiError {
    fn from(Failure { kind, message, field, detail, certificate, .. }: Failure) -> Self {
        let code = match kind {
            perch_connector::FailureKind::Settings => ErrorCode::Invalid,
            perch_connector::FailureKind::Keyring => ErrorCode::Keyring,
            _ => ErrorCode::Failed,
        };
        Self { code, message, field, detail, certificate }
    }
}

impl From<serde_json::Error> for ApiError {
    fn from(error: serde_json::Error) -> Self {
        Self::failed(format!("Perch could not read its own data: {error}."))
    }
}
