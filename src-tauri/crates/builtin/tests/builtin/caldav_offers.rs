//! Which pasted addresses are offered `caldav`.

use perch_connector::{Context, Fit, Lead, Offer};
use perch_standins::{CalDav, Response, Server, WebPage};
use serde_json::json;

use crate::test_connector::{TestConnector, plugin};

fn context() -> Context {
    TestConnector::new("caldav", json!({"url": "localhost"})).cx
}

pub async fn offer_for(address: &str) -> Option<Offer> {
    let cx = context();
    let url: url::Url = address.parse().unwrap();
    let reply = cx.http.get(url.clone()).send().await.unwrap();
    plugin("caldav").offers(&cx, &Lead::Web { url, reply: Some(reply.into()) }).await.pop()
}

#[tokio::test]
async fn a_server_is_offered_without_a_password_and_other_sites_are_not() {
    let server = CalDav::start().await;
    let offer = offer_for(&server.url()).await.unwrap();
    assert!(offer.note.unwrap().starts_with("Your password will go to 127.0.0.1"));
    assert!(server.requests().iter().all(|request| request.header("authorization").is_none()));

    let shop = WebPage::start("<h1>Kettles</h1>").await;
    let locked = Server::start(|_| Response::status(401).with("www-authenticate", "Basic")).await;
    for address in [shop.url(), locked.url()] {
        assert_eq!(offer_for(&address).await, None);
    }
}

#[tokio::test]
async fn a_nextcloud_under_a_sub_path_is_found_from_its_login_page() {
    let cloud = Server::start(|request| match request.path() {
        "/cloud/index.php/login" => Response::html(r#"<html><head data-requesttoken="x">"#),
        "/cloud/remote.php/dav/" => {
            let body = r#"<d:error xmlns:d="DAV:" xmlns:s="http://sabredav.org/ns"/>"#;
            Response { status: 401, ..Response::ok("application/xml", body) }
                .with("www-authenticate", r#"Basic realm="Nextcloud""#)
        }
        _ => Response::status(404),
    })
    .await;
    let offer = offer_for(&format!("{}/cloud/index.php/login", cloud.url())).await.unwrap();
    assert_eq!(offer.proposal.settings["url"], format!("{}/cloud/remote.php/dav/", cloud.url()));
}

#[tokio::test]
async fn the_big_providers_are_known_from_a_mail_address() {
    for (domain, expected) in [
        ("me.com", Some("https://caldav.icloud.com/")),
        ("fastmail.fm", Some("https://caldav.fastmail.com/dav/")),
        ("gmail.com", None),
    ] {
        let address = format!("kim@{domain}");
        let lead = Lead::Mail {
            address: address.clone(),
            domain: domain.into(),
            may_ask_directory: false,
        };
        let offer = plugin("caldav").offers(&context(), &lead).await.pop();
        let settings = offer.as_ref().map(|offer| json!(offer.proposal.settings));
        assert_eq!(settings, expected.map(|url| json!({"url": url, "user": address})));
        assert!(offer.is_none_or(|offer| offer.fit == Fit::Likely && offer.link.is_some()));
    }
}

#[test]
fn a_published_calendar_is_left_to_the_other_plugin() {
    for (address, expected) in [
        ("https://www.icloud.com/calendar/", Some("https://caldav.icloud.com/")),
        (
            "https://x.test/nc/apps/calendar/dayGridMonth/now",
            Some("https://x.test/nc/remote.php/dav/"),
        ),
        ("https://p12-caldav.icloud.com/published/2/abc", None),
        ("https://x.test/remote.php/dav/public-calendars/abc?export", None),
    ] {
        let proposal = plugin("caldav").recognise(&address.parse().unwrap());
        assert_eq!(proposal.as_ref().and_then(|one| one.settings["url"].as_str()), expected);
    }
}
