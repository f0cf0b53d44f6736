//! Changing, testing and removing connectors.

use std::time::Duration;

use perch_connector::Failure;
use perch_engine::api::*;
use serde_json::json;

use crate::rig::{Rig, pass};

#[tokio::test(start_paused = true)]
async fn a_poll_that_began_before_the_settings_changed_is_dropped() {
    let rig = Rig::new().await;
    rig.service.publish("a");
    rig.service.state().delay = Duration::from_secs(5);
    pass(62).await;
    rig.set(json!({"prefix": "new:"})).await;
    pass(10).await;
    assert_eq!(rig.sources().await, ["new:a"]);
}

#[tokio::test(start_paused = true)]
async fn a_locked_keyring_is_a_wait_that_ends_unaided() {
    let mut rig = Rig::new().await;
    rig.set(json!({"token": "a0long0token"})).await;
    rig.add("open", json!({})).await;
    rig.keyring.lock(true);
    rig.restart().await;
    pass(120).await;
    let status = rig.status().await;
    assert_eq!((status.state, status.failures, rig.desktop.shown().len()), (State::Waiting, 0, 0));
    assert_eq!(rig.status_of("open").await.state, State::Connected);
    rig.keyring.lock(false);
    pass(15).await;
    assert_eq!(rig.status().await.state, State::Connected);
}

#[tokio::test(start_paused = true)]
async fn a_saved_secret_shows_in_no_answer() {
    let rig = Rig::new().await;
    rig.service.fail(Failure::remote("Bad a0long0token.").detail("got a0long0token"));
    rig.set(json!({"token": "a0long0token"})).await;
    rig.sync(2).await;
    let detail =
        rig.engine.dispatch("connector", json!({"name": "work"})).await.unwrap().to_string();
    let test =
        TestConnector { plugin: "model".into(), name: Some("work".into()), ..Default::default() };
    let all = format!("{detail} {:?} {:?}", rig.engine.call(test).await, rig.desktop.shown());
    assert!(all.contains("Bad [secret].") && !all.contains("a0long0token"), "{all}");
}

#[tokio::test(start_paused = true)]
async fn a_test_shows_items_and_stores_nothing() {
    let rig = Rig::empty().await;
    (1..=7).for_each(|n| rig.service.publish(&n.to_string()));
    let preview = rig
        .engine
        .call(TestConnector { plugin: "model".into(), ..Default::default() })
        .await
        .unwrap();
    assert_eq!((preview.found, preview.items.len(), &*preview.items[0].title), (7, 5, "7"));
    assert!(rig.messages().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_removal_can_be_undone_for_half_a_minute() {
    let rig = Rig::new().await;
    rig.service.publish("a");
    rig.set(json!({"token": "a0long0token"})).await;
    let remove = || rig.engine.call(RemoveConnector { name: "work".into(), undoable: true });

    let id = remove().await.unwrap();
    pass(25).await;
    assert!(rig.messages().await.is_empty());
    rig.engine.call(RestoreConnector { id }).await.unwrap();
    pass(60).await;
    assert_eq!(
        (rig.sources().await.len(), rig.keyring.entries(), rig.status().await.state),
        (1, 1, State::Connected)
    );

    remove().await.unwrap();
    pass(31).await;
    assert!(rig.engine.call(RestoreConnector { id }).await.is_err());
    assert_eq!(rig.keyring.entries(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_secret_is_deleted_once_the_keyring_allows_it() {
    let rig = Rig::new().await;
    rig.set(json!({"token": "a0long0token"})).await;
    rig.keyring.lock(true);
    rig.engine.call(RemoveConnector { name: "work".into(), undoable: false }).await.unwrap();
    rig.keyring.lock(false);
    pass(60).await;
    assert_eq!(rig.keyring.entries(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_secret_larger_than_a_keyring_entry_comes_back_whole_and_leaves_nothing_behind() {
    let mut rig = Rig::new().await;
    for (token, entries) in [("é.".repeat(3000), 5), ("b".repeat(2561), 3), ("c".repeat(2560), 1)]
    {
        rig.set(json!({"token": token})).await;
        rig.restart().await;
        assert_eq!(rig.service.state().token.as_ref(), Some(&token));
        assert_eq!(rig.keyring.entries(), entries);
    }
    rig.set(json!({"token": "d".repeat(6000)})).await;
    rig.ask("removeConnector", json!({"name": "work", "undoable": false})).await;
    assert_eq!(rig.keyring.entries(), 0);
}
