//! The tray app beside a bare Tauri app and Liferea. It needs `scripts/desktop` around it.

use std::time::{Duration, Instant};

use perch_standins::{Fault, FeedSite, Response, Server};
use perch_tests::{Background, Home, eventually, program, usage};
use serde_json::json;
use tokio::process::Command;
use tokio::time::sleep;

use crate::nginx::Site;
use crate::report::median;
use crate::{Report, Target, serve};

const FEEDS: usize = 100;
const OPENINGS: usize = 15;
const SETTLE: Duration = Duration::from_secs(15);

/// PSS and anonymous memory in MiB, before the window was ever opened and after it was closed, and
/// the seconds from a click to its page.
struct Cost {
    unopened: [f64; 2],
    closed: [f64; 2],
    opening: f64,
}

pub async fn run(report: &mut Report) {
    assert!(std::env::var_os("DESKTOP_ROOT").is_some(), "run this under scripts/desktop");
    let site = Site::with_feeds(FEEDS).await;
    let bare = bare().await;
    let ours = perch(&site, report).await;
    for (state, which, floor, cost, room) in [
        ("window never opened", "PSS", bare.unopened[0], ours.unopened[0], 18.0),
        ("window never opened", "anonymous", bare.unopened[1], ours.unopened[1], 15.0),
        ("window closed again", "PSS", bare.closed[0], ours.closed[0], 20.0),
    ] {
        report.add(&format!("Bare Tauri, {state}: {which}"), floor, "MiB", Target::None);
        report.add(
            &format!("Tray app, 100 feeds, {state}: {which}"),
            cost,
            "MiB",
            Target::AtMost(floor + room),
        );
    }
    let left = ours.closed[0] - ours.unopened[0];
    report.add("Tray app: left behind by closed windows, PSS", left, "MiB", Target::AtMost(15.0));
    report.add("Liferea, 100 feeds, window hidden: PSS", liferea(&site).await, "MiB", Target::None);
    report.add("Bare Tauri: click to an empty page", bare.opening, "s", Target::None);
    report.add(
        "Tray app: click to the connector's page",
        ours.opening,
        "s",
        Target::AtMost(1.5 * bare.opening),
    );
}

fn memory(app: &Background) -> [f64; 2] {
    ["Pss", "Anonymous"].map(|name| usage::tree_memory(app.id(), name))
}

async fn tool(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().await.expect("a desktop tool");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// Clicks the notification on screen, waits for a window with this title, and closes it.
async fn open_and_close(title: &str) -> f64 {
    eventually("a notification", async || {
        (tool("dunstctl", &["count", "displayed"]).await == "1").then_some(())
    })
    .await;
    sleep(Duration::from_millis(500)).await;
    let began = Instant::now();
    tool("dunstctl", &["action", "0"]).await;
    time_and_close(began, title).await
}

/// The seconds until there is a window with this title.
async fn time_and_close(began: Instant, title: &str) -> f64 {
    // Looked for more often than `eventually` would, whose pause is a fifth of what is measured.
    let window = loop {
        if let Some(window) = find(title).await {
            break window;
        }
        assert!(began.elapsed() < SETTLE, "no window was titled {title}");
        sleep(Duration::from_millis(10)).await;
    };
    let took = began.elapsed().as_secs_f64();
    sleep(Duration::from_secs(1)).await;
    tool("dunstctl", &["close-all"]).await;
    close(&window, title).await;
    took
}

async fn find(title: &str) -> Option<String> {
    Some(tool("xdotool", &["search", "--onlyvisible", "--name", title]).await)
        .filter(|id| !id.is_empty())
}

async fn close(window: &str, title: &str) {
    tool("xdotool", &["windowactivate", "--sync", window, "key", "alt+F4"]).await;
    eventually("the window to close", async || find(title).await.is_none().then_some(())).await;
}

async fn hidden(home: &Home) -> Background {
    let mut command = home.command("perch");
    command.arg("--hidden");
    let app = Background::spawn(command);
    eventually("the app", async || home.path().join("perch.address").exists().then_some(())).await;
    app
}

/// Opens and closes the window 100 times, after ten that warm its caches.
pub async fn soak(report: &mut Report) {
    let home = Home::on_desktop();
    let mut app = hidden(&home).await;
    let after = async |openings: usize| {
        for _ in 0..openings {
            home.command("perch").status().await.expect("a second launch");
            close(&eventually("the window", async || find("^Welcome").await).await, "^Welcome")
                .await;
        }
        sleep(SETTLE).await;
        [memory(&app)[1], usage::descriptors(app.id()) as f64, usage::tree(app.id()).len() as f64]
    };
    let early = after(10).await;
    let late = after(100).await;
    let limits =
        [("anonymous memory", "MiB", 10.0), ("descriptors", "", 2.0), ("processes", "", 0.0)];
    for (which, (what, unit, most)) in limits.into_iter().enumerate() {
        let growth = late[which] - early[which];
        report.add(&format!("Growth over 100 windows: {what}"), growth, unit, Target::AtMost(most));
    }
    app.quit().await;
}

async fn bare() -> Cost {
    let app = Background::spawn(Command::new(program("bare")));
    sleep(SETTLE).await;
    let unopened = memory(&app);
    let mut times = Vec::new();
    for _ in 0..OPENINGS {
        times.push(open_and_close("^Loaded$").await);
    }
    sleep(SETTLE).await;
    tool("dunstctl", &["close-all"]).await;
    Cost { unopened, closed: memory(&app), opening: median(times) }
}

async fn perch(site: &Site, report: &mut Report) -> Cost {
    let mut home = Home::on_desktop();
    let failing = FeedSite::start().await;
    site.subscribe(&home, FEEDS, 900).await;
    let mut app = hidden(&home).await;
    home.run(&["sync"]).await.ok();
    let (wake_ups, written) = serve::idle(app.id()).await;
    report.add("Tray app, idle: wake-ups", wake_ups, "a second", Target::AtMost(1.0));
    report.add("Tray app, idle: written", written, "bytes", Target::AtMost(0.0));

    let unopened = memory(&app);
    let mut times = Vec::new();
    failing.fail(Fault::Status(503));
    for _ in 0..OPENINGS {
        home.add("feed", "work", json!({"url": failing.feed_url()}), None).await;
        for _ in 0..3 {
            home.run(&["sync", "work"]).await;
        }
        times.push(open_and_close("^work .* Plugins").await);
        home.run(&["remove", "work"]).await.ok();
    }
    let mut by_link = Vec::new();
    for _ in 0..OPENINGS {
        sleep(Duration::from_millis(500)).await;
        let began = Instant::now();
        let mut link = home.command("perch");
        link.arg("perch://settings/plugins/feed%201").status().await.expect("a second launch");
        by_link.push(time_and_close(began, "^feed 1 .* Plugins").await);
    }
    let by_link = median(by_link);
    report.add("Tray app: a link to a connector's page, with no alert", by_link, "s", Target::None);
    sleep(SETTLE).await;
    let web = usage::tree(app.id())
        .into_iter()
        .filter(|pid| usage::name(*pid).starts_with("WebKitWeb"))
        .count();
    report.add("Tray app, window closed again: web processes", web as f64, "", Target::AtMost(0.0));
    let closed = memory(&app);
    app.quit().await;
    Cost { unopened, closed, opening: median(times) }
}

async fn liferea(site: &Site) -> f64 {
    let home = Home::default();
    let feeds: String = (0..FEEDS)
        .map(|n| {
            format!("<outline text=\"{n}\" title=\"{n}\" type=\"rss\" xmlUrl=\"{}\"/>", site.url(n))
        })
        .collect();
    let list = home.file(
        "config/liferea/feedlist.opml",
        format!("<opml version=\"1.0\"><body>{feeds}</body></opml>"),
    );
    let nowhere = Server::start(|_| Response::status(404)).await;
    let mut command = Command::new("liferea");
    // Whatever else it would fetch, such as icons, goes to a stand-in that has nothing.
    command
        .env("XDG_CONFIG_HOME", list.trim_end_matches("/liferea/feedlist.opml"))
        .env("no_proxy", "127.0.0.1");
    command
        .envs(["http_proxy", "https_proxy"].map(|name| (name, nowhere.url())))
        .arg("--mainwindow-state=hidden");
    let mut app = Background::spawn(command);
    sleep(2 * SETTLE).await;
    let pss = memory(&app)[0];
    assert!(pss > 0.0, "{}", app.output());
    app.quit().await;
    pss
}
