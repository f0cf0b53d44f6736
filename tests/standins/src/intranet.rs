//! A corporate network: a private CA, TLS signed by it, and a proxy that may need a password.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::{Identity, Server};

/// Of the proxy's user `me`.
pub const PASSWORD: &str = "p@ss%41";

const LOGIN_REQUIRED: &[u8] = b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n";

/// A certificate for `names` that lasts another nine or ten days.
pub(crate) fn certify(names: &[&str]) -> Identity {
    Identity::issued(names, 10)
}

/// TLS with this certificate, and its CA's certificate.
fn acceptor(Identity { certificate, key, authority }: Identity) -> (TlsAcceptor, String) {
    let key = PrivateKeyDer::try_from(key.serialize_der()).expect("a key in DER");
    #[allow(deprecated, reason = "the provider that Perch itself uses")]
    let config = ServerConfig::builder_with_provider(crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|config| {
            config.with_no_client_auth().with_single_cert(vec![certificate.der().clone()], key)
        });
    (TlsAcceptor::from(Arc::new(config.expect("settings for TLS"))), authority)
}

/// TLS in front of `site`, for these names. Returns its address and its CA's certificate.
pub async fn secure(site: &Server, names: &[&str]) -> (String, String) {
    secure_as(site, certify(names)).await
}

pub async fn secure_as(site: &Server, identity: Identity) -> (String, String) {
    let (acceptor, authority) = acceptor(identity);
    let behind = site.url().replace("http://", "");
    let address = listen(move |stream| {
        let acceptor = acceptor.clone();
        let behind = behind.clone();
        async move {
            let mut secured = acceptor.accept(stream).await?;
            copy_bidirectional(&mut secured, &mut TcpStream::connect(behind).await?).await.map(drop)
        }
    });
    (address.await, authority)
}

/// Tunnels every CONNECT to `target`. Returns its address.
pub async fn proxy(target: String, needs_login: bool) -> String {
    listen(move |mut stream| {
        let target = target.clone();
        async move {
            let head = read_head(&mut stream).await?;
            if needs_login && !has_login(&head) {
                return stream.write_all(LOGIN_REQUIRED).await;
            }
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            copy_bidirectional(&mut stream, &mut TcpStream::connect(target).await?).await.map(drop)
        }
    })
    .await
}

/// A proxy that wants a login, and serves each host name over TLS from its port on loopback. So
/// the addresses that a client stores hold no port. Returns its address and its CA's certificate.
pub async fn gateway(ports: HashMap<String, u16>) -> (String, String) {
    let (acceptor, authority) =
        acceptor(certify(&ports.keys().map(String::as_str).collect::<Vec<_>>()));
    let ports = Arc::new(ports);
    let address = listen(move |mut stream| {
        let acceptor = acceptor.clone();
        let ports = ports.clone();
        async move {
            let head = read_head(&mut stream).await?;
            if !has_login(&head) {
                return stream.write_all(LOGIN_REQUIRED).await;
            }
            let host = head.split([' ', ':']).nth(1).unwrap_or_default();
            let Some(&port) = ports.get(host) else {
                return stream.write_all(b"HTTP/1.1 502 Bad Gateway\r\n\r\n").await;
            };
            stream.set_nodelay(true)?;
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            let mut secured = acceptor.accept(stream).await?;
            let mut behind = TcpStream::connect(("127.0.0.1", port)).await?;
            copy_bidirectional(&mut secured, &mut behind).await.map(drop)
        }
    });
    (address.await, authority)
}

/// Answers each request with exactly these bytes, and hangs up. With `identity` it speaks TLS, and
/// does not say goodbye as that asks. Returns its URL.
pub async fn answering_raw(reply: Vec<u8>, identity: Option<Identity>) -> String {
    let acceptor = identity.map(|identity| acceptor(identity).0);
    let scheme = if acceptor.is_some() { "https" } else { "http" };
    let address = listen(move |stream| {
        let acceptor = acceptor.clone();
        let reply = reply.clone();
        async move {
            match acceptor {
                Some(acceptor) => answer(acceptor.accept(stream).await?, &reply).await,
                None => answer(stream, &reply).await,
            }
        }
    });
    format!("{scheme}://{}/", address.await)
}

async fn answer(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    reply: &[u8],
) -> std::io::Result<()> {
    read_head(&mut stream).await?;
    stream.write_all(reply).await?;
    stream.flush().await
}

async fn read_head(stream: &mut (impl AsyncRead + Unpin)) -> std::io::Result<String> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(stream.read_u8().await?);
    }
    Ok(String::from_utf8_lossy(&head).into_owned())
}

fn has_login(head: &str) -> bool {
    head.contains(&format!("Basic {}", BASE64_STANDARD.encode(format!("me:{PASSWORD}"))))
}

async fn listen<F: Future<Output = std::io::Result<()>> + Send + 'static>(
    serve: impl Fn(TcpStream) -> F + Send + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port on loopback");
    let address = listener.local_addr().expect("the listener's address").to_string();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(serve(stream));
        }
    });
    address
}
