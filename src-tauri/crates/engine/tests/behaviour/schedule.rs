//! When polls happen, and what the status says meanwhile.

use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::{Failure, Next};
use perch_engine::api::*;
use perch_ports::Clock;
use serde_json::json;

use crate::rig::{Rig, pass};

#[track_caller]
fn assert_jittered(gaps: &[f64], full: &[f64]) {
    assert!(gaps.len() >= full.len(), "{gaps:?}");
    for (gap, full) in gaps.iter().zip(full) {
        assert!((full * 0.9..=full + 0.01).contains(gap), "{gaps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_healthy_connector_polls_at_its_interval() {
    let rig = Rig::new().await;
    rig.service.publish("a");
    rig.service.publish("b");
    pass(60).await;
    let status = rig.status().await;
    let time = status.last_success.unwrap().with_timezone(&chrono::Local).format("%H:%M:%S");
    assert_eq!(
        (status.state, status.message),
        (State::Connected, format!("Synced 2 items at {time}"))
    );
    assert_eq!(status.next_poll.unwrap() - status.last_success.unwrap(), TimeDelta::seconds(60));
    pass(121).await;
    assert_eq!(rig.service.gaps().iter().map(|gap| gap.round()).collect::<Vec<_>>(), [60.0; 3]);
}

#[tokio::test(start_paused = true)]
async fn failures_back_off_and_never_give_up() {
    let rig = Rig::empty().await;
    rig.service.go_down();
    rig.add("work", json!({})).await;
    let status = rig.status().await;
    assert_eq!(
        (status.state, &*status.message),
        (State::Error, "Sync failed (attempt 1): It is down.")
    );
    pass(6 * 3600).await;
    assert_jittered(
        &rig.service.gaps(),
        &[[10.0, 20.0, 40.0, 80.0, 160.0].as_slice(), &[300.0; 68]].concat(),
    );

    rig.service.heal();
    rig.service.publish("a");
    pass(300).await;
    assert_eq!((rig.status().await.failures, rig.sources().await), (0, vec!["a".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn after_an_hour_of_failing_a_longer_interval_applies_again() {
    let rig = Rig::empty().await;
    rig.service.go_down();
    rig.add("work", json!({"interval": 900})).await;
    pass(2 * 3600).await;
    let gaps = rig.service.gaps();
    let first_long = gaps.iter().position(|gap| *gap > 301.0).unwrap();
    assert!((3600.0..3901.0).contains(&gaps[..first_long].iter().sum::<f64>()));
    assert!(gaps[first_long..].iter().all(|gap| gap.round() == 900.0));
}

#[tokio::test(start_paused = true)]
async fn rejected_credentials_are_tried_hourly_after_the_third_time() {
    let rig = Rig::empty().await;
    rig.service.fail(Failure::auth("token", "The token was rejected. Paste a new one."));
    rig.add("work", json!({})).await;
    pass(2 * 3600 + 60).await;
    assert_jittered(&rig.service.gaps(), &[10.0, 20.0, 3600.0, 3600.0]);
    assert_eq!(rig.status().await.failure.unwrap().field.unwrap(), "token");
}

#[tokio::test(start_paused = true)]
async fn sync_now_goes_past_a_backoff_and_a_cache_lifetime() {
    let rig = Rig::new().await;
    rig.service.state().next = Some(Next::NotBefore(rig.clock.now() + TimeDelta::hours(1)));
    rig.sync(1).await;
    pass(3000).await;
    assert_eq!(rig.service.polls(), 2);
    rig.service.go_down();
    rig.sync(2).await;
    assert_eq!(rig.service.polls(), 4);
}

#[tokio::test(start_paused = true)]
async fn nothing_goes_past_a_rate_limit() {
    let mut rig = Rig::new().await;
    rig.service
        .fail(Failure::rate_limited(rig.clock.now() + TimeDelta::seconds(120), "Slow down."));
    rig.sync(1).await;
    rig.service.heal();
    rig.sync(3).await;
    rig.set(json!({"interval": 5})).await;
    rig.restart().await;
    pass(118).await;
    let status = rig.status().await;
    assert_eq!((rig.service.polls(), status.state, status.failures), (2, State::Waiting, 0));
    pass(3).await;
    assert_eq!(rig.status().await.state, State::Connected);
}

#[tokio::test(start_paused = true)]
async fn a_hung_poll_fails_at_its_deadline() {
    let rig = Rig::new().await;
    rig.service.state().delay = Duration::from_secs(9999);
    rig.set(json!({"timeout": 5})).await;
    let status = rig.status().await;
    assert_eq!((status.state, &*status.message), (State::Syncing, "Starting sync..."));
    pass(5).await;
    assert!(rig.status().await.message.contains("timeout of 5 seconds"));
}

#[tokio::test(start_paused = true)]
async fn stopping_cancels_a_request_at_once() {
    let rig = Rig::new().await;
    rig.service.state().delay = Duration::from_secs(50);
    pass(61).await;
    let before = rig.clock.now();
    rig.engine.call(PauseConnector { name: "work".into(), paused: true }).await.unwrap();
    let status = rig.status().await;
    assert_eq!(
        (rig.clock.now(), status.state, &*status.message),
        (before, State::Disconnected, "Loop stopped")
    );
    pass(600).await;
    assert_eq!(rig.service.polls(), 2);
}

#[tokio::test(start_paused = true)]
async fn after_a_sleep_it_is_overdue_and_catches_up_once() {
    let rig = Rig::new().await;
    rig.set(json!({"interval": 3600})).await;
    rig.clock.jump(TimeDelta::hours(8));
    assert_eq!(rig.status().await.state, State::Waiting);
    pass(30).await;
    assert_eq!((rig.service.polls(), rig.status().await.state), (3, State::Connected));
    assert_eq!(rig.desktop.titles(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_clock_set_back_delays_nothing() {
    let rig = Rig::new().await;
    rig.clock.jump(TimeDelta::hours(-8));
    pass(61).await;
    assert_eq!(rig.service.polls(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_push_cuts_the_sleep_short() {
    let rig = Rig::new().await;
    rig.service.publish("a");
    rig.service.push();
    pass(0).await;
    assert_eq!(rig.sources().await, ["a"]);
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_a_failure_and_the_loop_goes_on() {
    let rig = Rig::new().await;
    rig.service.state().panics = true;
    rig.sync(1).await;
    assert!(rig.status().await.message.starts_with("Sync failed (attempt 1): The plugin crashed."));
    rig.service.state().panics = false;
    pass(10).await;
    assert_eq!(rig.status().await.state, State::Connected);
}

#[tokio::test(start_paused = true)]
async fn pages_that_never_end_are_a_failure() {
    let rig = Rig::new().await;
    rig.service.state().next = Some(Next::More);
    rig.sync(1).await;
    assert!(rig.status().await.message.contains("pages never end"));
}

#[tokio::test(start_paused = true)]
async fn pausing_everything_outlasts_a_restart() {
    let mut rig = Rig::new().await;
    rig.engine.call(PauseAll { paused: true }).await.unwrap();
    rig.restart().await;
    pass(600).await;
    assert_eq!(rig.service.polls(), 1);
    rig.engine.call(PauseAll { paused: false }).await.unwrap();
    pass(0).await;
    assert_eq!(rig.service.polls(), 2);
}

#[tokio::test(start_paused = true)]
async fn connectors_that_synced_together_are_due_apart() {
    let rig = Rig::empty().await;
    for n in 0..40 {
        rig.add(&n.to_string(), json!({})).await;
    }
    rig.sync(1).await;
    let all = rig.engine.call(GetOverview {}).await.unwrap().connectors;
    let seconds: std::collections::BTreeSet<_> =
        all.iter().map(|one| (one.next_poll.unwrap() - rig.clock.now()).num_seconds()).collect();
    assert!(seconds.len() >= 3 && seconds.iter().all(|due| (30..=60).contains(due)), "{seconds:?}");
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_from_a_clock_that_was_a_year_ahead_does_not_last_a_year() {
    let rig = Rig::new().await;
    rig.service.fail(Failure::rate_limited(rig.clock.now() + TimeDelta::hours(1), "Slow down."));
    rig.sync(1).await;
    rig.service.heal();
    rig.clock.jump(TimeDelta::days(-365));
    pass(2 * 3600).await;
    assert_eq!(rig.status().await.state, State::Connected);
}
