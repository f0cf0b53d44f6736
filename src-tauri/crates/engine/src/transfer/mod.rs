//! Moving in and out: OPML, and Perch's own settings file. An import reads a file into rows, and
//! the caller hands those back a few at a time, which is how it can show progress.

mod connector_import;
mod escape;
mod export;
mod identity;
mod opml;
mod settings_file;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use perch_connector::Values;
use perch_connector::text::one_line;
use perch_model::views::{Handling, Noise, Rule};
use perch_model::{ApiError, Connector, ConnectorId, ErrorCode, Preferences, group};
use perch_store::{Store, connectors, groups, inbox, state};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;
use url::Url;

use self::connector_import::ConnectorImport;
use crate::clock::WallClock;
use crate::connectors::{ConnectorEditor, Loops, Plugins, Sources};
use crate::rules::{RuleImport, Rules};
use crate::secrets::Vault;

pub use self::export::Exported;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ImportRow {
    /// From OPML, where only the address tells one from another.
    Feed {
        title: String,
        url: String,
        /// The path of its folder.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        group: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        noise: Option<Noise>,
    },
    /// What is set on a group.
    Group(SavedGroup),
    Connector(SavedConnector),
    Rule {
        rule: Rule,
        enabled: bool,
    },
    Preferences(Preferences),
    Unusable {
        name: String,
        why: String,
    },
}

/// A connector in the settings file.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct SavedConnector {
    pub name: String,
    pub plugin: String,
    #[serde(default)]
    #[ts(type = "Record<string, JsonValue>")]
    pub settings: Values,
    /// Where its secrets were kept. An import takes the keys as a list of what to ask for.
    #[serde(default)]
    #[ts(type = "Record<string, JsonValue>")]
    pub secrets: BTreeMap<String, Value>,
    #[serde(default)]
    pub paused: bool,
    #[serde(default)]
    pub noise: Noise,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub group: Option<String>,
    /// What is set on the connector itself. Its noise, if it has one, counts before `noise`.
    #[serde(default, skip_serializing_if = "Handling::is_empty")]
    #[ts(as = "Option<Handling>", optional)]
    pub handling: Handling,
}

/// A group in the settings file.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SavedGroup {
    pub path: String,
    pub handling: Handling,
}

/// What became of one row.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Imported {
    pub name: String,
    pub outcome: ImportOutcome,
    /// Why it was skipped, or what is left to do.
    pub note: Option<String>,
    /// Where to do that.
    pub page: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ImportOutcome {
    Added,
    /// Perch has it already.
    Known,
    Refused,
}

impl Imported {
    fn new(name: &str, outcome: ImportOutcome, note: Option<String>) -> Self {
        Self { name: one_line(name, 100), outcome, note, page: None }
    }

    fn known(name: &str, note: String) -> Self {
        Self::new(name, ImportOutcome::Known, Some(note))
    }

    fn refused(name: &str, error: &ApiError) -> Self {
        let field = error.field.iter().map(|field| format!("{field}: ")).collect::<String>();
        Self::new(name, ImportOutcome::Refused, Some(field + &error.message))
    }
}

pub(crate) struct Transfer {
    pub store: Store,
    pub clock: WallClock,
    pub vault: Arc<Vault>,
    pub rules: Arc<Rules>,
    pub plugins: Arc<Plugins>,
    pub sources: Arc<Sources>,
    pub loops: Arc<Loops>,
    pub editor: Arc<ConnectorEditor>,
}

/// The rows of an OPML file or a settings file.
pub(crate) fn read_rows(text: &str) -> Result<Vec<ImportRow>, ApiError> {
    match text.chars().find(|c| "<{[".contains(*c)) {
        Some('<') => opml::read(text),
        Some(_) => settings_file::read(text),
        None if text.trim().is_empty() => Err(ApiError::invalid("The file is empty.")),
        None => Err(unknown_format()),
    }
}

impl Transfer {
    /// Adds those of the rows that Perch lacks, and says what became of each.
    pub async fn import(&self, rows: Vec<ImportRow>) -> Result<Vec<Imported>, ApiError> {
        let _editing = self.editor.lock().await;
        let mut import = ConnectorImport::begin(self).await?;
        let mut rules = RuleImport::begin(&self.rules).await?;
        let mut report = Vec::new();
        let mut rows_of_new_rules = Vec::new();
        for row in rows {
            let (name, outcome) = match row {
                ImportRow::Feed { title, url, group, noise } => {
                    // A feed's row has only its address, so the reason needs no name of a field.
                    let outcome = import.feed(&title, url, group, noise).await;
                    (title, outcome.map_err(|error| ApiError { field: None, ..error }))
                }
                ImportRow::Group(saved) => (saved.path.clone(), self.import_group(saved).await),
                ImportRow::Connector(saved) => (saved.name.clone(), import.connector(saved).await),
                ImportRow::Rule { rule, enabled } => {
                    let name = rule.name.clone();
                    let outcome = import_rule(&mut rules, rule, enabled).await;
                    if outcome
                        .as_ref()
                        .is_ok_and(|imported| imported.outcome == ImportOutcome::Added)
                    {
                        rows_of_new_rules.push(report.len());
                    }
                    (name, outcome)
                }
                ImportRow::Preferences(preferences) => {
                    (PREFERENCES.into(), self.import_preferences(preferences).await)
                }
                ImportRow::Unusable { name, why } => (name, Err(ApiError::invalid(why))),
            };
            report.push(match outcome {
                Err(error) if error.code == ErrorCode::Stopping => return Err(error),
                outcome => outcome.unwrap_or_else(|error| Imported::refused(&name, &error)),
            });
        }
        import.commit().await?;
        for (row, id) in rows_of_new_rules.into_iter().zip(rules.commit().await?) {
            report[row].page = Some(id.page());
        }
        Ok(report)
    }

    /// Never replaces what the user has set on a group.
    async fn import_group(
        &self,
        SavedGroup { path, handling }: SavedGroup,
    ) -> Result<Imported, ApiError> {
        handling.check()?;
        let path = group::parse(&path)?.ok_or_else(|| ApiError::invalid("It has no path."))?;
        let name = format!("The settings of the group {path}");
        let mut present = self.store.read(groups::settings).await?;
        if present.0.remove(&path).is_some_and(|own| !own.is_empty()) {
            return Ok(Imported::known(&name, "Yours are kept.".into()));
        }
        self.store.write(move |db| groups::set_handling(db, &path, &handling)).await?;
        Ok(Imported::new(&name, ImportOutcome::Added, None))
    }

    /// The address of each feed that was added by its site's page, or has moved.
    async fn feed_locations(
        &self,
        all: &[Connector],
    ) -> Result<HashMap<ConnectorId, Url>, ApiError> {
        let cursors: HashMap<_, _> =
            self.store.read(connectors::cursors_with_location).await?.into_iter().collect();
        let location = |connector: &Connector| {
            let cursor = perch_model::parse_own_json(cursors.get(&connector.id)?).ok()?;
            Some((connector.id, self.sources.inspect(connector)?.location(cursor)?))
        };
        Ok(all.iter().filter_map(location).collect())
    }

    /// Imported preferences never replace ones that the user has set, and never make Perch delete a
    /// message sooner.
    async fn import_preferences(&self, mut preferences: Preferences) -> Result<Imported, ApiError> {
        let reading =
            self.store.read(|db| Ok((state::get(db, state::PREFERENCES)?, inbox::is_empty(db)?)));
        let (present, is_empty) = reading.await?;
        if present != Preferences::default() {
            return Ok(Imported::known(PREFERENCES, "Yours are kept.".into()));
        }
        let wanted = preferences.clone();
        if !is_empty {
            preferences.retention_days = preferences.retention_days.max(present.retention_days);
            preferences.retention_count = preferences.retention_count.max(present.retention_count);
            preferences.retention_megabytes =
                preferences.retention_megabytes.max(present.retention_megabytes);
        }
        let note = (preferences != wanted)
            .then(|| "The shorter retention was left out, since it would delete messages.".into());
        preferences.check()?;
        self.store.write(move |db| state::set(db, state::PREFERENCES, &preferences)).await?;
        Ok(Imported::new(PREFERENCES, ImportOutcome::Added, note))
    }
}

const VARIABLE_DROPPED: &str = "Its reference to an environment variable was dropped.";
const PREFERENCES: &str = "General settings";

fn unknown_format() -> ApiError {
    ApiError::invalid(
        "This is neither an OPML file nor Perch's settings file. Export one from your reader or from Perch.",
    )
}

/// A file must not be able to run a program or send events anywhere, so such a rule stays off.
async fn import_rule(
    import: &mut RuleImport<'_>,
    mut rule: Rule,
    enabled: bool,
) -> Result<Imported, ApiError> {
    let mut notes = Vec::new();
    let needs_review = rule.then.iter().any(|action| action.action.is_delivery());
    if needs_review {
        notes.push("It is off until you check it and turn it on.");
    }
    if rule.then.iter_mut().filter_map(|action| action.secret_env.take()).count() > 0 {
        notes.push(VARIABLE_DROPPED);
    }
    let (rule, is_new) = import.add(rule, enabled && !needs_review).await?;
    if !is_new {
        return Ok(Imported::known(&rule.name, "There is a rule of this name already.".into()));
    }
    if rule.is_missing_address() {
        notes.push("Its webhook needs an address.");
    }
    let note = Some(notes.join(" ")).filter(|note| !note.is_empty());
    Ok(Imported::new(&rule.name, ImportOutcome::Added, note))
}
