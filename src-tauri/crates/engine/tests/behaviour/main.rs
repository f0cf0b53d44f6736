//! The real engine and store on a paused clock, against a model service.

#![allow(clippy::unwrap_used)]

mod alerts;
mod dedup;
mod messages;
mod rig;
mod schedule;
mod settings;
mod tray;
mod watches;
