//! The one HTTP client: polite to hosts, careful with credentials, and plain about what went wrong.

mod body;
mod chain;
mod clients;
mod compression;
mod credential;
mod hosts;
mod keep_alive;
mod limits;
mod lines;
mod memory;
mod open_files;
mod reply;
mod request;
mod stream;
mod tested;
mod throttle;
mod tls;
mod trace;
mod transport_error;

use std::sync::{Arc, Mutex, Weak};

use perch_ports::{Clock, Network, Time};
pub use perch_ports::{Record, RecordKind};
use url::{Host, Url};

#[doc(hidden)]
pub use crate::compat::http::*;
pub use clients::NetworkConfig;
pub use credential::Credential;
pub use hosts::{QueueTime, is_stale_rate_limit};
pub use limits::{
    ITEM_LIMIT, NESTING_LIMIT, REPLY_LIMIT, has_too_many_values, too_many_items, too_many_values,
};
pub use lines::Lines;
pub use reply::{Reply, Validators};
pub use request::Request;
pub use reqwest::{Method, StatusCode};
pub use stream::{Duplex, Peer, Stream};
pub use tested::Reuse;
pub use throttle::Backlog;
pub use trace::{Contact, Reach, Trace};

use crate::locked;
use crate::oauth::{self, Account};
use crate::{Failure, Secret, TrustedCertificate};

/// Clones share connections, per-host concurrency limits and rate limits.
#[derive(Clone)]
pub struct Http {
    shared: Arc<Shared>,
    queue_time: QueueTime,
    trace: Trace,
    /// See [`Self::hold_replies`].
    charge: Weak<memory::Charge>,
    account: Option<Arc<dyn Account>>,
    is_discovering: bool,
}

struct Shared {
    clock: Arc<dyn Clock>,
    hosts: hosts::Hosts,
    throttle: throttle::Throttle,
    memory: memory::MemoryBudget,
    clients: Mutex<clients::Clients>,
    tested: tested::TestedReplies,
}

impl Http {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        let shared = Shared {
            clock,
            hosts: hosts::Hosts::default(),
            throttle: throttle::Throttle::default(),
            memory: memory::MemoryBudget::default(),
            clients: Mutex::default(),
            tested: tested::TestedReplies::default(),
        };
        Self {
            shared: Arc::new(shared),
            queue_time: QueueTime::default(),
            trace: Trace::default(),
            charge: Weak::new(),
            account: None,
            is_discovering: false,
        }
    }

    /// Has `network` resolve the names of remote hosts.
    #[must_use]
    pub fn with_network(self, network: Arc<dyn Network>) -> Self {
        locked(&self.shared.clients).network = Some(network);
        self
    }

    /// A client with the same clock, proxy and certificates, and its own connections and limits.
    #[must_use]
    pub fn separate(&self) -> Self {
        let separate = Self::new(self.shared.clock.clone());
        let clients = locked(&self.shared.clients);
        separate.set_network_config(clients.config.clone());
        separate.set_trusted(clients.trusted.clone());
        separate
    }

    /// Applies to every connection from now on.
    pub fn set_trusted(&self, trusted: Vec<TrustedCertificate>) {
        locked(&self.shared.clients).trusted = trusted;
        self.disconnect();
    }

    /// Applies to every request from now on.
    pub fn set_network_config(&self, config: NetworkConfig) {
        locked(&self.shared.clients).config = config;
        self.disconnect();
    }

    /// Drops idle connections, and reads the system's proxy and certificates anew.
    pub fn disconnect(&self) {
        let mut clients = locked(&self.shared.clients);
        clients.built.clear();
        clients.tls = None;
    }

    /// Counts one unsaved batch until the guard is dropped. New requests wait while there are too
    /// many.
    pub fn backlog(&self) -> Backlog {
        self.shared.throttle.backlog()
    }

    /// Keeps the replies from now on counted as in memory until the guard is dropped. Hold it until
    /// what was made of them is saved. Without it, a reply counts only while it downloads.
    #[must_use]
    pub fn hold_replies(&mut self) -> impl Send + Sync + use<> {
        let charge = memory::Charge::new(&self.shared.memory);
        self.charge = Arc::downgrade(&charge);
        charge
    }

    fn meter(&self) -> memory::Meter {
        let own = || memory::Charge::new(&self.shared.memory);
        memory::Meter::new(self.charge.upgrade().unwrap_or_else(own))
    }

    /// If a connection failed by this machine's own fault, returns that failure, and forgets the
    /// contact: it says nothing about the host or the network.
    fn local_fault(&self, error: &(dyn std::error::Error + 'static)) -> Option<Failure> {
        open_files::local_fault(error).inspect(|_| drop(self.trace.take()))
    }

    /// A clone with a [`Trace`] of its own.
    #[must_use]
    pub fn traced(&self) -> Self {
        Self { trace: Trace::default(), ..self.clone() }
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// A clone whose [`Credential::signed_in`] requests are made as this account.
    #[must_use]
    pub fn signed_in(&self, account: Arc<dyn Account>) -> Self {
        Self { account: Some(account), ..self.clone() }
    }

    /// A valid access token for the connector's sign-in. If the service has just rejected a token,
    /// pass it as `rejected` to get a new one. If that is rejected too, return [`oauth::revoked`].
    pub async fn access_token(&self, rejected: Option<&Secret>) -> Result<Secret, Failure> {
        self.account.as_ref().ok_or_else(oauth::not_signed_in)?.token(self, rejected).await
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

    /// See [`Network::records`].
    pub async fn records(&self, name: &str, kind: RecordKind) -> Vec<Record> {
        let network = locked(&self.shared.clients).network.clone();
        match network {
            Some(network) => network.records(name, kind).await,
            None => Vec::new(),
        }
    }

    /// A clone for finding out what an address is. What it keeps also serves the tests that follow
    /// at once, as previews.
    #[must_use]
    pub fn discovering(&self) -> Self {
        Self { is_discovering: true, ..self.clone() }
    }

    pub fn now(&self) -> Time {
        self.shared.clock.now()
    }

    /// What this computer's clock shows at that instant.
    pub fn local(&self, at: Time) -> chrono::NaiveDateTime {
        at.with_timezone(&self.shared.clock.offset(at)).naive_local()
    }

    /// A clone that measures how long its own requests are queued.
    pub fn timed(&self) -> (Self, QueueTime) {
        let queue_time = QueueTime::default();
        (Self { queue_time: queue_time.clone(), ..self.clone() }, queue_time)
    }

    /// The hosts that have rate-limited Perch, each with the end time. The engine saves them across
    /// restarts.
    pub fn rate_limits(&self) -> Vec<(String, Time)> {
        self.shared.hosts.rate_limits(self.now())
    }

    /// Blocks requests to `host` until that time. Also used to restore [`Self::rate_limits`].
    pub fn set_rate_limit(&self, host: &str, until: Time) {
        self.shared.hosts.set_rate_limit(host, until);
    }

    /// Rate-limits a host that gave no duration, and returns the end time. The wait is a minute,
    /// and doubles each time the host refuses again right after a wait.
    pub fn back_off(&self, url: &Url) -> Time {
        self.shared.hosts.back_off(&host_of(url), self.now())
    }
}

/// Whether `url` names this machine.
pub fn is_loopback(url: &Url) -> bool {
    url.host().as_ref().is_some_and(is_loopback_host)
}

fn is_loopback_host(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Domain(name) => name.as_ref().rsplit('.').next() == Some("localhost"),
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

/// The host, with its port unless that is the usual one. It is the only part of a URL that errors
/// name, since the rest may be a secret.
pub fn host_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

/// `base` with more path segments. Each is escaped, so an id from outside stays one segment.
pub fn append_path<S: AsRef<str>>(base: &Url, segments: impl IntoIterator<Item = S>) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}
