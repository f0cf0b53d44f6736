//! GitHub through the whole engine.

use perch_standins::GitHub;
use perch_tests::Home;
use serde_json::json;

#[tokio::test]
async fn a_mistyped_repository_does_not_keep_the_others_in_their_silent_first_sync() {
    let mut home = Home::default();
    let github = GitHub::start().await;
    let names: Vec<_> = (0..12).map(|n| format!("octo/r{n}")).collect();
    let repos: Vec<_> = names.iter().map(|name| github.repo(name)).collect();
    let settings = json!({"base_url": github.url(), "follow": "issues", "repos": names.join(",") + ",octo/typo"});
    home.add("github", "work", settings, Some(GitHub::TOKEN)).await;
    assert!(home.run(&["sync"]).await.failed(1).contains("octo/typo"));

    repos[0].open_issue("It broke");
    home.serve().await.printed("Notification: It broke").await;
}

#[tokio::test]
async fn a_notification_that_lags_behind_its_issue_joins_that_row_and_still_raises_its_event() {
    let mut home = Home::default();
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    let settings =
        json!({"base_url": github.url(), "follow": "notifications,issues", "repos": "octo/hello"});
    home.add("github", "work", settings, Some(GitHub::TOKEN)).await;
    home.run(&["sync"]).await.ok();
    repo.comment(repo.open_issue("Crash"), "kim", "Me too");
    home.run(&["sync"]).await.ok();
    let issue_event = home.lines(&["events", "--json"]).await.remove(1);
    let thread = repo.notify("Issue", "Crash", Some("issues/1"));
    home.run(&["sync"]).await.ok();
    let [message] = &home.lines(&["messages", "--json"]).await[..] else { panic!("not one row") };
    assert_eq!(message["content"], "kim commented on issue octo/hello#1.\n\nMe too");
    assert_eq!((&message["read"], &message["priority"]), (&json!(false), &json!("high")));
    let events = home.lines(&["events", "--json"]).await;
    let kinds: Vec<_> = events.iter().map(|event| &event["type"]).collect();
    assert_eq!(kinds, ["message.received", "github.issue_updated", "github.notification_updated"]);
    assert_eq!(events[1], issue_event);

    github.edit_notification(thread, |thread| thread["unread"] = false.into());
    home.run(&["sync"]).await.ok();
    assert_eq!(home.status("work").await["unread"], 0);
}
