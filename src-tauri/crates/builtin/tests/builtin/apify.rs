//! Apify.

use chrono::TimeDelta;
use perch_connector::runs::{Outcome, Starting};
use perch_standins::{Apify, Fault, Response};
use serde_json::{Value, json};

use crate::test_connector::TestConnector;

async fn following() -> (Apify, TestConnector) {
    let apify = Apify::start().await;
    let settings = json!({"base_url": apify.base_url(), "token": Apify::TOKEN});
    (apify, TestConnector::synced("apify", settings).await)
}

#[tokio::test]
async fn every_status_has_its_outcome_and_each_ending_is_reported() {
    let (apify, mut connector) = following().await;
    for (statuses, verdict) in [
        ("READY RUNNING TIMING-OUT ABORTING FINISHED", "running"),
        ("SUCCEEDED", "completed"),
        ("FAILED TIMED-OUT", "failed"),
        ("ABORTED", "cancelled"),
    ] {
        for status in statuses.split(' ') {
            let run = apify.add("acme~scraper");
            apify.set_status(&run, status);
            assert_eq!(connector.verdict(&run, status).await, verdict);
            let items = connector.sync().await;
            let reported =
                items.first().map(|item| item.events[0].payload["result"].as_str().unwrap());
            assert_eq!(reported.unwrap_or("running"), verdict);
        }
    }
}

#[tokio::test]
async fn the_data_is_every_page_of_the_dataset() {
    let (apify, connector) = following().await;
    for count in [0, 1000, 2500] {
        let run = apify.add("acme~scraper");
        let items = (0..count).map(|n| json!({"n": n})).collect::<Value>();
        apify.complete(&run, items.clone());
        assert_eq!(connector.read(&run).await.unwrap().outcome, Outcome::Completed(items));
    }
}

#[tokio::test]
async fn a_dataset_that_fails_decides_nothing_and_one_that_expired_is_null() {
    let (apify, connector) = following().await;
    let run = apify.add("acme~scraper");
    apify.complete(&run, json!([1]));
    apify.fail_only(Fault::Status(503), |request| request.path().contains("datasets"));
    assert!(connector.read(&run).await.is_err());
    apify.fail_only(Fault::Status(404), |request| request.path().contains("datasets"));
    assert_eq!(connector.read(&run).await.unwrap().outcome, Outcome::Completed(Value::Null));
}

#[tokio::test]
async fn an_actor_is_started_by_any_of_its_names() {
    let (apify, connector) = following().await;
    apify.set_targets(&["acme~scraper"]);
    assert_eq!(connector.runs().targets(&connector.cx).await.unwrap(), ["acme/scraper"]);
    for name in ["acme/scraper", "acme~scraper", "https://apify.com/acme/scraper/input-schema"] {
        let id = connector.start(name, json!({"url": "a"})).await.unwrap();
        assert_eq!(apify.run(&id).input, json!({"url": "a"}));
    }
    assert_eq!((connector.runs().abilities().start, apify.most_open()), (Starting::Once, 3));
}

#[tokio::test]
async fn a_refused_start_is_certain_and_a_lost_one_is_not() {
    let (apify, connector) = following().await;
    apify.fail_starts(Fault::Status(402));
    let failure = connector.start("a/b", json!({})).await.unwrap_err();
    assert!(failure.untouched && failure.message.contains("usage limit"));
    apify.fail_starts(Fault::AnswerLost);
    assert!(!connector.start("a/b", json!({})).await.unwrap_err().untouched);
    assert_eq!(apify.starts().len(), 1);
}

#[tokio::test]
async fn a_pasted_run_is_located_and_aborted() {
    let (apify, connector) = following().await;
    let run = apify.add("acme~scraper");
    let id =
        connector.locate(&format!("https://console.apify.com/actors/x/runs/{run}#output")).unwrap();
    connector.cancel(&id).await;
    assert_eq!(apify.run(&run).status, "ABORTED");
}

#[tokio::test]
async fn every_page_of_runs_is_reported_and_a_resurrected_run_again() {
    let (apify, mut connector) = following().await;
    let runs: Vec<_> = (0..230).map(|_| apify.add("acme~scraper")).collect();
    runs.iter().for_each(|run| apify.fail_run(run, "Blocked"));
    assert_eq!(connector.news().await.len(), 230);
    apify.shift_clock(TimeDelta::minutes(1));
    apify.complete(&runs[229], json!([]));
    assert_eq!(connector.news().await, ["Actor acme/scraper succeeded"]);
}

#[tokio::test]
async fn a_report_names_the_actor_and_the_reason_and_asks_for_each_once() {
    let (apify, mut connector) = following().await;
    apify.fail_run(&apify.add("acme~scraper"), "The site blocked every request.");
    let message = connector.sync().await.remove(0).message;
    assert_eq!(message.title.unwrap(), "Actor acme/scraper failed");
    assert!(message.content.starts_with("The site blocked every request."), "{}", message.content);
    let asked = apify.request_count();
    connector.sync().await;
    assert_eq!(apify.request_count(), asked + 1);

    apify.fail_only(Fault::Status(500), |request| !request.path().ends_with("/actor-runs"));
    apify.fail_run(&apify.add("acme~other"), "Unknown");
    assert_eq!(connector.news().await.len(), 1);
}

#[tokio::test]
async fn items_of_nine_megabytes_give_as_many_as_fit() {
    let (apify, connector) = following().await;
    let run = apify.add("acme~scraper");
    apify.complete(&run, json!(vec!["x".repeat(9_000_000); 4]));
    let data = loop {
        if let Outcome::Completed(data) = connector.read(&run).await.unwrap().outcome {
            break data;
        }
    };
    let kept = data["items"].as_array().unwrap().len();
    assert_eq!((&data["cut"], &data["total"], kept), (&json!(true), &json!(4), 3));
}

#[tokio::test]
async fn a_download_that_is_interrupted_goes_on_where_it_was() {
    let (apify, connector) = following().await;
    let run = apify.add("acme~scraper");
    let items = (0..2500).map(|n| json!({"n": n})).collect::<Value>();
    apify.complete(&run, items.clone());
    fn offset(request: &perch_standins::Request) -> Option<usize> {
        request.query("offset")?.parse().ok()
    }
    apify.fail_only(Fault::Status(503), |request| offset(request) >= Some(1000));
    connector.read(&run).await.unwrap_err();

    apify.fail_only(Fault::Hang, |request| offset(request).is_some());
    let asked = apify.request_count();
    tokio::select! {
        _ = connector.read(&run) => panic!("it did not wait"),
        () = apify.received(asked + 2) => {}
    }
    apify.heal();
    assert!(connector.read(&run).await.unwrap().outcome == Outcome::Completed(items));
    assert!(apify.requests()[asked..].iter().filter_map(offset).all(|offset| offset >= 1000));
}

#[tokio::test]
async fn a_refusal_gives_apifys_own_reason_and_its_link() {
    let (apify, connector) = following().await;
    apify.require_approval();
    let failure = connector.start("acme/scraper", json!({})).await.unwrap_err();
    let link =
        failure.message.split(' ').find(|word| word.starts_with("https://console.apify.com/"));
    assert!(link.is_some_and(|link| link.ends_with("?approvePermissions=true")), "{failure}");
    assert!(failure.message.contains("requires full access"), "{failure}");
    assert!(failure.untouched && failure.field.is_none());

    let error = json!({"error": {"type": "actor-is-not-rented", "message": "You must rent it."}});
    apify.fail_starts(Fault::Reply(Response::json(403, &error)));
    let failure = connector.start("acme/scraper", json!({})).await.unwrap_err();
    assert!(failure.message.contains("You must rent it"), "{failure}");
}

#[tokio::test]
async fn a_full_plan_is_a_wait_unless_the_actor_can_never_fit() {
    let (apify, connector) = following().await;
    apify.set_capacity(0);
    assert!(!connector.start("acme/scraper", json!({})).await.unwrap_err().is_wait());
    apify.set_capacity(1);
    connector.start("acme/scraper", json!({})).await.unwrap();
    let failure = connector.start("acme/scraper", json!({})).await.unwrap_err();
    assert!(failure.is_wait() && failure.untouched, "{failure:?}");
}
