//! Odd values in a reply, and paths that a reply shows to be wrong.

use perch_standins::{FeedSite, Response};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, titles};

const NOTHING: [&str; 0] = [];

fn show(site: &FeedSite, body: impl Into<Vec<u8>>) -> String {
    site.put("/api", Response::ok("application/json", body))
}

async fn following(body: &str, mut settings: Value) -> (FeedSite, TestConnector) {
    let site = FeedSite::start().await;
    settings["url"] = format!("{}?after={{cursor}}", show(&site, body)).into();
    (site, TestConnector::synced("json", settings).await)
}

#[tokio::test]
async fn ids_too_long_for_a_number_stay_apart() {
    let (site, mut connector) = following("[]", json!({})).await;
    show(&site, r#"[{"id": 900000000000000000001}, {"id": 900000000000000000002, "n": 1.5}]"#);
    let items = connector.sync().await;
    assert_eq!(titles(&items), ["900000000000000000001", "900000000000000000002"]);
    assert_eq!(items[1].events[0].payload["item"]["n"], 1.5);
}

#[tokio::test]
async fn a_long_id_that_the_first_release_rounded_does_not_arrive_again() {
    let (site, mut connector) = following("[]", json!({})).await;
    let text = r#"{"id": "700000000000000000001", "title": "Text"}"#;
    show(&site, format!(r#"[{{"id": 9e20, "title": "Old"}}, {text}]"#));
    assert_eq!(connector.news().await, ["Old", "Text"]);
    connector.cursor.as_mut().unwrap().as_object_mut().unwrap().remove("has_exact_ids");

    let old = r#"{"id": 900000000000000000001, "title": "Old"}"#;
    let new = r#"{"id": 900000000000000000002, "title": "New"}"#;
    show(&site, format!("[{new}, {old}, {text}]"));
    assert_eq!(connector.news().await, ["New"]);
    assert_eq!(connector.news().await, NOTHING);
}

#[tokio::test]
async fn null_is_an_empty_list_and_a_missing_key_is_not() {
    for items in ["", "events", "$.events[*]", "events[?@.id]"] {
        let empty = r#"{"total": 0, "events": null, "next": null}"#;
        let (site, mut connector) = following(empty, json!({"items": items})).await;
        show(&site, r#"{"total": 1, "events": [{"id": "a"}], "next": null}"#);
        assert_eq!(connector.news().await, ["a"], "{items}");
        show(&site, empty);
        assert_eq!(connector.news().await, NOTHING, "{items}");
        for wrong in [r#"{"total": 0, "other": null}"#, r#"{"events": null, "error": "Denied"}"#] {
            show(&site, wrong);
            connector.fail().await;
        }
    }
    let (site, mut connector) = following("null", json!({})).await;
    show(&site, r#"[{"id": "a"}]"#);
    assert_eq!(connector.news().await, ["a"]);
}

#[tokio::test]
async fn a_second_list_that_appears_does_not_hide_the_first() {
    let (site, mut connector) = following(r#"{"rows": []}"#, json!({})).await;
    show(&site, r#"{"warnings": ["Deprecated"], "rows": [{"id": "a"}]}"#);
    assert_eq!(connector.news().await, ["a"]);
}

#[tokio::test]
async fn one_odd_value_costs_no_item() {
    let mut wrong = Vec::new();
    for (value, title) in [
        (&br#""Party \ud83c""#[..], "Party \u{FFFD}"),
        (br#""\udf89 \ud83c\ud83c\udf89 \\ud83c""#, "\u{FFFD} \u{FFFD}🎉 \\ud83c"),
        (b"\"Cut \xE6\x97\"", "Cut \u{FFFD}"),
        (b"\"Cut \xF0\x9F...\"", "Cut \u{FFFD}..."),
        (br#""Cut \u00""#, "Cut \u{FFFD}"),
        (b"\"Two\nlines\"", "Two lines"),
        (br#""C:\dir""#, "C:\\dir"),
        (br#""Odd", "a": NaN, "b": -Infinity, "c": 1e999"#, "Odd"),
    ] {
        let (site, mut connector) = following("[]", json!({})).await;
        let head = r#"[{"id": 1, "title": "Grüße, NaN"}, {"id": 2, "title": "#;
        show(&site, [head.as_bytes(), value, b"}]"].concat());
        let items = connector.try_sync().await.unwrap_or_default();
        wrong.extend((titles(&items) != ["Grüße, NaN", title]).then_some(title));
    }
    assert_eq!(wrong, NOTHING);
}

#[tokio::test]
async fn a_reply_in_another_encoding_is_read() {
    let (site, mut connector) = following("[]", json!({})).await;
    let body = b"[{\"id\": 1, \"title\": \"Caf\xE9\"}]";
    site.put("/api", Response::ok("application/json; charset=iso-8859-1", *body));
    assert_eq!(connector.news().await, ["Café"]);
    let text = "\u{feff}[{\"id\": 2, \"title\": \"Möwe\"}]";
    show(&site, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(connector.news().await, ["Möwe"]);
}

#[tokio::test]
async fn a_path_that_would_hide_later_items_is_warned_of() {
    let rows: Value =
        (1..4).map(|id| json!({"id": id, "kind": "order", "at": 1_900_000_000})).collect();
    for (settings, field) in [
        (json!({"id": "kind"}), Some("id")),
        (json!({"cursor": "$[*].idd"}), Some("cursor")),
        (json!({"time": "updated", "dedup": "update"}), Some("time")),
        (json!({"cursor": "$[*].id", "time": "at", "dedup": "update"}), None),
    ] {
        let (_, connector) = following(&rows.to_string(), settings).await;
        assert_eq!(connector.warning.and_then(|warning| warning.field).as_deref(), field);
    }
}
