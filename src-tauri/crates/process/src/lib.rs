//! The one way in which rules and plugins find and run programs, on every system.

mod group;
mod search;

pub use group::ProcessGroup;
pub use search::{find, search_path};
