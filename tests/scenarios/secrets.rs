//! Secrets are in the keyring or a variable, and nowhere else.

use perch_standins::{Fault, FeedSite, GitHub};
use perch_tests::Home;
use serde_json::json;

pub fn with_keyring() -> Home {
    assert!(std::env::var_os("DESKTOP_ROOT").is_some(), "run this under scripts/desktop");
    Home::on_desktop()
}

pub fn in_keyring(secret: &str) -> bool {
    let found = std::process::Command::new("secret-tool")
        .args(["search", "--all", "service", "perch"])
        .output();
    String::from_utf8_lossy(&found.unwrap().stdout).contains(secret)
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_token_lives_in_the_keyring_until_its_connector_is_removed() {
    let (home, github, token) = (with_keyring(), GitHub::start().await, "ghp_kept0in0the0keyring");
    github.set_token(token);
    let add = ["add", "github", "work", &format!("base_url={}", github.url()), "--secret", "token"];
    home.run_with_input(&add, &format!("\u{feff}{token} \r\n")).await.ok();
    home.run(&["sync"]).await.ok();

    // These error pages quote the request's headers.
    for fault in [Fault::Status(500), Fault::Status(401), Fault::Garbage] {
        github.fail(fault);
        assert!(!home.run(&["sync"]).await.failed(1).contains(token));
    }
    assert!(in_keyring(token) && !home.holds(token));
    assert!(home.holds("HTTP 500"), "the error page is kept, less the token");

    home.run(&["remove", "work"]).await.ok();
    assert!(!in_keyring(token));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_token_typed_as_a_plain_setting_goes_to_the_keyring_too() {
    let (home, token) = (with_keyring(), "ghp_typed0as0a0setting");
    home.run(&["add", "github", "work", &format!("token={token}")]).await.ok();
    assert!(in_keyring(token) && !home.holds(token));
    home.run(&["set", "work", "--secret-env", "token=ELSEWHERE"]).await.ok();
    assert!(!in_keyring(token));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_private_address_is_kept_like_a_token() {
    let (home, site) = (with_keyring(), FeedSite::start().await);
    site.publish("Members only");
    let url = format!("{}?key=private0feed0key", site.feed_url());
    home.run_with_input(&["add", "feed", "club", "--secret", "url"], &url).await.ok();
    home.run(&["sync"]).await.ok();
    site.fail(Fault::Status(500));
    home.run(&["sync"]).await.failed(1);
    assert_eq!(home.titles().await, ["Members only"]);
    assert!(in_keyring("private0feed0key") && !home.holds("private0feed0key"));

    home.run(&["set", "club", &format!("url={}?key=renewed0feed0key", site.feed_url())]).await.ok();
    assert!(in_keyring("renewed0feed0key") && !home.holds("renewed0feed0key"));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn two_folders_never_share_an_entry() {
    let (first, second) = (with_keyring(), with_keyring());
    first.run(&["add", "github", "work", "token=ghp_of0the0first"]).await.ok();
    second.run(&["add", "github", "work", "token=ghp_of0the0second"]).await.ok();
    second.run(&["remove", "work"]).await.ok();
    assert!(in_keyring("ghp_of0the0first") && !in_keyring("ghp_of0the0second"));
}

#[tokio::test]
async fn with_no_keyring_a_secret_is_refused_and_a_variable_works() {
    let (mut home, github) = (Home::default(), GitHub::start().await);
    let error = home
        .run_with_input(&["add", "github", "work", "--secret", "token"], GitHub::TOKEN)
        .await
        .failed(1);
    assert!(error.contains("No keyring is running") && error.contains("--secret-env"), "{error}");

    home.add("github", "work", json!({"base_url": github.url()}), Some(GitHub::TOKEN)).await;
    home.run(&["sync"]).await.ok();
    assert!(!home.holds(GitHub::TOKEN));

    home.run(&["set", "work", "--secret-env", "token=NOT_SET"]).await.ok();
    assert!(home.run(&["sync"]).await.failed(1).contains("NOT_SET is not set"));
}

#[tokio::test]
async fn a_token_given_in_place_of_a_variables_name_is_refused_unseen() {
    let home = Home::default();
    let error = home
        .run(&["add", "github", "work", "--secret-env", &format!("token={}", GitHub::TOKEN)])
        .await
        .failed(1);
    assert!(
        error.contains("not a variable's name")
            && !error.contains(GitHub::TOKEN)
            && !home.holds(GitHub::TOKEN)
    );
}
