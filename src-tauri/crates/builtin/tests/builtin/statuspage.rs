//! A status page's incidents, maintenances and components.

use perch_standins::{Fault, Response, StatusPage};
use serde_json::json;

use crate::test_connector::{TestConnector, assert_event, titles};

const NOTHING: [&str; 0] = [];

async fn following(components: &str) -> (StatusPage, TestConnector) {
    let page = StatusPage::start().await;
    let settings =
        json!({"url": format!("{}/incidents/old?x=1", page.url()), "components": components});
    let connector = TestConnector::synced("statuspage", settings).await;
    (page, connector)
}

#[tokio::test]
async fn each_update_is_one_message_in_the_thread_of_an_incident_that_lasts_until_it_is_resolved() {
    for is_incident_io in [false, true] {
        let (page, mut connector) = following("").await;
        if is_incident_io {
            page.move_to_incident_io();
            connector.sync().await;
        }
        let id = page.open("Slow checkout", "investigating", &["api"]);
        page.update(&id, "identified", "A **disk** is full.");
        let mut items = connector.sync().await;
        assert_eq!(connector.incidents[0].title, "Acme: Slow checkout");
        assert_eq!(connector.incidents[0].detail, "Identified.\n\nA disk is full.");
        page.update(&id, "resolved", "");
        items.extend(connector.sync().await);
        assert_eq!(connector.incidents, []);
        let statuses = ["investigating", "identified", "resolved"];
        assert_eq!(
            titles(&items),
            statuses.map(|status| format!("Acme: Slow checkout ({status})"))
        );
        assert!(
            items
                .iter()
                .all(|item| item.message.thread_id == items[0].message.thread_id && !item.backlog)
        );
        assert_event(
            &items[2],
            "statuspage.incident_updated",
            json!({"status": "resolved", "impact": "major"}),
        );
    }
}

#[tokio::test]
async fn what_came_and_went_between_two_polls_arrives_and_opens_nothing() {
    let (page, mut connector) = following("").await;
    page.update(&page.open("Blip", "investigating", &[]), "resolved", "Over.");
    assert_eq!(connector.news().await.len(), 2);
    assert_eq!(connector.incidents, []);
}

#[tokio::test]
async fn the_first_sync_shows_what_is_open_and_announces_nothing() {
    let page = StatusPage::start().await;
    page.shift_clock(chrono::TimeDelta::days(-3));
    page.update(&page.open("Past", "investigating", &[]), "resolved", "Over.");
    page.open("Present", "monitoring", &[]);
    let mut connector = TestConnector::new("statuspage", json!({"url": page.url()}));
    let items = connector.sync().await;
    assert_eq!((titles(&items), items[0].backlog), (vec!["Acme: Present (monitoring)"], true));
    assert_eq!(connector.wrong().await, ["Acme: Present"]);
}

#[tokio::test]
async fn maintenance_is_ordinary_news() {
    let (page, mut connector) = following("").await;
    let id = page.open("New database", "scheduled", &["api"]);
    page.update(&id, "in_progress", "Under way.");
    page.set_component("api", "under_maintenance");
    let items = connector.sync().await;
    assert!(items[0].message.content.starts_with("Scheduled, from "));
    assert_event(&items[1], "statuspage.maintenance_updated", json!({"status": "in_progress"}));
    assert_eq!(connector.incidents, []);
}

#[tokio::test]
async fn only_chosen_components_count_and_an_incident_that_names_none() {
    for chosen in ["api", "Europe", "europe / API"] {
        let (page, mut connector) = following(chosen).await;
        page.open("Bounces", "investigating", &["mail"]);
        page.set_component("mail", "major_outage");
        assert_eq!((connector.news().await.len(), connector.incidents.len()), (0, 0));
        page.open("Errors", "investigating", &["api", "mail"]);
        page.open("Everything", "investigating", &[]);
        assert_eq!(connector.wrong().await, ["Acme: Everything", "Acme: Errors"]);
    }
}

#[tokio::test]
async fn a_misspelt_component_is_named_with_the_choices() {
    let (_page, mut connector) = following("Mail, Mial").await;
    assert!(
        connector
            .warning
            .take()
            .unwrap()
            .message
            .contains("\"Mial\". Choose from: Europe, Europe / API")
    );
    connector.set("components", "Mial");
    assert_eq!(connector.fail().await.field.as_deref(), Some("components"));
}

#[tokio::test]
async fn a_component_in_trouble_is_an_incident_until_it_is_well() {
    let (page, mut connector) = following("").await;
    page.set_component("web", "partial_outage");
    assert_eq!(connector.wrong().await, ["Acme: Europe / Website"]);
    let id = page.open("Blank pages", "investigating", &["web", "api"]);
    page.set_component("api", "major_outage");
    assert_eq!(connector.wrong().await, ["Acme: Blank pages", "Acme: Europe / Website"]);
    page.update(&id, "resolved", "");
    ["web", "api"].into_iter().for_each(|id| page.set_component(id, "operational"));
    assert_eq!(connector.wrong().await, NOTHING);
}

#[tokio::test]
async fn another_vendors_page_is_a_failure_that_points_to_its_feed() {
    let (page, mut connector) = following("").await;
    for reply in [Response::html("<html>Our new status page</html>"), Response::status(404)] {
        page.fail(Fault::Reply(reply));
        assert!(connector.fail().await.message.contains("follow its feed"));
    }
}

#[tokio::test]
async fn what_is_no_longer_chosen_is_not_called_resolved() {
    let (page, mut connector) = following("").await;
    page.open("Bounces", "investigating", &["mail"]);
    page.set_component("web", "major_outage");
    connector.sync().await;
    connector.set("components", "api");
    let ends = ["No longer followed: Acme: Bounces", "No longer followed: Acme: Europe / Website"];
    assert_eq!(connector.news().await, ends);
    assert_eq!(connector.incidents, []);
}

#[tokio::test]
async fn a_broken_list_of_maintenances_stops_no_incident_and_repeats_nothing() {
    for status in [404, 500] {
        let page = StatusPage::start().await;
        page.update(&page.open("Past", "scheduled", &[]), "completed", "Done.");
        let mut connector = TestConnector::synced("statuspage", json!({"url": page.url()})).await;
        page.fail_only(Fault::Status(status), |request| request.path().contains("maintenances"));
        page.open("Slow", "investigating", &[]);
        assert_eq!(connector.news().await, ["Acme: Slow (investigating)"]);
        assert_eq!(connector.warning.is_some(), status == 500);
        page.heal();
        assert_eq!(connector.news().await, NOTHING);
    }
}
