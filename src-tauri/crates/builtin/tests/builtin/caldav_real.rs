//! `caldav` against Radicale and Xandikos.

use chrono::TimeDelta;
use perch_connector::{FailureKind, Fit};
use perch_standins::RealCalDav;
use serde_json::json;

use crate::caldav::event;
use crate::caldav_offers::offer_for;
use crate::test_connector::{TestConnector, assert_event};

const DAY: i64 = 24 * 60;

async fn reminders_follow_the_calendars(server: RealCalDav) {
    let offer = offer_for(&server.url()).await.unwrap();
    assert!(offer.fit >= Fit::Likely, "{offer:?}");
    let mut settings = server.settings();
    settings["url"] = offer.proposal.settings["url"].clone();

    server.make_calendar("Home").await;
    let weekly = format!("{}\nRRULE:FREQ=WEEKLY", event("Weekly", 60 - 70 * DAY));
    server.put("Work", "weekly", &weekly).await;
    let mut connector = TestConnector::new("caldav", settings);
    assert!(connector.sync().await.is_empty());
    assert_eq!((connector.agenda.len(), &connector.warning), (5, &None));
    let choices = connector.sample().await;
    assert_eq!((&choices["Work"], &choices["Home"]), (&json!("Work"), &json!("Home")));

    let folded = event("Tea", 5).replace("SUMMARY:Tea", "SUMMARY:Tea & <ca\n ke> for Zoë");
    server.put("Home", "tea", &folded).await;
    let items = connector.sync().await;
    assert_eq!(items.len(), 1);
    let facts = json!({"calendar": "Home", "title": "Tea & <cake> for Zoë", "recurring": false});
    assert_event(&items[0], "caldav.event_updated", facts);
    connector.restart();
    assert!(connector.sync().await.is_empty());

    connector.pass(TimeDelta::minutes(55));
    assert_eq!(connector.news().await, ["Weekly"]);
    server.delete("Work", "weekly").await;
    connector.sync().await;
    assert!(connector.agenda.is_empty());

    server.put("Work", "review", &event("Review", DAY)).await;
    server.put("Home", "dinner", &event("Dinner", DAY)).await;
    connector.set("calendars", "work, Gone");
    connector.sync().await;
    assert_eq!(connector.agenda.len(), 1);
    assert_eq!(connector.agenda[0].message.title.as_deref(), Some("Review"));
    assert!(connector.warning.clone().unwrap().message.contains("called \"Gone\""));
    connector.set("calendars", "Gone");
    assert_eq!(connector.fail().await.field.as_deref(), Some("calendars"));

    connector.set("calendars", "");
    connector.set("url", server.calendar_url("Home"));
    connector.sync().await;
    assert_eq!((connector.agenda.len(), connector.title.as_deref()), (1, Some("Home")));
}

#[tokio::test]
async fn radicales_reminders_follow_its_calendars() {
    let Some(server) = RealCalDav::radicale().await else { return };
    reminders_follow_the_calendars(server).await;
}

#[tokio::test]
async fn xandikos_reminders_follow_its_calendars() {
    let Some(server) = RealCalDav::xandikos().await else { return };
    reminders_follow_the_calendars(server).await;
}

#[tokio::test]
async fn both_plugins_ask_for_a_login_and_tell_a_wrong_one() {
    let Some(server) = RealCalDav::radicale().await else { return };
    server.put("Work", "review", &event("Review", 5)).await;
    for (plugin, url) in [("caldav", server.url()), ("calendar", server.calendar_url("Work"))] {
        let mut connector =
            TestConnector::new(plugin, json!({"url": url, "user": RealCalDav::USER}));
        for (password, words) in [("", "asks for a user name"), ("wrong", "rejected the user name")]
        {
            connector.set("password", password);
            let failure = connector.fail().await;
            assert_eq!(
                (failure.kind, failure.field.as_deref()),
                (FailureKind::Auth, Some("password"))
            );
            assert!(failure.message.contains(words), "{failure}");
        }
        connector.set("password", RealCalDav::PASSWORD);
        assert_eq!(connector.news().await, ["Review"]);
    }
}
