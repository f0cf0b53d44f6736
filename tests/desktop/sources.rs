//! From a pasted address to one notification, which a restart does not repeat.

use chrono::{TimeDelta, Utc};
use perch_standins::{
    CalendarSite, Dovecot, FeedSite, Gitea, RealAlertmanager, RealCalDav, RealNtfy, StatusPage,
    WebPage,
};
use serde_json::json;

use crate::harness::{App, Desktop, Window};

async fn paste(app: &mut App<'_>, address: &str) -> Window {
    let window = app.launch().await;
    window.fill("address", address).await;
    window.click("Continue").await;
    window
}

async fn add(app: &App<'_>, window: &Window) {
    window.click("Add connector").await;
    app.reports("state", "connected").await;
}

pub async fn is_told_once(desktop: &Desktop, app: &mut App<'_>, title: &str) {
    app.run(&["sync"]).await.ok();
    desktop.shows_notifications(1).await;
    assert_eq!(app.titles().await, [title]);
    desktop.dismiss_notifications().await;
    app.quit().await;
    app.launch().await.shows("Today").await;
    app.run(&["sync"]).await.ok();
    assert_eq!(app.titles().await, [title]);
    desktop.shows_notifications(0).await;
}

fn shop(price: u32, lookers: u32) -> String {
    format!(
        "<nav><a class=home>Home</a></nav><main><h1>Field kettle</h1><p>Steel, 1.5 litres</p>\
        <p id=price>Now {price} euros</p><p class=lookers>{lookers} people are looking at this</p></main>"
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shop_is_offered_both_choices_and_a_clicked_part_of_it_is_watched() {
    let desktop = Desktop::start().await;
    let page = WebPage::start(&shop(59, 3)).await;
    let mut app = App::on(&desktop);
    let window = paste(&mut app, &page.url()).await;
    window.shows("Tell me when it is down").await;
    window.shows("Watching 5 lines of text.").await;
    desktop.picture("offers").await;
    window.click("Tell me when this page changes").await;
    window.click("Choose a part").await;
    window.click("Now 59 euros").await;
    window.holds("selector", "#price").await;
    desktop.picture("page-parts").await;
    add(&app, &window).await;
    page.set(&shop(49, 8));
    is_told_once(&desktop, &mut app, "Kettle has changed").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn one_click_ignores_the_lines_of_a_false_alarm() {
    let desktop = Desktop::start().await;
    let page = WebPage::start(&shop(59, 3)).await;
    let mut app = App::on(&desktop);
    let window = paste(&mut app, &format!("{}/kettle", page.url())).await;
    window.shows("Watching 5 lines of text.").await;
    add(&app, &window).await;
    page.set(&shop(59, 8));
    assert!(app.sync("Kettle").await);
    window.visit("/inbox", "Kettle has changed").await;
    window.click("Kettle has changed").await;
    window.click("Ignore these lines").await;
    window.shows("now ignores “* people are looking at this”").await;
    desktop.picture("page-change").await;
    page.set(&shop(59, 11));
    assert!(app.sync("Kettle").await);
    assert_eq!(app.titles().await.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_status_page_is_narrowed_by_a_click_and_tells_of_an_incident() {
    let desktop = Desktop::start().await;
    let page = StatusPage::start().await;
    let mut app = App::on(&desktop);
    let window = paste(&mut app, &page.url()).await;
    window.shows("Acme reports no incident.").await;
    window.click("Choose from the page").await;
    window.click("Europe / API").await;
    desktop.picture("statuspage-form").await;
    add(&app, &window).await;
    page.open("Bounces", "investigating", &["mail"]);
    page.open("Slow", "investigating", &["api"]);
    is_told_once(&desktop, &mut app, "Acme: Slow (investigating)").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_alertmanager_tells_of_what_fires() {
    let Some(server) = RealAlertmanager::start().await else { return };
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = paste(&mut app, &server.url()).await;
    window.shows("Nothing is firing.").await;
    add(&app, &window).await;
    server.fire(&[json!({"labels": {"alertname": "DiskFull", "severity": "critical"}})]).await;
    is_told_once(&desktop, &mut app, "DiskFull").await;
    app.window().await.shows("Severity: critical.").await;
    desktop.picture("alert-today").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_to_an_ntfy_topic_arrives_by_itself() {
    let Some(server) = RealNtfy::start().await else { return };
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = paste(&mut app, &format!("{}/backups", server.url())).await;
    window.shows("It works.").await;
    add(&app, &window).await;
    server.publish("POST /backups", &["Title: Backup done", "Priority: 4"], "In 4 minutes").await;
    desktop.shows_notifications(1).await;
    is_told_once(&desktop, &mut app, "Backup done").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_calendar_server_reminds_of_a_meeting() {
    let Some(server) = RealCalDav::radicale().await else { return };
    let login = server.settings();
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = paste(&mut app, &server.url()).await;
    window.shows("Remind me of the events in my calendars").await;
    window.fill("user", login["user"].as_str().unwrap()).await;
    window.paste("password", login["password"].as_str().unwrap()).await;
    window.click("Test").await;
    window.shows("It works.").await;
    desktop.picture("caldav-form").await;
    add(&app, &window).await;
    let soon = Utc::now() + TimeDelta::minutes(4);
    server.put("Work", "review", &CalendarSite::event("Review", soon, TimeDelta::hours(1))).await;
    is_told_once(&desktop, &mut app, "Review").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mail_address_shows_its_server_and_what_it_needs_before_any_password_is_sent() {
    let desktop = Desktop::start().await;
    let dovecot = Dovecot::start().await;
    let mut app = App::on(&desktop);
    // The one provider whose server is on this machine.
    let window = paste(&mut app, "robin@proton.me").await;
    window.shows("This is Proton Mail, at 127.0.0.1.").await;
    window.offers("password").await;
    desktop.picture("mail-found").await;
    window.fill("user", Dovecot::USER).await;
    window.paste("password", Dovecot::PASSWORD).await;
    window.click("Advanced").await;
    window.fill("port", &dovecot.port().to_string()).await;
    window.click("Test").await;
    window.click("Review the certificate…").await;
    window.click("Trust it").await;
    window.shows("It works.").await;
    add(&app, &window).await;
    dovecot.receive("Hello");
    is_told_once(&desktop, &mut app, "Hello").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_saved_token_goes_to_a_new_host_only_once_the_user_agrees() {
    let desktop = Desktop::start().await;
    let gitea = Gitea::start().await;
    let other = FeedSite::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    let add = ["add", "gitea", "forge", &format!("base_url={}", gitea.url()), "--secret", "token"];
    app.run_with_input(&add, Gitea::TOKEN).await.ok();
    let link = format!("Create a token on {}", gitea.url().replace("http://", ""));
    window.visit("/settings/plugins/forge", &link).await;

    window.fill("base_url", &other.url()).await;
    window.click("Test").await;
    window.shows("Send the saved").await;
    desktop.picture("new-host").await;
    window.click("Cancel").await;
    window.click("Save").await;
    window.shows("Send the saved").await;
    assert_eq!(other.request_count(), 0);
    window.click("Send it").await;
    other.received(1).await;
}
