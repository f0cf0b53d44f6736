//! Turns what the user typed into a query of FTS5.

use perch_model::fold;

/// Asks for all of the words. The last may be the start of a longer one. Only letters and digits
/// reach FTS5, so nothing typed is a syntax error. `None` if there is no word.
pub fn of(typed: &str) -> Option<String> {
    let phrases: Vec<String> = typed.split_whitespace().filter_map(phrase).collect();
    let last = phrases.last()?;
    // One or two letters start too many words, so they must match a whole word. The number in a
    // reference such as `inv-2` starts far fewer.
    let (reference, token) = last.rsplit_once(' ').unwrap_or(("", last));
    let is_number = !reference.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit());
    let is_start = is_number || token.chars().count() >= 3;
    Some(format!("\"{}\"{}", phrases.join("\" \""), if is_start { "*" } else { "" }))
}

fn phrase(word: &str) -> Option<String> {
    let mut folded = String::new();
    fold::append(&mut folded, word);
    let parts = folded.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
    Some(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
        .filter(|all| !all.is_empty())
}
