//! Takes known secrets out of text, since servers echo them in errors.

use percent_encoding::percent_decode_str;
use perch_connector::text::spellings;
use perch_connector::{Failure, Secret};
use url::Url;

#[derive(Clone, Default)]
pub(crate) struct Scrubber(Vec<Secret>);

impl Scrubber {
    pub fn learn(&mut self, secret: &Secret) {
        let whole = secret.expose().trim();
        let mut parts = vec![whole.to_owned()];
        if let Ok(url) = Url::parse(whole) {
            parts.extend(
                url.password().map(|text| percent_decode_str(text).decode_utf8_lossy().into()),
            );
            let segments = url.path_segments().into_iter().flatten().map(str::to_owned);
            let values = url.query_pairs().map(|(_, value)| value.into_owned());
            parts.extend(segments.chain(values).filter(|part| part.len() >= 8));
        }
        // Replacing something shorter would garble ordinary words, and so give it away.
        for part in parts.into_iter().filter(|part| part.len() >= 4) {
            for form in spellings(&part).map(Secret::new) {
                if !self.0.contains(&form) {
                    self.0.push(form);
                }
            }
        }
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.expose().len()));
    }

    pub fn text(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.to_owned(), |text, secret| text.replace(secret.expose(), "[secret]"))
    }

    pub fn value(&self, value: &mut serde_json::Value) {
        perch_connector::text::edit_strings(value, &|text| *text = self.text(text));
    }

    pub fn failure(&self, failure: Failure) -> Failure {
        let message = perch_connector::text::one_line(&self.text(&failure.message), 600);
        Failure { message, detail: failure.detail.as_deref().map(|d| self.text(d)), ..failure }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_address_is_scrubbed_whole_and_in_parts() {
        let mut scrubber = Scrubber::default();
        scrubber.learn(&Secret::new(
            "https://me:p%40ssword@example.org/feed/0123456789?key=abcdefghij",
        ));
        let echoed = "no /feed/0123456789 for abcdefghij and p@ssword at example.org";
        assert_eq!(
            scrubber.text(echoed),
            "no /feed/[secret] for [secret] and [secret] at example.org"
        );
    }
}
