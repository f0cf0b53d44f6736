//! Parts of the desktop that come up after Perch, or never.

use std::process::Stdio;

use perch_standins::{Fault, GitHub};
use perch_tests::Background;
use tokio::io::AsyncWriteExt;
use tokio::process::Child;

use crate::follow_news;
use crate::harness::{App, Desktop, LockedKeyring};

async fn start_keyring(desktop: &Desktop) -> Child {
    let mut daemon = desktop.command("gnome-keyring-daemon");
    daemon.args(["--foreground", "--unlock", "--components=secrets"]).stdin(Stdio::piped());
    let mut daemon = daemon.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    daemon.stdin.take().unwrap().write_all(b"test").await.unwrap();
    let mut wait = desktop.command("gdbus");
    wait.args(["wait", "--session", "--timeout", "30", "org.freedesktop.secrets"]);
    assert!(wait.status().await.unwrap().success());
    daemon
}

#[tokio::test(flavor = "multi_thread")]
async fn a_connector_waits_for_a_late_keyring_and_goes_on_unaided() {
    let desktop = Desktop::without("keyring").await;
    let github = GitHub::start().await;
    let mut app = App::on(&desktop);
    let mut keyring = start_keyring(&desktop).await;
    let add = ["add", "github", "work", &format!("base_url={}", github.url()), "--secret", "token"];
    app.run_with_input(&add, GitHub::TOKEN).await.ok();
    keyring.kill().await.unwrap();

    app.launch_hidden();
    desktop.tray.shows(&["1 waiting"]).await;
    desktop.tray.shows(&["work", "No keyring is running"]).await;
    app.reports("failures", 0).await;

    let _keyring = start_keyring(&desktop).await;
    app.reports("state", "connected").await;
    assert_eq!(desktop.notifications.titles().len(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancelled_unlock_dialog_stays_away_until_the_user_asks_for_a_sync() {
    let desktop = Desktop::without("keyring").await;
    let github = GitHub::start().await;
    let mut app = App::on(&desktop);
    let mut keyring = start_keyring(&desktop).await;
    for name in ["work", "home"] {
        let add =
            ["add", "github", name, &format!("base_url={}", github.url()), "--secret", "token"];
        app.run_with_input(&add, GitHub::TOKEN).await.ok();
    }
    keyring.kill().await.unwrap();

    let locked = LockedKeyring::on(&desktop).await;
    app.launch_hidden();
    desktop.tray.shows(&["2 waiting"]).await;
    assert!(app.run(&["doctor"]).await.out.contains("The keyring is locked"));
    assert_eq!(locked.dialogs(), 1);
    app.run(&["sync"]).await;
    assert_eq!(locked.dialogs(), 2);

    locked.quit().await;
    let _keyring = start_keyring(&desktop).await;
    app.reports("state", "connected").await;
    assert_eq!(desktop.notifications.titles().len(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_alert_waits_for_a_late_notification_server() {
    let desktop = Desktop::without("notifications").await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let window = app.launch().await;
    site.fail(Fault::Status(503));
    for _ in 0..3 {
        app.sync("news").await;
    }
    window.click("General").await;
    window.shows("notification service is running").await;

    let _server = desktop.command("dunst").stderr(Stdio::null()).spawn().unwrap();
    desktop.shows_notifications(1).await;
    desktop.click_notification().await;
    desktop.focuses("news – Plugins – Perch").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_session_bus_perch_polls_and_its_window_opens() {
    let desktop = Desktop::start().await;
    let app = App::on(&desktop);
    let site = follow_news(&app).await;
    site.publish("No bus");
    let mut perch = app.command("perch");
    perch.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", app.path().display()));
    let mut perch = Background::spawn(perch);

    desktop.focuses("Today – Perch").await;
    app.reports("unread", 1).await;
    assert!(app.run(&["doctor"]).await.out.contains("✕ D-Bus"));
    assert!(perch.quit().await.success(), "{}", perch.output());
}
