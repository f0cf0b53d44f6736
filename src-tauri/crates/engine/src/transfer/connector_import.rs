//! Adds many connectors in one transaction, and none that Perch has already.

use std::collections::HashMap;

use chrono::SubsecRound;
use perch_connector::Values;
use perch_connector::form::{self, Input};
use perch_connector::http::host_of;
use perch_connector::text::one_line;
use perch_model::views::{Handling, Noise, SecretPlace};
use perch_model::{ApiError, ConnectorId, Settings, group, page};
use perch_store::connectors;

use super::identity::Identity;
use super::{ImportOutcome, Imported, SavedConnector, Transfer, VARIABLE_DROPPED};
use crate::connectors::{NAME_LIMIT, SettingsEdit, settings};

pub(super) const FEED: &str = "feed";
pub(super) const FEED_URL: &str = "url";

pub(super) struct ConnectorImport<'a> {
    transfer: &'a Transfer,
    /// What each connector follows, by its name.
    identities: HashMap<String, Identity>,
    /// The name of each connector, by what it follows.
    names_by_identity: HashMap<String, String>,
    /// The stored connectors that have no group, by their name.
    ungrouped: HashMap<String, ConnectorId>,
    queued: Vec<(String, SavedConnector, Settings)>,
    moves: Vec<(ConnectorId, String)>,
}

impl<'a> ConnectorImport<'a> {
    pub async fn begin(transfer: &'a Transfer) -> Result<Self, ApiError> {
        let all = transfer.store.read(connectors::all).await?;
        let mut locations = transfer.feed_locations(&all).await?;
        let mut identities = HashMap::new();
        let mut ungrouped = HashMap::new();
        let mut names_by_identity = HashMap::new();
        let mut keyring_answers = true;
        for mut known in all {
            if known.plugin == FEED
                && keyring_answers
                && known.settings.secrets.contains_key(FEED_URL)
            {
                let private = transfer.vault.get(&known.uid, FEED_URL).await;
                keyring_answers = private.is_ok();
                known
                    .settings
                    .entered
                    .extend(private.ok().flatten().map(|url| (FEED_URL.into(), url)));
            }
            let mut identity = Identity::default();
            if let Ok(plugin) = transfer.plugins.get(&known.plugin) {
                identity = Identity::of(plugin.manifest(), &known.settings);
                let at_location = locations.remove(&known.id).and_then(|url| {
                    known.settings.plain.insert(FEED_URL.into(), url.as_str().into());
                    Identity::of(plugin.manifest(), &known.settings).whole
                });
                let both = identity.whole.clone().into_iter().chain(at_location);
                names_by_identity.extend(both.map(|whole| (whole, known.name.clone())));
            }
            if known.group.is_none() {
                ungrouped.insert(known.name.clone(), known.id);
            }
            identities.insert(known.name, identity);
        }
        Ok(Self {
            transfer,
            identities,
            names_by_identity,
            ungrouped,
            queued: Vec::new(),
            moves: Vec::new(),
        })
    }

    pub async fn feed(
        &mut self,
        title: &str,
        url: String,
        group: Option<String>,
        noise: Option<Noise>,
    ) -> Result<Imported, ApiError> {
        let host = form::web_address(&url).map(|url| host_of(&url)).unwrap_or_default();
        let name = if title.trim().is_empty() { host } else { title.to_owned() };
        let settings = Values::from_iter([(FEED_URL.to_owned(), url.into())]);
        let handling = Handling { noise, ..Handling::default() };
        let plugin = FEED.to_owned();
        let saved =
            SavedConnector { name, plugin, settings, group, handling, ..Default::default() };
        self.add(saved, false).await
    }

    pub async fn connector(&mut self, mut saved: SavedConnector) -> Result<Imported, ApiError> {
        saved.plugin = saved.plugin.trim().to_lowercase();
        let noise = Some(saved.noise).filter(|noise| *noise != Noise::Notify);
        saved.handling.noise = saved.handling.noise.or(noise);
        self.add(saved, true).await
    }

    /// With `by_name`, a connector with the same name counts as this one if only a secret that is
    /// not at hand could tell them apart.
    async fn add(
        &mut self,
        mut saved: SavedConnector,
        by_name: bool,
    ) -> Result<Imported, ApiError> {
        let plugin = self.transfer.plugins.get(&saved.plugin)?;
        let manifest = plugin.manifest();
        saved.handling.check()?;
        saved.group = group::parse(saved.group.as_deref().unwrap_or_default())?;
        let mut settings = Settings::default();
        let edit =
            SettingsEdit { values: std::mem::take(&mut saved.settings), ..Default::default() };
        settings::edit(&mut settings, manifest, edit)?;
        // A secret that the file leaves out is recorded as being in the keyring, so that the
        // connector asks for it.
        let mut missing = Vec::new();
        for field in manifest.fields.iter().filter(|field| saved.secrets.contains_key(&field.key)) {
            if !settings.secrets.contains_key(&field.key)
                && !settings.plain.contains_key(&field.key)
            {
                missing.push(format!("“{}”", field.label));
                if !matches!(field.input, Input::SignIn { .. }) {
                    settings.secrets.insert(field.key.clone(), SecretPlace::Keyring);
                }
            }
        }
        settings::check(&*plugin, &settings).await?;

        let wanted = Some(one_line(&saved.name, NAME_LIMIT)).filter(|name| !name.is_empty());
        let wanted = wanted.unwrap_or_else(|| manifest.name.clone());
        let identity = Identity::of(manifest, &settings);
        let mut twin =
            identity.whole.as_ref().and_then(|whole| self.names_by_identity.get(whole)).cloned();
        // The plugin goes into the new name, because a bare number could clash with a later
        // connector in the file.
        let kind = if by_name { format!("{} ", saved.plugin) } else { String::new() };
        let stem = one_line(&wanted, NAME_LIMIT.saturating_sub(kind.len() + 8));
        for name in
            std::iter::once(wanted.clone()).chain((2..).map(|n| format!("{stem} {kind}{n}")))
        {
            let Some(namesake) = self.identities.get(&name) else {
                saved.name = name;
                break;
            };
            twin = twin.or((by_name && namesake.may_be(&identity)).then_some(name));
        }
        if let Some(twin) = twin {
            let mut note = format!("Perch has it already, as \"{twin}\".");
            if let Some(path) = saved.group
                && let Some(id) = self.ungrouped.remove(&twin)
            {
                note += &format!(" It is now in the group {}.", group::names(&path).join(" › "));
                self.moves.push((id, path));
            }
            return Ok(Imported::known(&wanted, note));
        }

        let uid = perch_model::uid();
        self.transfer.editor.save_secrets(&uid, &settings).await?;
        let mut notes = Vec::new();
        if !missing.is_empty() {
            notes.push(format!("Fill in {}.", missing.join(" and ")));
        }
        if saved.secrets.values().any(|place| place.get("env").is_some()) {
            notes.push(VARIABLE_DROPPED.to_owned());
        }
        if by_name && saved.name != wanted {
            notes.push(format!("The name \"{wanted}\" was taken. Check any rule that names it."));
        }
        let note = (!notes.is_empty()).then(|| notes.join(" "));
        let added = Imported::new(&saved.name, ImportOutcome::Added, note);
        let page = Some(page::connector(&saved.name));
        self.names_by_identity.extend(identity.whole.clone().zip(Some(saved.name.clone())));
        self.identities.insert(saved.name.clone(), identity);
        self.queued.push((uid, saved, settings));
        Ok(Imported { page, ..added })
    }

    pub async fn commit(self) -> Result<(), ApiError> {
        let Self { transfer, queued, moves, .. } = self;
        let now = transfer.clock.now().trunc_subsecs(0);
        let inserting = transfer.store.write_rows(queued.len() + moves.len(), move |db| {
            for (uid, saved, settings) in queued {
                let id = connectors::insert(db, &uid, &saved.name, &saved.plugin, &settings, now)?;
                connectors::set_paused(db, id, saved.paused)?;
                connectors::set_group(db, id, saved.group.as_deref())?;
                connectors::set_handling(db, id, &saved.handling)?;
            }
            moves.iter().try_for_each(|(id, path)| connectors::set_group(db, *id, Some(path)))
        });
        inserting.await?;
        Ok(transfer.loops.start_all().await?)
    }
}
