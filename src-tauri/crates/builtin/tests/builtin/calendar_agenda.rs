//! What a calendar's reminders hold, and how they follow its changes.

use chrono::{TimeDelta, Utc};
use perch_standins::{CalendarSite, Response, Server};
use serde_json::json;

use crate::test_connector::TestConnector;

const HOUR: TimeDelta = TimeDelta::hours(1);

async fn following() -> (CalendarSite, TestConnector) {
    let site = CalendarSite::start().await;
    let mut connector = TestConnector::new("calendar", json!({"url": site.calendar_url()}));
    connector.cx.secret_keys.push("url".into());
    connector.sync().await;
    (site, connector)
}

#[tokio::test]
async fn the_link_is_the_one_that_joins_the_meeting() {
    let (site, mut connector) = following().await;
    let wrapped =
        "https://eu.safelinks.protection.outlook.com/?url=https%3A%2F%2Fzoom.us%2Fj%2F3&data=x";
    for (lines, link) in [
        (
            "CONFERENCE:tel:+1555\nCONFERENCE;VALUE=URI:https://talk.test/a\nLOCATION:https://map.test/",
            Some("https://talk.test/a"),
        ),
        (
            "X-GOOGLE-CONFERENCE:https://meet.google.com/abc\nURL:https://page.test/",
            Some("https://meet.google.com/abc"),
        ),
        (
            "DESCRIPTION:Help<https://aka.ms/x>\\nJoin<https://teams.microsoft.com/l/meetup-join/1>",
            Some("https://teams.microsoft.com/l/meetup-join/1"),
        ),
        (
            "DESCRIPTION:<a href=\"https://acme.zoom.us/j/2?a=1&amp;pwd=x\">Join</a>",
            Some("https://acme.zoom.us/j/2?a=1&pwd=x"),
        ),
        (&format!("DESCRIPTION:Join ({wrapped})."), Some("https://zoom.us/j/3")),
        ("LOCATION:Room 4\\, https://talk.test/b", Some("https://talk.test/b")),
        ("DESCRIPTION:https://notzoom.us/j/1\nURL:https://page.test/", Some("https://page.test/")),
        ("CONFERENCE:file:///etc/hosts\nURL:javascript:alert(1)", None),
        (&format!("URL:{0}\nDESCRIPTION:From {0}", site.calendar_url()), None),
    ] {
        site.set(&[&format!("{}\n{lines}", CalendarSite::event("Call", Utc::now() + HOUR, HOUR))]);
        connector.sync().await;
        assert_eq!(connector.agenda[0].message.url.as_deref(), link, "{lines}");
        assert!(!format!("{:?}", connector.agenda).contains(CalendarSite::KEY));
    }
}

#[tokio::test]
async fn an_edit_or_a_new_uid_is_no_new_event_and_a_move_is() {
    let (site, mut connector) = following().await;
    let soon = Utc::now() + TimeDelta::minutes(5);
    let event = |uid: &str, title, start| {
        CalendarSite::event(title, start, HOUR).replace("UID:", &format!("UID:{uid}\nX-WAS:"))
    };
    site.set(&[&event("1", "Call", soon)]);
    assert_eq!(connector.news().await, ["Call"]);
    for (uid, title) in [("2", "Call"), ("3", "Call"), ("3", "Call (agenda added)")] {
        site.set(&[&event(uid, title, soon)]);
        assert_eq!(connector.sync().await.len(), 0, "{uid} {title}");
    }
    site.set(&[
        &event("3", "Moved", soon + TimeDelta::minutes(2)),
        &event("4", "Call", soon + HOUR),
    ]);
    assert_eq!(connector.news().await, ["Moved"]);
}

#[tokio::test]
async fn an_unchanged_file_costs_a_304_until_the_agenda_needs_renewing() {
    let (site, mut connector) = following().await;
    site.add(&CalendarSite::event("Far", Utc::now() + TimeDelta::days(40), HOUR));
    let mut answer = async |change: fn(&mut TestConnector)| {
        change(&mut connector);
        connector.sync().await;
        (site.requests().pop().unwrap().answered.unwrap(), connector.agenda.len())
    };
    assert_eq!(answer(|_| {}).await, (200, 0));
    assert_eq!(answer(|_| {}).await, (304, 0));
    assert_eq!(answer(|connector| connector.pass(TimeDelta::days(10))).await, (200, 1));
    assert_eq!(answer(|_| {}).await, (304, 1));
    assert_eq!(answer(|connector| connector.set("lead", 30)).await, (200, 1));
    assert_eq!(connector.agenda[0].span.start - connector.agenda[0].due, TimeDelta::minutes(30));
}

#[tokio::test]
async fn a_series_of_every_minute_is_cut_to_the_next_thousand() {
    let (site, mut connector) = following().await;
    site.add("UID:a\nDTSTART:19700101T000000Z\nRRULE:FREQ=MINUTELY");
    connector.sync().await;
    assert!((980..=1000).contains(&connector.agenda.len()), "{}", connector.agenda.len());
    assert!(connector.warning.unwrap().message.starts_with("More than 1000 events"));
}

#[tokio::test]
async fn a_link_that_a_mail_gateway_wrapped_still_joins() {
    let (site, mut connector) = following().await;
    let mimecast = "https://url.uk.m.mimecastprotect.com/s/AbCd?domain=acme.zoom.us";
    let mut wrong = Vec::new();
    for (wrapped, link) in [
        (
            "https://urldefense.com/v3/__https://zoom.us/j/5?pwd=a__;!!Xy!Zw$",
            "https://zoom.us/j/5?pwd=a",
        ),
        (
            "https://urldefense.us/v3/__https:/teams.microsoft.com/l/meetup-join/19*3a1?c=**Ab__;JSsr!!X$",
            "https://teams.microsoft.com/l/meetup-join/19%3a1?c=++b",
        ),
        (
            "https://urldefense.proofpoint.com/v2/url?u=https-3A__meet.google.com_x-2Dy-5Fz&d=D&e=",
            "https://meet.google.com/x-y_z",
        ),
        (
            "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Furldefense.com%2Fv3%2F__https%3A%2F%2Fzoom.us%2Fj%2F6__%3B!!X%24",
            "https://zoom.us/j/6",
        ),
        (
            "https://statics.teams.cdn.office.net/evergreen-assets/safelinks/1/atp-safelinks.html?url=https%3A%2F%2Fzoom.us%2Fj%2F7",
            "https://zoom.us/j/7",
        ),
        (
            "https://linkprotect.cudasvc.com/url?a=https%3a%2f%2fzoom.us%2fj%2f8&c=E",
            "https://zoom.us/j/8",
        ),
        ("https://secure-web.cisco.com/1aB/https%3A%2F%2Fzoom.us%2Fj%2F9", "https://zoom.us/j/9"),
        (
            "https://eu.protection.sophos.com/?d=zoom.us&u=aHR0cHM6Ly96b29tLnVzL2ovMQ==",
            "https://zoom.us/j/1",
        ),
        (mimecast, mimecast),
        ("https://acme.zoom.com.cn/j/2", "https://acme.zoom.com.cn/j/2"),
        ("https://teams.cloud.microsoft/meet/3?p=x", "https://teams.cloud.microsoft/meet/3?p=x"),
        ("https://teams.live.com/meet/4?p=x", "https://teams.live.com/meet/4?p=x"),
    ] {
        let help = "https://urldefense.com/v3/__https://zoom.us/download__;!!X$";
        let event = CalendarSite::event("Call", Utc::now() + HOUR, HOUR);
        site.set(&[&format!(
            "{event}\nLOCATION:Room 1\nDESCRIPTION:Get {help} and join <{wrapped}>"
        )]);
        connector.sync().await;
        let found = connector.agenda[0].message.url.clone();
        wrong.extend((found.as_deref() != Some(link)).then_some((wrapped, found)));
    }
    assert_eq!(wrong, []);
}

#[tokio::test]
async fn outlook_is_asked_in_a_browsers_form_that_still_names_perch() {
    let site = CalendarSite::start().await;
    site.add(&CalendarSite::event("Call", Utc::now() + HOUR, HOUR));
    let target = site.outlook_url();
    let short = Server::start(move |_| Response::redirect(302, &target)).await;
    for url in [site.outlook_url(), short.url()] {
        assert_eq!(TestConnector::synced("calendar", json!({"url": url})).await.agenda.len(), 1);
    }
    TestConnector::synced("calendar", json!({"url": site.calendar_url()})).await;
    let requests = site.requests();
    let agents: Vec<_> = requests.iter().map(|one| one.header("user-agent").unwrap()).collect();
    assert!(agents.iter().all(|agent| agent.contains("Perch/")), "{agents:?}");
    assert!(agents.last().unwrap().starts_with("Perch/"));
}
