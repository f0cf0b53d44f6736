//! Groups on the command line, and through OPML and the settings file.

use perch_engine::api::{Handling, HandlingOwner, Noise, SetHandling};
use perch_standins::FeedSite;
use perch_tests::Home;
use serde_json::json;

const NESTED: &str = r#"<opml><body>
<outline text="CI/CD &amp; &quot;Ops&quot;">
  <outline text="C:\"><outline text="Deep" xmlUrl="https://deep.test/"></outline></outline>
  <outline text="Unclosed" xmlUrl="https://unclosed.test/">
  <outline text="Beside" xmlUrl="https://beside.test/"/>
</outline>
<outline text=" "><outline text="Blank" xmlUrl="https://blank.test/"/></outline>
<outline title="日本"><outline text="Far" xmlUrl="https://far.test/"/></outline>
<outline text="Top" xmlUrl="https://top.test/"/>
</body></opml>"#;

const PLACES: [&str; 6] = [
    r#"Beside in CI\/CD & "Ops""#,
    "Blank in nothing",
    r#"Deep in CI\/CD & "Ops"/C:\\"#,
    "Far in 日本",
    "Top in nothing",
    r#"Unclosed in CI\/CD & "Ops""#,
];

async fn places(home: &Home) -> Vec<String> {
    let all = home.run(&["status", "--json"]).await.json();
    let place = |one: &serde_json::Value| {
        format!(
            "{} in {}",
            one["name"].as_str().unwrap(),
            one["group"].as_str().unwrap_or("nothing")
        )
    };
    all.as_array().unwrap().iter().map(place).collect()
}

#[tokio::test]
async fn folders_come_in_and_go_out_whatever_their_names_hold() {
    let home = Home::default();
    home.run_with_input(&["import", "-", "--noise", "count"], NESTED).await.ok();
    assert_eq!(places(&home).await, PLACES);
    assert_eq!(home.status("Far").await["noise"], "count");
    for export in [&["export", "--opml"][..], &["export"]] {
        let other = Home::default();
        other.run_with_input(&["import", "-"], &home.run(export).await.ok()).await.ok();
        assert_eq!(places(&other).await, PLACES);
    }
}

#[tokio::test]
async fn a_second_import_groups_only_the_feeds_that_have_no_group() {
    let home = Home::default();
    home.run(&["add", "feed", "Mine", "url=https://far.test/"]).await.ok();
    home.run(&["add", "feed", "Placed", "url=https://deep.test/", "--group", "Own"]).await.ok();
    let ran = home.run_with_input(&["import", "-"], NESTED).await;
    assert!(ran.err.contains("as \"Mine\". It is now in the group 日本."), "{}", ran.err);
    assert_eq!(places(&home).await[2..4], ["Mine in 日本", "Placed in Own"]);
}

#[tokio::test]
async fn a_groups_settings_travel_in_the_settings_file() {
    let home = Home::default();
    home.run(&["pause", "--all"]).await.ok();
    home.run(&["add", "feed", "a", "url=https://a.test/", "--group", "Work/A"]).await.ok();
    home.run(&["add", "feed", "b", "url=https://b.test/", "--group=Work", "--noise=notify"])
        .await
        .ok();
    let mut serve = home.serve().await;
    let handling = Handling { noise: Some(Noise::Mute), ..Handling::default() };
    home.call(SetHandling { of: HandlingOwner::Group("Work".into()), handling }).await.unwrap();
    serve.kill().await;

    let other = Home::default();
    other.run_with_input(&["import", "-"], &home.run(&["export"]).await.ok()).await.ok();
    let noises = [other.status("a").await, other.status("b").await].map(|one| one["noise"].clone());
    assert_eq!(noises, ["mute", "notify"]);
    other.run(&["set", "b", "--noise", "inherit"]).await.ok();
    assert_eq!(other.status("b").await["noise"], "mute");
}

#[tokio::test]
async fn set_moves_a_connector_and_a_refused_set_does_not() {
    let home = Home::default();
    let site = FeedSite::start().await;
    site.publish_html("Post", "<p onclick='x()'>A <a href='/about'>link</a></p>");
    home.run(&["add", "feed", "news", &format!("url={}", site.feed_url())]).await.ok();
    home.run(&["sync"]).await.ok();
    home.run(&["set", "news", "--group", "Home/Birds"]).await.ok();
    home.run(&["set", "news", "interval=soon", "--group", "Other"]).await.failed(1);
    let messages = home.lines(&["messages", "--group", "Home", "--json"]).await;
    let html =
        format!(r#"<p>A <a href="{}/about" rel="noopener noreferrer">link</a></p>"#, site.url());
    assert_eq!((&messages[0]["html"], &messages[0]["content"]), (&json!(html), &json!("A link")));

    home.run(&["set", "news", "--group", ""]).await.ok();
    assert!(home.run(&["messages", "--group", "Home"]).await.failed(1).contains("no group"));
    home.run(&["set", "news", "--noise", "loud"]).await.failed(2);
}

#[tokio::test]
async fn a_site_added_by_its_page_is_known_and_exported_by_its_feed() {
    let home = Home::default();
    let site = FeedSite::start().await;
    site.publish("Post");
    home.run(&["add", "feed", "site", &format!("url={}/", site.url())]).await.ok();
    home.run(&["sync"]).await.ok();
    let opml = home.run(&["export", "--opml"]).await.ok();
    assert!(opml.contains(&format!("xmlUrl=\"{}\"", site.feed_url())), "{opml}");
    let renamed = opml.replace("\"site\"", "\"Its feed\"");
    assert_eq!(home.run_with_input(&["import", "-"], &renamed).await.ok(), "Added 0, skipped 1.\n");
}

#[tokio::test]
async fn another_connector_with_a_taken_name_is_added_once_under_a_numbered_name() {
    let home = Home::default();
    home.run(&["add", "feed", "news", "url=https://a.test/"]).await.ok();
    let other = json!({"name": "news", "plugin": "feed", "settings": {"url": "https://b.test/"}});
    let file = json!({"perch": 1, "connectors": [other]}).to_string();
    for outcome in ["Added 1, skipped 0.\n", "Added 0, skipped 1.\n"] {
        assert_eq!(home.run_with_input(&["import", "-"], &file).await.ok(), outcome);
    }
    assert_eq!(places(&home).await, ["news in nothing", "news feed 2 in nothing"]);
}
