//! Secrets are in the keyring or a variable, and nowhere else.

use perch_standins::{Fault, FeedSite, GitHub, Response, Trigger};
use perch_tests::{Home, in_keyring};
use serde_json::json;

pub fn with_keyring() -> Home {
    assert!(std::env::var_os("DESKTOP_ROOT").is_some(), "run this under scripts/desktop");
    Home::on_desktop()
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_token_lives_in_the_keyring_until_its_connector_is_removed() {
    let home = with_keyring();
    let github = GitHub::start().await;
    let token = "ghp_kept0in0the0keyring";
    github.set_token(token);
    let add = ["add", "github", "work", &format!("base_url={}", github.url()), "--secret", "token"];
    home.run_with_input(&add, &format!("\u{feff}{token} \r\n")).await.ok();
    home.run(&["sync"]).await.ok();

    // These error pages quote the request's headers.
    for fault in [Fault::Status(500), Fault::Status(401), Fault::Garbage] {
        github.fail(fault);
        assert!(!home.run(&["sync"]).await.failed(1).contains(token));
    }
    assert!(in_keyring(token));
    assert!(!home.holds(token));
    assert!(home.holds("HTTP 500"), "the error page is kept, less the token");

    home.run(&["remove", "work"]).await.ok();
    assert!(!in_keyring(token));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_token_typed_as_a_plain_setting_goes_to_the_keyring_too() {
    let home = with_keyring();
    let token = "ghp_typed0as0a0setting";
    home.run(&["add", "github", "work", &format!("token={token}")]).await.ok();
    assert!(in_keyring(token));
    assert!(!home.holds(token));
    home.run(&["set", "work", "--secret-env", "token=ELSEWHERE"]).await.ok();
    assert!(!in_keyring(token));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn a_private_address_is_kept_like_a_token() {
    let home = with_keyring();
    let site = FeedSite::start().await;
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
    let first = with_keyring();
    let second = with_keyring();
    first.run(&["add", "github", "work", "token=ghp_of0the0first"]).await.ok();
    second.run(&["add", "github", "work", "token=ghp_of0the0second"]).await.ok();
    second.run(&["remove", "work"]).await.ok();
    assert!(in_keyring("ghp_of0the0first") && !in_keyring("ghp_of0the0second"));
}

#[tokio::test]
async fn with_no_keyring_a_secret_is_refused_and_a_variable_works() {
    let mut home = Home::default();
    let github = GitHub::start().await;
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

#[tokio::test]
async fn a_token_in_a_pasted_clone_address_is_not_kept() {
    let mut home = Home::default();
    let github = GitHub::start().await;
    github.repo("octo/hello");
    let repos = "https://me:ghp_in0a0list@github.com/octo/hello.git";
    let settings = json!({"base_url": github.url(), "follow": "issues", "repos": repos});
    home.add("github", "work", settings, Some(GitHub::TOKEN)).await;
    home.run(&["sync"]).await.ok();
    assert!(!home.holds("ghp_in0a0list"));
    assert!(home.run(&["export"]).await.ok().contains("https://github.com/octo/hello.git"));
}

#[tokio::test]
async fn a_token_that_an_error_page_escapes_is_still_taken_out() {
    let mut home = Home::default();
    let github = GitHub::start().await;
    home.add("github", "work", json!({"base_url": github.url()}), Some("a-b/c&d\"telltale")).await;
    for quoted in [
        r#"a-b\/c&d\"telltale"#,
        r#"a-b/c&d\"telltale"#,
        "a-b%2Fc%26d%22telltale",
        "a-b/c&amp;d&quot;telltale",
    ] {
        github.fail(Fault::Reply(Response {
            status: 500,
            ..Response::html(format!("No {quoted} here"))
        }));
        home.run(&["sync"]).await.failed(1);
        assert!(home.holds("No … here") && !home.holds("telltale"), "{quoted}");
    }
}

#[tokio::test]
async fn a_token_that_a_run_echoes_stays_out_of_its_result() {
    let (home, service) = crate::watches::trigger().await;
    let run = service.add("render");
    service.complete(&run, json!({"sent": format!("Bearer {}", Trigger::TOKEN)}));
    let result = crate::watches::wait(&home, json!({"runs": [run]})).await.json();
    assert_eq!(result["results"][0]["data"], json!({"sent": "Bearer [secret]"}));
    assert!(!home.holds(Trigger::TOKEN));
}

#[tokio::test]
async fn a_key_in_a_plain_header_is_warned_of_and_left_out_of_an_export() {
    let home = Home::default();
    let headers =
        json!({"X-Api-Key": "plain0key-{{channel}}", "Dedup-Key": "{{url}}", "Routing-Key": "ops"});
    let rule = json!({"name": "Out", "when": {}, "then": [{"action": "webhook", "url": "https://example.org/", "headers": headers}]});
    let added = home.run(&["rule", "add", &home.file("rule.json", rule.to_string())]).await;
    assert!(added.code == 0 && added.err.contains("X-Api-Key is saved as plain text"), "{added:?}");
    let exported = home.run(&["export"]).await.json();
    assert_eq!(
        exported["rules"][0]["then"][0]["headers"],
        json!({"X-Api-Key": "", "Dedup-Key": "{{url}}", "Routing-Key": "ops"})
    );
}
