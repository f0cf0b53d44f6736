//! Who did what in a GitHub thread, and what looking that up may cost.

use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::{Item, Priority, ServiceAction};
use perch_standins::{Fault, GitHub, Repo, Response};
use serde_json::json;

use crate::github_lists::following;
use crate::test_connector::{assert_event, event_kinds, sender};

fn thread(github: &GitHub, repo: &Repo, pull: u64, reason: &str) -> u64 {
    let thread = repo.notify("PullRequest", "Fix", Some(&format!("pulls/{pull}")));
    github.edit_notification(thread, |thread| thread["reason"] = reason.into());
    thread
}

fn notify_of(github: &GitHub, thread: u64, comment: String) {
    github.bump(thread);
    github.edit_notification(thread, |thread| {
        thread["subject"]["latest_comment_url"] = comment.into()
    });
}

fn only(mut items: Vec<Item>) -> Item {
    assert_eq!(items.len(), 1, "{items:#?}");
    items.remove(0)
}

#[tokio::test]
async fn a_thread_tells_of_a_review_request_a_comment_a_mention_and_the_merge() {
    let (github, repo, mut connector) = following("notifications").await;
    let pull = repo.open_pull_request("Fix");
    repo.edit_issue(pull, |pull| {
        pull["draft"] = true.into();
        pull["body"] = "<!-- Describe it -->\r\n## Why\r\n**Faster**, see [this](/a).".into();
    });
    repo.request_review(pull, "sam_[bot]", GitHub::LOGIN);
    repo.request_review(pull, "kim", "someone-else");
    repo.finish_check(pull, "failure");
    let thread = thread(&github, &repo, pull, "review_requested");
    let item = only(connector.sync().await);
    let (lead, text) = item.message.content.split_once("\n\n").unwrap();
    assert_eq!(lead, "sam_[bot] asked for your review of pull request octo/hello#1.");
    assert_eq!((text, sender(&item)), ("Why\n\nFaster, see this.", "sam_[bot]"));
    let rich = &item.message.rich.as_ref().unwrap().text;
    assert!(rich.starts_with("sam\\_\\[bot\\] asked") && rich.ends_with("[this](/a)."), "{rich}");
    let facts =
        json!({"reason": "review_requested", "state": "open", "draft": true, "checks": "failing"});
    assert_event(&item, "github.notification_updated", facts);
    assert_eq!(item.message.metadata.as_ref(), item.events[0].payload.as_object());

    for (body, deed) in [("Ask @octocats", "commented on"), ("Well, @OctoCat?", "mentioned you in")]
    {
        notify_of(&github, thread, repo.comment(pull, "kim", body));
        let item = only(connector.sync().await);
        assert_eq!(
            item.message.content,
            format!("kim {deed} pull request octo/hello#1.\n\n{body}")
        );
    }
    repo.merge(pull, "kim");
    github.bump(thread);
    let item = only(connector.sync().await);
    assert_eq!(item.message.content, "kim merged pull request octo/hello#1.");
    assert_event(&item, "github.notification_updated", json!({"state": "merged", "checks": null}));
}

#[tokio::test]
async fn the_latest_comment_of_a_long_thread_is_found() {
    let (github, repo, mut connector) = following("issues").await;
    let issue = repo.open_issue("Long");
    (1..=250).for_each(|n| _ = repo.comment(issue, "kim", &format!("Word {n}")));
    let asked = github.request_count();
    let item = only(connector.sync().await);
    assert_eq!(item.message.content, "kim commented on issue octo/hello#1.\n\nWord 250");
    assert_eq!(github.request_count() - asked, 5);
}

#[tokio::test]
async fn a_comment_on_a_commit_is_quoted_and_linked() {
    let (github, repo, mut connector) = following("notifications").await;
    let comment = repo.comment_on_commit("kim", "Why, @octocat?");
    let anchor = format!("/commit/abc#commitcomment-{}", comment.rsplit('/').next().unwrap());
    notify_of(&github, repo.notify("Commit", "Tidy", Some("commits/abc")), comment);
    let message = only(connector.sync().await).message;
    assert_eq!(message.url, Some(repo.web_url() + &anchor));
    assert_eq!(message.content, "kim mentioned you in a commit of octo/hello.\n\nWhy, @octocat?");
}

#[tokio::test]
async fn one_comment_is_one_item_with_both_events_whichever_list_has_it_first() {
    let (github, repo, mut connector) = following("notifications,issues").await;
    let both = ["github.notification_updated", "github.pull_request_updated"];
    let pull = repo.open_pull_request("Fix");
    repo.request_review(pull, "sam", GitHub::LOGIN);
    let thread = thread(&github, &repo, pull, "review_requested");
    let item = only(connector.sync().await);
    assert_eq!((event_kinds(&item), item.mirrored), (both.to_vec(), true));
    assert_eq!(item.message.priority, Some(Priority::High));

    let comment = repo.comment(pull, "kim", "First");
    let early = only(connector.sync().await);
    assert!(early.message.content.ends_with("First"));
    notify_of(&github, thread, comment);
    connector.restart();
    assert_eq!(connector.sync().await.len(), 0);
    let late = only(std::mem::take(&mut connector.joined));
    assert_eq!(
        (event_kinds(&late), late.joins.as_ref()),
        (vec![both[0]], Some(&early.message.source))
    );

    repo.comment(pull, "kim", "Second");
    connector.sync().await;
    notify_of(&github, thread, repo.comment(pull, "kim", "Third"));
    assert!(only(connector.sync().await).message.content.ends_with("Third"));
}

#[tokio::test]
async fn items_arrive_when_their_detail_fails() {
    let limit =
        Response::json(403, &json!({"message": "secondary rate limit"})).with("retry-after", 1);
    for fault in [
        Fault::Status(404),
        Fault::Status(500),
        Fault::Garbage,
        Fault::AnswerLost,
        Fault::Reply(limit),
    ] {
        let (github, repo, mut connector) = following("notifications,issues").await;
        github.fail_only(fault, |request| request.segments().len() > 4);
        github.notify("octo/hello", "Crash");
        repo.notify("Release", "v1", Some("releases/1"));
        let items = connector.sync().await;
        let crash = items.iter().find(|item| item.events.len() == 2).unwrap();
        assert_eq!(
            (items.len(), &*crash.message.content),
            (2, "You were mentioned in octo/hello.")
        );
    }
}

#[tokio::test]
async fn after_a_step_timed_out_on_a_detail_the_next_delivers_without() {
    let (github, _, mut connector) = following("notifications").await;
    github.fail_only(Fault::Hang, |request| request.path().starts_with("/repos"));
    github.notify("octo/hello", "Crash");
    let asked = github.request_count();
    tokio::select! {
        _ = connector.step() => panic!("it did not wait"),
        () = github.received(asked + 2) => {}
    }
    let news = tokio::time::timeout(Duration::from_secs(10), connector.news()).await;
    assert_eq!(news.unwrap(), ["Crash"]);
}

#[tokio::test]
async fn lookups_are_bounded_go_to_what_matters_first_and_are_not_repeated() {
    let (github, repo, mut connector) = following("notifications").await;
    let pull = repo.open_pull_request("Fix");
    repo.request_review(pull, "sam", GitHub::LOGIN);
    thread(&github, &repo, pull, "review_requested");
    (0..150)
        .for_each(|_| _ = thread(&github, &repo, repo.open_pull_request("Other"), "subscribed"));
    let lookups = || github.requests().iter().filter(|one| one.path() != "/notifications").count();
    let items = connector.sync().await;
    assert_eq!((items.len(), lookups()), (151, 100));
    assert_eq!(
        items.iter().filter(|item| item.message.content.starts_with("sam asked")).count(),
        1
    );
    connector.restart();
    connector.pass(TimeDelta::hours(1));
    assert_eq!((connector.sync().await.len(), lookups()), (0, 100));

    github.use_quota(4600);
    (0..5).for_each(|_| _ = github.notify("octo/hello", "Late"));
    assert_eq!((connector.sync().await.len(), lookups()), (5, 101));
}

#[tokio::test]
async fn an_opening_and_a_merge_are_named_once_although_updated_at_moves_on() {
    let (github, repo, mut connector) = following("issues").await;
    let pull = repo.open_pull_request("Fix");
    let mut action = async || {
        github.shift_clock(TimeDelta::seconds(8));
        repo.update_issue(pull, |_| {});
        only(connector.sync().await).events[0].payload["action"].clone()
    };
    assert_eq!([action().await, action().await], ["opened", "updated"]);
    repo.merge(pull, "kim");
    assert_eq!([action().await, action().await], ["merged", "updated"]);
}

#[tokio::test]
async fn done_and_unsubscribe_reach_github() {
    let (github, _, mut connector) = following("notifications").await;
    let thread = github.notify("octo/hello", "Crash");
    let item = only(connector.sync().await);
    assert_eq!(connector.actions(&item), [ServiceAction::Done, ServiceAction::Unsubscribe]);
    connector.act(&item, ServiceAction::Unsubscribe).await.unwrap();
    assert!(github.is_ignored(thread));
    connector.act(&item, ServiceAction::Done).await.unwrap();
    assert_eq!(connector.read_there(std::slice::from_ref(&item)).await, ["Crash"]);
    github.fail(Fault::Status(500));
    assert!(connector.act(&item, ServiceAction::Done).await.is_err());
}

#[tokio::test]
async fn one_broken_list_does_not_hold_back_the_others_even_in_the_first_sync() {
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    let settings = crate::github_lists::settings(&github, "runs,issues");
    let mut connector = crate::test_connector::TestConnector::new("github", settings);
    for fault in [Fault::Status(500), Fault::Garbage, Fault::Status(404)] {
        github.fail_only(fault, |request| request.path().ends_with("/runs"));
        repo.open_issue("Crash");
        connector.fail().await;
        assert!(!only(std::mem::take(&mut connector.stored)).backlog);
    }
}
