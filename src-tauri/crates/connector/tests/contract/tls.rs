//! A secure connection that fails names its cause, over HTTP and over a bare stream alike.

use perch_connector::Failure;
use perch_connector::http::{Http, NetworkConfig, Peer};
use perch_standins::intranet::secure_as;
use perch_standins::{Identity, OpenSsl, Response};
use url::Url;

use crate::http::{answering, client};

const HERE: &[&str] = &["127.0.0.1"];

/// The address of a server with this certificate, and a client that has its authority or lacks it.
async fn serve(identity: Identity, has_authority: bool) -> (Http, String) {
    let (address, authority) = secure_as(&answering(Response::status(200)).await, identity).await;
    let http = client();
    let certificates = has_authority.then_some(authority);
    http.set_network_config(NetworkConfig { proxy: None, certificates });
    (http, format!("https://{address}/"))
}

/// The outcome over HTTP, and over a stream.
async fn connect(http: &Http, url: &str) -> [Result<(), Failure>; 2] {
    let url: Url = url.parse().unwrap();
    let peer = Peer { host: url.host().unwrap().to_owned(), port: url.port().unwrap() };
    let stream = http.secure(http.connect(&peer).await.unwrap(), &peer).await.map(drop);
    [http.get(url).send().await.map(drop), stream]
}

/// Only the first sentence, since that is what an outage shows.
async fn assert_cause(http: &Http, url: &str, words: &str) {
    for outcome in connect(http, url).await {
        let message = outcome.expect_err(words).message;
        assert!(message.split(". ").next().unwrap().contains(words), "{words}: {message}");
    }
}

#[tokio::test]
async fn a_self_signed_certificate_that_was_added_is_trusted() {
    let (http, url) = serve(Identity::self_signed(HERE, 9), true).await;
    assert_eq!(connect(&http, &url).await, [Ok(()), Ok(())]);
}

#[tokio::test]
async fn a_refused_certificate_says_what_is_wrong_with_it() {
    for (identity, has_authority, words) in [
        (Identity::without_intermediate(HERE), true, "chain is incomplete"),
        (Identity::self_signed(HERE, 9), false, "self-signed"),
        (Identity::issued(HERE, 9), false, "\"Test CA\""),
        (Identity::issued(HERE, -3), true, "expired on"),
        (Identity::self_signed(HERE, -3), true, "expired on"),
        (Identity::issued(&["shop.test"], 9), true, "for another name"),
        (Identity::self_signed(&["shop.test"], 9), true, "for another name"),
    ] {
        let (http, url) = serve(identity, has_authority).await;
        assert_cause(&http, &url, words).await;
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs OpenSSL")]
async fn a_server_with_only_old_ciphers_or_versions_is_named_as_that() {
    for options in ["-tls1_2 -cipher AES128-SHA", "-tls1_1 -cipher DEFAULT:@SECLEVEL=0"] {
        let server = OpenSsl::start(options).await;
        assert_cause(&client(), &server.url(), "old ciphers").await;
    }
}

async fn offer(http: &Http, url: &str) -> perch_connector::RefusedCertificate {
    let [web, stream] = connect(http, url).await.map(|outcome| outcome.unwrap_err().certificate);
    assert_eq!(web, stream);
    *web.unwrap()
}

#[tokio::test]
async fn a_trusted_certificate_counts_for_its_host_alone_and_a_change_asks_again() {
    let (http, url) = serve(Identity::self_signed(&["nas"], 9), false).await;
    let first = offer(&http, &url).await;
    assert!(!first.has_changed);
    http.set_trusted(vec![first.trust.clone()]);
    assert_eq!(connect(&http, &url).await, [Ok(()), Ok(())]);
    assert_cause(&http, &url.replace("127.0.0.1", "localhost"), "self-signed").await;

    let (_, renewed) = serve(Identity::self_signed(&["nas"], 9), false).await;
    let port = offer(&http, &renewed).await.trust.port;
    http.set_trusted(vec![perch_connector::TrustedCertificate { port, ..first.trust }]);
    assert_cause(&http, &renewed, "has changed").await;
    assert!(offer(&http, &renewed).await.has_changed);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs OpenSSL")]
async fn a_certificate_without_extensions_can_be_trusted() {
    for version in ["-tls1_2", "-tls1_3"] {
        let server = OpenSsl::start(version).await;
        let http = client();
        http.set_trusted(vec![offer(&http, &server.url()).await.trust]);
        assert_eq!(connect(&http, &server.url()).await, [Ok(()), Ok(())]);
    }
}
