//! Single values that belong to no connector.

use std::marker::PhantomData;

use perch_connector::Time;
use perch_connector::TrustedCertificate;
use perch_model::{NetworkSettings, Preferences, RetentionClock};
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::columns::{Columns, Json, Sql};

pub struct Key<T>(&'static str, PhantomData<T>);

/// Part of every keyring entry's name, so that two folders never share one.
pub const FOLDER_ID: Key<String> = Key("folderId", PhantomData);
pub const PREFERENCES: Key<Preferences> = Key("preferences", PhantomData);
pub const NETWORK: Key<NetworkSettings> = Key("network", PhantomData);
pub const TRUSTED_CERTIFICATES: Key<Vec<TrustedCertificate>> =
    Key("trustedCertificates", PhantomData);
pub const PAUSED: Key<bool> = Key("paused", PhantomData);
/// The user has been told that the desktop has no tray.
pub const TOLD_OF_NO_TRAY: Key<bool> = Key("toldOfNoTray", PhantomData);
pub const MUTED_UNTIL: Key<Option<Time>> = Key("mutedUntil", PhantomData);
/// Hosts that asked for a pause, which a restart must not cut short.
pub const RATE_LIMITED_HOSTS: Key<Vec<(String, Time)>> = Key("hostHolds", PhantomData);
/// Rises with each change of settings. See `backup.rs`.
pub(crate) const SETTINGS_REVISION: Key<i64> = Key("settingsRevision", PhantomData);
pub const RETENTION_CLOCK: Key<Option<RetentionClock>> = Key("retentionClock", PhantomData);
/// The search index is this database's if it has one of these stamps.
pub(crate) const INDEX_STAMPS: Key<[i64; 2]> = Key("indexStamps", PhantomData);

pub fn get<T: DeserializeOwned + Default>(db: &Connection, key: Key<T>) -> Result<T> {
    let sql = "SELECT value FROM state WHERE key = ?";
    Ok(db.first(sql, [key.0], |row| row.json("value"))?.unwrap_or_default())
}

pub fn set<T: Serialize>(db: &Connection, key: Key<T>, value: &T) -> Result<()> {
    db.run("REPLACE INTO state VALUES (?, ?)", (key.0, Json(value))).map(drop)
}

pub fn save_rate_limits(db: &Connection, holds: &Vec<(String, Time)>) -> Result<()> {
    if holds.is_empty() { Ok(()) } else { set(db, RATE_LIMITED_HOSTS, holds) }
}
