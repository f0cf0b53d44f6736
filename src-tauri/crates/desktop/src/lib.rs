//! What differs between Linux, macOS and Windows: the keyring, notifications, the network, login and logout.
//!
//! It links no GUI library, so `perchctl` can use it too.

mod compat;
#[cfg(target_os = "linux")]
mod display;
mod dns;
mod keyring;
mod login;
mod memory;
mod network;
mod notifications;
mod parts;
mod signals;
#[cfg(any(windows, target_os = "macos", test))]
mod xml;

#[doc(hidden)]
pub use compat::*;
#[cfg(target_os = "linux")]
pub use display::watch_display;
pub use keyring::OsKeyring;
pub use login::{set_start_at_login, starts_at_login};
pub use memory::{
    grow_heap_in_large_steps, trim_memory, trim_memory_when_idle, use_single_malloc_arena,
};
pub use network::OsNetwork;
#[cfg(all(unix, not(target_os = "macos")))]
pub use notifications::take_activation_token;
#[cfg(windows)]
pub use notifications::use_tray_window;
pub use notifications::{Notifications, OnClick, has_ticket, redeem_ticket};
#[cfg(windows)]
pub use parts::WEBVIEW_PAGE;
pub use parts::survey;
pub use signals::shutdown_signal;

/// The app's id to the OS. It is also the bundle's identifier.
pub const APP_ID: &str = "app.perch.tray";
