//! `SIGKILL` at each stage of a watch: no run starts twice, and none is lost.

use perch_standins::Fault;
use perch_tests::{Home, eventually};
use serde_json::{Value, json};

use crate::watches::{column, complete_all, job, spec_file, trigger};

async fn queue(home: &Home, spec: Value) {
    home.run(&["watch", "--file", &spec_file(home, spec)]).await.ok();
}

async fn watch(home: &Home) -> Value {
    home.run(&["watches", "--json"]).await.json()[0].clone()
}

async fn ended(home: &Home) -> Value {
    eventually("the watch's end", async || {
        Some(watch(home).await).filter(|watch| watch["status"] != "running")
    })
    .await
}

#[tokio::test]
async fn killed_while_starting_with_a_key_it_finds_the_same_run() {
    let (home, service) = trigger().await;
    service.fail_starts(Fault::AnswerHeld);
    queue(&home, json!({"target": "render", "start": [1]})).await;
    let mut serve = home.serve().await;
    let run = service.started(1).await.remove(0).id;
    serve.kill().await;
    service.heal();
    service.complete(&run, json!(1));

    let _serve = home.serve().await;
    let watch = ended(&home).await;
    assert_eq!((&watch["status"], column(&watch, "runId")), (&json!("completed"), json!([run])));
    assert_eq!(service.starts().len(), 1);
}

#[tokio::test]
async fn killed_while_starting_without_a_key_it_reports_the_doubt_and_goes_on() {
    let (home, service) = job().await;
    service.fail_starts(Fault::AnswerHeld);
    queue(&home, json!({"start": [{"n": 1}, {"n": 2}], "batchSize": 1})).await;
    let mut serve = home.serve().await;
    service.started(1).await;
    serve.kill().await;
    service.heal();

    let _serve = home.serve().await;
    let watch =
        tokio::select! { watch = ended(&home) => watch, never = complete_all(&service) => never };
    assert_eq!(column(&watch, "status"), json!(["failed", "completed"]));
    assert!(watch["results"][0]["error"].as_str().unwrap().contains("uncertain"));
    assert_eq!(service.starts().len(), 2);
}

#[tokio::test]
async fn killed_while_following_between_batches_and_after_the_end_it_tells_once() {
    let (home, service) = job().await;
    queue(&home, json!({"start": [{"n": 1}, {"n": 2}, {"n": 3}, {"n": 4}], "batchSize": 2})).await;
    let known = async |count: usize| {
        let ids = async || {
            column(&watch(&home).await, "runId")
                .as_array()
                .unwrap()
                .iter()
                .filter(|id| id.is_string())
                .count()
        };
        eventually("the runs' ids", async || (ids().await == count).then_some(())).await;
    };
    let mut told = 0;
    for batch in 1..=2 {
        let mut serve = home.serve().await;
        known(2 * batch).await;
        serve.kill().await;
        told += serve.output().matches("Render completed").count();
        // They end while Perch is closed.
        service.open().iter().for_each(|id| service.complete(id, json!(batch)));
    }
    let mut serve = home.serve().await;
    assert_eq!(column(&ended(&home).await, "data"), json!([1, 1, 2, 2]));
    serve.printed("Render completed").await;
    home.run(&["sync"]).await.ok();
    serve.kill().await;
    told += serve.output().matches("Render completed").count();

    let mut serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    serve.quit().await;
    told += serve.output().matches("Render completed").count();
    assert_eq!((told, service.starts().len(), service.most_open()), (1, 4, 2));
    assert_eq!(home.titles().await, ["Render completed"]);
}

#[tokio::test]
async fn only_starts_that_were_sent_are_in_doubt() {
    let (home, service) = job().await;
    service.fail_starts(Fault::AnswerHeld);
    queue(&home, json!({"start": vec![json!({}); 10]})).await;
    let mut serve = home.serve().await;
    service.started(6).await;
    serve.kill().await;
    service.heal();

    let _serve = home.serve().await;
    let watch =
        tokio::select! { watch = ended(&home) => watch, never = complete_all(&service) => never };
    let completed = column(&watch, "status")
        .as_array()
        .unwrap()
        .iter()
        .filter(|status| *status == "completed")
        .count();
    assert_eq!((completed, service.starts().len()), (4, 10));
}
