//! Reading what arrived.

use crate::follow_news;
use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn a_new_messages_click_opens_it_as_plain_text() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    app.launch_hidden();
    desktop.tray.shows(&["1 connector working"]).await;

    site.publish_html("Kestrels are back", "<p>Write &lt;b&gt;bold&lt;/b&gt; &amp; be seen.</p>");
    assert!(app.sync("news").await);
    let notification = desktop.notifications.titled("Kestrels are back").await;
    assert!(notification.body.contains("&lt;b&gt;bold&lt;/b&gt; &amp;"), "{notification:?}");
    desktop.click_notification().await;

    desktop.focuses("Inbox – Perch").await;
    let window = app.window().await;
    let text = "document.querySelector('.reader-text')?.innerText.trim()";
    window.has(text, "Write <b>bold</b> & be seen.").await;
    app.reports("unread", 0).await;
    window.click("Open in browser").await;
    assert_eq!(desktop.opened_link().await, format!("{}/posts/2", site.url()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_inbox_draws_only_what_is_visible_and_is_worked_through_by_keyboard() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    (1..=500).for_each(|number| site.publish(&format!("Story {number}")));
    site.publish("Señor Heron");
    assert!(app.sync("news").await);
    let window = app.launch().await;
    window.click("Inbox").await;
    desktop.focuses("Inbox – Perch").await;
    window.shows("501 unread messages").await;
    window.has("document.querySelectorAll('[role=option]').length < 40", true).await;

    desktop.press("j").await;
    app.reports("unread", 500).await;
    window.has("document.querySelectorAll('[aria-label=\"Mark as unread\"]').length", 1).await;
    desktop.press("u").await;
    app.reports("unread", 501).await;

    desktop.press("shift+a").await;
    window.shows("Marked 501 messages as read.").await;
    desktop.press("ctrl+z").await;
    app.reports("unread", 501).await;

    let scroll_to_end = "(document.querySelector('[role=listbox]').scrollBy(0, 1e6),
        document.body.innerText.includes('An old story'))";
    window.has(scroll_to_end, true).await;
    window.has("document.querySelectorAll('[role=option]').length < 40", true).await;

    desktop.press("slash").await;
    desktop.type_text("senor").await;
    window.lists(&["Señor Heron"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn messages_are_triaged_by_keyboard_and_each_step_can_be_undone() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    for title in ["Crow", "Bittern", "Avocet"] {
        site.publish(title);
        assert!(app.sync("news").await);
    }
    let window = app.launch().await;
    window.click("Inbox").await;
    desktop.focuses("Inbox – Perch").await;
    let all = ["Avocet", "Bittern", "Crow", "An old story"];
    window.lists(&all).await;

    // Archiving moves on to the next message, and undo comes back.
    desktop.press("j").await;
    window.reads("Avocet").await;
    desktop.press("e").await;
    window.lists(&all[1..]).await;
    window.reads("Bittern").await;
    window.shows("Archived 1 message.").await;
    desktop.press("z").await;
    window.lists(&all).await;
    window.reads("Avocet").await;

    desktop.press("s").await;
    window.shows("Starred 1 message.").await;
    desktop.press("c").await;
    window.shows("Never notifies").await;
    desktop.press("Down").await;
    desktop.press("Return").await;
    window.shows("Classified 1 message as work.").await;
    desktop.press("b").await;
    window.shows("In an hour").await;
    desktop.press("Return").await;
    window.lists(&all[1..]).await;
    window.reads("Bittern").await;

    // Selecting reads nothing, so undo leaves Crow unread.
    desktop.press("shift+j").await;
    window.shows("2 selected").await;
    desktop.press("e").await;
    window.lists(&["An old story"]).await;
    window.shows("Archived 2 messages.").await;
    app.reports("unread", 0).await;
    desktop.press("z").await;
    window.lists(&all[1..]).await;
    app.reports("unread", 1).await;

    desktop.press("question").await;
    window.shows("Keyboard shortcuts").await;
    desktop.press("Escape").await;
    window.stops_showing("Keyboard shortcuts").await;
    for section in ["Snoozed", "Starred"] {
        window.click(section).await;
        desktop.focuses(&format!("{section} – Perch")).await;
        window.lists(&["Avocet"]).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn search_takes_any_text_and_finds_what_was_archived() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    site.publish("Café des Hérons");
    site.publish("Цапля вернулась");
    assert!(app.sync("news").await);
    let window = app.launch().await;
    window.click("Inbox").await;
    window.click("Café des Hérons").await;
    window.click("Mark as unread").await;
    window.shows("Marked 1 message as unread.").await;
    desktop.press("e").await;
    window.lists(&["Цапля вернулась", "An old story"]).await;

    window.fill("search", "CAFE herons").await;
    window.lists(&["Café des Hérons"]).await;
    window.has("document.querySelector('.message .tag')?.innerText", "Archived").await;
    window.fill("search", "цапля").await;
    window.lists(&["Цапля вернулась"]).await;
    window.fill("search", "\"NEAR( * OR -").await;
    window.shows("No matches").await;
    desktop.press("Escape").await;
    window.lists(&["Цапля вернулась", "An old story"]).await;
}
