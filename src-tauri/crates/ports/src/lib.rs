//! What the engine needs from the machine: a clock, a keyring, the network and a way to notify.
//!
//! Pure Rust with no heavy dependency, so that the per-OS crate can be type-checked for any target.

mod clock;
mod keyring;
mod lock;
mod machine;
mod notifier;
mod secret;

pub use clock::{Clock, SystemClock, Time};
pub use keyring::{Keyring, KeyringError};
pub use lock::locked;
pub use machine::{DesktopPart, Network, Record, RecordKind};
pub use notifier::{Button, Delivery, Extras, Notification, Notifier, NotifyError, Sound};
pub use secret::Secret;
