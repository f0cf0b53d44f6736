//! Many pages, a storm of alerts, and an idle ntfy stream.

use std::time::{Duration, Instant};

use perch_engine::api::GetToday;
use perch_standins::{RealAlertmanager, RealNtfy, WebPage};
use perch_tests::{Home, usage};
use serde_json::json;

use crate::{Report, Target, serve};

const PAGES: usize = 100;
const PAGE_BYTES: usize = 200 * 1024;
const ALERTS: usize = 5000;

pub async fn run(report: &mut Report) {
    pages(report).await;
    alerts(report).await;
    ntfy(report).await;
}

async fn pages(report: &mut Report) {
    let row = |number| {
        format!(
            r#"<li class="item"><a href="/{number}">Article {number}</a><p>Made of <b>steel</b>, in {number} colours.</p></li>"#
        )
    };
    let mut body = String::new();
    for number in 0.. {
        if body.len() >= PAGE_BYTES {
            break;
        }
        body += &row(number);
    }
    let mut home = Home::default();
    let mut sites = Vec::new();
    for number in 0..PAGES {
        let site = WebPage::start(&body).await;
        home.add("page", &format!("page {number}"), json!({"url": site.url()}), None).await;
        sites.push(site);
    }
    let serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    sites.iter().for_each(|site| site.set(&body.replace("Article 7<", "Article 7, now cheaper<")));
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await.len(), PAGES);
    let peak = usage::resident(serve.id(), "VmHWM");
    report.add(
        "100 pages of 200 KiB, read and then changed: peak",
        peak,
        "MiB",
        Target::AtMost(100.0),
    );
}

async fn alerts(report: &mut Report) {
    let server = RealAlertmanager::start().await.expect("Alertmanager");
    let mut home = Home::default();
    home.add("alertmanager", "alerts", json!({"base_url": server.url()}), None).await;
    let serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    let alert = |number: usize| json!({"labels": {"alertname": format!("Rule{}", number % 40), "instance": format!("host{number}"), "severity": "critical"}});
    server.fire(&(0..ALERTS).map(alert).collect::<Vec<_>>()).await;
    home.run(&["sync"]).await.ok();
    serve.printed("more alerts").await;
    // Any summary of further messages is due by then.
    tokio::time::sleep(Duration::from_secs(10)).await;
    let notifications = serve.output().matches("Notification: ").count();
    let incidents = home.call(GetToday {}).await.expect("today").incidents.len();
    report.add(
        "5,000 alerts at once: notifications",
        notifications as f64,
        "",
        Target::AtMost(5.0),
    );
    report.add(
        "5,000 alerts at once: incidents in Today",
        incidents as f64,
        "",
        Target::AtMost(5.0),
    );
}

async fn ntfy(report: &mut Report) {
    let server = RealNtfy::start().await.expect("ntfy");
    let mut home = Home::default();
    home.add("ntfy", "door", json!({"base_url": server.url(), "topics": "door"}), None).await;
    let serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    let (wake_ups, _) = serve::idle(serve.id()).await;
    report.add("An idle ntfy stream: wake-ups", wake_ups, "a second", Target::AtMost(1.0));
    let began = Instant::now();
    server.publish("POST /door", &["Priority: 5"], "Ring").await;
    serve.printed("Ring").await;
    report.add(
        "ntfy, from publishing to the notification",
        began.elapsed().as_secs_f64(),
        "s",
        Target::AtMost(1.0),
    );
}
