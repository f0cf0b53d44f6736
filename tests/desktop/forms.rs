//! The forms and pages that do more than take text: signing in, mapping, charts and importing.

use perch_standins::{Fault, FeedSite, GitHub, ListApi, OAuth};

use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn a_sign_in_adds_a_connector_and_another_mends_it() {
    let desktop = Desktop::start().await;
    let github = GitHub::start().await;
    github.notify("octo/hello", "Review the perch");
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.click("GitHub").await;
    window.click("Advanced").await;
    window.fill("base_url", &github.url()).await;
    window.click("Sign in").await;
    window.points_at("client_id").await;
    window.fill("client_id", OAuth::CLIENT_ID).await;
    window.click("Sign in").await;
    window.shows(OAuth::USER_CODE).await;
    desktop.picture("sign-in-code").await;
    github.oauth().consent(true);
    window.shows("Review the perch").await;
    window.click("Add connector").await;
    window.shows("Connected").await;
    window.has("document.body.innerHTML.includes('access-token')", false).await;

    github.oauth().revoke();
    assert!(!app.sync("GitHub").await);
    window.shows("The sign-in has expired").await;
    window.click("Sign in again").await;
    window.shows(OAuth::USER_CODE).await;
    desktop.picture("sign-in-again").await;
    github.oauth().consent(true);
    app.reports("state", "connected").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_api_is_mapped_by_clicks_in_a_sample() {
    let desktop = Desktop::start().await;
    let api = ListApi::start().await;
    let first = api.add("Two kettles");
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.fill("address", &format!("{}/api/orders", api.url())).await;
    window.click("Continue").await;
    window.points_at("token").await;
    window.fill("token", ListApi::TOKEN).await;
    window.click("Fetch a sample").await;
    for value in [&*first.to_string(), "Ada", "/orders/1"] {
        window.click(value).await;
    }
    desktop.picture("json-mapping").await;
    let paths = "['items', 'title', 'link'].map((key) => document.getElementsByName(key)[0].value)";
    window.has(paths, ["$.data", "$.customer.name", "$.url"]).await;
    window.click("Add connector").await;
    window.shows("Connected").await;
    assert_eq!(app.titles().await, ["Ada"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_monitored_site_shows_its_outage_and_its_chart() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.fill("address", &site.url()).await;
    window.click("Continue").await;
    window.click("Tell me when it is down").await;
    window.shows("Up. It answered in").await;
    desktop.picture("uptime-form").await;
    window.click("Advanced").await;
    window.fill("interval", "1").await;
    window.click("Add connector").await;
    window.has("document.querySelector('.bars .up') !== null", true).await;

    site.fail(Fault::Status(502));
    window.shows("answered 502 Bad Gateway").await;
    window.has("document.querySelector('.bars .down') !== null", true).await;
    desktop.shows_notifications(1).await;
    desktop.picture("uptime-down").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn feeds_are_imported_from_a_chosen_file_and_exported_again() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    let feed = format!(r#"<outline text="Field Notes" xmlUrl="{}"/>"#, site.feed_url());
    let opml = format!(r#"<opml><body>{feed}{feed}<outline text="A note"/></body></opml>"#);
    desktop.put_in_downloads("feeds.opml", &opml);
    let window = app.launch().await;
    desktop.picture("gallery").await;
    window.click("Import a file").await;
    desktop.focuses("Import").await;
    desktop.choose_only_file().await;
    let page = window.shows("Added 1, skipped 2.").await;
    assert!(page.contains("It has no feed address.") && page.contains("Already in Perch"));
    desktop.picture("import").await;
    app.reports("state", "connected").await;

    window.click("General").await;
    window.click("Feeds as OPML").await;
    window.shows("Saved to").await;
    desktop.picture("export").await;
    assert!(
        String::from_utf8_lossy(&desktop.download("perch-feeds.opml")).contains(&site.feed_url())
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_forge_that_is_added_in_the_form_starts_with_what_is_unread() {
    let desktop = Desktop::start().await;
    let github = GitHub::start().await;
    github.shift_clock(chrono::TimeDelta::days(-9));
    github.notify("acme/rocket", "The engine rattles");
    github.shift_clock(chrono::TimeDelta::days(9));
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.click("GitHub").await;
    window.fill("token", GitHub::TOKEN).await;
    desktop.picture("form-unread").await;
    window.click("Advanced").await;
    window.fill("base_url", &github.url()).await;
    window.click("Add connector").await;

    window.shows("Connected").await;
    window.visit("/today", "The engine rattles").await;
    app.reports("unread", 1).await;
    assert_eq!(desktop.notifications.titles().len(), 0);
}
