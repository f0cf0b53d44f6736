//! Undo goes back one step at a time, whatever has been said since.

use perch_engine::api::GetPreferences;
use perch_standins::FeedSite;

use crate::harness::{App, Desktop};
use crate::triage::{open_inbox, stories};

#[tokio::test(flavor = "multi_thread")]
async fn two_archives_are_undone_in_turn_and_among_the_unread_the_keys_go_on_from_there() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let _site = stories(&app, 5).await;
    let window = open_inbox(&desktop, &mut app).await;
    window.click("Unread").await;
    let all = ["Story 5", "Story 4", "Story 3", "Story 2", "Story 1"];
    window.lists(&all).await;
    window.click("Story 4").await;
    app.reports("unread", 4).await;

    for (next, unread) in [("Story 3", 3), ("Story 2", 2)] {
        window.click("Archive (E)").await;
        window.reads(next).await;
        app.reports("unread", unread).await;
    }
    window.lists(&["Story 5", "Story 2", "Story 1"]).await;
    desktop.press("z").await;
    window.reads("Story 3").await;
    window.shows("Before that: Archived 1 message.").await;
    desktop.picture("undo").await;
    window.click("Undo").await;
    window.reads("Story 4").await;
    window.lists(&all).await;

    desktop.press("j").await;
    window.reads("Story 3").await;
    app.reports("unread", 2).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_removed_connectors_come_back_after_a_later_toast() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = FeedSite::start().await;
    for name in ["crow", "rook", "wren"] {
        app.run(&["add", "feed", name, &format!("url={}?{name}", site.feed_url())]).await.ok();
    }
    let window = app.launch().await;
    window.click("Plugins").await;
    for name in ["crow", "rook"] {
        window.click(name).await;
        window.click("Remove").await;
        window.shows(&format!("Removed {name}.")).await;
    }
    window.click("Sync all").await;
    window.shows("Everything is up to date.").await;

    let names = "[...document.querySelectorAll('.connector strong')].map((one) => one.innerText)";
    window.click("Undo").await;
    window.has(names, ["rook", "wren"]).await;
    desktop.press("ctrl+z").await;
    window.has(names, ["crow", "rook", "wren"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_preference_is_undone_by_itself() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let saved = async |app: &App<'_>| {
        let preferences = app.call(GetPreferences {}).await.unwrap();
        (preferences.retention_days, preferences.hide_text)
    };
    window.click("General").await;
    window.choose("Keep messages for", "30 days").await;
    window.shows("Messages beyond 30 days").await;
    window.click("Hide message text").await;
    window.shows("Turned on “Hide message text”.").await;

    window.click("Undo").await;
    window.shows("Undone: Turned on").await;
    assert_eq!(saved(&app).await, (30, false));
    window.click("Undo").await;
    window.shows("Undone: Messages beyond").await;
    assert_eq!(saved(&app).await, (180, false));
}
