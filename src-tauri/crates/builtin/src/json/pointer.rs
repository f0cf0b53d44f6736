//! Tells what a value that points to the next page is: an address, or something to send back.

use url::Url;

use super::clues::plain;
use crate::service::segments;

/// The address that `text` gives, if it is one. `key` is the name that it came under. Where the
/// request has a place for a token, only a whole address counts.
pub fn address(key: &str, text: &str, current: &Url, takes_token: bool) -> Option<Url> {
    let key = plain(key);
    let key_ends = |words: &[&str]| words.iter().any(|word| key.ends_with(word));
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let first_part = text.split_once('/').map(|(first, _)| first.to_owned());
    let is_relative = starts(&["/", "./", "../"])
        || text.contains('?')
        || text.ends_with(".json")
        || key_ends(&["url", "uri", "link", "href"])
        || first_part.is_some_and(|first| segments(current).contains(&first));
    let is_token = takes_token || key_ends(&["cursor", "token"]);
    if !starts(&["http://", "https://"]) && (is_token || !is_relative) {
        return None;
    }
    let mut url = current.join(text).ok()?;
    // Behind a proxy, a server often does not know that it is reached by https.
    if current.scheme() == "https" && url.host() == current.host() {
        url.set_scheme("https").ok()?;
    }
    Some(url)
}

/// The query parameter that most likely takes a value which came under `key`: `page_token` for
/// `next_page_token`.
pub fn parameter(key: &str, text: &str) -> String {
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    match &*plain(key) {
        "next" | "nextpage" if is_number => "page".into(),
        "next" | "nextpagecursor" => "cursor".into(),
        "endcursor" => "after".into(),
        "nexttoken" => key.into(),
        _ => {
            let rest = key.strip_prefix("next").or(key.strip_prefix("Next")).unwrap_or(key);
            let mut letters = rest.trim_start_matches(['_', '-']).chars();
            letters
                .next()
                .map(|first| first.to_ascii_lowercase())
                .into_iter()
                .chain(letters)
                .collect()
        }
    }
}
