//! Real feeds, through the whole engine.

use perch_standins::FeedSite;
use perch_tests::Home;
use serde_json::json;

#[tokio::test]
async fn the_sample_feeds_are_stored_as_read_and_only_once() {
    let Some(folder) = perch_standins::samples("feeds") else { return };
    let (mut home, site) = (Home::default(), FeedSite::start().await);
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    site.serve_folder(&folder);
    let expected = expected.as_object().unwrap();
    for name in expected.keys() {
        home.add("feed", name, json!({"url": format!("{}/{name}", site.url())}), None).await;
    }
    home.run(&["sync"]).await.ok();
    home.run(&["sync"]).await.ok();
    let messages = home.lines(&["messages", "--json"]).await;
    for (name, feed) in expected {
        let stored = messages.iter().filter(|message| message["connector"] == **name).count();
        assert_eq!(json!(stored), feed["entries"], "{name}");
    }
    assert!(!messages.is_empty() && messages.iter().all(|message| message["read"] == true));
}
