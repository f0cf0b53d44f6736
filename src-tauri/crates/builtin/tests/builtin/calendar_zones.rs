//! Which rules of a time zone count: the file's own, or the system's.

use chrono::{TimeDelta, Utc};
use perch_connector::Time;
use perch_standins::CalendarSite;
use serde_json::json;

use crate::calendar_dates::{file, starts};
use crate::test_connector::TestConnector;

fn definition(name: &str, periods: &[(&str, &str, &str, &str)]) -> String {
    let period = |(kind, start, from, to): &(&str, &str, &str, &str)| {
        format!("BEGIN:{kind}\nDTSTART:{start}\nTZOFFSETFROM:{from}\nTZOFFSETTO:{to}\nEND:{kind}\n")
    };
    let periods: String = periods.iter().map(period).collect();
    format!("BEGIN:VTIMEZONE\nTZID:{name}\n{periods}END:VTIMEZONE\n")
}

async fn following(today: &str, head: &str, event: &str) -> TestConnector {
    let site = CalendarSite::start().await;
    site.serve_file(file(head, &[event]));
    let mut connector = TestConnector::new("calendar", json!({"url": site.calendar_url()}));
    connector.pass(format!("{today}T00:00:00Z").parse::<Time>().unwrap() - Utc::now());
    connector.cx.added = connector.cx.now();
    connector.cx.since = connector.cx.added;
    connector.sync().await;
    assert_eq!(connector.warning, None);
    connector
}

async fn next_start(today: &str, head: &str, event: &str) -> String {
    following(today, head, event).await.agenda[0].span.start.format("%m-%dT%H:%M").to_string()
}

#[tokio::test]
async fn a_coming_date_follows_the_files_own_definition() {
    let summer = ("DAYLIGHT", "20260308T020000", "-0700", "-0600");
    for (zone, periods, expected) in [
        ("America/Vancouver", &[("STANDARD", "19700101T000000", "-0700", "-0700")][..], "17:00"),
        ("America/Edmonton", &[summer, ("STANDARD", "20261101T020000", "-0600", "-0600")], "16:00"),
        ("America/Winnipeg", &[("DAYLIGHT", "20260308T020000", "-0600", "-0500")], "15:00"),
        ("Africa/Casablanca", &[("STANDARD", "20260920T020000", "+0100", "+0000")], "10:00"),
        // No system knows of this one.
        ("Europe/Oslo", &[("STANDARD", "20261201T000000", "+0100", "+0330")], "06:30"),
    ] {
        let event = format!("DTSTART;TZID={zone}:20261228T100000");
        let start = next_start("2026-12-20", &definition(zone, periods), &event).await;
        assert_eq!(start, format!("12-28T{expected}"), "{zone}");
    }
}

#[tokio::test]
async fn a_meeting_does_not_move_and_come_again_once_it_has_begun() {
    let head = definition("Europe/Oslo", &[("STANDARD", "19700101T000000", "+0300", "+0300")]);
    let event = "SUMMARY:Call\nDTSTART;TZID=Europe/Oslo:20300110T100000";
    let mut connector = following("2030-01-10", &head, event).await;
    connector.pass(TimeDelta::minutes(6 * 60 + 55));
    assert_eq!(connector.news().await, ["Call"]);
    connector.cx.forced = true;
    for _ in 0..4 {
        connector.pass(TimeDelta::hours(1));
        assert_eq!((connector.sync().await.len(), connector.agenda.len()), (0, 0));
    }
}

#[tokio::test]
async fn the_system_knows_the_past_and_what_a_definition_leaves_out() {
    let today = definition("Europe/Oslo", &[("STANDARD", "19700101T000000", "+0300", "+0300")]);
    let past = "DTSTART;TZID=Europe/Oslo:20300701T100000";
    assert_eq!(starts(&today, &[past]).await, ["07-01T08:00"]);

    let series = "DTSTART;TZID=Europe/Oslo:20291105T100000\nRRULE:FREQ=MONTHLY";
    let last_year = [
        ("DAYLIGHT", "20290325T020000", "+0100", "+0200"),
        ("STANDARD", "20291028T030000", "+0200", "+0100"),
    ];
    let winter_only = [("STANDARD", "19701025T030000", "+0200", "+0100")];
    for periods in [&last_year[..], &winter_only, &[]] {
        let start = next_start("2030-07-01", &definition("Europe/Oslo", periods), series).await;
        assert_eq!(start, "07-05T08:00", "{periods:?}");
    }
}

/// The system's data is found once in a process, so this test runs itself again in another.
#[tokio::test]
async fn the_systems_zone_data_wins_over_the_bundled_table() {
    const MARK: &str = "PERCH_TEST_ZONE_DATA";
    if std::env::var_os(MARK).is_some() {
        for (zone, expected) in [
            ("Europe/Berlin", "07-01T05:00"),
            ("W. Europe Standard Time", "07-01T05:00"),
            ("Asia/Tokyo", "07-01T01:00"),
        ] {
            let event = format!("DTSTART;TZID={zone}:20300701T100000");
            assert_eq!(starts("", &[&event]).await, [expected], "{zone}");
        }
        return;
    }
    // A TZif file with no changes, five hours ahead of UTC.
    let counts = [0_u32, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    let data = [b"TZif", &[0; 16][..], &counts, &18_000_u32.to_be_bytes(), b"\0\0+05\0"].concat();
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("Europe")).unwrap();
    std::fs::write(folder.path().join("Europe/Berlin"), data).unwrap();
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .arg("the_systems_zone_data_wins_over_the_bundled_table")
        .env(MARK, "1")
        .env("TZDIR", folder.path())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("1 passed"), "{report}");
}

#[tokio::test]
async fn a_zones_name_may_hold_an_unquoted_colon() {
    let custom = definition(
        "tzone://Microsoft/Custom",
        &[("STANDARD", "16010101T000000", "+0300", "+0300")],
    );
    for (zone, expected) in [
        ("tzone://Microsoft/Utc", "10:00"),
        ("\"tzone://Microsoft/Utc\"", "10:00"),
        ("tzone://Microsoft/Custom;VALUE=DATE-TIME", "07:00"),
        ("GMT+05:30", "04:30"),
    ] {
        let event = format!(
            "DTSTART;TZID={zone}:20300701T100000\nRRULE:FREQ=DAILY;COUNT=2\nEXDATE;TZID={zone}:20300702T100000"
        );
        assert_eq!(starts(&custom, &[&event]).await, [format!("07-01T{expected}")], "{zone}");
    }
}

#[tokio::test]
async fn outlooks_numbered_copy_of_a_zone_is_that_zone() {
    let event = "DTSTART;TZID=GMT Standard Time 1:20300701T100000";
    assert_eq!(starts("", &[event]).await, ["07-01T09:00"]);
}

#[tokio::test]
async fn an_odd_definition_does_not_move_an_event() {
    let tokyo = "BEGIN:VTIMEZONE\nTZID:Asia/Tokyo\nBEGIN:STANDARD\nDTSTART:20000101T000000\n\
        RRULE:FREQ=YEARLY;BYMONTH=1\nTZOFFSETFROM:+0900\nTZOFFSETTO:+0900\nEND:STANDARD\nEND:VTIMEZONE\n";
    let event = "DTSTART;TZID=Asia/Tokyo:20300701T190000";
    assert_eq!(next_start("2030-06-20", tokyo, event).await, "07-01T10:00");
    let berlin = definition("Europe/Berlin", &[("STANDARD", "18930401T000000", "+5328", "+0100")]);
    let event = "DTSTART;TZID=Europe/Berlin:20300701T120000";
    assert_eq!(next_start("2030-06-20", &berlin, event).await, "07-01T10:00");
}
