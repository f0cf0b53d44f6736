//! Splits a secret over several keyring entries where one entry is too small, as on Windows.

use std::sync::Arc;

use perch_ports::{Keyring, KeyringError, Secret};

/// The prefix of an entry that points to parts. No typed or pasted secret starts with it.
const POINTER: &str = "\u{1}parts ";

pub(super) fn wrap_if_needed(keyring: Arc<dyn Keyring>) -> Arc<dyn Keyring> {
    match keyring.capacity() {
        Some(capacity) => Arc::new(SplittingKeyring { keyring, capacity }),
        None => keyring,
    }
}

struct SplittingKeyring {
    keyring: Arc<dyn Keyring>,
    capacity: usize,
}

/// There are two sets of parts. A new value is written to the unused set before the pointer is
/// changed, so a kill leaves one value whole.
#[derive(Clone, Copy, Default)]
struct Parts {
    side: bool,
    count: usize,
}

impl Parts {
    fn read(entry: &Secret) -> Option<Self> {
        let (side, count) = entry.expose().strip_prefix(POINTER)?.split_once(' ')?;
        Some(Self { side: side.parse().ok()?, count: count.parse().ok()? })
    }

    fn accounts(self, account: &str) -> impl Iterator<Item = String> {
        (0..self.count).map(move |part| format!("{account}/{}.{part}", u8::from(self.side)))
    }
}

impl SplittingKeyring {
    async fn parts(&self, account: &str) -> Result<Parts, KeyringError> {
        Ok(self.keyring.get(account).await?.as_ref().and_then(Parts::read).unwrap_or_default())
    }

    async fn delete_parts(&self, account: &str, parts: Parts) -> Result<(), KeyringError> {
        for part in parts.accounts(account) {
            self.keyring.delete(&part).await?;
        }
        Ok(())
    }

    fn split(&self, mut text: &str) -> Vec<Secret> {
        let mut pieces = Vec::new();
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(self.capacity));
            pieces.push(Secret::new(piece));
            text = rest;
        }
        pieces
    }
}

#[async_trait::async_trait]
impl Keyring for SplittingKeyring {
    async fn get(&self, account: &str) -> Result<Option<Secret>, KeyringError> {
        let entry = self.keyring.get(account).await?;
        let Some(parts) = entry.as_ref().and_then(Parts::read) else { return Ok(entry) };
        let mut whole = String::with_capacity(parts.count.min(1000) * self.capacity);
        for part in parts.accounts(account) {
            let Some(piece) = self.keyring.get(&part).await? else { return Ok(None) };
            whole.push_str(piece.expose());
        }
        Ok(Some(Secret::new(whole)))
    }

    async fn set(&self, account: &str, mut secret: Secret) -> Result<(), KeyringError> {
        let earlier = self.parts(account).await?;
        if secret.expose().len() > self.capacity {
            let pieces = self.split(secret.expose());
            let parts = Parts { side: !earlier.side, count: pieces.len() };
            for (part, piece) in parts.accounts(account).zip(pieces) {
                self.keyring.set(&part, piece).await?;
            }
            secret = Secret::new(format!("{POINTER}{} {}", parts.side, parts.count));
        }
        self.keyring.set(account, secret).await?;
        self.delete_parts(account, earlier).await
    }

    async fn delete(&self, account: &str) -> Result<(), KeyringError> {
        self.delete_parts(account, self.parts(account).await?).await?;
        self.keyring.delete(account).await
    }

    async fn is_locked(&self) -> bool {
        self.keyring.is_locked().await
    }

    fn allow_prompt(&self) {
        self.keyring.allow_prompt();
    }
}
