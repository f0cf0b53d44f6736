//! What Hivemind's SDK does that a host must allow for. `fixtures/foreign.js` does the same.

use std::time::{Duration, Instant};

use perch_standins::{Response, Server};
use perch_tests::Home;
use serde_json::json;

use crate::kit::*;

#[tokio::test]
async fn any_text_reaches_a_plugin_that_counts_characters() {
    let text = "Grüße 日本語 🦜 \u{7f}\u{2028}";
    let probe = Probe::foreign("serve({ settings: { word: { type: 'string' } } })");
    let home = probe.added_to(Home::default(), json!({"word": "né 🦜"})).await;
    assert_eq!(tool(&home, "seen", json!({})).await.json()["init"]["config"]["word"], "né 🦜");
    ask(&home, "storeSet", json!({"key": text, "value": text})).await.ok();
    assert_eq!(ask(&home, "storeGet", json!({"key": text})).await.json()["value"], text);
}

#[tokio::test]
async fn an_emoji_cut_in_half_does_not_lose_its_message() {
    let home =
        Probe::looping("await emit('a🦜'.slice(0, 2)); await status('connected')").added().await;
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["a\u{fffd}"]);
}

#[tokio::test]
async fn a_loop_that_sleeps_through_its_stop_is_ended_without_a_failure() {
    let (home, _serve) =
        Probe::looping("await status('connected'); await forever()").served().await;
    home.reaches("one", "connected").await;
    let began = Instant::now();
    home.run(&["pause", "one"]).await.ok();
    assert!(began.elapsed() < Duration::from_secs(3), "{:?}", began.elapsed());
    let status = home.status("one").await;
    assert_eq!((&status["message"], &status["failures"]), (&json!("Loop stopped"), &json!(0)));
}

#[tokio::test]
async fn an_unknown_scheduled_task_is_logged_and_is_no_failure() {
    let body = "await status('connected'); await ask('schedule', { id: 'x', intervalSeconds: 1 })";
    let (home, serve) = Probe::looping(body).served().await;
    serve.printed("Unknown scheduled task: x").await;
    let status = home.status("one").await;
    assert_eq!((&status["state"], &status["failures"]), (&json!("connected"), &json!(0)));
}

#[tokio::test]
async fn the_schema_s_defaults_are_filled_in() {
    let code = "serve({ settings: {
        size: { type: 'number', default: 5 }, tags: { type: 'array', default: ['a'] },
        mode: { type: 'string', enum: ['fast', 'slow'], default: 'fast' }, on: { type: 'boolean' },
    } })";
    let home = Probe::foreign(code).added_to(Home::default(), json!({"on": "yes"})).await;
    let config = json!({"size": 5, "tags": ["a"], "mode": "fast", "on": true});
    assert_eq!(tool(&home, "seen", json!({})).await.json()["init"]["config"], config);
}

#[tokio::test]
async fn a_reply_without_a_body_can_become_a_response() {
    let server = Server::start(|request| {
        let mut response = Response::status(request.segments()[0].parse().unwrap());
        response.headers.insert("x-name", "日本".as_bytes().try_into().unwrap());
        response
    })
    .await;
    let code = "serve({ tools: { async get({ url }) {
        const { body, ...head } = await ask('httpFetch', { url });
        return new Response(body, head).status;
    } } })";
    let (home, _serve) = Probe::foreign(code).allowed(&["network:127.0.0.1"]).served().await;
    for status in [204, 205, 304] {
        let url = format!("{}/{status}", server.url());
        assert_eq!(tool(&home, "get", json!({"url": url})).await.json(), status);
    }
}

#[tokio::test]
async fn a_loop_that_simply_returns_is_not_restarted() {
    let body = "await emit(`${process.pid}`); await status('connected')";
    let (home, _serve) = Probe::looping(body).impatient().served().await;
    let checked = async || {
        let calls = tool(&home, "seen", json!({})).await.json()["calls"].clone();
        calls.as_array().unwrap().contains(&json!("plugin/status")).then_some(())
    };
    perch_tests::eventually("a check on the process", checked).await;
    assert_eq!(home.status("one").await["state"], "connected");
    assert_eq!(home.titles().await.len(), 1);
}

#[tokio::test]
async fn the_global_fetch_works_without_a_permission() {
    let server = Server::start(|_| Response::ok("text/plain", "direct")).await;
    let code = "serve({ tools: { get: async ({ url }) => (await fetch(url)).text() } })";
    let home = Probe::foreign(code).added().await;
    assert_eq!(tool(&home, "get", json!({"url": server.url()})).await.ok(), "direct\n");
}
