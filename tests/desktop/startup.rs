//! Starting twice, and starting on a desktop that lacks something.

use perch_standins::GitHub;

use crate::follow_news;
use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn a_second_launch_opens_the_first_ones_window() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    app.launch_hidden();
    desktop.tray.shows(&["Quit"]).await;
    assert_eq!(desktop.windows().await.len(), 0);

    app.launch_again().await;

    desktop.focuses("Welcome – Perch").await;
    let printed = app.quit().await;
    assert!(!printed.contains("panicked"), "{printed}");
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_keyring_perch_runs_and_says_what_to_do() {
    let desktop = Desktop::without("keyring").await;
    let github = GitHub::start().await;
    let mut app = App::on(&desktop);
    follow_news(&app).await;
    let window = app.launch().await;
    window.click("Plugins").await;
    window.shows("Connected").await;

    window.click("GitHub").await;
    window.fill("token", GitHub::TOKEN).await;
    window.click("Advanced").await;
    window.fill("base_url", &github.url()).await;
    window.click("Add connector").await;

    window.points_at("token").await;
    let advice = "/keyring.*environment variable/.test(document.querySelector('.mark').innerText)";
    window.has(advice, true).await;
    assert!(!app.holds(GitHub::TOKEN));
    window.click("General").await;
    window.shows("Not available").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_tray_perch_polls_and_its_icon_appears_once_there_is_one() {
    let desktop = Desktop::without("tray").await;
    let mut app = App::on(&desktop);
    let site = follow_news(&app).await;
    app.run(&["set", "news", "interval=1"]).await.ok();
    app.launch_hidden();

    site.publish("Nobody is looking");
    desktop.notifications.titled("Nobody is looking").await;
    app.launch_again().await;
    desktop.focuses("Today – Perch").await;

    let _panel = desktop.command("xfce4-panel").arg("--sm-client-disable").spawn().unwrap();
    desktop.tray.shows(&["1 unread"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_tray_is_told_with_the_extensions_name_and_the_window_can_quit() {
    let desktop = Desktop::without("tray").await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let told = desktop.notifications.titled("Perch Has No Icon").await;
    assert!(told.body.contains("AppIndicator"), "{}", told.body);
    desktop.click_notification().await;
    window.click("Send a test notification").await;
    desktop.notifications.titled("Test Notification").await;
    window.shows("Your desktop took it").await;
    desktop.picture("no-tray").await;
    // The driver would lose the window in the middle of a click.
    let quit = "[...document.querySelectorAll('button')].find((one) => one.innerText === 'Quit')";
    window.has(&format!("({quit}.focus(), document.activeElement.innerText)"), "Quit").await;
    desktop.press("Return").await;
    app.ends_well().await;
}
