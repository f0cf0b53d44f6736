//! Reading what a forge wants of the user.

use perch_standins::RealGitea;
use serde_json::json;

use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn a_review_request_from_a_real_gitea_says_who_what_and_why() {
    let Some(gitea) = RealGitea::start().await else { return };
    gitea.open_pull_request("shop", "Cache prices", "Makes the shop **much** faster.").await;
    let token = gitea
        .token("perch", &["write:notification", "read:issue", "read:repository", "read:user"])
        .await;
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    gitea.next_second().await;
    app.set_variable("GITEA_TOKEN", token.as_str().unwrap());
    let address = format!("base_url={}", gitea.url);
    app.run(&["add", "gitea", "work", &address, "--secret-env", "token=GITEA_TOKEN"]).await.ok();
    assert!(app.sync("work").await);
    app.launch_hidden();
    desktop.tray.shows(&["1 connector working"]).await;

    let reviewers = json!({"reviewers": ["ada"]});
    gitea.call("bob", "POST /repos/ada/shop/pulls/1/requested_reviewers", reviewers).await;
    let lead = "bob asked for your review of pull request ada/shop#1.";
    let has_arrived = async || {
        app.sync("work").await && app.run(&["messages", "--json"]).await.ok().contains(lead)
    };
    gitea.until("the request arrives", has_arrived).await;
    desktop.notifications.titled("Cache prices").await;
    desktop.click_notification().await;

    let window = app.window().await;
    window.reads("Cache prices").await;
    for words in [lead, "Makes the shop much faster."] {
        let script = format!(
            "document.querySelector('.reader-scroll').innerText.includes({})",
            json!(words)
        );
        window.has(&script, true).await;
    }
    window.click("Open in browser").await;
    assert!(desktop.opened_link().await.contains("/ada/shop/pulls/1"));
}
