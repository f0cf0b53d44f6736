//! Connectors, and Perch as a whole, as the API shows them.

use std::collections::BTreeMap;
use std::fmt;

use perch_connector::chart::Chart;
pub use perch_connector::installed::{Level, Package, Tool, ToolResult};
use perch_connector::{Failure, Remark, Time, Values, Warning};
use serde::{Deserialize, Serialize};

use ts_rs::TS;

use super::{Glance, Group, Handling, OpenIncident, WatchSummary};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// By name.
    pub connectors: Vec<ConnectorStatus>,
    /// Those still running, oldest first.
    pub watches: Vec<WatchSummary>,
    pub unread: u32,
    /// "Pause all syncing" is on.
    pub paused: bool,
    /// A connector or a watch is waiting for the network.
    pub offline: bool,
    pub muted_until: Option<Time>,
    /// Why the last notification could not be shown, until one is.
    pub notification_problem: Option<String>,
    /// Why nothing can be saved, until something can.
    pub storage_problem: Option<String>,
    /// The ids of the rules that are on and failing.
    #[serde(default)]
    pub failing_rules: Vec<i64>,
    /// The ids of the watches whose callback is failing.
    #[serde(default)]
    pub failing_callbacks: Vec<i64>,
    #[serde(default)]
    pub glance: Glance,
    /// Newest first, and those that are acknowledged last.
    #[serde(default)]
    pub incidents: Vec<OpenIncident>,
    /// Set during quiet hours.
    #[serde(default)]
    pub quiet_until: Option<Time>,
    /// Each is followed by those within it.
    #[serde(default)]
    pub groups: Vec<Group>,
    /// No stored message has a higher id.
    #[serde(default)]
    pub newest_message: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Connecting,
    Syncing,
    Connected,
    Error,
    Disconnected,
    /// For what is nobody's fault: rate limited, keyring locked, overdue.
    Waiting,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConnectorStatus {
    pub name: String,
    pub plugin: String,
    pub state: State,
    /// "Synced 3 items at 14:05:09", "Sync failed (attempt 2): …"
    pub message: String,
    /// Failures in a row. Stays above zero while a retry is `syncing`.
    pub failures: u32,
    pub last_success: Option<Time>,
    pub next_poll: Option<Time>,
    pub unread: u32,
    pub paused: bool,
    /// The cause of an error or a wait, with the field to mend and the raw error.
    pub failure: Option<Failure>,
    pub warning: Option<Warning>,
    /// What the last sync saw, while that is current.
    pub remark: Option<Remark>,
    /// Many recent polls failed.
    pub unreliable: bool,
    /// The failure no longer colours the tray.
    pub acknowledged: bool,
    /// Its own, or else its group's.
    pub noise: Noise,
    /// The path of its group.
    #[serde(default)]
    pub group: Option<String>,
    /// What is set on the connector itself.
    #[serde(default)]
    pub own: Handling,
    /// The address or host that it reads, unless that is a secret or the plugin's default.
    #[serde(default)]
    pub address: Option<String>,
    /// It has not contacted its service, so being `connected` says nothing about that.
    #[serde(default)]
    pub unchecked: bool,
    /// How many are open, acknowledged or not.
    #[serde(default)]
    pub incidents: u32,
    #[serde(default)]
    pub condition: ConnectorCondition,
}

/// What a connector's status comes down to. The tray and the window both count by this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ConnectorCondition {
    Paused,
    /// It stays so during a retry, until that has worked.
    Failing,
    Waiting,
    Disconnected,
    /// It works, and sees that something is wrong out there.
    Incident,
    /// It works, and has a warning or a bad remark, or often fails.
    NeedsAttention,
    /// It has not had a successful sync yet.
    Connecting,
    #[default]
    Working,
}

/// How a connector's new messages arrive. Its failures raise alerts whichever is chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Noise {
    #[default]
    Notify,
    /// They count as unread, and raise no notification.
    Count,
    /// They arrive as read.
    Mute,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConnectorDetail {
    pub status: ConnectorStatus,
    /// What the user set, without defaults and without secrets.
    #[ts(type = "Record<string, JsonValue>")]
    pub settings: Values,
    /// Where each secret is kept. Its value never leaves the engine.
    #[ts(type = "Record<string, SecretPlace>")]
    pub secrets: BTreeMap<String, SecretPlace>,
    /// The last 60, oldest first.
    pub polls: Vec<Poll>,
    #[serde(default)]
    pub charts: Vec<Chart>,
    /// The last 200, oldest first.
    pub log: Vec<LogLine>,
}

/// A secret on its way in: `{"keyring": "the value"}` or `{"env": "VARIABLE"}`.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SecretInput {
    Keyring(String),
    Env(String),
    /// The id of a finished sign-in, whose tokens never leave the engine.
    SignIn(String),
}

impl fmt::Debug for SecretInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretInput(…)")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SecretPlace {
    Keyring,
    Env(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum PollOutcome {
    Ok,
    Failed,
    Waited,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Poll {
    pub at: Time,
    pub outcome: PollOutcome,
    pub millis: u32,
    /// New messages.
    pub items: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct LogLine {
    pub at: Time,
    pub level: Level,
    pub text: String,
}

/// What Perch can do with something pasted.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Discovery {
    /// Best first, and at least one.
    pub offers: Vec<Offered>,
    /// Why the address could not be looked at, so that the offers are guesses.
    pub obstacle: Option<crate::ApiError>,
    /// No mail server was found, and asking a third party's list of providers may help.
    pub can_ask_directory: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Offered {
    /// What the user gets: "Tell me when it is down".
    pub label: String,
    /// What the user should know or have at hand first.
    pub note: Option<String>,
    pub link: Option<perch_connector::form::Link>,
    pub proposed: Proposed,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Proposed {
    pub plugin: String,
    /// A name that is not taken.
    pub name: String,
    #[ts(type = "Record<string, JsonValue>")]
    pub settings: Values,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// The newest few. May be empty although the settings work.
    pub items: Vec<PreviewItem>,
    /// How many were found.
    pub found: u32,
    /// What the source calls itself, as a name that is not taken.
    pub suggested_name: Option<String>,
    /// Another connector that has brought these items already.
    #[serde(default)]
    pub twin: Option<String>,
    /// The service was not contacted, so the settings may still be wrong.
    #[serde(default)]
    pub unchecked: bool,
    pub remark: Option<Remark>,
    pub warning: Option<Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct PreviewItem {
    pub title: String,
    pub sender: Option<String>,
    pub timestamp: Option<Time>,
}

/// A sign-in that waits for the user.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SignInPrompt {
    pub id: String,
    /// The page to open in the browser.
    pub url: String,
    /// What to type there, for a sign-in with a code.
    pub code: Option<String>,
    /// The service also offers a sign-in with a code.
    pub offers_code: bool,
}

/// How a requested sync ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Synced {
    pub name: String,
    pub ok: bool,
    pub message: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    pub version: String,
    pub data_folder: String,
    pub log_folder: String,
    /// What is wrong with the keyring, and what to do about it.
    pub keyring_problem: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Inspected {
    pub package: Package,
    /// The installed version that it would replace.
    pub replaces: Option<Package>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
    /// For "Copy diagnostics". It holds no secret, setting or name.
    pub report: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Check {
    pub name: String,
    /// What is wrong, and how to mend it.
    pub problem: Option<String>,
}
