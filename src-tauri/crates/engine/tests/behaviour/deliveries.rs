//! What a rule owes: how it is retried, and what becomes of it when the rule changes.

use serde_json::{Value, json};

use crate::rig::{Rig, pass};

/// A rule whose command cannot be run, and that owes this many deliveries.
async fn owing(count: usize) -> (Rig, Value) {
    let rig = Rig::new().await;
    let then = json!([{"action": "mute"}, {"action": "command", "argv": ["no-such-program"]}]);
    let id = rig.ask("saveRule", json!({"rule": {"name": "Page", "then": then}})).await;
    (0..count).for_each(|n| rig.service.publish(&n.to_string()));
    rig.sync(1).await;
    (rig, id)
}

async fn deliveries(rig: &Rig) -> Vec<Value> {
    let firings = rig.ask("firings", json!({"limit": 1000})).await;
    firings.as_array().unwrap().iter().filter(|one| one["action"] == "command").cloned().collect()
}

async fn attempts(rig: &Rig) -> u64 {
    deliveries(rig).await.iter().map(|one| one["attempts"].as_u64().unwrap()).sum()
}

#[tokio::test(start_paused = true)]
async fn a_dead_receiver_has_one_backoff_and_one_alert() {
    let (rig, _) = owing(100).await;
    pass(35).await;
    // Four at once, and then one after 10 s and one after 20 more.
    assert_eq!(attempts(&rig).await, 6);
    assert_eq!(rig.desktop.titles(), ["Rule Error"]);
}

#[tokio::test(start_paused = true)]
async fn a_change_of_network_ends_a_receivers_backoff() {
    let (rig, _) = owing(100).await;
    pass(80).await;
    let before = attempts(&rig).await;
    rig.network.set_route(true);
    pass(1).await;
    assert_eq!(attempts(&rig).await, before + 4);
}

#[tokio::test(start_paused = true)]
async fn undoing_a_removal_brings_back_what_the_rule_owed() {
    let (rig, id) = owing(2).await;
    rig.ask("removeRule", json!({"id": id, "undoable": true})).await;
    // The backoff still holds, so only its end starts them, and both at once.
    pass(1).await;
    rig.ask("restoreRule", json!({"id": id})).await;
    assert_eq!(attempts(&rig).await, 4);
    assert!(deliveries(&rig).await.iter().all(|one| one["state"] == "failing"));

    rig.ask("removeRule", json!({"id": id, "undoable": true})).await;
    pass(20).await;
    let tried: u32 = rig
        .database()
        .query_row("SELECT sum(attempts) FROM firings", [], |row| row.get(0))
        .unwrap();
    assert_eq!(tried, 4, "a removed rule delivers nothing");
    rig.ask("restoreRule", json!({"id": id})).await;
    assert_eq!(attempts(&rig).await, 6);
    assert_eq!(rig.ask("rules", json!({})).await[0]["owed"], 2);
}

#[tokio::test(start_paused = true)]
async fn a_rule_shows_what_turning_it_off_would_give_up() {
    let (rig, id) = owing(7).await;
    assert_eq!(rig.ask("rules", json!({})).await[0]["owed"], 7);
    let promise =
        "UPDATE firings SET error = 'It is down. Perch keeps trying.' WHERE state = 'failing'";
    rig.database().execute(promise, []).unwrap();
    rig.ask("enableRule", json!({"id": id, "enabled": false})).await;
    assert_eq!(rig.ask("rules", json!({})).await[0]["owed"], 0);
    assert_eq!(deliveries(&rig).await.pop().unwrap()["error"], "It is down.");
}

#[tokio::test(start_paused = true)]
async fn a_stored_rule_that_cannot_be_used_is_shown_as_failing_and_stops_no_other() {
    for (damage, name) in [
        (r#"json_set(rule, '$.when.where', json('{"$[": 1}'))"#, "Odd"),
        ("json_set(rule, '$.then[0].action', 'teleport')", "Odd"),
    ] {
        let rig = Rig::new().await;
        for name in [name, "Sound"] {
            rig.ask("saveRule", json!({"rule": {"name": name, "then": [{"action": "star"}]}}))
                .await;
        }
        rig.database()
            .execute(&format!("UPDATE rules SET rule = {damage} WHERE id = 1"), [])
            .unwrap();
        let rules = rig.ask("rules", json!({})).await;
        assert_eq!(rules[0]["rule"]["name"], name);
        assert!(rules[0]["failing"].as_str().unwrap().contains("cannot be used"), "{rules}");
        rig.receive("a", json!({})).await;
        assert_eq!(rig.listed(json!({"starred": true})).await, ["a"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failing_rule_shows_in_the_tray_and_the_overview() {
    let (rig, id) = owing(1).await;
    assert_eq!(rig.ask("overview", json!({})).await["failingRules"], json!([id]));
    assert_eq!(rig.engine.tray().await.unwrap().summary, "1 failing · 1 unread");
}
