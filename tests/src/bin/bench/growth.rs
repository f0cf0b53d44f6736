//! Ten times the work must cost at most twelve times the processor time.

use std::time::Duration;

use perch_engine::api::{GetWatchResult, StartWatch, WatchSpec};
use perch_standins::{Dovecot, FeedSite, JobApi, Response, Server};
use perch_tests::budgets::subscribe;
use perch_tests::{Background, Home, Prose, usage};
use serde_json::{Value, json};

use crate::attachments::home_following;
use crate::{Report, Target};

pub async fn run(report: &mut Report) {
    compare(report, "Webhook deliveries", 2000, deliveries).await;
    compare(report, "Text rules on 500 entries", 100, text_rules).await;
    compare(report, "Imported OPML rows", 1000, opml_rows).await;
    compare(report, "Imported rules", 2000, imported_rules).await;
    compare(report, "Runs in batches of 10", 1000, watch_batches).await;
    compare(report, "Mails in a folder", 1000, mails).await;
    compare(report, "Feeds that reach their third failure together", 300, third_failures).await;
}

async fn compare(report: &mut Report, what: &str, size: usize, cost: impl AsyncFn(usize) -> f64) {
    let small = mean(async || cost(size).await).await;
    let large = mean(async || cost(10 * size).await).await;
    let measure = format!("{what}, {} against {size} ({large:.2} s and {small:.3} s)", 10 * size);
    report.add(&measure, large / small, "×", Target::AtMost(12.0));
}

/// Linux counts processor time in hundredths of a second, so short work is repeated.
async fn mean(cost: impl AsyncFn() -> f64) -> f64 {
    let mut total = 0.0;
    let mut runs = 0.0;
    while total < 1.0 && runs < 50.0 {
        total += cost().await;
        runs += 1.0;
    }
    total / runs
}

/// The seconds of processor time that `serve` uses during `work`.
async fn cost_of(serve: &Background, work: impl Future) -> f64 {
    let before = usage::processor_time(serve.id());
    work.await;
    usage::processor_time(serve.id()) - before
}

async fn import_rules(home: &Home, rules: impl Iterator<Item = Value>) {
    let file = json!({"perch": 1, "rules": rules.collect::<Vec<_>>()});
    home.run(&["import", &home.file("rules.json", file.to_string())]).await.ok();
}

fn text_rule(number: usize) -> Value {
    let when = json!({"text": format!("absent{number}")});
    json!({"name": format!("Rule {number}"), "when": when, "then": [{"action": "star"}]})
}

/// A running Perch that has had the first sync of an empty feed.
async fn following(site: &FeedSite) -> (Home, Background) {
    let mut home = Home::default();
    home.add("feed", "news", json!({"url": site.feed_url()}), None).await;
    let serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    (home, serve)
}

async fn deliveries(count: usize) -> f64 {
    let site = FeedSite::start().await;
    let receiver = Server::start(|_| Response::status(204)).await;
    let (home, serve) = following(&site).await;
    let then = json!([{"action": "mute"}, {"action": "webhook", "url": receiver.url()}]);
    let rule = home.file("rule.json", json!({"name": "Hook", "then": then}).to_string());
    home.run(&["rule", "add", &rule]).await.ok();
    (0..count).for_each(|number| site.publish(&number.to_string()));
    let delivering = async {
        home.run(&["sync"]).await.ok();
        while receiver.request_count() < count {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    cost_of(&serve, delivering).await
}

async fn text_rules(count: usize) -> f64 {
    let site = FeedSite::start().await;
    let (home, serve) = following(&site).await;
    import_rules(&home, (0..count).map(text_rule)).await;
    let prose = Prose::default();
    let text = (0..150).map(|rank| prose.word(rank)).collect::<Vec<_>>().join(" ");
    (0..500).for_each(|number| site.publish_html(&number.to_string(), &text));
    cost_of(&serve, async { home.run(&["sync"]).await.ok() }).await
}

async fn opml_rows(count: usize) -> f64 {
    let home = Home::default();
    home.run(&["pause", "--all"]).await.ok();
    let serve = home.serve().await;
    let row =
        |number| format!(r#"<outline text="{number}" xmlUrl="http://127.0.0.1:9/{number}"/>"#);
    let rows: String = (0..count).map(row).collect();
    let file = home.file("feeds.opml", format!("<opml><body>{rows}</body></opml>"));
    cost_of(&serve, async { home.run(&["import", &file]).await.ok() }).await
}

async fn imported_rules(count: usize) -> f64 {
    let home = Home::default();
    let serve = home.serve().await;
    cost_of(&serve, import_rules(&home, (0..count).map(text_rule))).await
}

async fn watch_batches(count: usize) -> f64 {
    let mut home = Home::default();
    let service = JobApi::start().await;
    home.add("job", "jobs", service.settings(), Some(JobApi::TOKEN)).await;
    let serve = home.serve().await;
    let runs: Vec<_> = (0..count).map(|_| service.add("render")).collect();
    runs.iter().for_each(|run| service.complete(run, json!(1)));
    let spec = WatchSpec {
        connector: Some("jobs".into()),
        runs: Some(runs.into_iter().map(Value::from).collect()),
        batch_size: Some(10),
        ..Default::default()
    };
    let following = async {
        let id = home.call(StartWatch { spec }).await.expect("a watch");
        home.call(GetWatchResult { id, wait: true }).await.expect("a result");
    };
    cost_of(&serve, following).await
}

async fn mails(count: usize) -> f64 {
    let dovecot = Dovecot::start().await;
    let home = home_following(&dovecot).await;
    for number in 0..count {
        dovecot.deliver("INBOX", dovecot.compose(&number.to_string()), chrono::Utc::now());
    }
    let serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    assert_eq!(home.status("post").await["unread"], count);
    usage::processor_time(serve.id())
}

async fn third_failures(count: usize) -> f64 {
    let site = Server::start(|_| Response::status(404)).await;
    let home = Home::default();
    subscribe(&home, (0..count).map(|number| json!({"url": format!("{}/{number}", site.url())})))
        .await;
    let serve = home.serve().await;
    cost_of(&serve, async {
        // They fail by their own schedule, after 10 s and 20 more.
        while !serve.output().contains("Notification: Sync Error")
            || site.request_count() < 3 * count
        {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    })
    .await
}
