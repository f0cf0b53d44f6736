//! A connector's settings, split into plain and secret.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::form::{Field, Input};
use perch_connector::{Manifest, Secret, Values};
use serde_json::Value;
use url::Url;

use crate::views::SecretPlace;

/// The settings in which plugins name their server.
pub const ADDRESS_KEYS: [&str; 3] = ["url", "base_url", "host"];

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// What the user set, without defaults and without secrets.
    pub plain: Values,
    pub secrets: BTreeMap<String, SecretPlace>,
    /// Secrets just entered, which are not in the keyring yet.
    pub entered: BTreeMap<String, Secret>,
    /// The id of a sign-in that was just made.
    pub sign_in: Option<String>,
}

impl Settings {
    pub fn clear(&mut self, key: &str) {
        self.plain.remove(key);
        self.secrets.remove(key);
        self.entered.remove(key);
    }

    pub fn enter(&mut self, key: String, text: String) {
        self.secrets.insert(key.clone(), SecretPlace::Keyring);
        self.entered.insert(key, Secret::new(text));
    }

    /// Whether an address has changed to another server. A secret address that was entered again
    /// counts as changed, because the old one is not at hand to compare.
    pub fn names_another_server(&self, earlier: &Self, manifest: &Manifest) -> bool {
        let origin =
            |of: &Self, key: &str| Some(Url::parse(of.plain.get(key)?.as_str()?).ok()?.origin());
        let mut addresses =
            manifest.fields.iter().filter(|field| matches!(field.input, Input::Address { .. }));
        addresses.any(|Field { key, .. }| {
            self.entered.contains_key(key) || origin(self, key) != origin(earlier, key)
        })
    }

    /// The address or host of its server, unless that is a secret or the plugin's default.
    pub fn address(&self) -> Option<&str> {
        ADDRESS_KEYS.iter().find_map(|key| self.plain.get(*key)?.as_str())
    }

    /// The keys whose values are in the keyring.
    pub fn keyring_keys(&self) -> impl Iterator<Item = &String> {
        self.secrets.iter().filter(|(_, place)| **place == SecretPlace::Keyring).map(|(key, _)| key)
    }

    fn number(&self, manifest: &Manifest, key: &str) -> Option<u32> {
        let value = self
            .plain
            .get(key)
            .or_else(|| manifest.fields.iter().find(|field| field.key == key)?.default.as_ref())?;
        value.as_u64()?.try_into().ok()
    }

    pub fn interval(&self, manifest: &Manifest) -> TimeDelta {
        TimeDelta::seconds(self.number(manifest, "interval").unwrap_or(60).into())
    }

    pub fn timeout(&self, manifest: &Manifest) -> Duration {
        Duration::from_secs(self.number(manifest, "timeout").unwrap_or(60).into())
    }

    pub fn backfill(&self, manifest: &Manifest) -> TimeDelta {
        TimeDelta::days(self.number(manifest, "backfill").unwrap_or(0).into())
    }
}

/// Whether `text` is an address with a user or a password in it.
pub fn contains_login(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| !url.username().is_empty() || url.password().is_some())
}

/// Takes the login out of each address in a list, and returns whether there was any. A built-in plugin
/// has no use for one, and in a pasted clone address even a bare user is a token.
pub fn drop_logins(list: &mut Value, is_built_in: bool) -> bool {
    let mut found = false;
    for item in list.as_array_mut().into_iter().flatten() {
        let url = item
            .as_str()
            .filter(|text| contains_login(text))
            .and_then(|text| Url::parse(text).ok());
        // The user in `ssh://git@…` is no secret.
        if let Some(mut url) =
            url.filter(|url| (is_built_in && url.is_special()) || url.password().is_some())
        {
            let _ = url.set_username("").and(url.set_password(None));
            *item = url.as_str().into();
            found = true;
        }
    }
    found
}
