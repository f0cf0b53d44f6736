//! Finds the link inside one that a mail gateway or a calendar service has wrapped.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::service::{query, segments};

/// The secure web address that `url` holds, if any.
pub fn target(url: &Url) -> Option<Url> {
    let host = url.host_str()?;
    let candidates = if host.starts_with("urldefense.") && url.path().starts_with("/v3/") {
        vec![proofpoint_v3(url)?]
    } else if host.starts_with("urldefense.") && url.path().starts_with("/v2/") {
        let escaped = query(url, "u")?.replace('-', "%").replace('_', "/");
        vec![percent_decode_str(&escaped).decode_utf8_lossy().into_owned()]
    } else if host.ends_with(".protection.sophos.com") {
        vec![base64_text(&query(url, "u")?)?]
    } else {
        // Safe Links, Google and most others have it in the query, and Cisco at the path's end.
        let values = url.query_pairs().map(|(_, value)| value.into_owned());
        values.chain(segments(url).pop()).collect()
    };
    candidates.iter().filter_map(|text| Url::parse(text).ok()).find(|url| url.scheme() == "https")
}

/// Mimecast keeps the link on its own server, and shows only where it leads.
pub fn hidden_host(url: &Url) -> Option<String> {
    let host = url.host_str()?;
    let is_mimecast = host.ends_with(".mimecast.com") || host.ends_with(".mimecastprotect.com");
    query(url, "domain").filter(|_| is_mimecast)
}

/// `/v3/__LINK__;CHARACTERS!…`. In the link, `*` stands for the next of the characters, which are in
/// Base64. `**` and a Base64 digit stand for that many of them and two more.
fn proofpoint_v3(url: &Url) -> Option<String> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let (link, rest) = url.as_str().split_once("/v3/__")?.1.rsplit_once("__;")?;
    let removed = base64_text(rest.split('!').next()?)?;
    let mut removed = removed.chars();
    let mut characters = link.chars().peekable();
    let mut whole = String::new();
    while let Some(character) = characters.next() {
        if character != '*' {
            whole.push(character);
            continue;
        }
        let count = match characters.next_if_eq(&'*') {
            Some(_) => DIGITS.find(characters.next()?)? + 2,
            None => 1,
        };
        whole.extend(removed.by_ref().take(count));
    }
    Some(whole)
}

fn base64_text(text: &str) -> Option<String> {
    let text = text.trim_end_matches('=').replace(['+', ' '], "-").replace('/', "_");
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(text).ok()?).ok()
}
