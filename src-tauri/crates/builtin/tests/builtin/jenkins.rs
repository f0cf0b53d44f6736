//! Jenkins.

use chrono::TimeDelta;
use perch_connector::FailureKind;
use perch_connector::runs::Outcome;
use perch_standins::Jenkins;
use serde_json::json;

use crate::test_connector::{TestConnector, blamed};

pub async fn following(jobs: &str) -> (Jenkins, TestConnector) {
    let jenkins = Jenkins::start().await;
    jenkins.set_targets(&["site", "web/deploy-params"]);
    let settings = json!({
        "base_url": jenkins.base_url(), "user": Jenkins::USER, "token": Jenkins::TOKEN, "jobs": jobs,
    });
    (jenkins, TestConnector::synced("jenkins", settings).await)
}

#[tokio::test]
async fn every_result_has_its_outcome_but_only_once_the_build_has_ended() {
    let (jenkins, mut connector) = following("site").await;
    for (result, verdict, title) in [
        ("SUCCESS", "completed", "site #1 succeeded"),
        ("FAILURE", "failed", "site #2 failed"),
        ("UNSTABLE", "failed", "site #3 is unstable"),
        ("NOT_BUILT", "failed", "site #4 was not built"),
        ("ABORTED", "cancelled", "site #5 was cancelled"),
    ] {
        let build = jenkins.add("site");
        jenkins.set_status(&build, "building:SUCCESS");
        assert_eq!(connector.verdict(&build, "building").await, "running");
        assert_eq!(connector.sync().await.len(), 0);
        jenkins.set_status(&build, result);
        assert_eq!(connector.verdict(&build, result).await, verdict);
        assert_eq!(connector.news().await, [title]);
    }
    let build = jenkins.add("site");
    jenkins.set_status(&build, "NOVEL");
    assert_eq!(connector.verdict(&build, "NOVEL").await, "running");
}

#[tokio::test]
async fn with_no_jobs_named_every_job_is_followed_and_linked_through_the_given_address() {
    let (jenkins, mut connector) = following("").await;
    let build = jenkins.add("team/new");
    jenkins.complete(&build, json!(null));
    let message = connector.sync().await.remove(0).message;
    assert_eq!(message.url, Some(jenkins.run_url(&build)));
    assert_eq!(message.sender.unwrap().name, "Maria");
    let targets = connector.runs().targets(&connector.cx).await.unwrap();
    assert_eq!(targets, ["site", "team/new", "web/deploy-params"]);
}

#[tokio::test]
async fn builds_past_the_first_hundred_and_out_of_order_are_reported() {
    let (jenkins, mut connector) = following("site").await;
    let slow = jenkins.add("site");
    for _ in 0..130 {
        jenkins.shift_clock(TimeDelta::minutes(1));
        jenkins.complete(&jenkins.add("site"), json!(null));
    }
    assert_eq!(connector.news().await.len(), 130);
    jenkins.fail_run(&slow, "");
    assert_eq!(connector.news().await, ["site #1 failed"]);
}

#[tokio::test]
async fn a_started_build_is_followed_out_of_the_queue_even_once_that_forgot_it() {
    let (jenkins, connector) = following("site").await;
    let id = connector.start("site", json!({})).await.unwrap();
    assert_eq!(connector.verdict(&id, "queued").await, "running");
    jenkins.set_status("site#1", "building");
    assert_eq!(connector.read(&id).await.unwrap().moved_to.unwrap(), "site#1");
    jenkins.shift_clock(TimeDelta::minutes(6));
    jenkins.set_status("site#1", "SUCCESS");
    assert_eq!(connector.verdict(&id, "SUCCESS").await, "completed");
}

#[tokio::test]
async fn the_input_becomes_parameters_and_none_means_the_defaults() {
    let (jenkins, connector) = following("site").await;
    connector.start("web » deploy-params", json!({"BRANCH": "a&b", "FAST": true})).await.unwrap();
    connector.start("job/web/job/deploy-params/", json!(null)).await.unwrap();
    let inputs: Vec<_> = jenkins.starts().into_iter().map(|run| run.input).collect();
    assert_eq!(inputs, [json!({"BRANCH": "a&b", "FAST": "true"}), json!({})]);
    for (job, input) in [("site", json!({"A": 1})), ("site", json!([1])), ("nope", json!({}))] {
        assert!(connector.start(job, input).await.unwrap_err().untouched);
    }
}

#[tokio::test]
async fn a_build_is_cancelled_in_the_queue_or_while_it_runs() {
    let (jenkins, connector) = following("site").await;
    let queued = connector.start("site", json!({})).await.unwrap();
    let running = connector
        .locate(&(jenkins.run_url(&jenkins.add("web/deploy-params")) + "console"))
        .unwrap();
    for id in [queued, running] {
        connector.cancel(&id).await;
        assert_eq!(connector.read(&id).await.unwrap().outcome, Outcome::Cancelled);
    }
}

#[tokio::test]
async fn wrong_jobs_and_missing_credentials_are_explained() {
    let (jenkins, mut connector) = following("site").await;
    for (job, why) in [("nope", "no job nope"), ("web", "is a folder")] {
        connector.set("jobs", job);
        let failure = connector.fail().await;
        assert!(failure.message.contains(why) && failure.field.unwrap() == "jobs");
    }
    let mut anonymous = TestConnector::new("jenkins", json!({"base_url": jenkins.base_url()}));
    assert_eq!(anonymous.fail().await.kind, FailureKind::Auth);
    assert_eq!(blamed("jenkins", &json!({"base_url": jenkins.base_url(), "token": "t"})), "user");
}

#[tokio::test]
async fn a_build_is_started_and_stopped_without_an_api_token() {
    let (jenkins, _) = following("site").await;
    jenkins.open_to_everyone();
    for mut settings in [json!({}), json!({"user": Jenkins::USER, "token": Jenkins::PASSWORD})] {
        settings["base_url"] = jenkins.base_url().into();
        let connector = TestConnector::new("jenkins", settings);
        let queued = connector.start("web/deploy-params", json!({})).await.unwrap();
        for id in [queued, jenkins.add("site")] {
            connector.cancel(&id).await;
            assert_eq!(connector.read(&id).await.unwrap().outcome, Outcome::Cancelled);
        }
    }
    assert_eq!(jenkins.starts().len(), 2);
}
