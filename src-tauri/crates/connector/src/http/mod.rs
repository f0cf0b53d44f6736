//! The one HTTP client: polite to hosts, careful with credentials, and plain about what went wrong.

mod credential;
mod echo;
mod hosts;
mod reply;
mod request;
mod trouble;

use std::sync::{Arc, OnceLock};

use perch_ports::{Clock, Time};
use url::{Host, Url};

pub use credential::Credential;
pub use hosts::QueueTime;
pub use reply::{Reply, Validators};
pub use request::Request;
pub use reqwest::{Method, StatusCode};

use crate::Failure;

/// The most that a reply may hold once decompressed.
pub const REPLY_LIMIT: usize = 32 * 1024 * 1024;
/// The deepest that JSON or XML may nest.
pub const NESTING_LIMIT: usize = 128;

/// Clones share connections, per-host limits and rate-limit holds.
#[derive(Clone)]
pub struct Http {
    shared: Arc<Shared>,
    queue_time: QueueTime,
}

struct Shared {
    clock: Arc<dyn Clock>,
    hosts: hosts::Hosts,
    /// Built on first use, since reading the OS trust store is slow and many commands need neither.
    remote: OnceLock<reqwest::Client>,
    /// Plain HTTP to this machine: no proxy and no trust store.
    loopback: OnceLock<reqwest::Client>,
}

impl Http {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        let (remote, loopback) = (OnceLock::new(), OnceLock::new());
        let shared = Shared { clock, hosts: hosts::Hosts::default(), remote, loopback };
        Self { shared: Arc::new(shared), queue_time: QueueTime::default() }
    }

    pub fn get(&self, url: Url) -> Request<'_> {
        self.request(Method::GET, url)
    }

    pub fn post(&self, url: Url) -> Request<'_> {
        self.request(Method::POST, url)
    }

    pub fn request(&self, method: Method, url: Url) -> Request<'_> {
        Request::new(self, method, url)
    }

    pub fn now(&self) -> Time {
        self.shared.clock.now()
    }

    /// A clone that adds up how long its own requests wait for their turn at a host.
    pub fn timed(&self) -> (Self, QueueTime) {
        let queue_time = QueueTime::default();
        (Self { shared: self.shared.clone(), queue_time: queue_time.clone() }, queue_time)
    }

    /// The hosts that asked for a pause, and until when, so that it can outlast a restart.
    pub fn holds(&self) -> Vec<(String, Time)> {
        self.shared.hosts.holds(self.now())
    }

    /// Restores one of [`Self::holds`].
    pub fn hold(&self, host: &str, until: Time) {
        self.shared.hosts.hold(host, until);
    }

    /// Pauses a host that asked for it without saying how long, and gives the end: a minute, and
    /// twice the last pause when it asks again straight after that one.
    pub fn back_off(&self, url: &Url) -> Time {
        self.shared.hosts.back_off(&host_of(url), self.now())
    }

    fn client(&self, url: &Url) -> Result<&reqwest::Client, Failure> {
        let local = url.scheme() == "http" && is_loopback(url);
        let cell = if local { &self.shared.loopback } else { &self.shared.remote };
        if let Some(client) = cell.get() {
            return Ok(client);
        }
        // Fails only when a provider is already installed, which is as good.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far smaller")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // Redirects are followed by hand: reqwest would hand credentials to other hosts.
        let builder = reqwest::Client::builder()
            .user_agent(concat!("Perch/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .referer(false)
            .pool_max_idle_per_host(hosts::REQUESTS_PER_HOST);
        let builder = if local { builder.no_proxy().tls_certs_only([]) } else { builder };
        let client = builder.build().map_err(|error| {
            Failure::internal(
                "Secure connections cannot be set up. Install the system's CA certificates.",
            )
            .detail(trouble::causes(&error))
        })?;
        Ok(cell.get_or_init(|| client))
    }
}

/// Whether `url` names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// The host, with its port unless that is the usual one. It is the only part of a URL that errors
/// name, since the rest may be a secret.
pub fn host_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

/// `base` with more path segments. Each is escaped, so an id from outside stays one segment.
pub fn under<S: AsRef<str>>(base: &Url, segments: impl IntoIterator<Item = S>) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}
