//! What an outbox entry asks for. These are stored as JSON, so a later version must read them.

use perch_connector::Time;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::api::SecretPlace;
use crate::health::ALERT_AT;
use crate::store::{self, outbox};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "camelCase")]
pub(crate) enum Act {
    Notify(Notice),
    /// One notification for this connector's messages that are still to be announced.
    Arrivals {
        connector: i64,
    },
    /// Takes the notification with the entry's tag off the screen.
    Withdraw,
    Post(Post),
    ForgetSecret {
        owner: String,
        key: String,
    },
    /// Deletes what was removed, now that it is too late to undo.
    PurgeConnector {
        id: i64,
    },
    PurgeWatch {
        id: i64,
    },
}

impl Act {
    /// Whether "Mute" holds it back.
    pub fn interrupts(&self) -> bool {
        matches!(self, Self::Notify(_) | Self::Arrivals { .. })
    }

    pub fn forget_secret(db: &Connection, owner: &str, key: &str, now: Time) -> store::Result<()> {
        let act = Self::ForgetSecret { owner: owner.to_owned(), key: key.to_owned() };
        outbox::put(db, &Self::forget_tag(owner, key), &act, now)
    }

    pub fn forget_tag(owner: &str, key: &str) -> String {
        format!("forget:{owner}:{key}")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Notice {
    pub title: String,
    pub body: String,
    pub page: String,
    /// It stays on screen, and in the outbox until a desktop has shown it.
    pub lasting: bool,
    /// The connector whose settings it opens, under whatever name that has by then.
    pub connector: Option<i64>,
}

impl Notice {
    pub fn passing(title: &str, body: String, page: String) -> Self {
        Self { title: title.to_owned(), body, page, lasting: false, connector: None }
    }

    pub fn lasting(title: &str, body: String, page: String) -> Self {
        Self { lasting: true, ..Self::passing(title, body, page) }
    }

    pub fn sync_error(name: &str, reason: &str, page: String) -> Self {
        let body = format!("{name}: Failed to sync after {ALERT_AT} attempts: {reason}");
        Self::lasting("Sync Error", body, page)
    }

    pub fn about(self, connector: i64) -> Self {
        Self { connector: Some(connector), ..self }
    }
}

/// Where a POST goes. Its secrets are those of `owner`, under the keys `url` and `secret`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub owner: String,
    /// `None` when the address is itself a secret.
    pub url: Option<String>,
    pub host: String,
    pub header: String,
    pub secret: Option<SecretPlace>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Post {
    pub to: Endpoint,
    pub body: String,
    /// The same on every attempt, so that the receiver can drop a repeat.
    pub key: String,
    pub watch: i64,
}
