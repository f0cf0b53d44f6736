//! Groups, and changes to many connectors. The test clock starts at 12:00 on a Tuesday.

use perch_engine::api::{Noise, State};
use serde_json::{Value, json};

use crate::rig::{Rig, pass};

const HOUR: u64 = 3600;

async fn change(rig: &Rig, names: &[&str], change: Value) -> Value {
    rig.ask("changeConnectors", json!({"names": names, "change": change})).await
}

async fn handle(rig: &Rig, group: &str, handling: Value) {
    rig.ask("setHandling", json!({"of": {"group": group}, "handling": handling})).await;
}

/// `work` is in Work/Clients and `home` in no group. Both read the one model service.
async fn two() -> Rig {
    let rig = Rig::empty().await;
    for name in ["work", "home"] {
        rig.add(name, json!({"interval": 86400})).await;
    }
    change(&rig, &["work"], json!({"move": " Work / Clients "})).await;
    rig
}

async fn paths(rig: &Rig) -> Vec<String> {
    let overview = rig.engine.call(perch_engine::api::GetOverview {}).await.unwrap();
    overview.groups.into_iter().map(|group| format!("{} {}", group.path, group.unread)).collect()
}

/// The connectors that notifications have named.
fn told(rig: &Rig) -> Vec<String> {
    let all =
        rig.desktop.shown().into_iter().map(|shown| format!("{} {}", shown.title, shown.body));
    let named =
        |text: String| ["home", "work"].into_iter().filter(|name| text.contains(name)).collect();
    all.map(named).collect()
}

#[tokio::test(start_paused = true)]
async fn a_group_counts_and_lists_the_groups_within_it_and_no_namesake() {
    let rig = two().await;
    rig.add("third", json!({})).await;
    change(&rig, &["third"], json!({"move": r"Work\/Play"})).await;
    change(&rig, &["home"], json!({"move": "Work"})).await;
    rig.receive("a", json!({})).await;
    assert_eq!(paths(&rig).await, ["Work 2", "Work/Clients 1", r"Work\/Play 1"]);
    assert_eq!(rig.listed(json!({"group": "Work"})).await.len(), 2);
    assert_eq!(rig.listed(json!({"group": "Work/Clients/"})).await.len(), 1);
    let misspelt = rig.engine.dispatch("messages", json!({"filter": {"group": "Wor"}, "limit": 9}));
    assert!(misspelt.await.unwrap_err().message.contains("no group \"Wor\""));
}

#[tokio::test(start_paused = true)]
async fn a_group_does_not_list_the_messages_of_a_removed_connector() {
    let rig = two().await;
    change(&rig, &["home"], json!({"move": "Work"})).await;
    rig.receive("a", json!({})).await;
    rig.ask("removeConnector", json!({"name": "home", "undoable": true})).await;
    assert_eq!(rig.listed(json!({"group": "Work"})).await, ["a"]);
}

#[tokio::test(start_paused = true)]
async fn a_connector_follows_its_nearest_group_unless_it_has_its_own() {
    let rig = two().await;
    handle(&rig, "Work", json!({"noise": "mute", "classification": "work"})).await;
    rig.receive("muted", json!({})).await;
    handle(&rig, "Work/Clients", json!({"noise": "count"})).await;
    rig.receive("counted", json!({"classification": "automated"})).await;
    assert_eq!(told(&rig), ["home", "home"]);
    change(&rig, &["work"], json!({"noise": "notify"})).await;
    rig.receive("told", json!({})).await;
    assert!(told(&rig)[2..].concat().contains("work"));
    assert_eq!(rig.listed(json!({"connector": "work", "unread": true})).await, ["told", "counted"]);
    assert_eq!(rig.listed(json!({"classification": "work"})).await, ["told", "muted"]);
    change(&rig, &["work"], json!({"noise": null})).await;
    assert_eq!(rig.status().await.noise, Noise::Count);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_day_holds_its_group_alone_until_midnight_and_across_a_restart() {
    let mut rig = two().await;
    handle(&rig, "Work", json!({"quiet": {"days": ["tue"]}})).await;
    for priority in ["normal", "high", "urgent"] {
        rig.receive(priority, json!({"priority": priority})).await;
    }
    assert_eq!(told(&rig), ["home", "home", "home"]);
    assert_eq!(rig.status().await.unread, 3);
    rig.restart().await;
    pass(12 * HOUR - 190).await;
    assert_eq!(told(&rig).len(), 3);
    pass(20).await;
    assert_eq!(told(&rig)[3..], ["work", "work", "work"]);
    assert_eq!(rig.desktop.titles()[3], "urgent");
    pass(HOUR).await;
    assert_eq!(told(&rig).len(), 6);
}

#[tokio::test(start_paused = true)]
async fn quiet_times_hold_an_alert_let_urgent_through_if_asked_and_end_with_a_move() {
    let rig = two().await;
    rig.ask("removeConnectors", json!({"names": ["home"]})).await;
    rig.prefer(json!({"urgentPassesQuietHours": true})).await;
    handle(&rig, "Work", json!({"quiet": {"hours": {"from": "11:00", "to": "18:00"}}})).await;
    rig.receive("urgent", json!({"priority": "urgent"})).await;
    rig.receive("normal", json!({})).await;
    rig.service.go_down();
    rig.sync(3).await;
    pass(60).await;
    assert_eq!(rig.desktop.titles(), ["urgent"]);
    change(&rig, &["work"], json!({"move": null})).await;
    pass(1).await;
    assert_eq!(rig.desktop.titles(), ["urgent", "Sync Error", "normal"]);
}

#[tokio::test(start_paused = true)]
async fn each_change_to_many_is_undone_by_itself() {
    let rig = two().await;
    let both = ["work", "home"];
    change(&rig, &["home"], json!({"pause": true})).await;
    let moved = change(&rig, &both, json!({"move": "Other"})).await;
    let paused = change(&rig, &both, json!({"pause": true})).await;
    let muted = change(&rig, &both, json!({"noise": "mute"})).await;
    assert_eq!(rig.status().await.state, State::Disconnected);

    rig.ask("restoreConnectorMarks", json!({"marks": paused})).await;
    assert_eq!(rig.status().await.state, State::Connected);
    assert!(rig.status_of("home").await.paused);
    assert_eq!(paths(&rig).await, ["Other 0"]);
    rig.ask("restoreConnectorMarks", json!({"marks": moved})).await;
    rig.ask("restoreConnectorMarks", json!({"marks": muted})).await;
    assert_eq!(paths(&rig).await, ["Work 0", "Work/Clients 0"]);
    assert_eq!(rig.status().await.own.noise, None);
}

#[tokio::test(start_paused = true)]
async fn many_are_removed_and_restored_all_or_none() {
    let rig = two().await;
    rig.receive("a", json!({})).await;
    let refused = rig.engine.dispatch("removeConnectors", json!({"names": ["home", "wrk"]}));
    assert!(refused.await.unwrap_err().message.contains("wrk"));
    let ids = rig.ask("removeConnectors", json!({"names": ["work", "home", "work"]})).await;
    assert_eq!((rig.messages().await.len(), paths(&rig).await.len()), (0, 0));
    rig.ask("restoreConnectors", json!({"ids": ids})).await;
    pass(60).await;
    assert_eq!((rig.messages().await.len(), rig.status().await.state), (2, State::Connected));
}

#[tokio::test(start_paused = true)]
async fn a_renamed_group_keeps_its_settings_and_its_rules_even_from_the_backup() {
    let mut rig = two().await;
    handle(&rig, "Work/Clients", json!({"noise": "count"})).await;
    let rule = json!({"name": "Star", "when": {"group": "work"}, "then": [{"action": "star"}]});
    rig.ask("saveRule", json!({"rule": rule})).await;
    change(&rig, &["home"], json!({"move": "Home"})).await;
    let taken = rig.engine.dispatch("renameGroup", json!({"path": "Work", "name": "Home"}));
    assert!(taken.await.unwrap_err().message.contains("already"));
    assert_eq!(rig.ask("renameGroup", json!({"path": "Work", "name": "9/5"})).await, r"9\/5");

    rig.engine.stop().await;
    std::fs::remove_file(rig.folder.path().join("perch.db")).unwrap();
    rig.reopen().await;
    rig.receive("a", json!({})).await;
    let status = rig.status().await;
    assert_eq!((status.group.as_deref(), status.noise), (Some(r"9\/5/Clients"), Noise::Count));
    assert_eq!(rig.listed(json!({"starred": true})).await, ["a"]);
    assert_eq!(rig.listed(json!({"starred": true, "connector": "work"})).await, ["a"]);
}
