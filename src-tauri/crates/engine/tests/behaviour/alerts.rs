//! What the user is told, and how often.

use chrono::TimeDelta;
use perch_connector::{Failure, Warning};
use perch_engine::api::*;
use perch_ports::{Clock, Delivery, NotifyError};
use serde_json::json;

use crate::rig::{Rig, pass};

#[tokio::test(start_paused = true)]
async fn exactly_the_third_failure_alerts_and_recovery_withdraws_it() {
    let rig = Rig::new().await;
    rig.service.go_down();
    rig.sync(2).await;
    assert_eq!(rig.desktop.shown(), []);
    rig.sync(1).await;
    let [alert] = &rig.desktop.shown()[..] else { panic!("{:?}", rig.desktop.shown()) };
    assert_eq!(
        [&alert.title, &alert.body, &alert.page],
        [
            "Sync Error",
            "work: Failed to sync after 3 attempts: It is down.",
            "/settings/plugins/work"
        ]
    );
    pass(3600).await;
    assert_eq!((rig.desktop.shown().len(), rig.desktop.on_screen()), (1, 1));
    rig.service.heal();
    pass(300).await;
    assert_eq!(rig.desktop.on_screen(), 0);
}

#[tokio::test(start_paused = true)]
async fn the_count_survives_restarts() {
    let mut rig = Rig::new().await;
    rig.service.go_down();
    rig.sync(2).await;
    rig.restart().await;
    assert_eq!(rig.desktop.titles(), ["Sync Error"]);
    rig.restart().await;
    pass(600).await;
    assert_eq!(rig.desktop.titles(), ["Sync Error"]);
}

#[tokio::test(start_paused = true)]
async fn an_alert_waits_for_a_notification_server() {
    let rig = Rig::new().await;
    rig.desktop.answer(Some(Err(NotifyError("none".into()))));
    rig.service.go_down();
    rig.sync(3).await;
    pass(100).await;
    assert!(rig.engine.call(GetOverview {}).await.unwrap().notification_problem.is_some());
    rig.desktop.answer(None);
    pass(300).await;
    assert_eq!(rig.desktop.titles(), ["Sync Error"]);
}

#[tokio::test(start_paused = true)]
async fn a_logged_alert_is_kept_for_a_desktop_unless_the_connector_recovers() {
    for (recovers, expected) in [(false, 1), (true, 0)] {
        let mut rig = Rig::new().await;
        rig.desktop.answer(Some(Ok(Delivery::Logged)));
        rig.service.go_down();
        rig.sync(3).await;
        if recovers {
            rig.service.heal();
            rig.sync(1).await;
        }
        rig.desktop.answer(None);
        rig.restart().await;
        assert_eq!(rig.desktop.shown().len(), expected);
    }
}

async fn flap(rig: &Rig, failures: usize) {
    rig.service.go_down();
    rig.sync(failures).await;
    rig.service.heal();
    rig.sync(1).await;
}

#[tokio::test(start_paused = true)]
async fn flapping_alerts_once_and_again_only_if_it_stays_down() {
    let rig = Rig::new().await;
    for _ in 0..10 {
        flap(&rig, 3).await;
    }
    rig.service.go_down();
    pass(29 * 60).await;
    assert_eq!(rig.desktop.shown().len(), 1);
    pass(61).await;
    assert_eq!(rig.desktop.shown().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_new_cause_or_new_settings_lift_the_hold_on_an_alert() {
    let rig = Rig::new().await;
    flap(&rig, 3).await;
    rig.set(json!({"interval": 70})).await;
    flap(&rig, 3).await;
    rig.service.fail(Failure::remote("Something else."));
    rig.sync(3).await;
    assert_eq!(rig.desktop.shown().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn frequent_short_failures_mark_it_unreliable_without_an_alert() {
    let rig = Rig::new().await;
    flap(&rig, 2).await;
    assert!(!rig.status().await.unreliable);
    for _ in 0..9 {
        flap(&rig, 2).await;
    }
    assert!(rig.status().await.unreliable && rig.desktop.shown().is_empty());
}

#[tokio::test(start_paused = true)]
async fn new_settings_clear_the_unreliable_mark_and_a_new_name_does_not() {
    let rig = Rig::new().await;
    for _ in 0..3 {
        flap(&rig, 2).await;
    }
    let name = rig.status().await.name;
    for (name, rename) in [(&*name, "other"), ("other", &*name)] {
        let update = json!({"name": name, "rename": rename, "settings": {}, "secrets": {}});
        rig.ask("updateConnector", update).await;
    }
    assert!(rig.status().await.unreliable);
    rig.set(json!({"interval": 70})).await;
    rig.sync(1).await;
    assert!(!rig.status().await.unreliable);
}

#[tokio::test(start_paused = true)]
async fn a_warning_is_told_once() {
    let mut rig = Rig::new().await;
    rig.service.state().warning =
        Some(Warning { message: "The token expires soon.".into(), field: None });
    rig.sync(3).await;
    rig.restart().await;
    assert_eq!(rig.desktop.titles(), ["Attention Needed"]);
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_lasts_is_told_once() {
    let rig = Rig::new().await;
    rig.service.fail(Failure::rate_limited(rig.clock.now() + TimeDelta::hours(3), "Slow down."));
    rig.sync(1).await;
    pass(29 * 60).await;
    assert_eq!(rig.desktop.shown(), []);
    pass(2 * 3600).await;
    assert_eq!((rig.desktop.titles(), rig.service.polls()), (vec!["Still Waiting".to_owned()], 2));
}

#[tokio::test(start_paused = true)]
async fn the_report_of_a_wait_goes_when_its_cause_has_changed_or_its_connector_is_gone() {
    for removed in [false, true] {
        let rig = Rig::new().await;
        rig.service
            .fail(Failure::rate_limited(rig.clock.now() + TimeDelta::hours(1), "Slow down."));
        rig.sync(1).await;
        pass(35 * 60).await;
        rig.service.fail(perch_ports::KeyringError::Locked("shut".into()).into());
        pass(30 * 60).await;
        assert_eq!((rig.desktop.shown().len(), rig.desktop.on_screen()), (1, 1));
        if removed {
            rig.ask("removeConnector", json!({"name": "work", "undoable": false})).await;
        } else {
            rig.service.heal();
        }
        pass(60).await;
        assert_eq!(rig.desktop.on_screen(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn one_message_is_told_by_its_title_and_a_burst_by_its_count() {
    let rig = Rig::new().await;
    rig.service.publish("Hello");
    rig.sync(1).await;
    rig.service.state().page = 10;
    (0..35).for_each(|n| rig.service.publish(&format!("item {n}")));
    rig.sync(2).await;
    pass(60).await;
    assert_eq!(rig.desktop.titles(), ["Hello", "work: 35 new items"]);
    let pages: Vec<_> = rig.desktop.shown().into_iter().map(|shown| shown.page).collect();
    assert_eq!(pages, ["/inbox?message=1", "/inbox?connector=work"]);
}

#[tokio::test(start_paused = true)]
async fn muting_holds_notifications_and_drops_what_was_read_meanwhile() {
    let rig = Rig::new().await;
    rig.engine.call(Mute { until: Some(rig.clock.now() + TimeDelta::hours(1)) }).await.unwrap();
    rig.service.publish("read");
    rig.service.publish("unread");
    pass(3500).await;
    rig.engine
        .call(ChangeMessages { selection: Selection::Messages(vec![1]), change: Change::Read })
        .await
        .unwrap();
    assert_eq!(rig.desktop.shown(), []);
    pass(101).await;
    assert_eq!(rig.desktop.titles(), ["unread"]);
}

#[tokio::test(start_paused = true)]
async fn connectors_that_fail_together_share_one_alert_until_the_last_recovers() {
    let rig = Rig::empty().await;
    rig.service.go_down();
    for name in ["a", "b", "c", "d", "e", "f"] {
        rig.add(name, json!({})).await;
    }
    pass(60).await;
    let [alert] = &rig.desktop.shown()[..] else { panic!("{:?}", rig.desktop.shown()) };
    assert!(
        alert.body.ends_with(" and 2 more: Failed to sync after 3 attempts: It is down."),
        "{alert:?}"
    );
    assert_eq!([&alert.title, &alert.page], ["Sync Error", "/settings/plugins"]);

    rig.service.heal();
    rig.ask("sync", json!({"names": ["a", "b", "c", "d", "e"]})).await;
    assert_eq!(rig.desktop.on_screen(), 1);
    rig.sync(1).await;
    assert_eq!(rig.desktop.on_screen(), 0);
}
