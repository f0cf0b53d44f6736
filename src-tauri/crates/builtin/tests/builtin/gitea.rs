//! What a real Gitea cannot be made to do without a runner.

use chrono::TimeDelta;
use perch_standins::Gitea;
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, assert_event};

pub fn settings(gitea: &Gitea, follow: &str) -> Value {
    json!({"base_url": gitea.url(), "token": Gitea::TOKEN, "repos": Gitea::REPO, "follow": follow})
}

#[tokio::test]
async fn a_run_that_is_run_again_is_reported_again() {
    let gitea = Gitea::start().await;
    let mut connector = TestConnector::synced("gitea", settings(&gitea, "runs")).await;
    let run = gitea.add("runs", "Mend the build");
    gitea.edit("runs", run, |run| run["conclusion"] = "failure".into());
    assert_eq!(connector.news().await, ["ci.yml in ada/engine failed"]);
    gitea.edit("runs", run, |run| {
        run["status"] = "queued".into();
        run["conclusion"] = Value::Null;
    });
    assert_eq!(connector.news().await.len(), 0);
    gitea.edit("runs", run, |run| {
        run["status"] = "completed".into();
        run["conclusion"] = "success".into();
        run["completed_at"] = json!(gitea.now() + TimeDelta::seconds(5));
    });
    assert_eq!(connector.news().await, ["ci.yml in ada/engine succeeded"]);
}

#[tokio::test]
async fn runs_are_paged_with_no_header_to_go_by() {
    let gitea = Gitea::start().await;
    let mut connector = TestConnector::synced("gitea", settings(&gitea, "runs")).await;
    (0..120).for_each(|_| _ = gitea.add("runs", "Nightly"));
    assert_eq!(connector.news().await.len(), 120);
}

#[tokio::test]
async fn forgejos_runs_are_read() {
    let gitea = Gitea::start().await;
    let mut connector = TestConnector::synced("gitea", settings(&gitea, "runs")).await;
    gitea.add_forgejo_run("Mend the build", "failure");
    gitea.add_forgejo_run("Not yet", "running");
    let [item] = &connector.sync().await[..] else { panic!("not one item") };
    assert_event(
        item,
        "gitea.run_updated",
        json!({"workflow": "ci.yml", "branch": "main", "number": 11}),
    );
    assert!(item.message.content.starts_with("Mend the build") && item.message.timestamp.is_some());
    assert_eq!(connector.wrong().await, ["ci.yml in ada/engine is failing"]);
}
