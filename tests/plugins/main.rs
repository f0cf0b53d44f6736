//! Installed plugins, as real Node and Python processes under the real `perchctl`.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod authoring;
mod containment;
mod examples;
mod fetching;
mod installing;
mod kit;
mod methods;
mod misbehaviour;
mod processes;
mod supervision;
mod traps;
mod window;
