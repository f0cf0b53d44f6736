//! Watches from the command line, against each service's stand-in.

use perch_standins::{Apify, Fault, Jenkins, JobApi, Response, RunService, Server, Trigger};
use perch_tests::{Home, Ran, eventually};
use serde_json::{Value, json};

use crate::keys;

pub async fn trigger() -> (Home, Trigger) {
    let mut home = Home::default();
    let service = Trigger::start().await;
    home.add("trigger", "prod", json!({"base_url": service.url()}), Some(Trigger::TOKEN)).await;
    (home, service)
}

/// Its starts carry no idempotency key.
pub async fn job() -> (Home, JobApi) {
    let mut home = Home::default();
    let service = JobApi::start().await;
    home.add("job", "prod", service.settings(), Some(JobApi::TOKEN)).await;
    (home, service)
}

pub fn spec_file(home: &Home, mut spec: Value) -> String {
    spec["name"] = json!("Render");
    spec["connector"] = json!("prod");
    spec["interval"] = json!(0.1);
    home.file("spec.json", spec.to_string())
}

pub async fn wait(home: &Home, spec: Value) -> Ran {
    home.run(&["watch", "--wait", "--file", &spec_file(home, spec)]).await
}

pub fn column(result: &Value, field: &str) -> Value {
    result["results"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// Completes whatever is open, for ever.
pub async fn complete_all(service: &RunService) -> ! {
    loop {
        service.open().iter().for_each(|id| service.complete(id, json!([{"id": id}])));
        tokio::time::sleep(std::time::Duration::from_millis(150)).await;
    }
}

#[tokio::test]
async fn the_result_lists_every_run_in_input_order() {
    let (home, service) = trigger().await;
    let runs = [(); 4].map(|()| service.add("render"));
    service.complete(&runs[3], json!({"video": "a.mp4"}));
    service.fail_run(&runs[2], "Out of memory");
    service.set_status(&runs[1], "CANCELED");
    service.set_status(&runs[0], "TELEPORTING");

    let ran = wait(&home, json!({"runs": runs, "deadline": 1})).await;
    let result = ran.json();
    assert_eq!((ran.code, keys(&result)), (1, vec!["threadId", "status", "results"]));
    assert_eq!(keys(&result["results"][0]), ["runId", "status", "data", "error"]);
    assert_eq!((&result["status"], column(&result, "runId")), (&json!("timeout"), json!(runs)));
    assert_eq!(column(&result, "status"), json!(["timeout", "failed", "failed", "completed"]));
    for (row, word) in ["TELEPORTING", "cancelled", "Out of memory"].into_iter().enumerate() {
        assert!(result["results"][row]["error"].as_str().unwrap().contains(word), "{result}");
    }
    assert_eq!(result["results"][3]["data"], json!({"video": "a.mp4"}));

    let listed = home.run(&["watches", "--json"]).await.json();
    assert_eq!(
        listed,
        json!([{"name": "Render", "status": "timeout", "results": result["results"]}])
    );
    assert_eq!(home.titles().await, ["Render timed out"]);
    let events = home.lines(&["events", "--json"]).await;
    assert_eq!(events.iter().filter(|event| event["type"] == "watch.finished").count(), 1);
}

#[tokio::test]
async fn every_service_runs_its_batches_one_after_another() {
    let trigger = Trigger::start().await;
    let apify = Apify::start().await;
    let jenkins = Jenkins::start().await;
    let job = JobApi::start().await;
    let services: [(&str, &RunService, Value, &str); 4] = [
        ("trigger", &trigger, json!({"base_url": trigger.url()}), Trigger::TOKEN),
        ("apify", &apify, json!({"base_url": apify.base_url()}), Apify::TOKEN),
        (
            "jenkins",
            &jenkins,
            json!({"base_url": jenkins.base_url(), "user": Jenkins::USER}),
            Jenkins::TOKEN,
        ),
        ("job", &job, job.settings(), JobApi::TOKEN),
    ];
    for (plugin, service, settings, token) in services {
        let mut home = Home::default();
        home.add(plugin, "prod", settings, Some(token)).await;
        let inputs: Vec<_> = (0..7).map(|n| json!({"n": n})).collect();
        let ran = tokio::select! {
            ran = wait(&home, json!({"target": "render-params", "start": inputs, "batchSize": 3})) => ran,
            never = complete_all(service) => never,
        };
        assert_eq!(column(&ran.json(), "status"), json!(vec!["completed"; 7]), "{plugin}: {ran:?}");
        assert_eq!((ran.code, service.starts().len()), (0, 7), "{plugin}");
        assert!(service.most_open() <= 3, "{plugin}");
    }
}

#[tokio::test]
async fn a_pasted_url_finds_its_connector() {
    let (home, service) = trigger().await;
    let run = service.add("render");
    service.complete(&run, json!(1));
    let result = home.run(&["watch", &service.run_url(&run), "--wait"]).await;
    assert_eq!((result.code, column(&result.json(), "runId")), (0, json!([run])));
    assert!(
        home.run(&["watch", "https://example.org/runs/1"])
            .await
            .failed(1)
            .contains("Add a connector")
    );
}

#[tokio::test]
async fn a_run_that_cannot_start_is_a_failed_row() {
    let mut home = Home::default();
    let service = Apify::start().await;
    home.add("apify", "prod", json!({"base_url": service.base_url()}), Some(Apify::TOKEN)).await;
    service.set_targets(&["acme~render"]);
    let result = wait(&home, json!({"target": "acme/rendr", "start": [1, 2]})).await.json();
    assert_eq!(
        (column(&result, "status"), column(&result, "runId")),
        (json!(["failed", "failed"]), json!([null, null]))
    );
    assert!(result["results"][0]["error"].as_str().unwrap().contains("could not be started"));
}

#[tokio::test]
async fn a_lost_answer_is_uncertain_and_not_repeated() {
    let (home, service) = job().await;
    service.fail_starts(Fault::AnswerLost);
    let result = wait(&home, json!({"start": [{}]})).await.json();
    assert!(result["results"][0]["error"].as_str().unwrap().contains("uncertain"));
    assert_eq!(service.starts().len(), 1);
}

#[tokio::test]
async fn a_bad_spec_is_refused_with_its_field() {
    let (home, _service) = trigger().await;
    for (spec, named) in [
        (json!({"runs": []}), "runs: "),
        (json!({"runs": [""]}), "runs: "),
        (json!({"start": [1]}), "target: "),
        (json!({"runs": ["a"], "batchSize": 0}), "batchSize: "),
        (json!({"runs": ["a"], "deadline": "soon"}), "deadline: "),
        (json!({"runs": ["a"], "deadlin": 5}), "deadlin"),
        (json!({"runs": ["a"], "callback": {"url": "ftp://x"}}), "callback.url: "),
    ] {
        let error = wait(&home, spec).await.failed(1);
        assert!(error.contains(named), "{error}");
    }
    assert_eq!(home.run(&["watches", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn a_spec_saved_as_utf_16_or_with_a_mark_reads_the_same() {
    let (home, service) = trigger().await;
    let run = service.add("render");
    service.complete(&run, json!(1));
    let text =
        format!("\u{feff}{}\r\n", json!({"name": "Café", "connector": "prod", "runs": [run]}));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        home.run(&["watch", "--wait", "--file", &home.file("spec.json", bytes)]).await.ok();
    }
    assert_eq!(home.titles().await, ["Café completed"; 2]);
}

#[tokio::test]
async fn a_callback_outlasts_a_dead_receiver_and_a_kill() {
    let (mut home, service) = trigger().await;
    let receiver = Server::start(|_| Response::status(200)).await;
    receiver.fail(Fault::Status(503));
    home.set_variable("HOOK", "callback0secret");
    let run = service.add("render");
    service.complete(&run, json!(1));

    let callback = json!({"url": receiver.url(), "threadId": "t1", "secretEnv": "HOOK"});
    let ran = wait(&home, json!({"runs": [run], "callback": callback})).await;
    assert!(ran.err.contains("callback was not delivered"), "{ran:?}");
    assert!(home.run(&["watches"]).await.ok().contains("The callback is not delivered: "));
    let mut serve = home.serve().await;
    serve.printed("Delivery of watch:1:callback").await;
    serve.kill().await;
    receiver.heal();
    let _serve = home.serve().await;
    eventually("the callback", async || {
        receiver.requests().iter().any(|one| one.answered == Some(200)).then_some(())
    })
    .await;

    let requests = receiver.requests();
    assert!(requests.len() >= 3 && requests[0].header("idempotency-key").is_some());
    for request in &requests {
        assert_eq!(
            (request.json(), request.header("x-callback-secret")),
            (ran.json(), Some("callback0secret"))
        );
        assert_eq!(request.header("idempotency-key"), requests[0].header("idempotency-key"));
    }
    assert!(ran.json()["threadId"] == "t1" && !home.holds("callback0secret"));
}

#[tokio::test]
async fn a_waiting_command_hands_its_watch_to_a_starting_engine() {
    let (home, service) = trigger().await;
    let run = service.add("render");
    let mut waiting =
        home.spawn(&["watch", "--wait", "--file", &spec_file(&home, json!({"runs": [run]}))]);
    service.received(1).await;
    let serve = home.serve().await;
    service.complete(&run, json!(1));
    assert!(waiting.exited().await.success(), "{}", waiting.output());
    serve.printed("Notification: Render completed").await;
}

#[tokio::test]
async fn a_start_that_was_taken_and_redirected_is_never_repeated() {
    for (redirect, then) in [(303, 429), (302, 405)] {
        let service = Server::start(move |request| match request.path() {
            "/start" => Response::redirect(redirect, "/jobs/1"),
            _ => Response::status(then).with("retry-after", 1),
        });
        let mut home = Home::default();
        let service = service.await;
        let settings = json!({"status_url": service.url() + "/jobs/{id}", "start_url": service.url() + "/start"});
        home.add("job", "prod", settings, None).await;
        let result = wait(&home, json!({"start": [{}]})).await.json();
        assert!(result["results"][0]["error"].as_str().unwrap().contains("uncertain"), "{result}");
        assert_eq!(service.requests().iter().filter(|request| request.method == "POST").count(), 1);
    }
}

#[tokio::test]
async fn data_nested_to_the_limit_is_kept_whole() {
    let nested = format!("{}{}", "[".repeat(126), "]".repeat(126));
    let body = format!(r#"{{"status": "completed", "out": {nested}}}"#);
    let mut home = Home::default();
    let service = Server::start(move |_| Response::ok("application/json", body.clone())).await;
    home.add("job", "prod", json!({"status_url": service.url() + "/{id}", "result": "out"}), None)
        .await;
    home.run(&[
        "rule",
        "add",
        &home.file("rule.json", r#"{"name": "A", "then": [{"action": "star"}]}"#),
    ])
    .await
    .ok();
    let _serve = home.serve().await;
    assert!(wait(&home, json!({"runs": ["a"]})).await.ok().contains(&nested));
    assert!(home.run(&["events", "--json"]).await.ok().contains(&nested));
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs SIGTERM")]
async fn an_interrupted_watch_says_that_it_remains_and_can_be_cancelled() {
    let (home, service) = trigger().await;
    let spec = spec_file(&home, json!({"target": "render", "start": [1, 2], "batchSize": 1}));
    let mut waiting = home.spawn(&["watch", "--wait", "--file", &spec]);
    service.started(1).await;
    assert!(!waiting.quit().await.success() && waiting.output().contains("The watch remains"));
    home.run(&["watches", "--cancel", "Render"]).await.ok();
    assert_eq!((service.starts().len(), service.open().len()), (1, 0));
    home.run(&["remove", "prod"]).await.ok();
}
