//! One list or one item of a forge goes wrong, or its dates mislead.

use chrono::TimeDelta;
use perch_standins::{Fault, GitHub, Gitea};
use serde_json::json;

use crate::test_connector::{TestConnector, titles};
use crate::{gitea, github_lists, gitlab_lists};

/// Takes what the last sync stored before it failed.
fn stored(connector: &mut TestConnector) -> Vec<String> {
    titles(&std::mem::take(&mut connector.stored)).into_iter().map(str::to_owned).collect()
}

#[tokio::test]
async fn a_list_whose_connection_always_breaks_holds_back_no_other() {
    let (github, repo, mut connector) = github_lists::following("runs,issues").await;
    github.fail_only(Fault::AnswerLost, |request| request.path().ends_with("/runs"));
    repo.finish_run(repo.start_run("CI"), "success");
    connector.fail().await;
    for title in ["First", "Second"] {
        repo.open_issue(title);
        connector.fail().await;
        assert_eq!(stored(&mut connector), [title]);
    }
    github.heal();
    assert_eq!(connector.news().await.len(), 1);
}

#[tokio::test]
async fn a_list_that_never_answers_holds_back_no_other() {
    let (github, repo, mut connector) = github_lists::following("issues,runs").await;
    github.fail_only(Fault::Hang, |request| request.path().ends_with("/runs"));
    let hanging = || github.requests().iter().filter(|request| request.answered.is_none()).count();
    for title in ["Lost with the step", "Second", "Third"] {
        repo.open_issue(title);
        let before = hanging();
        let times_out = async {
            while hanging() == before
                || !github.requests().last().unwrap().path().ends_with("/runs")
            {
                github.received(github.request_count() + 1).await;
            }
        };
        tokio::select! {
            _ = connector.try_sync() => panic!("it did not wait"),
            () = times_out => {}
        }
    }
    assert_eq!(stored(&mut connector).len(), 3);
}

#[tokio::test]
async fn a_token_that_cannot_read_notifications_still_delivers_issues() {
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    github.shift_clock(TimeDelta::days(-2));
    github.notify("octo/other", "Waiting");
    github.shift_clock(TimeDelta::days(2));
    github.set_scopes("read:org");
    let mut settings = github_lists::settings(&github, "notifications,issues");
    settings["unread"] = true.into();
    let mut connector = TestConnector::new("github", settings);
    repo.open_issue("Crash");
    assert!(connector.fail().await.message.contains("cannot read notifications"));
    assert_eq!(stored(&mut connector), ["Crash"]);

    github.set_scopes("notifications");
    let items = connector.sync().await;
    assert_eq!((titles(&items), items[0].waiting), (vec!["Waiting"], true));
}

#[tokio::test]
async fn a_later_page_that_always_fails_does_not_hold_back_the_first() {
    let (github, repo, mut connector) = github_lists::following("issues").await;
    (0..120).for_each(|number| _ = repo.open_issue(&format!("Issue {number}")));
    github.fail_only(Fault::Status(500), |request| request.query("page").is_some());
    connector.fail().await;
    assert_eq!(stored(&mut connector).len(), 100);
    github.heal();
    assert_eq!(connector.news().await.len(), 20);
}

#[tokio::test]
async fn a_thread_of_a_deleted_repository_or_without_a_subject_address_arrives() {
    let (github, repo, mut connector) = github_lists::following("notifications").await;
    let gone = repo.notify("Commit", "Gone", Some("commits/abc"));
    github.edit_notification(gone, |thread| {
        let address = format!("{}/repos/spam/deleted/commits/abc", github.url());
        thread["subject"]["url"] = address.clone().into();
        thread["subject"]["latest_comment_url"] = address.into();
        thread["repository"]["full_name"] = "spam/deleted".into();
    });
    repo.notify("Discussion", "Question", None);
    let items = connector.sync().await;
    assert_eq!(items.len(), 2);
    assert!(items.iter().all(|item| item.message.url.is_some()));
}

#[tokio::test]
async fn gitlab_names_an_opening_and_a_merge_although_updated_at_moves_on() {
    let (gitlab, mut connector) = gitlab_lists::following("issues").await;
    let request = gitlab.open("merge_requests", "Fix");
    let mut action = async || {
        gitlab.shift_clock(TimeDelta::seconds(8));
        gitlab.edit("merge_requests", request, json!({}));
        connector.sync().await[0].events[0].payload["action"].clone()
    };
    assert_eq!([action().await, action().await], ["opened", "updated"]);
    gitlab.edit("merge_requests", request, json!({"state": "merged", "merged_at": gitlab.now()}));
    assert_eq!([action().await, action().await], ["merged", "updated"]);
}

#[tokio::test]
async fn gitea_names_an_opening_and_a_closing_although_updated_at_moves_on() {
    let gitea = Gitea::start().await;
    let mut connector = TestConnector::synced("gitea", gitea::settings(&gitea, "issues")).await;
    let issue = gitea.add("issues", "Crash");
    let mut action = async || {
        gitea.shift_clock(TimeDelta::seconds(8));
        gitea.edit("issues", issue, |row| row["updated_at"] = json!(gitea.now()));
        connector.sync().await[0].events[0].payload["action"].clone()
    };
    assert_eq!([action().await, action().await], ["opened", "updated"]);
    gitea.edit("issues", issue, |row| {
        row["state"] = "closed".into();
        row["closed_at"] = json!(gitea.now());
    });
    assert_eq!([action().await, action().await], ["closed", "updated"]);
}
