//! Certificates as real servers have them, sound or not.

use chrono::{Datelike, TimeDelta, Utc};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, CustomExtension, DnType, IsCa, KeyPair,
};

/// What a server shows, and what a client would have to add to trust it.
pub struct Identity {
    pub certificate: rcgen::Certificate,
    pub key: KeyPair,
    /// In PEM.
    pub authority: String,
}

impl Identity {
    /// From a private CA. It ends at midnight on the day that many days ahead, or back.
    pub fn issued(names: &[&str], days: i64) -> Self {
        let authority =
            CertifiedIssuer::self_signed(authority("Test CA"), new_key()).expect("a CA");
        Self::signed(leaf(names, days), &authority, authority.pem())
    }

    /// As Proton Bridge and `openssl req -x509` make them: marked as a CA.
    pub fn self_signed(names: &[&str], days: i64) -> Self {
        let mut own = leaf(names, days);
        own.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let key = new_key();
        let certificate = own.self_signed(&key).expect("a certificate");
        Self { authority: certificate.pem(), certificate, key }
    }

    /// From an intermediate CA, which the certificate points to and the server does not send.
    pub fn without_intermediate(names: &[&str]) -> Self {
        const AUTHORITY_INFO_ACCESS: [u64; 9] = [1, 3, 6, 1, 5, 5, 7, 1, 1];
        const CA_ISSUERS: &[u8] =
            b"\x30\x1e\x30\x1c\x06\x08\x2b\x06\x01\x05\x05\x07\x30\x02\x86\x10http://ca.test/r";
        let root = CertifiedIssuer::self_signed(authority("Test CA"), new_key()).expect("a CA");
        let middle = CertifiedIssuer::signed_by(authority("Test R1"), new_key(), &root);
        let mut own = leaf(names, 30);
        let pointer = CustomExtension::from_oid_content(&AUTHORITY_INFO_ACCESS, CA_ISSUERS.into());
        own.custom_extensions.push(pointer);
        Self::signed(own, &middle.expect("an intermediate CA"), root.pem())
    }

    fn signed(own: CertificateParams, by: &CertifiedIssuer<KeyPair>, authority: String) -> Self {
        let key = new_key();
        Self { certificate: own.signed_by(&key, by).expect("a certificate"), key, authority }
    }
}

fn new_key() -> KeyPair {
    KeyPair::generate().expect("a key")
}

fn authority(name: &str) -> CertificateParams {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, name);
    authority
}

fn leaf(names: &[&str], days: i64) -> CertificateParams {
    let names: Vec<_> = names.iter().map(|name| name.to_string()).collect();
    let mut own = CertificateParams::new(names).expect("valid names");
    let end = Utc::now() + TimeDelta::days(days);
    own.not_after = rcgen::date_time_ymd(end.year(), end.month() as u8, end.day() as u8);
    own
}
