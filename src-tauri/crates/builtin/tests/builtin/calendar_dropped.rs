//! Occurrences that are in the file and do not take place, and flaws that must cost no other.

use chrono::{TimeDelta, Utc};
use perch_standins::CalendarSite;
use serde_json::json;

use crate::calendar_dates::{file, start_of, starts, year_of};
use crate::test_connector::{TestConnector, titles};

const FREE: &str = "STATUS:CONFIRMED\nTRANSP:TRANSPARENT\nX-MICROSOFT-CDO-BUSYSTATUS:FREE";
const WEEKLY: &str = "UID:a\nDTSTART:20300107T100000Z\nRRULE:FREQ=WEEKLY;COUNT=3";

#[tokio::test]
async fn outlook_cancels_by_the_title_in_the_organizers_language() {
    let event = |title: &str, marks: &str| {
        format!("UID:{title}\nSUMMARY:{title}\nDTSTART:20300501T100000Z\n{marks}")
    };
    let gone = [
        "Canceled: A",
        "Cancelled: B",
        "Abgesagt: C",
        "Annulé\u{a0}: D",
        "已取消：E",
        "Declined: F",
    ];
    let mut events = gone.map(|title| event(title, FREE)).to_vec();
    events.push(event("Canceled: what now?", "X-MICROSOFT-CDO-BUSYSTATUS:BUSY"));
    events.push(event("Reminder: lunch", FREE));
    let (items, _) = year_of(file("", &events.iter().map(|one| &**one).collect::<Vec<_>>())).await;
    assert_eq!(titles(&items), ["Canceled: what now?", "Reminder: lunch"]);

    let one = format!(
        "UID:a\nRECURRENCE-ID:20300114T100000Z\nDTSTART:20300114T100000Z\nSUMMARY:Canceled: A\n{FREE}"
    );
    assert_eq!(starts("", &[WEEKLY, &one]).await, ["01-07T10:00", "01-21T10:00"]);
}

#[tokio::test]
async fn the_answer_to_one_occurrence_wins_over_the_answer_to_its_series() {
    let head = "X-WR-CALNAME:kim@example.org\n";
    let answered = |series: &str, one: &str| {
        let attendee = |answer| format!("ATTENDEE;PARTSTAT={answer}:MAILTO:Kim@Example.org");
        let moved = "UID:a\nRECURRENCE-ID:20300114T100000Z\nDTSTART:20300114T120000Z";
        [format!("{WEEKLY}\n{}", attendee(series)), format!("{moved}\n{}", attendee(one))]
    };
    let [series, one] = answered("ACCEPTED", "DECLINED");
    assert_eq!(starts(head, &[&series, &one]).await, ["01-07T10:00", "01-21T10:00"]);
    let [series, one] = answered("DECLINED", "TENTATIVE");
    assert_eq!(starts(head, &[&series, &one]).await, ["01-14T12:00"]);
}

#[tokio::test]
async fn email_says_whose_declined_invitations_are_skipped() {
    let site = CalendarSite::start().await;
    let hour = TimeDelta::hours(1);
    for (title, attendee) in [
        ("Kim's", "PARTSTAT=DECLINED:mailto:kim@example.org"),
        ("Kim's at iCloud", "EMAIL=kim@example.org;PARTSTAT=DECLINED:/1234/principal/"),
        ("Joakim's", "PARTSTAT=DECLINED:mailto:joakim@example.org"),
    ] {
        let event = CalendarSite::event(title, Utc::now() + hour, hour);
        site.add(&format!("{event}\nATTENDEE;{attendee}"));
    }
    let mut connector =
        TestConnector::synced("calendar", json!({"url": site.calendar_url()})).await;
    assert_eq!(connector.agenda.len(), 3);
    connector.set("email", "kim@example.org");
    connector.sync().await;
    let left: Vec<_> = connector.agenda.iter().map(|one| one.message.title.as_deref()).collect();
    assert_eq!(left, [Some("Joakim's")]);
}

#[tokio::test]
async fn a_change_that_its_series_has_dropped_does_not_take_place() {
    let moved = "UID:a\nSEQUENCE:1\nRECURRENCE-ID:20300114T100000Z\nDTSTART:20300115T100000Z";
    let deleted = format!("{WEEKLY}\nSEQUENCE:2\nEXDATE:20300114T100000Z");
    assert_eq!(starts("", &[&deleted, moved]).await, ["01-07T10:00", "01-21T10:00"]);

    let newer = format!("{WEEKLY}\nSEQUENCE:2");
    let old_series = |day: &str| {
        format!(
            "UID:a\nSEQUENCE:1\nRECURRENCE-ID:203001{day}T100000Z\nDTSTART:203001{day}T150000Z\nRRULE:FREQ=WEEKLY"
        )
    };
    assert_eq!(
        starts("", &[&newer, &old_series("09"), &old_series("14")]).await,
        ["01-07T10:00", "01-14T15:00", "01-21T10:00"]
    );
    // An invitation to one occurrence need not fit any rule.
    let single = "UID:a\nRECURRENCE-ID:20300301T100000Z\nDTSTART:20300301T100000Z";
    assert_eq!(starts("", &[&newer, single]).await.len(), 4);
}

#[tokio::test]
async fn only_the_latest_change_counts_however_it_names_its_occurrence() {
    let first = "UID:a\nSEQUENCE:1\nRECURRENCE-ID:20300114T100000Z\nDTSTART:20300115T100000Z";
    let second = "UID:a\nSEQUENCE:2\nRECURRENCE-ID;TZID=Europe/Paris:20300114T110000\nDTSTART:20300116T100000Z";
    assert_eq!(
        starts("", &[second, WEEKLY, first]).await,
        ["01-07T10:00", "01-16T10:00", "01-21T10:00"]
    );
}

#[tokio::test]
async fn a_series_that_ends_before_it_begins_has_no_occurrence() {
    let series = |until: &str| format!("DTSTART:20300107T100000Z\nRRULE:FREQ=DAILY;UNTIL={until}");
    assert_eq!(starts("", &[&series("20300107T095959Z")]).await, [""; 0]);
    assert_eq!(starts("", &[&series("20300107")]).await, ["01-07T10:00"]);
    let all_day = "DTSTART;VALUE=DATE:20300107\nRRULE:FREQ=WEEKLY;UNTIL=20300106";
    assert_eq!(starts("", &[all_day]).await, [""; 0]);
}

#[tokio::test]
async fn an_event_that_is_never_closed_costs_no_other() {
    let sound = "UID:b\nDTSTART:20300501T100000Z\nBEGIN:VALARM\nTRIGGER:-PT5M";
    let last = "UID:c\nDTSTART:20300502T100000Z\nEND:VALARM";
    let (items, warning) =
        year_of(file("BEGIN:VEVENT\nUID:a\nSUMMARY:Break\n", &[sound, last])).await;
    assert_eq!(items.len(), 2);
    assert!(warning.unwrap().contains("\"Break\""));
}

#[tokio::test]
async fn one_unreadable_exception_does_not_cost_its_series() {
    let odd_date = format!("{WEEKLY}\nSUMMARY:Weekly\nEXDATE:never,20300114T100000Z");
    let odd_change = "UID:a\nSUMMARY:Moved\nRECURRENCE-ID:soon\nDTSTART:later";
    let (items, warning) = year_of(file("", &[&odd_date, odd_change])).await;
    assert_eq!(
        items.iter().map(start_of).collect::<Vec<_>>(),
        ["2030-01-07T10:00:00Z", "2030-01-21T10:00:00Z"]
    );
    let warning = warning.unwrap();
    assert!(warning.contains("\"Weekly\"") && warning.contains("\"Moved\""), "{warning}");
}

#[tokio::test]
async fn parameters_on_a_rule_and_zoned_exceptions_to_whole_days_are_read() {
    let event = "DTSTART;VALUE=DATE:20300107\nRRULE;X-APP=KEEP:FREQ=DAILY;COUNT=3\n\
        EXDATE;TZID=Tokyo Standard Time:20300108T000000";
    assert_eq!(starts("", &[event]).await, ["01-07", "01-09"]);
}

#[tokio::test]
async fn a_list_of_tasks_is_not_taken_for_an_empty_calendar() {
    let (_, warning) = year_of(file("BEGIN:VTODO\nUID:a\nEND:VTODO\n", &[])).await;
    assert!(warning.unwrap().contains("only to-dos"));
}
