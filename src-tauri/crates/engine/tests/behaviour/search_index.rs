//! The search index is a file of its own, and must never disagree with the database.

use std::fs;
use std::path::PathBuf;

use perch_store::Store;
use serde_json::json;

use crate::rig::{Rig, pass};

async fn found(rig: &Rig, words: &str) -> Vec<String> {
    rig.listed(json!({"search": words})).await
}

fn file(rig: &Rig, name: &str) -> PathBuf {
    rig.folder.path().join(name)
}

/// Has indexed `title`, and is stopped.
async fn stopped_with(title: &str) -> Rig {
    let rig = Rig::new().await;
    rig.receive(title, json!({})).await;
    assert_eq!(found(&rig, title).await, [title]);
    rig.engine.stop().await;
    rig
}

fn indexed_ids(rig: &Rig) -> Vec<i64> {
    let index = rusqlite::Connection::open(file(rig, "search.db")).unwrap();
    let mut select = index.prepare("SELECT rowid FROM search").unwrap();
    select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[tokio::test(start_paused = true)]
async fn an_index_that_is_missing_or_damaged_is_built_anew_with_no_alarm() {
    let mut rig = stopped_with("apple").await;
    let path = file(&rig, "search.db");
    let whole = fs::read(&path).unwrap();
    let overwritten = [&whole[..4096], &vec![7; whole.len() - 4096]].concat();
    for content in [None, Some(b"damaged".repeat(1000)), Some(overwritten)] {
        content.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
        rig.reopen().await;
        assert_eq!(found(&rig, "apple").await, ["apple"]);
        rig.engine.stop().await;
    }
    for harm in ["DELETE FROM progress", "DROP TABLE search"] {
        rusqlite::Connection::open(&path).unwrap().execute_batch(harm).unwrap();
        rig.reopen().await;
        assert_eq!(found(&rig, "apple").await, ["apple"]);
        rig.engine.stop().await;
    }
    assert!(!file(&rig, "perch.suspect").exists());
    assert_eq!(rig.desktop.titles(), ["apple"]);
}

#[tokio::test(start_paused = true)]
async fn the_words_of_a_message_that_the_database_lost_do_not_find_the_next_with_its_id() {
    let mut rig = stopped_with("apple").await;
    let before = fs::read(file(&rig, "perch.db")).unwrap();
    rig.reopen().await;
    rig.receive("pear", json!({})).await;
    assert_eq!(found(&rig, "pear").await, ["pear"]);
    rig.engine.stop().await;
    fs::write(file(&rig, "perch.db"), before).unwrap();
    rig.service.state().items.pop();
    rig.offer("plum", json!({}));

    rig.reopen().await;
    rig.sync(1).await;
    assert_eq!(found(&rig, "pear").await, [""; 0]);
    assert_eq!(found(&rig, "plum").await, ["plum"]);
    assert_eq!(found(&rig, "apple").await, ["apple"]);
}

#[tokio::test(start_paused = true)]
async fn the_index_of_another_database_is_not_used() {
    let mut rig = stopped_with("apple").await;
    let other = stopped_with("pear").await;
    fs::copy(file(&other, "search.db"), file(&rig, "search.db")).unwrap();

    rig.reopen().await;
    assert_eq!(found(&rig, "pear").await, [""; 0]);
    assert_eq!(found(&rig, "apple").await, ["apple"]);
}

#[tokio::test(start_paused = true)]
async fn an_index_that_missed_its_last_update_catches_up() {
    let mut rig = stopped_with("apple").await;
    let before = fs::read(file(&rig, "search.db")).unwrap();
    rig.reopen().await;
    rig.receive("pear", json!({})).await;
    rig.engine.stop().await;
    fs::write(file(&rig, "search.db"), before).unwrap();

    rig.reopen().await;
    assert_eq!(found(&rig, "pear").await, ["pear"]);
    assert_eq!(indexed_ids(&rig), [1, 2]);
}

#[tokio::test(start_paused = true)]
async fn deleted_messages_leave_the_index() {
    let rig = Rig::new().await;
    for title in ["apple", "pear", "plum"] {
        rig.receive(title, json!({})).await;
    }
    assert_eq!(indexed_ids(&rig), [1, 2, 3]);
    for (deleted, left) in [("id = 2", vec![1, 3]), ("true", vec![])] {
        rig.database().execute(&format!("DELETE FROM messages WHERE {deleted}"), []).unwrap();
        rig.sync(1).await;
        pass(5).await;
        assert_eq!(indexed_ids(&rig), left);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stale_index_is_rebuilt_across_several_commits() {
    let mut rig = stopped_with("apple").await;
    let sql = "WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 30)
               INSERT INTO messages (connector, read, announce, mirrored, received, timestamp, position,
                   channel, title, snippet, source, content)
               SELECT connector, 1, 0, 0, received, timestamp, position, channel, 'pear' || i || 'x', '', i,
                   format('%300000s', 'tail') FROM n, messages";
    rig.database().execute(sql, []).unwrap();
    let other = stopped_with("plum").await;
    fs::copy(file(&other, "search.db"), file(&rig, "search.db")).unwrap();

    rig.reopen().await;
    assert_eq!(found(&rig, "tail").await.len(), 30);
    assert_eq!(found(&rig, "pear30x").await, ["pear30x"]);
    assert_eq!(found(&rig, "plum").await, [""; 0]);
    assert_eq!(indexed_ids(&rig), Vec::from_iter(1..=31));
}

#[tokio::test(start_paused = true)]
async fn what_was_indexed_but_not_committed_is_indexed_again() {
    let mut rig = stopped_with("apple").await;
    fs::remove_file(file(&rig, "search.db")).unwrap();
    let path = file(&rig, "perch.db");
    let opening = Store::open(path, chrono::Utc::now(), |_, _, _| Ok(()), Box::new(|_| {}));
    let store = opening.await.unwrap();
    store.index_while_waiting(1).await.unwrap();
    store.close().await;
    assert_eq!(indexed_ids(&rig), [0; 0]);

    rig.reopen().await;
    assert_eq!(found(&rig, "apple").await, ["apple"]);
    assert_eq!(indexed_ids(&rig), [1]);
}
