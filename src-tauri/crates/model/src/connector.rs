//! A connector as it is stored.

use perch_connector::Time;

use crate::views::Handling;
use crate::{ConnectorId, Health, Settings};

#[derive(Debug, Clone)]
pub struct Connector {
    pub id: ConnectorId,
    pub uid: String,
    pub name: String,
    pub plugin: String,
    pub settings: Settings,
    pub added: Time,
    pub paused: bool,
    pub removed: bool,
    pub acknowledged: bool,
    pub group: Option<String>,
    /// What is set on the connector itself.
    pub own: Handling,
    /// That, with what it takes from its groups.
    pub handling: Handling,
    pub health: Health,
    /// How many are open.
    pub incidents: u32,
}
