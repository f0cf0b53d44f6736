//! The OS keyring. Its calls block, perhaps on a prompt, so one thread makes them all in order.
//!
//! Once the user has cancelled an unlock dialog, no call raises another until they ask for something.

#[cfg(all(unix, not(target_os = "macos")))]
mod secret_service;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};

use keyring_core::{CredentialStore, Entry, Error};
use perch_ports::{Keyring, KeyringError, Secret};
use tokio::sync::oneshot;

#[cfg(all(unix, not(target_os = "macos")))]
use self::secret_service::Lock;

const SERVICE: &str = "perch";

type Job = Box<dyn FnOnce(&mut Worker) + Send>;

/// Connects on first use, and again after any failure: at login the keyring may come up late.
#[derive(Default)]
pub struct OsKeyring {
    jobs: OnceLock<mpsc::Sender<Job>>,
    was_cancelled: Arc<AtomicBool>,
}

struct Worker {
    connection: Option<Connection>,
    /// The accounts that were found locked.
    refused: HashSet<String>,
    was_cancelled: Arc<AtomicBool>,
}

struct Connection {
    store: Arc<CredentialStore>,
    lock: Lock,
}

impl OsKeyring {
    async fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> Result<T, KeyringError> + Send + 'static,
    ) -> Result<T, KeyringError> {
        let jobs = self.jobs.get_or_init(|| {
            let (jobs, queue) = mpsc::channel::<Job>();
            let was_cancelled = self.was_cancelled.clone();
            std::thread::spawn(move || {
                let mut worker =
                    Worker { connection: None, refused: HashSet::new(), was_cancelled };
                queue.into_iter().for_each(|job| job(&mut worker));
            });
            jobs
        });
        let (reply, answer) = oneshot::channel();
        // Skip a call that was cancelled while it waited behind a prompt, so that it raises no
        // prompt of its own.
        let job: Job = Box::new(move |worker| {
            if !reply.is_closed() {
                let _ = reply.send(work(worker));
            }
        });
        let gone = || KeyringError::Absent("the keyring's thread has ended".into());
        jobs.send(job).map_err(|_| gone())?;
        answer.await.map_err(|_| gone())?
    }

    async fn with_entry<T: Send + 'static>(
        &self,
        account: &str,
        act: impl Fn(&Entry) -> keyring_core::Result<T> + Send + 'static,
    ) -> Result<T, KeyringError> {
        let account = account.to_owned();
        self.on_thread(move |worker| {
            let may_prompt = !worker.was_cancelled.load(Ordering::Relaxed);
            let result = worker.run(|Connection { store, lock }| {
                lock.enter(&account, may_prompt, || act(&store.build(SERVICE, &account, None)?))
            });
            if matches!(result, Err(KeyringError::Locked(_))) {
                worker.was_cancelled.fetch_or(may_prompt, Ordering::Relaxed);
                worker.refused.insert(account);
            } else if result.is_ok() && worker.refused.remove(&account) {
                // It has been unlocked, so the next lock may ask again.
                worker.was_cancelled.store(false, Ordering::Relaxed);
            }
            result
        })
        .await
    }
}

impl Worker {
    fn run<T>(
        &mut self,
        act: impl Fn(&Connection) -> keyring_core::Result<T>,
    ) -> Result<T, KeyringError> {
        // A keyring that was restarted has forgotten the old connection's session.
        match self.connection.as_ref().map(|connection| act(connection).map_err(explain)) {
            None | Some(Err(KeyringError::Absent(_))) => self.connection = None,
            Some(result) => return result,
        }
        act(self.connection.insert(connect().map_err(explain)?)).map_err(explain)
    }
}

/// The Keychain does not say beforehand whether it will ask, and Windows never asks.
#[cfg(any(windows, target_os = "macos"))]
struct Lock;

#[cfg(any(windows, target_os = "macos"))]
impl Lock {
    fn connect() -> keyring_core::Result<Self> {
        Ok(Self)
    }

    fn is_shut(&self, _account: &str) -> keyring_core::Result<bool> {
        Ok(false)
    }

    fn enter<T>(
        &self,
        _account: &str,
        _may_prompt: bool,
        act: impl FnOnce() -> keyring_core::Result<T>,
    ) -> keyring_core::Result<T> {
        #[cfg(target_os = "macos")]
        let _no_dialogs = (!_may_prompt)
            .then(security_framework::os::macos::keychain::SecKeychain::disable_user_interaction);
        act()
    }
}

/// Whether a status of the Keychain means that it stays shut: the user cancelled or mistyped, or
/// no dialog can be shown.
#[cfg(any(target_os = "macos", test))]
fn is_keychain_shut(status: i32) -> bool {
    matches!(status, -128 | -25293 | -25308)
}

/// Errors are only ever displayed: the `Debug` form of some holds the secret.
fn explain(error: Error) -> KeyringError {
    match error {
        #[cfg(target_os = "macos")]
        Error::PlatformFailure(cause)
            if cause
                .downcast_ref::<security_framework::base::Error>()
                .is_some_and(|error| is_keychain_shut(error.code())) =>
        {
            KeyringError::Locked(cause.to_string())
        }
        Error::PlatformFailure(_) | Error::NoDefaultStore => {
            KeyringError::Absent(error.to_string())
        }
        Error::NoStorageAccess(_) => KeyringError::Locked(error.to_string()),
        _ => KeyringError::Refused(error.to_string()),
    }
}

fn connect() -> keyring_core::Result<Connection> {
    #[cfg(target_os = "macos")]
    use apple_native_keyring_store::keychain::Store;
    #[cfg(windows)]
    use windows_native_keyring_store::Store;
    #[cfg(all(unix, not(target_os = "macos")))]
    use zbus_secret_service_keyring_store::Store;

    Ok(Connection { store: Store::new()?, lock: Lock::connect()? })
}

#[async_trait::async_trait]
impl Keyring for OsKeyring {
    async fn get(&self, account: &str) -> Result<Option<Secret>, KeyringError> {
        self.with_entry(account, |entry| match entry.get_secret() {
            Err(Error::NoEntry) => Ok(None),
            found => Ok(Some(Secret::new(String::from_utf8_lossy(&found?)))),
        })
        .await
    }

    async fn set(&self, account: &str, secret: Secret) -> Result<(), KeyringError> {
        // Store bytes. Windows stores a password as UTF-16, which would halve the size limit.
        self.with_entry(account, move |entry| entry.set_secret(secret.expose().as_bytes())).await
    }

    async fn delete(&self, account: &str) -> Result<(), KeyringError> {
        self.with_entry(account, |entry| match entry.delete_credential() {
            Err(Error::NoEntry) => Ok(()),
            deleted => deleted,
        })
        .await
    }

    async fn is_locked(&self) -> bool {
        let asking = self.on_thread(|worker| worker.run(|connection| connection.lock.is_shut("")));
        asking.await.unwrap_or(false)
    }

    fn allow_prompt(&self) {
        self.was_cancelled.store(false, Ordering::Relaxed);
    }

    fn capacity(&self) -> Option<usize> {
        cfg!(windows).then_some(2560)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cancelled_keychain_prompt_means_locked_and_a_missing_item_does_not() {
        assert_eq!([-128, -25300].map(super::is_keychain_shut), [true, false]);
    }
}
