//! Tells whether an imported connector is one that Perch has already.

use std::sync::LazyLock;

use perch_connector::Manifest;
use perch_connector::form::{self, Field, Input};
use perch_model::Settings;
use serde_json::Value;

static SCHEDULE: LazyLock<Vec<Field>> = LazyLock::new(|| form::schedule_fields(0));

/// What a connector follows.
#[derive(Clone, Default)]
pub(super) struct Identity {
    /// `None` when it depends on a secret which is not at hand, since two accounts on one server
    /// differ in nothing else.
    pub whole: Option<String>,
    without_secrets: String,
}

impl Identity {
    pub fn of(manifest: &Manifest, settings: &Settings) -> Self {
        let fields =
            || manifest.fields.iter().filter(|one| SCHEDULE.iter().all(|any| any.key != one.key));
        let plain = |field: &Field| {
            part(settings.plain.get(&field.key).or(field.default.as_ref()).unwrap_or_default())
        };
        let with_secrets = |field: &Field| match settings.entered.get(&field.key) {
            Some(secret) if matches!(field.input, Input::Address { .. }) => {
                Some(part(&secret.expose().into()))
            }
            _ if settings.secrets.contains_key(&field.key) => None,
            _ => Some(plain(field)),
        };
        let joined = |parts: Vec<String>| format!("{}\n{}", manifest.id, parts.join("\n"));
        Self {
            whole: fields().map(with_secrets).collect::<Option<_>>().map(joined),
            without_secrets: joined(fields().map(plain).collect()),
        }
    }

    pub fn may_be(&self, other: &Self) -> bool {
        match (&self.whole, &other.whole) {
            (Some(own), Some(other)) => own == other,
            _ => self.without_secrets == other.without_secrets,
        }
    }
}

fn part(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim_end_matches('/').into())
}
