//! Adding, changing and removing a connector in the window.

use perch_standins::FeedSite;

use crate::follow_news;
use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn a_first_connector_takes_a_pasted_address_and_two_presses_of_enter() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    site.publish("Swifts over the harbour");
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    desktop.focuses("Welcome – Perch").await;

    desktop.type_text(&site.url()).await;
    desktop.press("Return").await;
    window.shows("Swifts over the harbour").await;
    desktop.press("Return").await;

    desktop.focuses("Field Notes – Plugins – Perch").await;
    window.shows("Connected").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn pasting_the_site_of_a_feed_that_is_followed_leads_to_its_connector() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let window = app.launch().await;
    window.shows("Nothing needs you").await;
    desktop.press("ctrl+n").await;
    window.fill("address", &site.url()).await;
    desktop.press("Return").await;
    window.shows("“news” brings these already").await;
    desktop.picture("twin").await;
    window.click("Show it").await;
    desktop.focuses("news – Plugins – Perch").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn typing_survives_a_sync_and_a_refused_value_is_pointed_out() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let window = app.launch().await;
    window.click("Plugins").await;
    window.click("news").await;

    window.fill("connector name", "birds").await;
    window.click("Advanced").await;
    window.fill("interval", "soon").await;
    window.click("Advanced").await;
    site.publish("A new story");
    assert!(app.sync("news").await);
    window.shows("Synced 1 item at").await;
    window.click("Save").await;
    window.points_at("interval").await;
    window.shows("\"soon\" is not a whole number.").await;

    window.fill("interval", "120").await;
    window.click("Save").await;
    desktop.focuses("birds – Plugins – Perch").await;
    window.has("document.getElementsByName('interval')[0]?.value", "2 minutes").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_private_address_goes_to_the_keyring_and_never_comes_back() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    site.publish("For members");
    let mut app = App::on(&desktop);
    let window = app.launch().await;

    window.fill("address", &format!("{}?key=members-only", site.feed_url())).await;
    window.click("Continue").await;
    window.click("Keep this address private").await;
    window.click("Add connector").await;
    window.shows("Connected").await;

    assert!(desktop.keyring().contains("members-only"));
    assert!(!app.holds("members-only"));
    window.has("document.getElementsByName('url')[0].value", "").await;
    window.has("(location + document.body.innerHTML).includes('members-only')", false).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_removed_connector_comes_back_with_its_messages_on_undo() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    follow_news(&app).await;
    let window = app.launch().await;
    window.click("Plugins").await;
    window.click("news").await;

    window.click("Remove").await;
    window.shows("No connectors yet").await;
    window.click("Undo").await;

    window.click("Inbox").await;
    window.shows("An old story").await;
}
