//! axe-core's verdict on the real window, in both themes.

use serde_json::{Value, json};

use crate::harness::{App, Desktop, Window};
use crate::tour::tour;

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/node_modules/axe-core/axe.min.js");

/// Colours are judged once they have stopped changing. A page is unrolled to its full length, since
/// axe-core passes over the colours of what is scrolled out of sight.
const AUDIT: &str = "
    const frames = document.querySelectorAll('body:has(.page-scroll), .page-scroll');
    const unrolled = { height: 'auto', minHeight: '100vh', overflow: 'visible' };
    for (const frame of frames) Object.assign(frame.style, unrolled);
    const ending = document.getAnimations().filter((one) => one.animationName !== 'spin');
    return Promise.allSettled(ending.map((one) => one.finished))
        .then(() => axe.run({ preload: false, resultTypes: ['violations'] }))
        .finally(() => frames.forEach((frame) => frame.removeAttribute('style')))
        .then(({ violations }) => violations
            .filter(({ impact }) => impact === 'serious' || impact === 'critical')
            .map(({ id, nodes }) => [id, nodes.map((node) => `${node.target} ${node.failureSummary}`)]));";

async fn inject_axe(window: &Window) {
    window.evaluate(&std::fs::read_to_string(AXE).expect("axe-core: run `make tools`")).await;
}

async fn audit_every_page(theme: &str, gtk_theme: &str, (width, height): (u32, u32)) {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    app.set_variable("GTK_THEME", gtk_theme);
    let window = app.launch().await;
    desktop.focuses("Welcome – Perch").await;
    desktop.resize_window(width, height).await;
    window.has("innerWidth", width).await;
    window.has("matchMedia('(prefers-color-scheme: dark)').matches", theme == "dark").await;
    inject_axe(&window).await;

    let mut findings = Vec::new();
    tour(&desktop, &app, &window, async |sight| {
        desktop.picture(&format!("{theme}-{sight}")).await;
        let found = window.evaluate(AUDIT).await;
        if found != json!([]) {
            findings.push(format!("{sight}: {found}"));
        }
    })
    .await;
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_page_has_a_serious_finding_in_the_light_theme() {
    audit_every_page("light", "Adwaita", (1040, 740)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_page_has_a_serious_finding_in_the_dark_theme() {
    audit_every_page("dark", "Adwaita:dark", (1040, 740)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_page_has_a_serious_finding_in_the_smallest_window() {
    audit_every_page("small", "Adwaita", (560, 400)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_audit_finds_a_nameless_button_and_faint_text_even_below_the_fold() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.shows("Welcome to Perch").await;
    inject_axe(&window).await;

    let spoil = "
        const text = Object.assign(document.createElement('p'), { textContent: 'Faint words' });
        Object.assign(text.style, { color: '#bbb', marginTop: '2000px' });
        document.querySelector('.column').append(text, document.createElement('button'));";
    window.evaluate(spoil).await;

    let found = window.evaluate(AUDIT).await;
    let rules: Vec<&Value> = found.as_array().unwrap().iter().map(|one| &one[0]).collect();
    assert_eq!(rules, ["button-name", "color-contrast"]);
}
