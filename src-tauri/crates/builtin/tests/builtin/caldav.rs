//! `caldav` against faults that no real server gives on request, and `calendar`'s login.

use chrono::{TimeDelta, Utc};
use perch_connector::FailureKind;
use perch_standins::{CalDav, CalendarSite, Fault, Response, Server, WebPage};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, blamed};

pub fn settings(server: &CalDav) -> Value {
    json!({"url": server.url(), "user": CalDav::USER, "password": CalDav::PASSWORD})
}

pub fn event(title: &str, minutes_ahead: i64) -> String {
    CalendarSite::event(title, Utc::now() + TimeDelta::minutes(minutes_ahead), TimeDelta::hours(1))
}

async fn following() -> (CalDav, TestConnector) {
    let server = CalDav::start().await;
    let connector = TestConnector::synced("caldav", settings(&server)).await;
    (server, connector)
}

#[tokio::test]
async fn an_unchanged_account_costs_one_request_until_the_window_has_moved_on() {
    let (server, mut connector) = following().await;
    let asked = server.request_count();
    connector.restart();
    connector.sync().await;
    assert_eq!(server.request_count(), asked + 1);
    connector.pass(TimeDelta::hours(7));
    connector.sync().await;
    assert_eq!(server.requests().pop().unwrap().method, "REPORT");
}

#[tokio::test]
async fn an_account_that_moves_is_found_again_and_repeats_nothing() {
    let (server, mut connector) = following().await;
    server.add("Work", &event("Before", 5));
    assert_eq!(connector.news().await, ["Before"]);
    server.move_home("/dav/elsewhere/");
    server.add("Work", &event("After", 5));
    assert_eq!(connector.news().await, ["After"]);
}

#[tokio::test]
async fn the_password_follows_no_pointer_to_another_server() {
    let other = Server::start(|_| Response::status(404)).await;
    let (server, mut connector) = following().await;
    let target = format!("{}/dav/ada/", other.url());
    server.move_home(&target);
    let by_home = connector.fail().await;
    server.fail(Fault::Reply(Response::redirect(301, &target)));
    for failure in [by_home, connector.fail().await] {
        assert!(failure.message.contains(&target), "{failure}");
        assert_eq!(failure.field.as_deref(), Some("url"));
    }
    assert_eq!(other.request_count(), 0);
}

#[tokio::test]
async fn a_calendar_that_is_refused_is_named_and_holds_back_no_other() {
    let (server, mut connector) = following().await;
    server.add("Work", &event("Review", 5));
    server.add("Shared", &event("Lunch", 5));
    server.fail_only(Fault::Status(403), |request| request.path().ends_with("/work/"));
    assert_eq!(connector.news().await, ["Lunch"]);
    assert!(connector.warning.clone().unwrap().message.starts_with("\"Work\" gets no reminders"));
    server.heal();
    assert_eq!(connector.news().await, ["Review"]);
    assert_eq!(connector.warning, None);
}

#[tokio::test]
async fn a_declined_invitation_gets_no_reminder_and_one_in_two_calendars_gets_one() {
    let (server, mut connector) = following().await;
    let invitation = |title, answer| {
        format!("{}\nATTENDEE;PARTSTAT={answer}:mailto:{}", event(title, 60), CalDav::EMAIL)
    };
    let accepted = invitation("Accepted", "ACCEPTED");
    server.add("Work", &invitation("Declined", "DECLINED"));
    server.add("Work", &accepted);
    server.add("Shared", &accepted);
    connector.sync().await;
    let titles: Vec<_> = connector.agenda.iter().map(|one| one.message.title.as_deref()).collect();
    assert_eq!(titles, [Some("Accepted")]);
    assert_eq!(connector.sample().await, json!({"Work": "Work", "Shared": "Shared"}));
}

#[tokio::test]
async fn each_event_follows_its_own_definition_of_a_zone() {
    let (server, mut connector) = following().await;
    let day = (Utc::now() + TimeDelta::days(3)).format("%Y%m%d");
    for offset in ["+0100", "+0300"] {
        server.add_file("Work", &format!(
            "BEGIN:VCALENDAR\nBEGIN:VTIMEZONE\nTZID:Custom\nBEGIN:STANDARD\nDTSTART:19700101T000000\n\
            TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\nEND:VTIMEZONE\nBEGIN:VEVENT\n\
            UID:{offset}\nDTSTART;TZID=Custom:{day}T120000\nEND:VEVENT\nEND:VCALENDAR"
        ));
    }
    connector.sync().await;
    let hours = connector.agenda.iter().map(|one| one.span.start.format("%H").to_string());
    assert_eq!(hours.collect::<Vec<_>>(), ["09", "11"]);
}

#[tokio::test]
async fn a_mail_address_logs_in_by_its_first_part_if_it_must() {
    let server = CalDav::start().await;
    let mut connector = TestConnector::new("caldav", settings(&server));
    connector.set("user", "ada@example.org");
    connector.sync().await;
    server.add("Work", &event("Review", 5));
    assert_eq!(connector.news().await, ["Review"]);
    assert_eq!(server.requests().iter().filter(|one| one.answered == Some(401)).count(), 1);
}

#[tokio::test]
async fn a_wrong_address_or_half_a_login_names_its_field() {
    let shop = WebPage::start("<h1>Kettles</h1>").await;
    let failure = TestConnector::new("caldav", json!({"url": shop.url()})).fail().await;
    assert!(failure.message.starts_with("Perch found no CalDAV server"), "{failure}");
    assert_eq!(failure.field.as_deref(), Some("url"));
    for plugin in ["caldav", "calendar"] {
        assert_eq!(blamed(plugin, &json!({"url": shop.url(), "password": "alone"})), "user");
    }
    assert_eq!(blamed("caldav", &json!({"url": "https://ada:word@dav.test/"})), "url");
}

#[tokio::test]
async fn a_calendars_password_stays_behind_when_its_address_leads_elsewhere() {
    let other = Server::start(|_| Response::status(401).with("www-authenticate", "Basic")).await;
    let target = other.url();
    let server = Server::start(move |_| Response::redirect(302, &target)).await;
    let settings = json!({"url": server.url(), "user": "ada", "password": "a-passw0rd"});
    let failure = TestConnector::new("calendar", settings).fail().await;
    assert_eq!((failure.kind, failure.field.as_deref()), (FailureKind::Auth, Some("url")));
    assert_eq!(other.requests()[0].header("authorization"), None);
}

#[tokio::test]
async fn one_calendars_server_error_changes_nothing_until_the_third_in_a_row() {
    let (server, mut connector) = following().await;
    server.add("Work", &event("Review", 60));
    connector.sync().await;
    server.add("Shared", &event("Lunch", 90));
    server.fail_only(Fault::Status(500), |request| request.path().ends_with("/work/"));
    for (title, warns) in [("Review", false), ("Review", false), ("Lunch", true)] {
        connector.sync().await;
        assert_eq!(connector.agenda[0].message.title.as_deref(), Some(title));
        assert_eq!(connector.warning.is_some(), warns);
    }
}
