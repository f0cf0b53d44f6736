//! Forms as data. The window draws them and the engine checks values against them.
//!
//! A form comes from a JSON Schema, which a built-in plugin derives from its settings type:
//!
//! ```
//! use perch_connector::{Secret, form};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Settings {
//!     /// # Address
//!     /// The heading is the label, and this is the help.
//!     #[schemars(with = "form::Address", extend("perch" = {"placeholder": "example.org"}))]
//!     url: url::Url,
//!     /// # Token
//!     #[schemars(with = "form::Password")]
//!     token: Secret,
//! }
//!
//! let fields = form::fields_of::<Settings>();
//! assert_eq!(fields[0].label, "Address");
//! assert_eq!(fields[1].input, form::Input::Secret);
//! ```
//!
//! Hints under `perch`: `placeholder`, `initial`, `advanced`, `section`, `unit`, `link`
//! (a [`Link`]), `labels` (a label for each choice), `private` (an address that may itself be
//! a secret), `path` (a [`PathTo`]), `pick` (see [`Field::pick`]) and `replaces` (the secret that a [`SignIn`] stands in for).

mod schema;
mod value;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[doc(hidden)]
pub use crate::compat::form::*;
pub use schema::{Address, Password, SignIn, fields_from, fields_of};
pub use value::{complete, web_address, with_placeholders};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub key: String,
    pub label: String,
    pub help: Option<String>,
    pub placeholder: Option<String>,
    /// A page that helps to fill this in, such as where to create a token.
    pub link: Option<Link>,
    pub input: Input,
    pub required: bool,
    pub default: Option<Value>,
    /// What the form for a new connector starts with, in place of the default.
    pub initial: Option<Value>,
    /// Folded away until the user asks for it.
    pub advanced: bool,
    /// A heading over this field and its neighbours.
    pub section: Option<String>,
    /// The words on a button that offers values to click. They are the keys of the plugin's sample,
    /// each with its label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub pick: Option<String>,
    /// It is accepted and does nothing, so the form leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub hidden: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Input {
    Text,
    /// `private`: the form offers to keep the address in the keyring.
    Address {
        private: bool,
    },
    Secret,
    /// A button that signs in with OAuth. `replaces` is the secret that it stands in for.
    SignIn {
        replaces: String,
    },
    Number {
        min: Option<f64>,
        max: Option<f64>,
        whole: bool,
        unit: Option<String>,
    },
    /// A JSONPath. The user can also pick it by clicking in a sample of the service's reply.
    Path {
        to: PathTo,
    },
    Toggle,
    /// Any number of short texts.
    List,
    /// One of the options.
    Choice {
        options: Vec<Choice>,
    },
    /// Any of the options.
    Choices {
        options: Vec<Choice>,
    },
    /// Any JSON value.
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum PathTo {
    /// The list of items in the reply.
    List,
    /// A value in each of those items.
    Item,
    /// A value in the reply.
    Reply,
}

impl Field {
    /// Whether this is a sign-in that does the job of the secret `key`.
    pub fn replaces_secret(&self, key: &str) -> bool {
        matches!(&self.input, Input::SignIn { replaces } if replaces == key)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Link {
    pub label: String,
    pub url: String,
    /// The same page on a server of the user's own, from the root of its web site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub path: Option<String>,
}

/// The fields that every built-in connector has, and that the engine reads itself.
pub fn schedule_fields(interval: u32) -> Vec<Field> {
    const YEAR: u32 = 366 * 24 * 3600;
    fields_from(&serde_json::json!({"properties": {
        "interval": {
            "title": "Check every", "type": "integer", "minimum": 1, "maximum": YEAR,
            "default": interval, "perch": {"unit": "seconds", "advanced": true, "section": "Schedule"},
        },
        "timeout": {
            "title": "Wait for an answer", "type": "integer", "minimum": 1, "maximum": YEAR,
            "description": "A check that takes longer than this counts as a failure.",
            "default": 60, "perch": {"unit": "seconds", "advanced": true, "section": "Schedule"},
        },
        "backfill": {
            "title": "Also fetch the past", "type": "integer", "minimum": 0, "maximum": 36500,
            "description": "Applies to the first sync. Older items are stored as read.",
            "default": 0, "perch": {"unit": "days", "advanced": true, "section": "Schedule"},
        },
    }}))
}
