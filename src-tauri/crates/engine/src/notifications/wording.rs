//! The words of a notification that stands for new messages, or for several things at once.

use perch_connector::Priority;
use perch_connector::text::{counted, one_line};
use perch_model::views::MessageSummary;
use perch_model::{MessageId, Notice, NoticeKind, page};

use super::announcements::{Source, Unannounced};

pub(super) const LINES: usize = 4;

/// The notification that a message has to itself.
pub(super) fn message(message: &MessageSummary) -> Notice {
    let source = source_of(message);
    let from: Vec<_> = message.sender.as_deref().into_iter().chain([source]).collect();
    // "Shop is down" needs no line that says "Shop".
    let is_named = message.sender.is_none() && message.title.starts_with(&format!("{source} "));
    let from = if is_named { String::new() } else { one_line(&from.join(" · "), 80) };
    let body = format!("{from}\n{}", message.snippet);
    Notice::news(&message.title, body.trim().to_owned(), page::message(message.id))
        .with_priority(message.priority)
        .with_private_title(&format!("{source}: 1 {}", noun(message.priority)))
        .until_read(MessageId(message.id))
}

/// Several messages of one priority. Those of high priority are always given by their titles.
pub(super) fn messages(all: &Unannounced, priority: Priority) -> Notice {
    let Unannounced { ids, latest, sources, source_count } = all;
    let items = counted(ids.len(), noun(priority));
    let (title, page) = match &sources[..] {
        [Source { newest, .. }] => {
            let page = newest.connector.as_deref().map_or(page::INBOX.into(), page::inbox_of);
            (format!("{}: {items}", source_of(newest)), page)
        }
        _ if priority == Priority::High => (items, page::TODAY.into()),
        _ => (items, page::INBOX.into()),
    };
    let body = match sources.len() {
        1 => first_lines(latest.iter().map(|message| one_line(&message.title, 70)), ids.len()),
        _ if priority == Priority::High => first_lines(latest.iter().map(with_source), ids.len()),
        _ => first_lines(sources.iter().map(source_line), *source_count),
    };
    Notice::news(&title, body, page).with_priority(priority).with_private_title(&title)
}

fn noun(priority: Priority) -> &'static str {
    match priority {
        Priority::Urgent => "urgent item",
        Priority::High => "important item",
        Priority::Normal => "new item",
    }
}

/// The message of a watched command has no connector.
fn source_of(message: &MessageSummary) -> &str {
    message.connector.as_deref().unwrap_or("Watches")
}

fn with_source(message: &MessageSummary) -> String {
    one_line(&format!("{}: {}", source_of(message), message.title), 70)
}

fn source_line(Source { newest, count }: &Source) -> String {
    if *count == 1 { with_source(newest) } else { format!("{}: {count}", source_of(newest)) }
}

/// Notices that share one notification with each other, or with new messages.
pub(super) fn shared(
    notices: &[Notice],
    important: &Unannounced,
    ordinary: &Unannounced,
    was_deferred: bool,
    hide_text: bool,
) -> Notice {
    let are_all_errors = notices.iter().all(|notice| notice.kind() == NoticeKind::SyncError);
    if are_all_errors && important.ids.is_empty() && ordinary.ids.is_empty() {
        return shared_sync_error(notices);
    }
    let (alerts, news): (Vec<_>, Vec<_>) = notices.iter().partition(|notice| notice.lasting);
    let line = |notice: &&Notice| one_line(&format!("{}: {}", notice.title, notice.body), 90);
    let count =
        |all: &Unannounced, noun| (!all.ids.is_empty()).then(|| counted(all.ids.len(), noun));
    // Alerts come first, and a click opens the page of the first one.
    let mut lines: Vec<_> = alerts.iter().map(line).collect();
    match hide_text || important.ids.len() >= LINES {
        true => lines.extend(count(important, noun(Priority::High))),
        false => lines.extend(important.latest.iter().map(with_source)),
    }
    // After the title of an important item, "1 new item" would seem to mean that one.
    let rest = if important.ids.is_empty() { noun(Priority::Normal) } else { "other item" };
    lines.extend(count(ordinary, rest));
    lines.extend(news.iter().map(line));
    let total = lines.len();
    let title = if was_deferred {
        "While notifications were held".into()
    } else {
        format!("{total} updates")
    };
    let page = alerts.first().map_or(page::INBOX.into(), |notice| notice.page.clone());
    let body = first_lines(lines.into_iter(), total);
    Notice { lasting: !alerts.is_empty(), ..Notice::news(&title, body, page) }
}

/// A line for each text, with the connectors that have it: "a, b: Failed to sync after 3 attempts: …".
fn shared_sync_error(alerts: &[Notice]) -> Notice {
    let mut causes: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut hidden = 0;
    for alert in alerts {
        let (name, text) = match &alert.sync_error {
            Some(error) if !error.text.is_empty() => (error.name.as_str(), error.text.as_str()),
            _ => (alert.body.as_str(), ""),
        };
        match causes.iter().position(|(known, _)| !text.is_empty() && *known == text) {
            Some(at) => causes[at].1.push(name),
            None if causes.len() < LINES => causes.push((text, vec![name])),
            None => hidden += 1,
        }
    }
    let lines = causes.iter().map(|(text, names)| cause_line(text, names));
    let body = first_lines(lines, causes.len() + hidden);
    Notice { body, page: page::PLUGINS.into(), ..alerts[0].clone() }
}

fn cause_line(text: &str, names: &[&str]) -> String {
    let mut line = names[..names.len().min(LINES)].join(", ");
    if names.len() > LINES {
        line += &format!(" and {} more", names.len() - LINES);
    }
    if text.is_empty() { line } else { format!("{line}: {text}") }
}

fn first_lines(lines: impl Iterator<Item = String>, count: usize) -> String {
    let mut lines: Vec<_> = lines.take(LINES).collect();
    if count > lines.len() {
        lines.push(format!("and {} more", count - lines.len()));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_alert_names_each_cause_once() {
        let failures = [("a", "No name."), ("b", "Refused."), ("c", "No name.")];
        let alerts =
            failures.map(|(name, why)| Notice::sync_error_with_text(name, why, "/".into()));
        assert_eq!(shared_sync_error(&alerts).body, "a, c: No name.\nb: Refused.");
    }

    #[test]
    fn a_shared_alert_counts_the_connectors_that_it_has_no_line_for() {
        let failures = [("a", 1), ("b", 2), ("c", 3), ("d", 4), ("e", 5), ("f", 5), ("g", 1)];
        let alerts = failures
            .map(|(name, why)| Notice::sync_error_with_text(name, &why.to_string(), "/".into()));
        assert_eq!(shared_sync_error(&alerts).body, "a, g: 1\nb: 2\nc: 3\nd: 4\nand 2 more");
    }
}
