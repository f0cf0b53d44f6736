//! Takes known secrets out of text, since servers echo them in errors.

use percent_encoding::percent_decode_str;
use perch_connector::text::{edit_strings, looks_like_a_key, spellings};
use perch_connector::{Failure, Secret};
use url::Url;

#[derive(Clone, Default)]
pub(crate) struct Scrubber {
    /// Longest first. With each, whether it is sure to be a secret, and no ordinary word of an address.
    known: Vec<(Secret, bool)>,
}

impl Scrubber {
    pub fn learn(&mut self, secret: &Secret) {
        let whole = secret.expose().trim();
        let mut parts = vec![(whole.to_owned(), whole.len() >= 8)];
        if let Ok(url) = Url::parse(whole) {
            let password = url.password().map(|text| percent_decode_str(text).decode_utf8_lossy());
            parts.extend(password.map(|text| (text.to_string(), text.len() >= 8)));
            let segments = url.path_segments().into_iter().flatten().map(str::to_owned);
            let values = url.query_pairs().map(|(_, value)| value.into_owned());
            let long = segments.chain(values).filter(|part| part.len() >= 8);
            parts.extend(long.map(|part| (part.clone(), looks_like_a_key(&part))));
        }
        // Replacing something shorter would garble ordinary words, and so give it away.
        for (part, is_sure) in parts.into_iter().filter(|(part, _)| part.len() >= 4) {
            for form in spellings(&part).map(|form| (Secret::new(form), is_sure)) {
                if !self.known.contains(&form) {
                    self.known.push(form);
                }
            }
        }
        self.known.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.expose().len()));
    }

    /// For data that a program will read, where a wrong guess would do harm.
    pub fn only_sure(&self) -> Self {
        Self { known: self.known.iter().filter(|(_, is_sure)| *is_sure).cloned().collect() }
    }

    pub fn text(&self, text: &str) -> String {
        let secrets = self.known.iter().map(|(secret, _)| secret.expose());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }

    pub fn value(&self, value: &mut serde_json::Value) {
        edit_strings(value, &|text| *text = self.text(text));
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

    #[test]
    fn data_keeps_the_ordinary_words_of_a_secret_address() {
        let mut scrubber = Scrubber::default();
        scrubber
            .learn(&Secret::new("https://example.org/executions/1?env=production&key=k9Xp2mQ7vL"));
        let data = "/executions/production.mp4?key=k9Xp2mQ7vL";
        assert_eq!(scrubber.only_sure().text(data), "/executions/production.mp4?key=[secret]");
    }
}
