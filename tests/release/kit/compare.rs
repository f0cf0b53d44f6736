//! Whether an answer still says all that the recorded one said.
//!
//! Every recorded field must be there with the same value. New fields are allowed. The exceptions
//! are listed here: a value that is not stable must only keep its type.

use std::mem::discriminant;

use chrono::Timelike;
use perch_ports::Time;
use serde_json::Value;

use super::recording::Recording;

/// Wording for people, which may be improved.
const PROSE: &[&str] = &[
    "description",
    "detail",
    "enforced",
    "help",
    "icon",
    "label",
    "meaning",
    "message",
    "note",
    "placeholder",
    "remark",
    "report",
    "trusted",
    "unit",
    "why",
];
/// Their wording may be improved too, but where there was no error there must be none.
const ERRORS: &[&str] = &["callbackError", "error", "failing"];
/// What depends on how long a running engine has taken, or how often it has tried.
const TIMING: &[&str] =
    &["attempts", "charts", "downSeconds", "failures", "log", "millis", "polls", "told"];
/// Lists that may gain items, at any place.
const GROWING: &[&str] = &["checks", "choices", "events", "fields", "opml", "presets"];
/// Results that a release got wrong: the key, its JSON then, and how its JSON starts now.
const CORRECTED: &[(&str, &str, &str)] = &[
    // An outage has the user's name for the site, and is one thread from down to back.
    ("title", r#""shop.test is back""#, r#""shop is back""#),
    ("threadId", "null", r#""incident:"#),
    // A calendar that is read every 15 minutes misses a meeting that is added at short notice.
    ("default", "900", "120"),
    // The form of `job` hid the settings for starting a run.
    ("advanced", "true", "false"),
    // A notification from a forge says who did what.
    ("content", r#""You were mentioned in octo/hello.""#, r#""hubot opened issue octo/hello#"#),
    ("content", r#""You were mentioned in octo/private.""#, r#""hubot opened issue octo/private#"#),
    (
        "content",
        r#""You were mentioned in acme/web/shop!7.""#,
        r#""ada mentioned you in merge request"#,
    ),
    ("sender", "null", r#"{"id":"2","name":"hubot"}"#),
];
/// The sources of recorded messages that now share the row of a notification. Their own events must
/// still be raised.
const JOINED: &[&str] = &["github:issue:5000000007:2026-12-27T11:05:27Z"];
/// Keys that name an item of such a list.
const IDENTIFIERS: &[&str] = &["key", "id", "name", "type"];

pub struct Comparison {
    version: Value,
    /// Set if an engine has run since this time, which is when the folder was recorded.
    running_since: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Value,
    Type,
}

impl Comparison {
    /// For answers that come from the stored folder alone.
    pub fn stored(recording: &Recording) -> Self {
        Self { version: recording.about("version"), running_since: None }
    }

    /// For the answers of an engine that has been started.
    pub fn running(recording: &Recording) -> Self {
        Self { running_since: Some(recording.stopped()), ..Self::stored(recording) }
    }

    /// A line for each difference, which starts with its path.
    pub fn differences(&self, recorded: &Value, actual: &Value) -> Vec<String> {
        self.compare("$", recorded, actual, Depth::Value)
    }

    fn compare(&self, path: &str, recorded: &Value, actual: &Value, depth: Depth) -> Vec<String> {
        match (recorded, actual) {
            (Value::Object(recorded), Value::Object(actual)) => {
                let field = |(key, value): (&String, &Value)| {
                    let path = format!("{path}.{key}");
                    let depth = if self.is_unstable(key, value) { Depth::Type } else { depth };
                    match actual.get(key) {
                        Some(actual) if is_corrected(key, value, actual) => Vec::new(),
                        Some(actual) => self.compare(&path, value, actual, depth),
                        None => vec![format!("{path}: is missing")],
                    }
                };
                recorded.iter().flat_map(field).collect()
            }
            (Value::Array(recorded), Value::Array(actual)) => match depth {
                Depth::Value => self.compare_lists(path, recorded, actual),
                // The first item stands for all.
                Depth::Type => match recorded.first().zip(actual.first()) {
                    Some((recorded, actual)) => self.compare(path, recorded, actual, depth),
                    None if recorded.is_empty() => Vec::new(),
                    None => vec![format!("{path}: is empty")],
                },
            },
            _ if self.agree(recorded, actual, depth) => Vec::new(),
            _ => vec![format!("{path}: was {recorded}, is {actual}")],
        }
    }

    fn compare_lists(&self, path: &str, recorded: &[Value], actual: &[Value]) -> Vec<String> {
        let recorded: &[Value] =
            &recorded.iter().filter(|item| !is_joined(item)).cloned().collect::<Vec<_>>();
        let compare = |place: usize, actual: &Value| {
            self.compare(&format!("{path}[{place}]"), &recorded[place], actual, Depth::Value)
        };
        if may_grow(path, recorded) {
            let closest = |place: usize| {
                let namesakes = actual.iter().filter(|item| is_namesake(&recorded[place], item));
                let closest = namesakes.map(|item| compare(place, item)).min_by_key(Vec::len);
                closest.unwrap_or_else(|| vec![format!("{path}: lacks {}", recorded[place])])
            };
            (0..recorded.len()).flat_map(closest).collect()
        } else if recorded.len() == actual.len() {
            actual.iter().enumerate().flat_map(|(place, item)| compare(place, item)).collect()
        } else {
            vec![format!("{path}: had {} items, has {}", recorded.len(), actual.len())]
        }
    }

    fn is_unstable(&self, key: &str, recorded: &Value) -> bool {
        let is_prose = PROSE.contains(&key) && !recorded.as_str().is_some_and(is_status_text);
        is_prose
            || (ERRORS.contains(&key) && recorded.is_string())
            || (self.running_since.is_some() && TIMING.contains(&key))
            || (key == "version" && *recorded == self.version)
    }

    fn agree(&self, recorded: &Value, actual: &Value, depth: Depth) -> bool {
        if let Some(time) = as_time(recorded) {
            // The stand-ins date their items in whole seconds, and the engine's clock does not.
            let is_new = self.running_since.is_some_and(|since| time > since);
            let is_stable = depth == Depth::Value && !(is_new && time.nanosecond() != 0);
            return if is_stable { recorded == actual } else { as_time(actual).is_some() };
        }
        match (recorded, actual) {
            // A null shows no type.
            (Value::Null, _) if depth == Depth::Type => true,
            _ if depth == Depth::Type => discriminant(recorded) == discriminant(actual),
            (Value::String(recorded), Value::String(actual)) if is_status_text(recorded) => {
                without_digits(recorded) == without_digits(actual)
            }
            _ => recorded == actual,
        }
    }
}

fn is_corrected(key: &str, recorded: &Value, actual: &Value) -> bool {
    CORRECTED.iter().any(|&(corrected, then, now)| {
        corrected == key
            && recorded.to_string().as_str() == then
            && actual.to_string().starts_with(now)
    })
}

/// For a message, and for its `message.received`.
fn is_joined(recorded: &Value) -> bool {
    JOINED
        .iter()
        .any(|source| recorded["source"] == *source || recorded["payload"]["source"] == *source)
}

fn may_grow(path: &str, recorded: &[Value]) -> bool {
    let is_plugin_list = recorded.first().is_some_and(|item| item.get("presets").is_some());
    let is_event_type_list = recorded.contains(&"message.received".into());
    is_plugin_list
        || is_event_type_list
        || path.rsplit('.').next().is_some_and(|key| GROWING.contains(&key))
}

fn is_namesake(recorded: &Value, actual: &Value) -> bool {
    match IDENTIFIERS.iter().find(|key| recorded.get(key).is_some()) {
        Some(key) => recorded[key] == actual[key],
        None => recorded.is_object() || recorded == actual,
    }
}

/// The status texts are promised word for word. Their digits hold the time of day.
fn is_status_text(text: &str) -> bool {
    text.starts_with("Synced ") || text == "Loop stopped"
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

fn as_time(value: &Value) -> Option<Time> {
    value.as_str()?.parse().ok()
}

#[test]
fn only_a_lost_or_changed_field_is_a_difference() {
    use serde_json::json;

    let comparison = Comparison { version: "1.0.0".into(), running_since: None };
    let recorded = json!({"unread": 1, "help": "Old", "items": [1], "checks": [{"name": "a"}]});
    let differences = |key: &str, value: Value| {
        let mut actual = recorded.clone();
        actual[key] = value;
        comparison.differences(&recorded, &actual).len()
    };
    assert_eq!(differences("added", json!(true)), 0);
    assert_eq!(differences("help", json!("New")), 0);
    assert_eq!(differences("checks", json!([{"name": "b"}, {"name": "a"}])), 0);
    assert_eq!(differences("unread", json!(2)), 1);
    assert_eq!(differences("help", json!(null)), 1);
    assert_eq!(differences("items", json!([1, 1])), 1);
    assert_eq!(differences("checks", json!([{"name": "b"}])), 1);
    assert_eq!(comparison.differences(&recorded, &json!({})).len(), 4);
}
