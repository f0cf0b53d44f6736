//! Words for a handshake that failed. The first sentence holds the cause, since an outage shows no
//! more than that.

use std::error::Error as StdError;
use std::io;

use rustls::{AlertDescription, CertificateError, Error};

use super::verifier::{Cause, Refusal};
use crate::{Failure, RefusedCertificate, TrustedCertificate};

const TRUST_IT: &str =
    "If the server is yours, you can trust this certificate in the connector's settings.";

pub struct Problem<'a>(&'a Error);

/// The TLS error among the causes of `error`.
pub fn find_error<'a>(error: &'a (dyn StdError + 'static)) -> Option<Problem<'a>> {
    // The source of an I/O error is that of the error inside it, which would be skipped.
    let next = |&error: &&'a (dyn StdError + 'static)| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    };
    std::iter::successors(Some(error), next).find_map(|error| error.downcast_ref()).map(Problem)
}

impl Problem<'_> {
    /// A captive portal causes this too.
    pub fn is_wrong_name(&self) -> bool {
        self.refusal().is_some_and(|refusal| refusal.cause == Cause::WrongName)
    }

    /// The server answered in something other than TLS.
    pub fn is_not_tls(&self) -> bool {
        matches!(self.0, Error::InvalidMessage(_))
    }

    /// `host` is as messages name it.
    pub fn explain(&self, host: &str, port: u16) -> Failure {
        use AlertDescription::{
            CertificateRequired, HandshakeFailure, InsufficientSecurity, ProtocolVersion,
            UnrecognisedName,
        };
        if let Some(refusal) = self.refusal() {
            return refused(refusal, host, port);
        }
        let failure = match self.0 {
            Error::PeerIncompatible(_)
            | Error::AlertReceived(HandshakeFailure | InsufficientSecurity | ProtocolVersion) => {
                let why = format!(
                    "{host} accepts none of Perch's ciphers, so it seems to have only old ciphers or TLS versions. It needs TLS 1.3, or 1.2 with ECDHE and GCM."
                );
                Failure { server_is_up: true, ..Failure::network(why) }
            }
            Error::AlertReceived(CertificateRequired) => {
                let why = format!("{host} asks for a client certificate, which Perch cannot give.");
                Failure { server_is_up: true, ..Failure::network(why) }
            }
            Error::AlertReceived(UnrecognisedName) => Failure::network(format!(
                "{host} has no certificate for that name. Check the address."
            )),
            Error::InvalidCertificate(_) => Failure::network(format!(
                "The certificate of {host} is damaged or of a kind that Perch cannot check. Tell the server's owner."
            )),
            _ => Failure::network(format!(
                "No secure connection to {host} could be made. Check the port and your connection."
            )),
        };
        failure.detail(self.0)
    }

    fn refusal(&self) -> Option<&Refusal> {
        match self.0 {
            Error::InvalidCertificate(CertificateError::Other(other)) => other.0.downcast_ref(),
            _ => None,
        }
    }
}

fn refused(refusal: &Refusal, asked: &str, port: u16) -> Failure {
    let Refusal { cause, fingerprint, issuer, expires, .. } = refusal;
    // If it is not the host that was asked, it is the proxy.
    let host = if asked.contains(&refusal.host) { asked } else { &refusal.host };
    let has_changed = refusal.trusted_ports.contains(&port);
    let why = match cause {
        Cause::Revoked => {
            format!("The certificate of {host} was revoked. Tell the server's owner.")
        }
        _ if has_changed => format!(
            "The certificate of {host} has changed since you trusted it. If you renewed it, trust the new one in the connector's settings."
        ),
        Cause::Expired => format!(
            "The certificate of {host} expired on {}. Check this computer's clock, or tell the server's owner.",
            expires.format("%-d %B %Y")
        ),
        Cause::NotYetValid => {
            format!("The certificate of {host} is not valid yet. Check this computer's clock.")
        }
        Cause::WrongName => format!(
            "The certificate of {host} is for another name. Check the address, or sign in to your network."
        ),
        Cause::SelfSigned => {
            format!("The certificate of {host} is not trusted, as it is self-signed. {TRUST_IT}")
        }
        Cause::IncompleteChain => format!(
            "{host} does not send its issuer's certificate, \"{issuer}\", so its chain is incomplete. Tell the server's owner, or trust this certificate in the connector's settings."
        ),
        Cause::UnknownIssuer => format!(
            "The certificate of {host} is not trusted, as no chain leads from its issuer, \"{issuer}\", to a CA that this computer knows. Add the CA under Settings › General, or trust this certificate in the connector's settings."
        ),
        Cause::Other => format!("The certificate of {host} is not trusted. {TRUST_IT}"),
    };
    let offer = RefusedCertificate {
        trust: TrustedCertificate {
            host: refusal.host.clone(),
            port,
            fingerprint: fingerprint.clone(),
        },
        issuer: issuer.clone(),
        expires: *expires,
        has_changed,
    };
    Failure {
        certificate: (*cause != Cause::Revoked).then(|| offer.into()),
        // Browsers complete a chain by themselves.
        server_is_up: has_changed || *cause == Cause::IncompleteChain,
        ..Failure::network(why).detail(refusal)
    }
}
