//! Secrets on their way to and from the keyring, and keeping them out of everything else.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use perch_connector::Failure;
use perch_ports::{Keyring, KeyringError, Secret};
use url::Url;

use crate::api::SecretPlace;
use crate::{locked, long_secrets};

/// An unlock prompt waits for ever, and a loop must not.
const PROMPT_WAIT: Duration = Duration::from_secs(30);

pub(crate) struct Vault {
    keyring: Arc<dyn Keyring>,
    folder_id: String,
    /// Some systems prompt for every read.
    cache: Mutex<HashMap<String, Secret>>,
}

impl Vault {
    pub fn new(keyring: Arc<dyn Keyring>, folder_id: String) -> Self {
        Self { keyring: long_secrets::fitted(keyring), folder_id, cache: Mutex::default() }
    }

    /// `owner` is the uid of a connector, a watch or a rule.
    fn account(&self, owner: &str, key: &str) -> String {
        format!("{}/{owner}/{key}", self.folder_id)
    }

    pub async fn get(&self, owner: &str, key: &str) -> Result<Option<Secret>, KeyringError> {
        let account = self.account(owner, key);
        if let Some(secret) = locked(&self.cache).get(&account) {
            return Ok(Some(secret.clone()));
        }
        let secret = patiently(self.keyring.get(&account)).await?;
        if let Some(secret) = &secret {
            locked(&self.cache).entry(account).or_insert_with(|| secret.clone());
        }
        Ok(secret)
    }

    pub async fn set(&self, owner: &str, key: &str, secret: Secret) -> Result<(), KeyringError> {
        let account = self.account(owner, key);
        patiently(self.keyring.set(&account, secret.clone())).await?;
        locked(&self.cache).insert(account, secret);
        Ok(())
    }

    pub async fn delete(&self, owner: &str, key: &str) -> Result<(), KeyringError> {
        let account = self.account(owner, key);
        locked(&self.cache).remove(&account);
        patiently(self.keyring.delete(&account)).await
    }

    /// Has the next read go to the keyring, where the user may have mended a rejected secret.
    pub fn distrust(&self, owner: &str) {
        let prefix = self.account(owner, "");
        locked(&self.cache).retain(|account, _| !account.starts_with(&prefix));
    }

    /// The secret of the setting `key`, from wherever it is kept.
    pub async fn fetch(
        &self,
        owner: &str,
        key: &str,
        place: &SecretPlace,
    ) -> Result<Secret, Failure> {
        match place {
            SecretPlace::Keyring => self.get(owner, key).await?.ok_or_else(|| {
                Failure::settings(key, format!("The {key} is not in the keyring. Enter it again."))
            }),
            SecretPlace::Env(variable) => from_env(key, variable),
        }
    }

    /// What is wrong with the keyring, if anything.
    pub async fn problem(&self) -> Option<KeyringError> {
        let probe = self.account("probe", "none");
        tokio::time::timeout(Duration::from_secs(3), self.keyring.get(&probe))
            .await
            .unwrap_or_else(|_| Err(unanswered()))
            .err()
    }
}

pub(crate) fn from_env(key: &str, variable: &str) -> Result<Secret, Failure> {
    let value = std::env::var(variable).ok().filter(|value| !value.trim().is_empty());
    value.map(Secret::new).ok_or_else(|| {
        let why = format!(
            "The variable {variable} is not set where Perch runs. Set it and restart Perch."
        );
        Failure::settings(key, why)
    })
}

async fn patiently<T>(
    call: impl Future<Output = Result<T, KeyringError>>,
) -> Result<T, KeyringError> {
    tokio::time::timeout(PROMPT_WAIT, call).await.unwrap_or_else(|_| Err(unanswered()))
}

fn unanswered() -> KeyringError {
    KeyringError::Locked("the keyring did not answer".into())
}

/// Takes known secrets out of text, since servers echo them in errors.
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
            let escaped = utf8_percent_encode(&part, NON_ALPHANUMERIC).to_string();
            for form in [part, escaped].map(Secret::new) {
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
