//! Counting failures, restarting, and the one "Sync Error".

use perch_tests::{Home, eventually};
use serde_json::json;

use crate::kit::*;

const OWN_ALERT: &str = "await ask('notify', { title: 'Sync Error', body: 'Its own' });";

#[tokio::test]
async fn a_crashed_plugin_is_restarted_after_the_backoff() {
    let (home, _serve) = Probe::looping(
        "if ((await ask('storeGet', { key: 'ran' })).value) return status('connected');
         await ask('storeSet', { key: 'ran', value: true }); process.exit(1);",
    )
    .served()
    .await;
    let failing = home.reaches("one", "error").await;
    assert!(failing["nextPoll"].is_string() && failing["failures"] == 1, "{failing}");
    assert_eq!(home.reaches("one", "connected").await["failures"], 0);
}

#[tokio::test]
async fn only_the_running_loop_can_reset_the_count() {
    let code = "serve({
        on: { 'plugin/activate': () => status('connected') },
        async loop() { throw new Error('Down') },
    })";
    let (home, serve) = Probe::foreign(code).served().await;
    says(&home, "attempt 1").await;
    for attempt in 2..=4 {
        assert_has(&home.run(&["sync"]).await.failed(1), &format!("attempt {attempt}"));
    }
    assert_eq!(notifications(&home, &serve).await, ["Sync Error"]);
    assert_has(&serve.output(), "one: Failed to sync after 3 attempts: The plugin's loop crashed");
}

#[tokio::test]
async fn an_error_status_counts_and_restarts_nothing() {
    let body =
        "await emit(`${process.pid}`); await status('error', 'A'); await status('error', 'B')";
    let (home, _serve) = Probe::looping(body).served().await;
    assert!(says(&home, "Sync failed (attempt 2): B").await["nextPoll"].is_null());

    ask(&home, "updateStatus", json!({"state": "connected"})).await.ok();
    assert_eq!(home.status("one").await["failures"], 2);
    let calls = tool(&home, "seen", json!({})).await.json()["calls"].to_string();
    assert!(calls.contains("plugin/startLoop") && !calls.contains("stopLoop"), "{calls}");
    assert_eq!(home.titles().await.len(), 1);
}

#[tokio::test]
async fn a_loop_s_success_shows_even_while_a_tool_runs() {
    let code = "let begin, end;
        const [begun, ended] = [new Promise((to) => (begin = to)), new Promise((to) => (end = to))];
        serve({
          async loop() { await status('syncing', 'Busy'); await begun; await status('connected', 'Done'); end(1) },
          tools: { overlap() { begin(); return ended } },
        })";
    let (home, _serve) = Probe::foreign(code).served().await;
    says(&home, "Busy").await;
    tool(&home, "overlap", json!({})).await.ok();
    assert_eq!(home.status("one").await["message"], "Done");
}

#[tokio::test]
async fn a_failed_activation_counts_once_even_with_an_error_status() {
    let code = "serve({ loop: forever, on: { async 'plugin/activate'() {
        await status('error', 'Bad token'); throw new Error('The token was rejected.');
    } } })";
    let home = Probe::foreign(code).added().await;
    for attempt in 1..=2 {
        let error = home.run(&["sync"]).await.failed(1);
        assert_has(&error, &format!("(attempt {attempt}): The token was rejected."));
    }
}

#[tokio::test]
async fn there_is_one_sync_error_wherever_the_plugin_sends_its_own() {
    let fail = "await status('error', 'Down');";
    for own_after in [None, Some(0), Some(1), Some(2), Some(3)] {
        let step = |n| format!("{}{fail}", if own_after == Some(n) { OWN_ALERT } else { "" });
        let (home, serve) = Probe::looping(&(0..5).map(step).collect::<String>()).served().await;
        says(&home, "attempt 5").await;
        assert_eq!(notifications(&home, &serve).await, ["Sync Error"], "{own_after:?}");
        assert_has(&serve.output(), "Sync Error: one: Failed to sync after 3 attempts: Down");
    }
}

#[tokio::test]
async fn two_failures_raise_no_alert() {
    let body =
        "for (const state of ['error', 'error', 'connected', 'error']) await status(state, state);
        await status('error', 'Last');";
    let (home, serve) = Probe::looping(body).served().await;
    says(&home, "(attempt 2): Last").await;
    assert!(notifications(&home, &serve).await.is_empty());
}

#[tokio::test]
async fn a_plugin_that_reports_no_failure_still_gets_its_own_alert_shown() {
    let (_home, serve) = Probe::looping(OWN_ALERT).served().await;
    serve.printed("Notification: Sync Error: one: Its own").await;
}

#[tokio::test]
async fn a_missing_keyring_is_a_wait_and_not_the_plugin_s_failure() {
    let probe = Probe::looping("await ask('secretSet', { key: 'k', value: 'some0value' })");
    let home = probe.allowed(&["loop:background", "secrets:write"]).added().await;
    assert_has(&home.run(&["sync"]).await.failed(1), "No keyring is running");
    let status = home.status("one").await;
    assert_eq!((&status["state"], &status["failures"]), (&json!("waiting"), &json!(0)));
}

#[tokio::test]
async fn a_kill_between_emit_and_cursor_loses_nothing_and_repeats_nothing() {
    let (home, mut serve) = Probe::looping(
        "const get = async (key) => (await ask('storeGet', { key })).value;
         const again = await get('ran');
         await ask('storeSet', { key: 'ran', value: true });
         for (let n = (await get('cursor')) + 1; n <= 5; n++) {
           await emit(`item ${n}`);
           await ask('emitEvent', { eventType: 'item', payload: { n } });
           if (n === 3 && !again) { log('Acknowledged'); await forever() }
           await ask('storeSet', { key: 'cursor', value: n });
         }
         await status('connected');",
    )
    .served()
    .await;
    serve.printed("Acknowledged").await;
    serve.kill().await;
    assert_eq!(home.titles().await, ["item 1", "item 2", "item 3"]);
    assert_eq!(ask(&home, "storeGet", json!({"key": "cursor"})).await.json()["value"], 2);

    assert_has(&home.run(&["sync"]).await.ok(), "Synced 2 items");
    assert_eq!(home.titles().await, ["item 1", "item 2", "item 3", "item 4", "item 5"]);
    assert_eq!(home.lines(&["events", "--json"]).await.len(), 10);
}

#[tokio::test]
async fn a_loop_that_has_returned_is_marked_until_something_arrives_unless_it_left_a_schedule() {
    let served = async |first: &str| {
        let tools = "[{ name: 'emit', execute: (_, ctx) => ctx.emitMessage({ source: 'a', channel: 'a', content: 'a' }).then(() => 'ok') }]";
        let body = format!("{first}; await ctx.updateStatus({{ state: 'connected' }})");
        Probe::on_sdk(&format!("{{ tools: {tools}, async loop(ctx) {{ {body} }} }}"))
            .impatient()
            .served()
            .await
    };
    let is_marked = async |home: &Home| home.run(&["status"]).await.ok().contains("loop has ended");
    let (scheduled, _serve) =
        served("await ctx.schedule({ id: 'a', intervalSeconds: 60, handler() {} })").await;
    scheduled.reaches("one", "connected").await;
    let (home, serve) = served("").await;
    eventually("the mark", async || is_marked(&home).await.then_some(())).await;
    assert!(!is_marked(&scheduled).await && notifications(&home, &serve).await.is_empty());
    tool(&home, "emit", json!({})).await.ok();
    assert!(!is_marked(&home).await);
}
