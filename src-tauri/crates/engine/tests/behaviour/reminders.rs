//! The real calendar plugin on the paused clock, which starts at 12:00 UTC on 15 January 2030.

use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::{Batch, Context, Failure, Manifest, Plugin, Proposal, Source, Time, Values};
use perch_ports::Clock;
use perch_standins::{CalendarSite, Fault};
use serde_json::{Value, json};

use crate::rig::{Rig, pass};

/// Keeps the paused clock still during a poll, which would otherwise time out at once.
struct Unhurried<T>(T);

impl Plugin for Unhurried<Arc<dyn Plugin>> {
    fn manifest(&self) -> &Manifest {
        self.0.manifest()
    }

    fn open(&self, settings: &Values) -> Result<Box<dyn Source>, Failure> {
        Ok(Box::new(Unhurried(self.0.open(settings)?)))
    }

    fn recognise(&self, url: &url::Url) -> Option<Proposal> {
        self.0.recognise(url)
    }
}

#[async_trait::async_trait]
impl Source for Unhurried<Box<dyn Source>> {
    async fn poll(&mut self, cx: &Context, cursor: Option<Value>) -> Result<Batch<Value>, Failure> {
        // Tokio moves no paused clock while a blocking task runs.
        let (_until_done, waiting) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || waiting.recv());
        self.0.poll(cx, cursor).await
    }

    async fn changed(&mut self) {
        self.0.changed().await;
    }

    fn runs(&self) -> Option<Arc<dyn perch_connector::runs::Runs>> {
        None
    }
}

fn time(text: &str) -> Time {
    format!("2030-{text}:00Z").parse().unwrap()
}

fn meeting(title: &str, start: &str) -> String {
    CalendarSite::event(title, time(start), TimeDelta::minutes(30))
}

async fn bare() -> (Rig, CalendarSite) {
    let unhurried = |plugin| Arc::new(Unhurried(plugin)) as Arc<dyn Plugin>;
    let plugins = perch_builtin::plugins().into_iter().map(unhurried).collect();
    (Rig::with(plugins).await, CalendarSite::start().await)
}

async fn add(rig: &Rig, site: &CalendarSite) {
    let settings = json!({"url": site.calendar_url(), "interval": 31_000_000});
    rig.ask(
        "addConnector",
        json!({"plugin": "calendar", "name": "work", "settings": settings, "secrets": {}}),
    )
    .await;
}

async fn following(events: &[&str]) -> (Rig, CalendarSite) {
    let (rig, site) = bare().await;
    site.set(events);
    add(&rig, &site).await;
    (rig, site)
}

async fn reach(rig: &Rig, at: Time) {
    tokio::time::sleep((at - rig.clock.now()).to_std().unwrap()).await;
}

fn reminders(rig: &Rig) -> Vec<perch_ports::Notification> {
    rig.desktop.shown().into_iter().filter(|shown| shown.tag.starts_with("reminder:")).collect()
}

/// The body of the one reminder that comes at this time, to the second.
async fn reminded_at(rig: &Rig, at: &str) -> String {
    let before = reminders(rig).len();
    reach(rig, time(at) - TimeDelta::seconds(1)).await;
    assert_eq!(reminders(rig).len(), before, "before {at}");
    pass(2).await;
    assert_eq!(reminders(rig).len(), before + 1, "at {at}");
    reminders(rig).remove(before).body
}

#[tokio::test(start_paused = true)]
async fn a_new_york_series_is_right_in_berlin_across_both_changes_of_daylight_saving() {
    let (rig, site) = bare().await;
    rig.clock.jump(time("03-04T12:00") - rig.clock.now());
    rig.clock.change_offsets(1, "2030-03-31T01:00:00Z", 2);
    site.set(&[
        "UID:a\nSUMMARY:Weekly\nDTSTART;TZID=America/New_York:20300107T100000\nRRULE:FREQ=WEEKLY\n\
         EXDATE;TZID=America/New_York:20300318T100000",
        "UID:a\nSUMMARY:Weekly\nRECURRENCE-ID;TZID=America/New_York:20300325T100000\n\
         DTSTART;TZID=America/New_York:20300326T110000",
    ]);
    add(&rig, &site).await;
    // The last is beyond the first poll's agenda, and the interval is a year.
    for (due, local) in [
        ("03-04T14:50", "16:00"),
        ("03-11T13:50", "15:00"),
        ("03-26T14:50", "16:00"),
        ("04-01T13:50", "16:00"),
        ("04-08T13:50", "16:00"),
    ] {
        assert_eq!(reminded_at(&rig, due).await, format!("Today, {local} · work"));
    }
    assert_eq!((rig.desktop.shown().len(), rig.messages().await.len()), (5, 5));
}

#[tokio::test(start_paused = true)]
async fn a_reminder_comes_on_time_after_a_restart_with_the_server_down_and_opens_the_meeting() {
    let event =
        meeting("Stand-up", "01-15T13:00") + "\nLOCATION:Room 4\nCONFERENCE:https://talk.test/1";
    let (mut rig, site) = following(&[&event]).await;
    site.fail(Fault::Status(503));
    rig.restart().await;
    assert_eq!(reminded_at(&rig, "01-15T12:50").await, "Today, 13:00–13:30 · work\nRoom 4");
    let shown = reminders(&rig).remove(0);
    assert_eq!((&*shown.title, &*shown.page), ("Stand-up", "https://talk.test/1"));

    site.heal();
    rig.restart().await;
    rig.sync(1).await;
    assert_eq!((reminders(&rig).len(), rig.events("calendar.event_updated").await.len()), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn a_meeting_that_is_moved_or_cancelled_gives_no_reminder_for_the_old_time() {
    let (rig, site) =
        following(&[&meeting("Moved", "01-15T13:00"), &meeting("Off", "01-15T13:30")]).await;
    site.set(&[
        &meeting("Moved", "01-15T15:00"),
        &(meeting("Off", "01-15T13:30") + "\nSTATUS:CANCELLED"),
    ]);
    rig.sync(1).await;
    reminded_at(&rig, "01-15T14:50").await;
    assert_eq!(rig.listed(json!({})).await, ["Moved"]);
}

#[tokio::test(start_paused = true)]
async fn reminders_that_are_due_as_the_connector_is_added_each_get_a_notification() {
    let due = ["a", "b", "c", "d", "e"].map(|title| meeting(title, "01-15T12:05"));
    let past = meeting("Past", "01-15T09:00");
    let (rig, _site) =
        following(&due.iter().chain([&past]).map(String::as_str).collect::<Vec<_>>()).await;
    pass(30).await;
    assert_eq!(rig.desktop.titles(), ["a", "b", "c", "d", "e"]);
    assert_eq!(rig.status().await.unread, 5);
}

#[tokio::test(start_paused = true)]
async fn after_a_sleep_only_a_meeting_that_still_goes_on_is_reminded_of() {
    let (rig, _site) =
        following(&[&meeting("Over", "01-15T13:00"), &meeting("Going on", "01-15T19:50")]).await;
    rig.clock.jump(TimeDelta::hours(8));
    pass(30).await;
    assert_eq!(rig.desktop.titles(), ["Going on"]);
    assert_eq!(rig.listed(json!({"unread": true})).await, ["Going on", "Over"]);
}

#[tokio::test(start_paused = true)]
async fn a_mute_holds_reminders_back_and_then_gives_those_that_still_matter() {
    let events = [("Over", "12:20"), ("Off", "13:02"), ("a", "13:05"), ("b", "13:05")];
    let events = events.map(|(title, start)| meeting(title, &format!("01-15T{start}")));
    let (rig, site) = following(&events.each_ref().map(String::as_str)).await;
    rig.ask("mute", json!({"until": time("01-15T13:00")})).await;
    reach(&rig, time("01-15T12:58")).await;
    site.set(&[&events[0], &events[2], &events[3]]);
    rig.sync(1).await;
    assert_eq!(rig.desktop.titles().len(), 0);
    pass(180).await;
    let mut titles = rig.desktop.titles();
    titles.sort();
    assert_eq!(titles, ["a", "b"]);
}

#[tokio::test(start_paused = true)]
async fn rules_hidden_text_pausing_and_removing_all_apply_to_reminders() {
    let events =
        [("Lunch", "13:00"), ("Private", "14:00"), ("Paused", "15:00"), ("Removed", "18:00")];
    let events = events.map(|(title, start)| meeting(title, &format!("01-15T{start}")));
    let (rig, _site) = following(&events.each_ref().map(String::as_str)).await;
    let when = json!({"event": "calendar.*", "where": {"$.title": "Lunch"}});
    rig.ask(
        "saveRule",
        json!({"rule": {"name": "Hush", "when": when, "then": [{"action": "mute"}]}}),
    )
    .await;
    rig.prefer(json!({"hideText": true})).await;
    assert_eq!(reminded_at(&rig, "01-15T13:50").await, "");
    rig.ask("pauseConnector", json!({"name": "work", "paused": true})).await;
    reach(&rig, time("01-15T16:00")).await;
    assert_eq!(rig.desktop.titles(), ["work: Today, 14:00–14:30"]);

    rig.ask("removeConnector", json!({"name": "work", "undoable": false})).await;
    let left = "SELECT count(*) FROM outbox WHERE tag LIKE 'agenda:%'";
    assert_eq!(rig.database().query_row(left, [], |row| row.get::<_, i64>(0)).unwrap(), 0);
}

#[tokio::test(start_paused = true)]
async fn an_all_day_event_is_reminded_of_before_local_midnight_or_at_the_chosen_hour() {
    let (rig, site) = bare().await;
    rig.clock.change_offset("2030-01-01T00:00:00Z", -5);
    site.set(&["UID:a\nDTSTART;VALUE=DATE:20300116\nRRULE:FREQ=DAILY;COUNT=2"]);
    add(&rig, &site).await;
    assert_eq!(reminded_at(&rig, "01-16T04:50").await, "Tomorrow, all day · work");
    rig.set(json!({"all_day_hour": 9})).await;
    assert_eq!(reminded_at(&rig, "01-17T14:00").await, "Today, all day · work");
}

#[tokio::test(start_paused = true)]
async fn a_pasted_webcal_address_is_a_calendar_whose_test_shows_what_comes_next() {
    let (rig, site) = bare().await;
    let proposed = rig.ask("propose", json!({"text": " WEBCAL://events.test/team "})).await;
    assert_eq!(
        (&proposed["plugin"], &proposed["settings"]["url"]),
        (&json!("calendar"), &json!("https://events.test/team"))
    );

    site.set(&[
        &meeting("Later", "06-01T10:00"),
        &meeting("Past", "01-14T10:00"),
        &meeting("Next", "01-16T10:00"),
    ]);
    let test =
        json!({"plugin": "calendar", "settings": {"url": site.calendar_url()}, "secrets": {}});
    let preview = rig.ask("testConnector", test).await;
    let titles: Vec<_> =
        preview["items"].as_array().unwrap().iter().map(|item| &item["title"]).collect();
    assert_eq!(
        (titles, &preview["suggestedName"]),
        (vec![&json!("Next"), &json!("Later")], &json!("Team"))
    );
}

#[tokio::test(start_paused = true)]
async fn a_meeting_that_only_a_wrong_clock_had_passed_is_still_reminded_of() {
    let (mut rig, _site) = following(&[&meeting("Review", "01-15T13:00")]).await;
    rig.engine.stop().await;
    rig.clock.jump(TimeDelta::hours(2));
    rig.reopen().await;
    pass(30).await;
    assert_eq!((rig.listed(json!({})).await.len(), reminders(&rig).len()), (1, 0));

    rig.clock.jump(TimeDelta::hours(-2));
    assert_eq!(reminded_at(&rig, "01-15T12:50").await, "Today, 13:00–13:30 · work");
    assert_eq!(rig.listed(json!({})).await, ["Review"]);
}

#[tokio::test(start_paused = true)]
async fn with_default_settings_a_meeting_added_six_minutes_ahead_is_reminded_of_in_time() {
    let (rig, site) = bare().await;
    let settings = json!({"url": site.calendar_url()});
    let add = json!({"plugin": "calendar", "name": "work", "settings": settings, "secrets": {}});
    rig.ask("addConnector", add).await;
    reach(&rig, time("01-15T12:01")).await;
    site.add(&meeting("Quick word", "01-15T12:07"));
    reach(&rig, time("01-15T12:04")).await;
    assert_eq!(reminders(&rig).len(), 1);
}

#[tokio::test(start_paused = true)]
async fn joining_marks_the_reminder_read_and_the_agenda_moves_on() {
    let call = meeting("Stand-up", "01-15T13:00") + "\nCONFERENCE:https://talk.test/room";
    let (rig, _site) = following(&[&call, &meeting("Lunch", "01-15T14:00")]).await;
    let agenda = async || -> Vec<String> {
        rig.today().await.agenda.into_iter().map(|meeting| meeting.row.title).collect()
    };
    reminded_at(&rig, "01-15T12:50").await;
    assert_eq!(agenda().await, ["Stand-up", "Lunch"]);
    assert_eq!(rig.glance().await.unread, 1);
    rig.press(&reminders(&rig)[0].title, "Join").await;
    pass(2).await;
    assert_eq!((rig.glance().await.unread, rig.desktop.on_screen()), (0, 0));
    reach(&rig, time("01-15T13:31")).await;
    assert_eq!(agenda().await, ["Lunch"]);
    assert_eq!(rig.glance().await.next.unwrap().title, "Lunch");
}

#[tokio::test(start_paused = true)]
async fn a_reminder_leaves_the_screen_when_its_meeting_is_over_or_cancelled() {
    let first = meeting("First", "01-15T13:00");
    let (rig, site) = following(&[&first, &meeting("Second", "01-15T14:00")]).await;
    reminded_at(&rig, "01-15T12:50").await;
    assert_eq!(rig.desktop.on_screen(), 1);
    reach(&rig, time("01-15T13:32")).await;
    assert_eq!(rig.desktop.on_screen(), 0);

    reminded_at(&rig, "01-15T13:50").await;
    site.set(&[&first]);
    rig.sync(1).await;
    pass(2).await;
    assert_eq!(rig.desktop.on_screen(), 0);
}

#[tokio::test(start_paused = true)]
async fn the_reminder_of_a_meeting_that_has_moved_no_longer_needs_the_user() {
    let (rig, site) = following(&[&meeting("Review", "01-15T13:00")]).await;
    reminded_at(&rig, "01-15T12:50").await;
    assert_eq!(rig.today().await.important_count, 1);

    site.set(&[&meeting("Review", "01-15T16:00")]);
    rig.sync(1).await;
    let today = rig.today().await;
    assert_eq!((today.important.len(), today.important_count, today.rest_count), (0, 0, 1));
}
