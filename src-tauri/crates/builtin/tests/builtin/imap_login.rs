//! Encryption and logging in, against a real Dovecot. Every name resolves to loopback.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Mutex};

use perch_connector::http::{Http, NetworkConfig, Reach};
use perch_connector::oauth::Account;
use perch_connector::{Failure, FailureKind, Secret};
use perch_ports::Network;
use perch_standins::{Dovecot, Fault, MailRelay};
use serde_json::{Value, json};

use crate::imap_mail::settings;
use crate::test_connector::{TestConnector, blamed, open};

struct Loopback;

#[async_trait::async_trait]
impl Network for Loopback {
    fn has_route(&self) -> bool {
        true
    }

    async fn changed(&self) {
        std::future::pending().await
    }

    async fn resolve(&self, host: &str) -> std::io::Result<Vec<IpAddr>> {
        Ok(if host == "nowhere.test" {
            Err(std::io::ErrorKind::NotFound)?
        } else {
            vec![Ipv4Addr::LOCALHOST.into()]
        })
    }
}

/// Hands out its first token, and the next when that is rejected.
struct Tokens(Mutex<Vec<&'static str>>);

#[async_trait::async_trait]
impl Account for Tokens {
    async fn token(&self, _: &Http, rejected: Option<&Secret>) -> Result<Secret, Failure> {
        let mut tokens = self.0.lock().unwrap();
        tokens.retain(|token| Some(*token) != rejected.map(Secret::expose));
        Ok(Secret::new(tokens[0]))
    }
}

fn account(mut settings: Value) -> Value {
    settings["user"] = Dovecot::USER.into();
    if settings.get("client_id").is_none() {
        settings["password"] = Dovecot::PASSWORD.into();
    }
    settings
}

fn remote(settings: Value, authority: Option<String>) -> TestConnector {
    let mut connector = TestConnector::new("imap", account(settings));
    connector.cx.http = connector.cx.http.clone().with_network(Arc::new(Loopback));
    connector.cx.http.set_network_config(NetworkConfig { proxy: None, certificates: authority });
    connector
}

fn reach(connector: &TestConnector) -> Reach {
    connector.cx.http.trace().take().unwrap().reach
}

#[tokio::test]
async fn a_private_ca_is_refused_until_it_is_trusted() {
    let dovecot = Dovecot::start().await;
    for settings in [
        json!({"host": format!(" IMAPS://Mail.test:{}/ ", dovecot.tls_port())}),
        json!({"host": "mail.test", "port": dovecot.port(), "security": "STARTTLS"}),
    ] {
        let mut connector = remote(settings, None);
        let failure = connector.fail().await;
        assert!(
            failure.message.starts_with("The certificate of mail.test is not trusted,"),
            "{failure:?}"
        );
        assert_eq!(reach(&connector), Reach::Doubtful);
        connector.cx.http.set_network_config(NetworkConfig {
            proxy: None,
            certificates: Some(dovecot.authority()),
        });
        connector.sync().await;
        dovecot.receive("Secure");
        connector.pushed().await;
        assert_eq!(connector.news().await, ["Secure"]);
        assert_eq!(reach(&connector), Reach::Certain);
    }
}

#[tokio::test]
async fn a_wrong_address_says_what_is_wrong_with_it() {
    let dovecot = Dovecot::start().await;
    for (host, port, words, expected) in [
        ("nowhere.test", 993, "could not be found", Reach::Unreachable),
        ("other.test", dovecot.tls_port(), "is for another name", Reach::Unreachable),
        ("mail.test", dovecot.port(), "choose STARTTLS", Reach::Doubtful),
    ] {
        let mut connector = remote(json!({"host": host, "port": port}), Some(dovecot.authority()));
        let failure = connector.fail().await;
        assert!(failure.message.contains(words), "{failure:?}");
        assert_eq!(reach(&connector), expected, "{host}");
    }
}

#[tokio::test]
async fn without_starttls_on_offer_no_password_is_sent() {
    let relay = MailRelay::before(Dovecot::with("ssl = no").await).await;
    let mut connector = TestConnector::new("imap", settings(relay.port()));
    connector.set("security", "starttls");
    assert_eq!(connector.fail().await.field.as_deref(), Some("security"));
    assert_eq!(relay.commands(), ["STARTTLS"]);
}

#[test]
fn settings_that_cannot_work_are_refused_on_their_field() {
    for (settings, field) in [
        (json!({"host": "mail.test", "security": "none"}), "security"),
        (json!({"host": "localhost.example.org", "security": "none"}), "security"),
        (json!({"host": "robin@example.org"}), "host"),
        (json!({"host": "https://mail.test/"}), "host"),
        (json!({"host": "mail test"}), "host"),
        (json!({"host": "mail.test:993", "port": 143}), "port"),
        (json!({"host": "mail.test", "folders": ","}), "folders"),
        (json!({"host": "mail.test", "client_id": "app"}), "client_id"),
    ] {
        assert_eq!(blamed("imap", &account(settings)), field);
    }
    assert_eq!(blamed("imap", &json!({"host": "mail.test", "user": "robin"})), "password");
    assert!(open("imap", &account(json!({"host": "::1", "security": "none"}))).is_ok());
}

#[tokio::test]
async fn a_rejected_access_token_is_renewed_once() {
    let dovecot = Dovecot::start().await;
    dovecot.set_password("fresh");
    let settings =
        json!({"host": "imap.gmail.com", "port": dovecot.tls_port(), "client_id": "app"});
    let with = |tokens: &[&'static str]| {
        let mut connector = remote(settings.clone(), Some(dovecot.authority()));
        connector.cx.http = connector.cx.http.signed_in(Arc::new(Tokens(tokens.to_vec().into())));
        connector
    };
    let mut connector = with(&["stale", "fresh"]);
    connector.set("webmail", "mail.google.com");
    dovecot.receive("Signed in");
    let url = connector.sync().await.remove(0).message.url.unwrap();
    assert!(url.ends_with("#search/rfc822msgid%3A1%40example%2Eorg"), "{url}");

    let failure = with(&["stale", "revoked", "fresh"]).fail().await;
    assert_eq!((failure.kind, failure.field.as_deref()), (FailureKind::Auth, Some("sign_in")));
}

#[test]
fn google_and_microsoft_are_asked_for_mail_and_a_lasting_sign_in() {
    let provider = |settings| open("imap", &account(settings)).unwrap().provider().unwrap();
    let google = provider(json!({"host": "imap.gmail.com", "client_id": "app"}));
    assert_eq!((google.scopes, google.device_url), (vec!["https://mail.google.com/".into()], None));
    assert!(google.parameters.contains(&("access_type".into(), "offline".into())));
    let microsoft =
        provider(json!({"host": "outlook.office365.com", "client_id": "app", "tenant": "t1"}));
    assert_eq!(
        microsoft.token_url.as_str(),
        "https://login.microsoftonline.com/t1/oauth2/v2.0/token"
    );
    assert_eq!(microsoft.redirect_host(), "localhost");
    assert!(microsoft.scopes.contains(&"offline_access".into()));
}

#[tokio::test]
async fn a_server_that_repeats_the_login_gives_nothing_away() {
    let relay = MailRelay::start().await;
    for fault in [Fault::Status(400), Fault::Status(500), Fault::Portal] {
        relay.fail_only(fault, |request| {
            request.body.starts_with(b"AHJvYmlu") || request.method == "LOGIN"
        });
        let failure = TestConnector::new("imap", settings(relay.port())).fail().await;
        assert_eq!(failure.kind, FailureKind::Remote);
        assert!(!format!("{failure:?}").contains("AHJvYmlu"), "{failure:?}");
    }
}

#[tokio::test]
async fn a_login_that_microsoft_takes_back_is_a_rejection() {
    let relay = MailRelay::start().await;
    let answer = MailRelay::saying("TAG BAD User is authenticated but not connected.\r\n");
    relay.fail_only(answer, |request| request.method == "LIST");
    assert_eq!(
        TestConnector::new("imap", settings(relay.port())).fail().await.kind,
        FailureKind::Auth
    );
}
