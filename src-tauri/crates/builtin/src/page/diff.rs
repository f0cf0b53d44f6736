//! Writes a page's changes for people: as plain lines, and as HTML with the changed words marked.

use std::time::Duration;

use htmlize::escape_text;
use perch_connector::text::counted;
use similar::{Algorithm, ChangeTag, TextDiff};

use super::changes::{Changes, Line};

const MAX_LINES: usize = 200;
/// After this, the comparison is finished coarsely.
const TIME_LIMIT: Duration = Duration::from_millis(200);
/// Two lines that share less than this are shown whole, and not word by word.
const MIN_LIKENESS: f32 = 0.4;

/// The plain text and the HTML.
pub fn write(changes: &Changes) -> (String, String) {
    let old: Vec<_> = changes.old.iter().map(|line| line.text).collect();
    let new: Vec<_> = changes.new.iter().map(|line| line.text).collect();
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .timeout(TIME_LIMIT)
        .diff_slices(&old, &new);
    let mut plain = Vec::new();
    let mut html = String::new();
    for group in diff.grouped_ops(0) {
        let Some((first, last)) = group.first().zip(group.last()) else { continue };
        let removed = differing(&changes.old[first.old_range().start..last.old_range().end]);
        let added = differing(&changes.new[first.new_range().start..last.new_range().end]);
        let room = MAX_LINES.saturating_sub(plain.len());
        let removed =
            &removed[..removed.len().min(room.div_ceil(2).max(room.saturating_sub(added.len())))];
        let added = &added[..added.len().min(room - removed.len())];
        if removed.is_empty() && added.is_empty() {
            continue;
        }
        plain.extend(removed.iter().map(|line| format!("− {line}")));
        plain.extend(added.iter().map(|line| format!("+ {line}")));
        let above = first.new_range().start.checked_sub(1).map(|place| new[place]);
        html += &paragraph(above, removed, added);
    }
    // A line that only repeats another, more or less often than before, may be paired with it above.
    if plain.is_empty() {
        let removed = changes.removed();
        let added = changes.added();
        plain.extend(
            removed
                .iter()
                .map(|line| format!("− {line}"))
                .chain(added.iter().map(|line| format!("+ {line}")))
                .take(MAX_LINES),
        );
        html = paragraph(None, &removed, &added);
    }
    let left_out = (changes.added().len() + changes.removed().len()).saturating_sub(plain.len());
    if left_out > 0 {
        let note = format!("And {} changed.", counted(left_out, "more line"));
        html += &format!("<p>{note}</p>");
        plain.push(note);
    }
    (plain.join("\n"), html)
}

fn differing<'a>(lines: &[Line<'a>]) -> Vec<&'a str> {
    lines.iter().filter(|line| line.differs).map(|line| line.text).collect()
}

/// `above` is the unchanged line before them, which shows where they are.
fn paragraph(above: Option<&str>, removed: &[&str], added: &[&str]) -> String {
    let mut lines: Vec<_> = above.map(|line| escape_text(line).into_owned()).into_iter().collect();
    let pairs = removed.iter().zip(added).map(|(old, new)| word_by_word(old, new));
    match pairs.collect::<Option<Vec<_>>>().filter(|_| removed.len() == added.len()) {
        Some(merged) => lines.extend(merged),
        None => {
            lines.extend(removed.iter().map(|line| marked(ChangeTag::Delete, line)));
            lines.extend(added.iter().map(|line| marked(ChangeTag::Insert, line)));
        }
    }
    format!("<p>{}</p>", lines.join("<br>"))
}

fn word_by_word(old: &str, new: &str) -> Option<String> {
    let diff = TextDiff::configure().timeout(TIME_LIMIT / 50).diff_words(old, new);
    let words = diff.iter_all_changes().map(|change| marked(change.tag(), change.value()));
    let merged = || {
        words
            .collect::<String>()
            .replace("</del><del>", "")
            .replace("</ins><ins>", "")
            .replace("</del><ins>", "</del> <ins>")
    };
    (diff.ratio() >= MIN_LIKENESS).then(merged)
}

fn marked(tag: ChangeTag, text: &str) -> String {
    let text = escape_text(text);
    match tag {
        ChangeTag::Equal => text.into_owned(),
        ChangeTag::Delete => format!("<del>{text}</del>"),
        ChangeTag::Insert => format!("<ins>{text}</ins>"),
    }
}
