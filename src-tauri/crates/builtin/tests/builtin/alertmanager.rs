//! Alerts as incidents, against a real Alertmanager and a stand-in for Grafana.

use chrono::TimeDelta;
use perch_standins::{Grafana, RealAlertmanager};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, assert_event, blamed, titles};

const NOTHING: [&str; 0] = [];

fn alert(name: &str, instance: &str) -> Value {
    json!({"labels": {"alertname": name, "instance": instance, "severity": "warning"}})
}

async fn following() -> Option<(RealAlertmanager, TestConnector)> {
    let server = RealAlertmanager::start().await?;
    let settings = json!({"base_url": format!("{}/#/alerts", server.url())});
    Some((server, TestConnector::synced("alertmanager", settings).await))
}

#[tokio::test]
async fn an_alert_is_an_incident_with_its_severity_and_runbook_each_time_that_it_fires() {
    let Some((server, mut connector)) = following().await else { return };
    let disk = [json!({
        "labels": {"alertname": "DiskFull", "severity": "critical", "instance": "db1"},
        "annotations": {"summary": "Disk full", "description": "2 % left.", "runbook_url": "https://wiki.test/disk"},
    })];
    server.fire(&[alert("Watchdog", "")]).await;
    for _ in 0..2 {
        server.fire(&disk).await;
        let items = connector.sync().await;
        assert_eq!(titles(&items), ["Disk full (db1)"]);
        let text =
            "Severity: critical. 2 % left.\n\nRunbook: https://wiki.test/disk\n\ninstance: db1";
        assert_eq!(items[0].message.content, text);
        assert_event(
            &items[0],
            "alertmanager.alert_updated",
            json!({"status": "firing", "severity": "critical"}),
        );
        assert_eq!(connector.incidents[0].url.as_deref(), Some("https://wiki.test/disk"));
        server.fire(&disk).await;
        connector.restart();
        assert_eq!(connector.news().await, NOTHING);
        server.resolve(&disk).await;
        assert_eq!(connector.news().await, ["Resolved: Disk full (db1)"]);
        assert_eq!(connector.incidents, []);
    }
}

#[tokio::test]
async fn a_silenced_alert_is_not_resolved_and_one_that_starts_silenced_opens_nothing() {
    let Some((server, mut connector)) = following().await else { return };
    server.fire(&[alert("Slow", "a")]).await;
    connector.sync().await;
    server.silence("Slow").await;
    server.fire(&[alert("Slow", "b")]).await;
    assert_eq!(connector.news().await, NOTHING);
    assert_eq!(connector.wrong().await, ["Slow (a)"]);
    assert!(connector.incidents[0].detail.contains("Silenced."));
}

#[tokio::test]
async fn a_restarted_servers_short_list_resolves_nothing() {
    let Some((mut server, mut connector)) = following().await else { return };
    let both = [alert("Slow", "a"), alert("Slow", "b")];
    server.fire(&both).await;
    connector.sync().await;
    server.restart().await;
    assert_eq!(connector.news().await, NOTHING);
    server.fire(&both[..1]).await;
    assert_eq!((connector.news().await.len(), connector.incidents.len()), (0, 2));
    server.resolve(&both[..1]).await;
    assert_eq!(connector.news().await, ["Resolved: Slow (a)"]);
    assert_eq!(connector.wrong().await, ["Slow (b)"]);
}

#[tokio::test]
async fn a_filter_narrows_the_alerts_and_what_it_drops_is_not_called_resolved() {
    let Some((server, mut connector)) = following().await else { return };
    server.fire(&[alert("Slow", "a,b"), alert("Slow", "c")]).await;
    connector.sync().await;
    connector.set("filter", r#"{instance=~"a,b|d", severity="warning"}"#);
    assert_eq!(connector.news().await, ["No longer followed: Slow (c)"]);
    assert_eq!(connector.wrong().await, ["Slow (a,b)"]);
    connector.set("filter", r#"instance=~"(""#);
    assert_eq!(connector.fail().await.field.as_deref(), Some("filter"));
    assert_eq!(
        blamed("alertmanager", &json!({"base_url": server.url(), "filter": "critical"})),
        "filter"
    );
}

#[tokio::test]
async fn a_storm_is_a_handful_of_incidents_that_last_while_any_of_their_alerts_does() {
    let Some((server, mut connector)) = following().await else { return };
    let mut storm: Vec<_> =
        (0..600).map(|n| alert(&format!("Rule{}", n % 20), &n.to_string())).collect();
    storm.push(json!({"labels": {"alertname": "ShopDown", "severity": "critical"}}));
    server.fire(&storm).await;
    let groups = [
        "ShopDown",
        "Rule0: 30 alerts",
        "Rule1: 30 alerts",
        "Rule10: 30 alerts",
        "510 more alerts",
    ];
    assert_eq!(connector.news().await, groups);
    server.fire(&[alert("Rule0", "late")]).await;
    server.resolve(&storm).await;
    assert_eq!(connector.news().await.len(), 4);
    assert_eq!(connector.wrong().await, ["Rule0 (late)"]);
}

#[tokio::test]
async fn grafanas_empty_list_resolves_nothing_until_it_has_lasted() {
    let grafana = Grafana::start().await;
    ["Slow", "Hot"].into_iter().for_each(|name| grafana.fire(name, name));
    let settings =
        json!({"base_url": format!("{}/alerting/list", grafana.url()), "token": Grafana::TOKEN});
    let mut connector = TestConnector::new("alertmanager", settings);
    let items = connector.sync().await;
    assert!(
        items.len() == 2
            && items.iter().all(|item| item.backlog && !item.message.content.contains("__"))
    );
    grafana.edit(Vec::pop);
    assert_eq!(connector.news().await, ["Resolved: Hot (web2)"]);
    grafana.edit(Vec::clear);
    assert_eq!(connector.news().await, NOTHING);
    grafana.shift_clock(TimeDelta::minutes(6));
    assert_eq!(connector.news().await, ["Resolved: Slow (web1)"]);
}

#[tokio::test]
async fn a_storm_hides_no_later_alert_that_is_worse_or_has_a_new_name() {
    let Some((server, mut connector)) = following().await else { return };
    let storm: Vec<_> =
        (0..80).map(|n| alert(&format!("Rule{}", n % 40), &n.to_string())).collect();
    server.fire(&storm).await;
    connector.sync().await;
    server.fire(&[json!({"labels": {"alertname": "Rule0", "severity": "critical"}})]).await;
    assert_eq!(connector.news().await, ["Rule0"]);
    let late: Vec<_> = (0..9).map(|n| alert(&format!("Late{n}"), "a")).collect();
    server.fire(&late).await;
    assert_eq!(connector.news().await[4..], ["5 more alerts"]);
    assert_eq!(connector.news().await, NOTHING);
}

#[tokio::test]
async fn a_restarted_grafanas_alerts_may_return_one_by_one() {
    let grafana = Grafana::start().await;
    ["Slow", "Hot"].into_iter().for_each(|name| grafana.fire(name, name));
    let settings = json!({"base_url": grafana.url(), "token": Grafana::TOKEN});
    let mut connector = TestConnector::synced("alertmanager", settings).await;
    for alert in grafana.edit(std::mem::take) {
        assert_eq!(connector.news().await, NOTHING);
        grafana.edit(|alerts| alerts.push(alert));
    }
    assert_eq!((connector.news().await.len(), connector.incidents.len()), (0, 2));
}
