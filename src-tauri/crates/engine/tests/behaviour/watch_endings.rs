//! A watch says only what happened: about cancelling, starting, and its callback.

use std::time::Duration;

use perch_connector::Failure;
use perch_connector::runs::Outcome;
use perch_standins::{JobApi, Response, Server};
use serde_json::{Value, json};

use crate::rig::{Rig, pass};
use crate::watches::begin;

const TROUBLE: &str = "The service is having trouble (503). Perch keeps trying.";

async fn errors(rig: &Rig, id: i64) -> Vec<String> {
    let result = rig.ask("watchResult", json!({"id": id, "wait": false})).await;
    let results = result["results"].as_array().unwrap().iter();
    results.map(|run| run["error"].as_str().unwrap_or_default().to_owned()).collect()
}

async fn summary(rig: &Rig, id: i64) -> Value {
    rig.ask("watch", json!({"id": id})).await["summary"].take()
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_watch_is_called_cancelled_and_its_json_stays() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"start": [1, 2, 3, 4, 5, 6], "batchSize": 2})).await;
    rig.ask("cancelWatch", json!({"id": id})).await;
    let shown = rig.desktop.shown().remove(0);
    assert_eq!(
        [shown.title, shown.body],
        ["Render was cancelled", "0 of 6 completed, 4 never started"]
    );
    let summary = summary(&rig, id).await;
    assert_eq!([&summary["status"], &summary["progress"]], ["failed", "6 of 6 done, 6 failed"]);
    assert_eq!(summary["headline"], "0 of 6 completed, 4 never started");
}

#[tokio::test(start_paused = true)]
async fn a_cancel_that_the_service_refuses_is_not_called_done() {
    let rig = Rig::new().await;
    let id = begin(&rig, json!({"runs": ["a", "b"]})).await;
    rig.service.fail(Failure::remote(TROUBLE));
    rig.ask("cancelWatch", json!({"id": id})).await;
    let shown = rig.desktop.shown().remove(0);
    assert_eq!(
        [shown.title, shown.body],
        ["Render could not be stopped", "0 of 2 completed, 2 may still be running"]
    );
    assert_eq!(summary(&rig, id).await["unstopped"], 2);
    let error = errors(&rig, id).await.remove(0);
    assert!(error.contains("503") && !error.contains("keeps trying"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn after_a_batch_of_uncertain_starts_no_more_are_started() {
    let rig = Rig::new().await;
    rig.service.fail(Failure::remote(TROUBLE));
    let id = begin(&rig, json!({"start": [1, 2, 3, 4, 5, 6], "batchSize": 2})).await;
    let errors = errors(&rig, id).await;
    let uncertain = errors.iter().filter(|error| error.starts_with("It is uncertain"));
    assert_eq!(uncertain.count(), 2, "{errors:?}");
    assert!(errors[2..].iter().all(|error| error.starts_with("This run was not started")));
    assert!(errors.iter().all(|error| !error.contains("keeps trying")), "{errors:?}");
    assert_eq!(summary(&rig, id).await["uncertain"], 2);
}

#[tokio::test(start_paused = true)]
async fn a_retry_takes_back_the_callback_that_was_not_delivered() {
    let mut rig = Rig::new().await;
    let callback = json!({"url": "https://hooks.test/", "secret": "a0secret"});
    let id = begin(&rig, json!({"runs": ["a"], "callback": callback})).await;
    rig.keyring.lock(true);
    rig.restart().await;
    rig.service.set_run("a", Outcome::Failed("No.".into()));
    pass(20).await;
    rig.service.set_run("a", Outcome::Completed(Value::Null));
    rig.ask("retryWatch", json!({"id": id})).await;

    let sql =
        "SELECT group_concat(act ->> 'body' ->> 'status') FROM outbox WHERE act ->> 'act' = 'post'";
    let owed: String = rig.database().query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(owed, "completed");
}

#[tokio::test]
async fn a_callback_that_is_refused_can_be_corrected_and_sent_again() {
    let receiver = Server::start(|request| match request.header("x-callback-secret") {
        Some("right") => Response::status(200),
        _ => Response::status(401),
    });
    let receiver = receiver.await;
    let rig = Rig::new().await;
    rig.service.set_run("a", Outcome::Completed(Value::Null));
    let callback = |secret| json!({"url": receiver.url(), "secret": secret});
    let id = begin(&rig, json!({"runs": ["a"], "callback": callback("wrong")})).await;
    let state_has = async |key: &str| {
        while rig.ask("watch", json!({"id": id})).await["callback"]["state"][key].is_null() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    state_has("error").await;
    rig.ask("sendCallback", json!({"id": id, "callback": callback("right")})).await;
    state_has("delivered").await;

    let requests = receiver.requests();
    let keys = [&requests[0], requests.last().unwrap()].map(|one| one.header("idempotency-key"));
    assert!(keys[0].is_some() && keys[0] == keys[1]);
    assert_eq!(summary(&rig, id).await["callbackError"], Value::Null);
    assert_eq!(rig.keyring.entries(), 1);
}

#[tokio::test(start_paused = true)]
async fn watches_that_are_offline_with_no_connector_to_say_so_tell_it_once() {
    let rig = Rig::new().await;
    let offline = Failure::network("No route.").into_offline();
    rig.service.state().runs.insert("r".into(), Err(offline));
    for _ in 0..2 {
        begin(&rig, json!({"runs": ["r"], "deadline": 86400})).await;
    }
    pass(3600).await;
    assert_eq!(rig.desktop.titles(), ["Still Waiting"]);
    rig.service.set_run("r", Outcome::Running);
    pass(60).await;
    assert_eq!(rig.desktop.on_screen(), 0);
}

#[tokio::test]
async fn a_token_that_a_watch_finds_rejected_shows_on_its_job_connector() {
    let service = JobApi::start().await;
    let rig = Rig::with(perch_builtin::plugins()).await;
    let mut settings = service.settings();
    settings["token"] = "a0wrong0token".into();
    let add = json!({"plugin": "job", "name": "work", "settings": settings, "secrets": {}});
    rig.ask("addConnector", add).await;
    rig.sync(1).await;
    assert!(rig.status().await.unchecked);

    let id = begin(&rig, json!({"runs": [service.add("render")]})).await;
    while summary(&rig, id).await["failure"].is_null() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let status = rig.ask("connector", json!({"name": "work"})).await["status"].take();
    assert_eq!([&status["state"], &status["failure"]["field"]], ["error", "token"]);
    rig.set(json!({"token": JobApi::TOKEN})).await;
    assert_eq!(rig.status().await.failure, None);
}

#[tokio::test(start_paused = true)]
async fn a_run_whose_data_is_still_coming_does_not_time_out() {
    let rig = Rig::new().await;
    rig.service.set_run("r", Outcome::Completed(json!([1])));
    rig.service.state().parts_left = 20;
    let id = begin(&rig, json!({"runs": ["r"], "deadline": 30})).await;
    pass(201).await;
    assert_eq!(summary(&rig, id).await["status"], "completed");
}
