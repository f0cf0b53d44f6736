//! Keeps read marks in step with services that have their own, and passes on Done and Unsubscribe.

use std::sync::Arc;
use std::time::Duration;

use perch_connector::{Context, Failure, Mirror, ServiceAction};
use perch_model::views::StoredMessage;
use perch_model::{ApiError, Connector, ConnectorId, MessageId, failure_policy};
use perch_store::{Store, connectors, mirrored};

use super::open_mirrors::OpenMirrors;
use super::{OpenSource, Slots, Sources, find_connector};
use crate::clock::WallClock;
use crate::net::deadline;
use crate::tasks::Tasks;

pub(crate) struct ReadMarks {
    pub store: Store,
    pub clock: WallClock,
    pub tasks: Tasks,
    pub slots: Arc<Slots>,
    pub sources: Arc<Sources>,
    pub mirrors: OpenMirrors,
}

impl ReadMarks {
    /// Runs `Job::MirrorRead`: tells a message's service that it was read here.
    pub async fn send(&self, message: MessageId) -> Result<(), Failure> {
        let reading = self.store.read(move |db| {
            let Some(mark) = mirrored::to_mirror(db, message)? else { return Ok(None) };
            let connector = connectors::get(db, mark.connector)?.filter(|found| !found.removed);
            Ok(connector.map(|connector| (connector, mark)))
        });
        let Some((connector, mark)) = reading.await? else { return Ok(()) };
        let slot = self.slots.get(connector.id);
        let open = self.open(&connector).await?;
        if let Some(mirror) = open.source.mirror() {
            if mark.thread_has_unread && mirror.marks_threads() {
                return Ok(());
            }
            let shared = self.mirrors.share(&connector, mirror);
            let mirror = &shared.mirror;
            let sending = deadline::run(&open.cx, open.timeout, |cx| async move {
                mirror.mark_read(&cx, &mark.source).await
            });
            let sent = sending.await.map_err(|failure| open.redactor.failure(failure));
            self.tasks.spawn(shared.release());
            sent.inspect_err(|failure| {
                self.mirrors.forget(connector.id);
                slot.note_rate_limit(failure);
            })?;
        }
        Ok(self.store.write_quietly(move |db| mirrored::mark_mirrored(db, message)).await?)
    }

    /// Returns once the message's service has done it.
    pub async fn act(&self, message: StoredMessage, action: ServiceAction) -> Result<(), ApiError> {
        let unoffered = || ApiError::invalid("This message's service does not offer that.");
        let name = message.connector.ok_or_else(unoffered)?;
        let connector = find_connector(&self.store, &name).await?;
        let open = self.open(&connector).await?;
        let metadata = message.metadata.unwrap_or_default();
        let source = message.source;
        let mirror = open.source.mirror();
        let mirror = mirror.filter(|mirror| mirror.actions(&source, &metadata).contains(&action));
        let mirror = mirror.ok_or_else(unoffered)?;
        let acting = deadline::run(&open.cx, open.timeout, |cx| async move {
            mirror.act(&cx, &source, &metadata, action).await
        });
        acting.await.map_err(|failure| {
            let failure = open.redactor.failure(failure);
            self.slots.get(connector.id).note_rate_limit(&failure);
            // The user asked once, and nothing will ask again.
            let message = failure_policy::without_promise_to_retry(&failure.message);
            ApiError { message, ..failure.into() }
        })
    }

    /// Fails while the service must not be asked.
    async fn open(&self, connector: &Connector) -> Result<OpenSource, Failure> {
        if let Some(limit) = self.slots.get(connector.id).rate_limit(self.clock.now()) {
            return Err(limit);
        }
        // More requests with a rejected token could get the account locked.
        if let Some(failure) = &connector.health.failure
            && connector.health.is_rejected()
        {
            return Err(failure.clone());
        }
        self.sources.open(connector).await
    }

    /// After a sync, marks as read here what has been read at the service. A failure loses no
    /// update, so it is only logged.
    pub(super) async fn fetch(&self, connector: &Connector, open: &mut OpenSource) {
        let Some(mirror) = open.source.mirror() else { return };
        if let Err(failure) = self.try_fetch(connector.id, &*mirror, &open.cx, open.timeout).await {
            let failure = open.redactor.failure(failure);
            log::warn!("{}: Read marks were not fetched: {failure}", connector.name);
            self.slots.get(connector.id).note_rate_limit(&failure);
        }
    }

    async fn try_fetch(
        &self,
        id: ConnectorId,
        mirror: &dyn Mirror,
        cx: &Context,
        timeout: Duration,
    ) -> Result<(), Failure> {
        let unread = self.store.read(move |db| mirrored::unread_on_both_sides(db, id)).await?;
        if unread.is_empty() {
            return Ok(());
        }
        let asking =
            deadline::run(cx, timeout, |cx| async move { mirror.read_there(&cx, &unread).await });
        let read = asking.await?;
        if !read.is_empty() {
            self.store.write(move |db| mirrored::mark_read_there(db, id, &read)).await?;
        }
        Ok(())
    }
}
