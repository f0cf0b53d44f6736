//! Jira's searches on Cloud and Data Center, and the ways in which they go quiet.

use chrono::TimeDelta;
use perch_connector::FailureKind;
use perch_standins::{Fault, Jira, Response};
use serde_json::{Value, json};

use crate::recognition::recognised;
use crate::test_connector::{TestConnector, assert_event, blamed};

pub fn settings(jira: &Jira) -> Value {
    json!({"base_url": jira.base_url(), "token": Jira::TOKEN, "email": jira.is_cloud().then_some(Jira::EMAIL)})
}

pub async fn following(jira: Jira) -> (Jira, TestConnector) {
    let connector = TestConnector::synced("jira", settings(&jira)).await;
    (jira, connector)
}

async fn both() -> [(Jira, TestConnector); 2] {
    [following(Jira::cloud().await).await, following(Jira::data_center().await).await]
}

#[tokio::test]
async fn each_update_within_one_minute_says_who_did_what() {
    for (jira, mut connector) in both().await {
        let issue = jira.create("Disk full");
        let created = connector.sync().await.remove(0).message;
        assert_eq!(created.title.unwrap(), "OPS-1 Disk full");
        assert_eq!(created.content, "Ada Lovelace created OPS-1 (To Do).\n\nSteps to follow");
        assert_eq!(created.url.unwrap(), format!("{}/browse/OPS-1", jira.base_url()));

        jira.transition(issue, "Done");
        let moved = connector.sync().await.remove(0);
        assert_eq!(moved.message.content, "Grace updated OPS-1 (Done).\nstatus: To Do → Done");
        let facts =
            json!({"key": "OPS-1", "status": "Done", "changed": ["status"], "assignee": null});
        assert_event(&moved, "jira.issue_updated", facts);

        jira.comment(issue, "Thanks @Ada\nShipped");
        let told = connector.sync().await.remove(0).message;
        assert_eq!(told.content, "Grace commented on OPS-1 (Done).\n\nThanks @Ada\nShipped");

        jira.update(issue, |issue, _| issue["key"] = "WEB-9".into());
        let renamed = connector.sync().await.remove(0).message;
        assert_eq!(
            (&*renamed.content, renamed.thread_id),
            ("WEB-9 (Done) was updated.", told.thread_id)
        );
    }
}

#[tokio::test]
async fn an_expired_token_is_a_failure_with_or_without_its_header_and_loses_nothing() {
    for (jira, mut connector) in both().await {
        jira.create("Missed");
        // The token expires between the `myself` request and the search.
        let expirer = jira.clone();
        jira.on_request(move |request| {
            request.query("jql").inspect(|_| expirer.expire_token());
            None
        });
        let cursor = connector.cursor.clone();
        assert_eq!(connector.fail().await.kind, FailureKind::Auth);
        let search = jira.requests().into_iter().rfind(|one| one.query("jql").is_some());
        assert_eq!(search.unwrap().answered, Some(200));
        jira.hide_login_headers();
        assert_eq!(connector.fail().await.kind, FailureKind::Auth);
        assert_eq!(connector.cursor, cursor);
    }
}

#[tokio::test]
async fn short_pages_are_followed_and_a_late_update_is_still_found() {
    for (jira, mut connector) in both().await {
        jira.shift_clock(TimeDelta::hours(1));
        (0..65).for_each(|n| _ = jira.create(&n.to_string()));
        assert_eq!(connector.news().await.len(), 65);
        jira.shift_clock(TimeDelta::minutes(-3));
        jira.create("Indexed late");
        jira.shift_clock(TimeDelta::minutes(4));
        assert_eq!(connector.news().await, ["OPS-66 Indexed late"]);
    }
}

#[tokio::test]
async fn pages_that_repeat_or_break_off_are_a_failure() {
    let (jira, mut connector) = following(Jira::cloud().await).await;
    for page in [
        json!({"issues": [], "nextPageToken": "same"}),
        json!({"issues": [], "isLast": false}),
        json!({}),
    ] {
        jira.fail_only(Fault::Reply(Response::json(200, &page)), |one| one.query("jql").is_some());
        assert_eq!(connector.fail().await.kind, FailureKind::Remote, "{page}");
    }
}

#[tokio::test]
async fn a_query_is_bracketed_without_its_own_order() {
    let (jira, mut connector) = following(Jira::cloud().await).await;
    for (typed, sent) in [
        ("a = 1 OR b = 2 order  by Rank ASC", "(a = 1 OR b = 2) AND "),
        ("(a = 1)ORDER\nBY created", "((a = 1)) AND "),
        (
            r#"text ~ "order by \" (" AND reorder by"#,
            r#"(text ~ "order by \" (" AND reorder by) AND "#,
        ),
        (
            "status = “In Progress” AND x ~ \"it’s\"",
            "(status = \"In Progress\" AND x ~ \"it’s\") AND ",
        ),
        ("ORDER BY created DESC", ""),
        ("https://acme.atlassian.net/issues/?filter=10042", "(filter = 10042) AND "),
    ] {
        connector.set("jql", typed);
        connector.sync().await;
        let jql = jira.requests().iter().rev().find_map(|one| one.query("jql")).unwrap();
        assert_eq!(jql.split_once("updated >= ").unwrap().0, sent);
    }
    connector.set("jql", "projekt = OPS");
    let failure = connector.fail().await;
    assert!(failure.message.contains("Field 'projekt' does not exist"), "{failure}");
    assert_eq!(failure.field.as_deref(), Some("jql"));
}

#[tokio::test]
async fn a_query_that_stops_making_sense_is_noticed_within_a_day() {
    let (jira, mut connector) = following(Jira::cloud().await).await;
    connector.set("jql", "project = OPS");
    connector.sync().await;
    jira.delete_project();
    connector.pass(TimeDelta::hours(25));
    for _ in 0..2 {
        let failure = connector.fail().await;
        assert!(failure.message.contains("The value 'OPS' does not exist"), "{failure}");
    }
}

#[tokio::test]
async fn issues_arrive_when_the_query_cannot_be_checked() {
    let (jira, mut connector) = following(Jira::cloud().await).await;
    connector.restart();
    jira.fail_only(Fault::Status(401), |request| request.path().ends_with("/parse"));
    jira.create("Disk full");
    assert_eq!(connector.news().await, ["OPS-1 Disk full"]);
}

#[tokio::test]
async fn a_mistake_in_the_settings_is_blamed_on_its_field() {
    for (key, value) in [
        ("jql", "a = 1) OR (b = 2"),
        ("jql", "(a = 1"),
        ("jql", "a = \"1"),
        ("jql", "https://acme.atlassian.net/jira/your-work"),
        ("email", ""),
        ("email", "ada"),
        ("base_url", "https://api.atlassian.com/ex/jira/1"),
    ] {
        let mut settings =
            json!({"base_url": "acme.atlassian.net", "email": Jira::EMAIL, "token": "t"});
        settings[key] = value.into();
        assert_eq!(blamed("jira", &settings), key, "{value}");
    }
    let (_, mut connector) = following(Jira::data_center().await).await;
    connector.set("email", Jira::EMAIL);
    assert!(connector.fail().await.message.ends_with("For Data Center, leave the email empty."));
}

#[tokio::test]
async fn a_token_with_scopes_is_pointed_to_the_gateway_and_links_stay_on_the_site() {
    let (jira, mut connector) = following(Jira::cloud().await).await;
    let gateway = jira.scope_token();
    let hint = format!("https://api.atlassian.com/ex/jira/{}", Jira::CLOUD_ID);
    assert!(connector.fail().await.message.contains(&hint));
    connector.set("api_url", format!("{gateway}/rest/api/3/"));
    jira.create("Scoped");
    assert_eq!(connector.sync().await[0].message.url, Some(format!("{}/browse/OPS-1", jira.url())));
}

#[tokio::test]
async fn a_lockout_and_a_reset_time_are_understood() {
    let (jira, mut connector) = following(Jira::data_center().await).await;
    jira.fail(Fault::Reply(
        Response::status(403).with("x-seraph-loginreason", "AUTHENTICATION_DENIED"),
    ));
    assert!(connector.fail().await.message.contains("Sign in once in your browser"));
    let reset = (jira.now() + TimeDelta::minutes(10)).format("%Y-%m-%dT%H:%MZ");
    jira.fail(Fault::Reply(Response::status(429).with("x-ratelimit-reset", reset)));
    let until = connector.fail().await.retry_at.unwrap();
    assert!((540..=600).contains(&connector.seconds_until(until)));
}

#[test]
fn a_pasted_page_gives_its_site_and_its_query() {
    let cloud = "https://acme.atlassian.net/";
    let own = "https://example.org/jira";
    for (site, page, jql) in [
        (cloud, "browse/OPS-12?focusedCommentId=1", Some("key = OPS-12")),
        (cloud, "jira/software/c/projects/OPS/boards/3", Some("project = \"OPS\"")),
        (cloud, "issues/?filter=10042", Some("filter = 10042")),
        (cloud, "issues/?filter=-2", Some("reporter = currentUser()")),
        (cloud, "jira/your-work", None),
        (
            "https://work.example.org/",
            "jira/software/projects/OPS/boards/1",
            Some("project = \"OPS\""),
        ),
        (own, "/issues/?jql=labels%20%3D%20web", Some("labels = web")),
        (own, "/secure/RapidBoard.jspa?rapidView=4&projectKey=OPS", Some("project = \"OPS\"")),
    ] {
        let (plugin, settings) = recognised(&format!("{site}{page}"));
        assert_eq!(
            (&*plugin, &settings["base_url"], settings["jql"].as_str()),
            ("jira", &json!(site), jql)
        );
    }
    for other in ["https://acme.atlassian.net/wiki/spaces/X", "https://example.org/browse/shoes"] {
        assert_eq!(recognised(other).0, "feed");
    }
}
