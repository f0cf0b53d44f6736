//! Secrets on their way to and from the keyring.

mod env;
mod split;

pub(crate) use env::{from_env, variable_name};

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use perch_connector::{Failure, Time, locked};
use perch_model::views::SecretPlace;
use perch_model::{Job, tag};
use perch_ports::{Keyring, KeyringError, Secret};
use perch_store::{Connection, Result, outbox};

/// The one secret that belongs to no connector or rule.
pub const PROXY_PASSWORD: &str = "proxy password";
/// An unlock prompt can stay open for ever, so a call to the keyring gives up after this long.
const PROMPT_WAIT: Duration = Duration::from_secs(30);

pub(crate) struct Vault {
    keyring: Arc<dyn Keyring>,
    folder_id: String,
    /// Some systems show a prompt for every read, so each secret is read once.
    cache: Mutex<HashMap<String, Secret>>,
}

impl Vault {
    pub fn new(keyring: Arc<dyn Keyring>, folder_id: String) -> Self {
        Self { keyring: split::wrap_if_needed(keyring), folder_id, cache: Mutex::default() }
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
        let secret = with_prompt_timeout(self.keyring.get(&account)).await?;
        if let Some(secret) = &secret {
            locked(&self.cache).entry(account).or_insert_with(|| secret.clone());
        }
        Ok(secret)
    }

    pub async fn set(&self, owner: &str, key: &str, secret: Secret) -> Result<(), KeyringError> {
        let account = self.account(owner, key);
        with_prompt_timeout(self.keyring.set(&account, secret.clone())).await?;
        locked(&self.cache).insert(account, secret);
        Ok(())
    }

    pub async fn delete(&self, owner: &str, key: &str) -> Result<(), KeyringError> {
        let account = self.account(owner, key);
        locked(&self.cache).remove(&account);
        with_prompt_timeout(self.keyring.delete(&account)).await
    }

    /// Has the next read go to the keyring, where the user may have mended a rejected secret.
    pub fn clear_cache(&self, owner: &str) {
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
            SecretPlace::Keyring => self.get(owner, key).await?.ok_or_else(|| missing(key)),
            SecretPlace::Env(variable) => from_env(key, variable),
        }
    }

    /// Call it when the user asks for something that may need a secret. Until then, an unlock
    /// dialog that they cancelled stays away.
    pub fn allow_prompt(&self) {
        self.keyring.allow_prompt();
    }

    /// Shows the unlock dialog if need be.
    pub async fn unlock(&self) -> Result<(), KeyringError> {
        self.allow_prompt();
        with_prompt_timeout(self.probe()).await
    }

    /// What is wrong with the keyring, if anything. It shows no dialog.
    pub async fn problem(&self) -> Option<KeyringError> {
        let checking = async {
            match self.keyring.is_locked().await {
                true => Err(KeyringError::Locked("the keyring is locked".into())),
                false => self.probe().await,
            }
        };
        let checked = tokio::time::timeout(Duration::from_secs(3), checking).await;
        checked.unwrap_or_else(|_| Err(unanswered())).err()
    }

    async fn probe(&self) -> Result<(), KeyringError> {
        self.keyring.get(&self.account("probe", "none")).await.map(drop)
    }
}

async fn with_prompt_timeout<T>(
    call: impl Future<Output = Result<T, KeyringError>>,
) -> Result<T, KeyringError> {
    tokio::time::timeout(PROMPT_WAIT, call).await.unwrap_or_else(|_| Err(unanswered()))
}

fn unanswered() -> KeyringError {
    KeyringError::Locked("the keyring did not answer".into())
}

/// Queues the deletion of a secret. The outbox retries it if the keyring refuses.
pub(crate) fn forget_later(db: &Connection, owner: &str, key: &str, now: Time) -> Result<()> {
    let job = Job::ForgetSecret { owner: owner.to_owned(), key: key.to_owned() };
    outbox::put(db, &tag::forget(owner, key), &job, now)
}

fn missing(key: &str) -> Failure {
    let (name, remedy) = match key {
        "sign_in" => ("sign-in".into(), "Sign in again"),
        "url" => ("address".into(), "Enter it again"),
        PROXY_PASSWORD => (key.into(), "Enter it again in Settings › General"),
        _ => (key.replace('_', " "), "Enter it again"),
    };
    Failure::settings(key, format!("The {name} is not in the keyring. {remedy}."))
}
