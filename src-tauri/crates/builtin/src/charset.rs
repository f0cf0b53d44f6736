//! Decodes a document whose labels may be missing or wrong.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub fn decode<'a>(body: &'a [u8], content_type: &str) -> Cow<'a, str> {
    let encoding = match body {
        [0xFF, 0xFE, 0, 0, rest @ ..] => return utf_32(rest, u32::from_le_bytes).into(),
        [0, 0, 0xFE, 0xFF, rest @ ..] => return utf_32(rest, u32::from_be_bytes).into(),
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ => choose(body, content_type),
    };
    // A byte-order mark overrules the choice.
    encoding.decode(body).0
}

fn choose(body: &[u8], content_type: &str) -> &'static Encoding {
    let head = String::from_utf8_lossy(&body[..body.len().min(1024)]);
    let declared = head.split_once("?>").and_then(|(prolog, _)| label(prolog, "encoding"));
    let served = label(content_type, "charset");
    // Many servers call everything Latin-1, so that one label yields to the document's own.
    let labels = if served == Some(WINDOWS_1252) { [declared, served] } else { [served, declared] };
    if body.is_ascii() && labels.contains(&Some(ISO_2022_JP)) {
        return ISO_2022_JP;
    }
    if is_mostly_utf_8(body) {
        return UTF_8;
    }
    let legacy = labels.into_iter().flatten().find(|label| label.output_encoding() != UTF_8);
    legacy.unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(body, true);
        detector.guess(None, Utf8Detection::Deny)
    })
}

/// Other encodings hardly ever pass for UTF-8, while a summary cut mid-character is common.
fn is_mostly_utf_8(body: &[u8]) -> bool {
    if str::from_utf8(body).is_ok() {
        return true;
    }
    let (mut good, mut bad) = (0, 0);
    for chunk in body.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good > 2 * bad
}

fn label(text: &str, key: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(key)?.1.trim_start_matches([' ', '=', '"', '\'']);
    Encoding::for_label_no_replacement(value.split([' ', ';', '"', '\'']).next()?.as_bytes())
}

fn utf_32(body: &[u8], read: fn([u8; 4]) -> u32) -> String {
    let decode = |unit: &[u8; 4]| char::from_u32(read(*unit)).unwrap_or('\u{FFFD}');
    body.as_chunks().0.iter().map(decode).collect()
}
