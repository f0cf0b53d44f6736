//! The window stays as the user left it.

use crate::follow_news;
use crate::harness::{App, Desktop, Window};
use crate::triage::{open_inbox, publish, stories};

/// The title of the row at the cursor, and how far it is from the top of the window.
const CURSOR: &str =
    "[...document.querySelectorAll('.message[aria-current=true]')].flatMap((row) =>
    [row.querySelector('.message-title').innerText, Math.round(row.getBoundingClientRect().top)])";

async fn read_row_54(window: &Window) {
    window.shows("Story 150").await;
    window.evaluate("document.querySelector('.messages').scrollTo(0, 50 * 76)").await;
    window.click("Story 97").await;
    window.reads("Story 97").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_list_keeps_its_place_through_arrivals_a_search_and_another_page() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = stories(&app, 150).await;
    let window = open_inbox(&desktop, &mut app).await;
    read_row_54(&window).await;
    let place = window.evaluate(&format!("return {CURSOR}")).await;
    assert_eq!(place[0], "Story 97");

    publish(&app, &site, (1..=50).map(|number| format!("Arrival {number}"))).await;
    let position = "document.querySelector('.message[aria-current=true]')?.ariaPosInSet";
    window.has(position, "104").await;
    window.has(CURSOR, place.clone()).await;

    window.fill("search", "arrival 50").await;
    window.click("Arrival 50").await;
    window.reads("Arrival 50").await;
    desktop.press("slash").await;
    desktop.press("Escape").await;
    window.reads("Story 97").await;
    window.has(CURSOR, place.clone()).await;

    window.click("Rules").await;
    window.shows("No rules yet").await;
    window.click("Inbox").await;
    window.reads("Story 97").await;
    window.has(CURSOR, place).await;
    desktop.press("j").await;
    window.reads("Story 96").await;

    // Coming back must not read again what was marked as unread.
    window.click("Mark as unread").await;
    app.reports("unread", 198).await;
    window.click("Rules").await;
    window.click("Inbox").await;
    window.shows("198 unread messages").await;
    desktop.press("j").await;
    window.reads("Story 95").await;
    app.reports("unread", 197).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_view_the_open_message_and_the_zoom_are_there_after_a_restart() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let _site = stories(&app, 150).await;
    let window = open_inbox(&desktop, &mut app).await;
    window.click_source("news").await;
    window.has("location.hash", "#/inbox?connector=news").await;
    window.has("document.querySelector('[role=treeitem]').ariaSelected", "true").await;
    window.has("document.querySelector('.messages').ariaBusy", "false").await;
    read_row_54(&window).await;
    desktop.press("ctrl+plus").await;
    window.has("Math.round(1040 / innerWidth * 100)", 110).await;
    app.quit().await;

    let window = app.launch().await;
    window.reads("Story 97").await;
    window.has("location.hash.split('&')[0]", "#/inbox?connector=news").await;
    window.has(&format!("{CURSOR}[1] < innerHeight"), true).await;
    window.has("Math.round(1040 / innerWidth * 100)", 110).await;
    desktop.focuses("Inbox – Perch").await;
    desktop.press("ctrl+0").await;
    window.has("innerWidth", 1040).await;

    window.click("Today").await;
    desktop.focuses("Today – Perch").await;
    desktop.close_window().await;
    app.launch_again().await;
    desktop.focuses("Today – Perch").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn space_scrolls_the_open_article_and_its_bar_fits_a_small_window() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    site.publish_html("A long read", &"<p>The heron stood still.</p>".repeat(200));
    assert!(app.sync("news").await);
    let window = open_inbox(&desktop, &mut app).await;
    desktop.resize_window(720, 480).await;
    window.has("innerWidth", 720).await;
    window.click("A long read").await;
    window.reads("A long read").await;

    let scrolled = "document.querySelector('.reader-scroll')?.scrollTop";
    desktop.press("space").await;
    window.has(&format!("{scrolled} > 200"), true).await;
    desktop.press("shift+space").await;
    window.has(scrolled, 0).await;

    let overflowing = "[...document.querySelectorAll('.reader-bar .button')].filter((one) =>
        one.scrollWidth > one.clientWidth || one.getBoundingClientRect().right > innerWidth).length";
    window.has(overflowing, 0).await;
    window.click("Open in browser").await;
    assert_eq!(desktop.opened_link().await, format!("{}/posts/2", site.url()));
}
