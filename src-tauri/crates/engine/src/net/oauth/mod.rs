//! OAuth 2 for every plugin: the sign-in that is under way, and the tokens that it leaves.

mod grant;
mod loopback;
mod protocol;
mod token_source;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use perch_connector::{Failure, Redactor, locked, oauth};
use perch_model::views::SignInPrompt;
use perch_model::{ApiError, Settings};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use self::grant::Grant;
use self::protocol::Client;
use super::HttpClient;
use crate::secrets::Vault;
use crate::tasks::Tasks;

pub(crate) use token_source::TokenOwner;

const SIGN_IN_WAIT: Duration = Duration::from_secs(15 * 60);

/// Only its holder may renew the tokens. It guards a grant that is not in the keyring yet.
type RenewalLock = Arc<tokio::sync::Mutex<Option<Grant>>>;

pub(crate) struct SignIns {
    tasks: Tasks,
    vault: Arc<Vault>,
    client: Arc<HttpClient>,
    pending: Mutex<Option<PendingSignIn>>,
    /// By the uid of a connector, or the id of a sign-in that is not saved yet.
    renewal_locks: Mutex<HashMap<String, RenewalLock>>,
}

struct PendingSignIn {
    id: String,
    outcome: watch::Receiver<Option<Result<(), Failure>>>,
    _cancel: DropGuard,
}

impl SignIns {
    pub fn new(tasks: Tasks, vault: Arc<Vault>, client: Arc<HttpClient>) -> Self {
        Self { tasks, vault, client, pending: Mutex::default(), renewal_locks: Mutex::default() }
    }

    /// Starts a sign-in, and cancels any that is under way.
    pub async fn begin(
        self: &Arc<Self>,
        provider: oauth::Provider,
        with_code: bool,
        redactor: Redactor,
    ) -> Result<SignInPrompt, ApiError> {
        // Report a locked keyring before the user goes through the service's pages.
        self.vault.unlock().await.map_err(|problem| Failure::from(problem).on(oauth::KEY))?;
        let offers_code = provider.device_url.is_some();
        let client = Client::new(self.client.get().await?, provider);
        let begun = client.begin(with_code).await.map_err(|failure| redactor.failure(failure))?;

        let id = perch_model::uid();
        let cancel = CancellationToken::new();
        let (ended, outcome) = watch::channel(None);
        let sign_ins = self.clone();
        let owner = id.clone();
        let waiting = cancel.clone().run_until_cancelled_owned(async move {
            let late = || Failure::auth(oauth::KEY, "The sign-in took too long. Try again.");
            let granted = tokio::time::timeout(SIGN_IN_WAIT, begun.granted).await;
            let outcome = match granted.unwrap_or_else(|_| Err(late())) {
                Ok(grant) => {
                    *sign_ins.renewal_lock(&owner).lock().await = Some(grant);
                    Ok(())
                }
                Err(failure) => Err(redactor.failure(failure)),
            };
            ended.send_replace(Some(outcome));
        });
        self.tasks.spawn(async { waiting.await.unwrap_or_default() });
        *locked(&self.pending) =
            Some(PendingSignIn { id: id.clone(), outcome, _cancel: cancel.drop_guard() });
        Ok(SignInPrompt { id, url: begun.url, code: begun.code, offers_code })
    }

    /// Ends once the user has signed in.
    pub async fn finish(&self, id: &str) -> Result<(), ApiError> {
        let cancelled = || ApiError::not_found("The sign-in was cancelled.");
        let outcome = {
            let pending = locked(&self.pending);
            pending
                .as_ref()
                .filter(|pending| pending.id == id)
                .map(|pending| pending.outcome.clone())
        };
        let mut outcome = outcome.ok_or_else(cancelled)?;
        let ended = outcome.wait_for(Option::is_some).await.ok().and_then(|ended| ended.clone());
        Ok(ended.ok_or_else(cancelled)??)
    }

    pub async fn cancel(&self, id: &str) {
        locked(&self.pending).take_if(|pending| pending.id == id);
        self.forget(id).await;
    }

    /// If `settings` name a finished sign-in, adds its tokens to the secrets that are to be saved.
    pub async fn add_tokens_to(&self, settings: &mut Settings) -> Result<(), Failure> {
        let Some(id) = &settings.sign_in else { return Ok(()) };
        let grant = self.renewal_lock(id).lock().await.clone().ok_or_else(oauth::not_signed_in)?;
        settings.enter(oauth::KEY.to_owned(), grant.write().expose().to_owned());
        Ok(())
    }

    /// Drops unsaved tokens. It waits for a renewal under way, which could overwrite newer ones.
    pub async fn forget(&self, owner: &str) {
        let lock = locked(&self.renewal_locks).remove(owner);
        if let Some(lock) = lock {
            lock.lock().await.take();
        }
    }

    fn renewal_lock(&self, owner: &str) -> RenewalLock {
        locked(&self.renewal_locks).entry(owner.to_owned()).or_default().clone()
    }
}

pub(crate) fn missing_client_id() -> ApiError {
    ApiError::invalid("A sign-in needs a client ID, for a service that offers one. Fill it in.")
        .on(oauth::CLIENT_ID)
}
