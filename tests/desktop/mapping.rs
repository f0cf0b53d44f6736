//! Mapping an API whose reply is not the simplest kind.

use perch_standins::{Response, Server};
use serde_json::json;

use crate::harness::{App, Desktop};

const PATHS: &str = "['items', 'id', 'title', 'link', 'content', 'time']\
    .map((key) => document.getElementsByName(key)[0].value)";

#[tokio::test(flavor = "multi_thread")]
async fn a_paged_reply_with_two_lists_and_no_ids_is_mapped_with_guidance() {
    let api = Server::start(|request| {
        let page = request.query("page").unwrap_or("1".into());
        let row = json!({
            "sku": format!("k-{page}"), "label": format!("Kettle {page}"), "href": "/kettle",
            "note": "Whistles", "state": "in stock",
        });
        let next = (page == "1").then_some("goods?page=2");
        Response::json(
            200,
            &json!({"count": 2, "next": next, "results": [row], "makers": [{"firm": "Acme"}]}),
        )
    })
    .await;
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.visit("/settings/add/json", "Fetch a sample").await;
    window.paste("url", &format!("{}/api/goods", api.url())).await;
    window.click("Test").await;
    window.shows("These items have nothing at $.id").await;
    for value in ["k-1", "Acme"] {
        window.click(value).await;
    }
    window.shows("That value is in $.makers").await;
    desktop.picture("json-second-list").await;
    for value in ["Kettle 1", "/kettle", "Whistles"] {
        window.click(value).await;
    }
    window.shows("Choose the field that “Whistles” is for.").await;
    for name in ["Text", "Time", "in stock"] {
        window.click(name).await;
    }
    window.shows("“in stock” does not look like a date").await;
    window.has(PATHS, ["$.results", "$.sku", "$.label", "$.href", "$.note", "$.state"]).await;
    window.paste("time", "").await;
    window.click("Test").await;
    let page = window.shows("It works. Found 2 items.").await;
    assert!(page.contains("Kettle 2"), "{page}");
}
