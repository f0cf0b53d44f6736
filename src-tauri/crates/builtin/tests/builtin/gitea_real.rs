//! The `gitea` plugin against a real Gitea. One server is started, so this is one test in parts.

use chrono::TimeDelta;
use perch_connector::{FailureKind, Item};
use perch_standins::RealGitea;
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, assert_event, titles};
use crate::unread;

const REPO: &str = "/repos/ada/engine";

#[tokio::test]
async fn a_real_gitea_delivers_each_update_once() {
    let Some(gitea) = RealGitea::start().await else { return };
    gitea.call("ada", "POST /user/repos", json!({"name": "engine", "auto_init": true})).await;
    let scopes = ["write:notification", "read:issue", "read:repository"];
    let settings = json!({
        "base_url": format!(" {}/ ", gitea.url.trim_start_matches("http://")),
        "token": gitea.token("perch", &scopes).await,
        "repos": format!("{}/ada/engine.git", gitea.url),
    });
    let following = async |follow: &str| {
        let mut settings = settings.clone();
        settings["follow"] = follow.into();
        gitea.next_second().await;
        TestConnector::synced("gitea", settings).await
    };
    let mut inbox = following("notifications").await;
    let mut issues = following("issues").await;
    let threads = every_page_arrives(&gitea, &mut inbox, &mut issues).await;
    gitea.next_second().await;
    let mut waiting = unread::waiting(unread::with_unread("gitea", settings.clone()).sync().await);
    waiting.sort();
    assert_eq!(waiting, titles(&threads));
    read_marks_go_both_ways_and_repeat_nothing(&gitea, &mut inbox, &threads).await;
    a_pinned_thread_tells_of_comments_and_stays_pinned(&gitea, &mut inbox, &threads[4]).await;
    an_old_issue_and_a_merge_arrive(&gitea, &mut following("issues").await).await;
    a_release_arrives_when_it_is_published(&gitea, &mut following("releases").await).await;
    a_run_arrives_when_it_ends(&gitea, &mut following("runs").await).await;

    let mut preview = TestConnector::new("gitea", settings.clone());
    preview.cx.since -= TimeDelta::days(30);
    assert!(preview.sync().await.len() >= threads.len());
    refusals_name_the_fix(&gitea, &mut issues).await;
}

async fn post(gitea: &RealGitea, user: &str, path: &str, body: Value) -> Value {
    gitea.call(user, &format!("POST {REPO}/{path}"), body).await
}

/// Syncs until `count` new items have come, and then once more to see that no others do.
async fn arrivals(gitea: &RealGitea, connector: &mut TestConnector, count: usize) -> Vec<Item> {
    let mut items = Vec::new();
    let arrived = async || {
        items.extend(connector.sync().await);
        items.len() >= count
    };
    gitea.until("the items arrive", arrived).await;
    connector.restart();
    items.extend(connector.sync().await);
    assert_eq!(items.len(), count, "{:?}", titles(&items));
    items.sort_by_key(|item| item.message.title.clone());
    items
}

fn thread_call(method: &str, item: &Item, query: &str) -> String {
    let id = item.events[0].payload["id"].as_str().unwrap();
    format!("{method} /notifications/threads/{id}{query}")
}

async fn every_page_arrives(
    gitea: &RealGitea,
    inbox: &mut TestConnector,
    issues: &mut TestConnector,
) -> Vec<Item> {
    for number in 1..=7 {
        post(gitea, "bob", "issues", json!({"title": format!("Issue {number}"), "body": "Steps"}))
            .await;
    }
    let opened = arrivals(gitea, issues, 7).await;
    assert_event(&opened[0], "gitea.issue_updated", json!({"action": "opened", "author": "bob"}));
    assert_eq!(opened[0].message.content, "Issue ada/engine#1 was opened.\n\nSteps");
    let threads = arrivals(gitea, inbox, 7).await;
    assert!(threads.iter().all(|item| item.mirrored && !item.backlog));
    assert_event(
        &threads[1],
        "gitea.notification_updated",
        json!({"repo": "ada/engine", "number": 2}),
    );
    assert!(threads[1].message.url.as_ref().unwrap().ends_with("/ada/engine/issues/2"));
    threads
}

async fn read_marks_go_both_ways_and_repeat_nothing(
    gitea: &RealGitea,
    inbox: &mut TestConnector,
    threads: &[Item],
) {
    let is_unread = async |item| {
        gitea.call("ada", &thread_call("GET", item, ""), Value::Null).await["unread"] == true
    };
    gitea.next_second().await;
    gitea.call("ada", &thread_call("PATCH", &threads[0], ""), Value::Null).await;
    assert_eq!(inbox.read_there(threads).await, ["Issue 1"]);
    inbox.mark_read(&threads[1]).await.unwrap();
    assert!(!is_unread(&threads[1]).await && is_unread(&threads[2]).await);
    assert_eq!(titles(&inbox.sync().await), [""; 0]);

    gitea.next_second().await;
    post(gitea, "bob", "issues/2/comments", json!({"body": "Again"})).await;
    gitea.until("it is unread again", async || is_unread(&threads[1]).await).await;
    inbox.mark_read(&threads[1]).await.unwrap();
    let again = arrivals(gitea, inbox, 1).await.remove(0);
    assert!(!again.backlog && again.message.url.unwrap().contains("/issues/2#issuecomment-"));
}

async fn a_pinned_thread_tells_of_comments_and_stays_pinned(
    gitea: &RealGitea,
    inbox: &mut TestConnector,
    thread: &Item,
) {
    gitea.call("ada", &thread_call("PATCH", thread, "?to-status=pinned"), Value::Null).await;
    inbox.mark_read(thread).await.unwrap();
    assert_eq!(titles(&inbox.sync().await), [""; 0]);
    post(gitea, "bob", "issues/5/comments", json!({"body": "News"})).await;
    let item = arrivals(gitea, inbox, 1).await.remove(0);
    assert_event(&item, "gitea.notification_updated", json!({"number": 5, "pinned": true}));
    assert!(!item.backlog && !item.mirrored);
}

async fn an_old_issue_and_a_merge_arrive(gitea: &RealGitea, issues: &mut TestConnector) {
    gitea.call("ada", &format!("PATCH {REPO}/issues/1"), json!({"state": "closed"})).await;
    let closed = arrivals(gitea, issues, 1).await;
    assert_event(&closed[0], "gitea.issue_updated", json!({"number": 1, "action": "closed"}));

    post(gitea, "ada", "contents/notes", json!({"content": "YQ==", "new_branch": "topic"})).await;
    post(gitea, "ada", "pulls", json!({"title": "Notes", "head": "topic", "base": "main"})).await;
    assert_event(&issues.sync().await[0], "gitea.pull_request_updated", json!({"state": "open"}));
    gitea.next_second().await;
    let merge = format!("POST {REPO}/pulls/8/merge");
    let how = json!({"Do": "merge"});
    gitea
        .until("it merges", async || gitea.send("ada", &merge, &how).await.unwrap().0 == 200)
        .await;
    let merged = issues.sync().await.pop().unwrap();
    assert_eq!(merged.message.content, "ada merged pull request ada/engine#8.");
}

async fn a_release_arrives_when_it_is_published(gitea: &RealGitea, releases: &mut TestConnector) {
    let draft = json!({"tag_name": "v1", "target_commitish": "main", "draft": true});
    let edit =
        format!("PATCH {REPO}/releases/{}", post(gitea, "ada", "releases", draft).await["id"]);
    assert_eq!(releases.sync().await.len(), 0);
    gitea.call("ada", &edit, json!({"draft": false})).await;
    assert_eq!(releases.news().await, ["ada/engine v1"]);
    gitea.call("ada", &edit, json!({"name": "First"})).await;
    assert_eq!(releases.sync().await.len(), 0);
}

/// With no runner, a run ends only when the next push cancels it.
async fn a_run_arrives_when_it_ends(gitea: &RealGitea, runs: &mut TestConnector) {
    // on: push, with one job that runs `true`.
    let workflow = "b246IHB1c2gKam9iczoKICBhOgogICAgcnVucy1vbjogbm9uZQogICAgc3RlcHM6CiAgICAgIC0gcnVuOiAndHJ1ZScK";
    post(gitea, "ada", "contents/.gitea/workflows/ci.yml", json!({"content": workflow})).await;
    let list = format!("GET {REPO}/actions/runs");
    gitea
        .until("it is queued", async || {
            gitea.call("ada", &list, Value::Null).await["total_count"] == 1
        })
        .await;
    assert_eq!(runs.sync().await.len(), 0);
    post(gitea, "ada", "contents/more", json!({"content": "YQ=="})).await;
    let ended = arrivals(gitea, runs, 1).await;
    assert_eq!(titles(&ended), ["ci.yml in ada/engine was cancelled"]);
    assert_event(&ended[0], "gitea.run_updated", json!({"branch": "main", "number": 1}));
    assert!(ended[0].message.timestamp.is_some());
}

async fn refusals_name_the_fix(gitea: &RealGitea, issues: &mut TestConnector) {
    issues.set("repos", "ada/missing");
    assert!(issues.fail().await.message.starts_with("ada/missing was not found"));
    issues.set("repos", "ada/engine");
    issues.set("token", gitea.token("narrow", &["read:notification"]).await);
    assert!(issues.fail().await.message.ends_with("Paste one that may read \"issue\"."));
    gitea.call("ada", "DELETE /users/ada/tokens/narrow", Value::Null).await;
    assert_eq!(issues.fail().await.kind, FailureKind::Auth);
}
