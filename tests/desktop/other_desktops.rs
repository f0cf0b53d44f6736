//! What GNOME and Plasma do differently. `make check-desktops` runs the real ones.

use perch_standins::{Fault, Response};

use crate::follow_news;
use crate::harness::{App, Desktop, SmallServer};

async fn add_rule(app: &App<'_>) {
    let rule = r#"{"name": "Loud", "when": {"text": "loud"}, "then": [{"action": "prioritize", "priority": "high"}]}"#;
    app.run_with_input(&["rule", "add", "-"], rule).await.ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn an_alert_that_was_pushed_out_comes_back_until_it_is_dismissed() {
    let desktop = Desktop::without("notifications").await;
    let server = SmallServer::on(&desktop).await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    add_rule(&app).await;
    app.run(&["add", "feed", "gone", &format!("url={}/gone", site.url())]).await.ok();
    site.fail_only(Fault::Status(503), |request| request.path() == "/gone");
    app.launch_hidden();
    desktop.tray.shows(&["Quit"]).await;
    assert_eq!(desktop.tray.title().await, "Perch");
    for _ in 0..3 {
        app.sync("gone").await;
    }
    let alert = server.keeps(&["Sync Error"]).await.remove(0);
    assert_eq!(
        (alert.urgency, alert.milliseconds),
        (1, 0),
        "it lasts, and respects Do Not Disturb"
    );

    ["Loud 1", "Loud 2", "Loud 3"].into_iter().for_each(|title| site.publish(title));
    app.sync("news").await;
    let kept = server.keeps(&["Loud 2", "Loud 3", "Sync Error"]).await;
    server.dismiss(&kept[2]).await;
    ["Loud 4", "Loud 5"].into_iter().for_each(|title| site.publish(title));
    app.sync("news").await;
    let kept = server.keeps(&["Loud 3", "Loud 4", "Loud 5"]).await;

    server.click(&kept[0], "open", "a-token").await;
    desktop.opened_link().await;
    assert_eq!(desktop.browser_token(), "a-token");
    server.click(&kept[1], "default", "another-token").await;
    desktop.focuses("Inbox – Perch").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_incident_passes_do_not_disturb_and_a_refused_repeat_is_no_problem() {
    let desktop = Desktop::without("notifications").await;
    let server = SmallServer::on(&desktop).await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    app.run(&["add", "uptime", "shop", &format!("url={}", site.feed_url()), "interval=1"])
        .await
        .ok();
    app.sync("shop").await;
    let window = app.launch().await;
    site.fail(Fault::Reply(Response::status(503)));
    assert_eq!(server.keeps(&["shop is down"]).await[0].urgency, 2);

    window.click("General").await;
    let send =
        "window.__TAURI_INTERNALS__.invoke('call', {method: 'sendTestNotification', params: '{}'})";
    let twice = format!(
        "(window.sent ??= {send}.then(() => {send}).then(() => window.done = true), window.done)"
    );
    window.has(&twice, true).await;
    server.keeps(&["shop is down", "Test Notification"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_notice_that_perch_cannot_start_names_no_app_so_that_gnome_keeps_it() {
    let desktop = Desktop::without("notifications").await;
    let server = SmallServer::on(&desktop).await;
    let app = App::on(&desktop);
    let ended = app.command("perch").env("PERCH_HOME", "/dev/null/perch").output().await.unwrap();
    assert!(!ended.status.success());
    assert!(!server.keeps(&["Perch Cannot Start"]).await[0].names_app);
}
