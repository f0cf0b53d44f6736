//! From a mail address to a calendar server. Only the proxy and the name server on loopback ever
//! hear these host names.

use std::collections::HashMap;

use chrono::{TimeDelta, Utc};
use perch_engine::api::{Discover, SetNetwork};
use perch_standins::intranet::{PASSWORD, gateway};
use perch_standins::{CalDav, CalendarSite, DnsRecord, Response, Server, name_server};
use perch_tests::Home;
use serde_json::json;

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_mail_address_leads_to_its_calendars_only_when_something_speaks_for_them() {
    let account = CalDav::start().await;
    let soon = Utc::now() + TimeDelta::minutes(5);
    account.add("Work", &CalendarSite::event("Review", soon, TimeDelta::hours(1)));
    let web = Server::start(|request| match request.header("host") {
        Some("own.test") => Response::redirect(301, "https://dav.hoster.test/dav/"),
        _ => Response::html("<h1>Welcome</h1>"),
    })
    .await;
    let web_port = web.publish_as("own.test");
    let dav_port = account.publish_as("dav.hoster.test");
    let hosts = [("own.test", web_port), ("plain.test", web_port), ("dav.hoster.test", dav_port)];
    let (proxy, authority) =
        gateway(HashMap::from(hosts.map(|(host, port)| (host.to_owned(), port)))).await;
    let names = name_server(vec![
        ("_caldavs._tcp.srv.test", DnsRecord::Srv(0, 443, "dav.hoster.test")),
        ("_caldavs._tcp.srv.test", DnsRecord::Txt("path=/dav/")),
        ("_caldavs._tcp.plain.test", DnsRecord::Srv(0, 0, ".")),
        ("firm.test", DnsRecord::Mx(10, "in1-smtp.messagingengine.com")),
    ]);
    let mut home = Home::on_desktop();
    home.set_variable("PERCH_NAME_SERVER", &names.await.to_string());
    let _serve = home.serve().await;
    let proxy = Some(format!("me@{proxy}"));
    home.call(SetNetwork { proxy, password: Some(PASSWORD.into()), certificates: Some(authority) })
        .await
        .unwrap();

    for (address, expected) in [
        ("ada@own.test", Some("https://dav.hoster.test/dav/")),
        ("ada@srv.test", Some("https://dav.hoster.test/dav/")),
        ("ada@firm.test", Some("https://caldav.fastmail.com/dav/")),
        ("ada@plain.test", None),
    ] {
        let found =
            home.call(Discover { text: address.into(), ask_directory: false }).await.unwrap();
        let offer = found.offers.into_iter().find(|offer| offer.proposed.plugin == "caldav");
        let settings = offer.map(|offer| json!(offer.proposed.settings));
        assert_eq!(settings, expected.map(|url| json!({"url": url, "user": address})), "{address}");
    }
    assert!(account.requests().iter().all(|request| request.header("authorization").is_none()));

    let add = [
        "add",
        "caldav",
        "mine",
        "url=https://dav.hoster.test/dav/",
        "user=ada@own.test",
        "--secret",
        "password",
    ];
    home.run_with_input(&add, CalDav::PASSWORD).await.ok();
    home.run(&["sync", "mine"]).await.ok();
    assert!(home.run(&["agenda"]).await.ok().contains("Review"));
}
