//! Connections for protocols other than HTTP. They use the same proxy and certificates.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_rustls::TlsConnector;
use url::Host;

use super::clients::CONNECT_TIMEOUT;
use super::{Http, Reach, tls};
use crate::{Failure, FailureKind, locked};

/// The delay between connection attempts to a host's addresses. Broken IPv6 costs no more than
/// this.
const ATTEMPT_DELAY: Duration = Duration::from_millis(300);
const PROXY_ANSWER_LIMIT: usize = 16 * 1024;

pub trait Duplex: AsyncRead + AsyncWrite + Send + Sync + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Duplex for T {}

pub type Stream = Box<dyn Duplex>;

/// A server's host and port. Failures blame the settings `host`, `port` and `security`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Peer {
    pub host: Host,
    pub port: u16,
}

impl Peer {
    pub fn is_loopback(&self) -> bool {
        super::is_loopback_host(&self.host)
    }
}

impl Http {
    /// A plain TCP connection, through the proxy of the [`super::NetworkConfig`] if there is one.
    /// The system's proxy is not used: it is meant for the web, and rarely allows other ports.
    pub async fn connect(&self, peer: &Peer) -> Result<Stream, Failure> {
        self.shared.hosts.check(&peer.host.to_string(), self.now())?;
        self.record_reach(peer, Reach::Doubtful);
        match self.proxy_for(peer) {
            Some(proxy) => self.tunnel(&proxy, peer).await,
            None => self.dial(peer).await.inspect_err(|failure| {
                if failure.kind == FailureKind::Network {
                    self.record_reach(peer, Reach::Unreachable);
                }
            }),
        }
    }

    /// Starts TLS on a connection to `peer`, and checks its certificate.
    pub async fn secure(&self, stream: Stream, peer: &Peer) -> Result<Stream, Failure> {
        let Peer { host, port } = peer;
        let name = match host {
            Host::Domain(name) => ServerName::try_from(name.clone()).map_err(|_| {
                Failure::settings("host", format!("{host} is not a server's name. Type it again."))
            })?,
            Host::Ipv4(address) => IpAddr::from(*address).into(),
            Host::Ipv6(address) => IpAddr::from(*address).into(),
        };
        let config = locked(&self.shared.clients).tls()?;
        let error = match TlsConnector::from(config).connect(name, stream).await {
            Ok(stream) => {
                self.record_reach(peer, Reach::Certain);
                return Ok(Box::new(stream));
            }
            Err(error) => error,
        };
        Err(match tls::find_error(&error) {
            Some(problem) if problem.is_not_tls() => {
                let why = format!(
                    "{host} does not speak TLS on port {port}. Check the port, or choose STARTTLS."
                );
                Failure::network(why).on("security").detail(&error)
            }
            Some(problem) if problem.is_wrong_name() => {
                self.record_reach(peer, Reach::Unreachable);
                problem.explain(&host.to_string(), *port).on("host")
            }
            Some(problem) => problem.explain(&host.to_string(), *port),
            None => Failure::network(format!(
                "{host} hung up before a secure connection was made. Check the port and your connection."
            ))
            .detail(&error),
        })
    }

    /// Adds to the [`super::Trace`], unless `peer` is this machine.
    pub fn record_reach(&self, peer: &Peer, reach: Reach) {
        if !peer.is_loopback() {
            self.trace.record(&peer.host.to_string(), reach);
        }
    }

    async fn resolve(&self, peer: &Peer) -> io::Result<Vec<IpAddr>> {
        let network = locked(&self.shared.clients).network.clone();
        Ok(match (&peer.host, network) {
            (Host::Ipv4(address), _) => vec![(*address).into()],
            (Host::Ipv6(address), _) => vec![(*address).into()],
            _ if peer.is_loopback() => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
            (Host::Domain(name), Some(network)) => network.resolve(name).await?,
            (Host::Domain(name), None) => {
                tokio::net::lookup_host((name.as_str(), 0)).await?.map(|found| found.ip()).collect()
            }
        })
    }

    async fn dial(&self, peer: &Peer) -> Result<Stream, Failure> {
        let Peer { host, port } = peer.clone();
        let addresses = self.resolve(peer).await.map_err(|error| {
            let why = format!("{host} could not be found. Check the address and your connection.");
            self.local_fault(&error)
                .unwrap_or_else(|| Failure::network(why).on("host").detail(error))
        })?;
        let mut tries = JoinSet::new();
        for (index, address) in (0..8).zip(addresses) {
            tries.spawn(async move {
                tokio::time::sleep(ATTEMPT_DELAY * index).await;
                tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect((address, port))).await?
            });
        }
        let mut errors = Vec::new();
        while let Some(Ok(tried)) = tries.join_next().await {
            match tried {
                Ok(stream) => return Ok(Box::new(stream)),
                Err(error) => errors.push(error),
            }
        }
        if let Some(fault) = errors.iter().find_map(|error| self.local_fault(error)) {
            return Err(fault);
        }
        let errors: Vec<_> = errors.iter().map(ToString::to_string).collect();
        let why = format!(
            "{host} could not be reached on port {port}. Check the address and your connection."
        );
        Err(Failure { untouched: true, ..Failure::network(why).detail(errors.join("; ")) })
    }

    fn proxy_for(&self, peer: &Peer) -> Option<Intercept> {
        let proxy = locked(&self.shared.clients).config.proxy.clone()?;
        let exempt = std::env::var("NO_PROXY").or_else(|_| std::env::var("no_proxy"));
        let matcher = Matcher::builder().all(proxy.expose()).no(exempt.unwrap_or_default()).build();
        let target = format!("https://{}:{}", peer.host, peer.port).parse().ok()?;
        matcher.intercept(&target).filter(|_| !peer.is_loopback())
    }

    async fn tunnel(&self, proxy: &Intercept, peer: &Peer) -> Result<Stream, Failure> {
        let Peer { host, port } = peer;
        let refused = |detail: String| {
            Failure::proxy(format!(
                "The proxy did not let Perch reach {host}. Check the proxy's address and password, and that it allows port {port}."
            ))
            .detail(detail)
        };
        let is_secure = proxy.uri().scheme_str() == Some("https");
        let proxy_peer = Peer {
            host: Host::parse(proxy.uri().host().unwrap_or_default())
                .map_err(|error| refused(error.to_string()))?,
            port: proxy.uri().port_u16().unwrap_or(if is_secure { 443 } else { 80 }),
        };
        let mut stream = self.dial(&proxy_peer).await.map_err(|failure| {
            if failure.kind != FailureKind::Network {
                return failure;
            }
            self.record_reach(peer, Reach::Unreachable);
            refused(failure.message)
        })?;
        if is_secure {
            stream = self
                .secure(stream, &proxy_peer)
                .await
                .map_err(|failure| refused(failure.message))?;
        }
        let login = proxy.basic_auth().and_then(|value| value.to_str().ok());
        let login =
            login.map(|value| format!("Proxy-Authorization: {value}\r\n")).unwrap_or_default();
        let request =
            format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n{login}\r\n");
        let asking = async {
            stream.write_all(request.as_bytes()).await?;
            stream.flush().await?;
            // Read byte by byte, since whatever follows the proxy's headers belongs to the server.
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") && head.len() < PROXY_ANSWER_LIMIT {
                head.push(stream.read_u8().await?);
            }
            Ok::<_, io::Error>(String::from_utf8_lossy(&head).into_owned())
        };
        let head = asking.await.map_err(|error| refused(error.to_string()))?;
        match head.split_whitespace().nth(1).and_then(|code| code.parse::<u16>().ok()) {
            Some(200..300) => Ok(stream),
            Some(code) => Err(refused(format!("HTTP {code}"))),
            None => Err(refused("The answer was not HTTP.".to_owned())),
        }
    }
}
