//! Groups, and the changes that many connectors take at once: moving, pausing and noise.

use perch_model::views::{ConnectorChange, ConnectorMarks, Handling, HandlingOwner};
use perch_model::{ApiError, Connector, ConnectorId, group};
use perch_store::{Connection, Result, Store, connectors, groups};

use super::{ConnectorEditor, find_connector, find_connectors};
use crate::notifications::quiet_times;

impl ConnectorEditor {
    /// Changes them all or none, and returns what undoes it for those that it changed.
    pub async fn change(
        &self,
        names: &[String],
        change: ConnectorChange,
    ) -> Result<Vec<ConnectorMarks>, ApiError> {
        let _editing = self.lock().await;
        let found = find_connectors(&self.store, names).await?;
        let marks = found.iter().map(|one| ConnectorMarks { id: one.id.0, change: change.clone() });
        self.apply(marks.collect()).await
    }

    /// Skips those that are gone.
    pub async fn restore_marks(&self, marks: Vec<ConnectorMarks>) -> Result<(), ApiError> {
        let _editing = self.lock().await;
        self.apply(marks).await.map(drop)
    }

    async fn apply(&self, mut marks: Vec<ConnectorMarks>) -> Result<Vec<ConnectorMarks>, ApiError> {
        let mut pauses = Vec::new();
        for ConnectorMarks { id, change } in &mut marks {
            match change {
                ConnectorChange::Move(Some(typed)) => {
                    *change = ConnectorChange::Move(group::parse(typed)?)
                }
                ConnectorChange::Pause(paused) => pauses.push((ConnectorId(*id), *paused)),
                _ => {}
            }
        }
        let earlier = self.write_handling(marks.len(), move |db| {
            let mut earlier = Vec::new();
            for ConnectorMarks { id, change } in marks {
                let Some(connector) = connectors::get(db, ConnectorId(id))? else { continue };
                let before = set(db, connector, change.clone())?;
                earlier.extend((before != change).then_some(ConnectorMarks { id, change: before }));
            }
            Ok(earlier)
        });
        let earlier = earlier.await?;
        for (id, paused) in pauses {
            let slot = self.slots.get(id);
            if paused {
                self.loops.stop(id).await?;
            } else if !slot.is_looping() {
                slot.cancel_task().await;
                self.loops.restart(id).await?;
            }
        }
        Ok(earlier)
    }

    pub async fn set_handling(&self, of: HandlingOwner, own: Handling) -> Result<(), ApiError> {
        own.check()?;
        let _editing = self.lock().await;
        match of {
            HandlingOwner::Group(typed) => {
                let path = find_group(&self.store, &typed).await?;
                Ok(self.write_handling(1, move |db| groups::set_handling(db, &path, &own)).await?)
            }
            HandlingOwner::Connector(name) => {
                let id = find_connector(&self.store, &name).await?.id;
                Ok(self.write_handling(1, move |db| connectors::set_handling(db, id, &own)).await?)
            }
        }
    }

    /// Returns its new path.
    pub async fn rename_group(&self, typed: &str, name: &str) -> Result<String, ApiError> {
        let _editing = self.lock().await;
        let old = find_group(&self.store, typed).await?;
        group::check_name(name).map_err(|error| error.on("name"))?;
        let own = group::from_names([name]).ok_or_else(|| {
            ApiError::invalid("The name is missing. Give the group one.").on("name")
        })?;
        let parent = group::lineage(&old).nth_back(1);
        let new = parent.map_or_else(|| own.clone(), |parent| format!("{parent}/{own}"));
        if new == old {
            return Ok(new);
        }
        if find_group(&self.store, &new).await.is_ok() {
            let why = format!(
                "There is already a group named \"{}\" here. Choose another name.",
                name.trim()
            );
            return Err(ApiError::invalid(why).on("name"));
        }
        let path = new.clone();
        self.store.write_rows(usize::MAX, move |db| groups::rename(db, &old, &path)).await?;
        Ok(new)
    }

    /// A write after which a connector's quiet times may be over.
    async fn write_handling<T: Send + 'static>(
        &self,
        rows: usize,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let now = self.clock.now();
        let writing = self.store.write_rows(rows, move |db| {
            quiet_times::look_again(db, now)?;
            change(db)
        });
        writing.await.inspect(|_| self.store.signal_outbox_change())
    }
}

/// Returns the change that would undo it.
fn set(db: &Connection, connector: Connector, change: ConnectorChange) -> Result<ConnectorChange> {
    let Connector { id, group, paused, own, .. } = connector;
    match change {
        ConnectorChange::Move(path) => {
            connectors::set_group(db, id, path.as_deref())?;
            Ok(ConnectorChange::Move(group))
        }
        ConnectorChange::Pause(wanted) => {
            connectors::set_paused(db, id, wanted)?;
            Ok(ConnectorChange::Pause(paused))
        }
        ConnectorChange::Noise(noise) => {
            let before = own.noise;
            connectors::set_handling(db, id, &Handling { noise, ..own })?;
            Ok(ConnectorChange::Noise(before))
        }
    }
}

/// The stored path of the group with this path, as typed.
pub(crate) async fn find_group(store: &Store, typed: &str) -> Result<String, ApiError> {
    let path = group::parse(typed)?.unwrap_or_default();
    let wanted = path.clone();
    if store.read(move |db| groups::exists(db, &wanted)).await? {
        return Ok(path);
    }
    Err(ApiError::not_found(format!("There is no group \"{typed}\". Check the spelling.")))
}
