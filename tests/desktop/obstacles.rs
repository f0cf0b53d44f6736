//! A full disk, a network that is down and a corporate network, as the window shows them. The host
//! names end in `.test`, and only the proxy on loopback receives them.

use perch_engine::api::SetNetwork;
use perch_standins::intranet::{PASSWORD, proxy, secure};
use perch_standins::{Fault, FeedSite};

use crate::follow_news;
use crate::harness::{App, Desktop};

const HOSTS: [&str; 3] = ["a.test", "b.test", "c.test"];

/// A proxy with a password that answers for [`HOSTS`] with `site`. Returns its address and its CA.
async fn intranet(site: &FeedSite) -> (String, String) {
    let (server, authority) = secure(site, &HOSTS).await;
    (format!("http://me@{}", proxy(server, true).await), authority)
}

async fn follow(app: &App<'_>, site: &FeedSite, host: &str) {
    let url = site.feed_url().replace(&site.url(), &format!("url=https://{host}"));
    app.run(&["add", "feed", host, &url]).await.ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_proxy_and_a_ca_that_are_saved_in_the_window_apply_at_once() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    site.publish("Intranet news");
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let (proxy, authority) = intranet(&site).await;

    window.click("General").await;
    window.fill("proxy", &proxy).await;
    window.fill("password", PASSWORD).await;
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
    assert!(desktop.keyring().contains(PASSWORD) && !app.holds(PASSWORD));
}

#[tokio::test(flavor = "multi_thread")]
async fn being_offline_is_said_leads_to_the_network_settings_and_ends() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let (proxy, authority) = intranet(&site).await;
    let proxy = Some(proxy);
    let password = Some(PASSWORD.into());
    let certificates = Some(authority);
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
    window.shows("Nothing new").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_disk_is_on_every_page_until_it_heals() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let window = app.launch().await;
    window.shows("Nothing needs you").await;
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
