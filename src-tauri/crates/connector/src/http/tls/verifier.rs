//! The system's check of a certificate, with the exceptions that the user made.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, OtherError, SignatureScheme};
use x509_parser::extensions::ParsedExtension;
use x509_parser::parse_x509_certificate;
use x509_parser::prelude::{X509Certificate, X509Version};
use x509_parser::x509::X509Name;

use crate::certificate::fingerprint;
use crate::text::one_line;
use crate::{Time, TrustedCertificate};

#[derive(Debug)]
pub(super) struct Verifier {
    system: rustls_platform_verifier::Verifier,
    provider: Arc<CryptoProvider>,
    /// The authorities that the user added.
    added: Vec<CertificateDer<'static>>,
    trusted: Vec<TrustedCertificate>,
}

/// Why a certificate was refused. It reaches the caller inside the handshake's error.
#[derive(Debug, thiserror::Error)]
#[error("{error}; SHA-256 fingerprint {fingerprint}")]
pub(super) struct Refusal {
    pub error: Error,
    pub cause: Cause,
    pub host: String,
    pub fingerprint: String,
    pub issuer: String,
    pub expires: Time,
    /// The ports of this host at which the user trusts other certificates.
    pub trusted_ports: Vec<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Expired,
    NotYetValid,
    Revoked,
    WrongName,
    SelfSigned,
    IncompleteChain,
    UnknownIssuer,
    Other,
}

impl Verifier {
    pub fn new(
        provider: Arc<CryptoProvider>,
        added: Vec<CertificateDer<'static>>,
        trusted: Vec<TrustedCertificate>,
    ) -> Result<Self, Error> {
        use rustls_platform_verifier::Verifier as System;
        let system = match added.is_empty() {
            true => System::new(provider.clone())?,
            false => System::new_with_extra_roots(added.clone(), provider.clone())?,
        };
        Ok(Self { system, provider, added, trusted })
    }

    /// The system's check cannot read a certificate of version 1, which OpenSSL long made by
    /// default. Its key must still prove the handshake. `None` for any other certificate.
    fn verify_with_version_1(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Option<Result<HandshakeSignatureValid, Error>> {
        let (_, certificate) = parse_x509_certificate(der).ok()?;
        if certificate.version() != X509Version::V1 {
            return None;
        }
        let key = SubjectPublicKeyInfoDer::from(certificate.public_key().raw);
        let key = webpki::RawPublicKeyEntity::try_from(&key).ok()?;
        let known = self.provider.signature_verification_algorithms.mapping;
        let (_, algorithms) = known.iter().find(|(scheme, _)| *scheme == signed.scheme)?;
        let proves =
            |algorithm| key.verify_signature(algorithm, message, signed.signature()).is_ok();
        Some(match algorithms.iter().copied().any(proves) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let host = name.to_str();
        let fingerprint = fingerprint(der);
        let trusted = || self.trusted.iter().filter(|trusted| trusted.host == host);
        if trusted().any(|trusted| trusted.fingerprint == fingerprint) {
            return Ok(ServerCertVerified::assertion());
        }
        let error = match self.system.verify_server_cert(der, intermediates, name, ocsp, now) {
            Ok(verified) => return Ok(verified),
            Err(error) => error,
        };
        let Ok((_, certificate)) = parse_x509_certificate(der) else { return Err(error) };
        let validity = certificate.validity();
        let now = now.as_secs().cast_signed();
        let is_added = self.added.iter().any(|added| added == der);
        let cause = match () {
            () if now > validity.not_after.timestamp() => Cause::Expired,
            () if now < validity.not_before.timestamp() => Cause::NotYetValid,
            // The system's check lets no authority serve as a server's own certificate.
            () if is_added && has_name(der, &certificate, name) => {
                return Ok(ServerCertVerified::assertion());
            }
            () if is_added => Cause::WrongName,
            () => cause_of(&error, &certificate, intermediates.is_empty()),
        };
        let refusal = Refusal {
            error,
            cause,
            host: host.to_string(),
            fingerprint,
            issuer: one_line(&common_name(certificate.issuer()), 80),
            expires: Time::from_timestamp(validity.not_after.timestamp(), 0).unwrap_or_default(),
            trusted_ports: trusted().map(|trusted| trusted.port).collect(),
        };
        Err(CertificateError::Other(OtherError(Arc::new(refusal))).into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let outcome = self.system.verify_tls12_signature(message, der, signed);
        outcome
            .or_else(|error| self.verify_with_version_1(message, der, signed).unwrap_or(Err(error)))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let outcome = self.system.verify_tls13_signature(message, der, signed);
        outcome
            .or_else(|error| self.verify_with_version_1(message, der, signed).unwrap_or(Err(error)))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}

fn cause_of(error: &Error, certificate: &X509Certificate, is_alone: bool) -> Cause {
    use CertificateError::{NotValidForName, NotValidForNameContext, Revoked, UnknownIssuer};
    // Public authorities sign through an intermediate, and say where it can be fetched.
    let points_to_issuer = certificate.extensions().iter().any(|extension| {
        matches!(extension.parsed_extension(), ParsedExtension::AuthorityInfoAccess(_))
    });
    let Error::InvalidCertificate(error) = error else { return Cause::Other };
    match error {
        Revoked => Cause::Revoked,
        NotValidForName | NotValidForNameContext { .. } => Cause::WrongName,
        _ if certificate.issuer() == certificate.subject() => Cause::SelfSigned,
        UnknownIssuer if is_alone && points_to_issuer => Cause::IncompleteChain,
        UnknownIssuer => Cause::UnknownIssuer,
        _ => Cause::Other,
    }
}

/// Home-made certificates often have the name only as their subject.
fn has_name(der: &CertificateDer<'_>, certificate: &X509Certificate, name: &ServerName) -> bool {
    let listed = ParsedCertificate::try_from(der)
        .and_then(|parsed| rustls::client::verify_server_name(&parsed, name));
    listed.is_ok() || common_name(certificate.subject()).eq_ignore_ascii_case(&name.to_str())
}

fn common_name(name: &X509Name) -> String {
    let common = name.iter_common_name().find_map(|common| common.as_str().ok());
    common.map_or_else(|| name.to_string(), str::to_owned)
}
