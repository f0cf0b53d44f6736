//! Test followed by Save downloads once.

use std::sync::atomic::{AtomicBool, Ordering};

use perch_engine::api::TestConnector;
use perch_standins::{Fault, FeedSite};
use perch_tests::Home;
use serde_json::json;

#[tokio::test]
async fn a_feed_that_allows_one_download_a_day_can_be_tested_and_then_saved() {
    let mut home = Home::default();
    let site = FeedSite::start().await;
    site.publish("Rationed");
    let has_served = AtomicBool::new(false);
    site.on_request(move |request| {
        let is_full = request.header("if-none-match").is_none();
        (is_full && has_served.swap(true, Ordering::Relaxed)).then_some(Fault::RateLimit(86_400))
    });
    let _serve = home.serve().await;
    let settings = json!({"url": site.feed_url()});
    let test = TestConnector {
        plugin: "feed".into(),
        name: None,
        settings: settings.as_object().unwrap().clone(),
        secrets: Default::default(),
    };
    assert_eq!(home.call(test).await.unwrap().found, 1);
    home.add("feed", "news", settings, None).await;
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["Rationed"]);

    site.fail(Fault::RateLimit(86_400));
    let tomorrow = (chrono::Local::now() + chrono::TimeDelta::days(1)).format("on %-d %B.");
    home.run(&["sync"]).await;
    let status = home.run(&["status"]).await.ok();
    assert!(status.contains(&tomorrow.to_string()), "{status}");
}
