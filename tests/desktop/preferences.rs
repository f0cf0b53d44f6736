//! What the user has told the desktop: less motion, and their way of writing times.

use crate::follow_news;
use crate::harness::{App, Desktop};

/// Counts what moves or would move, with a toast, a spinner, switches and a fold on the page.
const MOVING: &str = "
    const spinner = Object.assign(document.createElement('div'), { className: 'spinner-icon' });
    document.body.append(spinner);
    return [...document.querySelectorAll('*')].map((one) => getComputedStyle(one))
        .filter((style) => style.animationName !== 'none' || style.transitionDuration !== '0s')
        .length";

#[tokio::test(flavor = "multi_thread")]
async fn nothing_moves_when_the_desktop_has_animations_off() {
    for animations in [true, false] {
        let desktop = Desktop::start().await;
        desktop.set_gtk(&format!("gtk-enable-animations={animations}"));
        let mut app = App::on(&desktop);
        let window = app.launch().await;
        window.click("General").await;
        window.click("Quiet hours").await;
        window.fill("proxy", "proxy.test").await;
        window.visit("/settings/add/imap", "Go back").await;
        assert_eq!(window.evaluate(MOVING).await != 0, animations);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn times_are_written_as_the_locale_writes_them() {
    let locales = tempfile::tempdir().unwrap();
    for (variable, locale, night) in [
        ("LC_ALL", "en_US", "10:00 PM"),
        ("LC_ALL", "fi_FI", "22.00"),
        ("LC_TIME", "de_DE", "22:00"),
    ] {
        let desktop = Desktop::start().await;
        let name = format!("{locale}.UTF-8");
        let mut compile = desktop.command("localedef");
        compile.args(["-f", "UTF-8", "-i", locale]).arg(locales.path().join(&name));
        assert!(compile.status().await.unwrap().success());
        let mut app = App::on(&desktop);
        app.set_variable("LOCPATH", locales.path().to_str().unwrap());
        app.set_variable("LC_ALL", "");
        app.set_variable(variable, &name);
        if variable == "LC_ALL" {
            app.set_variable("LANG", &name);
        }
        let _site = follow_news(&app).await;
        let window = app.launch().await;

        window.click("General").await;
        window.click("Quiet hours").await;
        let chosen = "document.querySelector('[aria-label=\"Quiet from\"]')?.selectedOptions[0]";
        window.has(&format!("{chosen}.text.replace(/\\s/, ' ')"), night).await;
        window.click("Plugins").await;
        let half = if night.ends_with('M') { r"\s[AP]M" } else { "" };
        let mark = &night[2..3];
        let status = format!(r"/Synced \d+ items? at \d\d?[{mark}]\d\d[{mark}]\d\d{half}$/m");
        window.has(&format!("{status}.test(document.body.innerText)"), true).await;
    }
}
