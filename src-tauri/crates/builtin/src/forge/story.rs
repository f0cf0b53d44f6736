//! Words an item from its topic's activities: who did what, and why it concerns the user.

use chrono::TimeDelta;
use perch_connector::text::one_line;
use perch_connector::{Item, Priority, Time};
use serde_json::Value;

use super::activity::{Activity, Detail, Kind, Reason};
use super::topic::Topic;
use crate::markdown;

/// An item's time and that of the activity which caused it can differ by this much.
const TIME_TOLERANCE: TimeDelta = TimeDelta::seconds(5);
const KEY_LIMIT: usize = 10;

/// Which activities are old.
#[derive(Clone, Copy)]
pub struct Start {
    /// The fingerprint of the last one that was told.
    pub after: Option<u32>,
    /// Applies if that one is unknown.
    pub since: Time,
}

/// What an item tells of, as the keys of activities.
#[derive(Default)]
pub struct Story {
    /// Those that its text names.
    pub named: Vec<u32>,
    /// Also the others that it stands for. A comment counts only if its text is there.
    pub covered: Vec<u32>,
    pub last: Option<u32>,
}

pub fn tell(item: &mut Item, topic: &Topic, detail: &Detail, start: Start) -> Story {
    add_state(item, detail);
    let news = news(item, topic, detail, start);
    let for_user = news.iter().rev().find(|one| detail.reason_of(one).is_some());
    let comment = news.iter().rev().find(|one| one.is_comment());
    // A request to someone else is told only if nothing more happened.
    let is_request = |one: &Activity| matches!(one.kind, Kind::ReviewRequested | Kind::Assigned);
    let latest = news.iter().rev().find(|one| !is_request(one));
    let Some(&main) = for_user.or(latest).or(news.last()) else {
        tell_of_nothing_new(item, topic, detail);
        return Story { last: start.after, ..Story::default() };
    };
    let reason = detail.reason_of(main);
    let unexplained = unexplained(detail).filter(|_| topic.is_notification && reason.is_none());
    if let Some(reason) = reason.or(unexplained) {
        add_fact(item, "reason", reason.name());
        item.message.priority = Some(Priority::High);
    }
    // The list of issues has said this already.
    if topic.is_notification || main.kind != Kind::Opened || reason.is_some() {
        let lead = [Some(sentence(main, reason, topic)), unexplained.map(reason_sentence)];
        let lead = lead.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let other = comment.filter(|comment| !std::ptr::eq(**comment, main));
        let description =
            detail.description.as_deref().filter(|_| is_request(main) && other.is_none());
        let mut parts = vec![(lead, main.body.as_deref().or(description))];
        parts.extend(other.map(|one| (format!("{} wrote:", actor(one)), one.body.as_deref())));
        markdown::write(&mut item.message, &parts);
        item.message.sender = main.actor.clone().or(item.message.sender.take());
    }
    let named: Vec<_> = [main].iter().chain(comment).map(|one| one.key()).collect();
    let others = news.iter().rev().filter(|one| !one.is_comment()).map(|one| one.key());
    let covered = named.iter().copied().chain(others).take(KEY_LIMIT).collect();
    Story { named, covered, last: news.last().map(|one| one.fingerprint()) }
}

/// The activities that led to this item, oldest first.
fn news<'a>(item: &Item, topic: &Topic, detail: &'a Detail, start: Start) -> Vec<&'a Activity> {
    let all = &detail.activities;
    if detail.is_exact {
        return all.iter().collect();
    }
    let told = all.iter().rposition(|one| Some(one.fingerprint()) == start.after);
    // What happened after the list was read gets an item of its own.
    let until = item.message.timestamp.map_or(Time::MAX_UTC, |at| at + TIME_TOLERANCE);
    let since = if told.is_some() { Time::MIN_UTC } else { start.since };
    let later = all.iter().skip(told.map_or(0, |place| place + 1));
    let recent = later.filter(|one| one.at.is_none_or(|at| (since..=until).contains(&at)));
    // No forge notifies of what the user did.
    recent.filter(|one| !(topic.is_notification && detail.is_own(one))).collect()
}

/// A reason that the service gives, and that no known activity accounts for.
fn unexplained(detail: &Detail) -> Option<Reason> {
    let is_explained =
        |reason| detail.activities.iter().any(|one| detail.reason_of(one) == Some(reason));
    detail.reasons.iter().copied().find(|reason| !is_explained(*reason))
}

/// After a push or an edit. A notification would otherwise have no text at all.
fn tell_of_nothing_new(item: &mut Item, topic: &Topic, detail: &Detail) {
    if !topic.is_notification || detail.is_exact || detail.activities.is_empty() {
        return;
    }
    let reason = unexplained(detail).map(|reason| format!(" {}", reason_sentence(reason)));
    let lead = format!("New activity in {}.{}", topic.name, reason.unwrap_or_default());
    let parts = match detail.activities.iter().rev().find(|one| one.is_comment()) {
        Some(last) => {
            vec![(lead, None), (format!("{} wrote earlier:", actor(last)), last.body.as_deref())]
        }
        None => vec![(lead, detail.description.as_deref())],
    };
    markdown::write(&mut item.message, &parts);
}

fn actor(activity: &Activity) -> String {
    activity.actor.as_ref().map_or_else(|| "Someone".to_owned(), |actor| one_line(&actor.name, 80))
}

fn sentence(activity: &Activity, reason: Option<Reason>, topic: &Topic) -> String {
    let whom = match &activity.targets[..] {
        [] => "a team".to_owned(),
        targets => one_line(&targets.join(", "), 80),
    };
    let deed = match (reason, activity.kind) {
        (Some(Reason::ReviewRequested), _) => "asked for your review of",
        (Some(Reason::Assigned), _) => "assigned you to",
        (Some(Reason::Mentioned), _) => "mentioned you in",
        (_, Kind::Opened) => "opened",
        (_, Kind::Commented) => "commented on",
        (_, Kind::Reviewed) => "reviewed",
        (_, Kind::Approved) => "approved",
        (_, Kind::ChangesRequested) => "asked for changes to",
        (_, Kind::ReviewRequested) => &format!("asked {whom} to review"),
        (_, Kind::Assigned) => &format!("assigned {whom} to"),
        (_, Kind::Ready) => "finished the draft of",
        (_, Kind::Closed) => "closed",
        (_, Kind::Reopened) => "reopened",
        (_, Kind::Merged) => "merged",
    };
    format!("{} {deed} {}.", actor(activity), topic.name)
}

fn reason_sentence(reason: Reason) -> String {
    match reason {
        Reason::ReviewRequested => "Your review was requested.",
        Reason::Assigned => "You were assigned.",
        Reason::Mentioned => "You were mentioned.",
    }
    .to_owned()
}

fn add_state(item: &mut Item, detail: &Detail) {
    if let Some(state) = detail.state {
        add_fact(item, "state", state);
    }
    if detail.is_draft {
        add_fact(item, "draft", true);
    }
    if detail.checks_fail {
        add_fact(item, "checks", "failing");
    }
}

/// Leaves a fact that the list gave as it is.
fn add_fact(item: &mut Item, key: &str, value: impl Into<Value>) {
    if item.events.first().is_some_and(|event| event.payload[key].is_null()) {
        set_fact(item, key, value);
    }
}

/// Sets a field of both the event and the message's metadata.
pub fn set_fact(item: &mut Item, key: &str, value: impl Into<Value>) {
    let value = value.into();
    let payloads = item.events.iter_mut().filter_map(|event| event.payload.as_object_mut());
    for facts in payloads.chain(&mut item.message.metadata) {
        facts.insert(key.to_owned(), value.clone());
    }
}
