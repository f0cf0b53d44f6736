//! Error pages like to quote the request. This keeps its secrets out of what Perch quotes in turn.

use std::cmp::Reverse;

use url::Url;

use super::Credential;
use crate::text::spellings;

/// A part of a URL shorter than this is a word or a number, and no key.
const SHORTEST_KEY: usize = 12;

/// What a request said that may be a secret. Any URL may be one.
#[derive(Clone, Default)]
pub(super) struct Echoes {
    urls: Vec<Url>,
    credentials: Vec<Credential>,
}

impl Echoes {
    pub fn note_url(&mut self, url: &Url) {
        self.urls.push(url.clone());
    }

    pub fn note_credential(&mut self, credential: &Credential) {
        self.credentials.push(credential.clone());
    }

    pub fn hide(&self, text: &str) -> String {
        let mut secrets: Vec<_> = self.credentials.iter().flat_map(Credential::secrets).collect();
        for url in &self.urls {
            let target = &url[url::Position::BeforePath..url::Position::AfterQuery];
            let parts = target.split(['/', '?', '&', '=']).map(str::to_owned);
            let decoded = url.query_pairs().map(|(_, value)| value.into_owned());
            secrets.extend(parts.chain(decoded).filter(|part| part.len() >= SHORTEST_KEY));
            secrets.push(target.to_owned());
        }
        secrets.retain(|secret| secret.len() > 1);
        let mut secrets: Vec<_> = secrets.iter().flat_map(|secret| spellings(secret)).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }
}
