//! Adding connectors and changing their settings.

use std::sync::Arc;

use chrono::{SubsecRound, TimeDelta};
use perch_connector::text::overrides_direction;
use perch_connector::{Failure, Plugin};
use perch_model::views::Handling;
use perch_model::{ApiError, Connector, ConnectorId, ErrorCode, Settings, tag};
use perch_store::{Result, Store, connectors, outbox, rules, state};

use super::{Loops, Plugins, SettingsEdit, Slots, find_connector, settings};
use crate::clock::WallClock;
use crate::folder::Folder;
use crate::net::SignIns;
use crate::secrets::{self, Vault};

pub(crate) const NAME_LIMIT: usize = 100;
/// After a change of settings, an alert that was put off waits only this long for the new poll.
const ALERT_WAIT_AFTER_EDIT: TimeDelta = TimeDelta::seconds(5);

pub(crate) struct ConnectorEditor {
    pub store: Store,
    pub clock: WallClock,
    pub folder: Folder,
    pub vault: Arc<Vault>,
    pub sign_ins: Arc<SignIns>,
    pub plugins: Arc<Plugins>,
    pub slots: Arc<Slots>,
    pub loops: Arc<Loops>,
    pub edit_lock: tokio::sync::Mutex<()>,
}

impl ConnectorEditor {
    /// An edit spans the keyring, the database and a loop, so edits take turns. The methods here lock
    /// by themselves. Other code locks to keep connectors from changing under it.
    pub async fn lock(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.edit_lock.lock().await
    }

    pub async fn add(
        &self,
        plugin: &str,
        name: &str,
        edit: SettingsEdit,
        group: Option<String>,
        own: Handling,
    ) -> Result<ConnectorId, ApiError> {
        let _editing = self.lock().await;
        let plugin = self.plugins.get(plugin.trim())?;
        let name = self.check_name(name).await?;
        let settings = self.edited(Settings::default(), &*plugin, edit).await?;

        let uid = perch_model::uid();
        // Services date their items to the second.
        let added = self.clock.now().trunc_subsecs(0);
        let saving = async {
            self.save_secrets(&uid, &settings).await?;
            let uid = uid.clone();
            let settings = settings.clone();
            let inserting = self.store.write(move |db| {
                let id =
                    connectors::insert(db, &uid, &name, &plugin.manifest().id, &settings, added)?;
                connectors::set_group(db, id, group.as_deref())?;
                connectors::set_handling(db, id, &own)?;
                Ok(id)
            });
            Ok::<_, ApiError>(inserting.await?)
        };
        let saved = saving.await;
        if saved.as_ref().is_err_and(|error| error.code != ErrorCode::Keyring) {
            for key in settings.keyring_keys() {
                let _ = self.vault.delete(&uid, key).await;
            }
        }
        let id = saved?;
        self.loops.restart(id).await?;
        Ok(id)
    }

    /// Returns the connector as it was before.
    pub async fn update(
        &self,
        name: &str,
        rename: Option<String>,
        edit: SettingsEdit,
    ) -> Result<Connector, ApiError> {
        let _editing = self.lock().await;
        let connector = find_connector(&self.store, name).await?;
        let plugin = self.plugins.get(&connector.plugin)?;
        let name = match rename.filter(|name| name.trim() != connector.name) {
            Some(name) => self.check_name(&name).await?,
            None => connector.name.clone(),
        };
        let settings = self.edited(connector.settings.clone(), &*plugin, edit).await?;

        // Stop the loop first, so that no poll sends a new token to an old address.
        let slot = self.slots.get(connector.id);
        slot.cancel_task().await;
        // A pause that one server asked for does not apply to another.
        let moved = settings.names_another_server(&connector.settings, plugin.manifest());
        if moved {
            slot.clear_rate_limit();
        }
        let saved = self.save_update(&connector, name, settings, moved).await;
        if saved.is_ok() {
            slot.set_watch_rejection(None);
        }
        self.loops.restart(connector.id).await?;
        saved.map(|()| connector)
    }

    /// If the save fails, the old address stays. So a token that was overwritten for a new address
    /// is put back.
    async fn save_update(
        &self,
        connector: &Connector,
        name: String,
        settings: Settings,
        moved: bool,
    ) -> Result<(), ApiError> {
        let uid = &connector.uid;
        let mut overwritten = Vec::new();
        for key in connector.settings.keyring_keys() {
            if moved && settings.entered.contains_key(key) {
                let earlier = self.vault.get(uid, key).await;
                overwritten.push((key, earlier.map_err(|error| Failure::from(error).on(key))?));
            }
        }
        let saving = async {
            self.save_secrets(uid, &settings).await?;
            let now = self.clock.now();
            let before = connector.clone();
            let writing = self.store.write(move |db| {
                connectors::update(db, before.id, &name, &settings)?;
                if moved {
                    connectors::clear_rate_limit(db, before.id)?;
                }
                let is_edited = settings.plain != before.settings.plain
                    || settings.secrets != before.settings.secrets
                    || !settings.entered.is_empty()
                    || settings.sign_in.is_some();
                if is_edited {
                    let health = connectors::health(db, before.id)?;
                    connectors::set_health(db, before.id, &health.with_new_settings())?;
                }
                rules::rename_connector(db, &before.name, &name)?;
                for key in before.settings.keyring_keys() {
                    secrets::forget_later(db, &before.uid, key, now)?;
                }
                for key in settings.keyring_keys() {
                    outbox::cancel(db, &tag::forget(&before.uid, key))?;
                }
                outbox::bring_forward(db, &tag::alert(before.id), now + ALERT_WAIT_AFTER_EDIT)
            });
            Ok::<_, ApiError>(writing.await?)
        };
        let saved = saving.await;
        for (key, earlier) in overwritten.into_iter().filter(|_| saved.is_err()) {
            let _ = match earlier {
                Some(secret) => self.vault.set(uid, key, secret).await,
                None => self.vault.delete(uid, key).await,
            };
        }
        saved
    }

    pub async fn pause_all(&self, paused: bool) -> Result<()> {
        let _editing = self.lock().await;
        self.store.write(move |db| state::set(db, state::PAUSED, &paused)).await?;
        if paused {
            self.loops.stop_all().await;
            return Ok(());
        }
        self.loops.start_all().await
    }

    /// Puts the secrets that were just entered in the keyring. It does not lock.
    pub async fn save_secrets(&self, uid: &str, settings: &Settings) -> Result<(), Failure> {
        if settings.sign_in.is_some() {
            self.sign_ins.forget(uid).await;
        }
        for (key, secret) in &settings.entered {
            self.vault.allow_prompt();
            let saved = self.vault.set(uid, key, secret.clone()).await;
            saved.map_err(|error| Failure::from(error).on(key))?;
        }
        if let Some(sign_in) = &settings.sign_in {
            self.sign_ins.forget(sign_in).await;
        }
        Ok(())
    }

    async fn edited(
        &self,
        mut settings: Settings,
        plugin: &dyn Plugin,
        edit: SettingsEdit,
    ) -> Result<Settings, Failure> {
        settings::edit(&mut settings, plugin.manifest(), edit)?;
        self.sign_ins.add_tokens_to(&mut settings).await?;
        settings::check(plugin, &settings).await?;
        Ok(settings)
    }

    /// Returns the name as it is stored, if it is valid and free.
    pub(super) async fn check_name(&self, typed: &str) -> Result<String, ApiError> {
        let name = typed.trim().to_owned();
        let wanted = name.clone();
        let problem = if name.is_empty() {
            "The name is missing. Give the connector one.".to_owned()
        } else if name.chars().count() > NAME_LIMIT {
            format!("The name is too long. Use {NAME_LIMIT} characters or fewer.")
        } else if name.chars().any(|c| c.is_control() || overrides_direction(c)) {
            "The name holds a line break or an invisible character. Type it again.".to_owned()
        } else if self.store.read(move |db| connectors::named(db, &wanted)).await?.is_some() {
            format!("There is already a connector named \"{name}\". Choose another name.")
        } else {
            return Ok(name);
        };
        Err(ApiError::invalid(problem).on("name"))
    }
}
