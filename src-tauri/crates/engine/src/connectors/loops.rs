//! Starts and stops the loops: one task for each connector.

use std::sync::Arc;

use futures_util::future::join_all;
use perch_model::ConnectorId;
use perch_model::views::Synced;
use perch_store::{Result, Store, connectors, state};
use tokio::sync::oneshot;

use super::poll_loop::PollReason;
use super::task::Task;
use super::{Plugins, Processes, ReadMarks, Slots, Sources};
use crate::clock::WallClock;
use crate::net::{Connectivity, HttpClient};
use crate::notifications::NotificationCenter;
use crate::secrets::Vault;
use crate::tasks::Tasks;

/// Its fields are what a running loop needs.
pub(crate) struct Loops {
    pub store: Store,
    pub clock: WallClock,
    pub tasks: Tasks,
    pub vault: Arc<Vault>,
    pub client: Arc<HttpClient>,
    pub connectivity: Arc<Connectivity>,
    pub notifications: Arc<NotificationCenter>,
    pub plugins: Arc<Plugins>,
    pub slots: Arc<Slots>,
    pub sources: Arc<Sources>,
    pub read_marks: Arc<ReadMarks>,
    pub processes: Arc<Processes>,
}

impl Loops {
    /// After a crash, some connectors are still recorded as running. Marks them stopped.
    pub async fn mark_crashed_as_stopped(&self) -> Result<()> {
        let stale = self.store.read(connectors::looping).await?;
        if !stale.is_empty() {
            // A full disk must not keep Perch from starting, or it could not report the full disk.
            let _ = self.store.write(move |db| connectors::mark_stopped(db, &stale)).await;
        }
        Ok(())
    }

    /// Gives a loop to every connector that should have one. An engine that is not started has none.
    pub async fn start_all(self: &Arc<Self>) -> Result<()> {
        if !self.tasks.is_started() {
            return Ok(());
        }
        for id in self.store.read(connectors::unpaused).await? {
            let slot = self.slots.get(id);
            if !slot.is_looping() {
                slot.cancel_task().await;
                self.launch(id, true, PollReason::Schedule);
            }
        }
        Ok(())
    }

    /// Starts a connector's task after [`Slot::cancel_task`], if it has anything to do.
    pub(super) async fn restart(self: &Arc<Self>, id: ConnectorId) -> Result<()> {
        let reading = self
            .store
            .read(move |db| Ok((connectors::get(db, id)?, state::get(db, state::PAUSED)?)));
        let (connector, paused) = reading.await?;
        let Some(connector) = connector.filter(|connector| !connector.removed) else {
            return Ok(());
        };
        let looping = self.tasks.is_started() && !paused && !connector.paused;
        if looping || self.slots.get(id).waiters() > 0 {
            self.launch(id, looping, PollReason::User);
        }
        Ok(())
    }

    /// Asks for a sync that begins after this call. A connector with no loop gets a single one.
    pub fn request_sync(self: &Arc<Self>, id: ConnectorId) -> oneshot::Receiver<Synced> {
        let answer = self.slots.get(id).request_sync();
        self.launch(id, false, PollReason::User);
        answer
    }

    pub(super) async fn stop(&self, id: ConnectorId) -> Result<()> {
        let slot = self.slots.get(id);
        slot.cancel_task().await;
        let marked = self.store.write(move |db| connectors::mark_stopped(db, &[id])).await;
        slot.dismiss_waiters();
        marked
    }

    pub async fn stop_all(&self) {
        let slots = self.slots.all();
        let stops =
            slots.iter().map(|(id, slot)| async move { slot.cancel_task().await.then_some(*id) });
        let stopped: Vec<_> = join_all(stops).await.into_iter().flatten().collect();
        if !stopped.is_empty() {
            let marked = self.store.write(move |db| connectors::mark_stopped(db, &stopped)).await;
            if let Err(error) = marked {
                log::warn!("The stop of the loops was not recorded: {error}");
            }
        }
        slots.iter().for_each(|(_, slot)| slot.dismiss_waiters());
    }

    fn launch(self: &Arc<Self>, id: ConnectorId, looping: bool, reason: PollReason) {
        let slot = self.slots.get(id);
        if self.tasks.is_stopping() {
            return slot.dismiss_waiters();
        }
        let task = Task { loops: self.clone(), id, slot: slot.clone(), looping };
        slot.start_task(looping, |stop| tokio::spawn(task.run(reason, stop)));
    }
}
