//! GitHub's limits, its refusals and its warnings.

use chrono::TimeDelta;
use perch_connector::http::Http;
use perch_connector::oauth::Account;
use perch_connector::{Failure, FailureKind, Secret};
use perch_standins::{GitHub, Limit};
use serde_json::json;

use crate::github_lists::{following, settings};
use crate::test_connector::{TestConnector, titles};

#[tokio::test]
async fn the_hourly_limit_is_waited_out_by_the_servers_clock() {
    let (github, _, mut connector) = following("notifications").await;
    github.shift_clock(TimeDelta::hours(5));
    github.set_limit(Some(Limit::Primary { reset: github.now() + TimeDelta::minutes(20) }));
    let failure = connector.fail().await;
    assert_eq!(failure.kind, FailureKind::RateLimited);
    assert_eq!(connector.seconds_until(failure.retry_at.unwrap()), 1200);
}

#[tokio::test]
async fn a_secondary_limit_is_waited_out_as_told_or_for_longer_each_time() {
    let (github, _, mut connector) = following("notifications").await;
    for (retry_after, seconds) in [(Some(30), 30), (None, 60), (None, 120), (None, 240)] {
        github.set_limit(Some(Limit::Secondary { retry_after }));
        let failure = connector.fail().await;
        assert_eq!(failure.kind, FailureKind::RateLimited);
        assert_eq!(connector.seconds_until(failure.retry_at.unwrap()), seconds);
        connector.pass(TimeDelta::seconds(seconds));
        connector.restart();
    }
}

#[tokio::test]
async fn a_rejected_token_is_sent_only_once_per_sync() {
    let (github, _, mut connector) = following("notifications,issues,releases").await;
    let asked = github.request_count();
    github.set_token("new");
    assert_eq!(connector.fail().await.message, "The token was rejected. Paste a new one.");
    assert_eq!(github.request_count(), asked + 1);
}

#[tokio::test]
async fn a_missing_scope_is_named_and_is_no_rate_limit() {
    let (github, _, mut connector) = following("notifications").await;
    github.set_scopes("gist");
    let failure = connector.fail().await;
    assert!(failure.message.contains("\"notifications\" scope") && !failure.is_wait());
    assert_eq!(failure.field.unwrap(), "token");
}

#[tokio::test]
async fn a_missing_repository_fails_the_sync_while_the_others_deliver() {
    let (github, repo, mut connector) = following("issues").await;
    connector.set("repos", "octo/typo,octo/hello");
    for title in ["One", "Two"] {
        repo.open_issue(title);
        let failure = connector.fail().await;
        assert!(failure.message.starts_with("octo/typo was not found"), "{failure}");
        assert_eq!(failure.field.unwrap(), "repos");
    }
    assert_eq!(titles(&connector.stored), ["One", "Two"]);

    let mut untried = TestConnector::new("github", settings(&github, "issues"));
    untried.set("repos", "octo/hello,octo/typo");
    untried.cx.is_trial = true;
    assert!(untried.step().await.is_err(), "a test of the form shows it at once");
}

#[tokio::test]
async fn single_sign_on_is_explained_and_never_hides_threads_silently() {
    let (github, repo, mut connector) = following("notifications").await;
    github.notify("octo/hello", "Hidden");
    repo.require_sso();
    connector.sync().await;
    assert!(connector.warning.as_ref().unwrap().message.contains("Configure SSO"));
    connector.set("follow", "issues");
    assert!(connector.fail().await.message.contains("single sign-on of octo"));
}

#[tokio::test]
async fn a_token_about_to_expire_warns_in_steady_words_until_it_is_replaced() {
    let (github, _, mut connector) = following("issues").await;
    let expiry = github.now() + TimeDelta::days(30);
    github.expire_token_at(expiry);
    connector.sync().await;
    assert_eq!(connector.warning, None);

    github.shift_clock(TimeDelta::days(27));
    connector.sync().await;
    let warning = connector.warning.clone().unwrap();
    assert!(warning.message.contains(&expiry.format("%-d %B %Y").to_string()), "{warning:?}");
    github.shift_clock(TimeDelta::days(1));
    let western = expiry - TimeDelta::hours(7);
    github.set_expiration_header(&western.format("%Y-%m-%d %H:%M:%S -0700").to_string());
    connector.sync().await;
    assert_eq!(connector.warning, Some(warning));

    github.set_token("new");
    connector.set("token", "new");
    connector.sync().await;
    assert_eq!(connector.warning, None);
}

#[tokio::test]
async fn mending_a_missing_repositorys_name_brings_what_happened_meanwhile() {
    let (github, _, mut connector) = following("issues").await;
    connector.set("repos", "octo/typo");
    let pass = |connector: &TestConnector| {
        github.shift_clock(TimeDelta::hours(1));
        connector.pass(TimeDelta::hours(1));
    };
    pass(&connector);
    github.repo("octo/meant").open_issue("Meanwhile");
    pass(&connector);
    connector.fail().await;
    connector.set("repos", "octo/meant");
    assert_eq!(connector.news().await, ["Meanwhile"]);
}

#[tokio::test]
async fn a_sign_ins_token_renews_itself_and_is_not_warned_of() {
    struct SignedIn;
    #[async_trait::async_trait]
    impl Account for SignedIn {
        async fn token(&self, _: &Http, _: Option<&Secret>) -> Result<Secret, Failure> {
            Ok(Secret::new(GitHub::TOKEN))
        }
    }
    let github = GitHub::start().await;
    github.expire_token_at(github.now() + TimeDelta::hours(8));
    let settings = json!({"base_url": github.url(), "client_id": "an-app"});
    let mut connector = TestConnector::new("github", settings);
    connector.cx.http = connector.cx.http.signed_in(std::sync::Arc::new(SignedIn));
    connector.sync().await;
    assert_eq!(connector.warning, None);
}
