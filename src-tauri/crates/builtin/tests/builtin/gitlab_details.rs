//! Who did what on GitLab, and what can be done about a to-do.

use chrono::TimeDelta;
use perch_connector::ServiceAction;
use perch_standins::{Fault, GitLab};
use serde_json::json;

use crate::gitlab_lists::following;
use crate::test_connector::{assert_event, event_kinds, sender};

#[tokio::test]
async fn a_review_request_and_a_mention_are_each_one_item_with_both_events() {
    let (gitlab, mut connector) = following("notifications,issues").await;
    let merge = gitlab.open("merge_requests", "Mend");
    let change = json!({"draft": true, "head_pipeline": {"status": "failed"}, "description": "![A *chart*](/uploads/1/a.png)"});
    gitlab.edit("merge_requests", merge, change);
    gitlab.add_note("merge_requests", merge, "requested review from @kim and @robin", true);
    gitlab.add_todo_about(merge, "review_requested", None);
    let [item] = &connector.sync().await[..] else { panic!("not one item") };
    let lead = "ada asked for your review of merge request acme/web/shop!1.";
    assert_eq!((&*item.message.content, sender(item)), (&*format!("{lead}\n\nA chart"), "ada"));
    let upload = format!("({}/gitlab/{}/uploads/1/a.png)", gitlab.url(), GitLab::PROJECT);
    assert!(item.message.rich.as_ref().unwrap().text.ends_with(&upload), "{item:?}");
    assert_event(item, "gitlab.todo_updated", json!({"draft": true, "checks": "failing"}));
    assert_eq!(event_kinds(item), ["gitlab.todo_updated", "gitlab.merge_request_updated"]);

    let note = gitlab.add_note("merge_requests", merge, "@robin `look`", false);
    gitlab.add_todo_about(merge, "directly_addressed", Some(note));
    let [item] = &connector.sync().await[..] else { panic!("not one item") };
    assert_eq!(
        item.message.content,
        "ada mentioned you in merge request acme/web/shop!1.\n\n@robin look"
    );
    assert_eq!(item.events.len(), 2);

    gitlab.add_note("merge_requests", merge, "Never mind", false);
    let [item] = &connector.sync().await[..] else { panic!("not one item") };
    assert_eq!(
        item.message.content,
        "ada commented on merge request acme/web/shop!1.\n\nNever mind"
    );
}

#[tokio::test]
async fn an_issue_arrives_when_its_notes_cannot_be_read() {
    let (gitlab, mut connector) = following("issues").await;
    gitlab.fail_only(Fault::Status(500), |request| request.path().ends_with("/notes"));
    gitlab.add_note("issues", gitlab.open("issues", "Crash"), "Me too", false);
    assert_eq!(connector.news().await, ["Crash"]);
}

#[tokio::test]
async fn done_and_unsubscribe_reach_gitlab() {
    let (gitlab, mut connector) = following("notifications").await;
    let merge = gitlab.open("merge_requests", "Mend");
    let todo = gitlab.add_todo_about(merge, "assigned", None);
    let item = connector.sync().await.remove(0);
    assert_eq!(connector.actions(&item), [ServiceAction::Done, ServiceAction::Unsubscribe]);
    for action in [ServiceAction::Unsubscribe, ServiceAction::Unsubscribe, ServiceAction::Done] {
        connector.act(&item, action).await.unwrap();
    }
    assert_eq!(gitlab.get("merge_requests", merge)["subscribed"], false);
    assert_eq!(gitlab.get("todos", todo)["state"], "done");
    gitlab.narrow_token();
    let failure = connector.act(&item, ServiceAction::Unsubscribe).await.unwrap_err();
    assert!(failure.message.contains("To unsubscribe"), "{failure}");
}

#[tokio::test]
async fn a_snoozed_to_do_is_news_again_each_time_it_returns() {
    let (gitlab, mut connector) = following("notifications").await;
    let todo = gitlab.add_todo("assigned", "Later");
    assert_eq!(connector.news().await, ["Later"]);
    for _ in 0..2 {
        gitlab.edit("todos", todo, json!({"snoozed_until": gitlab.now() + TimeDelta::days(1)}));
        assert_eq!(connector.sync().await.len(), 0);
        gitlab.shift_clock(TimeDelta::hours(25));
        connector.restart();
        let [item] = &connector.sync().await[..] else { panic!("not one item") };
        assert!(item.mirrored && !item.backlog);
        assert_eq!(connector.sync().await.len(), 0);
    }
}
