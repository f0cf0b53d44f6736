//! The one API that the window, the tray and `perchctl` use.
//!
//! `calls.rs` lists every call. Its handler turns plain ids into typed ones, and asks an area.

mod attention;
mod calls;
mod connectors;
mod diagnosis;
mod general;
mod groups;
mod inbox;
mod plugins;
mod rules;
mod sync;
mod typescript;
mod watches;

use perch_store::Result;

use crate::engine::Engine;

pub use calls::*;
pub use perch_model::views::*;
pub use perch_model::{ClickTarget, NetworkSettings, Preferences, QuietHours, Sounds, TrayLabel};
pub use typescript::typescript;

pub use crate::engine::Call;
pub use crate::transfer::{
    Exported, ImportOutcome, ImportRow, Imported, SavedConnector, SavedGroup,
};

/// Makes the first try at the queued deletions of secrets whose tag begins with `prefix`, so that
/// they are gone when the call returns, even in an engine that is not started.
async fn delete_unused_secrets(engine: &Engine, prefix: &str) -> Result<()> {
    // An edit under way may be about to use one of them again.
    let _editing = engine.editor.lock().await;
    engine.outbox.deliver_now(prefix).await
}
