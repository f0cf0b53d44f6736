//! A server's certificate, as the user sees and trusts it.

use perch_ports::Time;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

/// One certificate, accepted for one host whatever the usual checks say.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TrustedCertificate {
    /// A name or an IP address.
    pub host: String,
    /// Where it was met. Trusting another certificate at this host and port replaces it.
    pub port: u16,
    /// Its SHA-256, as `AB:CD:…`.
    pub fingerprint: String,
}

/// A certificate that failed the checks, and that the user may choose to trust.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RefusedCertificate {
    pub trust: TrustedCertificate,
    pub issuer: String,
    pub expires: Time,
    /// The user trusts a different certificate for this server.
    pub has_changed: bool,
}

pub(crate) fn fingerprint(der: &[u8]) -> String {
    Sha256::digest(der).iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(":")
}
