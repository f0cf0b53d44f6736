//! What the scenarios, the demo and the benchmarks share: the real programs on a temporary folder.

pub mod budgets;
mod home;
mod keyring;
mod process;
pub mod usage;
mod workload;

pub use home::{Home, Ran, pairs};
pub use keyring::{in_keyring, list_keyring};
pub use process::{Background, eventually, program, send_signal};
pub use workload::Prose;
