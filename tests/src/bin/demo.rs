//! `make demo`: the app on a temporary data folder, with stand-in services that keep it busy.

use std::time::Duration;

use chrono::{DurationRound, TimeDelta, Utc};
use perch_standins::{
    CalDav, CalendarSite, Fault, FeedSite, GitHub, Grafana, Ntfy, Response, Server, StatusPage,
    Trigger, WebPage,
};
use perch_tests::{Background, Home};
use serde_json::json;

const STORIES: [(&str, &str); 6] = [
    (
        "Swifts are back over the harbour",
        "The first dozen arrived on a warm south wind, a week early.",
    ),
    (
        "A field guide to winter owls",
        "Short-eared owls hunt by day. Look low over rough grass an hour before dusk.",
    ),
    (
        "Why robins sing at night",
        "Street lights matter less than traffic: a quiet hour carries a song further.",
    ),
    ("The estuary count is in", "Volunteers logged 41,200 waders, with knot and dunlin both up."),
    ("Build a nest box in an afternoon", "One plank, six cuts, and a hole of 32 mm for a sparrow."),
    ("Kingfisher seen at the old lock", "It fishes from the third post most mornings."),
];
const ARTICLE: &str = "<p>The high tide pushed <b>every wader</b> onto the sea wall, which made \
    for an easy morning.</p><img src='/marsh.svg' alt='The marsh at dawn'><h2>What we saw</h2>\
    <table><tr><th>Bird<th>This year<th>Last year<tr><td>Knot<td>18,400<td>16,900\
    <tr><td>Dunlin<td>12,150<td>11,300</table><p>The <a href='/counts'>full count</a> has the rest.</p>";
const MARSH: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='680' height='200'>\
    <rect width='680' height='200' fill='#fbe3c4'/><circle cx='500' cy='120' r='46' fill='#f4a259'/>\
    <path d='M0 130q170-50 340-5t340-5v80H0z' fill='#5b9a8b'/><path d='M0 165h680v35H0z' fill='#2f6f73'/>\
    <path d='M150 60q12-14 24 0q12-14 24 0M230 40q9-10 18 0q9-10 18 0' fill='none' stroke='#333' \
    stroke-width='3'/></svg>";
const WIRES: [&str; 3] = ["Coast Watch", "Marsh Wire", "Town Birds"];
const BIRDS: [&str; 5] = ["Curlew", "Little egret", "Redwing", "Peregrine", "Goldcrest"];
const ISSUES: [&str; 4] = [
    "Search ignores accented letters",
    "Add a dark theme to the map",
    "Export sightings as CSV",
    "Crash when a photo has no date",
];

#[tokio::main]
async fn main() {
    let site = FeedSite::start().await;
    let work = GitHub::start().await;
    let client = GitHub::start().await;
    let tasks = Trigger::start().await;
    let shop = Server::start(|_| Response::html("Open")).await;
    site.set_title("Field Notes");
    STORIES[..3].iter().for_each(|(title, text)| site.publish_html(title, text));
    site.put("/marsh.svg", Response::ok("image/svg+xml", MARSH));
    site.publish_html("A morning on the marsh", ARTICLE);
    client.set_token("demo");

    let mut home = Home::on_desktop();
    home.add("feed", "Field Notes", json!({"url": site.feed_url(), "interval": 5}), None).await;
    let mut wires = Vec::new();
    for name in WIRES {
        let wire = FeedSite::start().await;
        home.add("feed", name, json!({"url": wire.feed_url(), "interval": 5}), None).await;
        wires.push(wire);
    }
    work.set_poll_interval(5);
    home.add("github", "work", json!({"base_url": work.url(), "interval": 5}), Some(GitHub::TOKEN))
        .await;
    home.add("github", "client", json!({"base_url": client.url()}), Some("an-expired-token")).await;
    // Where there is a keyring, the form then asks for a token, and not for a variable's name.
    home.run_with_input(&["set", "client", "--secret", "token"], "an-expired-token").await;
    home.add("trigger", "renders", json!({"base_url": tasks.url()}), Some(Trigger::TOKEN)).await;
    let calendar = CalendarSite::start().await;
    let soon = Utc::now() + TimeDelta::minutes(5);
    let start = soon.duration_round_up(TimeDelta::minutes(5)).unwrap_or(soon);
    let meeting = CalendarSite::event("Plan the spring count", start, TimeDelta::hours(1));
    calendar.add(&format!("{meeting}\nLOCATION:The boathouse\nCONFERENCE:{}/call", shop.url()));
    home.add("calendar", "Team", json!({"url": calendar.calendar_url()}), None).await;
    let account = CalDav::start().await;
    let walk =
        CalendarSite::event("Walk the estuary", start + TimeDelta::hours(3), TimeDelta::hours(2));
    account.add("Outings", &walk);
    let server = format!("url={}", account.url());
    let add = ["add", "caldav", "My calendars", &server, "user=ada", "--secret", "password"];
    home.run_with_input(&add, CalDav::PASSWORD).await.ok();
    home.add("uptime", "Club shop", json!({"url": shop.url(), "interval": 2}), None).await;
    for (group, names) in [
        ("Birds", &["Field Notes"][..]),
        ("Birds/Sightings", &WIRES),
        ("Work", &["work", "client", "renders", "Team"]),
    ] {
        for name in names {
            home.run(&["set", name, "--group", group]).await.ok();
        }
    }
    let watched = Watched::add_to(&mut home).await;
    let inputs: Vec<_> = (1..=12).map(|scene| json!({"scene": scene})).collect();
    let spec = json!({"name": "Render the trailer", "connector": "renders", "target": "render-scene",
        "start": inputs, "batchSize": 4, "interval": 2});
    home.run(&["watch", "--file", &home.file("watch.json", spec.to_string())]).await.ok();

    let has_display = cfg!(not(target_os = "linux"))
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    let mut app =
        if has_display { Background::spawn(home.command("perch")) } else { home.serve().await };
    println!(
        "Perch is running on stand-in services{}.\n\n  \
         Four feeds get new items every few seconds, and work asks you for a review.\n  \
         Club shop goes down after a few seconds, and is back two minutes later.\n  \
         Team has a meeting soon.\n  \
         Within a minute, a price drops, a backup reports in, an alert fires and Acme has an incident.\n  \
         A watch renders twelve scenes, four at a time.\n  \
         client has a bad token, and raises \"Sync Error\" in half a minute. Click that, and paste: demo\n\n\
         Try: PERCH_HOME={} {} glance\nCtrl-C ends the demo and deletes its data.",
        if has_display { "" } else { ", without its tray, since there is no display" },
        home.path().display(),
        perch_tests::program("perchctl").display(),
    );
    tokio::select! {
        () = keep_busy(&site, &wires, &work, &tasks) => {}
        () = go_down_and_up(&shop) => {}
        () = watched.keep_busy() => {}
        _ = tokio::signal::ctrl_c() => {}
        () = app.ended() => eprint!("{}", app.output()),
    }
    // A token pasted during the demo went to the real keyring.
    home.run(&["remove", "client"]).await;
}

/// A page, a status page, Grafana and an ntfy topic.
struct Watched {
    page: WebPage,
    status: StatusPage,
    grafana: Grafana,
    ntfy: Ntfy,
}

impl Watched {
    async fn add_to(home: &mut Home) -> Self {
        let page = WebPage::start(&Self::offer(59)).await;
        let status = StatusPage::start().await;
        let grafana = Grafana::start().await;
        let ntfy = Ntfy::start().await;
        let at = |key: &str, server: &Server| json!({key: server.url(), "interval": 5});
        home.add("page", "Field kettle", at("url", &page), None).await;
        home.add("statuspage", "Acme status", at("url", &status), None).await;
        home.add("alertmanager", "Grafana", at("base_url", &grafana), Some(Grafana::TOKEN)).await;
        let topic = json!({"base_url": ntfy.url(), "topics": "backups"});
        home.add("ntfy", "Backups", topic, Some(Ntfy::TOKEN)).await;
        Self { page, status, grafana, ntfy }
    }

    fn offer(price: u32) -> String {
        format!("<h1>Field kettle</h1><p>Steel, 1.5 litres</p><p id=price>Now {price} euros</p>")
    }

    async fn keep_busy(&self) {
        let wait = |seconds| tokio::time::sleep(Duration::from_secs(seconds));
        for price in [49, 54].into_iter().cycle() {
            wait(20).await;
            self.page.set(&Self::offer(price));
            self.ntfy.publish("backups", "The photos are backed up.", |_| {});
            wait(30).await;
            self.grafana.fire("DiskFull", "The photo disk is almost full");
            let incident = self.status.open("Slow uploads", "investigating", &["api"]);
            wait(120).await;
            self.status.update(&incident, "resolved", "Uploads are fast again.");
            self.grafana.edit(Vec::clear);
            wait(600).await;
        }
    }
}

async fn go_down_and_up(shop: &Server) {
    for seconds_up in [10].into_iter().chain(std::iter::repeat(300)) {
        tokio::time::sleep(Duration::from_secs(seconds_up)).await;
        shop.fail(Fault::Status(503));
        tokio::time::sleep(Duration::from_secs(120)).await;
        shop.heal();
    }
}

async fn keep_busy(site: &FeedSite, wires: &[FeedSite], work: &GitHub, tasks: &Trigger) {
    for tick in 0_usize.. {
        tokio::time::sleep(Duration::from_secs(4)).await;
        match tasks.open().first() {
            Some(run) if tick == 6 => tasks.fail_run(run, "The scene's audio track is missing."),
            Some(run) => tasks.complete(run, json!({"seconds": 40 + tick})),
            None => {}
        }
        let sighting =
            format!("{} seen in square {}", BIRDS[tick % BIRDS.len()], 12 + tick * 7 % 80);
        wires[tick % wires.len()].publish_html(&sighting, "Reported a moment ago.");
        if tick % 5 == 1 {
            let thread = work.notify("perch/sightings", ISSUES[tick / 5 % ISSUES.len()]);
            let reason = if tick == 1 { "review_requested" } else { "subscribed" };
            work.edit_notification(thread, |thread| thread["reason"] = reason.into());
        } else if tick % 5 == 3 {
            let (title, text) = STORIES[(3 + tick / 5) % STORIES.len()];
            site.publish_html(title, text);
        }
    }
}
