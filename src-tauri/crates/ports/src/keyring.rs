//! Where secrets are kept.

use crate::Secret;

#[async_trait::async_trait]
pub trait Keyring: Send + Sync + 'static {
    /// `None` only when the keyring answered and has no such entry.
    async fn get(&self, account: &str) -> Result<Option<Secret>, KeyringError>;
    async fn set(&self, account: &str, secret: Secret) -> Result<(), KeyringError>;
    /// Deleting an entry that does not exist succeeds.
    async fn delete(&self, account: &str) -> Result<(), KeyringError>;

    /// Finds out without showing a dialog. False where that cannot be done.
    async fn is_locked(&self) -> bool {
        false
    }

    /// The user has asked for something, so an unlock dialog that they cancelled may come again.
    fn allow_prompt(&self) {}

    /// The most bytes that one entry holds, if there is a limit.
    fn capacity(&self) -> Option<usize> {
        None
    }
}

/// Each variant holds the OS's error text. Its `Display` form tells the user what to do.
#[derive(Debug, Clone, thiserror::Error)]
pub enum KeyringError {
    #[error(
        "No keyring is running. Start one (GNOME Keyring, KWallet or KeePassXC), or keep the \
         secret in an environment variable."
    )]
    Absent(String),
    #[error("The keyring is locked. Unlock it so that Perch can use its secrets.")]
    Locked(String),
    #[error("The keyring refused the secret: {0}")]
    Refused(String),
}

impl KeyringError {
    pub fn detail(&self) -> &str {
        let (Self::Absent(detail) | Self::Locked(detail) | Self::Refused(detail)) = self;
        detail
    }
}
