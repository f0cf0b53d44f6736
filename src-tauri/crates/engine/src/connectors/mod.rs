//! Connectors: their loops, their health, and everything that the user does to them.
//!
//! `poll_loop.rs` is the loop of a built-in plugin, and `hosted/` supervises an installed one, which
//! has a loop of its own. Both report to a `HealthTracker`. `loops.rs` starts and stops them.

mod discovery;
mod editor;
mod health;
mod hosted;
mod incidents;
mod installs;
mod loops;
mod notices;
mod open_mirrors;
mod organizing;
mod plugins;
mod poll_loop;
mod read_marks;
mod removal;
pub(crate) mod settings;
mod slot;
mod source;
mod status;
mod task;
mod trial;

use std::collections::BTreeSet;

use perch_model::{ApiError, Connector};
use perch_store::{Store, connectors};

pub(crate) use editor::{ConnectorEditor, NAME_LIMIT};
pub(crate) use hosted::Processes;
pub(crate) use incidents::Incidents;
pub(crate) use installs::Installs;
pub(crate) use loops::Loops;
pub(crate) use organizing::find_group;
pub(crate) use plugins::Plugins;
pub(crate) use read_marks::ReadMarks;
pub(crate) use settings::SettingsEdit;
pub(crate) use slot::{Slot, Slots};
pub(crate) use source::{OpenSource, Sources};
pub(crate) use status::Statuses;
pub(crate) use trial::{TrialRequest, Trials};

/// The connector with this name, as typed.
pub(crate) async fn find_connector(store: &Store, name: &str) -> Result<Connector, ApiError> {
    let wanted = name.trim().to_owned();
    store.read(move |db| connectors::named(db, &wanted)).await?.ok_or_else(|| {
        ApiError::not_found(format!("There is no connector named \"{name}\". Check the spelling."))
    })
}

/// Each of them once.
async fn find_connectors(store: &Store, names: &[String]) -> Result<Vec<Connector>, ApiError> {
    let mut found = Vec::new();
    for name in names.iter().map(|name| name.trim()).collect::<BTreeSet<_>>() {
        found.push(find_connector(store, name).await?);
    }
    Ok(found)
}
