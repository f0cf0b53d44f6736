//! Any job API, and the presets.

use perch_connector::FailureKind;
use perch_connector::runs::{Outcome, Starting};
use perch_standins::{Fault, JobApi, Response};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, blamed, open, plugin};

async fn plain() -> (JobApi, TestConnector) {
    let api = JobApi::start().await;
    let mut settings = api.settings();
    settings["token"] = JobApi::TOKEN.into();
    (api, TestConnector::new("job", settings))
}

fn preset_settings(id: &str) -> Value {
    let presets = plugin("job").manifest().presets.clone();
    presets.into_iter().find(|preset| preset.id == id).unwrap().settings.into()
}

/// The preset as a user would fill it in, aimed at the stand-in.
async fn preset(id: &str) -> (JobApi, TestConnector) {
    let api = JobApi::start().await;
    let mut text = preset_settings(id).to_string().replace("YOUR_", "my_");
    for origin in ["https://vercel.com", "https://recoup-api.vercel.app"] {
        text = text.replace(origin, &api.url());
    }
    assert!(!text.contains("https:"), "{text}");
    let mut settings: Value = serde_json::from_str(&text).unwrap();
    settings["token"] = JobApi::TOKEN.into();
    (api, TestConnector::new("job", settings))
}

async fn check_statuses(api: &JobApi, connector: &TestConnector, table: &[(&str, &str)]) {
    for (statuses, verdict) in table {
        for status in statuses.split(' ') {
            let run = api.add("job");
            api.set_status(&run, status);
            assert_eq!(connector.verdict(&run, status).await, *verdict, "{status}");
        }
    }
}

#[tokio::test]
async fn a_poll_makes_no_request() {
    let (api, mut connector) = plain().await;
    assert_eq!((connector.sync().await.len(), api.request_count()), (0, 0));
}

#[tokio::test]
async fn the_usual_statuses_need_no_settings() {
    let (api, connector) = plain().await;
    let table = [
        ("queued running novel", "running"),
        ("completed SUCCEEDED", "completed"),
        ("failed Error", "failed"),
        ("cancelled CANCELED", "cancelled"),
    ];
    check_statuses(&api, &connector, &table).await;
}

#[tokio::test]
async fn the_paths_pick_the_data_and_the_error_however_they_are_spelled() {
    let (api, mut connector) = plain().await;
    let good = api.add("job");
    let bad = api.add("job");
    api.complete(&good, json!({"files": [{"name": "a"}]}));
    api.fail_run(&bad, &format!("Bad key {}", JobApi::TOKEN));
    for (path, data) in [
        ("output.files[0].name", json!("a")),
        (".output.files[*].name", json!(["a"])),
        ("$.nope", json!(null)),
    ] {
        connector.set("result", path);
        assert_eq!(connector.read(&good).await.unwrap().outcome, Outcome::Completed(data));
    }
    assert_eq!(
        connector.read(&bad).await.unwrap().outcome,
        Outcome::Failed("failed: Bad key …".into())
    );
    connector.set("status", "$.state");
    assert_eq!(connector.read(&good).await.unwrap_err().field.unwrap(), "status");
}

#[tokio::test]
async fn a_servers_own_error_decides_no_run() {
    let (api, connector) = plain().await;
    for (code, status) in [(500, "error"), (500, "completed"), (503, "failed")] {
        api.fail(Fault::Reply(Response::json(code, &json!({"status": status}))));
        assert_eq!(connector.read("job_1").await.unwrap_err().kind, FailureKind::Remote);
    }
}

#[tokio::test]
async fn a_start_is_repeatable_only_with_an_idempotency_header() {
    let (api, mut connector) = plain().await;
    assert_eq!(connector.runs().abilities().start, Starting::Once);
    connector.set("idempotency_header", "Idempotency-Key");
    assert_eq!(connector.runs().abilities().start, Starting::Idempotent);
    api.fail_starts(Fault::AnswerHeld);
    tokio::select! {
        _ = connector.start("", json!({"n": 1})) => panic!("the answer is held"),
        _ = api.started(1) => api.heal(),
    }
    let id = connector.start_again("", json!({"n": 1})).await.unwrap();
    assert_eq!((api.starts().len(), api.run(&id).input), (1, json!({"n": 1})));
    connector.cancel(&id).await;
    connector.cancel(&id).await;
    assert_eq!(api.run(&id).status, "cancelled");
}

#[tokio::test]
async fn an_id_stays_within_its_place_in_the_address() {
    let (api, connector) = plain().await;
    connector.read("../a b?c").await.unwrap_err();
    assert_eq!(api.requests()[0].path(), "/jobs/..%2Fa%20b%3Fc");
    assert_eq!(connector.read("..").await.unwrap_err().kind, FailureKind::Settings);
    assert_eq!(connector.locate(&format!("{}/jobs/a%20b?x=1", api.url())).unwrap(), "a b");
    assert_eq!(connector.locate(&format!("{}/jobs/a/logs", api.url())), None);
}

#[tokio::test]
async fn a_sandbox_is_followed_until_it_has_stopped() {
    let table = [
        ("pending running stopping snapshotting", "running"),
        ("stopped", "completed"),
        ("failed aborted", "failed"),
    ];
    for id in ["vercel-sandbox", "vercel-sandbox-session", "recoup-sandbox"] {
        let (api, connector) = preset(id).await;
        check_statuses(&api, &connector, &table).await;
        assert!(connector.read("unknown").await.is_err(), "{id}");
        api.set_token("other");
        assert_eq!(connector.read("job_1").await.unwrap_err().kind, FailureKind::Auth, "{id}");
    }
}

#[tokio::test]
async fn a_recoup_scrape_is_started_and_its_failures_are_read_from_a_500() {
    let (api, connector) = preset("recoup-scrape").await;
    let table = [
        ("READY RUNNING TIMING-OUT ABORTING UNKNOWN", "running"),
        ("SUCCEEDED", "completed"),
        ("FAILED ABORTED TIMED-OUT", "failed"),
    ];
    check_statuses(&api, &connector, &table).await;
    for input in [json!({"social_id": "s1"}), json!("s1")] {
        assert_eq!(api.run(&connector.start("", input).await.unwrap()).target, "s1");
    }
    let failure = connector.start("", json!({"id": "s1"})).await.unwrap_err();
    assert!(failure.untouched && failure.message.contains("{social_id}"));
}

#[test]
fn wrong_settings_blame_their_field() {
    assert_eq!(blamed("job", &preset_settings("vercel-sandbox")), "status_url");
    for (key, value) in [
        ("status_url", json!("https://example.org/jobs/")),
        ("status", json!("$.[")),
        ("succeeded", json!([])),
        ("auth_header", json!("x api key")),
        ("idempotency_header", json!("a b")),
        ("cancel_url", json!("https://example.org/cancel")),
    ] {
        let mut settings = json!({"status_url": "https://example.org/{id}", "token": "t"});
        settings[key] = value;
        assert_eq!(blamed("job", &settings), key);
    }
}

#[tokio::test]
async fn a_test_reads_the_named_run_or_says_that_nothing_was_checked() {
    let (api, mut connector) = plain().await;
    connector.cx.is_trial = true;
    let remark = async |connector: &TestConnector| {
        let batch = open("job", &connector.settings).unwrap().poll(&connector.cx, None).await;
        batch.map(|batch| json!({"text": batch.remark.unwrap().text, "unchecked": batch.unchecked}))
    };
    let unchecked = remark(&connector).await.unwrap();
    assert_eq!((&unchecked["unchecked"], api.request_count()), (&json!(true), 0));
    assert!(unchecked["text"].as_str().unwrap().starts_with("Nothing was checked."));

    let run = api.add("job");
    api.set_status(&run, "queued");
    connector.set("test_run", run.as_str());
    let checked = remark(&connector).await.unwrap();
    assert_eq!(checked["text"], format!("It works. The status of {run} is \"queued\"."));
    assert_eq!(checked["unchecked"], false);
    api.set_token("other");
    assert_eq!(remark(&connector).await.unwrap_err().kind, FailureKind::Auth);

    connector.cx.is_trial = false;
    assert_eq!(remark(&connector).await.unwrap()["unchecked"], true);
}

#[tokio::test]
async fn without_paths_the_whole_reply_is_the_result_or_the_reason() {
    let api = JobApi::start().await;
    let settings = json!({"status_url": api.settings()["status_url"], "token": JobApi::TOKEN});
    let connector = TestConnector::new("job", settings);
    let good = api.add("job");
    let bad = api.add("job");
    api.complete(&good, json!({"id": 1_790_123_456_789_012_345_u64}));
    api.fail_run(&bad, &format!("Bad key {}", JobApi::TOKEN));
    let Outcome::Completed(reply) = connector.read(&good).await.unwrap().outcome else { panic!() };
    assert_eq!(reply["output"].to_string(), r#"{"id":1790123456789012345}"#);
    let Outcome::Failed(reason) = connector.read(&bad).await.unwrap().outcome else { panic!() };
    assert!(reason.contains("Bad key …"), "{reason}");
}

#[tokio::test]
async fn a_cancel_that_was_not_sent_or_not_taken_fails() {
    let (api, mut connector) = plain().await;
    api.fail(Fault::Status(500));
    connector.runs().cancel(&connector.cx, "job_1").await.unwrap_err();
    connector.set("cancel_url", "");
    let failure = connector.runs().cancel(&connector.cx, "job_1").await.unwrap_err();
    assert_eq!(failure.field.unwrap(), "cancel_url");
}

#[tokio::test]
async fn an_id_too_long_for_a_number_is_followed_whole() {
    let (api, connector) = plain().await;
    let reply = Response::ok("application/json", r#"{"id": 900000000000000000001}"#);
    api.fail_starts(Fault::Reply(reply));
    assert_eq!(connector.start("", json!({})).await.unwrap(), "900000000000000000001");
}
