//! Builds the underlying clients, each on first use: reading the OS trust store is slow, and many
//! commands need none.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use perch_ports::{Network, Secret};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderValue};
use reqwest::{Client, ClientBuilder, NoProxy, Proxy};
use rustls::ClientConfig;
use url::Url;

use super::keep_alive::{IDLE_TIMEOUT, KeepAlive};
use super::{compression, hosts, is_loopback, tls, transport_error};
use crate::{Failure, TrustedCertificate};

/// A host that has not accepted a connection by then is unreachable, not slow.
pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// What an HTTP/2 server may send ahead. Paused downloads keep this much each, so a connection's
/// window has room for all of a host's requests.
const STREAM_WINDOW: u32 = 512 * 1024;
const CONNECTION_WINDOW: u32 = STREAM_WINDOW * (hosts::REQUESTS_PER_HOST as u32 + 2);
/// Sites behind several proxies pass the usual limit of 100.
const MAX_HEADERS: usize = 1000;

/// The proxy and extra certificates that a corporate network may need.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NetworkConfig {
    /// A URL, perhaps with a login. Without it, the system's proxy applies.
    pub proxy: Option<Secret>,
    /// PEM. Trusted beside the OS's own.
    pub certificates: Option<String>,
}

#[derive(Default)]
pub(super) struct Clients {
    pub config: NetworkConfig,
    pub network: Option<Arc<dyn Network>>,
    /// By kind, and by whether it keeps connections alive.
    pub built: HashMap<(ClientKind, bool), Client>,
    keep_alive: KeepAlive,
    pub trusted: Vec<TrustedCertificate>,
    pub tls: Option<Arc<ClientConfig>>,
}

/// Which client a URL needs. Requests to this machine never use a proxy.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ClientKind {
    PlainLoopback,
    SecureLoopback,
    Remote,
}

impl NetworkConfig {
    /// Errors name the fields `proxy` and `certificates`.
    pub fn check(&self) -> Result<(), Failure> {
        let tls = tls::config(self.certificates.as_deref(), Vec::new())?;
        build(self, None, Some(&tls), ClientKind::Remote, false).map(drop)
    }
}

impl Clients {
    pub fn get(&mut self, url: &Url, is_busy: bool) -> Result<Client, Failure> {
        let kind = match url.scheme() {
            _ if !is_loopback(url) => ClientKind::Remote,
            "http" => ClientKind::PlainLoopback,
            _ => ClientKind::SecureLoopback,
        };
        let keeps_alive = self.keep_alive.admit(url, is_busy);
        if let Some(client) = self.built.get(&(kind, keeps_alive)) {
            return Ok(client.clone());
        }
        let tls = (kind != ClientKind::PlainLoopback).then(|| self.tls()).transpose()?;
        let client = build(&self.config, self.network.clone(), tls.as_deref(), kind, keeps_alive)?;
        Ok(self.built.entry((kind, keeps_alive)).or_insert(client).clone())
    }

    pub fn tls(&mut self) -> Result<Arc<ClientConfig>, Failure> {
        if let Some(config) = &self.tls {
            return Ok(config.clone());
        }
        let config = tls::config(self.config.certificates.as_deref(), self.trusted.clone())?;
        Ok(self.tls.insert(Arc::new(config)).clone())
    }
}

fn build(
    config: &NetworkConfig,
    network: Option<Arc<dyn Network>>,
    tls: Option<&ClientConfig>,
    kind: ClientKind,
    keeps_alive: bool,
) -> Result<Client, Failure> {
    // Fails only when a provider is already installed, which is as good.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far smaller")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let encodings = HeaderValue::from_static(compression::ACCEPTED);
    // Redirects are followed by hand: reqwest would hand credentials to other hosts.
    let mut builder = Client::builder()
        .user_agent(concat!("Perch/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .referer(false)
        .default_headers(HeaderMap::from_iter([(ACCEPT_ENCODING, encodings)]))
        .http1_title_case_headers()
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_max_headers(MAX_HEADERS)
        .tls_info(true)
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_initial_stream_window_size(STREAM_WINDOW)
        .http2_initial_connection_window_size(CONNECTION_WINDOW)
        .pool_idle_timeout(IDLE_TIMEOUT)
        .pool_max_idle_per_host(if keeps_alive { hosts::REQUESTS_PER_HOST } else { 0 });
    if kind != ClientKind::Remote {
        builder = builder.no_proxy();
    } else if let Some(proxy) = &config.proxy {
        let unusable = |_| {
            Failure::settings(
                "proxy",
                "This is not a proxy's address. It should look like http://proxy.example.org:3128.",
            )
        };
        builder = builder
            .proxy(Proxy::all(proxy.expose()).map_err(unusable)?.no_proxy(NoProxy::from_env()));
    } else if cfg!(windows) {
        builder = windows_proxy().into_iter().fold(builder, ClientBuilder::proxy);
    }
    if let Some(network) = network.filter(|_| kind == ClientKind::Remote) {
        builder = builder.dns_resolver(Resolver(network));
    }
    builder = match tls {
        Some(tls) => {
            let mut tls = tls.clone();
            tls.alpn_protocols = vec!["h2".into(), "http/1.1".into()];
            builder.tls_backend_preconfigured(tls)
        }
        None => builder.tls_certs_only([]),
    };
    builder.build().map_err(|error| {
        Failure::internal("Connections cannot be set up.").detail(transport_error::causes(&error))
    })
}

/// The proxy of Windows' settings, unless the environment names one. There, `https=host:port` is a
/// plain proxy for secure sites, which reqwest would greet with TLS.
fn windows_proxy() -> Option<Proxy> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let system = Matcher::from_system();
    let choose = move |url: &Url| {
        let proxy = system.intercept(&url.as_str().parse().ok()?)?;
        Some(proxy.uri().to_string().replacen("https://", "http://", 1))
    };
    let is_overridden = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"].into_iter().any(is_set);
    (!is_overridden).then(|| Proxy::custom(choose))
}

struct Resolver(Arc<dyn Network>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let network = self.0.clone();
        Box::pin(async move {
            let addresses = network.resolve(name.as_str()).await?;
            Ok(Box::new(addresses.into_iter().map(|ip| std::net::SocketAddr::new(ip, 0))) as Addrs)
        })
    }
}
