//! Perch without a window: connector loops, watches, rules, the outbox and one typed API.
//!
//! Data goes one way: service → connector → one transaction → outbox → notification or action.
//! Start reading at `connectors/poll_loop.rs`.
//!
//! The modules below are grouped in layers, and a module imports only from its own layer and those
//! under it, never in a cycle. `tests/layers.rs` checks that.

// Layer 1: the ways in, and `engine`, which wires the rest together.
pub mod api;
mod attention;
mod compat;
pub mod control;
mod engine;
mod transfer;
pub mod tray;

// Layer 2: carries out what transactions have queued.
mod outbox;

// Layer 3: the work that never ends, or takes long.
mod connectors;
mod watches;

// Layer 4: what happens to a message.
mod inbox;
mod intake;
mod notifications;
mod reader;
mod rules;

// Layer 5: the machine.
mod clock;
mod folder;
pub mod logging;
mod net;
mod secrets;
mod tasks;
pub mod text_file;

pub use engine::{Engine, Parts};
pub use folder::{Folder, Lease};
pub use perch_model::{ApiError, ErrorCode, file_names, link, page};

#[cfg(fuzzing)]
pub fn import_for_fuzzing(text: &str) -> Option<usize> {
    transfer::read_rows(text).ok().map(|rows| rows.len())
}
