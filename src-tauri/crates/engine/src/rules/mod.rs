//! Rules: when an event matches, do these actions.
//!
//! `validate.rs` checks a rule as typed, `editor.rs` saves it, `apply.rs` runs it on new events, and
//! `deliver.rs` carries out the actions that leave Perch.

mod apply;
mod command;
mod condition;
mod deliver;
mod editor;
mod import;
mod preview;
mod queue;
mod samples;
mod stored;
mod validate;
mod webhook_secrets;

use std::sync::Arc;

use perch_store::Store;

use crate::clock::WallClock;
use crate::net::Poster;
use crate::secrets::Vault;

pub(crate) use apply::RuleSet;
pub(crate) use deliver::record_delivery;
pub(crate) use editor::failing;
pub(crate) use import::RuleImport;
pub(crate) use samples::Samples;

pub(crate) struct Rules {
    pub store: Store,
    pub clock: WallClock,
    pub vault: Arc<Vault>,
    pub poster: Arc<Poster>,
}
