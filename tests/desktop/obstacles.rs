//! A full disk, a network that is down and a network at work, as the window shows them. The names
//! end in `.test`, and only the proxy on loopback ever hears them.

use std::sync::Arc;

use perch_engine::api::SetNetwork;
use perch_standins::{Fault, FeedSite};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::{ServerConfig, crypto, pki_types::PrivateKeyDer};

use crate::follow_news;
use crate::harness::{App, Desktop};

const HOSTS: [&str; 3] = ["a.test", "b.test", "c.test"];

/// A proxy for `me:hush` that answers for [`HOSTS`] with `site`, under a CA of its own. Gives its
/// address and that CA's certificate.
async fn intranet(site: &FeedSite) -> (String, String) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test CA");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let (key, names) = (KeyPair::generate().unwrap(), HOSTS.map(String::from));
    let certificate = CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();
    let key = PrivateKeyDer::try_from(key.serialize_der()).unwrap();
    #[allow(deprecated, reason = "the provider that Perch itself uses")]
    let config = ServerConfig::builder_with_provider(crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![certificate.der().clone()], key).unwrap();
    let (tls, behind) = (TlsAcceptor::from(Arc::new(config)), site.url().replace("http://", ""));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://me@{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(tunnel(stream, tls.clone(), behind.clone()));
        }
    });
    (address, authority.pem())
}

async fn tunnel(mut stream: TcpStream, tls: TlsAcceptor, behind: String) -> std::io::Result<()> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(stream.read_u8().await?);
    }
    if !String::from_utf8_lossy(&head).contains("Basic bWU6aHVzaA==") {
        return stream.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await;
    }
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    let mut site = TcpStream::connect(behind).await?;
    copy_bidirectional(&mut tls.accept(stream).await?, &mut site).await.map(drop)
}

async fn follow(app: &App<'_>, site: &FeedSite, host: &str) {
    let url = site.feed_url().replace(&site.url(), &format!("url=https://{host}"));
    app.run(&["add", "feed", host, &url]).await.ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_proxy_and_a_ca_that_are_saved_in_the_window_apply_at_once() {
    let (desktop, site) = (Desktop::start().await, FeedSite::start().await);
    site.publish("Intranet news");
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let (proxy, authority) = intranet(&site).await;

    window.click("General").await;
    window.fill("proxy", &proxy).await;
    window.fill("password", "hush").await;
    window.fill("certificates", "hello").await;
    window.click("Save").await;
    window.points_at("certificates").await;
    desktop.picture("network-refused").await;
    window.paste("certificates", "").await;
    window.click("Save").await;
    window.shows("Saved. It applies at once.").await;
    follow(&app, &site, HOSTS[0]).await;
    window.visit("/settings/plugins", "is not trusted").await;

    window.click("General").await;
    window.paste("certificates", &authority).await;
    window.click("Save").await;
    window.stops_showing("Discard changes").await;
    desktop.picture("network-saved").await;
    window.holds("password", "").await;
    window.visit("/inbox", "Intranet news").await;
    assert!(desktop.keyring().await.contains("hush") && !app.holds("hush"));
}

#[tokio::test(flavor = "multi_thread")]
async fn being_offline_is_said_leads_to_the_network_settings_and_ends() {
    let (desktop, site) = (Desktop::start().await, FeedSite::start().await);
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let (proxy, authority) = intranet(&site).await;
    let (proxy, password, certificates) = (Some(proxy), Some("hush".into()), Some(authority));
    app.call(SetNetwork { proxy, password, certificates }).await.unwrap();
    site.fail(Fault::Status(511));
    for host in HOSTS {
        follow(&app, &site, host).await;
    }

    window.visit("/inbox", "Perch is offline").await;
    desktop.picture("offline-inbox").await;
    window.visit("/settings/plugins", "3 waiting").await;
    desktop.picture("offline-plugins").await;
    window.click("Check the network").await;
    window.offers("proxy").await;
    desktop.picture("offline-general").await;

    site.heal();
    assert!(app.sync(HOSTS[0]).await);
    window.stops_showing("Perch is offline").await;
    window.shows("All working").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_disk_is_on_every_page_until_it_heals() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let window = app.launch().await;
    window.shows("An old story").await;
    assert!(app.sync("news").await);

    app.limit_files("8000").await;
    site.publish("While full");
    assert!(!app.sync("news").await);
    let banner =
        "document.querySelector('.page > [role=alert]')?.innerText.includes('cannot save')";
    for (address, text) in [("/inbox", "An old story"), ("/rules", "No rules yet")] {
        window.visit(address, text).await;
        window.has(banner, true).await;
        desktop.picture(&address.replace('/', "disk-")).await;
    }
    assert!(!window.visit("/inbox", "An old story").await.contains("Fix"));
    desktop.notifications.titled("Perch Cannot Save").await;
    desktop.click_notification().await;
    desktop.focuses("General – Perch").await;
    window.has(banner, true).await;
    desktop.picture("disk-general").await;

    app.limit_files("unlimited").await;
    assert!(app.sync("news").await);
    window.stops_showing("cannot save").await;
    window.visit("/inbox", "While full").await;
}
