//! Writes the settings file or OPML. No secret is in either.

use std::collections::{BTreeSet, HashMap};

use perch_model::group::{self, GroupSettings};
use perch_model::views::{Handling, Noise, RuleView};
use perch_model::{ApiError, Connector, ConnectorId, Preferences};
use perch_store::{connectors, groups, rules, state};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;
use url::Url;

use super::connector_import::{FEED, FEED_URL};
use super::{SavedConnector, SavedGroup, Transfer, escape, opml, settings_file};

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    pub text: String,
    /// The names of feeds that OPML cannot hold, since their addresses are secrets.
    pub left_out: Vec<String>,
}

impl Transfer {
    pub async fn export(&self, as_opml: bool) -> Result<Exported, ApiError> {
        let reading = self.store.read(|db| {
            Ok((
                connectors::all(db)?,
                rules::all(db)?,
                state::get(db, state::PREFERENCES)?,
                groups::settings(db)?,
            ))
        });
        let (mut connectors, rules, preferences, groups) = reading.await?;
        for connector in &mut connectors {
            let is_built_in =
                self.plugins.get(&connector.plugin).is_ok_and(|one| one.program().is_none());
            for value in connector.settings.plain.values_mut() {
                perch_model::drop_logins(value, is_built_in);
            }
        }
        if as_opml {
            return Ok(feeds(self.feed_locations(&connectors).await?, connectors));
        }
        let groups = saved_groups(groups, &connectors);
        let mut file = json!({
            "perch": settings_file::FORMAT,
            "connectors": connectors.into_iter().map(saved).collect::<Vec<_>>(),
            "rules": rules.into_iter().map(without_secrets).collect::<Vec<_>>(),
        });
        if !groups.is_empty() {
            file["groups"] = json!(groups);
        }
        if preferences != Preferences::default() {
            file["preferences"] = json!(preferences);
        }
        Ok(Exported { text: escape::json(&format!("{file:#}\n")), left_out: Vec::new() })
    }
}

fn feeds(mut locations: HashMap<ConnectorId, Url>, connectors: Vec<Connector>) -> Exported {
    let mut feeds = Vec::new();
    let mut left_out = Vec::new();
    for feed in connectors.into_iter().filter(|connector| connector.plugin == FEED) {
        match feed.settings.plain.get(FEED_URL).and_then(|url| url.as_str()) {
            Some(url) => {
                let url = locations.remove(&feed.id).map_or_else(|| url.to_owned(), String::from);
                feeds.push(opml::Outline { name: feed.name, url, group: feed.group });
            }
            None => left_out.push(feed.name),
        }
    }
    Exported { text: opml::write(feeds), left_out }
}

fn saved(
    Connector { name, plugin, settings, paused, group, own, .. }: Connector,
) -> SavedConnector {
    let secrets = settings.secrets.into_iter().map(|(key, place)| (key, json!(place))).collect();
    let noise = own.noise.unwrap_or_default();
    // `noise` says it all, unless the connector is to notify whatever its group does.
    let handling = Handling { noise: own.noise.filter(|own| *own == Noise::Notify), ..own };
    SavedConnector {
        name,
        plugin,
        settings: settings.plain,
        secrets,
        paused,
        noise,
        group,
        handling,
    }
}

/// Those that exist, and have something set.
fn saved_groups(mut settings: GroupSettings, connectors: &[Connector]) -> Vec<SavedGroup> {
    let paths = connectors.iter().filter_map(|one| one.group.as_deref()).flat_map(group::lineage);
    let saved = |path: &str| {
        let handling = settings.0.remove(path).filter(|own| !own.is_empty())?;
        Some(SavedGroup { path: path.to_owned(), handling })
    };
    paths.collect::<BTreeSet<_>>().into_iter().filter_map(saved).collect()
}

/// A webhook's address is left out too, because whoever knows it can often post to it.
fn without_secrets(RuleView { mut rule, enabled, .. }: RuleView) -> serde_json::Value {
    for action in &mut rule.then {
        action.url = None;
        action.secret = None;
        for name in action.secret_headers() {
            // The name stays, so that whoever imports the rule sees what to fill in.
            action.headers.get_or_insert_default().insert(name, String::new());
        }
    }
    let mut rule = rule.as_written();
    rule["enabled"] = enabled.into();
    rule
}
