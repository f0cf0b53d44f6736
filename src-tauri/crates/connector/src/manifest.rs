//! How a plugin presents itself: its card in the gallery, and its form.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Values;
use crate::form::Field;
use crate::installed::Package;
use crate::runs::RunSupport;

/// The fixed facts of a built-in plugin.
#[derive(Debug, Clone, Copy)]
pub struct About {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    /// SVG path data on a 24 × 24 grid, drawn as a round stroke with no fill.
    pub icon: &'static str,
    /// The default `interval`, in seconds.
    pub interval: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub id: String,
    pub name: String,
    pub description: String,
    /// SVG path data on a 24 × 24 grid, drawn as a round stroke with no fill.
    pub icon: String,
    pub fields: Vec<Field>,
    pub presets: Vec<Preset>,
    /// Set when the plugin's runs can be watched.
    pub runs: Option<RunSupport>,
    /// Set for an installed plugin.
    pub package: Option<Package>,
}

/// Ready-made settings for one well-known service.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Preset {
    pub id: String,
    pub name: String,
    #[ts(type = "Record<string, JsonValue>")]
    pub settings: Values,
}

/// What a plugin makes of a pasted URL.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    /// A name for the connector.
    pub name: String,
    pub settings: Values,
}
