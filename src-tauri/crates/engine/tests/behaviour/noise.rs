//! Keeping Perch quiet. The test clock starts at 12:00 on 15 January.

use perch_engine::tray::Shape;
use serde_json::json;

use crate::rig::{Rig, pass};

const HOUR: u64 = 3600;

async fn quiet_nights() -> Rig {
    let rig = Rig::new().await;
    rig.set(json!({"interval": 86400})).await;
    rig.prefer(json!({"quietHours": {"from": "22:00", "to": "07:00"}})).await;
    rig
}

#[tokio::test(start_paused = true)]
async fn a_connector_can_notify_only_count_or_be_mute() {
    let rig = Rig::new().await;
    for noise in ["count", "mute", "notify"] {
        rig.ask("setNoise", json!({"name": "work", "noise": noise})).await;
        rig.receive(noise, json!({})).await;
    }
    rig.receive("spam", json!({"classification": "spam"})).await;
    assert_eq!(rig.desktop.titles(), ["notify"]);
    assert_eq!(rig.listed(json!({"unread": true})).await, ["spam", "notify", "count"]);
}

#[tokio::test(start_paused = true)]
async fn a_burst_across_connectors_becomes_one_summary() {
    let rig = Rig::empty().await;
    for n in 0..20 {
        rig.add(&format!("feed {n}"), json!({})).await;
    }
    rig.service.publish("a");
    rig.sync(1).await;
    pass(60).await;
    // The first to arrive is told at once, and the rest together.
    let titles = rig.desktop.titles();
    let told =
        |title: &String| title.strip_suffix(" new items").map_or(1, |count| count.parse().unwrap());
    assert!(titles.len() <= 2 && titles.iter().map(told).sum::<u32>() == 20, "{titles:?}");
}

#[tokio::test(start_paused = true)]
async fn quiet_hours_span_midnight_and_end_in_one_digest() {
    let mut rig = quiet_nights().await;
    pass(10 * HOUR - 60).await;
    rig.receive("21:59", json!({})).await;
    pass(HOUR - 60).await;
    rig.receive("22:59", json!({})).await;
    pass(2 * HOUR - 60).await;
    rig.receive("00:59", json!({})).await;
    rig.service.go_down();
    rig.sync(3).await;
    assert_eq!(rig.engine.tray().await.unwrap().shape, Shape::Failing);
    rig.restart().await;
    pass(6 * HOUR - 60).await;
    assert_eq!(rig.desktop.titles(), ["21:59"]);

    pass(60).await;
    let [_, digest] = &rig.desktop.shown()[..] else { panic!("{:?}", rig.desktop.shown()) };
    assert_eq!(
        digest.body,
        "Sync Error: work: Failed to sync after 3 attempts: It is down.\n2 new items"
    );
    assert_eq!(digest.page, "/settings/plugins/work");
}

#[tokio::test(start_paused = true)]
async fn a_digest_tells_the_rest_apart_from_what_it_names() {
    let rig = quiet_nights().await;
    pass(11 * HOUR).await;
    rig.receive("Review", json!({"priority": "high"})).await;
    rig.receive("News", json!({})).await;
    pass(9 * HOUR).await;
    let [digest] = &rig.desktop.shown()[..] else { panic!("{:?}", rig.desktop.shown()) };
    assert_eq!(digest.body, "work: Review\n1 other item");
}

#[tokio::test(start_paused = true)]
async fn quiet_hours_end_by_the_wall_clock_when_it_changes_at_night() {
    for (shift, hours_to_seven) in [(1, 7), (-1, 9)] {
        let rig = quiet_nights().await;
        rig.clock.change_offset("2030-01-16T02:00:00Z", shift);
        pass(11 * HOUR).await;
        rig.receive("23:00", json!({})).await;
        pass(hours_to_seven * HOUR - 90).await;
        assert_eq!(rig.desktop.shown(), []);
        pass(60).await;
        assert_eq!(rig.desktop.titles(), ["23:00"]);
    }
}

#[tokio::test(start_paused = true)]
async fn sleeping_through_the_end_of_quiet_hours_still_brings_the_digest() {
    let rig = quiet_nights().await;
    pass(11 * HOUR).await;
    rig.receive("23:00", json!({})).await;
    rig.clock.jump(chrono::TimeDelta::hours(10));
    pass(15).await;
    assert_eq!(rig.desktop.titles(), ["23:00"]);
}

#[tokio::test(start_paused = true)]
async fn hidden_text_shows_in_no_notification() {
    let rig = Rig::new().await;
    rig.prefer(json!({"hideText": true})).await;
    let rule = json!({"name": "Boss", "when": {"sender": "private*"}, "then": [{"action": "notify", "title": "{{title}}"}]});
    rig.ask("saveRule", json!({"rule": rule})).await;
    rig.receive("private one", json!({"content": "private words"})).await;
    rig.receive("private two", json!({"sender": {"name": "Private Person"}})).await;
    assert_eq!(rig.desktop.titles(), ["work: 1 new item", "Boss"]);
    assert!(rig.desktop.shown().iter().all(|shown| shown.body.is_empty()));
}

#[tokio::test(start_paused = true)]
async fn odd_preferences_are_refused_by_field() {
    let rig = Rig::empty().await;
    for (preferences, field) in [
        (json!({"retentionDays": 0}), "retentionDays"),
        (json!({"retentionCount": -1}), "retentionCount"),
        (json!({"quietHours": {"from": "25:00", "to": "07:00"}}), "quietHours"),
    ] {
        let refusal = rig
            .engine
            .dispatch("setPreferences", json!({"preferences": preferences}))
            .await
            .unwrap_err();
        assert_eq!(refusal.field.unwrap(), field);
    }
}
