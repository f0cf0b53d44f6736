//! The timing and the verdicts of watches.

use chrono::TimeDelta;
use perch_connector::Failure;
use perch_connector::runs::Outcome;
use perch_engine::api::{WatchStatus::*, *};
use perch_ports::Clock;
use serde_json::{Value, json};

use crate::rig::{Rig, pass};

const DONE: Outcome = Outcome::Completed(Value::Null);

pub async fn begin(rig: &Rig, mut spec: Value) -> i64 {
    (spec["name"], spec["connector"]) = (json!("Render"), json!("work"));
    let id =
        rig.engine.call(StartWatch { spec: serde_json::from_value(spec).unwrap() }).await.unwrap();
    pass(0).await;
    id
}

async fn result(rig: &Rig, id: i64) -> WatchResult {
    rig.engine.call(GetWatchResult { id, wait: false }).await.unwrap()
}

async fn statuses(rig: &Rig, id: i64) -> Vec<WatchStatus> {
    result(rig, id).await.results.iter().map(|run| run.status).collect()
}

fn reads(rig: &Rig, id: &str) -> usize {
    rig.service.state().reads.iter().filter(|(read, _)| read == id).count()
}

#[tokio::test(start_paused = true)]
async fn the_overall_status_is_the_worst_of_its_runs() {
    let rig = Rig::new().await;
    rig.service.set_run("ok", DONE);
    rig.service.set_run("bad", Outcome::Failed("No.".into()));
    rig.service.set_run("stopped", Outcome::Cancelled);
    for (runs, overall) in [
        (json!(["ok", "ok"]), Completed),
        (json!(["ok", "bad"]), Failed),
        (json!(["ok", "stopped"]), Failed),
        (json!(["open", "ok"]), Timeout),
        (json!(["bad", "open"]), Timeout),
    ] {
        let id = begin(&rig, json!({"runs": runs, "deadline": 5})).await;
        pass(5).await;
        assert_eq!(result(&rig, id).await.status, overall, "{runs}");
    }
    assert_eq!(
        (
            rig.desktop.shown().len(),
            rig.messages().await.len(),
            rig.events("watch.finished").await.len()
        ),
        (5, 5, 5)
    );
    assert_eq!(rig.desktop.shown()[0].page, "/watches/1");
}

#[tokio::test(start_paused = true)]
async fn open_runs_are_read_at_once_and_then_each_interval_whatever_the_others_do() {
    let rig = Rig::new().await;
    rig.service.state().runs.insert("broken".into(), Err(Failure::remote("No.")));
    let id = begin(&rig, json!({"runs": ["hangs", "broken", "a", "b"]})).await;
    assert_eq!((reads(&rig, "a"), reads(&rig, "b")), (1, 1));
    rig.service.set_run("b", DONE);
    pass(41).await;
    assert_eq!((reads(&rig, "a"), reads(&rig, "b"), reads(&rig, "broken")), (5, 2, 3));
    assert_eq!(rig.engine.call(GetWatch { id }).await.unwrap().summary.progress, "1 of 4 done");
}

#[tokio::test(start_paused = true)]
async fn a_batch_of_ten_ends_before_the_next_begins_with_a_deadline_of_its_own() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"start": (0..12).collect::<Vec<_>>()})).await;
    (1..10).for_each(|n| rig.service.set_run(&format!("r{n}"), DONE));
    pass(2099).await;
    assert_eq!(rig.service.state().starts.len(), 10);
    pass(2).await;
    assert_eq!(rig.service.state().starts.len(), 12);
    pass(2090).await;
    assert_eq!(statuses(&rig, id).await[10..], [Running, Running]);
    pass(10).await;
    assert_eq!(
        rig.engine.call(GetWatch { id }).await.unwrap().summary.progress,
        "12 of 12 done, 3 timed out"
    );
}

#[tokio::test(start_paused = true)]
async fn a_run_gets_one_last_read_at_its_deadline() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"runs": ["a"], "interval": 100, "deadline": 30})).await;
    rig.service.set_run("a", DONE);
    pass(30).await;
    assert_eq!(result(&rig, id).await.status, Completed);
}

#[tokio::test(start_paused = true)]
async fn after_a_long_sleep_the_last_read_waits_for_the_network() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"runs": ["a"]})).await;
    rig.service.state().runs.insert("a".into(), Err(Failure::network("No route.")));
    rig.clock.jump(TimeDelta::hours(8));
    pass(15).await;
    rig.service.set_run("a", DONE);
    pass(30).await;
    assert_eq!(
        (result(&rig, id).await.status, rig.desktop.titles()),
        (Completed, vec!["Render completed".to_owned()])
    );
}

#[tokio::test(start_paused = true)]
async fn failed_reads_decide_nothing_and_alert_once_at_the_third() {
    let mut rig = Rig::new().await;
    for run in ["a", "b"] {
        rig.service.state().runs.insert(run.into(), Err(Failure::remote("It is down.")));
    }
    let id = begin(&rig, json!({"runs": ["a", "b"]})).await;
    pass(20).await;
    assert_eq!(rig.desktop.shown(), []);
    pass(100).await;
    rig.restart().await;
    let [alert] = &rig.desktop.shown()[..] else { panic!("{:?}", rig.desktop.shown()) };
    assert_eq!(
        [&alert.body, &alert.page],
        ["Render: Failed to sync after 3 attempts: It is down.", "/settings/plugins/work"]
    );

    // Saving the connector reads at once.
    rig.service.state().runs.clear();
    rig.set(json!({})).await;
    assert_eq!((statuses(&rig, id).await, rig.desktop.on_screen()), (vec![Running, Running], 0));
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_holds_reads_and_starts_and_fails_none() {
    let rig = Rig::new().await;
    rig.service
        .fail(Failure::rate_limited(rig.clock.now() + TimeDelta::seconds(120), "Slow down."));
    let starting = begin(&rig, json!({"start": [1]})).await;
    rig.service.heal();
    rig.service.set_run("r1", DONE);
    begin(&rig, json!({"runs": ["a"]})).await;
    pass(119).await;
    assert_eq!((reads(&rig, "a"), rig.service.state().starts.len()), (0, 0));
    pass(2).await;
    assert_eq!((reads(&rig, "a"), result(&rig, starting).await.status), (1, Completed));
}

#[tokio::test(start_paused = true)]
async fn cancelling_stops_what_runs_and_starts_no_more() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"start": [1, 2, 3], "batchSize": 2})).await;
    rig.service.set_run("r1", DONE);
    rig.engine.call(CancelWatch { id }).await.unwrap();
    pass(0).await;
    let WatchResult { status, results, .. } = result(&rig, id).await;
    assert_eq!((status, rig.service.state().cancels.clone()), (Failed, vec!["r2".to_owned()]));
    assert_eq!(
        results
            .iter()
            .filter(|run| run.error.as_ref().is_some_and(|error| error.contains("cancelled")))
            .count(),
        2
    );
    assert_eq!(rig.service.state().starts.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_can_be_extended() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"runs": ["a"], "deadline": 60})).await;
    rig.engine.call(ExtendWatch { id, seconds: 600 }).await.unwrap();
    pass(659).await;
    assert_eq!(result(&rig, id).await.status, Running);
    pass(1).await;
    assert_eq!(result(&rig, id).await.status, Timeout);
}

#[tokio::test(start_paused = true)]
async fn a_retry_starts_the_failed_anew_and_only_follows_the_timed_out() {
    let rig = Rig::new().await;
    rig.service.set_run("r1", DONE);
    rig.service.set_run("r2", Outcome::Failed("No.".into()));
    let id =
        begin(&rig, json!({"start": ["fine", "fails", "slow"], "batchSize": 1, "deadline": 20}))
            .await;
    pass(21).await;
    assert_eq!(statuses(&rig, id).await, [Completed, Failed, Timeout]);

    ["r3", "r4"].into_iter().for_each(|run| rig.service.set_run(run, DONE));
    rig.engine.call(RetryWatch { id }).await.unwrap();
    pass(1).await;
    assert_eq!(rig.service.state().starts, ["fine", "fails", "slow", "fails"]);
    assert_eq!(rig.desktop.titles(), ["Render timed out", "Render completed"]);
}

#[tokio::test(start_paused = true)]
async fn a_connector_cannot_be_removed_from_under_its_watch() {
    let rig = Rig::new().await;
    begin(&rig, json!({"runs": ["a"]})).await;
    let refusal = rig
        .engine
        .call(RemoveConnector { name: "work".into(), undoable: false })
        .await
        .unwrap_err();
    assert!(refusal.message.contains("\"Render\" still runs"));
}

#[tokio::test(start_paused = true)]
async fn a_run_whose_cancel_was_not_confirmed_is_not_started_again() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"start": [1]})).await;
    rig.service.go_down();
    rig.ask("cancelWatch", json!({"id": id})).await;
    assert!(
        result(&rig, id).await.results[0].error.as_ref().unwrap().contains("may still be going")
    );
    rig.service.heal();
    rig.service.set_run("r1", DONE);
    rig.ask("retryWatch", json!({"id": id})).await;
    assert_eq!((result(&rig, id).await.status, rig.service.state().starts.len()), (Completed, 1));
}

#[tokio::test(start_paused = true)]
async fn the_connector_does_not_tell_again_what_a_watch_has_told() {
    let rig = Rig::new().await;
    let report = |source: &str| {
        let item = perch_connector::Item { run: Some("a".into()), ..crate::rig::item(source) };
        rig.service.state().items.push(item);
    };
    rig.service.set_run("a", DONE);
    begin(&rig, json!({"runs": ["a"]})).await;
    report("first attempt");
    pass(600).await;
    report("second attempt");
    pass(60).await;
    assert_eq!(rig.desktop.titles(), ["Render completed", "second attempt"]);
}

#[tokio::test(start_paused = true)]
async fn extra_reads_and_a_locked_keyring_spend_no_last_read() {
    let mut rig = Rig::new().await;
    rig.set(json!({"token": "a0long0token"})).await;
    let id = begin(&rig, json!({"runs": ["a"]})).await;
    rig.engine.stop().await;
    rig.clock.jump(TimeDelta::hours(8));
    rig.keyring.lock(true);
    rig.service.state().runs.insert("a".into(), Err(Failure::network("No route.")));
    rig.reopen().await;
    pass(120).await;
    rig.keyring.lock(false);
    for _ in 0..5 {
        rig.network.set_route(true);
        pass(1).await;
    }
    rig.service.set_run("a", DONE);
    pass(10).await;
    assert_eq!(
        (result(&rig, id).await.status, rig.desktop.titles()),
        (Completed, vec!["Render completed".to_owned()])
    );
}

#[tokio::test(start_paused = true)]
async fn a_rejected_token_is_tried_twice_more_for_the_whole_watch() {
    let rig = Rig::new().await;
    let runs: Vec<_> = (0..20).map(|n| n.to_string()).collect();
    rig.service
        .state()
        .runs
        .extend(runs.iter().map(|run| (run.clone(), Err(Failure::auth("token", "Rejected.")))));
    begin(&rig, json!({"runs": runs})).await;
    // The first reads all leave at once, before any rejection is known.
    rig.service.state().reads.clear();
    pass(2000).await;
    assert_eq!(
        (rig.service.state().reads.len(), rig.desktop.titles()),
        (2, vec!["Sync Error".to_owned()])
    );
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_only_waits_is_told_once_and_no_longer_than_that_lasts() {
    let rig = Rig::new().await;
    rig.ask("pauseConnector", json!({"name": "work", "paused": true})).await;
    let limit = Failure::rate_limited(rig.clock.now() + TimeDelta::hours(3), "Slow down.");
    rig.service.state().runs.insert("r".into(), Err(limit));
    begin(&rig, json!({"runs": ["r", "s"], "deadline": 86400})).await;
    pass(29 * 60).await;
    assert_eq!(rig.desktop.shown(), []);
    pass(2 * 3600).await;
    assert_eq!(
        (rig.desktop.titles(), rig.desktop.on_screen()),
        (vec!["Still Waiting".to_owned()], 1)
    );
    rig.service.set_run("r", Outcome::Running);
    pass(3600).await;
    assert_eq!((rig.desktop.shown().len(), rig.desktop.on_screen()), (1, 0));
}
