//! Removing connectors, in a way that can be undone for a while.

use std::collections::HashSet;

use perch_connector::Failure;
use perch_model::{ApiError, Connector, ConnectorId, Job, UNDO_TIME, tag};
use perch_store::{connectors, incidents, outbox, plugin_storage, watches};

use super::{ConnectorEditor, find_connectors, notices};
use crate::intake::{end_reminders, reminders};
use crate::secrets;

impl ConnectorEditor {
    /// Hides them all or none, and queues their purge for when it is too late to undo.
    pub async fn remove(&self, names: &[String]) -> Result<Vec<Connector>, ApiError> {
        let _editing = self.lock().await;
        let removed = find_connectors(&self.store, names).await?;
        for Connector { id, name, .. } in &removed {
            let id = *id;
            if let Some(watch) = self.store.read(move |db| watches::running_on(db, id)).await? {
                let which = if removed.len() == 1 {
                    "this connector".into()
                } else {
                    format!("\"{name}\"")
                };
                return Err(ApiError::invalid(format!(
                    "The watch \"{watch}\" still runs on {which}. Cancel it on its page or with `perchctl watches --cancel`, or wait for its end."
                )));
            }
        }
        // Stop the loops first, so that they queue no alert after those have been withdrawn.
        for connector in &removed {
            self.slots.get(connector.id).cancel_task().await;
        }
        let ids: Vec<_> = removed.iter().map(|connector| connector.id).collect();
        let now = self.clock.now();
        let hiding = self.store.write_rows(ids.len(), move |db| {
            connectors::mark_stopped(db, &ids)?;
            for id in ids {
                for incident in incidents::of_connector(db, id)? {
                    end_reminders(db, incident.id, now)?;
                }
                connectors::set_removed(db, id, true)?;
                notices::withdraw_all(db, id, now)?;
                let purge = Job::PurgeConnector { id };
                outbox::put(db, &tag::purge_connector(id), &purge, now + UNDO_TIME)?;
            }
            Ok(())
        });
        let hidden = hiding.await;
        for connector in &removed {
            match hidden {
                Ok(()) => self.slots.get(connector.id).dismiss_waiters(),
                Err(_) => self.loops.restart(connector.id).await?,
            }
        }
        Ok(hidden.map(|()| removed)?)
    }

    /// Brings them all back, or none.
    pub async fn restore(&self, ids: &[ConnectorId]) -> Result<(), ApiError> {
        let _editing = self.lock().await;
        let mut hidden = HashSet::new();
        for &id in ids {
            let connector = self.store.read(move |db| connectors::get(db, id)).await?;
            let connector = connector.ok_or_else(|| {
                ApiError::not_found("It is too late to undo. Add the connector again.")
            })?;
            if connector.removed {
                self.check_name(&connector.name).await?;
                hidden.insert(id);
            }
        }
        let to_show = hidden.clone();
        let showing = self.store.write_rows(to_show.len(), move |db| {
            to_show.into_iter().try_for_each(|id| {
                connectors::set_removed(db, id, false)?;
                outbox::cancel(db, &tag::purge_connector(id))
            })
        });
        showing.await?;
        for id in hidden {
            self.loops.restart(id).await?;
        }
        Ok(())
    }

    /// Deletes a removed connector for good, and queues the deletion of its secrets.
    pub async fn purge(&self, id: ConnectorId) -> Result<(), Failure> {
        let _editing = self.lock().await;
        let now = self.clock.now();
        let purging = self.store.write_rows(usize::MAX, move |db| {
            let Some(connector) = connectors::get(db, id)?.filter(|found| found.removed) else {
                return Ok(None);
            };
            let own_keys = plugin_storage::secret_keys(db, id)?;
            for key in connector.settings.keyring_keys().chain(&own_keys) {
                secrets::forget_later(db, &connector.uid, key, now)?;
            }
            outbox::cancel(db, &tag::purge_connector(id))?;
            reminders::forget(db, id)?;
            connectors::delete(db, id)?;
            Ok(Some(connector.uid))
        });
        if let Some(uid) = purging.await? {
            self.slots.remove(id);
            self.sign_ins.forget(&uid).await;
            let _ = tokio::fs::remove_dir_all(self.folder.plugin_data(&uid)).await;
        }
        Ok(())
    }
}
