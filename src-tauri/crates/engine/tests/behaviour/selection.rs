//! A change to rows touches exactly what the user saw selected.

use chrono::TimeDelta;
use perch_ports::Clock;
use serde_json::{Value, json};

use crate::rig::{Rig, pass};

fn inbox() -> Value {
    json!({"place": "inbox", "threads": true})
}

async fn newest(rig: &Rig) -> Value {
    rig.ask("overview", json!({})).await["newestMessage"].clone()
}

async fn change_row(rig: &Rig, id: i64, change: Value) {
    let rows = json!({"filter": inbox(), "ids": [id], "upTo": newest(rig).await});
    rig.ask("changeMessages", json!({"selection": {"rows": rows}, "change": change})).await;
}

async fn reply(rig: &Rig, title: &str) {
    rig.receive(title, json!({"threadId": "t"})).await;
}

fn snooze(rig: &Rig, hours: i64) -> Value {
    json!({"snooze": rig.clock.now() + TimeDelta::hours(hours)})
}

#[tokio::test(start_paused = true)]
async fn all_but_one_leaves_that_one_and_what_arrived_since() {
    let rig = Rig::new().await;
    reply(&rig, "asked").await;
    (2..=283).for_each(|number| rig.offer(&format!("story {number}"), json!({})));
    rig.sync(1).await;
    let rows = json!({"filter": inbox(), "ids": null, "except": [7], "upTo": newest(&rig).await});
    rig.receive("late", json!({})).await;
    reply(&rig, "answered").await;
    let archiving = json!({"selection": {"rows": rows}, "change": "archive"});
    assert_eq!(rig.ask("changeMessages", archiving).await.as_array().unwrap().len(), 281);
    let left = rig.listed(json!({"place": "inbox"})).await;
    assert_eq!(left, ["answered", "late", "story 7", "asked"]);
}

#[tokio::test(start_paused = true)]
async fn a_snoozed_reply_wakes_without_its_archived_thread() {
    let rig = Rig::new().await;
    for title in ["1", "2", "3", "4"] {
        reply(&rig, title).await;
    }
    change_row(&rig, 4, json!("archive")).await;
    reply(&rig, "5").await;
    change_row(&rig, 5, snooze(&rig, 1)).await;
    pass(3600).await;
    assert_eq!(rig.listed(json!({"place": "inbox"})).await, ["5"]);
    assert_eq!(rig.desktop.titles()[5..], ["5"]);
}

#[tokio::test(start_paused = true)]
async fn a_snooze_survives_a_reply_and_wakes_as_one_item() {
    let rig = Rig::new().await;
    reply(&rig, "1").await;
    reply(&rig, "2").await;
    change_row(&rig, 2, snooze(&rig, 1)).await;
    reply(&rig, "3").await;
    change_row(&rig, 3, json!("archive")).await;
    assert_eq!(rig.listed(json!({"place": "snoozed"})).await.len(), 2);
    pass(3600).await;
    assert_eq!(rig.listed(json!({"place": "inbox"})).await, ["2", "1"]);
    assert_eq!(rig.listed(json!({"unread": true})).await, ["2"]);
    assert_eq!(rig.desktop.titles()[3..], ["2"]);
}

#[tokio::test(start_paused = true)]
async fn a_star_shows_on_a_later_reply_and_comes_off_there() {
    let rig = Rig::new().await;
    reply(&rig, "1").await;
    change_row(&rig, 1, json!("star")).await;
    reply(&rig, "2").await;
    let row = &rig.ask("messages", json!({"filter": inbox(), "limit": 9})).await["items"][0];
    assert_eq!((&row["title"], &row["threadStarred"]), (&json!("2"), &json!(true)));
    change_row(&rig, 2, json!("unstar")).await;
    assert_eq!(rig.listed(json!({"starred": true})).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn snoozed_messages_are_paged_in_the_order_of_waking() {
    let rig = Rig::new().await;
    for (id, title, hours) in [(1, "second", 2), (2, "first", 1), (3, "third", 3)] {
        rig.receive(title, json!({})).await;
        change_row(&rig, id, snooze(&rig, hours)).await;
    }
    let mut after = Value::Null;
    for title in ["first", "second", "third"] {
        let call = json!({"filter": {"place": "snoozed"}, "limit": 1, "after": after});
        let page = rig.ask("messages", call).await;
        assert_eq!(page["items"][0]["title"], title);
        after = page["next"].clone();
    }
    assert_eq!(after, Value::Null);
}
