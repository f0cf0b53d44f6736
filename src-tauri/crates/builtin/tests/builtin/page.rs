//! What counts as a change to a page, and how it is shown.

use chrono::TimeDelta;
use perch_standins::{Fault, Response, WebPage};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, assert_event, blamed, open};

const NOTHING: [&str; 0] = [];

fn shop(price: u32, extra: &str) -> String {
    format!(
        "<nav><a class=home>Home</a></nav><main><h1>Kettle</h1><p>Steel</p><p>1.5 litres</p>\
        <div id=price>Now <b>{price}</b> euros</div></main><footer>{extra}</footer>"
    )
}

async fn watching(body: &str, mut settings: Value) -> (WebPage, TestConnector) {
    let page = WebPage::start(body).await;
    settings["url"] = page.url().into();
    let mut connector = TestConnector::new("page", settings);
    assert_eq!(connector.sync().await.len(), 0);
    (page, connector)
}

#[tokio::test]
async fn a_change_shows_what_came_and_went_and_so_does_its_undoing() {
    let (page, mut connector) = watching(&shop(59, ""), json!({})).await;
    page.set(&shop(49, "Free &lt;b&gt;delivery"));
    let item = connector.sync().await.remove(0);
    assert_event(&item, "page.text_updated", json!({"removed": ["Now 59 euros"]}));
    assert_eq!(item.message.title.as_deref(), Some("Kettle has changed"));
    assert_eq!(item.message.content, "− Now 59 euros\n+ Now 49 euros\n+ Free <b>delivery");
    assert!(item.message.rich.unwrap().text.contains("<ins>Free &lt;b&gt;delivery</ins>"));
    page.set(&shop(59, "Free &lt;b&gt;delivery"));
    let html = connector.sync().await.remove(0).message.rich.unwrap().text;
    assert_eq!(html, "<p>1.5 litres<br>Now <del>49</del> <ins>59</ins> euros</p>");
    assert_eq!(connector.news().await, NOTHING);
}

#[tokio::test]
async fn clocks_and_reordered_markup_make_no_change() {
    for (before, after) in [
        ("Updated 10:00", "Updated 10:05"),
        ("Mon, 4 March 2024 23:59:58", "Tue, 5 March 2024 00:00:03"),
        ("Built 2024-03-04T23:59:58Z", "Built 2024-03-05T00:00:03Z"),
        ("9:41 AM", "1:02 PM"),
        ("Sold just now", "Sold 3 minutes ago"),
        ("Page generated in 0.031 seconds", "Page generated in 0.2 seconds"),
        ("<p>Red</p><p>Blue</p>", "<div class=x>Blue</div>\n<p> R<!-- -->ed</p>"),
        (
            "<script>a(1)</script><noscript>A</noscript>",
            "<script>a(2)</script><noscript>B</noscript>",
        ),
    ] {
        let (page, mut connector) = watching(&shop(59, before), json!({})).await;
        page.set(&shop(59, after));
        assert_eq!(connector.news().await, NOTHING, "{after}");
        page.set(&shop(49, after));
        assert_eq!(connector.sync().await[0].message.content, "− Now 59 euros\n+ Now 49 euros");
    }
}

#[tokio::test]
async fn a_running_clock_in_any_zone_is_no_change_and_an_edited_time_is_one() {
    let tokyo = |later: TimeDelta| {
        (chrono::Utc::now() + TimeDelta::hours(9) + later)
            .format("Tokyo %-d %B %Y, %H:%M")
            .to_string()
    };
    let (page, mut connector) = watching(&tokyo(TimeDelta::zero()), json!({})).await;
    connector.pass(TimeDelta::minutes(1234));
    page.set(&tokyo(TimeDelta::minutes(1234)));
    assert_eq!(connector.news().await, NOTHING);

    for (before, after) in [
        ("Opens at 9:00", "Opens at 10:00"),
        ("9:00", "10:00"),
        ("Updated: the concert is on 5 March 2041", "Updated: the concert is on 6 March 2041"),
        ("Launch 2041-03-05 10:00:00", "Launch 2041-03-05 14:00:00"),
        ("Due on 5 March 2041", "Due on 6 March 2041"),
        ("Updated 10:00, 3 left", "Updated 10:05, 2 left"),
    ] {
        let (page, mut connector) = watching(before, json!({})).await;
        page.set(after);
        assert_eq!(connector.news().await.len(), 1, "{after}");
    }
}

#[tokio::test]
async fn an_error_page_or_a_selector_that_misses_is_a_failure_and_leaves_the_baseline() {
    for selector in ["", "#price", "h1"] {
        let (page, mut connector) = watching(&shop(59, ""), json!({"selector": selector})).await;
        for notice in
            ["<h1>Down for maintenance</h1>", "<h1>Just a moment…</h1><p>Checking your browser", ""]
        {
            page.set(notice);
            connector.fail().await;
        }
        page.fail(Fault::Status(503));
        connector.fail().await;
        page.heal();
        page.set(&shop(59, ""));
        assert_eq!(connector.news().await, NOTHING);
    }
    let (page, mut connector) = watching(&shop(59, ""), json!({"selector": "#price"})).await;
    page.set(&shop(59, "").replace("id=price", "id=cost"));
    assert_eq!(connector.fail().await.field.as_deref(), Some("selector"));
    assert_eq!(blamed("page", &json!({"url": page.url(), "selector": "//div[1]"})), "selector");
}

#[tokio::test]
async fn a_selector_narrows_the_page_and_editing_it_is_no_change() {
    let (page, mut connector) = watching(&shop(59, "Ad"), json!({"selector": "#price"})).await;
    page.set(&shop(59, "Another ad"));
    assert_eq!(connector.news().await, NOTHING);
    connector.set("selector", "main");
    assert_eq!(connector.news().await, NOTHING);
    page.set(&shop(49, "Ad"));
    assert_eq!(connector.news().await.len(), 1);
}

#[tokio::test]
async fn each_part_that_can_be_clicked_selects_its_own_text() {
    let (page, connector) = watching(&shop(59, "Ad"), json!({})).await;
    let parts = open("page", &connector.settings).unwrap().sample(&connector.cx).await.unwrap();
    assert_eq!(parts["#price"], "Now 59 euros");
    assert_eq!(parts["main > p:nth-of-type(2)"], "1.5 litres");
    for (selector, text) in parts.as_object().unwrap() {
        let mut trial =
            TestConnector::new("page", json!({"url": page.url(), "selector": selector}));
        trial.sync().await;
        assert_eq!(trial.cursor.unwrap()["baseline"].as_str().unwrap().replace('\n', " "), *text);
    }
}

#[tokio::test]
async fn a_false_alarm_offers_patterns_that_end_it_and_hide_nothing_else() {
    let lookers = |count, price| shop(price, &format!("{count} people are looking at this"));
    let (page, mut connector) = watching(&lookers(3, 59), json!({})).await;
    page.set(&lookers(12, 59));
    let remedy = connector.sync().await.remove(0).message.metadata.unwrap()["remedy"].clone();
    assert_eq!(remedy["add"], json!(["* people are looking at this"]));
    connector.set("ignore", remedy["add"].clone());
    page.set(&lookers(7, 59));
    assert_eq!(connector.news().await, NOTHING);
    page.set(&lookers(8, 49));
    assert_eq!(connector.sync().await[0].message.content, "− Now 59 euros\n+ Now 49 euros");
}

#[tokio::test]
async fn words_that_appear_or_go_are_told_once_each_time() {
    for (when, quiet, loud, title) in [
        ("appear", "Soon", "In  STOCK", "Kettle now says \"in stock\""),
        ("disappear", "In stock", "Gone", "Kettle no longer says \"in stock\""),
    ] {
        let (page, mut connector) =
            watching(&shop(59, quiet), json!({"when": when, "words": "in stock"})).await;
        for _ in 0..2 {
            page.set(&shop(49, quiet));
            assert_eq!(connector.news().await, NOTHING);
            page.set(&shop(49, loud));
            assert_eq!(connector.news().await, [title]);
            page.set(&shop(39, loud));
            assert_eq!(connector.news().await, NOTHING);
        }
    }
    assert_eq!(blamed("page", &json!({"url": "example.org", "when": "appear"})), "words");
}

#[tokio::test]
async fn what_cannot_be_watched_says_why() {
    let page = WebPage::start("").await;
    for (reply, why) in [
        (Response::html("<div id=app></div><script src=a.js></script>"), "needs a browser"),
        (
            Response::html("<noscript>Turn it on</noscript>Loading…<script></script>"),
            "needs a browser",
        ),
        (Response::ok("application/pdf", "%PDF-1.7"), "not text"),
        (Response::html("<div>".repeat(500_000)), "nested deeper"),
    ] {
        page.fail(Fault::Reply(reply));
        let message = TestConnector::new("page", json!({"url": page.url()})).fail().await.message;
        assert!(message.contains(why), "{message}");
    }
}

#[tokio::test]
async fn a_short_page_may_gain_a_form_or_the_awaited_words_of_an_error() {
    let (page, mut connector) = watching("Coming soon", json!({})).await;
    page.set("<form>Tickets are on sale <button>Buy</button></form>");
    assert_eq!(connector.news().await.len(), 1);
    page.set("Down for maintenance");
    connector.fail().await;

    let settings = json!({"when": "appear", "words": "Maintenance"});
    let (page, mut connector) = watching("All is well", settings).await;
    page.set("Down for maintenance");
    assert_eq!(connector.news().await.len(), 1);
}

#[tokio::test]
async fn a_page_that_speaks_of_maintenance_is_still_told_from_an_error_page() {
    let (page, mut connector) = watching("Bicycle maintenance from 20 euros", json!({})).await;
    page.set("Bad gateway");
    connector.fail().await;
}

#[tokio::test]
async fn a_page_may_lose_its_closing_tag_and_have_thousands_of_shapes() {
    let (page, mut connector) = watching(&shop(59, "Imprint"), json!({})).await;
    let chart = format!("<svg>{}</svg>", "<circle r=1 />".repeat(3000));
    page.fail(Fault::Reply(Response::html(chart + &shop(49, "Imprint"))));
    assert_eq!(connector.sync().await[0].message.content, "− Now 59 euros\n+ Now 49 euros");
}
