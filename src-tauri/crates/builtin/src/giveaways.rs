//! What gives a secret address away. Private feeds and calendars repeat it in their texts and links.

use perch_connector::Secret;
use perch_connector::text::edit_strings;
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
            // A key is long and has digits in it, unlike a folder that the site's links share.
            let keys = target.split(['/', '?', '&', '=', '.']).filter(|part| {
                part.len() >= SHORTEST_KEY && part.contains(|c: char| c.is_ascii_digit())
            });
            let values = url.query().into_iter().flat_map(|query| query.split('&'));
            let values = values.filter_map(|pair| pair.rsplit('=').next());
            let whole = Some(target).filter(|target| target.len() >= SHORTEST_KEY);
            let values = values.filter(|value| value.len() >= SHORTEST_KEY);
            parts.extend(whole.into_iter().chain(keys).chain(values).map(str::to_owned));
            parts.extend(url.password().filter(|word| !word.is_empty()).map(str::to_owned));
        }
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
