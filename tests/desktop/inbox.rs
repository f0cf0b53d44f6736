//! Reading what arrived.

use crate::follow_news;
use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn a_new_messages_click_opens_it_as_plain_text() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    app.launch_hidden();
    desktop.tray.shows(&["news", "Synced"]).await;

    site.publish_html("Kestrels are back", "<p>Write &lt;b&gt;bold&lt;/b&gt; &amp; be seen.</p>");
    assert!(app.sync("news").await);
    let notification = desktop.notifications.titled("Kestrels are back").await;
    assert!(notification.body.contains("&lt;b&gt;bold&lt;/b&gt; &amp;"), "{notification:?}");
    desktop.click_notification().await;

    desktop.focuses("Inbox – Perch").await;
    let window = app.window().await;
    let text = "document.querySelector('.reader-text')?.innerText";
    window.has(text, "Write <b>bold</b> & be seen.").await;
    app.reports("unread", 0).await;
    window.click("Open in browser").await;
    assert_eq!(desktop.opened_link().await, format!("{}/posts/2", site.url()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_inbox_is_worked_through_with_the_keyboard() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    (1..=500).for_each(|number| site.publish(&format!("Story {number}")));
    site.publish("Señor Heron");
    assert!(app.sync("news").await);
    let window = app.launch().await;
    desktop.focuses("Inbox – Perch").await;
    window.shows("501 unread messages").await;
    window.has("document.querySelectorAll('[role=option]').length < 40", true).await;

    desktop.press("j").await;
    app.reports("unread", 500).await;
    window.shows("Mark as unread").await;
    desktop.press("u").await;
    app.reports("unread", 501).await;

    desktop.press("shift+a").await;
    window.shows("Marked 501 messages as read.").await;
    desktop.press("ctrl+z").await;
    app.reports("unread", 501).await;

    let scroll_to_end = "(document.querySelector('[role=listbox]').scrollBy(0, 1e6),
        document.body.innerText.includes('An old story'))";
    window.has(scroll_to_end, true).await;

    desktop.press("slash").await;
    desktop.type_text("senor").await;
    let titles = "[...document.querySelectorAll('.message-title')].map((row) => row.innerText)";
    window.has(titles, ["Señor Heron"]).await;
}
