//! Reads a JSON reply in which one value is malformed, so that it does not cost all the others.
//!
//! Servers cut text in the middle of a character, leave control characters unescaped and write
//! `NaN`. `serde_json` has no switch for these, so the text is repaired before it is parsed.

use std::borrow::Cow;

use perch_connector::Failure;
use perch_connector::http::{Reply, has_too_many_values};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub trait LenientJson {
    /// Like [`Reply::json`], with malformed values repaired.
    fn lenient_json<T: DeserializeOwned>(&self) -> Result<T, Failure>;

    /// The same for a reply that holds ids. A whole number beyond 64 bits becomes text, since it
    /// would be rounded.
    fn exact_json(&self) -> Result<Value, Failure>;
}

impl LenientJson for Reply {
    fn lenient_json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        self.json().or_else(|failure| {
            repaired(&text_of(self), false)
                .and_then(|value| serde_json::from_value(value).ok())
                .ok_or(failure)
        })
    }

    fn exact_json(&self) -> Result<Value, Failure> {
        let has_long_number =
            self.body.split(|byte| !byte.is_ascii_digit()).any(|run| run.len() > 18);
        has_long_number
            .then(|| repaired(&text_of(self), true))
            .flatten()
            .map_or_else(|| self.lenient_json(), Ok)
    }
}

pub fn repaired(text: &str, quotes_long_numbers: bool) -> Option<Value> {
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut whole = String::with_capacity(rest.len());
    while let Some(start) = rest.find(|c: char| c == '"' || is_in_word(c)) {
        whole.push_str(&rest[..start]);
        rest = &rest[start..];
        if let Some(string) = rest.strip_prefix('"') {
            rest = copy_string(string, &mut whole)?;
            continue;
        }
        let (word, after) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
        let is_whole = word.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        let is_long = is_whole && word.parse::<i64>().is_err() && word.parse::<u64>().is_err();
        match word.parse::<f64>() {
            Ok(_) if is_long && quotes_long_numbers => whole.extend(["\"", word, "\""]),
            Ok(number) if !number.is_finite() => whole.push_str("null"),
            _ => whole.push_str(word),
        }
        rest = after;
    }
    whole.push_str(rest);
    if has_too_many_values(whole.as_bytes()) {
        return None;
    }
    serde_json::from_str(&whole).ok()
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '+' | '.')
}

/// JSON is UTF-8 unless it shows otherwise. A character that is cut off at the end of a text does not.
fn text_of(reply: &Reply) -> Cow<'_, str> {
    let kind = reply.content_type().to_ascii_lowercase();
    let is_labelled_otherwise = kind.contains("charset") && !kind.contains("utf-8");
    let mut chunks = reply.body.utf8_chunks().skip(1).peekable();
    let is_only_cut =
        chunks.peek().is_some() && chunks.all(|after| after.valid().starts_with(['"', '.', '…']));
    if is_only_cut && !is_labelled_otherwise {
        String::from_utf8_lossy(&reply.body)
    } else {
        reply.text()
    }
}

/// Copies a string, given what follows its opening quote. Returns what follows its closing one.
fn copy_string<'a>(mut rest: &'a str, whole: &mut String) -> Option<&'a str> {
    whole.push('"');
    loop {
        let (plain, special) = rest.split_at(rest.find(|c| matches!(c, '"' | '\\' | ..' '))?);
        whole.push_str(plain);
        let (length, replacement) = match special.as_bytes() {
            [b'"', ..] => {
                whole.push('"');
                return Some(&special[1..]);
            }
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => (2, None),
            [b'\\', b'u', digits @ ..] => {
                match (code_unit(special), special.get(6..).and_then(code_unit)) {
                    (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, None),
                    (Some(0xD800..0xE000), _) => (6, Some("\u{FFFD}".into())),
                    (Some(_), _) => (6, None),
                    (None, _) => {
                        let count =
                            digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
                        (2 + count, Some("\u{FFFD}".into()))
                    }
                }
            }
            [b'\\', b'\'', ..] => (2, Some("'".into())),
            [b'\\', ..] => (1, Some("\\\\".into())),
            [control, ..] => (1, Some(format!("\\u{control:04x}"))),
            [] => return None,
        };
        whole.push_str(replacement.as_deref().unwrap_or(&special[..length]));
        rest = &special[length..];
    }
}

/// The number in a `\uXXXX` at the start of `text`.
fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}
