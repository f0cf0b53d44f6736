//! What gives a secret address away. Private feeds and calendars repeat it in their texts and links.

use percent_encoding::percent_decode_str;
use perch_connector::Secret;
use perch_connector::text::{edit_strings, looks_like_a_key, spellings};
use serde_json::Value;
use url::{Position, Url};

/// A shorter query value is a word or a number, and no key.
const SHORTEST_KEY: usize = 12;

pub struct Giveaways(Vec<String>);

impl Giveaways {
    pub fn of<'a>(addresses: impl IntoIterator<Item = &'a Url>) -> Self {
        let mut parts = Vec::new();
        for url in addresses {
            let target = &url[Position::BeforePath..Position::AfterQuery];
            let keys =
                target.split(['/', '?', '&', '=', '.']).filter(|part| looks_like_a_key(part));
            let values = url.query().into_iter().flat_map(|query| query.split('&'));
            let values = values.filter_map(|pair| pair.rsplit('=').next());
            let whole = Some(target).filter(|target| target.len() >= SHORTEST_KEY);
            let values = values.filter(|value| value.len() >= SHORTEST_KEY);
            for part in whole.into_iter().chain(keys).chain(values) {
                parts.push(part.to_owned());
                parts.extend(spellings(&percent_decode_str(part).decode_utf8_lossy()));
            }
            parts.extend(url.password().filter(|word| !word.is_empty()).map(str::to_owned));
        }
        parts.dedup();
        Self(parts)
    }

    /// A token gives itself away. One of a few letters would garble ordinary words.
    #[must_use]
    pub fn and(mut self, token: Option<&Secret>) -> Self {
        let bare = token.and_then(|token| token.expose().rsplit(' ').next());
        self.0.extend(bare.filter(|bare| bare.len() >= 6).map(str::to_owned));
        self
    }

    pub fn hide_within(&self, value: &mut Value) {
        edit_strings(value, &|text| self.hide(text));
    }

    pub fn hide(&self, text: &mut String) {
        for part in &self.0 {
            if text.contains(part) {
                *text = text.replace(part, "…");
            }
        }
    }

    pub fn shows_in(&self, text: &str) -> bool {
        self.0.iter().any(|part| text.contains(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_known_however_it_is_spelt_and_a_folder_is_not() {
        for (target, echo, shows) in [
            ("/feed/QwErTyUiOpAsDfGhJkL/rss", "?auth=QwErTyUiOpAsDfGhJkL", true),
            ("/rss?key=Zx9%2BabCD12345%3D%3D", "Zx9+abCD12345==", true),
            ("/rss?key=k9Xp2mQ7vL", "?auth=k9Xp2mQ7vL", true),
            ("/MembersHeadlines/blog2024/rss", "/MembersHeadlines/blog2024/post", false),
        ] {
            let url = Url::parse(&format!("https://example.org{target}")).expect("a URL");
            assert_eq!(Giveaways::of([&url]).shows_in(echo), shows, "{target}");
        }
    }
}
