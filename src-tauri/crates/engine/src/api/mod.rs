//! The one API that the window, the tray and `perchctl` use. `calls.rs` lists it.

mod calls;
mod connectors;
mod diagnosis;
mod general;
mod inbox;
mod inbox_views;
mod plugins;
mod preview;
mod rule_views;
mod rules;
mod status;
mod sync;
mod typed;
mod typescript;
mod views;
mod watch_views;
mod watches;

pub use crate::preferences::{Preferences, QuietHours};
pub use crate::route::NetworkSettings;
pub use crate::transfer::{Exported, ImportOutcome, ImportRow, Imported, SavedConnector};
pub use calls::*;
pub(crate) use connectors::{NAME_LIMIT, check_settings};
pub use inbox_views::*;
pub use rule_views::*;
pub use typescript::typescript;
pub use views::*;
pub use watch_views::*;

/// How long a removal can be undone.
const UNDO: chrono::TimeDelta = chrono::TimeDelta::seconds(30);
