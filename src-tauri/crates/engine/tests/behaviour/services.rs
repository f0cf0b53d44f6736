//! What takes both the engine and a real plugin, against that plugin's stand-in.

use std::time::Duration;

use perch_engine::api::BeginSignIn;
use perch_standins::{Apify, GitLab, OAuth, Trigger};
use serde_json::{Value, json};

use crate::rig::{Rig, values};
use crate::watches::begin;

async fn following(plugin: &str, base_url: String, token: &str) -> Rig {
    let rig = Rig::with(perch_builtin::plugins()).await;
    let settings = json!({"base_url": base_url, "token": token});
    let add = json!({"plugin": plugin, "name": "work", "settings": settings, "secrets": {}});
    rig.ask("addConnector", add).await;
    rig
}

/// Resolves once a run of the watch has met a failure or has ended, and returns the watch's summary.
async fn troubled(rig: &Rig, id: i64) -> Value {
    loop {
        let summary = rig.ask("watch", json!({"id": id})).await["summary"].take();
        if !summary["failure"].is_null() || summary["status"] != "running" {
            return summary;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[tokio::test]
async fn a_task_that_is_not_deployed_is_named_at_once_and_at_the_deadline() {
    let trigger = Trigger::start().await;
    trigger.set_targets(&["render"]);
    let rig = following("trigger", trigger.url(), Trigger::TOKEN).await;
    let id = begin(&rig, json!({"target": "rendr", "start": [{}], "deadline": 4})).await;
    let failure = troubled(&rig, id).await["failure"].to_string();
    assert!(failure.contains("rendr is not deployed"), "{failure}");
    let result = rig.ask("watchResult", json!({"id": id, "wait": true})).await;
    let error = result["results"][0]["error"].as_str().unwrap();
    assert!(error.contains("rendr is not deployed") && !error.contains("be read"), "{error}");
}

#[tokio::test]
async fn runs_that_do_not_fit_an_apify_plan_wait_for_their_turn() {
    let apify = Apify::start().await;
    apify.set_capacity(2);
    let rig = following("apify", apify.base_url(), Apify::TOKEN).await;
    let id = begin(&rig, json!({"target": "a/b", "start": [{}, {}, {}], "interval": 1})).await;
    let refusals = || apify.requests().iter().filter(|one| one.answered == Some(402)).count();
    while refusals() == 0 {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    apify.set_first_status("SUCCEEDED");
    apify.open().iter().for_each(|run| apify.complete(run, json!([])));
    let result = rig.ask("watchResult", json!({"id": id, "wait": true})).await;
    assert_eq!((&result["status"], apify.starts().len()), (&json!("completed"), 3), "{result}");
}

#[tokio::test]
async fn a_gitlab_application_without_the_device_grant_is_not_called_declined() {
    let gitlab = GitLab::start().await;
    gitlab.oauth().turn_off_device_grant();
    let rig = Rig::with(perch_builtin::plugins()).await;
    let settings = values(json!({"base_url": gitlab.base_url(), "client_id": OAuth::CLIENT_ID}));
    let sign_in =
        BeginSignIn { plugin: "gitlab".into(), settings, with_code: true, ..Default::default() };
    let error = format!("{:?}", rig.engine.call(sign_in).await.err());
    assert!(error.contains("Turn on") && error.contains("client_id"), "{error}");
}
