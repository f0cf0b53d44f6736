//! Settings that a service answers with an empty success, although nothing can ever arrive.

use chrono::TimeDelta;
use perch_standins::{Fault, GitHub, GitLab, Gitea, Jenkins, JobApi, Response};
use serde_json::{Value, json};

use crate::test_connector::TestConnector;
use crate::{gitea, github_lists, gitlab_lists};

/// The warning that Test gives, with its field.
async fn tested(plugin: &'static str, settings: Value) -> String {
    let mut connector = TestConnector::new(plugin, settings);
    connector.cx.is_trial = true;
    connector.sync().await;
    let warning = connector.warning.expect("a warning");
    format!("{}: {}", warning.field.unwrap(), warning.message)
}

#[tokio::test]
async fn a_repository_with_tags_and_no_releases_is_warned_of() {
    let github = GitHub::start().await;
    github.repo("octo/hello").push_tag("v1");
    let gitlab = GitLab::start().await;
    gitlab.push_tag("v1");
    let gitea = Gitea::start().await;
    gitea.add("tags", "v1");
    for (plugin, settings) in [
        ("github", github_lists::settings(&github, "releases")),
        ("gitlab", gitlab_lists::settings(&gitlab, "releases")),
        ("gitea", gitea::settings(&gitea, "releases")),
    ] {
        assert!(tested(plugin, settings).await.contains("has tags but no releases"), "{plugin}");
    }
}

#[tokio::test]
async fn the_warning_outlasts_quiet_polls_and_ends_with_the_first_row() {
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    repo.remove_workflows();
    let mut connector =
        TestConnector::synced("github", github_lists::settings(&github, "runs")).await;
    let asked = github.request_count();
    connector.sync().await;
    assert!(connector.warning.as_ref().unwrap().message.contains("has no workflows"));
    assert_eq!(github.request_count(), asked + 1);
    repo.start_run("CI");
    connector.sync().await;
    assert_eq!(connector.warning, None);
}

#[tokio::test]
async fn a_repository_that_is_archived_later_is_noticed_within_a_day() {
    let (github, repo, mut connector) = github_lists::following("issues").await;
    assert_eq!(connector.warning, None);
    repo.archive();
    github.shift_clock(TimeDelta::days(1));
    connector.pass(TimeDelta::days(1));
    connector.sync().await;
    assert!(connector.warning.unwrap().message.starts_with("octo/hello is archived"));
}

#[tokio::test]
async fn a_gitlab_projects_token_has_no_to_dos() {
    let gitlab = GitLab::start().await;
    gitlab.use_project_token();
    let warning = tested("gitlab", gitlab_lists::settings(&gitlab, "notifications")).await;
    assert!(warning.starts_with("token: ") && warning.contains("personal"), "{warning}");

    let settings = gitlab_lists::settings(&gitlab, "notifications");
    let mut connector = TestConnector::synced("gitlab", settings).await;
    assert!(connector.warning.is_some());
    let personal = json!({"id": 1, "bot": false});
    gitlab.fail_only(Fault::Reply(Response::json(200, &personal)), |one| {
        one.path().ends_with("/user")
    });
    connector.restart();
    connector.sync().await;
    assert_eq!(connector.warning, None);
}

#[tokio::test]
async fn a_jenkins_that_shows_no_job_is_warned_of() {
    let jenkins = Jenkins::start().await;
    jenkins.open_to_everyone();
    let warning = tested("jenkins", json!({"base_url": jenkins.base_url()})).await;
    assert!(warning.starts_with("user: Jenkins shows no jobs"), "{warning}");
}

#[tokio::test]
async fn a_result_path_that_finds_nothing_shows_on_test() {
    let api = JobApi::start().await;
    let run = api.add("job");
    api.complete(&run, json!(1));
    let mut settings = api.settings();
    settings["token"] = JobApi::TOKEN.into();
    settings["test_run"] = run.into();
    settings["result"] = "outptu".into();
    assert!(tested("job", settings).await.starts_with("result: "));
}
