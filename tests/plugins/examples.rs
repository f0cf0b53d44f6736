//! The three examples, installed and run as a reader would.

use std::sync::{Arc, Mutex};

use perch_standins::{Fault, Response, Server};
use perch_tests::Home;
use serde_json::json;

use crate::kit::*;

async fn follows_notes(example: &str) {
    let notes = Arc::new(Mutex::new(vec!["First"]));
    let listed = notes.clone();
    let server = Server::start(move |request| {
        let after = request.query("after").unwrap().parse().unwrap();
        let all = listed.lock().unwrap().clone();
        let page =
            all.iter().zip(1..).skip(after).map(|(text, id)| json!({"id": id, "text": text}));
        Response::json(200, &page.collect())
    })
    .await;
    let mut home = Home::default();
    install(&home, &in_project(&format!("examples/{example}"))).await.ok();
    let settings = json!({"url": server.url(), "interval": 1});
    home.add(&format!("example-{example}"), "one", settings, Some("the0token")).await;
    home.run(&["sync"]).await.ok();
    assert_eq!(server.requests()[0].header("authorization"), Some("Bearer the0token"));

    let serve = home.serve().await;
    server.received(server.request_count() + 1).await;
    assert_eq!(server.requests().last().unwrap().query("after").unwrap(), "1");
    notes.lock().unwrap().push("Zweite Notiz 🦜");
    serve.printed("Zweite Notiz 🦜").await;
    assert_eq!(home.titles().await, ["First", "Zweite Notiz 🦜"]);

    server.fail(Fault::Status(500));
    says(&home, "Sync failed (attempt 1): 127.0.0.1").await;
    for _ in 0..3 {
        assert_has(&home.run(&["sync"]).await.failed(1), "answered 500");
    }
    let shown = notifications(&home, &serve).await;
    assert_eq!(shown.iter().filter(|title| *title == "Sync Error").count(), 1, "{shown:?}");
    assert_eq!(shown.len(), 2, "{shown:?}");

    server.heal();
    home.run(&["sync"]).await.ok();
    assert_eq!(home.status("one").await["failures"], 0);
}

#[tokio::test]
async fn the_hand_written_loop_delivers_fails_and_recovers() {
    follows_notes("hand-written-loop").await;
}

#[tokio::test]
async fn the_poll_loop_delivers_fails_and_recovers() {
    follows_notes("poll-loop").await;
}

#[tokio::test]
async fn the_python_plugin_warns_once_and_reports_a_missing_folder() {
    let home = Home::default();
    let told = install(&home, &in_project("examples/python-disk-space")).await.ok();
    assert_has(&told, "It can read and change your files");
    home.run(&["add", "example-disk-space", "one", "percent=0"]).await.ok();
    for _ in 0..2 {
        assert_has(&home.run(&["sync"]).await.ok(), "% full");
    }
    assert_eq!(home.titles().await.len(), 1);
    home.run(&["set", "one", "folder=/no/such/földer"]).await.ok();
    assert_has(&home.run(&["sync"]).await.failed(1), "/no/such/földer: No such file");
}
