//! The proxy, the extra CA and the trusted certificates: saved, and applied to the one HTTP client.

use std::sync::Arc;

use perch_connector::http::{Http, NetworkConfig};
use perch_connector::{Failure, Secret, Time, TrustedCertificate};
use perch_model::views::SecretPlace;
use perch_model::{ApiError, NetworkSettings, tag};
use perch_store::{Result, Store, outbox, state};
use url::Url;

use crate::clock::WallClock;
use crate::secrets::{self, PROXY_PASSWORD, Vault};

const OWNER: &str = "network";

fn network_config(settings: &NetworkSettings, password: Option<&Secret>) -> NetworkConfig {
    let proxy =
        settings.proxy.as_ref().and_then(|proxy| Url::parse(proxy).ok()).map(|mut proxy| {
            // The setter leaves a percent sign as it is, and the proxy would get it decoded.
            let _ = proxy.set_password(
                password.map(|password| password.expose().replace('%', "%25")).as_deref(),
            );
            Secret::new(proxy)
        });
    NetworkConfig { proxy, certificates: settings.certificates.clone() }
}

pub(crate) struct HttpClient {
    http: Http,
    store: Store,
    clock: WallClock,
    vault: Arc<Vault>,
    /// Whether `http` has been given the saved proxy and certificates.
    configured: tokio::sync::Mutex<bool>,
}

impl HttpClient {
    pub async fn open(
        http: Http,
        store: Store,
        clock: WallClock,
        vault: Arc<Vault>,
    ) -> Result<Self> {
        for (host, until) in store.read(|db| state::get(db, state::RATE_LIMITED_HOSTS)).await? {
            http.set_rate_limit(&host, until);
        }
        http.set_trusted(store.read(|db| state::get(db, state::TRUSTED_CERTIFICATES)).await?);
        Ok(Self { http, store, clock, vault, configured: Default::default() })
    }

    /// The client for requests. It fails while the keyring withholds the proxy's password, so that
    /// nothing is sent around the proxy.
    pub async fn get(&self) -> Result<Http, Failure> {
        let mut configured = self.configured.lock().await;
        if !*configured {
            let settings = self.settings().await?;
            let password =
                if settings.has_password { Some(self.proxy_password().await?) } else { None };
            self.http.set_network_config(network_config(&settings, password.as_ref()));
            *configured = true;
        }
        Ok(self.http.clone())
    }

    /// The client, whose proxy may not be set yet. Make no request before [`Self::get`] has succeeded.
    pub fn unconfigured(&self) -> &Http {
        &self.http
    }

    /// The hosts that have asked for a pause, to be saved with the failure that brought it.
    pub fn rate_limits(&self) -> Vec<(String, Time)> {
        self.http.rate_limits()
    }

    pub async fn settings(&self) -> Result<NetworkSettings> {
        self.store.read(|db| state::get(db, state::NETWORK)).await
    }

    /// Takes the values as typed. Without `password`, the saved one stays while the proxy does.
    pub async fn configure(
        &self,
        proxy: Option<String>,
        password: Option<String>,
        certificates: Option<String>,
    ) -> Result<(), ApiError> {
        let mut configured = self.configured.lock().await;
        let earlier = self.settings().await?;
        let (proxy, pasted) =
            trimmed(proxy).map(|typed| proxy_address(&typed)).transpose()?.unzip();
        let password = match pasted.flatten().or(password) {
            Some(password) => Some(password)
                .filter(|password| !password.is_empty() && proxy.is_some())
                .map(Secret::new),
            // The saved password was entered for that proxy, and must go to no other.
            None if earlier.has_password && earlier.proxy == proxy => {
                Some(self.proxy_password().await?)
            }
            None => None,
        };
        let certificates = trimmed(certificates).map(|text| certificates_only(&text));
        let settings = NetworkSettings { proxy, has_password: password.is_some(), certificates };
        let network_config = network_config(&settings, password.as_ref());
        network_config.check()?;
        if let Some(password) = password {
            let saved = self.vault.set(OWNER, PROXY_PASSWORD, password).await;
            saved.map_err(|error| Failure::from(error).on("password"))?;
        }
        let now = self.clock.now();
        let saving = self.store.write(move |db| {
            if settings.has_password {
                outbox::cancel(db, &tag::forget(OWNER, PROXY_PASSWORD))?;
            } else if earlier.has_password {
                secrets::forget_later(db, OWNER, PROXY_PASSWORD, now)?;
            }
            state::set(db, state::NETWORK, &settings)
        });
        saving.await?;
        self.http.set_network_config(network_config);
        *configured = true;
        Ok(())
    }

    pub async fn trusted(&self) -> Result<Vec<TrustedCertificate>> {
        self.store.read(|db| state::get(db, state::TRUSTED_CERTIFICATES)).await
    }

    /// Makes `certificate` the only one trusted at its host and port, or leaves none there.
    pub async fn set_trust(&self, certificate: TrustedCertificate, is_trusted: bool) -> Result<()> {
        let _configuring = self.configured.lock().await;
        let mut all = self.trusted().await?;
        all.retain(|other| other.host != certificate.host || other.port != certificate.port);
        all.extend(is_trusted.then_some(certificate));
        let saved = all.clone();
        self.store.write(move |db| state::set(db, state::TRUSTED_CERTIFICATES, &saved)).await?;
        self.http.set_trusted(all);
        Ok(())
    }

    async fn proxy_password(&self) -> Result<Secret, Failure> {
        self.vault.fetch(OWNER, PROXY_PASSWORD, &SecretPlace::Keyring).await
    }
}

/// Without white space or a pasted byte-order mark around it. `None` if nothing is left.
fn trimmed(text: Option<String>) -> Option<String> {
    let text = text?.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned();
    Some(text).filter(|text| !text.is_empty())
}

/// The address without its password, and the password if it had one.
fn proxy_address(typed: &str) -> Result<(String, Option<String>), ApiError> {
    let whole = if typed.contains("://") { typed.to_owned() } else { format!("http://{typed}") };
    let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let why =
        "This is not an HTTP proxy's address. It should look like http://proxy.example.org:3128.";
    let mut url = url.ok_or_else(|| ApiError::invalid(why).on("proxy"))?;
    let password = url
        .password()
        .map(|text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into());
    let _ = url.set_password(None);
    Ok((url.into(), password))
}

/// A PEM file may hold a private key too, which must not be saved.
fn certificates_only(pem: &str) -> String {
    const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
    const END: &str = "-----END CERTIFICATE-----";
    let bodies = pem.split(BEGIN).skip(1).filter_map(|rest| rest.split_once(END));
    bodies
        .map(|(body, _)| {
            format!("{BEGIN}\n{}\n{END}\n", body.split_whitespace().collect::<Vec<_>>().join("\n"))
        })
        .collect()
}
