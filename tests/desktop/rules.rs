//! Building rules without JSON, and what they then do.

use perch_standins::{Fault, FeedSite, Response};
use perch_tests::eventually;

use crate::follow_news;
use crate::harness::{App, Desktop, Mailbox};
use crate::triage::open_inbox;

#[tokio::test(flavor = "multi_thread")]
async fn a_rule_built_from_a_message_fires_for_the_next_one_like_it() {
    let desktop = Desktop::start().await;
    let slack = FeedSite::start().await;
    let hook = slack.put("/services/hush-hush", Response::status(200));
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    site.publish("A kestrel hovers");
    assert!(app.sync("news").await);
    let window = app.launch().await;

    window.click("Inbox").await;
    window.click("A kestrel hovers").await;
    window.click("Create a rule").await;
    desktop.focuses("New rule – Rules – Perch").await;
    window.has("document.getElementsByName('when.connector')[0]?.value", "news").await;
    window.fill("when.connector", "nwes").await;
    window.shows("No connector has this name").await;
    desktop.picture("rule-doubt").await;
    window.fill("when.connector", "news").await;
    window.click("Add a condition").await;
    window.click("Text contains").await;
    window.fill("when.text", "kestrel").await;
    window.shows("This would match 1 of").await;
    window.click("Add an action").await;
    window.click("Star").await;
    window.click("Add an action").await;
    window.click("Send to a web address").await;
    window.click("Slack").await;
    window.click("Create rule").await;
    window.points_at("then[1].url").await;
    window.fill("then[1].url", &hook).await;
    window.click("Create rule").await;
    window.shows("Not used yet").await;
    assert!(desktop.keyring().contains(&hook) && !app.holds("hush-hush"));

    site.publish("A heron waits");
    site.publish("Another \"kestrel\"");
    assert!(app.sync("news").await);
    let post = eventually("the webhook", async || slack.requests().pop()).await.json();
    let text = post["blocks"][0]["text"]["text"].as_str().unwrap();
    assert!(text.starts_with("news: Another \"kestrel\"\n"), "{post}");
    window
        .has(
            "[...document.querySelectorAll('.firing .badge')].map((one) => one.textContent)",
            ["Done"; 2],
        )
        .await;
    window.click("Starred").await;
    window.lists(&["Another \"kestrel\""]).await;
    assert_eq!(slack.request_count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rule_errors_click_opens_the_rule_where_it_is_retried_removed_and_restored() {
    let desktop = Desktop::start().await;
    let pager = FeedSite::start().await;
    let hook = pager.put("/hook", Response::status(200));
    pager.fail(Fault::Status(503));
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let rule = serde_json::json!({"name": "Page me", "when": {},
        "then": [{"action": "mute"}, {"action": "webhook", "url": hook}]});
    app.run(&["rule", "add", &app.file("rule.json", rule.to_string())]).await.ok();
    let window = app.launch().await;

    site.publish("Smoke in the server room");
    assert!(app.sync("news").await);
    desktop.notifications.titled("Rule Error").await;
    desktop.click_notification().await;
    desktop.focuses("Page me – Rules – Perch").await;
    desktop.shows_notifications(0).await;
    window.shows("3 attempts").await;
    window.shows("1 failing").await;
    window.click("Use Page me").await;
    window.shows("Turning it off gives that up").await;
    desktop.picture("rule-turn-off").await;
    window.click("Keep it on").await;
    pager.heal();
    window.click("Retry").await;
    window.stops_showing("Failing").await;
    assert_eq!(pager.requests().pop().unwrap().answered, Some(200));

    let before = pager.request_count();
    window.click("Send a test").await;
    pager.received(before + 1).await;
    desktop.picture("rule-tried").await;

    window.click("Remove Page me").await;
    window.shows("No rules yet").await;
    window.click("Undo").await;
    window.click("Use Page me").await;
    window.has("document.querySelector('.rule .badge')?.textContent", "Off").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rule_from_a_mail_matches_its_address_and_can_be_applied_to_what_is_stored() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let mailbox = Mailbox::add_to(&mut app).await;
    mailbox.receive(&app, "W. at home <wren@example.org>", "Another name", "a").await;
    mailbox.receive(&app, "Wren <wren@elsewhere.test>", "A namesake", "b").await;
    mailbox.receive(&app, Mailbox::WREN, "Lunch", "c").await;
    let window = open_inbox(&desktop, &mut app).await;
    window.click("Lunch").await;
    window.click("Create a rule").await;

    window.holds("when.sender", "wren@example.org").await;
    window.shows("This would match 2 of the last 3 stored messages.").await;
    let matches =
        "[...document.querySelectorAll('.matching li > :first-child')].map((one) => one.innerText)";
    window.has(matches, ["Lunch", "Another name"]).await;
    window.click("Add an action").await;
    // A tooltip would cover the first choice.
    window.has("document.querySelector('[aria-expanded=true][aria-haspopup]').title", "").await;
    window.click("Star").await;
    window.click("Also apply to stored messages").await;
    desktop.picture("rule-from-mail").await;
    window.click("Create rule").await;
    window.shows("Messages from Wren changed 2 stored messages.").await;

    window.click("Starred").await;
    window.lists(&["Lunch", "Another name"]).await;
    window.click("Undo").await;
    window.shows("Nothing here").await;
    window.click("Rules").await;
    window.click("Messages from Wren").await;
    window.click("Apply to stored messages").await;
    window.click("Starred").await;
    window.lists(&["Lunch", "Another name"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rule_on_a_group_is_moved_by_keyboard_and_the_lower_rule_has_the_last_word() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    app.run(&["set", "news", "--group", "Work/Press"]).await.ok();
    for name in ["First", "Second"] {
        let rule = serde_json::json!({"name": name, "when": {},
            "then": [{"action": "classify", "classification": "personal"}]});
        app.run(&["rule", "add", &app.file("rule.json", rule.to_string())]).await.ok();
    }
    let window = app.launch().await;
    window.visit("/rules/new", "Create rule").await;
    window.fill("name", "At work").await;
    window.click("Add a condition").await;
    window.click("Group is").await;
    window.fill("when.group", "Wrok").await;
    window.shows("No group has this name").await;
    window.fill("when.group", "Work").await;
    window.shows("This would match 1 of").await;
    window.click("Add an action").await;
    window.click("Classify").await;
    window.click("Create rule").await;
    window.shows("in the group Work").await;
    let classified = async |title: &str| {
        site.publish(title);
        assert!(app.sync("news").await);
        let all = app.lines(&["messages", "--json"]).await;
        all.iter().find(|one| one["title"] == title).unwrap()["classification"].clone()
    };
    assert_eq!(classified("While it is last").await, "work");

    let names = "[...document.querySelectorAll('.rule strong')].map((one) => one.innerText)";
    window.click("Move At work up").await;
    window.has(names, ["First", "At work", "Second"]).await;
    desktop.press("Return").await;
    window.has(names, ["At work", "First", "Second"]).await;
    desktop.picture("rules-order").await;
    assert_eq!(classified("While it is first").await, "personal");
    desktop.press("z").await;
    window.has(names, ["First", "At work", "Second"]).await;
}
