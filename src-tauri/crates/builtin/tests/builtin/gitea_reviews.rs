//! A pull request on a real Gitea, from the review request to the merge.

use perch_connector::{Item, Priority, ServiceAction};
use perch_standins::RealGitea;
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, assert_event, sender};

const REPO: &str = "/repos/ada/shop";

/// Waits for a notification that starts with `lead`, and checks that nothing else tells of it.
async fn notified(gitea: &RealGitea, connector: &mut TestConnector, lead: &str) -> Item {
    let mut items = Vec::new();
    let arrived = async || {
        items.extend(connector.sync().await);
        let mut all = items.iter().chain(&connector.joined);
        all.any(|item: &Item| item.mirrored && item.message.content.starts_with(lead))
    };
    gitea.until(lead, arrived).await;
    items.extend(connector.sync().await);
    connector.joined.clear();
    items.retain(|item| item.message.content.starts_with(lead));
    assert_eq!(items.len(), 1, "{items:#?}");
    gitea.next_second().await;
    items.remove(0)
}

#[tokio::test]
async fn a_real_gitea_says_who_wants_what() {
    let Some(gitea) = RealGitea::start().await else { return };
    let commit = gitea.open_pull_request("shop", "WIP: Cache prices", "Makes it **faster**.").await;
    let bob = async |call: &str, body: Value| {
        gitea.call("bob", &call.replacen(' ', &format!(" {REPO}/"), 1), body).await
    };
    gitea.call("ada", &format!("POST {REPO}/statuses/{commit}"), json!({"state": "failure"})).await;
    gitea.next_second().await;
    let connect = async |name: &str, scopes: &[&str], follow: &str| {
        let token = gitea.token(name, scopes).await;
        let settings =
            json!({"base_url": gitea.url, "token": token, "repos": "ada/shop", "follow": follow});
        TestConnector::synced("gitea", settings).await
    };
    let scopes = ["write:notification", "write:issue", "read:repository", "read:user"];
    let mut both = connect("full", &scopes, "notifications,issues").await;
    // A token that may not ask whose it is.
    let mut narrow = connect(
        "narrow",
        &["write:notification", "read:issue", "read:repository"],
        "notifications",
    )
    .await;

    bob("POST pulls/1/requested_reviewers", json!({"reviewers": ["ada"]})).await;
    let mut request = Vec::new();
    for connector in [&mut both, &mut narrow] {
        let item =
            notified(&gitea, connector, "bob asked for your review of pull request ada/shop#1.")
                .await;
        assert!(item.message.content.ends_with(".\n\nMakes it faster."), "{item:?}");
        assert_eq!((sender(&item), item.message.priority), ("bob", Some(Priority::High)));
        let facts = json!({"reason": "review_requested", "state": "open", "draft": true, "checks": "failing"});
        assert_event(&item, &item.events[0].kind, facts);
        request.push(item);
    }
    // Those who only watch the repository hear nothing of a draft.
    bob("PATCH pulls/1", json!({"title": "Cache prices"})).await;
    gitea.next_second().await;
    for word in ["One", "Two", "Three", "Four"] {
        bob("POST issues/1/comments", json!({"body": word})).await;
        notified(
            &gitea,
            &mut both,
            &format!("bob commented on pull request ada/shop#1.\n\n{word}"),
        )
        .await;
    }
    bob("POST issues/1/comments", json!({"body": "Ready, @ada"})).await;
    for connector in [&mut both, &mut narrow] {
        notified(&gitea, connector, "bob mentioned you in pull request ada/shop#1.\n\nReady, @ada")
            .await;
    }
    bob("POST pulls/1/reviews", json!({"event": "COMMENT", "body": "A note"})).await;
    notified(&gitea, &mut both, "bob reviewed pull request ada/shop#1.\n\nA note").await;
    bob("PATCH pulls/1", json!({"state": "closed"})).await;
    notified(&gitea, &mut both, "bob closed pull request ada/shop#1.").await;

    assert_eq!(both.actions(&request[0]), [ServiceAction::Unsubscribe]);
    let refusal = narrow.act(&request[1], ServiceAction::Unsubscribe).await.unwrap_err();
    assert!(refusal.message.starts_with("To unsubscribe, paste a token"), "{refusal}");
    both.act(&request[0], ServiceAction::Unsubscribe).await.unwrap();
    let check = format!("GET {REPO}/issues/1/subscriptions/check");
    assert_eq!(gitea.call("ada", &check, Value::Null).await["subscribed"], false);
}
