//! Damaged databases, and those of earlier releases.

use std::fs;

use perch_engine::api::*;
use perch_standins::GitHub;
use serde_json::json;

use crate::rig::{Rig, pass};

async fn furnished() -> Rig {
    let rig = Rig::new().await;
    rig.set(json!({"token": "a0long0token", "interval": 77})).await;
    rig.ask(
        "saveRule",
        json!({"rule": {"name": "Star", "when": {}, "then": [{"action": "star"}]}}),
    )
    .await;
    rig.prefer(json!({"retentionDays": 7})).await;
    (0..300).for_each(|n| rig.service.publish(&format!("{n} {}", "text ".repeat(200))));
    rig.sync(1).await;
    rig
}

async fn assert_rescued(rig: &Rig, damaged: &[u8]) {
    let detail = rig.engine.call(GetConnector { name: "work".into() }).await.unwrap();
    assert_eq!((&detail.settings["interval"], detail.status.state), (&json!(77), State::Connected));
    assert_eq!(rig.ask("rules", json!({})).await[0]["rule"]["name"], "Star");
    assert_eq!(rig.ask("preferences", json!({})).await["retentionDays"], 7);
    assert_eq!(rig.desktop.titles().last().unwrap(), "Database Replaced");
    let files = fs::read_dir(rig.folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let aside: Vec<_> = files.filter(|path| path.to_string_lossy().contains("damaged-")).collect();
    assert!(aside.iter().any(|path| fs::read(path).unwrap() == damaged), "{aside:?}");
    assert!(
        !fs::read_to_string(rig.folder.path().join("settings-backup.json"))
            .unwrap()
            .contains("a0long0token")
    );
}

#[tokio::test(start_paused = true)]
async fn a_file_that_is_no_database_or_is_cut_short_is_set_aside() {
    for damage in [
        |bytes: &mut Vec<u8>| bytes.fill(b'x'),
        |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 3),
    ] {
        let mut rig = furnished().await;
        rig.engine.stop().await;
        let path = rig.folder.path().join("perch.db");
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        rig.reopen().await;
        assert_rescued(&rig, &bytes).await;
    }
}

#[tokio::test(start_paused = true)]
async fn damage_deep_inside_is_named_when_met_and_mended_at_the_next_start() {
    let mut rig = furnished().await;
    rig.engine.stop().await;
    let path = rig.folder.path().join("perch.db");
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'messages'";
    let page: u32 = rig.database().query_row(sql, [], |row| row.get(0)).unwrap();
    let size: u32 = rig.database().query_row("PRAGMA page_size", [], |row| row.get(0)).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[((page - 1) * size) as usize..][..size as usize].fill(0xFF);
    fs::write(&path, &bytes).unwrap();

    rig.reopen().await;
    let error = rig.engine.call(GetMessage { id: 1 }).await.unwrap_err();
    assert!(error.message.contains("The database is damaged"));
    let checks = rig.engine.call(Diagnose { thorough: true }).await.unwrap().checks;
    assert!(checks.iter().any(|check| check.name == "Database" && check.problem.is_some()));
    rig.engine.stop().await;
    let bytes = fs::read(&path).unwrap();
    rig.reopen().await;
    assert_rescued(&rig, &bytes).await;
}

#[tokio::test(start_paused = true)]
async fn diagnostics_hold_no_secret_name_or_error_text() {
    let rig = furnished().await;
    rig.service.fail(perch_connector::Failure::auth("token", "intranet.example.org refused it."));
    rig.sync(1).await;
    pass(0).await;
    let report = rig.engine.call(Diagnose::default()).await.unwrap().report;
    assert!(report.contains("Connector of model: Error, 1 failures, Auth token"), "{report}");
    assert!(
        ["a0long0token", " work", "intranet"].iter().all(|word| !report.contains(word)),
        "{report}"
    );
}

#[tokio::test]
async fn a_save_that_the_disk_refuses_sends_no_new_token_to_the_old_address() {
    let (old, new) = (GitHub::start().await, GitHub::start().await);
    let rig = Rig::with(perch_builtin::plugins()).await;
    let settings = json!({"base_url": old.url(), "token": GitHub::TOKEN});
    rig.ask(
        "addConnector",
        json!({"plugin": "github", "name": "work", "settings": settings, "secrets": {}}),
    )
    .await;
    let refusal = "CREATE TRIGGER refuse BEFORE UPDATE OF settings ON connectors BEGIN SELECT RAISE(ABORT, 'full'); END";
    rig.database().execute_batch(refusal).unwrap();

    let moved = json!({"name": "work", "settings": {"base_url": new.url(), "token": "for0the0new"}, "secrets": {}});
    assert!(
        rig.engine
            .dispatch("updateConnector", moved)
            .await
            .unwrap_err()
            .message
            .contains("its database")
    );
    assert!(rig.engine.call(SyncNow::default()).await.unwrap()[0].ok);
}
