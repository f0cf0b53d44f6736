//! When Perch cannot see something it says so once, with one click to the fix.

use perch_standins::{Fault, GitHub};

use crate::follow_news;
use crate::harness::{App, Desktop};

const NEW_TOKEN: &str = "ghp_renewed0123456789abcdefghijklmnopqrs";

#[tokio::test(flavor = "multi_thread")]
async fn a_failing_connector_alerts_once_and_its_click_leads_to_the_fix() {
    let desktop = Desktop::start().await;
    let github = GitHub::start().await;
    let mut app = App::on(&desktop);

    // Add GitHub through the form.
    let window = app.launch().await;
    desktop.focuses("Welcome – Perch").await;
    window.click("GitHub").await;
    window.fill("connector name", "work").await;
    window.fill("token", GitHub::TOKEN).await;
    window.click("Advanced").await;
    window.fill("base_url", &github.url()).await;
    window.click("Test").await;
    window.shows("It works.").await;
    window.click("Add connector").await;
    desktop.focuses("work – Plugins – Perch").await;
    window.shows("Synced 0 items at").await;

    // The token is in the keyring and nowhere else.
    assert!(desktop.keyring().contains(GitHub::TOKEN));
    assert!(!app.holds(GitHub::TOKEN));
    assert!(app.holds(&github.url()), "the search reads the database");
    window.has("document.getElementsByName('token')[0].value", "").await;

    // Items arrive.
    github.notify("acme/rocket", "The engine rattles");
    window.click("Sync now").await;
    desktop.notifications.titled("The engine rattles").await;
    window.click("Inbox").await;
    window.shows("The engine rattles").await;
    desktop.tray.shows(&["1 unread"]).await;
    desktop.dismiss_notifications().await;

    // The server starts to refuse the token. Perch's own backoff leads to the third failure.
    desktop.close_window().await;
    drop(window);
    github.set_token(NEW_TOKEN);
    assert!(!app.sync("work").await);
    app.reports("failures", 2).await;
    assert_eq!(desktop.notifications.titles().len(), 1, "two failures raise no alert");
    let alert = desktop.notifications.titled("Sync Error").await;
    assert!(alert.body.starts_with("work: Failed to sync after 3 attempts: "), "{alert:?}");
    app.reports("failures", 3).await;
    desktop.tray.shows(&["1 failing"]).await;
    assert!(!app.sync("work").await);
    app.reports("failures", 4).await;

    // The click opens the closed window on that connector, with the cursor in the faulty field.
    desktop.click_notification().await;
    desktop.focuses("work – Plugins – Perch").await;
    let window = app.window().await;
    window.shows("Sync failed (attempt 4)").await;
    window.points_at("token").await;

    // Fixing it takes a paste and Enter.
    desktop.type_text(NEW_TOKEN).await;
    desktop.press("Return").await;
    window.shows("Connected").await;
    let menu = desktop.tray.shows(&["1 connector working"]).await;
    assert!(!menu.concat().contains("failing"), "{menu:?}");
    let keyring = desktop.keyring();
    assert!(keyring.contains(NEW_TOKEN) && !keyring.contains(GitHub::TOKEN));

    // A restart repeats nothing. Notifications go out in order, so a repeat would precede this one.
    app.quit().await;
    app.launch_hidden();
    desktop.tray.shows(&["1 unread"]).await;
    github.notify("acme/rocket", "A fin is loose");
    assert!(app.sync("work").await);
    desktop.notifications.titled("A fin is loose").await;
    let titles = desktop.notifications.titles();
    assert_eq!(titles, ["The engine rattles", "Sync Error", "A fin is loose"]);
    assert_eq!(app.titles().await, ["A fin is loose", "The engine rattles"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_alerts_click_brings_back_a_window_that_is_open_on_another_page() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let window = app.launch().await;
    window.click("General").await;
    desktop.focuses("General – Perch").await;
    desktop.minimize_window().await;

    site.fail(Fault::Status(503));
    for _ in 0..3 {
        assert!(!app.sync("news").await);
    }
    desktop.click_notification().await;

    desktop.focuses("news – Plugins – Perch").await;
    window.shows("Sync failed (attempt").await;
    window.click("Acknowledge").await;
    window.shows("Acknowledged").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn recovery_takes_the_alert_off_the_screen() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    let window = app.launch().await;

    site.fail(Fault::Status(503));
    for _ in 0..3 {
        assert!(!app.sync("news").await);
    }
    desktop.shows_notifications(1).await;
    window.click("Inbox").await;
    window.shows("news is not syncing").await;

    site.heal();
    desktop.tray.click("Sync now").await;
    desktop.shows_notifications(0).await;
    window.stops_showing("news is not syncing").await;
    assert_eq!(desktop.notifications.titles(), ["Sync Error"]);
}

/// A notification server whose user clicks at once, with the signals that GNOME sends for that.
struct Gnome;

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Gnome {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions"]
    }

    #[allow(clippy::too_many_arguments, reason = "the protocol has that many")]
    async fn notify(
        &self,
        #[zbus(signal_emitter)] signals: zbus::object_server::SignalEmitter<'_>,
        _app: &str,
        _replaces: u32,
        _icon: &str,
        _title: &str,
        _body: &str,
        actions: Vec<&str>,
        _hints: std::collections::HashMap<&str, zbus::zvariant::Value<'_>>,
        _milliseconds: i32,
    ) -> zbus::fdo::Result<u32> {
        let name = "org.freedesktop.Notifications";
        signals.emit(name, "ActivationToken", &(7_u32, "token")).await?;
        signals.emit(name, "ActionInvoked", &(7_u32, actions[0])).await?;
        signals.emit(name, "NotificationClosed", &(7_u32, 2_u32)).await?;
        Ok(7)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_click_amid_other_signals_is_not_lost() {
    let desktop = Desktop::without("notifications").await;
    let bus = desktop.bus().await;
    bus.object_server().at("/org/freedesktop/Notifications", Gnome).await.unwrap();
    bus.request_name("org.freedesktop.Notifications").await.unwrap();
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    site.fail(Fault::Status(503));
    for _ in 0..3 {
        assert!(!app.sync("news").await);
    }
    app.launch_hidden();
    desktop.focuses("news – Plugins – Perch").await;
}
