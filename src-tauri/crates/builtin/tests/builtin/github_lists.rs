//! What each of GitHub's lists delivers.

use chrono::TimeDelta;
use perch_standins::{GitHub, Repo};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, blamed, titles};

pub fn settings(github: &GitHub, follow: &str) -> Value {
    json!({"base_url": github.url(), "token": GitHub::TOKEN, "repos": "octo/hello", "follow": follow})
}

pub async fn following(follow: &str) -> (GitHub, Repo, TestConnector) {
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    let connector = TestConnector::synced("github", settings(&github, follow)).await;
    (github, repo, connector)
}

#[tokio::test]
async fn a_thread_arrives_on_each_update_and_as_read_if_it_was_read_elsewhere() {
    let (github, _, mut connector) = following("notifications").await;
    let thread = github.notify("octo/hello", "Crash");
    let expected = "hubot opened issue octo/hello#1. You were mentioned.\n\nMore about Crash.";
    assert_eq!(connector.sync().await[0].message.content, expected);
    github.bump(thread);
    assert_eq!(connector.news().await, ["Crash"]);
    github.bump(thread);
    github.edit_notification(thread, |thread| thread["unread"] = false.into());
    assert!(connector.sync().await[0].backlog);
}

#[tokio::test]
async fn each_kind_of_thread_links_to_its_web_page() {
    let (_, repo, mut connector) = following("notifications").await;
    let release = format!("releases/{}", repo.release("v2.0"));
    for (kind, path, page) in [
        ("Issue", Some("issues/3"), "/issues/3"),
        ("PullRequest", Some("pulls/7"), "/pull/7"),
        ("Commit", Some("commits/abc"), "/commit/abc"),
        ("Release", Some(&release), "/releases/tag/v2.0"),
        ("Release", Some("releases/404"), "/releases"),
        ("CheckSuite", None, "/actions"),
        ("Discussion", None, "/discussions"),
        ("SomethingNew", None, ""),
    ] {
        repo.notify(kind, "Title", path);
        assert_eq!(connector.sync().await[0].message.url, Some(repo.web_url() + page));
    }
}

#[tokio::test]
async fn quiet_polls_are_304s_that_still_pass_on_the_poll_interval() {
    let (github, repo, mut connector) = following("notifications,issues,releases,runs").await;
    assert_eq!(connector.pause(), Some(60));
    github.notify("octo/hello", "Crash");
    repo.release("v1");
    repo.start_run("CI");
    connector.sync().await;
    let asked = github.request_count();
    github.set_poll_interval(120);
    connector.restart();
    connector.sync().await;
    let answers: Vec<_> =
        github.requests()[asked..].iter().map(|request| request.answered).collect();
    assert_eq!((answers, connector.pause()), (vec![Some(304); 4], Some(120)));
}

#[tokio::test]
async fn issues_and_pull_requests_raise_their_own_events_on_each_update() {
    let (_, repo, mut connector) = following("issues").await;
    let issue = repo.open_issue("Crash");
    let pull = repo.open_pull_request("Fix");
    assert_eq!(connector.news().await, ["Crash", "Fix"]);
    repo.update_issue(issue, |issue| {
        issue["state"] = "closed".into();
        issue["user"] = Value::Null;
    });
    repo.update_issue(pull, |pull| {
        pull["state"] = "closed".into();
        pull["pull_request"]["merged_at"] = pull["updated_at"].clone();
    });
    let items = connector.sync().await;
    let events: Vec<_> = items
        .iter()
        .map(|item| (&*item.events[0].kind, &item.events[0].payload["action"]))
        .collect();
    assert_eq!(
        events,
        [
            ("github.issue_updated", &json!("closed")),
            ("github.pull_request_updated", &json!("merged"))
        ]
    );
}

#[tokio::test]
async fn a_release_arrives_once_when_it_is_published_however_old_its_draft() {
    let (github, repo, mut connector) = following("releases").await;
    let draft = repo.draft_release("v1");
    repo.release("v2");
    assert_eq!(connector.news().await, ["octo/hello v2"]);
    github.shift_clock(TimeDelta::days(3));
    repo.publish_release(draft);
    assert_eq!(connector.news().await, ["octo/hello v1"]);
    repo.edit_release(draft, |release| release["name"] = "First".into());
    assert_eq!(connector.sync().await.len(), 0);
}

#[tokio::test]
async fn the_past_is_left_out_unless_it_is_backfilled_as_read() {
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    for (days, title) in [(-40, "Ancient"), (30, "Recent")] {
        github.shift_clock(TimeDelta::days(days));
        repo.open_issue(title);
        repo.release(title);
    }
    github.shift_clock(TimeDelta::days(10));
    let fresh = || TestConnector::new("github", settings(&github, "issues,releases"));
    assert_eq!(fresh().sync().await.len(), 0);
    let mut connector = fresh();
    connector.cx.since -= TimeDelta::days(30);
    let items = connector.sync().await;
    assert_eq!(items.len(), 2);
    assert!(
        items.iter().all(|item| item.backlog)
            && titles(&items).concat().matches("Recent").count() == 2
    );
}

#[tokio::test]
async fn a_repository_added_later_starts_from_then() {
    let (github, _, mut connector) = following("issues").await;
    let other = github.repo("octo/other");
    other.open_issue("Before");
    github.shift_clock(TimeDelta::days(30));
    connector.pass(TimeDelta::days(30));
    connector.sync().await;
    connector.set("repos", "octo/hello,octo/other");
    other.open_issue("After");
    assert_eq!(titles(&connector.sync().await), ["After"]);
}

#[tokio::test]
async fn a_renamed_repository_is_still_followed() {
    let (_, repo, mut connector) = following("issues").await;
    repo.rename("acme/hi");
    repo.open_issue("Moved");
    assert_eq!(connector.news().await, ["Moved"]);
}

#[tokio::test]
async fn enterprise_and_names_as_people_paste_them_work() {
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    let mut connector = TestConnector::synced("github", json!({
        "base_url": format!("{}/api/v3/", github.url()), "token": format!(" token {}\n", GitHub::TOKEN),
        "follow": "Issues",
        "repos": ["https://github.com/octo/hello/issues?q=1", "git@github.com:octo/hello.git", "github.com/Octo/Hello/", "/octo/hello"],
    })).await;
    let paths: Vec<_> = github.requests().iter().map(|one| one.path().to_owned()).collect();
    assert_eq!(paths, ["/api/v3/repos/octo/hello/issues", "/api/v3/repos/octo/hello"]);
    repo.open_issue("Hi");
    assert_eq!(connector.news().await, ["Hi"]);
}

#[test]
fn wrong_settings_blame_their_field() {
    assert_eq!(blamed("github", &json!({})), "token");
    assert_eq!(blamed("github", &json!({"token": "t", "follow": "issues"})), "repos");
    assert_eq!(blamed("github", &json!({"token": "t", "repos": "hello"})), "repos");
    assert_eq!(blamed("github", &json!({"token": "t", "repos": "octo/.."})), "repos");
    assert_eq!(blamed("github", &json!({"token": "t", "follow": []})), "follow");
    assert_eq!(
        blamed("github", &json!({"token": "t", "base_url": "https://a:b@example.org"})),
        "base_url"
    );
}

#[tokio::test]
async fn reading_an_old_version_leaves_a_thread_with_unseen_activity_unread() {
    let github = GitHub::start().await;
    let settings = json!({"base_url": github.url(), "token": GitHub::TOKEN});
    let mut connector = TestConnector::synced("github", settings).await;
    let thread = github.notify("octo/hello", "A question");
    let shown = connector.sync().await.remove(0);
    github.bump(thread);
    connector.mark_read(&shown).await.unwrap();
    assert_eq!(connector.news().await, ["A question"]);
}
