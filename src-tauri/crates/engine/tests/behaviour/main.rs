//! The real engine and store on a paused clock, against a model service.

#![allow(clippy::unwrap_used)]

mod alerts;
mod attachments;
mod dedup;
mod deliveries;
mod durability;
mod formats;
mod groups;
mod incidents;
mod installed;
mod messages;
mod noise;
mod offline;
mod priority;
mod reader;
mod reminders;
mod rig;
mod rules;
mod schedule;
mod search_index;
mod selection;
mod services;
mod settings;
mod simulation;
mod storage;
mod stored_rules;
mod tray;
mod triage;
mod watch_endings;
mod watches;
mod wrong_clock;
