//! The contract between the engine and its plugins.
//!
//! A built-in plugin implements [`Connector`]: one bounded step with no loop, timer, retry or SQL.
//! [`builtin`] turns it into the [`Plugin`] that the engine runs.

mod batch;
mod certificate;
mod charset;
pub mod chart;
mod compat;
mod connector;
mod context;
pub mod cursor;
mod failure;
pub mod form;
pub mod html;
pub mod http;
mod incident;
pub mod installed;
pub mod json_path;
mod manifest;
mod message;
mod mirror;
pub mod oauth;
mod oauth_apps;
mod offer;
mod own_json;
mod plugin;
mod redactor;
mod reminder;
pub mod runs;
pub mod text;

pub use batch::{Batch, Item, Next, Remark, Warning};
pub use certificate::{RefusedCertificate, TrustedCertificate};
pub use connector::{Connector, builtin};
pub use context::{Context, Progress};
pub use failure::{Failure, FailureKind};
pub use incident::Incident;
pub use manifest::{About, EventSample, Manifest, Preset, Proposal};
pub use message::{Attachment, Classification, Event, Markup, Message, Priority, RichText, Sender};
pub use mirror::{Mirror, ServiceAction};
pub use offer::{Fit, Lead, Offer, Offers};
pub use own_json::parse_own_json;
pub use perch_ports::{Clock, Secret, Sound, Time, locked};
pub use plugin::{Plugin, Source};
pub use redactor::Redactor;
pub use reminder::{Reminder, Span};

/// A JSON object: a connector's settings, or a message's metadata.
pub type Values = serde_json::Map<String, serde_json::Value>;
