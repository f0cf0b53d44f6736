//! A data folder of each released format opens whole.
//!
//! `N.sql` is a dump of what `furnish` left in format N. For a new format, run this with
//! `PERCH_KEEP_FORMAT=FILE`, and save `sqlite3 FILE .dump` with its `user_version` as the next one.

use chrono::TimeDelta;
use perch_connector::runs::Outcome;
use perch_engine::api::*;
use perch_ports::{Clock, NotifyError};
use serde_json::json;

use crate::rig::{Rig, pass};

const FORMATS: [&str; 5] = [
    include_str!("1.sql"),
    include_str!("2.sql"),
    include_str!("3.sql"),
    include_str!("4.sql"),
    include_str!("5.sql"),
];

/// Something in every table, and work left undone.
async fn furnish(rig: &Rig) {
    rig.add("work", json!({"token": "a0long0token", "interval": 77})).await;
    rig.prefer(json!({"retentionDays": 99})).await;
    rig.ask("changeConnectors", json!({"names": ["work"], "change": {"move": "Work/Clients"}}))
        .await;
    let handling = json!({"classification": "work"});
    rig.ask("setHandling", json!({"of": {"group": "Work"}, "handling": handling})).await;
    let then = json!([{"action": "star"}, {"action": "webhook", "url": "https://hooks.test/", "secretEnv": "NOT_SET"}]);
    rig.ask("saveRule", json!({"rule": {"name": "Star", "when": {"text": "crème"}, "then": then}}))
        .await;
    let attachments = json!([{"name": "a.txt", "mimeType": "text/plain", "content": "aGk="}]);
    rig.receive(
        "Crème",
        json!({"threadId": "t", "sender": {"name": "Ada"}, "attachments": attachments}),
    )
    .await;
    rig.receive("Snoozed", json!({"rich": {"format": "markdown", "text": "*Soon*"}})).await;
    let snooze = json!({"snooze": rig.clock.now() + TimeDelta::hours(1)});
    rig.ask("changeMessages", json!({"selection": {"messages": [2]}, "change": snooze})).await;
    rig.service.set_run("r1", Outcome::Completed(json!({"video": 1})));
    crate::watches::begin(rig, json!({"start": [1, 2, 3], "batchSize": 1})).await;
    rig.desktop.answer(Some(Err(NotifyError("none".into()))));
    rig.service.go_down();
    rig.sync(3).await;
}

async fn assert_whole(mut rig: Rig, format: usize) {
    // The keyring is not part of a dump, so this is the entry as that release named it.
    let name = "SELECT (SELECT value ->> '$' FROM state WHERE key = 'folderId') || '/' || uid || '/token' FROM connectors";
    let account: String = rig.database().query_row(name, [], |row| row.get(0)).unwrap();
    perch_ports::Keyring::set(&*rig.keyring, &account, perch_ports::Secret::new("a0long0token"))
        .await
        .unwrap();
    rig.service.state().items = ["Crème", "Snoozed"].map(crate::rig::item).into();
    rig.service.state().overlap = 9;
    rig.service.state().starts = vec![json!(1), json!(2)];
    ["r2", "r3"]
        .into_iter()
        .for_each(|run| rig.service.set_run(run, Outcome::Completed(json!(null))));
    rig.service.go_down();
    rig.desktop.answer(None);
    rig.clock.jump(TimeDelta::seconds(150));
    rig.reopen().await;

    let detail = rig.engine.call(GetConnector { name: "work".into() }).await.unwrap();
    assert_eq!((&detail.settings["interval"], detail.status.failures), (&json!(77), 4));
    assert!(rig.desktop.titles().contains(&"Sync Error".to_owned()));
    let first = rig.messages().await.remove(0);
    assert_eq!(
        (first.starred, &*first.sender.unwrap().name, &*first.attachments[0].name),
        (true, "Ada", "a.txt")
    );
    assert_eq!(first.attachments[0].content.as_deref(), Some("aGk="));
    assert_eq!(rig.listed(json!({"search": "creme a.txt"})).await, ["Crème"]);
    assert_eq!(rig.ask("preferences", json!({})).await["retentionDays"], 99);
    assert!(rig.ask("rules", json!({})).await[0]["failing"].as_str().unwrap().contains("NOT_SET"));
    let result = rig.engine.call(GetWatchResult { id: 1, wait: false }).await.unwrap();
    assert_eq!(
        (&result.results[0].data, result.results[1].status),
        (&json!({"video": 1}), WatchStatus::Completed)
    );
    if format >= 3 {
        let groups = &rig.ask("overview", json!({})).await["groups"];
        assert_eq!(groups[1]["handling"]["classification"], "work");
        assert_eq!(
            rig.ask("openMessage", json!({"id": 2})).await["html"],
            "<p><em>Soon</em></p>\n"
        );
    }

    rig.service.heal();
    pass(3600).await;
    assert_eq!(
        rig.listed(json!({"place": "inbox", "channel": "model"})).await,
        ["Snoozed", "Crème"]
    );
    assert_eq!(rig.status().await.state, State::Connected);
}

#[tokio::test(start_paused = true)]
async fn what_this_version_stores_opens_whole() {
    let rig = Rig::empty().await;
    furnish(&rig).await;
    rig.engine.stop().await;
    if let Some(copy) = std::env::var_os("PERCH_KEEP_FORMAT") {
        std::fs::copy(rig.folder.path().join("perch.db"), copy).unwrap();
    }
    let version: u32 =
        rig.database().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap();
    assert_eq!(version as usize, FORMATS.len(), "the present format has no dump");
    assert_whole(rig, FORMATS.len()).await;
}

#[tokio::test(start_paused = true)]
async fn every_released_format_opens_whole() {
    for (format, dump) in (1..).zip(FORMATS) {
        let rig = Rig::empty().await;
        rig.engine.stop().await;
        std::fs::remove_file(rig.folder.path().join("perch.db")).unwrap();
        rig.database().execute_batch(dump).unwrap();
        assert_whole(rig, format).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_noise_of_format_1_becomes_the_connectors_own() {
    for (noise, own) in [("mute", Some(Noise::Mute)), ("notify", None)] {
        let mut rig = Rig::empty().await;
        rig.engine.stop().await;
        std::fs::remove_file(rig.folder.path().join("perch.db")).unwrap();
        let dump = format!("{}; UPDATE connectors SET noise = '{noise}'", FORMATS[0]);
        rig.database().execute_batch(&dump).unwrap();
        rig.reopen().await;
        assert_eq!(rig.status().await.own.noise, own);
    }
}

#[tokio::test(start_paused = true)]
async fn the_noise_in_a_backup_of_format_1_is_restored() {
    let mut rig = Rig::new().await;
    rig.engine.stop().await;
    let path = rig.folder.path().join("settings-backup.json");
    let backup = std::fs::read_to_string(&path).unwrap();
    let older = backup.replace(r#""group_path":null,"handling":"{}""#, r#""noise":"count""#);
    assert_ne!(older, backup);
    std::fs::write(path, older).unwrap();
    std::fs::remove_file(rig.folder.path().join("perch.db")).unwrap();
    rig.reopen().await;
    assert_eq!(rig.status().await.noise, Noise::Count);
}
