//! Whether the Secret Service is locked, asked in a way that raises no dialog. A plain search would
//! raise one on a locked KeePassXC, and then find nothing.

use std::collections::HashMap;

use keyring_core::{Error, Result};
use secret_service::EncryptionType;
use secret_service::blocking::{Collection, SecretService};
use zbus_secret_service_keyring_store::errors::decode_error;

use super::SERVICE;

pub struct Lock(SecretService<'static>);

impl Lock {
    pub fn connect() -> Result<Self> {
        let service = SecretService::connect(EncryptionType::Dh);
        service.map(Self).map_err(|error| Error::PlatformFailure(error.into()))
    }

    /// Whether using this entry would raise a dialog.
    pub fn is_shut(&self, account: &str) -> Result<bool> {
        if self.shut_default(account)?.is_some() {
            return Ok(true);
        }
        Ok(!self.0.search_items(attributes(account)).map_err(decode_error)?.locked.is_empty())
    }

    /// Runs `act` if the entry may be used. If the entry has a lock of its own, `act` raises the dialog.
    pub fn enter<T>(
        &self,
        account: &str,
        may_prompt: bool,
        act: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let is_shut = if !may_prompt {
            self.is_shut(account)?
        } else if let Some(default) = self.shut_default(account)? {
            // It also fails when no dialog can be shown, and the keyring is locked all the same.
            let _ = default.unlock();
            default.is_locked().map_err(decode_error)?
        } else {
            false
        };
        if is_shut {
            Err(Error::NoStorageAccess("the keyring was not unlocked".into()))
        } else {
            act()
        }
    }

    /// The default collection, if it is locked and no open one has the entry.
    fn shut_default(&self, account: &str) -> Result<Option<Collection<'_>>> {
        let default = match self.0.get_default_collection() {
            Err(secret_service::Error::NoResult) => return Ok(None),
            default => default.map_err(decode_error)?,
        };
        // The alias can name a collection that does not exist yet.
        if !default.is_locked().unwrap_or(false) {
            return Ok(None);
        }
        let has_it = |other: &Collection| {
            other.is_locked().is_ok_and(|is_locked| !is_locked)
                && other.search_items(attributes(account)).is_ok_and(|found| !found.is_empty())
        };
        let is_elsewhere = self.0.get_all_collections().map_err(decode_error)?.iter().any(has_it);
        Ok((!is_elsewhere).then_some(default))
    }
}

fn attributes(account: &str) -> HashMap<&str, &str> {
    HashMap::from([("service", SERVICE), ("username", account)])
}
