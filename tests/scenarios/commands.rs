//! The command line, as scripts rely on it.

use perch_standins::{Fault, FeedSite};
use perch_tests::Home;
use serde_json::json;

use crate::{keys, news};

#[tokio::test]
async fn without_an_engine_only_sync_makes_requests() {
    let mut home = Home::default();
    let site = FeedSite::start().await;
    home.add("feed", "news", json!({"url": site.feed_url()}), None).await;
    for command in
        ["set news interval=5", "pause news", "resume news", "status", "messages", "events"]
    {
        home.run(&command.split(' ').collect::<Vec<_>>()).await.ok();
    }
    assert_eq!(site.request_count(), 0);
    home.run(&["sync"]).await.ok();
    assert_eq!(site.request_count(), 1);
}

#[tokio::test]
async fn a_one_shot_sync_leaves_its_result_as_the_status() {
    let (home, site) = news().await;
    site.publish("One");
    site.publish("Two");
    home.run(&["sync", "news"]).await.ok();
    let status = home.status("news").await;
    let fields = "name plugin state message failures lastSuccess nextPoll unread group noise";
    assert_eq!(keys(&status).join(" "), fields);
    assert_eq!(
        [&status["state"], &status["unread"], &status["nextPoll"]],
        [&json!("connected"), &json!(2), &json!(null)]
    );
    let time = status["message"].as_str().unwrap().strip_prefix("Synced 2 items at ").unwrap();
    assert!(chrono::NaiveTime::parse_from_str(time, "%H:%M:%S").is_ok());
}

#[tokio::test]
async fn messages_and_events_have_their_fields_and_filters() {
    let (home, site) = news().await;
    site.publish("Café news");
    home.run(&["sync"]).await.ok();
    home.run(&["sync"]).await.ok();

    let unread = home.lines(&["messages", "--unread", "--connector", "news", "--json"]).await;
    assert_eq!(
        (unread.len(), &unread[0]["title"], &unread[0]["read"]),
        (1, &json!("Café news"), &json!(false))
    );
    for field in "id connector source channel content title url sender metadata threadId classification timestamp attachments".split(' ') {
        assert!(keys(&unread[0]).contains(&field), "{field}");
    }
    assert_eq!(home.lines(&["messages", "--search", "CAFE", "--json"]).await, unread);

    let events = home.lines(&["events", "--json"]).await;
    let types: Vec<_> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
    assert_eq!(types, ["message.received", "feed.entry_updated"].repeat(2));
    assert_eq!(keys(&events[2]), ["type", "payload", "connector", "timestamp"]);
    let mut message = unread[0].clone();
    let html = message.as_object_mut().unwrap().remove("html");
    assert_eq!(html.unwrap(), "<p>More about Café news.</p>");
    assert_eq!(events[2]["payload"], message);
}

#[tokio::test]
async fn a_failing_connector_fails_the_sync_and_spares_the_others() {
    let (mut home, site) = news().await;
    let broken = FeedSite::start().await;
    broken.fail(Fault::Status(503));
    home.add("feed", "broken", json!({"url": broken.feed_url()}), None).await;
    site.publish("New");
    assert!(home.run(&["sync"]).await.failed(1).contains("broken: Sync failed (attempt 1): "));
    assert_eq!(home.titles().await, ["New", "Old"]);
    assert_eq!(home.status("broken").await["state"], "error");
}

#[tokio::test]
async fn bad_settings_are_refused_by_name_and_change_nothing() {
    let (home, _site) = news().await;
    for (command, named) in [
        ("set news interval=0", "interval: "),
        ("set news interval=soon", "interval: "),
        ("set news colour=red", "colour: "),
        ("set news url=ftp://example.org/", "url: "),
        ("set news url=", "url: "),
        ("add feed news url=example.org", "already"),
        ("add feed other", "url: "),
        ("add fead other", "no plugin \"fead\""),
        ("sync nws", "no connector named \"nws\""),
        ("messages --connector nws", "no connector named \"nws\""),
    ] {
        let error = home.run(&command.split(' ').collect::<Vec<_>>()).await.failed(1);
        assert!(error.contains(named), "{command}: {error}");
    }
    home.run(&["sync"]).await.ok();
    assert_eq!(home.run(&["status", "--json"]).await.json().as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn wrong_usage_exits_with_two() {
    let home = Home::default();
    for command in ["frobnicate", "add feed", "add feed news url", "status --yaml", "watch"] {
        home.run(&command.split(' ').collect::<Vec<_>>()).await.failed(2);
    }
}

#[tokio::test]
async fn a_paused_connector_is_left_out_of_a_plain_sync() {
    let (home, site) = news().await;
    home.run(&["pause", "news"]).await.ok();
    home.run(&["sync"]).await.ok();
    assert_eq!(site.request_count(), 1);
    assert_eq!(home.status("news").await["message"], "Loop stopped");
}

#[tokio::test]
async fn removing_a_connector_takes_its_messages_along() {
    let (home, _site) = news().await;
    home.run(&["remove", "news"]).await.ok();
    assert_eq!(home.run(&["status", "--json"]).await.json(), json!([]));
    assert_eq!(
        home.run(&["messages", "--json"]).await.ok() + &home.run(&["events"]).await.ok(),
        ""
    );
}

#[tokio::test]
async fn outside_text_cannot_steer_the_terminal() {
    let (home, site) = news().await;
    let item = json!({"id": "1", "content_text": "a\u{9b}31m\u{1b}]0;x\u{7}", "title": "b\u{1b}[2J\u{202e}c"});
    let feed =
        json!({"version": "https://jsonfeed.org/version/1.1", "title": "T", "items": [item]});
    let url = site.put("/odd.json", perch_standins::Response::json(200, &feed));
    home.run(&["set", "news", &format!("url={url}")]).await.ok();
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await.len(), 2);
    for command in [&["messages"][..], &["messages", "--json"], &["events"], &["events", "--json"]]
    {
        let out = home.run(command).await.ok();
        assert!(!out.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}']), "{out:?}");
    }
}

#[tokio::test]
async fn a_rate_limit_outlasts_the_process_and_covers_the_whole_host() {
    let (mut home, site) = news().await;
    site.fail(Fault::RateLimit(120));
    home.run(&["sync"]).await.failed(1);
    site.heal();
    home.add("feed", "neighbour", json!({"url": site.feed_url()}), None).await;
    home.run(&["sync"]).await.failed(1);
    assert_eq!(site.request_count(), 2);
    for name in ["news", "neighbour"] {
        let status = home.status(name).await;
        assert_eq!((&status["state"], &status["failures"]), (&json!("waiting"), &json!(0)));
        assert!(status["message"].as_str().unwrap().starts_with("Rate limited until "));
    }
}

#[tokio::test]
async fn a_reply_that_never_ends_fails_at_the_timeout() {
    let (home, site) = news().await;
    home.run(&["set", "news", "timeout=1"]).await.ok();
    site.fail(Fault::Trickle);
    assert!(home.run(&["sync"]).await.failed(1).contains("timeout of 1 second"));
}

#[tokio::test]
async fn a_pause_that_the_old_server_asked_for_does_not_bind_the_new_one() {
    let (home, old) = news().await;
    let new = FeedSite::start().await;
    old.fail(Fault::Reply(perch_standins::Response::status(503).with("retry-after", 86400)));
    home.run(&["sync"]).await.failed(1);
    home.run(&["set", "news", &format!("url={}?again", old.feed_url())]).await.ok();
    home.run(&["sync"]).await.failed(1);
    home.run(&["set", "news", &format!("url={}", new.feed_url())]).await.ok();
    home.run(&["sync"]).await.ok();
    assert_eq!(old.request_count(), 2);
}

#[tokio::test]
async fn a_pause_of_all_syncing_is_told_wherever_it_would_surprise() {
    let (home, _site) = news().await;
    home.run(&["pause"]).await.failed(2);
    home.run(&["pause", "--all"]).await.ok();
    let serve = home.serve().await;
    serve.printed("All syncing is paused").await;
    for command in [&["status"][..], &["resume", "news"]] {
        assert!(home.run(command).await.err.contains("resume --all"));
    }
    assert!(home.status("news").await["nextPoll"].is_null());
    home.run(&["resume", "--all"]).await.ok();
    perch_tests::eventually("a plan", async || {
        home.status("news").await["nextPoll"].as_str().map(drop)
    })
    .await;
    assert_eq!(home.run(&["status"]).await.err, "");
}
