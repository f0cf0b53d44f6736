//! TLS for HTTP and for bare streams alike: whom it trusts, and why it failed.

mod explain;
mod verifier;

use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

pub(super) use self::explain::find_error;
use self::verifier::Verifier;
use super::open_files;
use crate::{Failure, Time, TrustedCertificate};

const NO_TRUST_STORE: &str =
    "Secure connections cannot be set up. Install the system's CA certificates.";

/// Trusts the system's authorities, those in `pem`, and the single certificates in `trusted`.
pub(super) fn config(
    pem: Option<&str>,
    trusted: Vec<TrustedCertificate>,
) -> Result<ClientConfig, Failure> {
    let not_pem = || {
        Failure::settings(
            "certificates",
            "This holds no usable certificate. Give the CA's certificate in PEM form, from -----BEGIN CERTIFICATE----- on.",
        )
    };
    let added = CertificateDer::pem_slice_iter(pem.unwrap_or_default().as_bytes());
    let added = added.collect::<Result<Vec<_>, _>>().map_err(|error| not_pem().detail(error))?;
    if pem.is_some() && added.is_empty() {
        return Err(not_pem());
    }
    let unusable = |error: rustls::Error| {
        let failure = if pem.is_some() { not_pem() } else { Failure::internal(NO_TRUST_STORE) };
        open_files::local_fault(&error).unwrap_or_else(|| failure.detail(error))
    };
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far smaller")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = Verifier::new(provider.clone(), added, trusted).map_err(unusable)?;
    // "Dangerous" is rustls's word for any verifier but its own.
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(unusable)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    Ok(config.with_no_client_auth())
}

/// When a certificate in DER expires.
pub(super) fn expiry(der: &[u8]) -> Option<Time> {
    let (_, certificate) = x509_parser::parse_x509_certificate(der).ok()?;
    Time::from_timestamp(certificate.validity().not_after.timestamp(), 0)
}
