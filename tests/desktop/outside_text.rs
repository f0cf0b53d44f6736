//! What comes from outside stays text, and loads nothing until the user asks.

use perch_standins::{FeedSite, Response};
use serde_json::json;

use crate::harness::{App, Desktop};

const SDK: &str = concat!("file:", env!("CARGO_MANIFEST_DIR"), "/../sdk");
/// One black pixel.
const GIF: &[u8] =
    b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

#[tokio::test(flavor = "multi_thread")]
async fn markup_in_every_field_of_a_message_stays_text() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let markup = |field: &str| format!("<img class=foreign src={}/{field}>", site.url());
    let message = |nth: &str| {
        json!({"source": markup(nth), "channel": markup("channel"), "title": markup(nth),
            "content": markup("content"), "url": "javascript:document.write('taken')",
            "sender": {"id": markup("id"), "name": markup("name"), "avatarUrl": site.url()},
            "threadId": markup("thread"), "metadata": {markup("key"): markup("value")},
            "attachments": [{"name": markup("file"), "mimeType": markup("type"), "content": "aGk="}]})
    };
    // Only a plugin can set every field.
    let mut app = App::on(&desktop);
    let folder = tempfile::tempdir().unwrap();
    let package = json!({"name": "markup", "version": "1.0.0", "type": "module", "main": "index.js",
        "dependencies": {"@perch/plugin-sdk": SDK}, "perch": {"permissions": ["loop:background"]}});
    let code = format!(
        "import {{ definePlugin, pollLoop }} from '@perch/plugin-sdk';
        export default definePlugin({{ loop: pollLoop({{ fetch: () => ({{ messages: {}, cursor: 1 }}) }}) }});",
        json!([message("first"), message("second")])
    );
    std::fs::write(folder.path().join("package.json"), package.to_string()).unwrap();
    std::fs::write(folder.path().join("index.js"), code).unwrap();
    app.run(&["plugin", "install", folder.path().to_str().unwrap(), "--yes"]).await.ok();
    app.run(&["add", "markup", "odd"]).await.ok();
    let window = app.launch().await;

    window.click("Inbox").await;
    window.lists(&[&markup("second")]).await;
    window.click(&markup("second")).await;
    window.click("Details").await;
    window.shows("1 more message in this thread").await;
    for field in ["content", "channel", "id", "name", "key", "value", "file"] {
        window
            .has(
                &format!(
                    "document.querySelector('.reader').textContent.includes('{}')",
                    markup(field)
                ),
                true,
            )
            .await;
    }
    assert!(!window.shows("Save as…").await.contains("Open in browser"));
    window.has("document.querySelectorAll('.foreign').length", 0).await;

    window.click("Create a rule").await;
    window.has("document.getElementsByName('when.sender')[0]?.value", markup("id")).await;
    window.shows(&markup("first")).await;
    window.has("document.querySelectorAll('.foreign').length", 0).await;
    assert_eq!(site.request_count(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_remote_picture_is_loaded_only_when_asked_for_and_saved_under_a_safe_name() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let pictures = FeedSite::start().await;
    let picture = pictures.put("/..%2Fdot.gif", Response::ok("image/gif", GIF));
    let feed = json!({"version": "https://jsonfeed.org/version/1.1", "title": "Art", "items": [
        {"id": "1", "title": "A dot", "content_text": "Look.",
         "attachments": [{"url": picture, "mime_type": "image/gif"}]}]});
    let url = site.put("/feed.json", Response::json(200, &feed));
    let mut app = App::on(&desktop);
    app.run(&["add", "feed", "art", &format!("url={url}")]).await.ok();
    let window = app.launch().await;

    window.click("Inbox").await;
    window.click("A dot").await;
    window.shows("not loaded").await;
    assert_eq!(pictures.request_count(), 0);
    window.click("Show").await;
    window.has("document.querySelector('.attachments img')?.naturalWidth", 1).await;

    window.click("Save as…").await;
    desktop.focuses("Save Attachment").await;
    desktop.press("Return").await;
    window.shows("Saved to").await;
    assert_eq!(desktop.download("_dot.gif"), GIF);
}
