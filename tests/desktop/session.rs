//! From login to logout.

use std::process::Stdio;

use perch_tests::eventually;

use crate::follow_news;
use crate::harness::{App, Desktop};

const SWITCH: &str = "document.querySelector('[aria-label=\"Start at login\"]')?.checked";

#[tokio::test(flavor = "multi_thread")]
async fn the_login_entry_starts_perch_hidden_on_the_same_folder() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop).with_folder(r#"my "100%" $HOME\data"#);
    let _site = follow_news(&app).await;
    let entry = desktop.login_entry();
    let window = app.launch().await;
    window.click("General").await;
    window.has(SWITCH, false).await;
    window.click("Start at login").await;
    eventually("the entry", async || entry.exists().then_some(())).await;
    app.quit().await;

    let mut login = desktop.command("gio");
    login.arg("launch").arg(&entry).stdout(Stdio::null()).stderr(Stdio::null());
    assert!(login.status().await.unwrap().success());
    desktop.tray.shows(&["1 connector working"]).await;
    assert_eq!(desktop.windows().await.len(), 0);
    desktop.tray.click("Quit").await;
    eventually("its end", async || (!app.path().join("perch.address").exists()).then_some(()))
        .await;

    let window = app.launch().await;
    window.click("General").await;
    window.has(SWITCH, true).await;
    window.click("Start at login").await;
    eventually("no entry", async || (!entry.exists()).then_some(())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_window_keeps_its_size_when_closed_and_when_perch_quits() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    desktop.focuses("Welcome – Perch").await;
    desktop.resize_window(810, 520).await;
    window.has("innerWidth", 810).await;

    desktop.close_window().await;
    drop(window);
    app.launch_again().await;
    desktop.focuses("Welcome – Perch").await;
    desktop.window_measures("810x520").await;

    desktop.resize_window(700, 610).await;
    app.window().await.has("innerWidth", 700).await;
    app.quit().await;
    app.start(&[]);
    desktop.window_measures("700x610").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_kind_of_logout_ends_perch_cleanly() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let (mut server, display) = desktop.second_display().await;
    for (nth, signal) in [Some("TERM"), Some("HUP"), None].into_iter().enumerate() {
        if signal.is_none() {
            app.set_variable("DISPLAY", &display);
        }
        app.start(&["perch://settings/general"]);
        let window = app.window_process().await;
        site.publish(&format!("Story {nth}"));
        assert!(app.sync("news").await);
        desktop.shows_notifications(1).await;
        desktop.tray.shows(&["unread"]).await;

        match signal {
            Some(signal) => app.signal(signal).await,
            None => server.kill().await.unwrap(),
        }

        app.ends_well().await;
        desktop.shows_notifications(0).await;
        assert!(!app.path().join("perch.address").exists(), "after {signal:?}");
        crate::window_process::all_end(&[window]).await;
    }
}
