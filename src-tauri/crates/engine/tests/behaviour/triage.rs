//! Marks, places, threads, retention, and read marks shared with a service.

use chrono::TimeDelta;
use perch_connector::Item;
use perch_ports::Clock;
use serde_json::{Value, json};

use crate::rig::{Rig, item, pass};

async fn change(rig: &Rig, ids: &[i64], change: Value) -> Value {
    rig.ask("changeMessages", json!({"selection": {"messages": ids}, "change": change})).await
}

#[tokio::test(start_paused = true)]
async fn a_bulk_change_moves_and_counts_and_can_be_undone() {
    let rig = Rig::new().await;
    rig.receive("a", json!({"channel": "one", "classification": "work"})).await;
    rig.receive("b", json!({"channel": "two"})).await;
    rig.receive("c", json!({"channel": "two"})).await;
    change(&rig, &[2], json!("star")).await;
    let (before, facets) = (rig.messages().await, rig.ask("facets", json!({})).await);
    let channel = |name, unread| json!({"connector": "work", "channel": name, "unread": unread});
    let expected = json!({"channels": [channel("one", 1), channel("two", 2)], "classifications": [["work", 1]], "important": 0, "starred": 1, "snoozed": 0});
    assert_eq!(facets, expected);

    let marks = rig
        .ask(
            "changeMessages",
            json!({"selection": {"matching": {"channel": "two"}}, "change": "archive"}),
        )
        .await;
    assert_eq!(rig.listed(json!({"place": "inbox"})).await, ["a"]);
    assert_eq!(rig.listed(json!({"place": "archive", "starred": true})).await, ["b"]);
    assert_eq!(rig.status().await.unread, 1);
    rig.ask("restoreMarks", json!({"marks": marks})).await;
    assert_eq!((rig.messages().await, rig.ask("facets", json!({})).await), (before, facets));
}

#[tokio::test(start_paused = true)]
async fn a_thread_is_listed_once_and_changed_as_a_whole() {
    let rig = Rig::new().await;
    for (title, thread) in [("t1", json!("t")), ("alone", json!(null)), ("t2", json!("t"))] {
        rig.receive(title, json!({"threadId": thread})).await;
    }
    assert_eq!(rig.listed(json!({"threads": true})).await, ["t2", "alone"]);
    assert_eq!(rig.listed(json!({"threadOf": 1})).await, ["t2", "t1"]);
    change(&rig, &[3], json!("read")).await;
    assert_eq!(rig.listed(json!({"threads": true, "unread": true})).await, ["alone", "t1"]);
    let latest = &rig.ask("messages", json!({"filter": {}, "limit": 1})).await["items"][0];
    assert_eq!((&latest["threadSize"], &latest["threadUnread"]), (&json!(2), &json!(1)));

    rig.ask("changeMessages", json!({"selection": {"threads": [3]}, "change": "archive"})).await;
    assert_eq!(rig.listed(json!({"place": "inbox"})).await, ["alone"]);
}

#[tokio::test(start_paused = true)]
async fn a_snoozed_message_comes_back_on_top_after_a_restart() {
    let mut rig = Rig::new().await;
    rig.receive("later", json!({})).await;
    rig.receive("other", json!({})).await;
    change(&rig, &[1], json!({"snooze": rig.clock.now() + TimeDelta::hours(1)})).await;
    rig.restart().await;
    pass(3599).await;
    assert_eq!(
        (rig.listed(json!({"place": "inbox"})).await.len(), rig.status().await.unread),
        (1, 1)
    );
    pass(1).await;
    assert_eq!(rig.listed(json!({"place": "inbox", "unread": true})).await, ["later", "other"]);
    assert_eq!(rig.desktop.titles(), ["later", "other", "later"]);
}

#[tokio::test(start_paused = true)]
async fn a_search_with_many_matches_is_paged_in_order() {
    let rig = Rig::new().await;
    (0..2500).for_each(|n| rig.service.publish(&format!("common {n}")));
    rig.service.publish("other");
    rig.sync(1).await;
    assert_eq!(rig.listed(json!({"search": "common"})).await[..2], ["common 2499", "common 2498"]);
    assert_eq!(rig.listed(json!({"search": "7 common"})).await, ["common 7"]);
}

#[tokio::test(start_paused = true)]
async fn retention_keeps_stars_and_keys_and_goes_by_arrival() {
    let rig = Rig::new().await;
    rig.service.state().overlap = 100;
    rig.receive("starred", json!({})).await;
    rig.receive("old", json!({})).await;
    change(&rig, &[1], json!("star")).await;
    rig.clock.jump(TimeDelta::days(179));
    rig.receive("dated long ago", json!({"timestamp": "2001-01-01T00:00:00Z"})).await;
    pass(3600).await;
    assert_eq!(rig.sources().await.len(), 3);

    rig.clock.jump(TimeDelta::days(2));
    pass(3700).await;
    assert_eq!(rig.sources().await, ["starred", "dated long ago"]);
    assert_eq!(rig.events("message.received").await.len(), 1);
    assert_eq!(rig.listed(json!({"search": "old"})).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn retention_by_count_drops_the_oldest_and_history_is_bounded() {
    let rig = Rig::new().await;
    rig.prefer(json!({"retentionCount": 3})).await;
    (1..=9).for_each(|n| rig.service.publish(&n.to_string()));
    pass(2 * 3600).await;
    assert_eq!((rig.sources().await.concat(), rig.status().await.unread), ("789".to_owned(), 3));
    rig.service.go_down();
    rig.sync(210).await;
    let detail = rig.ask("connector", json!({"name": "work"})).await;
    assert_eq!(
        [&detail["polls"], &detail["log"]].map(|list| list.as_array().unwrap().len()),
        [60, 200]
    );
}

#[tokio::test(start_paused = true)]
async fn read_marks_go_both_ways_and_an_undo_goes_nowhere() {
    let mut rig = Rig::new().await;
    rig.service
        .state()
        .items
        .extend(["here", "there", "undone"].map(|source| Item { mirrored: true, ..item(source) }));
    rig.sync(1).await;
    let marks = change(&rig, &[3], json!("read")).await;
    rig.ask("restoreMarks", json!({"marks": marks})).await;

    rig.service.go_down();
    change(&rig, &[1], json!("archive")).await;
    pass(100).await;
    rig.service.heal();
    rig.restart().await;
    assert_eq!(rig.service.state().read, ["here"]);

    rig.service.state().read.push("there".into());
    rig.sync(1).await;
    assert_eq!(rig.listed(json!({"unread": true})).await, ["undone"]);
    change(&rig, &[2], json!("unread")).await;
    rig.sync(1).await;
    assert_eq!(rig.listed(json!({"unread": true})).await, ["undone", "there"]);
}

#[tokio::test(start_paused = true)]
async fn read_marks_go_out_as_soon_as_a_rejected_token_works_again() {
    let rig = Rig::new().await;
    rig.service.state().items.push(Item { mirrored: true, ..item("mail") });
    rig.sync(1).await;
    rig.service.fail(perch_connector::Failure::auth("token", "Revoked."));
    rig.sync(1).await;
    change(&rig, &[1], json!("read")).await;
    pass(1000).await;
    assert_eq!(rig.service.state().read, [""; 0]);

    rig.service.heal();
    rig.sync(1).await;
    pass(1).await;
    assert_eq!(rig.service.state().read, ["mail"]);
}

#[tokio::test(start_paused = true)]
async fn a_read_mark_that_was_on_its_way_as_the_token_recovered_is_sent_again_at_once() {
    let rig = Rig::new().await;
    rig.service.state().items.push(Item { mirrored: true, ..item("mail") });
    rig.sync(1).await;
    rig.service.state().refusal_delay = std::time::Duration::from_secs(15);
    rig.service.fail(perch_connector::Failure::auth("token", "Revoked."));
    change(&rig, &[1], json!("read")).await;
    pass(10).await;
    rig.sync(1).await;
    rig.service.heal();
    rig.sync(1).await;
    assert_eq!(rig.service.state().read, [""; 0]);

    pass(15).await;
    assert_eq!(rig.service.state().read, ["mail"]);
}

#[tokio::test(start_paused = true)]
async fn search_finds_attachments_recipients_and_the_start_of_a_reference() {
    let rig = Rig::new().await;
    let attachments = json!([{"name": "Mängel-2030.pdf", "mimeType": "application/pdf"}]);
    let metadata = json!({"to": ["ada@example.org"], "cc": ["bob@example.net"], "folder": "Old"});
    let mail = json!({"channel": "email", "attachments": attachments, "metadata": metadata});
    rig.receive("INV-20931", mail).await;
    rig.receive("INV-10931 of 2 pages", json!({})).await;
    for typed in ["mangel", "2030.pdf", "ada@example.org", "bob", "inv-2"] {
        assert_eq!(rig.listed(json!({"search": typed})).await, ["INV-20931"], "{typed}");
    }
    for typed in ["application", "old", "in", "2-p"] {
        assert_eq!(rig.listed(json!({"search": typed})).await, [""; 0], "{typed}");
    }
}
