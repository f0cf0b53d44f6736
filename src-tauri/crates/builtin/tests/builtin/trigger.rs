//! Trigger.dev.

use chrono::TimeDelta;
use perch_connector::runs::Outcome;
use perch_standins::{Fault, Response, Trigger};
use serde_json::json;

use crate::test_connector::{TestConnector, titles};

async fn following() -> (Trigger, TestConnector) {
    let trigger = Trigger::start().await;
    let settings = json!({"base_url": trigger.url(), "token": Trigger::TOKEN});
    (trigger, TestConnector::synced("trigger", settings).await)
}

#[tokio::test]
async fn every_status_has_its_outcome_and_each_ending_is_reported() {
    let (trigger, mut connector) = following().await;
    for (statuses, verdict) in [
        ("PENDING_VERSION DELAYED QUEUED DEQUEUED EXECUTING WAITING NOVEL", "running"),
        ("COMPLETED", "completed"),
        ("FAILED CRASHED SYSTEM_FAILURE TIMED_OUT EXPIRED", "failed"),
        ("CANCELED", "cancelled"),
    ] {
        for status in statuses.split(' ') {
            let run = trigger.add("render");
            trigger.set_status(&run, status);
            assert_eq!(connector.verdict(&run, status).await, verdict);
            let items = connector.sync().await;
            let reported =
                items.first().map(|item| item.events[0].payload["result"].as_str().unwrap());
            assert_eq!(reported.unwrap_or("running"), verdict);
        }
    }
}

#[tokio::test]
async fn a_run_gives_its_output_however_large_or_its_error() {
    let (trigger, connector) = following().await;
    let long = "1".repeat(140_000);
    for output in [
        json!(null),
        json!({"url": "a.mp4"}),
        json!({"json": long}),
        json!("x".repeat(600_000)),
        json!(long),
    ] {
        let run = trigger.add("render");
        trigger.complete(&run, output.clone());
        assert!(connector.read(&run).await.unwrap().outcome == Outcome::Completed(output));
    }
    let run = trigger.add("render");
    trigger.fail_run(&run, "Out of memory");
    assert_eq!(
        connector.read(&run).await.unwrap().outcome,
        Outcome::Failed("FAILED: Out of memory".into())
    );
}

#[tokio::test]
async fn a_start_whose_answer_was_lost_never_runs_twice_even_after_the_run_failed() {
    let (trigger, connector) = following().await;
    trigger.fail_starts(Fault::AnswerLost);
    assert!(!connector.start("render", json!({"song": 1})).await.unwrap_err().untouched);
    trigger.heal();
    let run = trigger.starts().remove(0);
    assert_eq!(run.input, json!({"song": 1}));
    assert_eq!(connector.start("render", json!({"song": 1})).await.unwrap(), run.id);
    trigger.fail_run(&run.id, "Crashed");
    assert_eq!(connector.start_again("render", json!({"song": 1})).await.unwrap(), run.id);
    assert_eq!(trigger.starts().len(), 1);
}

#[tokio::test]
async fn a_repeat_of_a_start_that_never_arrived_starts_the_run() {
    let (trigger, connector) = following().await;
    trigger.add("render");
    let id = connector.start_again("render", json!({})).await.unwrap();
    assert_eq!(trigger.started(1).await[0].id, id);
}

#[tokio::test]
async fn a_refused_start_and_an_unknown_run_are_named() {
    let (trigger, connector) = following().await;
    trigger.fail_starts(Fault::Reply(Response::json(404, &json!({"error": "Task not found"}))));
    let failure = connector.start("rendr", json!({})).await.unwrap_err();
    assert!(failure.untouched && failure.message.contains("rendr (Task not found)"), "{failure}");
    assert!(connector.read("run_nope").await.unwrap_err().message.contains("no run run_nope"));
}

#[tokio::test]
async fn a_pasted_run_is_located_and_cancelled_and_its_task_is_offered() {
    let (trigger, connector) = following().await;
    let run = trigger.add("render");
    assert_eq!(connector.locate(&format!("{}?span=1", trigger.run_url(&run))).as_ref(), Some(&run));
    assert_eq!(connector.locate("https://cloud.trigger.dev/runs/run_1"), None);
    connector.cancel(&run).await;
    assert_eq!(trigger.run(&run).status, "CANCELED");
    assert_eq!(connector.runs().targets(&connector.cx).await.unwrap(), ["render"]);
}

#[tokio::test]
async fn a_burst_of_runs_is_reported_in_full_and_then_costs_one_request_a_poll() {
    let (trigger, mut connector) = following().await;
    let runs: Vec<_> = (0..250).map(|_| trigger.add("render")).collect();
    for _ in 0..3 {
        trigger.shift_clock(TimeDelta::hours(1));
        assert_eq!(connector.sync().await.len(), 0);
    }
    runs.iter().for_each(|run| trigger.complete(run, json!(null)));
    assert_eq!(connector.news().await.len(), 250);
    let asked = trigger.request_count();
    connector.sync().await;
    assert_eq!(trigger.request_count(), asked + 1);
}

#[tokio::test]
async fn a_run_from_before_the_connector_is_reported_only_if_it_ends_after() {
    let trigger = Trigger::start().await;
    trigger.shift_clock(TimeDelta::days(-10));
    let slow = trigger.add("slow");
    let done = trigger.add("done");
    trigger.complete(&done, json!(null));
    trigger.shift_clock(TimeDelta::days(10));
    let mut connector =
        TestConnector::new("trigger", json!({"base_url": trigger.url(), "token": Trigger::TOKEN}));
    assert_eq!(connector.sync().await.len(), 0);
    trigger.complete(&slow, json!(null));
    assert_eq!(connector.news().await, ["slow succeeded"]);
}

#[tokio::test]
async fn a_preview_key_asks_for_its_branch() {
    let (trigger, mut connector) = following().await;
    trigger.use_preview_branch("new-menu");
    let failure = connector.fail().await;
    assert!(failure.message.contains("Fill in the branch"), "{failure}");
    assert_eq!(failure.field.unwrap(), "branch");
    connector.set("branch", "old-menu");
    let failure = connector.start("render", json!({})).await.unwrap_err();
    assert!(failure.untouched && failure.message.contains("no branch old-menu"), "{failure}");

    connector.set("branch", "new-menu");
    let run = connector.start("render", json!({})).await.unwrap();
    trigger.complete(&run, json!(1));
    assert_eq!(connector.verdict(&run, "COMPLETED").await, "completed");
    assert_eq!(connector.news().await, ["render succeeded"]);
}

#[tokio::test]
async fn a_run_that_cannot_be_read_holds_back_no_other() {
    let (trigger, mut connector) = following().await;
    let odd = trigger.add("odd");
    (0..100).for_each(|_| trigger.complete(&trigger.add("filler"), json!(null)));
    for _ in 0..3 {
        connector.sync().await;
        trigger.shift_clock(TimeDelta::hours(1));
    }
    trigger.fail_only(Fault::Status(500), |request| request.path().contains("/v3/runs/"));
    trigger.complete(&trigger.add("render"), json!(null));
    connector.fail().await;
    assert_eq!(titles(&std::mem::take(&mut connector.stored)), ["render succeeded"]);
    trigger.heal();
    trigger.complete(&odd, json!(null));
    assert_eq!(connector.news().await, ["odd succeeded"]);
}
