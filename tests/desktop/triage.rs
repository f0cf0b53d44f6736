//! An action touches exactly what is selected, and says all that it did.

use perch_standins::FeedSite;
use serde_json::json;

use crate::follow_news;
use crate::harness::{App, Desktop, Mailbox, Window};

/// The connector `news` with "Story 1" to "Story `count`" unread, newest first.
pub async fn stories(app: &App<'_>, count: usize) -> FeedSite {
    let site = follow_news(app).await;
    publish(app, &site, (1..=count).map(|number| format!("Story {number}"))).await;
    site
}

pub async fn publish(app: &App<'_>, site: &FeedSite, titles: impl Iterator<Item = String>) {
    titles.for_each(|title| site.publish(&title));
    assert!(app.sync("news").await);
}

pub async fn open_inbox(desktop: &Desktop, app: &mut App<'_>) -> Window {
    let window = app.launch().await;
    window.click("Inbox").await;
    desktop.focuses("Inbox – Perch").await;
    window
}

/// Snoozes the open message until this many seconds from now.
async fn snooze_for(desktop: &Desktop, window: &Window, seconds: u32) {
    window.click("Snooze").await;
    window.click("Pick a time…").await;
    window.paste("day", "2020-01-01").await;
    window.shows("That time has passed.").await;
    let local = format!(
        "return new Date(Date.now() + {seconds}e3 - new Date().getTimezoneOffset() * 6e4).toISOString()"
    );
    let local = window.evaluate(&local).await;
    window.paste("day", &local.as_str().unwrap()[..10]).await;
    window.paste("time", &local.as_str().unwrap()[11..19]).await;
    window.stops_showing("That time has passed.").await;
    window.evaluate("document.querySelector('.prompt [type=submit]').focus()").await;
    desktop.press("Return").await;
    window.stops_showing("Snooze until").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn all_but_one_are_archived_and_what_arrives_after_selecting_is_not() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = stories(&app, 282).await;
    let window = open_inbox(&desktop, &mut app).await;
    window.shows("Story 282").await;

    desktop.press("ctrl+a").await;
    window.shows("All selected").await;
    window.click("Story 280").await;
    window.shows("All but 1 selected").await;
    publish(&app, &site, ["A late arrival".to_owned()].into_iter()).await;
    window.shows("All but 2 selected").await;
    desktop.picture("selected").await;
    desktop.press("e").await;

    window.shows("Archived 282 messages.").await;
    window.lists(&["A late arrival", "Story 280"]).await;
    desktop.press("z").await;
    app.reports("unread", 283).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_snoozed_reply_wakes_alone_at_the_chosen_time() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let mailbox = Mailbox::add_to(&mut app).await;
    for nth in 1..=4 {
        mailbox.receive(&app, Mailbox::WREN, &format!("Reply {nth}"), "plans").await;
    }
    let window = open_inbox(&desktop, &mut app).await;
    window.click("Reply 4").await;
    window.click("Archive (E)").await;
    window.shows("Archived 4 messages.").await;
    mailbox.receive(&app, Mailbox::WREN, "Reply 5", "plans").await;
    window.click("Reply 5").await;
    app.reports("unread", 0).await;

    snooze_for(&desktop, &window, 10).await;
    window.shows("Snoozed 1 message until").await;

    app.reports("unread", 1).await;
    window.lists(&["Reply 5"]).await;
    window.click("Archive").await;
    window.lists(&["Reply 4"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn stars_and_snoozes_survive_a_reply_and_snoozed_is_in_order_of_waking() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let mailbox = Mailbox::add_to(&mut app).await;
    mailbox.receive(&app, Mailbox::WREN, "Lunch", "lunch").await;
    mailbox.receive(&app, Mailbox::WREN, "Plans", "plans").await;
    let window = open_inbox(&desktop, &mut app).await;
    let stars = "document.querySelectorAll('.message [aria-label=Starred]').length";

    window.click("Plans").await;
    window.click("Star").await;
    mailbox.receive(&app, Mailbox::WREN, "Re: Plans", "plans").await;
    window.lists(&["Re: Plans", "Lunch"]).await;
    window.has(stars, 1).await;
    window.click("Re: Plans").await;
    window.reads("Re: Plans").await;
    window.click("Remove the star").await;
    window.has(stars, 0).await;

    snooze_for(&desktop, &window, 3 * 86_400).await;
    window.reads("Lunch").await;
    snooze_for(&desktop, &window, 3600).await;
    mailbox.receive(&app, Mailbox::WREN, "Re: Lunch", "lunch").await;
    window.click("Re: Lunch").await;
    window.click("Archive (E)").await;
    window.shows("Archived 1 message.").await;
    window.click("Snoozed").await;
    window.lists(&["Lunch", "Re: Plans"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn marking_an_archived_message_as_unread_says_that_it_moves() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let _site = follow_news(&app).await;
    let window = open_inbox(&desktop, &mut app).await;
    window.click("An old story").await;
    window.click("Archive (E)").await;
    window.shows("Nothing new").await;
    window.click("Archive").await;
    desktop.focuses("Archive – Perch").await;
    window.click("An old story").await;

    window.click("Mark as unread and move to the inbox").await;

    window.shows("Marked 1 message as unread, and moved it to the inbox.").await;
    app.reports("unread", 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_context_menu_acts_on_its_row_or_on_the_selection_that_the_row_is_in() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let _site = stories(&app, 4).await;
    let window = open_inbox(&desktop, &mut app).await;
    window.click("Story 4").await;
    app.reports("unread", 3).await;

    window.right_click("Story 2").await;
    window.click("Classify").await;
    window.click("Personal").await;
    window.shows("Classified 1 message as personal.").await;
    window
        .has("document.querySelector('.message:has(.tag) .message-title').innerText", "Story 2")
        .await;
    window.reads("Story 4").await;
    app.reports("unread", 3).await;

    desktop.press("shift+j").await;
    window.shows("2 selected").await;
    window.right_click("Story 3").await;
    window.click("Archive").await;
    window.shows("Archived 2 messages.").await;
    window.lists(&["Story 2", "Story 1", "An old story"]).await;

    desktop.press("j").await;
    window.reads("Story 2").await;
    desktop.press("shift+F10").await;
    window.click("Open in browser").await;
    assert!(desktop.opened_link().await.ends_with("/posts/3"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mail_is_found_by_its_attachment_its_recipient_and_the_start_of_a_reference() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let mailbox = Mailbox::add_to(&mut app).await;
    let head = "From: Wren <wren@example.org>\r\nTo: accounts@example.org\r\nContent-Type: multipart/mixed; boundary=b";
    let body = "--b\r\n\r\nPlease pay.\r\n--b\r\nContent-Type: application/pdf\r\n\
        Content-Disposition: attachment; filename=quarterly.pdf\r\n\r\nPDF\r\n--b--";
    mailbox.deliver(&app, head, "Invoice INV-20931", body).await;
    mailbox.receive(&app, Mailbox::WREN, "Lunch", "lunch").await;
    let window = open_inbox(&desktop, &mut app).await;

    for typed in ["quarterly", "accounts@example.org", "inv-2"] {
        window.fill("search", typed).await;
        window.lists(&["Invoice INV-20931"]).await;
        desktop.press("Escape").await;
        window.lists(&["Lunch", "Invoice INV-20931"]).await;
    }

    window.click("Invoice INV-20931").await;
    window.click("Details").await;
    let labels =
        "[...document.querySelectorAll('.metadata dt')].map((one) => one.innerText).sort()";
    let expected = ["Channel", "Folder", "From", "Message ID", "Size", "To", "Written"];
    window.has(labels, json!(expected)).await;
    desktop.picture("details").await;
}
