//! A message's safe HTML, and its pictures.

use perch_engine::ApiError;
use perch_standins::{FeedSite, Response};
use serde_json::{Value, json};

use crate::rig::Rig;

async fn picture(rig: &Rig, src: &str) -> Result<Value, ApiError> {
    rig.engine.dispatch("fetchPicture", json!({"id": 1, "src": src})).await
}

async fn following(site: &FeedSite, url: String) -> Rig {
    let rig = Rig::with(perch_builtin::plugins()).await;
    site.publish_html("Post", "<p>See <img src='../a.png'></p>");
    rig.ask(
        "addConnector",
        json!({"plugin": "feed", "name": "blog", "settings": {"url": url}, "secrets": {}}),
    )
    .await;
    rig.sync(1).await;
    rig
}

#[tokio::test(start_paused = true)]
async fn markup_is_made_safe_when_read_and_stays_out_of_events() {
    let rig = Rig::new().await;
    let html = |text: String| json!({"content": "Plain", "rich": {"format": "html", "text": text}});
    rig.receive("rich", html("<b onclick='x()'>Bold</b>".into())).await;
    rig.receive("plain", json!({})).await;
    rig.receive("huge", html("a".repeat(3 << 20))).await;
    let page = rig.ask("richMessages", json!({"filter": {}, "limit": 9})).await;
    let bodies: Vec<_> = page["items"].as_array().unwrap().iter().map(|one| &one["html"]).collect();
    assert_eq!(json!(bodies), json!([null, null, "<b>Bold</b>"]));
    assert!(!json!(rig.events("message.received").await).to_string().contains("Bold"));

    let huge = rig.ask("openMessage", json!({"id": 3})).await;
    assert!(huge["notice"].as_str().unwrap().contains("2 MiB"));
    assert_eq!((&huge["content"], &huge["picturesOnRequest"]), (&json!("Plain"), &json!(true)));
}

#[tokio::test(start_paused = true)]
async fn content_within_markup_is_stored_once_and_read_whole() {
    let rig = Rig::new().await;
    let cases = [
        (
            "Crème brûlée für alle",
            "<h1>Süß</h1><p>Crème brûlée für alle</p>",
            "<h1>Süß</h1><p></p>",
        ),
        ("It begins the same, and ends", "<p>It begins the same, <b>and</b> ends</p>", ""),
        ("", "<p>No content</p>", ""),
    ];
    for (id, (content, html, stored)) in (1..).zip(cases) {
        let fields = json!({"content": content, "rich": {"format": "html", "text": html}});
        rig.receive(&format!("post {id}"), fields).await;
        assert_eq!(rig.ask("openMessage", json!({"id": id})).await["html"], html);
        let sql = "SELECT text FROM rich_texts WHERE message = ?";
        let text: String = rig.database().query_row(sql, [id], |row| row.get(0)).unwrap();
        assert_eq!(text, if stored.is_empty() { html } else { stored });
    }
}

#[tokio::test]
async fn a_feeds_picture_is_fetched_once_without_the_feeds_login() {
    let site = FeedSite::start().await;
    let rig = following(&site, site.feed_url().replace("://", "://ada:hunter2hunter2@")).await;
    let src = site.put("/a.png", Response::redirect(302, "/b.png"));
    site.put("/b.png", Response::ok("image/png", "PNG"));
    let opened = rig.ask("openMessage", json!({"id": 1})).await;
    assert_eq!(opened["html"], format!("<p>See <img src=\"{src}\"></p>"));
    assert_eq!(opened["picturesOnRequest"], false);

    let before = site.request_count();
    for _ in 0..2 {
        assert_eq!(picture(&rig, &src).await.unwrap(), "data:image/png;base64,UE5H");
    }
    let requests = site.requests().split_off(before);
    let logins: Vec<_> = requests.iter().map(|one| one.header("authorization")).collect();
    assert_eq!(logins, [None, None]);
}

#[tokio::test]
async fn what_is_too_large_or_no_picture_is_refused_and_stops_no_sync() {
    let site = FeedSite::start().await;
    let rig = following(&site, site.feed_url()).await;
    for (response, why) in [
        (Response::ok("image/png", vec![0; 9 << 20]), "limit of 8 MiB"),
        (Response::html("<p>Hello"), "not a picture"),
        (Response::redirect(302, "/a.png"), "redirects too often"),
        (Response::status(429).with("retry-after", 3600), "429"),
    ] {
        let refusal = picture(&rig, &site.put("/a.png", response)).await.unwrap_err();
        assert!(refusal.message.contains(why), "{refusal}");
    }
    assert_eq!(rig.ask("sync", json!({"names": []})).await[0]["ok"], true);
}

#[tokio::test]
async fn a_message_from_the_internet_gets_no_picture_from_this_machine() {
    let site = FeedSite::start().await;
    let src = site.put("/a.png", Response::ok("image/png", "PNG"));
    let rig = Rig::new().await;
    let attachments = json!([{"name": "logo", "mimeType": "image/gif", "content": "R0lG"}]);
    rig.offer("mail", json!({"attachments": attachments}));
    rig.sync(1).await;
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]", "home.test"] {
        let refusal = picture(&rig, &src.replace("127.0.0.1", host)).await.unwrap_err();
        assert!(refusal.message.contains("your own computer"), "{host}: {refusal}");
    }
    assert_eq!(site.request_count(), 0);
    assert_eq!(picture(&rig, "cid:0").await.unwrap(), "data:image/gif;base64,R0lG");
}
