//! A private CA, a proxy with a password and a captive portal. The names end in `.test`, and only
//! the proxy on loopback ever hears them.

use perch_engine::api::{GetNetwork, GetOverview, SetNetwork, TrustCertificate};
use perch_standins::intranet::{proxy, secure};
use perch_standins::{Dovecot, Fault, FeedSite};
use perch_tests::Home;
use serde_json::json;

fn path_of(site: &FeedSite) -> String {
    site.feed_url().replace(&site.url(), "")
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_private_ca_and_a_proxy_apply_without_a_restart() {
    let mut home = Home::on_desktop();
    let site = FeedSite::start().await;
    site.publish("Intranet news");
    let (server, authority) = secure(&site, &["feeds.test"]).await;
    let proxy = Some(format!(" me@{} ", proxy(server, true).await));
    let mut serve = home.serve().await;
    home.call(SetNetwork { proxy: proxy.clone(), ..Default::default() }).await.unwrap();
    home.add("feed", "news", json!({"url": format!("https://feeds.test{}", path_of(&site))}), None)
        .await;
    assert!(home.run(&["sync"]).await.failed(1).contains("proxy's address and password"));

    home.call(SetNetwork {
        proxy: proxy.clone(),
        password: Some("p@ss%41".into()),
        certificates: None,
    })
    .await
    .unwrap();
    assert!(
        home.run(&["sync"])
            .await
            .failed(1)
            .contains("The certificate of feeds.test is not trusted")
    );

    let saved = format!(
        "\u{feff}-----BEGIN PRIVATE KEY-----\nkey0material\n-----END PRIVATE KEY-----\n{authority}"
    )
    .replace('\n', "\r\n");
    home.call(SetNetwork { proxy, password: None, certificates: Some(saved) }).await.unwrap();
    home.run(&["sync"]).await.ok();
    assert!(home.call(GetNetwork {}).await.unwrap().has_password);
    serve.quit().await;
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["Intranet news"]);
    assert!(!home.holds("p@ss") && !home.holds("p%40ss") && !home.holds("key0material"));
}

#[tokio::test]
async fn a_proxy_that_refuses_is_no_outage_of_the_site_behind_it() {
    let mut home = Home::default();
    let site = FeedSite::start().await;
    let proxy = Some(proxy(secure(&site, &["shop.test"]).await.0, true).await);
    let _serve = home.serve().await;
    home.call(SetNetwork { proxy, ..Default::default() }).await.unwrap();
    home.add("uptime", "shop", json!({"url": "https://shop.test/", "tries": 1}), None).await;
    assert!(home.run(&["sync"]).await.failed(1).contains("proxy's address and password"));
    assert_eq!(home.titles().await, [""; 0]);
}

#[tokio::test]
async fn bad_network_settings_are_refused_by_field() {
    let home = Home::default();
    let _serve = home.serve().await;
    let garbage = "-----BEGIN CERTIFICATE-----\naGVsbG8=\n-----END CERTIFICATE-----";
    for (proxy, certificates, field) in [
        ("socks5://a.test", "", "proxy"),
        ("", "hello", "certificates"),
        ("", garbage, "certificates"),
    ] {
        let call = SetNetwork {
            proxy: Some(proxy.into()),
            password: None,
            certificates: Some(certificates.into()),
        };
        assert_eq!(home.call(call).await.unwrap_err().field.unwrap(), field);
    }
    assert_eq!(home.call(GetNetwork {}).await.unwrap(), Default::default());
}

#[tokio::test]
async fn a_portal_that_answers_for_every_host_is_offline_and_no_failure() {
    for by_certificate in [true, false] {
        let mut home = Home::default();
        let site = FeedSite::start().await;
        let hosts = ["a.test", "b.test", "c.test"];
        let (server, authority) =
            secure(&site, if by_certificate { &["portal.test"] } else { &hosts }).await;
        site.fail(Fault::Status(511));
        let _serve = home.serve().await;
        home.call(SetNetwork {
            proxy: Some(proxy(server, false).await),
            password: None,
            certificates: Some(authority),
        })
        .await
        .unwrap();
        for host in hosts {
            home.add(
                "feed",
                host,
                json!({"url": format!("https://{host}{}", path_of(&site))}),
                None,
            )
            .await;
        }
        for host in hosts {
            assert_eq!(home.reaches(host, "waiting").await["failures"], 0);
        }
        assert!(home.call(GetOverview {}).await.unwrap().offline);
    }
}

#[tokio::test]
async fn a_monitor_tells_a_site_that_is_down_from_a_network_that_is() {
    let mut home = Home::default();
    let site = FeedSite::start().await;
    let hosts = ["a.test", "b.test"];
    let (server, authority) = secure(&site, &hosts).await;
    let _serve = home.serve().await;
    let proxy = Some(proxy(server, false).await);
    let certificates = Some(authority);
    home.call(SetNetwork { proxy, password: None, certificates }).await.unwrap();
    for host in hosts {
        let url = format!("https://{host}{}", path_of(&site));
        home.add("uptime", host, json!({"url": url}), None).await;
        home.reaches(host, "connected").await;
    }

    site.fail(Fault::Status(511));
    for _ in 0..3 {
        home.run(&["sync"]).await.failed(1);
    }
    assert!(home.call(GetOverview {}).await.unwrap().offline);
    assert!(home.titles().await.is_empty());

    site.fail_only(Fault::Status(503), |request| request.header("host") == Some("a.test"));
    for _ in 0..4 {
        home.run(&["sync"]).await.ok();
    }
    site.heal();
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["a.test is back", "a.test is down"]);
}

#[tokio::test]
async fn a_monitor_warns_once_of_a_certificate_near_its_end() {
    let mut home = Home::default();
    let site = FeedSite::start().await;
    let (server, authority) = secure(&site, &["127.0.0.1"]).await;
    let _serve = home.serve().await;
    home.call(SetNetwork { certificates: Some(authority), ..Default::default() }).await.unwrap();
    let settings =
        json!({"url": format!("https://{server}{}", path_of(&site)), "certificate_days": 7});
    home.add("uptime", "site", settings, None).await;
    home.run(&["sync"]).await.ok();
    assert!(home.titles().await.is_empty());

    home.run(&["set", "site", "certificate_days="]).await.ok();
    home.run(&["sync"]).await.ok();
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["site needs a new certificate"]);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn mail_takes_the_same_proxy_and_private_ca() {
    let mut home = Home::default();
    let dovecot = Dovecot::start().await;
    let server = format!("127.0.0.1:{}", dovecot.tls_port());
    let closed = proxy(server.clone(), true).await;
    let open = proxy(server, false).await;
    home.set_variable("MAIL_PASSWORD", Dovecot::PASSWORD);
    let serve = home.serve().await;
    home.call(SetNetwork { proxy: Some(closed), ..Default::default() }).await.unwrap();
    crate::mail::add(&mut home, &["host=mail.test"]).await;
    assert!(home.run(&["sync"]).await.failed(1).contains("proxy's address and password"));

    let proxy = Some(open);
    home.call(SetNetwork { proxy: proxy.clone(), ..Default::default() }).await.unwrap();
    assert!(
        home.run(&["sync"]).await.failed(1).contains("certificate of mail.test is not trusted")
    );

    let certificates = Some(dovecot.authority());
    home.call(SetNetwork { proxy, password: None, certificates }).await.unwrap();
    home.run(&["sync"]).await.ok();
    dovecot.receive("Through the tunnel");
    serve.printed("Through the tunnel").await;
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn a_mail_servers_certificate_is_trusted_from_its_failure_and_stays_so_after_a_restart() {
    let mut home = Home::default();
    let dovecot = Dovecot::start().await;
    home.set_variable("MAIL_PASSWORD", Dovecot::PASSWORD);
    let mut serve = home.serve().await;
    crate::mail::add(&mut home, &[&format!("host=127.0.0.1:{}", dovecot.tls_port())]).await;
    home.run(&["sync"]).await.failed(1);
    let status = home.call(GetOverview {}).await.unwrap().connectors.remove(0);
    let certificate = status.failure.unwrap().certificate.unwrap().trust;
    home.call(TrustCertificate { certificate }).await.unwrap();
    serve.quit().await;
    dovecot.receive("Trusted");
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["Trusted"]);
}
