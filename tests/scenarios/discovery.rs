//! Whatever is pasted gets the choices that fit it, best first. Host names end in `.test`, and only
//! the proxy and the name server on loopback ever hear them.

use std::collections::HashMap;

use perch_engine::api::{Discover, Discovery, SetNetwork, TestConnector};
use perch_standins::intranet::{PASSWORD, gateway};
use perch_standins::{
    CalendarSite, DnsRecord, FeedSite, ListApi, RealAlertmanager, RealGitea, RealNtfy, Response,
    Server, StatusPage, WebPage, name_server,
};
use perch_tests::Home;
use serde_json::{Value, json};

async fn discover(home: &Home, text: &str) -> Discovery {
    home.call(Discover { text: text.into(), ask_directory: false }).await.unwrap()
}

fn plugins(discovery: &Discovery) -> Vec<&str> {
    discovery.offers.iter().map(|offer| &*offer.proposed.plugin).collect()
}

fn first_settings(discovery: &Discovery) -> Value {
    discovery.offers[0].proposed.settings.clone().into()
}

/// Tries the best offer, as the window does for its preview.
async fn preview(home: &Home, discovery: &Discovery) {
    let proposed = discovery.offers[0].proposed.clone();
    let test = TestConnector {
        plugin: proposed.plugin,
        settings: proposed.settings,
        ..Default::default()
    };
    home.call(test).await.unwrap();
}

#[tokio::test]
async fn each_kind_of_address_gets_the_choices_that_fit_and_the_best_one_works() {
    let home = Home::default();
    let _serve = home.serve().await;
    let shop = WebPage::start("<h1>Kettles</h1>").await;
    let blog = FeedSite::start().await;
    let status = StatusPage::start().await;
    let calendar = CalendarSite::start().await;
    let api = Server::start(|_| Response::json(200, &json!([{"id": 1, "title": "One"}]))).await;
    let other_vendor = Server::start(|request| match request.path() {
        "/status" => {
            Response::html(r#"<link rel=alternate type=application/rss+xml href=/rss><h1>Well"#)
        }
        "/rss" => {
            Response::ok("text/xml", "<rss><channel><title>Incidents</title></channel></rss>")
        }
        _ => Response::status(404),
    })
    .await;
    for (text, expected) in [
        (shop.url(), &["uptime", "page"][..]),
        (format!("{}/kettle", shop.url()), &["page", "uptime"]),
        (blog.url(), &["feed", "uptime", "page"]),
        (blog.feed_url(), &["feed"]),
        (status.url(), &["statuspage", "feed", "uptime", "page"]),
        (format!("{}/status", other_vendor.url()), &["feed", "page", "uptime"]),
        (calendar.calendar_url(), &["calendar"]),
        (format!("{}/orders", api.url()), &["json", "uptime", "page"]),
    ] {
        let discovery = discover(&home, &text).await;
        assert_eq!(plugins(&discovery), expected, "{text}");
        preview(&home, &discovery).await;
    }
    let locked = ListApi::start().await;
    assert_eq!(plugins(&discover(&home, &format!("{}/api/orders", locked.url())).await)[0], "json");
}

#[tokio::test]
async fn a_feed_is_downloaded_once_from_the_paste_to_its_first_sync() {
    let mut home = Home::default();
    let _serve = home.serve().await;
    let blog = FeedSite::start().await;
    blog.publish("Hello");
    let discovery = discover(&home, &blog.feed_url()).await;
    preview(&home, &discovery).await;
    home.add("feed", "blog", first_settings(&discovery), None).await;
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["Hello"]);
    assert_eq!(blog.requests().iter().filter(|request| request.answered == Some(200)).count(), 1);
}

#[tokio::test]
async fn an_address_that_does_not_answer_still_has_choices_and_says_why() {
    let home = Home::default();
    let _serve = home.serve().await;
    let site = FeedSite::start().await;
    site.fail(perch_standins::Fault::AnswerLost);
    let discovery = discover(&home, &site.url()).await;
    assert_eq!(plugins(&discovery), ["uptime", "page", "feed"]);
    assert!(discovery.obstacle.unwrap().message.contains("cut off"));
}

#[tokio::test]
async fn real_servers_are_known_whatever_their_address() {
    let home = Home::default();
    let _serve = home.serve().await;
    if let Some(ntfy) = RealNtfy::start().await {
        let discovery = discover(&home, &format!("{}/backups", ntfy.url())).await;
        assert_eq!(first_settings(&discovery)["topics"], json!(["backups"]));
        preview(&home, &discovery).await;
    }
    if let Some(alertmanager) = RealAlertmanager::start().await {
        let discovery = discover(&home, &alertmanager.url()).await;
        assert_eq!(plugins(&discovery)[0], "alertmanager");
        preview(&home, &discovery).await;
    }
    if let Some(gitea) = RealGitea::start().await {
        gitea.call("ada", "POST /user/repos", json!({"name": "shop", "auto_init": true})).await;
        assert_eq!(plugins(&discover(&home, &gitea.url).await)[0], "gitea");
        let discovery = discover(&home, &format!("{}/ada/shop", gitea.url)).await;
        assert_eq!(first_settings(&discovery)["repos"], json!(["ada/shop"]));
    }
}

fn description(host: &str) -> Response {
    let server = |kind, socket| {
        format!(
            r#"<incomingServer type="{kind}"><hostname>{host}</hostname><port>1143</port>
        <socketType>{socket}</socketType><username>%EMAILLOCALPART%</username></incomingServer>"#
        )
    };
    let servers =
        [server("pop3", "SSL"), server("imap", "plain"), server("imap", "STARTTLS")].concat();
    Response::ok(
        "text/xml",
        format!("<clientConfig><emailProvider>{servers}</emailProvider></clientConfig>"),
    )
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_mail_address_leads_to_its_server_and_no_third_party_is_asked_unless_the_user_agrees() {
    let web = Server::start(|request| {
        match (request.header("host").unwrap_or_default(), request.path()) {
            ("autoconfig.own.test", _) => description("in.%EMAILDOMAIN%"),
            ("autoconfig.hoster.test", _) => description("in.hoster.test"),
            ("autoconfig.thunderbird.net", "/v1.1/listed.test") => description("in.listed.test"),
            _ => Response::html("<h1>Welcome</h1>"),
        }
    })
    .await;
    let port = web.publish_as("web.test");
    let hosts = [
        "autoconfig.own.test",
        "autoconfig.hoster.test",
        "autoconfig.thunderbird.net",
        "listed.test",
        "mail.guessed.test",
    ];
    let (proxy, authority) =
        gateway(HashMap::from(hosts.map(|host| (host.to_owned(), port)))).await;
    let names = name_server(vec![
        ("own.test", DnsRecord::Mx(10, "aspmx.l.google.com")),
        ("firm.test", DnsRecord::Mx(20, "backup.other.test")),
        ("firm.test", DnsRecord::Mx(10, "aspmx.l.google.com")),
        ("club.test", DnsRecord::Mx(10, "mx1.eu.hoster.test")),
        ("_imaps._tcp.srv.test", DnsRecord::Srv(0, 0, ".")),
        ("_imap._tcp.srv.test", DnsRecord::Srv(0, 143, "post.srv.test")),
    ]);
    let mut home = Home::on_desktop();
    home.set_variable("PERCH_NAME_SERVER", &names.await.to_string());
    let _serve = home.serve().await;
    let proxy = Some(format!("me@{proxy}"));
    home.call(SetNetwork { proxy, password: Some(PASSWORD.into()), certificates: Some(authority) })
        .await
        .unwrap();

    let mail = |discovery: &Discovery| {
        discovery.offers.iter().find(|offer| offer.proposed.plugin == "imap").unwrap().clone()
    };
    for (text, host, user, words) in [
        ("Kim <Kim@GMail.com>", "imap.gmail.com", "Kim@gmail.com", "app password"),
        ("mailto:kim@hotmail.co.uk", "outlook.office365.com", "kim@hotmail.co.uk", "sign in"),
        ("kim@me.com", "imap.mail.me.com", "kim", "app-specific password"),
        ("kim@own.test", "in.own.test", "kim", "will go to in.own.test"),
        ("kim@firm.test", "imap.gmail.com", "kim@firm.test", "This is Gmail"),
        ("kim@club.test", "in.hoster.test", "kim", "will go to in.hoster.test"),
        ("kim@srv.test", "post.srv.test", "kim@srv.test", "will go to post.srv.test"),
        (
            "kim@guessed.test",
            "mail.guessed.test",
            "kim@guessed.test",
            "will go to mail.guessed.test",
        ),
        ("kim@listed.test", "imap.listed.test", "kim@listed.test", "is a guess"),
    ] {
        let discovery = discover(&home, text).await;
        let offer = mail(&discovery);
        assert_eq!(
            (&offer.proposed.settings["host"], &offer.proposed.settings["user"]),
            (&json!(host), &json!(user))
        );
        assert!(offer.note.unwrap().contains(words), "{text}");
        assert_eq!(discovery.can_ask_directory, words == "is a guess");
    }
    assert!(
        web.requests()
            .iter()
            .all(|request| request.header("host") != Some("autoconfig.thunderbird.net"))
    );
    let agreed =
        home.call(Discover { text: "kim@listed.test".into(), ask_directory: true }).await.unwrap();
    let expected =
        json!({"host": "in.listed.test", "user": "kim", "security": "starttls", "port": 1143});
    assert_eq!(Value::from(mail(&agreed).proposed.settings), expected);
    assert!(web.requests().iter().all(|request| request.header("authorization").is_none()));
}
