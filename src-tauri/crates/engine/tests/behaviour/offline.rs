//! A network that goes, against a host that goes.

use chrono::TimeDelta;
use perch_engine::api::{GetOverview, State};
use serde_json::json;

use crate::rig::{Rig, pass};

const HOSTS: [&str; 4] = ["a.test", "b.test", "c.test", "d.test"];

/// Three connectors on each host, due at different times, and `work` on this machine.
async fn twelve() -> Rig {
    let rig = Rig::new().await;
    for n in 0..12 {
        rig.add(
            &format!("{}{n}", &HOSTS[n % 4][..1]),
            json!({"host": HOSTS[n % 4], "interval": 900}),
        )
        .await;
        pass(70).await;
    }
    rig
}

/// How many are connected, waiting and failing, and their failures in all.
async fn census(rig: &Rig) -> ([usize; 3], u32) {
    let all = rig.engine.call(GetOverview {}).await.unwrap().connectors;
    let count = |state| all.iter().filter(|one| one.state == state).count();
    (
        [State::Connected, State::Waiting, State::Error].map(count),
        all.iter().map(|one| one.failures).sum(),
    )
}

#[tokio::test(start_paused = true)]
async fn losing_every_host_is_one_wait_and_losing_one_is_an_alert() {
    let rig = twelve().await;
    rig.service.state().unreachable = HOSTS.into();
    pass(1200).await;
    assert_eq!((census(&rig).await, rig.desktop.shown().len()), (([1, 12, 0], 0), 0));
    assert_eq!(rig.engine.tray().await.unwrap().summary, "Offline");

    rig.service.state().unreachable = vec!["c.test"];
    pass(200).await;
    assert_eq!(census(&rig).await.0, [10, 0, 3]);
    pass(3 * 3600).await;
    let [alert] = &rig.desktop.shown()[..] else { panic!("{:?}", rig.desktop.shown()) };
    assert!(
        ["c2", "c6", "c10", "c.test could not be reached"]
            .iter()
            .all(|word| alert.body.contains(word)),
        "{alert:?}"
    );
    assert_eq!(census(&rig).await.0, [10, 0, 3]);
}

#[tokio::test(start_paused = true)]
async fn several_dead_hosts_are_not_offline_while_another_works() {
    let rig = twelve().await;
    rig.service.state().unreachable = HOSTS[..3].into();
    pass(1200).await;
    for _ in 0..20 {
        pass(331).await;
        assert_eq!(census(&rig).await.0, [4, 0, 9]);
    }
}

#[tokio::test(start_paused = true)]
async fn with_no_route_even_one_host_waits_and_a_new_route_retries_at_once() {
    let rig = Rig::new().await;
    rig.add("far", json!({"host": "a.test"})).await;
    rig.service.state().unreachable = vec!["a.test"];
    rig.network.set_route(false);
    pass(600).await;
    assert_eq!(census(&rig).await, ([1, 1, 0], 0));

    rig.service.state().unreachable.clear();
    rig.network.set_route(true);
    pass(1).await;
    assert_eq!((census(&rig).await.0, rig.desktop.shown().len()), ([2, 0, 0], 0));
}

#[tokio::test(start_paused = true)]
async fn this_machine_is_never_offline() {
    let rig = Rig::new().await;
    rig.network.set_route(false);
    rig.service.fail(perch_connector::Failure::network("127.0.0.1 could not be reached."));
    pass(100).await;
    assert_eq!(rig.desktop.titles(), ["Sync Error"]);
}

#[tokio::test(start_paused = true)]
async fn a_network_that_keeps_changing_brings_no_alert_nearer() {
    let rig = Rig::empty().await;
    rig.add("work", json!({"host": "a.test"})).await;
    rig.service.state().unreachable = vec!["a.test"];
    rig.sync(1).await;
    for _ in 0..5 {
        rig.network.set_route(true);
        pass(1).await;
    }
    assert_eq!((rig.service.polls(), rig.status().await.failures), (7, 1));
}

#[tokio::test(start_paused = true)]
async fn half_an_hour_offline_is_told_once_for_all() {
    let rig = twelve().await;
    rig.service.state().unreachable = HOSTS.into();
    pass(3 * 3600).await;
    assert_eq!(rig.desktop.titles(), ["Still Waiting"]);
    rig.service.state().unreachable.clear();
    pass(100).await;
    assert_eq!((census(&rig).await.0, rig.desktop.on_screen()), ([13, 0, 0], 0));
}

#[tokio::test(start_paused = true)]
async fn after_a_night_asleep_the_catch_up_is_spread_out_and_silent() {
    let rig = twelve().await;
    rig.service.state().unreachable = HOSTS.into();
    rig.sync(1).await;
    rig.clock.jump(TimeDelta::hours(8));
    pass(10).await;
    rig.service.state().unreachable.clear();
    rig.service.state().endings.clear();
    rig.network.set_route(true);
    pass(20).await;
    assert_eq!((census(&rig).await, rig.desktop.shown().len()), (([13, 0, 0], 0), 0));
    let times: std::collections::HashSet<_> =
        rig.service.state().endings.iter().map(|(at, _)| *at).collect();
    assert!(times.len() > 6 && rig.service.state().endings.len() <= 13, "{times:?}");
}

#[tokio::test(start_paused = true)]
async fn a_poll_that_slept_through_the_night_is_begun_again_and_not_counted() {
    let rig = Rig::new().await;
    rig.service.state().delay = std::time::Duration::from_secs(9999);
    pass(61).await;
    rig.service.state().delay = std::time::Duration::ZERO;
    rig.clock.jump(TimeDelta::hours(8));
    pass(15).await;
    assert_eq!((rig.service.polls(), census(&rig).await), (3, ([1, 0, 0], 0)));
}

#[tokio::test(start_paused = true)]
async fn a_site_is_called_down_only_once_another_host_has_been_reached() {
    for (unreachable, news) in [(&HOSTS[..], &[][..]), (&HOSTS[..1], &["a.test is down"; 3][..])] {
        let rig = twelve().await;
        rig.service.state().tells_outages = true;
        rig.service.state().unreachable = unreachable.into();
        pass(1200).await;
        assert_eq!(rig.sources().await, news);
    }
}

#[tokio::test(start_paused = true)]
async fn a_network_that_goes_again_just_after_one_host_was_reached_raises_no_alert() {
    let rig = twelve().await;
    rig.service.state().unreachable = HOSTS.into();
    pass(1200).await;
    rig.service.state().unreachable = Vec::new();
    rig.ask("sync", json!({"names": ["a0"]})).await;
    rig.service.state().unreachable = HOSTS.into();
    pass(300).await;
    assert_eq!((census(&rig).await, rig.desktop.shown().len()), (([1, 12, 0], 0), 0));
}

#[tokio::test(start_paused = true)]
async fn with_its_route_back_a_lone_host_that_answers_errors_is_failing() {
    let rig = Rig::empty().await;
    rig.service.state().is_plain = true;
    rig.add("far", json!({"host": "a.test"})).await;
    rig.service.state().unreachable = vec!["a.test"];
    rig.network.set_route(false);
    pass(200).await;
    rig.service.state().unreachable = Vec::new();
    rig.service.go_down();
    rig.network.set_route(true);
    pass(200).await;
    assert_eq!(rig.desktop.titles(), ["Sync Error"]);
}
