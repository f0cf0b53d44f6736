//! The window is a process of its own, and nothing that happens to it harms the tray.

use perch_standins::Fault;
use perch_tests::{eventually, program, usage};

use crate::follow_news;
use crate::harness::{App, Desktop};

/// A process that has ended has no memory, even if nobody has waited for it yet.
pub async fn all_end(processes: &[u32]) {
    let has_ended = |id: &u32| usage::resident(*id, "VmRSS") == 0.0;
    eventually("the window's processes to end", async || {
        processes.iter().all(has_ended).then_some(())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_process_of_the_window_outlives_it_or_a_killed_tray() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    app.start(&[]);
    desktop.focuses("Welcome – Perch").await;
    let processes = usage::tree(app.window_process().await);
    assert!(processes.iter().any(|id| usage::name(*id).starts_with("WebKitWeb")));
    desktop.close_window().await;
    all_end(&processes).await;

    app.launch_again().await;
    desktop.focuses("Welcome – Perch").await;
    let processes = usage::tree(app.window_process().await);
    app.kill().await;
    all_end(&processes).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crash_of_the_window_stops_no_connector_and_the_next_click_opens_another() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    app.run(&["set", "news", "interval=1"]).await.ok();
    app.start(&[]);
    desktop.focuses("Today – Perch").await;

    app.signal_window("KILL").await;
    site.publish("After the crash");

    desktop.notifications.titled("After the crash").await;
    desktop.click_notification().await;
    app.window().await.reads("After the crash").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_that_a_dying_window_never_showed_opens_in_the_next() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    app.start(&[]);
    desktop.focuses("Welcome – Perch").await;

    app.signal_window("STOP").await;
    assert_eq!(app.launch_again_with(&["perch://settings/general"]).await, Some(0));
    app.signal_window("KILL").await;

    desktop.focuses("General – Perch").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_frozen_window_does_not_keep_perch_from_quitting() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    app.start(&[]);
    desktop.focuses("Welcome – Perch").await;
    let window = app.window_process().await;

    app.signal_window("STOP").await;
    app.quit().await;

    all_end(&[window]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_window_opens_after_an_upgrade_has_taken_the_running_program_away() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for name in ["perch", "perch-window"] {
        std::fs::hard_link(program(name), folder.path().join(name)).unwrap();
    }
    app.start_from(&folder.path().join("perch"), &["--hidden"]);
    desktop.tray.shows(&["Quit"]).await;

    folder.close().unwrap();
    app.launch_again().await;

    desktop.focuses("Welcome – Perch").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_window_that_cannot_open_is_reported_and_perch_goes_on() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let _site = follow_news(&app).await;
    app.set_variable("GDK_BACKEND", "none");

    app.start(&[]);

    desktop.notifications.titled("Perch Cannot Open Its Window").await;
    assert!(app.sync("news").await);
    app.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_process_waits_for_the_click_on_an_alert_and_ends_when_that_is_dismissed() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    app.launch_hidden();
    desktop.tray.shows(&["Quit"]).await;
    let site = follow_news(&app).await;
    site.fail(Fault::Status(503));
    let alert = async |name: &str| {
        app.run(&["add", "feed", name, &format!("url={}?{name}", site.feed_url())]).await.ok();
        for _ in 0..3 {
            assert!(!app.sync(name).await);
        }
        desktop.shows_notifications(1).await;
        app.window_process().await
    };

    let unused = alert("first").await;
    assert_eq!(desktop.windows().await.len(), 0);
    desktop.dismiss_notifications().await;
    all_end(&[unused]).await;
    app.run(&["remove", "first"]).await.ok();

    let waiting = alert("second").await;
    desktop.click_notification().await;
    desktop.focuses("second – Plugins – Perch").await;
    assert_eq!(app.window_process().await, waiting);
}
