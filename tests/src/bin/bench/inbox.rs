//! The inbox's queries and the glance, on 200,000 messages from 1,000 feeds in 50 groups,
//! through the socket.

use std::time::Instant;

use perch_engine::api::{
    Change, ChangeConnectors, ChangeMessages, ConnectorChange, GetFacets, GetGlance, GetOverview,
    GetToday, ListMessages, MessageFilter, OpenMessage, Place, Selection,
};
use perch_standins::{FeedSite, Response};
use perch_tests::{Home, Prose};
use serde_json::json;

use crate::report::median;
use crate::{Report, Target};
use perch_tests::budgets::subscribe;

pub async fn run(report: &mut Report) {
    let home = Home::default();
    let site = FeedSite::start().await;
    let mut prose = Prose::default();
    let feed = |number: usize| json!({"url": site.put(&format!("/{number}.xml"), Response::ok("text/xml", prose.feed(number, 200, 500)))});
    subscribe(&home, (0..1000).map(feed)).await;
    home.run(&["sync"]).await.ok();
    let _serve = home.serve().await;
    for group in 0..50 {
        let names = (0..20).map(|number| format!("feed {}", group * 20 + number)).collect();
        let change = ConnectorChange::Move(Some(format!("Group {}/{group}", group / 10)));
        home.call(ChangeConnectors { names, change }).await.expect("a group");
    }
    let all = ChangeMessages {
        selection: Selection::Matching(MessageFilter::default()),
        change: Change::Unread,
    };
    assert_eq!(home.call(all).await.expect("unread messages").len(), 200_000);

    let inbox =
        MessageFilter { place: Some(Place::Inbox), threads: Some(true), ..Default::default() };
    let search = |typed: String| MessageFilter { search: Some(typed), ..Default::default() };
    let in_group = |path: &str, filter: &MessageFilter| MessageFilter {
        group: Some(path.into()),
        ..filter.clone()
    };
    for (case, filter, is_empty) in [
        ("first page", inbox.clone(), false),
        (
            "first page of one connector",
            MessageFilter { connector: Some("feed 7".into()), ..inbox.clone() },
            false,
        ),
        ("first page of one group", in_group("Group 0/7", &inbox), false),
        ("first page of ten groups", in_group("Group 3", &inbox), false),
        ("search within one group", in_group("Group 0/7", &search(prose.word(30).into())), false),
        ("a filter that nothing matches", MessageFilter { starred: Some(true), ..inbox }, true),
        ("search for a rare word", search(prose.word(20_000).into()), false),
        (
            "search for two common words",
            search(format!("{} {}", prose.word(30), prose.word(40))),
            false,
        ),
        ("search for the commonest word", search(prose.word(0).into()), false),
    ] {
        let list = async || {
            let page =
                home.call(ListMessages { filter: filter.clone(), after: None, limit: 100 }).await;
            assert_eq!(page.expect("a page").items.is_empty(), is_empty, "{case}");
        };
        report.add(
            &format!("200,000 messages: {case}"),
            millis(list).await,
            "ms",
            Target::AtMost(50.0),
        );
    }
    let counts = async || {
        assert_eq!(home.call(GetOverview {}).await.expect("an overview").unread, 200_000);
        home.call(GetFacets {}).await.expect("facets");
    };
    report.add("200,000 messages: unread counts", millis(counts).await, "ms", Target::AtMost(50.0));

    let glance =
        async || assert_eq!(home.call(GetGlance {}).await.expect("a glance").unread, 200_000);
    let today = async || assert_eq!(home.call(GetToday {}).await.expect("today").connectors, 1000);
    for (case, time) in [("glance", millis(glance).await), ("Today", millis(today).await)] {
        report.add(
            &format!("1,000 connectors, 200,000 messages: {case}"),
            time,
            "ms",
            Target::AtMost(20.0),
        );
    }
    let article = open_article(&home, &site, &mut prose).await;
    report.add("Opening an article of 1 MiB", article, "ms", Target::AtMost(100.0));
}

async fn open_article(home: &Home, site: &FeedSite, prose: &mut Prose) -> f64 {
    let mut html = String::new();
    while html.len() < 1 << 20 {
        let [heading, start, link, end, item] =
            [30, 300, 20, 200, 60].map(|bytes| prose.text(bytes));
        html += &format!(
            "<h2>{heading}</h2><p>{start} <a href='/more'>{link}</a> <em>{end}</em></p><ul><li>{item}</li></ul>"
        );
    }
    site.publish_html("Long", &html);
    home.run(&["add", "feed", "long", &format!("url={}", site.feed_url())]).await.ok();
    home.run(&["sync", "long"]).await.ok();
    let id = home.call(GetOverview {}).await.expect("an overview").newest_message;
    let open = async || {
        let opened = home.call(OpenMessage { id }).await.expect("the article");
        assert!(opened.html.is_some_and(|html| html.len() > 1 << 20));
    };
    millis(open).await
}

async fn millis(ask: impl AsyncFn()) -> f64 {
    let mut times = Vec::new();
    for _ in 0..9 {
        let began = Instant::now();
        ask().await;
        times.push(began.elapsed().as_secs_f64() * 1000.0);
    }
    median(times)
}
