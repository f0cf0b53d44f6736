//! Topics on a real ntfy.

use perch_connector::{FailureKind, Item, Priority};
use perch_standins::RealNtfy;
use serde_json::json;

use crate::test_connector::{TestConnector, assert_event, blamed};

async fn following() -> Option<(RealNtfy, TestConnector)> {
    let server = RealNtfy::start().await?;
    let settings = json!({"base_url": server.url(), "topics": "backups, door"});
    Some((server, TestConnector::synced("ntfy", settings).await))
}

fn texts(items: &[Item]) -> Vec<&str> {
    items.iter().map(|item| &*item.message.content).collect()
}

#[tokio::test]
async fn a_message_is_pushed_with_its_priority_link_and_attachment() {
    let Some((server, mut connector)) = following().await else { return };
    let headers = [
        "Title: Door open",
        "Priority: 5",
        "Tags: house",
        "Click: https://home.test/door",
        "Cache: no",
        "Attach: https://home.test/cam.jpg",
        "Markdown: yes",
        "Actions: view, Camera, https://home.test/cam; http, Lock, https://home.test/lock",
    ];
    server.publish("POST /door", &headers, "Since **noon**").await;
    connector.pushed().await;
    let item = connector.sync().await.remove(0);
    assert_event(
        &item,
        "ntfy.message_updated",
        json!({"topic": "door", "level": 5, "tags": ["house"]}),
    );
    let message = item.message;
    let text =
        "Since noon\n\nCamera: https://home.test/cam\n\nLock: Perch does not run this action.";
    assert_eq!((message.title.as_deref(), &*message.content), (Some("Door open"), text));
    assert_eq!(
        (message.priority, message.url.as_deref()),
        (Some(Priority::Urgent), Some("https://home.test/door"))
    );
    assert_eq!(message.attachments[0].url.as_deref(), Some("https://home.test/cam.jpg"));

    for (level, priority) in [(4, Priority::High), (1, Priority::Normal)] {
        server.publish("POST /backups", &[&format!("Priority: {level}")], "Done").await;
        connector.pushed().await;
        assert_eq!(connector.sync().await[0].message.priority, Some(priority));
    }
}

#[tokio::test]
async fn nothing_is_missed_or_repeated_across_a_dropped_connection_or_a_restart() {
    let Some((mut server, mut connector)) = following().await else { return };
    server.publish("POST /door", &[], "One").await;
    connector.pushed().await;
    assert_eq!(texts(&connector.sync().await), ["One"]);
    server.restart().await;
    server.publish("POST /door", &[], "Two").await;
    connector.pushed().await;
    assert_eq!(texts(&connector.sync().await), ["Two"]);
    server.publish("POST /backups", &[], "Three").await;
    connector.restart();
    assert_eq!(texts(&connector.sync().await), ["Three"]);
    server.publish("POST /door", &["Cache: no"], "Four").await;
    connector.pushed().await;
    assert_eq!(texts(&connector.sync().await), ["Four"]);
}

#[tokio::test]
async fn what_was_published_before_the_connector_is_not_news() {
    let Some(server) = RealNtfy::start().await else { return };
    server.publish("POST /door", &[], "Earlier").await;
    tokio::time::sleep(std::time::Duration::from_millis(2100)).await;
    let mut connector =
        TestConnector::new("ntfy", json!({"base_url": server.url(), "topics": "door"}));
    assert_eq!((connector.sync().await.len(), connector.sync().await.len()), (0, 0));
}

#[tokio::test]
async fn an_update_joins_its_thread_and_what_is_replaced_or_cleared_becomes_read() {
    let Some((server, mut connector)) = following().await else { return };
    let mut items = Vec::new();
    for step in ["10 %", "90 %"] {
        server.publish("POST /backups/nightly", &[&format!("Title: {step}")], ".").await;
        connector.pushed().await;
        items.extend(connector.sync().await);
    }
    assert_eq!(items[0].message.thread_id, items[1].message.thread_id);
    assert_eq!(connector.read_there(&items).await, ["10 %"]);
    server.publish("PUT /backups/nightly/clear", &[], "").await;
    connector.pushed().await;
    assert_eq!(connector.sync().await.len(), 0);
    assert_eq!(connector.read_there(&items).await, ["10 %", "90 %"]);
}

#[tokio::test]
async fn a_protected_topic_names_the_token() {
    let Some((server, mut connector)) = following().await else { return };
    connector.set("topics", "door, private-notes");
    let failure = connector.fail().await;
    assert!(
        failure.kind == FailureKind::Auth && failure.message.starts_with("A topic is protected.")
    );
    connector.set("user", "ada");
    connector.set("token", "wrong");
    assert_eq!(connector.fail().await.field.as_deref(), Some("token"));
    connector.set("token", RealNtfy::PASSWORD);
    connector.sync().await;
    assert_eq!(blamed("ntfy", &json!({"base_url": server.url(), "topics": "my.topic"})), "topics");
}
