//! What differs between Linux, macOS and Windows: the keyring, notifications, the network and signals.
//!
//! It links no GUI library, so `perchctl` can use it too.

mod keyring;
mod memory;
mod network;
mod notifications;
mod parts;
mod signals;

pub use keyring::OsKeyring;
pub use memory::{keep_lean, trim_memory};
pub use network::OsNetwork;
pub use notifications::{Notifications, OnClick};
pub use parts::survey;
pub use signals::told_to_quit;

/// The app's id to the OS. It is also the bundle's identifier.
pub const APP_ID: &str = "app.perch.tray";
