//! When events take place.

use chrono::{Datelike, Local, TimeZone, Utc};
use perch_connector::Item;
use perch_standins::CalendarSite;
use serde_json::json;

use crate::test_connector::TestConnector;

/// A first sync of `file` on 1 January 2031 that fetches all of 2030.
pub async fn year_of(file: impl Into<Vec<u8>>) -> (Vec<Item>, Option<String>) {
    let site = CalendarSite::start().await;
    site.serve_file(file);
    let mut connector = TestConnector::new("calendar", json!({"url": site.calendar_url()}));
    connector.pass(Utc.with_ymd_and_hms(2031, 1, 1, 0, 0, 0).unwrap() - Utc::now());
    connector.cx.added = connector.cx.now();
    connector.cx.since = connector.cx.added.with_year(2030).unwrap();
    (connector.sync().await, connector.warning.map(|warning| warning.message))
}

pub fn file(head: &str, events: &[&str]) -> String {
    let events: String =
        events.iter().map(|event| format!("BEGIN:VEVENT\n{event}\nEND:VEVENT\n")).collect();
    format!("BEGIN:VCALENDAR\n{head}{events}END:VCALENDAR\n").replace('\n', "\r\n")
}

pub fn start_of(item: &Item) -> &str {
    item.message.metadata.as_ref().unwrap()["start"].as_str().unwrap()
}

/// The starts, without their year and seconds.
pub async fn starts(head: &str, events: &[&str]) -> Vec<String> {
    let (items, warning) = year_of(file(head, events)).await;
    assert_eq!(warning, None);
    assert!(items.iter().all(|item| item.backlog));
    items.iter().map(|item| start_of(item)[5..].trim_end_matches(":00Z").to_owned()).collect()
}

#[tokio::test]
async fn a_series_loses_what_is_excluded_moved_or_cancelled_and_gains_extra_dates() {
    let found = starts(
        "",
        &[
            "UID:a\nRECURRENCE-ID:20300114T090000Z\nDTSTART:20300115T120000Z",
            "UID:a\nDTSTART;TZID=Europe/Berlin:20300107T100000\nRRULE:FREQ=WEEKLY;UNTIL=20300211T090000Z;\n\
         EXDATE;TZID=Europe/London:20300121T090000\nEXDATE;VALUE=DATE:20300128\nRDATE;VALUE=PERIOD:20300301T080000Z/PT1H",
            "UID:a\nRECURRENCE-ID;TZID=Europe/Berlin:20300204T100000\nDTSTART:20300204T090000Z\nSTATUS:CANCELLED",
            "UID:b\nDTSTART:20300601T090000Z\nSTATUS:cancelled",
            "UID:c\nSEQUENCE:2\nDTSTART:20300702T090000Z",
            "UID:c\nSEQUENCE:1\nDTSTART:20300701T090000Z",
        ],
    );
    assert_eq!(
        found.await,
        ["01-07T09:00", "01-15T12:00", "02-11T09:00", "03-01T08:00", "07-02T09:00"]
    );
}

#[tokio::test]
async fn a_change_to_this_and_all_that_follow_moves_the_rest() {
    let found = starts(
        "",
        &[
            "UID:a\nDTSTART:20300107T100000Z\nRRULE:FREQ=DAILY;COUNT=4",
            "UID:a\nRECURRENCE-ID;RANGE=THISANDFUTURE:20300109T100000Z\nDTSTART:20300109T150000Z",
        ],
    );
    assert_eq!(found.await, ["01-07T10:00", "01-08T10:00", "01-09T15:00", "01-10T15:00"]);
}

#[tokio::test]
async fn an_old_series_keeps_its_rhythm() {
    let event = "DTSTART:19900102T100000Z\nRRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TU;UNTIL=20300131";
    assert_eq!(
        starts("", &[event]).await,
        ["01-07T10:00", "01-08T10:00", "01-21T10:00", "01-22T10:00"]
    );
}

#[tokio::test]
async fn all_day_events_are_dates_however_their_exceptions_are_written() {
    let found = starts(
        "",
        &[
            "UID:a\nDTSTART;VALUE=DATE:20300304\nRRULE:FREQ=DAILY;UNTIL=20300306T230000Z\nEXDATE:20300304T230000Z",
            "UID:b\nDTSTART;VALUE=DATE:19600704\nRRULE:FREQ=YEARLY",
        ],
    );
    assert_eq!(found.await, ["03-04", "03-06", "03-07", "07-04"]);
}

#[tokio::test]
async fn zones_come_from_their_name_their_definition_or_windows() {
    let defined = |name: &str| {
        format!(
            "BEGIN:VTIMEZONE\nTZID:{name}\nBEGIN:STANDARD\nDTSTART:16010101T030000\nTZOFFSETFROM:+0200\nTZOFFSETTO:+0100\n\
         RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10\nEND:STANDARD\nBEGIN:DAYLIGHT\nDTSTART:16010101T020000\n\
         TZOFFSETFROM:+0100\nTZOFFSETTO:+0200\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3\nEND:DAYLIGHT\nEND:VTIMEZONE\n"
        )
    };
    for (head, zone) in [
        (String::new(), ";TZID=europe/berlin"),
        (String::new(), ";TZID=W. Europe Standard Time"),
        (String::new(), ";TZID=/mozilla.org/20050126_1/Europe/Berlin"),
        (defined("Ours"), ";TZID=\"Ours\""),
        (defined("(UTC+01:00) Here\\, there"), ";TZID=(UTC+01:00) Here, there"),
        ("X-WR-TIMEZONE:Europe/Berlin\n".to_owned(), ""),
    ] {
        // In winter, in the hour that is skipped, in summer, and in the hour that comes twice.
        let event = format!(
            "DTSTART{zone}:20300101T120000\nRDATE:20300331T023000,20300701T120000,20301027T023000"
        );
        assert_eq!(
            starts(&head, &[&event]).await,
            ["01-01T11:00", "03-31T01:30", "07-01T10:00", "10-27T00:30"],
            "{zone}"
        );
    }
}

#[tokio::test]
async fn a_time_without_a_zone_is_this_computers() {
    let here = Local.with_ymd_and_hms(2030, 7, 1, 12, 0, 0).unwrap().to_utc();
    assert_eq!(
        starts("", &["DTSTART:20300701T120000"]).await,
        [here.format("%m-%dT%H:%M").to_string()]
    );
}

#[tokio::test]
async fn a_hostile_or_broken_event_is_named_and_costs_no_other() {
    let list = |end: u32| (0..end).map(|n| n.to_string()).collect::<Vec<_>>().join(",");
    let dense = format!(
        "FREQ=YEARLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR={};BYMINUTE={1};BYSECOND={1}",
        list(24),
        list(60)
    );
    let sound = "UID:b\nSUMMARY:Sound\nDTSTART:20300501T100000Z";
    let rules = [
        "FREQ=SECONDLY",
        "FREQ=MINUTELY;COUNT=4000000000",
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=OFTEN",
        "FREQ=WEEKLY;BYDAY=月",
        &dense,
    ];
    let odd = rules.iter().map(|rule| format!("DTSTART:20200101T000000Z\nRRULE:{rule}"));
    for lines in odd.chain(["DTSTART:soon".to_owned()]) {
        let (items, warning) =
            year_of(file("", &[&format!("UID:a\nSUMMARY:Odd\n{lines}"), sound])).await;
        assert_eq!(
            items.iter().map(start_of).collect::<Vec<_>>(),
            ["2030-05-01T10:00:00Z"],
            "{lines}"
        );
        assert!(warning.unwrap().starts_with("The dates of \"Odd\" cannot be read"), "{lines}");
    }
    let never = "UID:a\nDTSTART:00010101T000000Z\nDURATION:P4000000000W\nRRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30";
    assert_eq!(starts("", &[never, sound]).await, ["05-01T10:00"]);
    let (_, warning) = year_of(file("", &["DTSTART;TZID=Mars/Olympus:20300501T100000"])).await;
    assert!(warning.unwrap().starts_with("The time zone \"Mars/Olympus\" is unknown"));
}

#[tokio::test]
async fn a_file_is_read_however_it_was_saved() {
    let clean = file("", &["UID:a\nSUMMARY:Möwen\\, früh\nDTSTART:20300501T100000Z"]);
    let mut split = clean.clone().into_bytes();
    let middle = clean.find('ö').unwrap() + 1;
    split.splice(middle..middle, *b"\r\n ");
    let folded = clean.replace("fr", "f\r\n\tr");
    for saved in [
        split,
        clean.replace("0501T", "05\r\n 01T").replace("\r\n", "  \r\n").into(),
        format!("\u{feff}\n{}\n\n", folded.replace("\r\n", "\n")).into(),
        folded.replace("\r\n", "\r").into(),
        clean.replace("BEGIN:VEVENT", "begin:vevent ").replace("DTSTART", "DtStart").into(),
        clean.replace("20300501T100000Z", "2030-05-01T12:00:00+02:00").into(),
        clean.chars().map(|c| c as u8).collect(),
        format!("\u{feff}{folded}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let (items, _) = year_of(saved).await;
        assert_eq!(
            (items[0].message.title.as_deref(), start_of(&items[0])),
            (Some("Möwen, früh"), "2030-05-01T10:00:00Z")
        );
    }
}

#[tokio::test]
async fn an_old_problem_does_not_hide_a_later_one() {
    let broken = |title: &str| {
        format!("UID:{title}\nSUMMARY:{title}\nDTSTART:20300101T100000Z\nRRULE:FREQ=OFTEN")
    };
    let warning = year_of(file("", &[&broken("Ancient"), &broken("Standup")])).await.1.unwrap();
    assert!(warning.contains("Ancient") && warning.contains("Standup"), "{warning}");
}
