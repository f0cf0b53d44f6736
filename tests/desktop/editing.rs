//! Forms that lead to what is left to do, and lose nothing on the way.

use perch_standins::{FeedSite, Response};
use serde_json::json;

use crate::follow_news;
use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn unsaved_edits_outlast_their_page_and_hold_the_window_once() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let _site = follow_news(&app).await;
    let window = app.launch().await;

    window.visit("/rules/new", "Create rule").await;
    window.fill("name", "Half a thought").await;
    window.click("Plugins").await;
    window.shows("Your changes to “New rule” are not saved yet.").await;
    window.click("news").await;
    window.fill("connector name", "birds").await;
    window.click("Inbox").await;
    window.shows("An old story").await;
    window.click("Go back").await;
    window.holds("connector name", "birds").await;
    window.click("Save").await;
    desktop.focuses("birds – Plugins – Perch").await;
    assert!(!window.shows("Saved.").await.contains("not saved"));

    window.visit("/rules/new", "Create rule").await;
    window.holds("name", "Half a thought").await;
    window.click("Add an action").await;
    window.click("Star").await;
    desktop.press("alt+F4").await;
    window.shows("Close again to discard them.").await;
    desktop.picture("unsaved").await;
    window.holds("name", "Half a thought").await;
    desktop.close_window().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn edits_on_a_page_that_was_left_hold_up_closing_once() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.visit("/rules/new", "Create rule").await;
    window.fill("name", "Half a thought").await;
    window.shows("Discard changes").await;
    window.visit("/rules", "are not saved yet.").await;

    desktop.press("alt+F4").await;

    window.shows("Your changes to “New rule” are not saved. Close again").await;
    window.click("Go back").await;
    window.holds("name", "Half a thought").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_small_window_keeps_the_choices_for_a_pasted_address_in_view() {
    let desktop = Desktop::start().await;
    let site = perch_standins::FeedSite::start().await;
    site.publish("A story");
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    desktop.focuses("Welcome – Perch").await;
    desktop.resize_window(720, 480).await;
    window.has("innerHeight", 480).await;

    desktop.type_text(&site.url()).await;
    desktop.press("Return").await;

    window.shows("It works").await;
    window.shows("Tell me when it is down").await;
    desktop.picture("choices-small").await;
    window.has("document.querySelector('.page-scroll').scrollTop", 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn unsaved_edits_hold_up_quitting_once() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.visit("/rules/new", "Create rule").await;
    window.fill("name", "Half a thought").await;
    window.shows("Discard changes").await;
    desktop.tray.click("Quit").await;
    window.shows("Quit again to discard them.").await;
    app.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_gallery_leads_to_mail_whose_presets_show_the_way_in() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let first = "[...document.querySelectorAll('.gallery strong')].slice(0, 4)";
    let names = format!("{first}.map((one) => one.innerText)");
    window.has(&names, ["Feed", "Mail", "Calendar", "GitHub"]).await;
    let folded = "['password', 'client_id']
        .map((key) => document.getElementsByName(key)[0].closest('details') !== null)";

    window.click("Mail").await;
    window.click("Microsoft 365").await;
    window.has(folded, [true, false]).await;
    window.offers("user").await;
    let bottom = "document.getElementsByName('client_id')[0].getBoundingClientRect().bottom";
    window.has(&format!("{bottom} < innerHeight - 100"), true).await;
    desktop.picture("mail-microsoft").await;
    window.click("Fastmail").await;
    window.has(folded, [false, true]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_imported_webhook_is_completed_and_turned_on_in_one_step() {
    let desktop = Desktop::start().await;
    let pager = FeedSite::start().await;
    let hook = pager.put("/hook", Response::status(200));
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let rule = json!({"name": "Page me", "when": {}, "then": [{"action": "webhook"}]});
    let file = app.file("perch.json", json!({"perch": 1, "rules": [rule]}).to_string());
    app.run(&["import", &file]).await.ok();
    let window = app.launch().await;

    window.visit("/rules", "Needs an address").await;
    window.click("Use Page me").await;
    window.offers("then[0].url").await;
    window.click("Save and turn on").await;
    window.points_at("then[0].url").await;
    window.fill("then[0].url", &hook).await;
    window.click("Save and turn on").await;
    window.has("document.querySelector('.rule .badge')?.textContent", "On").await;

    site.publish("Smoke");
    assert!(app.sync("news").await);
    perch_tests::eventually("the webhook", async || pager.requests().pop()).await;
}
