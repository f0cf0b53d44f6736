//! A walk through every page and every plugin's form, each with something on it.

use perch_engine::api::ListPlugins;
use perch_standins::{Fault, FeedSite, ListApi, Trigger};
use serde_json::json;

use crate::follow_news;
use crate::harness::{App, Desktop, Window};
use crate::today::BadDay;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/poll-loop");

/// Starts on a new app's first page, and calls `stop` with a name for each screen.
pub async fn tour(
    desktop: &Desktop,
    app: &App<'_>,
    window: &Window,
    mut stop: impl AsyncFnMut(&str),
) {
    window.shows("Welcome to Perch").await;
    stop("welcome").await;
    forms(app, window, &mut stop).await;
    connectors(desktop, app, window, &mut stop).await;
    automation(app, window, &mut stop).await;
    window.visit("/today", "Nothing needs you").await;
    window.shows("1 of 3 connectors working, 2 paused").await;
    stop("today-calm").await;
    let _services = BadDay::begin(app).await;
    window.shows("Review the hatch").await;
    stop("today-on-fire").await;

    desktop.put_in_downloads("feeds.opml", r#"<opml><body><outline text="A note"/></body></opml>"#);
    window.visit("/settings/import", "Bring your feeds").await;
    window.click("Choose a file…").await;
    desktop.focuses("Import").await;
    desktop.choose_only_file().await;
    window.shows("Could not be added").await;
    stop("import").await;
    window.visit("/settings/general", "Copy diagnostics").await;
    stop("general").await;
    window.click("Show").await;
    window.shows("This sheet").await;
    stop("shortcuts").await;
}

async fn forms(app: &App<'_>, window: &Window, stop: &mut impl AsyncFnMut(&str)) {
    window.visit("/settings/install", "Install a plugin").await;
    window.fill("address", EXAMPLE).await;
    stop("install").await;
    window.click("Continue").await;
    window.shows("You trust its author").await;
    stop("consent").await;
    window.click("Allow and install").await;
    window.shows("Add connector").await;
    window.visit("/settings/installed/example-poll-loop", "Remove…").await;
    stop("installed").await;
    window.visit("/settings/add", "Or pick a plugin").await;
    stop("gallery").await;

    let plugins = app.call(ListPlugins {}).await.unwrap();
    assert!(plugins.len() > 10);
    for plugin in plugins {
        window.visit(&format!("/settings/add/{}", plugin.id), &plugin.description).await;
        window.evaluate("document.querySelector('.advanced')?.setAttribute('open', '')").await;
        stop(&format!("form-{}", plugin.id)).await;
    }
    window.visit("/settings/add/imap", "Fill in for").await;
    window.click("Microsoft 365").await;
    window.click("Test").await;
    window.points_at("user").await;
    stop("form-refused").await;
    window.click("Discard changes").await;

    let api = ListApi::start().await;
    api.add("Two kettles");
    window.visit("/settings/add/json", "Fetch a sample").await;
    window.fill("url", &format!("{}/api/orders", api.url())).await;
    window.fill("token", ListApi::TOKEN).await;
    window.click("Fetch a sample").await;
    window.shows("Ada").await;
    stop("form-sample").await;
}

async fn connectors(
    desktop: &Desktop,
    app: &App<'_>,
    window: &Window,
    stop: &mut impl AsyncFnMut(&str),
) {
    let news = follow_news(app).await;
    let shop = FeedSite::start().await;
    news.publish("A kestrel hovers");
    news.publish("A heron waits");
    assert!(app.sync("news").await);
    app.run(&["add", "uptime", "shop", &format!("url={}", shop.url())]).await.ok();
    assert!(app.sync("shop").await);
    news.fail(Fault::Status(404));
    assert!(!app.sync("news").await);

    window.visit("/settings/plugins", "Sync failed").await;
    stop("plugins").await;
    window.visit("/settings/plugins/news", "Remove this connector").await;
    stop("connector-failing").await;
    window.visit("/settings/plugins/shop", "Uptime settings").await;
    window.has("document.querySelector('.bars') !== null", true).await;
    stop("connector-uptime").await;
    app.run(&["pause", "news"]).await.ok();
    app.run(&["pause", "shop"]).await.ok();

    window.visit("/inbox/starred", "Everything").await;
    stop("starred").await;
    window.visit("/inbox", "A kestrel hovers").await;
    window.click("Everything").await;
    window.has("document.querySelector('dialog[open]') !== null", true).await;
    stop("inbox-filter").await;
    desktop.press("Escape").await;
    window.click("A kestrel hovers").await;
    window.reads("A kestrel hovers").await;
    stop("inbox").await;
    window.click("Snooze").await;
    window.click("Pick a time…").await;
    window.shows("Snooze until").await;
    stop("snooze").await;
    window.click("Cancel").await;
    window.visit("/inbox/archive", "Nothing here").await;
    window.visit("/inbox?connector=news", "A heron waits").await;
    window.right_click("A heron waits").await;
    stop("inbox-menu").await;
    desktop.press("Escape").await;
    window.stops_showing("Copy the link").await;
    groups(app, window, stop).await;
}

async fn groups(app: &App<'_>, window: &Window, stop: &mut impl AsyncFnMut(&str)) {
    app.run(&["set", "news", "--group", "Home/Birds"]).await.ok();
    window.visit("/settings/plugins", "By group").await;
    window.click("Select news").await;
    stop("groups").await;
    window.click("Birds").await;
    window.choose("Quiet times", "At these times").await;
    window.click("Every day").await;
    window.shows("and daily").await;
    stop("group").await;
    window.click("news").await;
    window.shows("Set by Birds").await;
    stop("connector-grouped").await;
    // The offer to undo may have ended by itself.
    window.evaluate("document.querySelector('.toast [aria-label=Dismiss]')?.click()").await;
}

async fn automation(app: &App<'_>, window: &Window, stop: &mut impl AsyncFnMut(&str)) {
    let trigger = Trigger::start().await;
    let base_url = format!("base_url={}", trigger.url());
    let add = ["add", "trigger", "prod", &base_url, "--secret", "token"];
    app.run_with_input(&add, Trigger::TOKEN).await.ok();
    let runs = [trigger.add("render"), trigger.add("render")];
    trigger.fail_run(&runs[0], "The audio is missing.");
    let spec = json!({"name": "Trailer", "connector": "prod", "runs": runs, "interval": 1});
    app.run(&["watch", "--file", &app.file("watch.json", spec.to_string())]).await.ok();
    window.visit("/watches", "Trailer").await;
    stop("watches").await;
    window.click("Trailer").await;
    window.shows("EXECUTING").await;
    stop("watch").await;
    window.visit("/watches/new", "Follow runs").await;
    stop("watch-new").await;

    let then = json!([{"action": "notify"}, {"action": "webhook"}, {"action": "classify",
        "classification": "work"}, {"action": "command", "argv": ["true"]}]);
    let when = json!({"connector": "news", "where": {"$.title": "A heron waits"}});
    let file = json!({"perch": 1, "rules": [{"name": "Page me", "when": when, "then": then}]});
    app.run(&["import", &app.file("rules.json", file.to_string())]).await.ok();
    window.visit("/rules", "Page me").await;
    stop("rules").await;
    window.click("Page me").await;
    window.shows("This would match").await;
    stop("rule").await;
    window.visit("/rules/new", "Create rule").await;
    stop("rule-new").await;
}
