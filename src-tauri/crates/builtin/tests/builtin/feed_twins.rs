//! One story under two ids arrives once, and two stories are never taken for one.

use perch_standins::{FeedSite, Response};
use serde_json::json;

use crate::feed_formats::rss;
use crate::test_connector::TestConnector;

fn story(guid: &str, title: &str, path: &str, date: &str) -> String {
    format!(
        "<item><guid isPermaLink='false'>{guid}</guid><title>{title}</title>\
        <link>https://a.example{path}</link><description>Words.</description>\
        <pubDate>{date}</pubDate></item>"
    )
}

fn gale(guid: &str, date: &str) -> String {
    story(guid, "Gale", "/gale", &format!("2024-03-{date}:00Z"))
}

/// How many new entries each of these listings brings, one after the other.
async fn arrivals(listings: &[&[String]]) -> Vec<usize> {
    let site = FeedSite::start().await;
    let list = |items: &[String]| site.put("/a", Response::ok("text/xml", rss(&items.concat())));
    let mut connector = TestConnector::synced("feed", json!({"url": list(&[])})).await;
    let mut counts = Vec::new();
    for items in listings {
        list(items);
        counts.push(connector.sync().await.len());
    }
    counts
}

#[tokio::test]
async fn a_story_that_is_listed_twice_arrives_once() {
    for twins in [
        [gale("1", "05T10:00"), gale("2", "05T10:00")],
        [gale("gale#0", "05T10:00"), gale("gale#4", "05T12:30")],
    ] {
        assert_eq!(arrivals(&[&twins, &twins[1..], &twins[..1]]).await, [1, 0, 0]);
        assert_eq!(arrivals(&[&twins[1..], &twins, &twins]).await, [1, 0, 0]);
    }
}

#[tokio::test]
async fn a_story_that_replaces_itself_arrives_once_and_again_on_another_day() {
    let [first, second, third, later] =
        [("1", "05T10:00"), ("2", "05T10:20"), ("3", "05T14:00"), ("4", "06T10:00")]
            .map(|(guid, date)| [gale(guid, date)]);
    assert_eq!(arrivals(&[&first, &second, &third, &later]).await, [1, 0, 0, 1]);
}

#[tokio::test]
async fn a_log_that_repeats_its_words_loses_no_entry() {
    let hourly = [1, 2, 3, 4].map(|hour| gale(&hour.to_string(), &format!("05T0{hour}:00")));
    assert_eq!(arrivals(&[&hourly[..1], &hourly[..2], &hourly[1..3]]).await, [1, 1, 1]);

    let at = |hour: u32, title, path| {
        story(&hour.to_string(), title, path, &format!("2024-03-05T0{hour}:00:00Z"))
    };
    let door = [at(1, "Open", "/log"), at(2, "Shut", "/log"), at(3, "Open", "/log")];
    assert_eq!(arrivals(&[&door[..2], &door[1..]]).await, [2, 1]);
    assert_eq!(arrivals(&[&[at(1, "Down", "/")], &[at(2, "Down", "/")]]).await, [1, 1]);
    assert_eq!(arrivals(&[&[at(1, "Cook", "/oslo"), at(1, "Cook", "/rome")]]).await, [2]);
}

#[tokio::test]
async fn entries_without_a_date_or_with_one_that_moves_arrive_once() {
    let undated = ["<item><title>1</title><link>https://a.example/1</link></item>".to_owned()];
    assert_eq!(arrivals(&[&undated, &undated]).await, [1, 0]);
    let moving = ["05T10:00", "05T10:01", "09T10:00"].map(|date| [gale("", date)]);
    assert_eq!(arrivals(&[&moving[0], &moving[1], &moving[2]]).await, [1, 0, 0]);
}

#[tokio::test]
async fn an_entry_that_the_first_release_misread_is_not_new_when_it_is_read_right() {
    let bare = |title| [format!("<item><title><![CDATA[{title}]]></title></item>")];
    assert_eq!(arrivals(&[&bare("What"), &bare("What <style> hides")]).await, [1, 0]);
    let shared = |date| ["A", "B"].map(|title| story("same", title, "/", date));
    assert_eq!(arrivals(&[&shared(""), &shared("5 Mar 2024 10:00 CET")]).await, [2, 0]);

    let both = [bare("What <style> hides"), bare("What <script> runs")].concat();
    assert_eq!(arrivals(&[&both[..1], &both]).await, [1, 1]);
}

#[tokio::test]
async fn a_story_that_keeps_replacing_itself_arrives_again_on_the_next_day() {
    let [first, second, next_day] = [("1", "05T10:00"), ("2", "05T20:00"), ("3", "06T06:00")]
        .map(|(guid, date)| [gale(guid, date)]);
    assert_eq!(arrivals(&[&first, &second, &second, &next_day]).await, [1, 0, 0, 1]);
}

#[tokio::test]
async fn the_same_words_and_path_on_two_sites_are_two_stories() {
    let elsewhere = gale("2", "05T10:00").replace("a.example", "b.example");
    assert_eq!(arrivals(&[&[gale("1", "05T10:00"), elsewhere]]).await, [2]);
}
