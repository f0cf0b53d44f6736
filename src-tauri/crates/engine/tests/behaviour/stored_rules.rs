//! The order of rules, and rules on what is stored already.

use serde_json::{Value, json};

use crate::rig::Rig;

async fn save(rig: &Rig, name: &str, when: Value, then: Value) -> Value {
    rig.ask("saveRule", json!({"rule": {"name": name, "when": when, "then": then}})).await
}

async fn previewed(rig: &Rig, when: Value) -> Vec<Value> {
    let found = rig.ask("previewStored", json!({"when": when})).await;
    found["messages"].as_array().unwrap().iter().map(|one| one["title"].clone()).collect()
}

async fn with_mail() -> Rig {
    let rig = Rig::new().await;
    for (title, address, name) in [
        ("own", "ada@a.test", "Ada"),
        ("alias", "ada@a.test", "A. L."),
        ("namesake", "ada@b.test", "Ada"),
    ] {
        let fields = json!({"sender": {"id": address, "name": name}, "metadata": {"of": title}});
        rig.receive(title, fields).await;
    }
    rig
}

#[tokio::test(start_paused = true)]
async fn a_preview_finds_old_mail_behind_many_newer_messages() {
    let rig = with_mail().await;
    (0..1100).for_each(|number| rig.offer(&format!("story {number}"), json!({})));
    rig.sync(1).await;
    assert_eq!(previewed(&rig, json!({"sender": "ada@a.test"})).await, ["alias", "own"]);
    assert_eq!(previewed(&rig, json!({"sender": "Ada", "text": "NAMES"})).await, ["namesake"]);
    let by_event = json!({"event": "model.*", "where": {"of": "alias"}});
    assert_eq!(previewed(&rig, by_event).await, ["alias"]);

    rig.database().execute("DELETE FROM events", []).unwrap();
    assert_eq!(previewed(&rig, json!({"sender": "Ada", "text": "own"})).await, ["own"]);
}

#[tokio::test(start_paused = true)]
async fn a_rule_changes_stored_messages_sends_nothing_and_can_be_undone() {
    let rig = with_mail().await;
    let then = json!([{"action": "markRead"}, {"action": "prioritize", "priority": "high"},
        {"action": "notify"}, {"action": "webhook", "url": "https://hooks.test/"}]);
    let id = save(&rig, "Ada", json!({"sender": "ada@a.test"}), then).await;
    let before = rig.messages().await;
    let applied = rig.ask("applyRule", json!({"id": id})).await;
    assert_eq!(applied["matched"], 2);
    assert_eq!(rig.listed(json!({"priority": "high", "unread": false})).await, ["alias", "own"]);
    assert_eq!(rig.ask("firings", json!({"limit": 9})).await, json!([]));
    assert_eq!(rig.desktop.titles().len(), 3);
    rig.ask("restoreMarks", json!({"marks": applied["marks"]})).await;
    assert_eq!(rig.messages().await, before);
}

#[tokio::test(start_paused = true)]
async fn rules_apply_in_the_order_that_they_were_given() {
    let rig = Rig::new().await;
    let classify = |class| json!([{"action": "classify", "classification": class}]);
    save(&rig, "work", json!({}), classify("work")).await;
    let second = save(&rig, "personal", json!({}), classify("personal")).await;
    rig.receive("before", json!({})).await;
    rig.ask("reorderRules", json!({"ids": [second]})).await;
    rig.receive("after", json!({})).await;
    assert_eq!(rig.listed(json!({"classification": "work"})).await, ["after"]);

    save(&rig, "new", json!({}), classify("spam")).await;
    let rules = rig.ask("rules", json!({})).await;
    let names: Vec<_> = rules.as_array().unwrap().iter().map(|one| &one["rule"]["name"]).collect();
    assert_eq!(names, ["personal", "work", "new"]);
}
