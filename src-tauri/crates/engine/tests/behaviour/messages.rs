//! The message format, the first sync, and finding messages again.

use chrono::TimeDelta;
use perch_connector::{Attachment, Classification, Item, Message, Sender};
use perch_engine::api::*;
use perch_ports::Clock;
use serde_json::json;

use crate::rig::{Rig, item, values};

async fn store(rig: &Rig, message: Message) -> StoredMessage {
    rig.service.state().items.push(Item::from(message));
    rig.sync(1).await;
    rig.messages().await.pop().unwrap()
}

#[tokio::test(start_paused = true)]
async fn every_field_comes_back_as_it_went_in() {
    let rig = Rig::new().await;
    let sent = json!({
        "source": "s", "channel": "c", "content": "one\ntwo", "title": "T", "url": "https://example.org/",
        "sender": {"id": "1", "name": "N", "avatarUrl": "https://example.org/a.png"},
        "metadata": {"deep": {"n": [1]}}, "threadId": "t", "classification": "work",
        "timestamp": "2029-05-01T10:00:00Z",
        "attachments": [{"name": "a.txt", "mimeType": "text/plain", "content": "aGk="}],
    });
    let stored = json!(store(&rig, serde_json::from_value(sent.clone()).unwrap()).await);
    for (field, value) in values(sent) {
        assert_eq!(stored[&field], value);
    }
    assert_eq!(rig.events("message.received").await, [stored]);
}

#[tokio::test(start_paused = true)]
async fn title_url_and_timestamp_have_defaults() {
    let rig = Rig::new().await;
    let metadata = Some(values(json!({"url": "https://example.org/1"})));
    let stored = store(
        &rig,
        Message { content: "\n First line\r\nmore".into(), metadata, ..item("a").message },
    )
    .await;
    assert_eq!(
        (&*stored.title, stored.url.as_deref()),
        ("First line", Some("https://example.org/1"))
    );
    assert!((rig.clock.now() - stored.timestamp).abs() < TimeDelta::seconds(1));
}

#[tokio::test(start_paused = true)]
async fn long_content_is_cut_and_a_large_attachment_only_listed() {
    let rig = Rig::new().await;
    let attachment = Attachment {
        name: "big".into(),
        content: Some("A".repeat(35 << 20)),
        ..Default::default()
    };
    let message = Message {
        content: "é".repeat(1 << 20),
        attachments: vec![attachment],
        ..item("a").message
    };
    let stored = store(&rig, message).await;
    assert!(stored.content.len() <= 1 << 20 && stored.content.ends_with("limit of 1 MiB.]"));
    assert_eq!((&*stored.attachments[0].name, &stored.attachments[0].content), ("big", &None));
}

#[tokio::test(start_paused = true)]
async fn the_first_sync_is_silent_and_stores_the_past_as_read() {
    let rig = Rig::empty().await;
    let mut backfilled = item("backfilled");
    backfilled.message.timestamp = Some(rig.clock.now() - TimeDelta::days(1));
    rig.service.state().items = vec![backfilled, item("listed").backlog(true), item("since")];
    rig.service.state().page = 1;
    rig.add("work", json!({"backfill": 2})).await;
    rig.service.publish("new");
    rig.sync(1).await;
    let read: Vec<_> = rig.messages().await.iter().map(|message| message.read).collect();
    assert_eq!(
        (read, rig.desktop.titles()),
        (vec![true, true, false, false], vec!["new".to_owned()])
    );
}

#[tokio::test(start_paused = true)]
async fn pages_cover_the_inbox_once_and_a_future_date_pins_nothing() {
    let rig = Rig::new().await;
    store(
        &rig,
        Message { timestamp: Some(rig.clock.now() + TimeDelta::days(99)), ..item("0").message },
    )
    .await;
    (1..7).for_each(|n| rig.service.publish(&n.to_string()));
    rig.sync(1).await;
    let (mut titles, mut after) = (String::new(), None);
    loop {
        let page =
            rig.engine.call(ListMessages { after, limit: 3, ..Default::default() }).await.unwrap();
        titles.extend(page.items.into_iter().map(|message| message.title));
        after = page.next;
        if after.is_none() {
            break;
        }
    }
    assert_eq!(titles, "6543210");
}

#[tokio::test(start_paused = true)]
async fn search_works_in_any_script_and_nothing_typed_is_an_error() {
    let rig = Rig::new().await;
    let texts = [
        "Crème brûlée",
        "東京都の天気予報",
        "Привет, МИР",
        "Straße 🎉",
        "안녕하세요",
        "مَرْحَبًا",
        "foo-bar OR \"baz\"",
    ];
    texts.iter().for_each(|text| rig.service.publish(text));
    let sender = Some(Sender { name: "Zoë".into(), ..Default::default() });
    store(
        &rig,
        Message { sender, classification: Some(Classification::Personal), ..item("hi").message },
    )
    .await;

    let find = async |typed: &str| {
        let filter = MessageFilter { search: Some(typed.into()), ..Default::default() };
        let page = rig.engine.call(ListMessages { filter, after: None, limit: 9 }).await.unwrap();
        page.items.into_iter().map(|message| message.title).collect::<Vec<_>>()
    };
    for (typed, text) in
        ["BRULEE cre\u{300}m", "天気", "мир", "🎉 strasse", "안녕", "مرحبا", "\"foo-bar OR"]
            .into_iter()
            .zip(texts)
    {
        assert_eq!(find(typed).await, [text], "{typed}");
    }
    assert_eq!(find("zoe").await, ["hi"]);
    for typed in ["気天", "\"", "*", "a:b NEAR(", "-", "^x AND", "'; --", "\0"] {
        assert_eq!(find(typed).await, [""; 0], "{typed}");
    }
}
