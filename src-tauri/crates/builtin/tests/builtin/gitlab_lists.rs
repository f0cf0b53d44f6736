//! GitLab's to-dos, issues, merge requests and releases, and what it says about a token.

use chrono::TimeDelta;
use perch_connector::FailureKind;
use perch_standins::{Fault, GitLab, Response};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, assert_event, titles};

pub fn settings(gitlab: &GitLab, follow: &str) -> Value {
    json!({"base_url": gitlab.base_url(), "token": GitLab::TOKEN, "repos": GitLab::PROJECT, "follow": follow})
}

pub async fn following(follow: &str) -> (GitLab, TestConnector) {
    let gitlab = GitLab::start().await;
    let connector = TestConnector::synced("gitlab", settings(&gitlab, follow)).await;
    (gitlab, connector)
}

#[tokio::test]
async fn a_to_do_arrives_once_and_says_why_even_without_a_project() {
    let (gitlab, mut connector) = following("notifications").await;
    let review = gitlab.add_todo("review_requested", "Add search");
    let odd = gitlab.add_todo("ssh_key_expired", "laptop");
    gitlab.edit("todos", odd, json!({"project": null, "target": null, "target_type": "Key"}));
    let items = connector.sync().await;
    assert_eq!(
        items[0].message.content,
        "ada asked for your review of merge request acme/web/shop!7."
    );
    let facts = json!({"repo": GitLab::PROJECT, "reason": "review_requested", "author": "ada"});
    assert_event(&items[0], "gitlab.todo_updated", facts);
    assert_eq!(items[1].message.content, "A to-do (ssh key expired).");
    gitlab.edit("todos", review, json!({"body": "Edited"}));
    assert_eq!(connector.sync().await.len(), 0);
}

#[tokio::test]
async fn done_goes_both_ways_and_a_read_only_token_says_what_it_lacks() {
    let (gitlab, mut connector) = following("notifications").await;
    let ids = ["Here", "There", "Neither"].map(|title| gitlab.add_todo("assigned", title));
    let items = connector.sync().await;
    assert!(items.iter().all(|item| item.mirrored));
    gitlab.edit("todos", ids[1], json!({"state": "done"}));
    assert_eq!(connector.read_there(&items).await, ["There"]);
    connector.mark_read(&items[0]).await.unwrap();
    assert_eq!(ids.map(|id| gitlab.get("todos", id)["state"].clone()), ["done", "done", "pending"]);

    gitlab.narrow_token();
    let failure = connector.mark_read(&items[2]).await.unwrap_err();
    assert!(failure.message.contains("can only read") && failure.kind != FailureKind::Auth);
}

#[tokio::test]
async fn a_to_do_that_slips_between_two_pages_is_not_taken_for_done() {
    let (gitlab, mut connector) = following("notifications").await;
    let ids: Vec<_> = (0..230).map(|n| gitlab.add_todo("assigned", &n.to_string())).collect();
    let items = connector.sync().await;
    assert_eq!(items.len(), 230);
    gitlab.edit("todos", ids[3], json!({"state": "done"}));
    let user = gitlab.clone();
    let mut newest = ids.last().copied();
    gitlab.on_request(move |request| {
        let id = newest.take_if(|_| request.query("page").is_some())?;
        user.edit("todos", id, json!({"state": "done"}));
        None
    });
    assert_eq!(connector.read_there(&items).await, ["3"]);
    assert_eq!(connector.read_there(&items).await, ["3", "229"]);
}

#[tokio::test]
async fn issues_and_merge_requests_arrive_on_each_update() {
    let (gitlab, mut connector) = following("issues").await;
    let issue = gitlab.open("issues", "Crash");
    let merge = gitlab.open("merge_requests", "Mend");
    let items = connector.sync().await;
    let named = |title| &items[titles(&items).iter().position(|one| *one == title).unwrap()];
    let facts =
        json!({"action": "opened", "state": "open", "labels": ["bug"], "assignees": ["ada"]});
    assert_event(named("Crash"), "gitlab.issue_updated", facts);
    assert_eq!(named("Mend").message.content, "Merge request acme/web/shop!1 was opened.");

    gitlab.edit("issues", issue, json!({"user_notes_count": 1}));
    assert_event(&connector.sync().await[0], "gitlab.issue_updated", json!({"action": "updated"}));
    gitlab.edit("merge_requests", merge, json!({"state": "merged", "merged_at": gitlab.now()}));
    let facts = json!({"action": "merged", "targetBranch": "main"});
    assert_event(&connector.sync().await[0], "gitlab.merge_request_updated", facts);
    gitlab.shift_clock(TimeDelta::minutes(1));
    gitlab.edit("merge_requests", merge, json!({"user_notes_count": 1}));
    assert_eq!(connector.sync().await[0].events[0].payload["action"], "updated");
}

#[tokio::test]
async fn every_page_is_read_although_the_links_name_another_port() {
    let (gitlab, mut connector) = following("issues").await;
    (0..250).for_each(|n| _ = gitlab.open("issues", &n.to_string()));
    assert_eq!(connector.news().await.len(), 250);
}

#[tokio::test]
async fn a_project_without_issues_still_gives_its_merge_requests() {
    let gitlab = GitLab::start().await;
    gitlab.turn_off("issues");
    let mut connector = TestConnector::synced("gitlab", settings(&gitlab, "issues")).await;
    gitlab.open("merge_requests", "Mend");
    assert_eq!(connector.news().await, ["Mend"]);

    gitlab.turn_off("pipelines");
    connector.set("follow", "runs");
    assert!(connector.fail().await.message.contains("no access to this part of acme/web/shop"));
}

#[tokio::test]
async fn a_release_is_news_when_its_day_comes_or_when_it_is_dated_back() {
    let (gitlab, mut connector) = following("releases").await;
    for (tag, days) in [("v1", -400), ("next/v2", 3)] {
        let released_at = gitlab.now() + TimeDelta::days(days);
        gitlab.edit("releases", gitlab.release(tag), json!({"released_at": released_at}));
    }
    assert_eq!(connector.news().await, ["acme/web/shop v1"]);
    gitlab.shift_clock(TimeDelta::hours(1));
    (0..210).for_each(|n| _ = gitlab.release(&format!("nightly-{n}")));
    gitlab.shift_clock(TimeDelta::hours(1));
    assert_eq!(connector.news().await.len(), 210);
    assert_eq!(connector.news().await.len(), 0);
    gitlab.shift_clock(TimeDelta::days(3));
    assert_eq!(connector.news().await, ["acme/web/shop next/v2"]);
}

#[tokio::test]
async fn a_token_is_warned_of_a_week_ahead_and_its_end_is_named() {
    let (gitlab, mut connector) = following("notifications").await;
    let day = (gitlab.now() + TimeDelta::days(9)).date_naive();
    gitlab.announce_expiry(day);
    connector.restart();
    connector.sync().await;
    assert_eq!(connector.warning, None);
    gitlab.shift_clock(TimeDelta::days(3));
    connector.pass(TimeDelta::days(3));
    // At first the token and its user are due to be checked.
    for requests in [3, 1] {
        let before = gitlab.request_count();
        connector.sync().await;
        assert_eq!(gitlab.request_count() - before, requests);
        let warning = connector.warning.clone().unwrap().message;
        assert!(warning.contains(&day.format("%-d %B %Y").to_string()), "{warning}");
    }
    gitlab.expire_token();
    assert_eq!(connector.fail().await.message, "The token has expired. Paste a new one.");
    gitlab.revoke_token();
    assert_eq!(connector.fail().await.message, "The token was revoked. Paste a new one.");
}

#[tokio::test]
async fn a_server_that_cannot_describe_the_token_still_syncs() {
    let (gitlab, mut connector) = following("notifications").await;
    gitlab.fail_only(Fault::Status(404), |request| request.path().ends_with("/self"));
    connector.restart();
    gitlab.add_todo("marked", "Later");
    assert_eq!(connector.news().await, ["Later"]);
}

#[tokio::test]
async fn a_rate_limit_lasts_until_the_reset_only_when_the_quota_is_used_up() {
    for (remaining, wait) in [(0, 900), (1500, 60)] {
        let (gitlab, mut connector) = following("notifications").await;
        let limit = Response { status: 429, ..Response::ok("text/plain", "Retry later") };
        let limit = limit.with("ratelimit-reset", gitlab.now().timestamp() + 900);
        gitlab.fail(Fault::Reply(limit.with("ratelimit-remaining", remaining)));
        let until = connector.fail().await.retry_at.unwrap();
        assert_eq!(connector.seconds_until(until), wait);
    }
}

#[tokio::test]
async fn a_missing_project_and_a_wrong_address_blame_their_own_fields() {
    let (gitlab, mut connector) = following("issues").await;
    connector.set("repos", "acme/web, 42");
    gitlab.open("issues", "Crash");
    let failure = connector.fail().await;
    assert!(failure.message.starts_with("acme/web was not found"), "{failure}");
    assert_eq!(
        (failure.field.as_deref(), titles(&connector.stored)),
        (Some("repos"), vec!["Crash"])
    );
    connector.set("base_url", gitlab.url());
    assert_eq!(connector.fail().await.field.as_deref(), Some("base_url"));
}
