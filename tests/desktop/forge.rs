//! Reading what a forge wants of the user.

use perch_standins::{Fault, GitHub, RealGitea};
use serde_json::json;

use crate::harness::{App, Desktop};
use crate::triage::open_inbox;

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

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_shows_its_state_and_done_archives_it_only_once_github_has_agreed() {
    let desktop = Desktop::start().await;
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    let mut app = App::on(&desktop);
    app.set_variable("GITHUB_TOKEN", GitHub::TOKEN);
    let address = format!("base_url={}", github.url());
    app.run(&["add", "github", "work", &address, "--secret-env", "token=GITHUB_TOKEN"]).await.ok();
    assert!(app.sync("work").await);
    let pull = repo.open_pull_request("Cache prices");
    repo.edit_issue(pull, |pull| {
        pull["draft"] = true.into();
        pull["body"] = "## Why\n- [x] **Faster**\n\n```\nmake bench\n```".into();
    });
    repo.request_review(pull, "sam", GitHub::LOGIN);
    repo.finish_check(pull, "failure");
    let thread = repo.notify("PullRequest", "Cache prices", Some(&format!("pulls/{pull}")));
    github.edit_notification(thread, |thread| thread["reason"] = "review_requested".into());
    assert!(app.sync("work").await);
    let window = open_inbox(&desktop, &mut app).await;
    window.click("Cache prices").await;

    let tags = "[...document.querySelectorAll('.reader-from .tag')].map((tag) => tag.innerText)";
    window.has(tags, ["Review requested", "Draft", "Checks failing"]).await;
    window.has("document.querySelector('.rich strong')?.innerText", "Faster").await;
    desktop.picture("reader-forge").await;
    window.click("Unsubscribe").await;
    window.shows("Unsubscribed on GitHub.").await;
    assert!(github.is_ignored(thread));

    github.fail_only(Fault::Status(500), |request| request.method == "DELETE");
    window.click("Done").await;
    window.shows("is having trouble (500)").await;
    window.lists(&["Cache prices"]).await;
    github.heal();
    window.click("Done").await;
    window.shows("Marked as done on GitHub, and archived.").await;
    window.lists(&[]).await;
}
