//! What a Jira comment says, and who wrote it.

use perch_standins::Jira;
use serde_json::{Value, json};

use crate::jira::following;
use crate::test_connector::sender;

fn node(kind: &str, content: Value) -> Value {
    json!({"type": kind, "content": content})
}

#[tokio::test]
async fn dates_links_attachments_decisions_tables_and_code_are_kept() {
    let (jira, mut connector) = following(Jira::cloud().await).await;
    let words = |text: &str| json!({"type": "text", "text": text});
    let cell = |text: &str| node("tableCell", json!([node("paragraph", json!([words(text)]))]));
    let link = json!([{"type": "link", "attrs": {"href": "https://example.org/?a=\"1\""}}]);
    let body = node(
        "doc",
        json!([
            node(
                "paragraph",
                json!([
                    words("Ship <it> by "), {"type": "date", "attrs": {"timestamp": "1798761600000"}},
                    words(", see "), {"type": "text", "text": "here", "marks": link},
                ])
            ),
            node(
                "mediaSingle",
                json!([{"type": "media", "attrs": {"type": "file", "id": "7", "alt": "plan.png"}}])
            ),
            node("decisionList", json!([node("decisionItem", json!([words("Go")]))])),
            node("table", json!([node("tableRow", json!([cell("Solo"), cell("10")]))])),
            node("codeBlock", json!([words("a < b")])),
        ]),
    );
    jira.update(jira.create("Plan"), |issue, at| {
        issue["fields"]["comment"]["comments"] =
            json!([{"created": at, "updated": at, "body": body}]);
    });
    let message = connector.sync().await.remove(0).message;
    let first = "Ship <it> by 1 January 2027, see here (https://example.org/?a=\"1\")";
    for words in [first, "Attachment: plan.png", "Decision: Go", "Solo", "a < b"] {
        assert!(message.content.contains(words), "{words} in {}", message.content);
    }
    let html = message.rich.unwrap().text;
    for part in [
        "<p>OPS-1 (To Do) was commented on.</p><p>Ship &lt;it&gt; by",
        "<a href=\"https://example.org/?a=&quot;1&quot;\">here</a>",
        "<table><tr><td>Solo</td><td>10</td></tr></table><pre>a &lt; b</pre>",
    ] {
        assert!(html.contains(part), "{part} in {html}");
    }
}

#[tokio::test]
async fn an_edited_comment_is_credited_to_its_editor() {
    let (jira, mut connector) = following(Jira::cloud().await).await;
    let issue = jira.create("Plan");
    jira.comment(issue, "Monday");
    jira.update(issue, |issue, at| {
        let comment = &mut issue["fields"]["comment"]["comments"][0];
        comment["updated"] = at.into();
        comment["updateAuthor"] = json!({"displayName": "Linus"});
    });
    let item = connector.sync().await.remove(0);
    let expected = "Linus edited a comment on OPS-1 (To Do).\n\nMonday";
    assert_eq!((sender(&item), &*item.message.content), ("Linus", expected));
}

#[tokio::test]
async fn data_center_renders_its_own_markup() {
    let (jira, mut connector) = following(Jira::data_center().await).await;
    let issue = jira.create("Plan");
    let rich = connector.sync().await.remove(0).message.rich.unwrap();
    assert_eq!(rich.text, "<p>Ada Lovelace created OPS-1 (To Do).</p><p>Steps to follow</p>");
    jira.comment(issue, "First");
    jira.comment(issue, "Second");
    assert!(connector.sync().await.remove(0).message.rich.unwrap().text.ends_with("<p>Second</p>"));
}
