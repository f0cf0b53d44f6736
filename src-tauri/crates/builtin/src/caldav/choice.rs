//! The `calendars` setting: what can be chosen, and what a choice selects.

use perch_connector::{Failure, Warning};
use serde_json::Value;

use super::multistatus::Resource;

fn calendars(members: &[Resource]) -> Vec<&Resource> {
    members.iter().filter(|one| one.is_calendar && one.takes_events).collect()
}

/// Each calendar's value and label. The value is its name, unless that would not single it out.
pub fn options(members: &[Resource]) -> Value {
    let all = calendars(members);
    let option = |one: &&Resource| {
        let title = one.title();
        let is_shared = all.iter().filter(|other| other.is_called(&title)).count() > 1;
        (if is_shared || title.contains(',') { one.id() } else { title.clone() }, title)
    };
    all.iter().map(option).collect()
}

/// The calendars to follow, and a warning if some that are wanted are not there.
pub fn select<'a>(
    members: &'a [Resource],
    wanted: &[String],
) -> Result<(Vec<&'a Resource>, Option<Warning>), Failure> {
    let mut chosen = calendars(members);
    if chosen.is_empty() {
        let message =
            "This account has no calendar of events yet. Make one there, or check the user name.";
        return Ok((chosen, Some(Warning { message: message.into(), field: Some("user".into()) })));
    }
    let missing = wanted.iter().find(|name| !chosen.iter().any(|one| one.is_called(name)));
    let message = missing.map(|name| {
        let titles: Vec<_> = chosen.iter().take(10).map(|one| one.title()).collect();
        format!(
            "This account has no calendar called \"{name}\". Choose from {}.",
            titles.join(", ")
        )
    });
    chosen.retain(|one| wanted.is_empty() || wanted.iter().any(|name| one.is_called(name)));
    match message {
        Some(message) if chosen.is_empty() => Err(Failure::remote(message).on("calendars")),
        _ => Ok((
            chosen,
            message.map(|message| Warning { message, field: Some("calendars".into()) }),
        )),
    }
}
