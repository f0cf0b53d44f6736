//! The end of a watch, in one transaction: a message, an event, a notification and the callback.

use perch_connector::text::one_line;
use perch_connector::{Classification, Event, Message, Priority, Time};
use perch_model::views::{RunResult, WatchStatus};
use perch_model::{Arrival, Job, NewMessage, Notice, WATCH_FINISHED, WatchId, tag};
use perch_store::{Connection, Result, inbox, messages, outbox, watches};
use serde_json::json;

use super::callback;
use crate::rules::RuleSet;

/// The most runs that the message lists. The watch's page has them all.
const LISTED: usize = 20;

pub(super) fn record(db: &Connection, id: WatchId, now: Time) -> Result<()> {
    let Some(mut watch) = watches::get(db, id)?.filter(|watch| watch.finished.is_none()) else {
        return Ok(());
    };
    watches::finish(db, id, now)?;
    watch.finished = Some(now);
    let summary = watches::summary(db, &watch)?;
    let result = watches::result(db, &watch)?;

    let ending = match result.status {
        _ if summary.unstopped > 0 => "could not be stopped",
        WatchStatus::Failed | WatchStatus::Timeout if watch.cancelling => "was cancelled",
        status => verb(status),
    };
    let title = format!("{} {ending}", watch.name);
    let mut unsuccessful = result.results.iter().filter(|run| run.status != WatchStatus::Completed);
    let headline =
        match (&result.results[..], unsuccessful.clone().find_map(|run| run.error.as_ref())) {
            ([_], Some(error)) => one_line(error, 300),
            _ => summary.headline,
        };
    let lines = unsuccessful
        .by_ref()
        .take(if result.results.len() > 1 { LISTED } else { 0 })
        .map(|run| line(run, watch.cancelling));
    let message = Message {
        source: format!("perch:watch:{}:v{}", watch.uid, watch.round),
        channel: "watches".into(),
        title: Some(title.clone()),
        content: std::iter::once(headline.clone()).chain(lines).collect::<Vec<_>>().join("\n"),
        metadata: json!({"watchId": id, "status": result.status}).as_object().cloned(),
        thread_id: Some(format!("watch:{}", watch.uid)),
        classification: Some(Classification::Automated),
        priority: Some(Priority::High),
        ..Message::default()
    };
    let mut payload = json!(result);
    payload["id"] = id.0.into();
    payload["name"] = watch.name.clone().into();
    // Not announced, because the watch has its own notification below.
    let classification = message.classification;
    let arrival =
        Arrival { at: now, read: false, announce: false, mirrored: false, classification };
    let row = NewMessage::new(message, vec![Event::new(WATCH_FINISHED, payload)]);
    let (message, first_event) = messages::insert(db, &row, watch.connector, arrival)?;
    RuleSet::open(db)?.apply(db, first_event, false)?;

    let mut notice = Notice::news(&title, headline, id.page()).with_private_title(&title);
    // A rule may have changed its priority, or read it. The user asked to be told all the same.
    if let Some(stored) = inbox::get_summary(db, message)? {
        notice = Notice {
            message: (!stored.read).then_some(message),
            ..notice.with_priority(stored.priority)
        };
    }
    outbox::put(db, &tag::watch_wait(id), &Job::Withdraw, now)?;
    outbox::put(db, &tag::watch_end(id), &Job::Notify(notice), now)?;
    callback::queue(db, &watch, &result, now)
}

fn verb(status: WatchStatus) -> &'static str {
    match status {
        WatchStatus::Running => "is running",
        WatchStatus::Completed => "completed",
        WatchStatus::Failed => "failed",
        WatchStatus::Timeout => "timed out",
    }
}

fn line(run: &RunResult, was_cancelled: bool) -> String {
    let error = one_line(run.error.as_deref().unwrap_or_default(), 300);
    let name = run.run_id.as_deref().unwrap_or("A run");
    if was_cancelled {
        format!("{name}: {error}")
    } else {
        format!("{name} {}: {error}", verb(run.status))
    }
}
