//! A connector's status: its saved health, combined with what it is doing right now.

use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::Failure;
use perch_model::views::{ConnectorCondition, ConnectorDetail, ConnectorStatus, State};
use perch_model::{ApiError, Connector, ConnectorId, clock_time};
use perch_store::{Store, connectors, counts, history};

use super::{Plugins, Slots};
use crate::clock::WallClock;
use crate::net::Connectivity;

/// A poll that is this late is not explained by a busy machine.
const OVERDUE: TimeDelta = TimeDelta::seconds(60);

pub(crate) struct Statuses {
    pub store: Store,
    pub clock: WallClock,
    pub connectivity: Arc<Connectivity>,
    pub plugins: Arc<Plugins>,
    pub slots: Arc<Slots>,
}

impl Statuses {
    pub async fn get(&self, id: ConnectorId) -> Result<ConnectorStatus, ApiError> {
        let reading = self
            .store
            .read(move |db| Ok((connectors::get(db, id)?, counts::unread_count(db, id)?)));
        let (connector, unread) = reading.await?;
        let connector = connector.ok_or_else(|| ApiError::not_found("This connector is gone."))?;
        Ok(self.of(connector, unread))
    }

    pub async fn detail(&self, connector: Connector) -> Result<ConnectorDetail, ApiError> {
        let Connector { id, plugin, settings, .. } = connector;
        let reading = self.store.read(move |db| {
            Ok((history::polls(db, id)?, history::lines(db, id)?, connectors::cursor(db, id)?))
        });
        let (polls, log, cursor) = reading.await?;
        let cursor = cursor.and_then(|text| perch_model::parse_own_json(&text).ok());
        let charts = match (self.plugins.get(&plugin), cursor) {
            (Ok(plugin), Some(cursor)) => plugin.charts(cursor, self.clock.now()),
            _ => Vec::new(),
        };
        Ok(ConnectorDetail {
            status: self.get(id).await?,
            settings: settings.plain,
            secrets: settings.secrets,
            polls,
            charts,
            log,
        })
    }

    pub fn of(&self, connector: Connector, unread: u32) -> ConnectorStatus {
        let now = self.clock.now();
        let live = self.slots.get(connector.id).live().clone();
        let mut health = live.unsaved.map_or(connector.health, |unsaved| *unsaved);
        // A connector that has not polled since the network went down cannot see either.
        if health.state == State::Connected && live.host.is_some() && self.connectivity.is_offline()
        {
            let offline = Failure::network("Other hosts cannot be reached.").into_offline();
            health = health.failed(offline, now);
        }
        // A connector that contacts nothing itself learns of a bad token only from its watches.
        if let Some(rejection) =
            live.watch_rejection.filter(|_| health.unchecked && health.state == State::Connected)
        {
            health.state = State::Error;
            health.message.clone_from(&rejection.message);
            health.failure = Some(*rejection);
        }
        let is_connected = health.state == State::Connected;
        let overdue = health.next_poll.filter(|due| is_connected && *due + OVERDUE < now);
        let next_poll = health.next_poll.filter(|_| live.activity.is_none());
        let (state, message) = live.activity.unwrap_or_else(|| match overdue {
            Some(due) => (State::Waiting, format!("Overdue since {}", clock_time(due))),
            None => (health.state, health.message.clone()),
        });
        let status = ConnectorStatus {
            name: connector.name,
            plugin: connector.plugin,
            state,
            message,
            failures: health.failures,
            last_success: health.last_success,
            next_poll,
            unread,
            paused: connector.paused,
            unreliable: health.unreliable(),
            failure: health.failure.filter(|_| state != State::Disconnected),
            warning: health.warning,
            remark: health.remark.filter(|_| is_connected && overdue.is_none()),
            acknowledged: connector.acknowledged,
            noise: connector.handling.noise.unwrap_or_default(),
            group: connector.group,
            own: connector.own,
            address: connector.settings.address().map(str::to_owned),
            unchecked: is_connected && health.unchecked,
            incidents: connector.incidents,
            condition: Default::default(),
        };
        ConnectorStatus { condition: ConnectorCondition::of(&status), ..status }
    }
}
