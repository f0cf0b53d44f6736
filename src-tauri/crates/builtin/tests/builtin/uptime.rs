use chrono::TimeDelta;
use perch_connector::http::{NetworkConfig, REPLY_LIMIT};
use perch_connector::{FailureKind, Item};
use perch_standins::intranet::secure_as;
use perch_standins::{Fault, Identity, OpenSsl, Response, Server};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, blamed, plugin};

async fn monitored(mut settings: Value) -> (TestConnector, Server) {
    let site = Server::start(|_| Response::html("<h1>All&nbsp;systems <b>normal</b></h1>")).await;
    settings["url"] = site.url().into();
    (TestConnector::synced("uptime", settings).await, site)
}

/// One check a minute, with failures handed to the plugin as the engine does.
async fn watch(connector: &mut TestConnector, minutes: usize) -> Vec<Item> {
    for _ in 0..minutes {
        connector.pass(TimeDelta::minutes(1));
        if let Err(failure) = connector.step().await {
            connector.outage(&failure);
        }
    }
    std::mem::take(&mut connector.stored)
}

/// Minutes up and down in the last day.
fn minutes(connector: &TestConnector) -> (u32, u32) {
    let charts = plugin("uptime").charts(connector.cursor.clone().unwrap(), connector.cx.now());
    let (up, down) =
        charts[1].slots.iter().fold((0, 0), |sum, slot| (sum.0 + slot.up, sum.1 + slot.down));
    ((up + 30) / 60, (down + 30) / 60)
}

#[tokio::test]
async fn an_outage_is_one_message_when_down_and_one_when_back() {
    let (mut connector, site) = monitored(json!({})).await;
    for round in 1..=2 {
        assert!(watch(&mut connector, 5).await.is_empty());
        site.fail(Fault::Status(503));
        let down = watch(&mut connector, 10).await;
        assert_eq!(down.len(), 1);
        assert!(down[0].message.content.ends_with("answered 503 Service Unavailable."));
        assert_eq!(down[0].events[0].payload["status"], "down");
        connector.restart();
        site.heal();
        let back = watch(&mut connector, 1).await;
        assert_eq!(back[0].message.content, "It was down for 10 minutes.");
        assert_eq!(minutes(&connector), (6 * round, 10 * round));
    }
}

#[tokio::test]
async fn an_outage_has_the_users_name_and_outlasts_an_edit_of_the_address() {
    let (mut connector, site) = monitored(json!({})).await;
    connector.cx.name = Some("Shop".into());
    site.fail(Fault::Status(503));
    watch(&mut connector, 1).await;
    assert_eq!(connector.incidents, []);
    watch(&mut connector, 1).await;
    let outage = connector.incidents[0].clone();
    assert_eq!(outage.title, "Shop is down");

    connector.set("url", format!("{}/health", site.url()));
    assert!(watch(&mut connector, 3).await.is_empty());
    let still = &connector.incidents[0];
    assert_eq!((&still.key, still.since), (&outage.key, outage.since));
    site.heal();
    assert_eq!(watch(&mut connector, 1).await[0].message.title.as_deref(), Some("Shop is back"));
    assert_eq!(connector.incidents, []);
}

#[tokio::test]
async fn single_failures_are_no_outage_even_on_both_sides_of_a_sleep() {
    let (mut connector, site) = monitored(json!({})).await;
    site.fail(Fault::AnswerLost);
    assert!(watch(&mut connector, 1).await.is_empty());
    connector.pass(TimeDelta::hours(8));
    assert!(watch(&mut connector, 1).await.is_empty());
    site.heal();
    assert!(watch(&mut connector, 1).await.is_empty());
}

#[tokio::test]
async fn time_asleep_is_neither_up_nor_down() {
    let (mut connector, site) = monitored(json!({"tries": 1})).await;
    watch(&mut connector, 3).await;
    connector.pass(TimeDelta::hours(2));
    site.fail(Fault::Status(500));
    watch(&mut connector, 3).await;
    connector.pass(TimeDelta::hours(3));
    site.heal();
    let back = watch(&mut connector, 1).await;
    assert!(back[0].message.content.contains("could not look for part of that time"));
    assert_eq!(minutes(&connector), (3, 2));
}

#[tokio::test]
async fn words_and_statuses_decide_what_is_up() {
    for (settings, is_up) in [
        (json!({"keyword": "all systems NORMAL"}), true),
        (json!({"keyword": "<b>normal"}), true),
        (json!({"keyword": "Welcome"}), false),
        (json!({"forbidden": "normal"}), false),
        (json!({"statuses": "2xx, 401"}), true),
        (json!({"statuses": "301-302"}), false),
    ] {
        let (mut connector, _site) = monitored(json!({})).await;
        for (key, value) in settings.as_object().unwrap() {
            connector.set(key, value.clone());
        }
        assert_eq!(watch(&mut connector, 2).await.is_empty(), is_up, "{settings}");
    }
    assert_eq!(blamed("uptime", &json!({"url": "example.org", "statuses": "ok"})), "statuses");
}

#[tokio::test]
async fn a_request_to_slow_down_is_a_wait() {
    let (mut connector, site) = monitored(json!({})).await;
    site.fail(Fault::RateLimit(60));
    assert_eq!(connector.fail().await.kind, FailureKind::RateLimited);
}

#[tokio::test]
async fn every_certificate_on_the_way_to_the_page_is_watched() {
    let page = Server::start(|_| Response::html("Shop")).await;
    let (last, its_authority) = secure_as(&page, Identity::issued(&["127.0.0.1"], 5)).await;
    let target = format!("https://{last}/");
    let door = Server::start(move |_| Response::redirect(301, &target)).await;
    let (first, authority) = secure_as(&door, Identity::issued(&["127.0.0.1"], 90)).await;
    let mut connector = TestConnector::new("uptime", json!({"url": format!("https://{first}/")}));
    let certificates = Some(authority + &its_authority);
    connector.cx.http.set_network_config(NetworkConfig { proxy: None, certificates });
    let warnings = watch(&mut connector, 2).await;
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].message.content.starts_with(&format!("The certificate of {last}")));
}

#[tokio::test]
async fn a_site_that_curl_can_read_is_up() {
    let site = Server::start(|request| match request.path()[1..].parse::<u32>() {
        _ if request.method != "GET" => Response::status(404),
        Ok(left @ 1..) => Response::redirect(302, &format!("/{}", left - 1)),
        Ok(0) => Response::html("Shop"),
        Err(_) => Response::html("Shop".repeat(REPLY_LIMIT / 4 + 1)),
    })
    .await;
    for path in ["0", "20", "large"] {
        TestConnector::synced("uptime", json!({"url": format!("{}/{path}", site.url())})).await;
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs OpenSSL")]
async fn a_site_with_only_old_ciphers_is_a_failure_and_no_outage() {
    let server = OpenSsl::start("-tls1_2 -cipher AES128-SHA").await;
    let settings = json!({"url": server.url()});
    let mut connector = TestConnector::new("uptime", settings.clone());
    let failure = connector.fail().await;
    let mut source = crate::test_connector::open("uptime", &settings).unwrap();
    assert!(source.outage(&connector.cx, None, &failure).is_none());
}
