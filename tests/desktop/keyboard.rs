//! Using the window with no pointer.

use perch_standins::FeedSite;
use serde_json::json;

use crate::harness::{App, Desktop, Window};
use crate::tour::tour;

const FOCUSED: &str = "
    const one = document.activeElement;
    const name = one.ariaLabel ?? one.getAttribute('name') ?? (one.innerText || one.title);
    return name.trim().split('\\n')[0]";

/// What looks or acts like a control and that Tab would pass by. A list takes keys for its rows.
const UNREACHABLE: &str = "
    const controls = 'a, button, input, select, textarea, summary, [role=listbox], [role=button]';
    return [...document.querySelectorAll(controls)]
        .filter((one) => one.checkVisibility() && !one.disabled)
        .filter((one) => one.tabIndex < 0 || one.matches('a:not([href])'))
        .map((one) => one.outerHTML)";

const COUNT_TABS: &str =
    "window.tabs = 0; onkeyup = (event) => { if (event.key === 'Tab') tabs += 1 }";

/// Presses Tab until the control with this name has the focus, which must then show.
async fn tab_to(desktop: &Desktop, window: &Window, name: &str) {
    window.evaluate(COUNT_TABS).await;
    let mut passed = Vec::new();
    loop {
        let focused = window.evaluate(FOCUSED).await;
        if focused == name {
            break;
        }
        passed.push(focused);
        assert!(passed.len() < 70, "Tab never reached \"{name}\": {passed:?}");
        desktop.press("Tab").await;
        window.has("tabs", passed.len()).await;
    }
    let marked = "[getComputedStyle(document.activeElement)]
        .some((style) => style.outlineStyle !== 'none' && style.outlineWidth !== '0px')";
    window.has(marked, true).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_connector_a_rule_and_a_setting_take_only_the_keyboard() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    desktop.focuses("Welcome – Perch").await;
    let use_control = async |name: &str, key: &str| {
        tab_to(&desktop, &window, name).await;
        desktop.press(key).await;
    };

    use_control("Feed", "Return").await;
    window.offers("url").await;
    desktop.type_text(&site.feed_url()).await;
    use_control("Advanced", "Return").await;
    tab_to(&desktop, &window, "interval").await;
    desktop.type_text("600").await;
    use_control("Add connector", "space").await;
    window.shows("Connected").await;
    window.holds("interval", "10 minutes").await;

    desktop.press("ctrl+3").await;
    window.shows("No rules yet").await;
    use_control("New rule", "Return").await;
    window.offers("name").await;
    desktop.type_text("Keep all").await;
    use_control("Add an action", "Return").await;
    let active = "document.querySelector('[role=option][aria-selected=true]')?.innerText.trim()";
    window.has(&format!("{active} !== undefined"), true).await;
    let place = "return [...document.querySelectorAll('[role=option]')]
        .findIndex((one) => one.innerText.trim() === 'Star')";
    for _ in 0..window.evaluate(place).await.as_u64().unwrap() {
        desktop.press("Down").await;
    }
    window.has(active, "Star").await;
    desktop.press("Return").await;
    window.has("document.querySelector('.step') !== null", true).await;
    use_control("Create rule", "Return").await;
    window.shows("Not used yet").await;

    site.publish("A kestrel hovers");
    assert!(app.sync("Feed").await);
    use_control("Starred", "Return").await;
    window.lists(&["A kestrel hovers"]).await;
    desktop.press("j").await;
    window.reads("A kestrel hovers").await;

    use_control("General", "Return").await;
    window.shows("Copy diagnostics").await;
    use_control("Pause all syncing", "space").await;
    desktop.tray.shows(&["Resume"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_control_on_every_page_is_in_the_tab_order() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    tour(&desktop, &app, &window, async |sight| {
        assert_eq!(window.evaluate(UNREACHABLE).await, json!([]), "{sight}");
    })
    .await;
}
