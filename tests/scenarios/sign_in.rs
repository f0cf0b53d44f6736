//! OAuth sign-in, with GitHub and GitLab as the services and a real keyring.

use perch_connector::http::Http;
use perch_engine::api::{
    AddConnector, BeginSignIn, CancelSignIn, FinishSignIn, GetConnector, SecretInput, TestConnector,
};
use perch_standins::{Fault, GitHub, GitLab, OAuth};
use perch_tests::{Background, Home, in_keyring};
use serde_json::json;

use crate::secrets::with_keyring;

/// Opens a page as a browser does, redirects included, and returns the status.
async fn browse(url: &str) -> u16 {
    let http = Http::new(std::sync::Arc::new(perch_ports::SystemClock));
    http.get(url.parse().unwrap()).send().await.unwrap().status.as_u16()
}

async fn added() -> (Home, GitHub) {
    let mut home = with_keyring();
    let github = GitHub::start().await;
    let settings = json!({"base_url": github.url(), "client_id": OAuth::CLIENT_ID});
    home.add("github", "work", settings, None).await;
    (home, github)
}

async fn begin_in_browser(home: &Home) -> (Background, url::Url) {
    home.run(&["set", "work", "client_secret=the-clients-secret"]).await.ok();
    let command = home.spawn(&["sign-in", "work"]);
    command.printed("code_challenge").await;
    let url = command.output().split_whitespace().last().unwrap().parse().unwrap();
    (command, url)
}

async fn sign_in(home: &Home) {
    let (mut command, url) = begin_in_browser(home).await;
    assert_eq!(browse(url.as_str()).await, 200);
    assert!(command.exited().await.success(), "{}", command.output());
}

async fn signed_in() -> (Home, GitHub) {
    let (home, github) = added().await;
    sign_in(&home).await;
    home.run(&["sync"]).await.ok();
    (home, github)
}

#[tokio::test]
async fn a_sign_in_with_a_code_leaves_its_tokens_in_the_keyring_alone() {
    let (home, github) = added().await;
    assert!(home.run(&["sync"]).await.failed(1).contains("not signed in yet"));
    github.oauth().pad_tokens(7);
    let mut command = home.spawn(&["sign-in", "work"]);
    command.printed(OAuth::USER_CODE).await;
    github.received(2).await;
    github.oauth().consent(true);
    assert!(command.exited().await.success(), "{}", command.output());

    github.notify("octo/hello", "Seen through the sign-in");
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["Seen through the sign-in"]);
    let tokens = github.oauth().tokens();
    assert!(tokens.iter().all(|token| in_keyring(token) && !home.holds(token)));
    home.run(&["remove", "work"]).await.ok();
    assert!(!in_keyring(&tokens[1]));
}

#[tokio::test]
async fn only_the_browser_with_the_right_state_ends_a_sign_in() {
    let (home, github) = added().await;
    let (mut command, url) = begin_in_browser(&home).await;
    let back = url.query_pairs().find(|(key, _)| key == "redirect_uri").unwrap().1;
    let address = back.trim_start_matches("http://").trim_end_matches('/');
    let _silent = tokio::net::TcpStream::connect(address).await.unwrap();
    for stray in ["favicon.ico", "?code=another&state=wrong", "?error=access_denied"] {
        assert_eq!(browse(&format!("{back}{stray}")).await, 404);
    }
    github.oauth().consent(false);
    browse(url.as_str()).await;
    assert_eq!(command.exited().await.code(), Some(1));
    assert!(command.output().contains("The sign-in was declined"), "{}", command.output());
}

#[tokio::test]
async fn requests_that_meet_an_expired_token_together_share_one_refresh() {
    let (home, github) = signed_in().await;
    let mut serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    github.oauth().expire_access_token();
    let test = || TestConnector {
        plugin: "github".into(),
        name: Some("work".into()),
        ..Default::default()
    };
    let (first, second, third, synced) =
        tokio::join!(home.call(test()), home.call(test()), home.call(test()), home.run(&["sync"]));
    assert!(first.is_ok() && second.is_ok() && third.is_ok(), "{first:?} {second:?} {third:?}");
    synced.ok();
    assert_eq!(github.oauth().refreshes(), 1);

    serve.kill().await;
    github.oauth().expire_access_token();
    home.run(&["sync"]).await.ok();
    assert_eq!(github.oauth().refreshes(), 2);
}

#[tokio::test]
async fn a_new_token_is_stored_before_it_is_used() {
    let (home, github) = signed_in().await;
    github.oauth().pad_tokens(11);
    github.oauth().expire_access_token();
    let oauth = github.oauth();
    github.on_request(move |request| {
        let sent = request.header("authorization")?.strip_prefix("Bearer ")?;
        (oauth.accepts(sent) && !in_keyring(&oauth.tokens()[1])).then_some(Fault::Status(500))
    });
    home.run(&["sync"]).await.ok();
    assert_eq!(github.oauth().refreshes(), 1);
}

#[tokio::test]
async fn a_refresh_outlives_the_poll_that_asked_for_it() {
    let (home, github) = signed_in().await;
    home.run(&["set", "work", "timeout=1"]).await.ok();
    let _serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    github.fail_only(Fault::AnswerHeld, |request| request.path().ends_with("access_token"));
    github.oauth().expire_access_token();
    home.run(&["sync"]).await.failed(1);
    github.heal();
    home.run(&["set", "work", "timeout="]).await.ok();
    home.run(&["sync"]).await.ok();
    assert_eq!(github.oauth().refreshes(), 1);
}

#[tokio::test]
async fn a_token_near_its_end_is_renewed_without_being_sent() {
    let (home, github) = added().await;
    github.oauth().set_lifetime(10);
    sign_in(&home).await;
    github.oauth().set_lifetime(7200);
    home.run(&["sync"]).await.ok();
    assert_eq!(github.oauth().refreshes(), 1);
    assert!(github.requests().iter().all(|request| request.answered != Some(401)));
}

#[tokio::test]
async fn an_outage_keeps_the_tokens_and_a_revocation_asks_to_sign_in_again() {
    let (home, github) = signed_in().await;
    github.oauth().expire_access_token();
    github.fail_only(Fault::Status(503), |request| request.path().ends_with("access_token"));
    assert!(home.run(&["sync"]).await.failed(1).contains("is having trouble"));
    github.heal();
    home.run(&["sync"]).await.ok();

    github.oauth().revoke();
    assert!(home.run(&["sync"]).await.failed(1).contains("Sign in again."));
    sign_in(&home).await;
    home.run(&["sync"]).await.ok();
}

#[tokio::test]
async fn another_server_gets_none_of_the_tokens() {
    let (home, _github) = signed_in().await;
    let other = GitHub::start().await;
    home.run(&["set", "work", &format!("base_url={}", other.url())]).await.ok();
    assert!(home.run(&["sync"]).await.failed(1).contains("Sign in again."));
    assert_eq!(other.request_count(), 0);
}

#[tokio::test]
async fn a_form_is_signed_in_tested_and_saved_and_a_pasted_token_takes_over() {
    let home = with_keyring();
    let github = GitHub::start().await;
    let _serve = home.serve().await;
    let plugin = || "github".to_owned();
    let bare = home.call(BeginSignIn { plugin: plugin(), ..Default::default() }).await;
    assert_eq!(bare.unwrap_err().field.as_deref(), Some("client_id"));

    let settings =
        json!({"base_url": github.url(), "client_id": OAuth::CLIENT_ID, "client_secret": "s3cret"});
    let settings = || settings.as_object().unwrap().clone();
    let begin = || BeginSignIn { plugin: plugin(), settings: settings(), ..Default::default() };
    let dropped = home.call(begin()).await.unwrap();
    home.call(CancelSignIn { id: dropped.id.clone() }).await.unwrap();
    assert!(home.call(FinishSignIn { id: dropped.id }).await.is_err());

    let prompt = home.call(begin()).await.unwrap();
    browse(&prompt.url).await;
    home.call(FinishSignIn { id: prompt.id.clone() }).await.unwrap();
    let secrets = || [("sign_in".to_owned(), SecretInput::SignIn(prompt.id.clone()))].into();
    // The test spends the first refresh token, so only the second may be saved.
    github.oauth().expire_access_token();
    let test =
        TestConnector { plugin: plugin(), name: None, settings: settings(), secrets: secrets() };
    home.call(test).await.unwrap();
    let add = AddConnector {
        plugin: plugin(),
        name: "work".into(),
        settings: settings(),
        secrets: secrets(),
    };
    home.call(add).await.unwrap();
    github.oauth().expire_access_token();
    home.run(&["sync"]).await.ok();

    home.run(&["set", "work", &format!("token={}", GitHub::TOKEN)]).await.ok();
    let saved = home.call(GetConnector { name: "work".into() }).await.unwrap().secrets;
    assert_eq!(saved.keys().collect::<Vec<_>>(), ["client_secret", "token"]);
}

#[tokio::test]
async fn gitlab_under_a_sub_path_signs_in_both_ways_with_no_secret() {
    let mut home = with_keyring();
    let gitlab = GitLab::start().await;
    let settings = json!({"base_url": gitlab.base_url(), "client_id": OAuth::CLIENT_ID});
    home.add("gitlab", "work", settings, None).await;
    let mut command = home.spawn(&["sign-in", "work"]);
    command.printed("scope=api").await;
    assert_eq!(browse(command.output().split_whitespace().last().unwrap()).await, 200);
    assert!(command.exited().await.success(), "{}", command.output());
    home.run(&["sync"]).await.ok();

    gitlab.oauth().revoke();
    assert!(home.run(&["sync"]).await.failed(1).contains("Sign in again"));
    gitlab.oauth().consent(true);
    home.run(&["sign-in", "work", "--code"]).await.ok();
    gitlab.oauth().expire_access_token();
    gitlab.add_todo("mentioned", "Seen after a renewal");
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["Seen after a renewal"]);
}
