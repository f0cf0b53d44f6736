//! Paging that `json` finds by itself or is told of, and what it says when it cannot follow.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use perch_standins::{Fault, Request, Response, Server};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, titles};

const SIZE: usize = 10;

/// One page of a list that runs from old to new, so that news is on the last.
struct Page {
    rows: Vec<Value>,
    offset: usize,
    /// From 1.
    number: usize,
    total: usize,
    pages: usize,
    next_offset: Option<usize>,
    next_number: Option<usize>,
}

type Shape = fn(Page) -> Value;

struct Api {
    server: Server,
    total: Arc<AtomicUsize>,
}

impl Api {
    /// It has 25 items, and knows only the parameter `key`. One that ends in "age" is a page's
    /// number, and any other holds an offset.
    async fn start(key: &'static str, shape: Shape) -> Self {
        let total = Arc::new(AtomicUsize::new(25));
        let shared = total.clone();
        let answer = move |request: &Request| {
            let total = shared.load(Ordering::SeqCst);
            let given = request.query(key).or(request.json()[key].as_u64().map(|n| n.to_string()));
            let given = given.map(|text| text.trim_start_matches("at/+").parse::<usize>().unwrap());
            let offset = given.map_or(0, |n| if key.ends_with("age") { (n - 1) * SIZE } else { n });
            let next_offset = Some(offset + SIZE).filter(|next| *next < total);
            let page = Page {
                rows: (offset..total)
                    .take(SIZE)
                    .map(|id| json!({"id": id, "next": "/x"}))
                    .collect(),
                offset,
                number: offset / SIZE + 1,
                total,
                pages: total.div_ceil(SIZE),
                next_offset,
                next_number: next_offset.map(|next| next / SIZE + 1),
            };
            match shape(page) {
                Value::Null => Response::status(404),
                body => Response::json(200, &body),
            }
        };
        Self { server: Server::start(answer).await, total }
    }

    fn connector(&self, query: &str, mut settings: Value) -> TestConnector {
        settings["url"] = format!("{}/v1/orders{query}", self.server.url()).into();
        TestConnector::new("json", settings)
    }

    /// Adds an item, and checks that it alone is announced.
    async fn delivers_only_news(&self, connector: &mut TestConnector) {
        let id = self.total.fetch_add(1, Ordering::SeqCst);
        assert_eq!(connector.news().await, [id.to_string()], "{}", connector.settings);
        assert_eq!(connector.warning, None);
    }
}

fn token(page: &Page) -> Option<String> {
    page.next_offset.map(|offset| format!("at/+{offset}"))
}

fn link(page: &Page, start: &str) -> Option<String> {
    page.next_number.map(|number| format!("{start}?page={number}"))
}

#[tokio::test]
async fn the_usual_kinds_of_paging_are_followed_with_no_settings() {
    let kinds: [(&str, Shape); 14] = [
        ("offset", |p| json!({"records": p.rows, "offset": token(&p)})),
        ("page", |p| json!({"count": p.total, "next": link(&p, "/v1/orders"), "results": p.rows})),
        ("page", |p| json!({"next": link(&p, "orders"), "results": p.rows})),
        ("page", |p| json!({"_links": {"next": {"href": link(&p, "")}}, "items": p.rows})),
        ("page", |p| json!({"@odata.nextLink": link(&p, "../v1/orders"), "value": p.rows})),
        ("page", |p| json!({"page": p.number, "total_pages": p.pages, "results": p.rows})),
        (
            "page",
            |p| json!({"meta": {"current_page": p.number, "last_page": p.pages}, "data": p.rows}),
        ),
        ("page", |p| json!({"next_page": p.next_number, "data": p.rows})),
        ("page", |p| json!({"total_count": p.total, "items": p.rows})),
        ("page", |p| json!({"has_more": p.next_number.is_some(), "items": p.rows})),
        ("startAt", |p| json!({"startAt": p.offset, "total": p.total, "issues": p.rows})),
        ("pageToken", |p| json!({"nextPageToken": token(&p), "files": p.rows})),
        ("cursor", |p| json!({"meta": {"next": token(&p)}, "data": p.rows})),
        (
            "cursor",
            |p| json!({"response_metadata": {"next_cursor": token(&p).unwrap_or_default()}, "all": p.rows}),
        ),
    ];
    for (place, (key, shape)) in kinds.into_iter().enumerate() {
        let api = Api::start(key, shape).await;
        let mut connector = api.connector("", json!({}));
        let items = connector.sync().await;
        assert_eq!((items.len(), api.server.request_count()), (25, 3), "kind {place}");
        api.delivers_only_news(&mut connector).await;
    }
}

#[tokio::test]
async fn numbered_pages_are_read_to_their_end_however_that_shows() {
    let bare: Shape = |p| json!(p.rows);
    let kinds: [(&str, &str, Value, Shape, usize); 7] = [
        ("page", "?page={page}", json!({}), bare, 4),
        ("from", "?from={offset}", json!({}), bare, 4),
        ("from", "", json!({"body": r#"{"from": {offset}}"#}), bare, 4),
        ("from", "?from={offset}", json!({"items": "[?@.id > 19]"}), bare, 4),
        ("page", "?page={page}", json!({}), |p| json!({"total_pages": p.pages, "data": p.rows}), 3),
        (
            "page",
            "?page={page}",
            json!({}),
            |p| json!(Some(p.rows).filter(|rows| !rows.is_empty())),
            4,
        ),
        // Past the end, it gives the last page again.
        (
            "page",
            "?page={page}",
            json!({}),
            |p| {
                json!(
                    (p.offset.min(20)..p.total)
                        .take(SIZE)
                        .map(|id| json!({"id": id}))
                        .collect::<Vec<_>>()
                )
            },
            4,
        ),
    ];
    for (place, (key, query, settings, shape, requests)) in kinds.into_iter().enumerate() {
        let api = Api::start(key, shape).await;
        let mut connector = api.connector(query, settings);
        assert_eq!(titles(&connector.sync().await).last(), Some(&"24"), "kind {place}");
        assert_eq!(api.server.request_count(), requests, "kind {place}");
        api.delivers_only_news(&mut connector).await;
    }
}

#[tokio::test]
async fn a_named_next_page_may_be_relative_a_number_or_mistyped() {
    let kinds: [(&str, Shape); 3] = [
        ("onward", |p| json!({"onward": link(&p, "orders"), "data": p.rows})),
        ("$.next_page", |p| json!({"next_page": p.next_number, "data": p.rows})),
        ("nxet", |p| json!({"next": link(&p, "orders"), "data": p.rows})),
    ];
    for (next, shape) in kinds {
        let api = Api::start("page", shape).await;
        let mut connector = api.connector("", json!({"next": next}));
        assert_eq!(connector.sync().await.len(), 25, "{next}");
    }
}

#[tokio::test]
async fn pages_out_of_reach_are_warned_of_and_the_mend_announces_nothing_old() {
    let kinds: [(&str, &str, Shape); 3] = [
        ("seite_page", "{page}", |p| json!({"total_pages": p.pages, "data": p.rows})),
        ("from", "{offset}", |p| json!({"count": p.total, "data": p.rows})),
        ("start_cursor", "{cursor}", |p| json!({"next_cursor": token(&p), "data": p.rows})),
    ];
    for (key, placeholder, shape) in kinds {
        for is_strict in [false, true] {
            let api = Api::start(key, shape).await;
            if is_strict {
                api.server.fail_only(Fault::Status(400), |request| request.url.query().is_some());
            }
            let mut connector = api.connector("", json!({}));
            for _ in 0..2 {
                connector.sync().await;
                assert_eq!(
                    connector.warning.clone().unwrap().field.as_deref(),
                    Some("next"),
                    "{key}"
                );
            }
            api.server.heal();
            connector.set("url", format!("{}/v1/orders?{key}={placeholder}", api.server.url()));
            let items = connector.sync().await;
            assert!(items.len() == 15 && items.iter().all(|item| item.backlog), "{key}");
            api.delivers_only_news(&mut connector).await;
        }
    }
}

#[tokio::test]
async fn pages_that_a_new_setting_or_a_new_perch_reaches_are_no_news() {
    let shape: Shape = |p| json!({"next": link(&p, "orders"), "results": p.rows});
    for (key, before, after) in
        [("next", "none", ""), ("next", "none", "$.next"), ("pages", "1", "9"), ("", "", "")]
    {
        let api = Api::start("page", shape).await;
        let is_upgrade = key.is_empty();
        let (key, before) = if is_upgrade { ("next", "none") } else { (key, before) };
        let mut connector = api.connector("", json!({key: before}));
        assert_eq!(connector.sync().await.len(), 10);
        assert_eq!(connector.warning.is_some(), key == "pages");
        if is_upgrade {
            let cursor = connector.cursor.as_mut().unwrap().as_object_mut().unwrap();
            cursor.retain(|name, _| !["paging", "depth", "unread_beyond"].contains(&&**name));
        }
        connector.set(key, after);
        let items = connector.sync().await;
        assert!(items.len() == 15 && items.iter().all(|item| item.backlog), "{key}={after}");
        api.delivers_only_news(&mut connector).await;
    }
}

#[tokio::test]
async fn a_list_that_grows_past_its_first_page_loses_nothing() {
    let api = Api::start("page", |p| json!({"total_pages": p.pages, "data": p.rows})).await;
    api.total.store(SIZE, Ordering::SeqCst);
    let mut connector = api.connector("", json!({}));
    connector.sync().await;
    api.server.fail_only(Fault::Status(502), |request| request.query("page").is_some());
    api.total.store(SIZE + 1, Ordering::SeqCst);
    connector.fail().await;
    api.server.heal();
    assert_eq!(connector.news().await, ["10"]);
}

#[tokio::test]
async fn a_reply_keyed_by_id_is_a_list_and_a_time_that_is_no_date_is_warned_of() {
    let body = json!({"a1": {"state": "open", "next": "/x"}, "b2": {"state": "shut"}});
    let server = Server::start(move |_| Response::json(200, &body)).await;
    let settings = json!({"url": server.url(), "items": "$.*", "id": "~", "time": "state"});
    let mut connector = TestConnector::new("json", settings);
    assert_eq!(titles(&connector.sync().await), ["a1", "b2"]);
    assert!(connector.warning.unwrap().message.contains("are no dates"));
    assert_eq!(server.request_count(), 1);
}

#[tokio::test]
async fn a_page_that_is_refused_for_once_does_not_turn_news_into_the_past() {
    let api = Api::start("page", |p| json!({"total_pages": p.pages, "data": p.rows})).await;
    let mut connector = api.connector("", json!({}));
    connector.sync().await;
    api.server.fail_only(Fault::Status(403), |request| request.query("page").is_some());
    connector.sync().await;
    assert!(connector.warning.is_some());
    api.server.heal();
    api.delivers_only_news(&mut connector).await;
}

#[tokio::test]
async fn a_total_that_counts_more_than_the_pages_hold_is_no_missed_page() {
    let api = Api::start("pageToken", |p| match token(&p) {
        Some(token) => json!({"total": 900, "nextPageToken": token, "data": p.rows}),
        None => json!({"total": 900, "data": p.rows}),
    })
    .await;
    for (query, next) in [("", ""), ("?pageToken={cursor}", "nextPageToken")] {
        let mut connector = api.connector(query, json!({"next": next}));
        assert_eq!(connector.sync().await.len(), 25);
        assert_eq!(connector.warning, None);
    }
}

#[tokio::test]
async fn pages_that_count_from_zero_are_all_read_or_else_called_missed() {
    for (key, count) in [("number", 6), ("unheard_of", 4)] {
        let server = Server::start(move |request| {
            let page: usize = request.query("page").map_or(0, |page| page.parse().unwrap());
            let rows: Vec<_> = (page * 2..6).take(2).map(|id| json!({"id": id})).collect();
            Response::json(200, &json!({"content": rows, key: page, "totalPages": 3}))
        });
        let server = server.await;
        let mut connector = TestConnector::new("json", json!({"url": server.url()}));
        assert_eq!((connector.sync().await.len(), connector.warning.is_some()), (count, count < 6));
    }
}

#[tokio::test]
async fn a_token_that_is_ignored_is_not_taken_for_the_end_when_the_rows_vary() {
    let signature = AtomicUsize::new(0);
    let server = Server::start(move |_| {
        let row = json!({"id": 1, "signature": signature.fetch_add(1, Ordering::SeqCst)});
        Response::json(200, &json!({"data": [row], "next_cursor": "c2", "has_more": true}))
    });
    let server = server.await;
    assert!(TestConnector::synced("json", json!({"url": server.url()})).await.warning.is_some());
}
