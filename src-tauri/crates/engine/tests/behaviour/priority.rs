//! What each priority does to a message's notification, and what its buttons do.

use perch_connector::{Priority, Sound};
use perch_engine::tray::Action;
use serde_json::json;

use crate::rig::{Rig, pass};

#[tokio::test(start_paused = true)]
async fn urgent_comes_first_and_alone_and_the_ordinary_last() {
    let rig = Rig::new().await;
    for n in 0..29 {
        rig.offer(&format!("post {n}"), json!({}));
    }
    rig.offer("mail", json!({"priority": "high"}));
    for n in 0..5 {
        rig.offer(&format!("fire {n}"), json!({"metadata": {"priority": "urgent"}}));
    }
    rig.sync(1).await;
    let expected = ["fire 0", "fire 1", "fire 2", "fire 3", "fire 4", "mail", "work: 29 new items"];
    assert_eq!(rig.desktop.titles(), expected);
    let sounds =
        ["fire 0", "mail", "work: 29 new items"].map(|title| rig.desktop.extras(title).sound);
    assert_eq!(sounds, [Sound::Alarm, Sound::Message, Sound::Off].map(Some));
    let passes = ["fire 0", "mail"].map(|title| rig.desktop.extras(title).is_critical);
    assert_eq!(passes, [true, false]);
    assert_eq!(rig.listed(json!({"priority": "high"})).await.len(), 6);
    assert_eq!(rig.listed(json!({"priority": "urgent"})).await.len(), 5);
    let today = rig.today().await;
    assert_eq!((today.important.len(), today.rest_count, today.rest[0].unread), (6, 29, 29));
}

#[tokio::test(start_paused = true)]
async fn past_three_important_messages_share_a_summary_with_titles() {
    let rig = Rig::new().await;
    for titles in [&["a", "b", "c"][..], &["d", "e", "f", "g"]] {
        titles.iter().for_each(|title| rig.offer(title, json!({"priority": "high"})));
        rig.sync(1).await;
        pass(5).await;
    }
    assert_eq!(rig.desktop.titles(), ["a", "b", "c", "work: 4 important items"]);
    assert_eq!(rig.desktop.shown()[3].body, "g\nf\ne\nd");
}

#[tokio::test(start_paused = true)]
async fn ordinary_messages_get_one_notification_a_minute_and_each_replaces_the_last() {
    let rig = Rig::new().await;
    for n in 0..18 {
        rig.offer(&format!("post {n}"), json!({}));
        rig.sync(1).await;
        pass(10).await;
    }
    pass(60).await;
    let titles = rig.desktop.titles();
    let told = |title: &String| {
        title
            .strip_prefix("work: ")
            .map_or(1, |rest| rest.split(' ').next().unwrap().parse().unwrap())
    };
    assert_eq!((titles.len(), titles.iter().map(told).sum::<u32>()), (4, 18), "{titles:?}");
    assert_eq!(rig.desktop.on_screen(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_rare_source_is_named_among_busy_ones() {
    let rig = Rig::empty().await;
    (0..20).for_each(|n| rig.offer(&format!("old {n}"), json!({})));
    for n in 0..10 {
        rig.add(&format!("busy {n}"), json!({})).await;
    }
    rig.add("rare", json!({})).await;
    rig.database()
        .execute(
            "UPDATE messages SET position = 0 WHERE connector = (SELECT max(id) FROM connectors)",
            [],
        )
        .unwrap();
    rig.ask("mute", json!({"until": "2030-01-15T12:00:30Z"})).await;
    rig.receive("news", json!({})).await;
    let [summary] = &rig.desktop.shown()[..] else { panic!("{:?}", rig.desktop.shown()) };
    assert_eq!(
        (&*summary.title, summary.body.lines().next()),
        ("11 new items", Some("rare: news"))
    );
}

#[tokio::test(start_paused = true)]
async fn urgent_passes_a_mute_or_quiet_hours_only_by_the_switch_for_each() {
    for (is_muted, is_quiet, passes_mute, passes_quiet, passes) in [
        (true, false, false, true, false),
        (true, false, true, false, true),
        (false, true, true, false, false),
        (false, true, false, true, true),
        (true, true, true, false, false),
        (true, true, true, true, true),
    ] {
        let rig = Rig::new().await;
        let hours = is_quiet.then_some(json!({"from": "11:00", "to": "13:00"}));
        rig.prefer(json!({"quietHours": hours, "urgentPassesMute": passes_mute, "urgentPassesQuietHours": passes_quiet})).await;
        rig.ask("mute", json!({"until": is_muted.then_some("2030-01-15T13:00:00Z")})).await;
        rig.offer("mail", json!({"priority": "high"}));
        rig.receive("fire", json!({"priority": "urgent"})).await;
        assert!(rig.glance().await.muted);
        assert_eq!(rig.desktop.titles(), &["fire"][..usize::from(passes)]);
        pass(3600).await;
        assert_eq!(rig.desktop.titles(), ["fire", "mail"]);
    }
}

#[tokio::test(start_paused = true)]
async fn rules_set_and_match_priority_before_a_message_notifies() {
    let rig = Rig::new().await;
    for (name, when, action) in [
        ("Raise", json!({"text": "boss"}), json!({"action": "prioritize", "priority": "urgent"})),
        ("Lower", json!({"text": "drill"}), json!({"action": "prioritize", "priority": "normal"})),
        ("Keep", json!({"priority": "urgent"}), json!({"action": "star"})),
    ] {
        rig.ask("saveRule", json!({"rule": {"name": name, "when": when, "then": [action]}})).await;
    }
    rig.offer("drill", json!({"priority": "urgent"}));
    rig.receive("boss", json!({})).await;
    let stored: Vec<_> =
        rig.messages().await.iter().map(|one| (one.priority, one.starred)).collect();
    assert_eq!(stored, [(Priority::Normal, false), (Priority::Urgent, true)]);
    let shown: Vec<_> =
        rig.desktop.shown().into_iter().map(|one| (one.title, one.urgent)).collect();
    assert_eq!(shown, [("boss".into(), true), ("drill".into(), false)]);

    let rule = json!({"name": "Odd", "when": {}, "then": [{"action": "prioritize"}]});
    let refusal = rig.engine.dispatch("saveRule", json!({"rule": rule})).await.unwrap_err();
    assert_eq!(refusal.field.unwrap(), "then[0].priority");
}

#[tokio::test(start_paused = true)]
async fn a_notification_goes_once_its_messages_are_read_here_or_at_their_service() {
    let rig = Rig::new().await;
    rig.offer("mail", json!({"priority": "high"}));
    rig.service.state().items[0].mirrored = true;
    rig.offer("a", json!({}));
    rig.receive("b", json!({})).await;
    rig.service.state().read.push("mail".into());
    rig.sync(1).await;
    rig.ask("changeMessages", json!({"selection": {"messages": [2]}, "change": "read"})).await;
    pass(1).await;
    assert_eq!(rig.desktop.titles_on_screen(), ["work: 2 new items"]);
    rig.press("work: 2 new items", "Mark read").await;
    assert_eq!((rig.desktop.on_screen(), rig.glance().await.unread), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn snooze_brings_an_urgent_message_back_alone_in_an_hour() {
    let rig = Rig::new().await;
    rig.receive("fire", json!({"priority": "urgent"})).await;
    rig.press("fire", "Snooze").await;
    assert_eq!(rig.desktop.on_screen(), 0);
    pass(3600).await;
    assert_eq!(rig.desktop.titles(), ["fire", "fire"]);
}

#[tokio::test(start_paused = true)]
async fn a_click_opens_the_source_only_if_the_user_chose_that_and_it_is_a_web_address() {
    let rig = Rig::new().await;
    rig.receive("usual", json!({"url": "https://blog.test/1"})).await;
    rig.prefer(json!({"clickOpens": "source"})).await;
    rig.receive("chosen", json!({"url": "https://blog.test/2"})).await;
    rig.receive("odd", json!({"url": "file:///etc/passwd"})).await;
    let click = |title| rig.desktop.extras(title).click.map(|click| Action::decode(&click));
    let visit = Action::Visit { url: "https://blog.test/2".into(), message: Some(2) };
    assert_eq!(["usual", "chosen", "odd"].map(click), [None, Some(visit), None]);
    rig.press("usual", "Open").await;
    assert_eq!(rig.listed(json!({"unread": true})).await, ["odd", "chosen"]);
}

#[tokio::test(start_paused = true)]
async fn retry_on_a_sync_error_syncs_and_its_click_still_opens_the_settings() {
    let rig = Rig::new().await;
    rig.prefer(json!({"clickOpens": "source"})).await;
    rig.service.go_down();
    rig.sync(3).await;
    assert_eq!(rig.desktop.extras("Sync Error").click, None);
    assert_eq!(rig.desktop.shown()[0].page, "/settings/plugins/work");
    rig.service.heal();
    rig.press("Sync Error", "Retry").await;
    assert_eq!((rig.status().await.failures, rig.desktop.on_screen()), (0, 0));
}
