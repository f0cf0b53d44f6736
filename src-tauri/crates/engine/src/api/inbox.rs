//! Reading messages and events.

use std::time::Duration;

use super::*;
use crate::store::{events, inbox};
use crate::{ApiError, Engine};

const EVENT_WAIT: Duration = Duration::from_secs(60);

impl Engine {
    pub(super) async fn list_messages(
        &self,
        call: ListMessages,
    ) -> Result<Page<MessageSummary>, ApiError> {
        self.prepare(&call.filter).await?;
        Ok(self
            .store
            .read(move |db| inbox::summaries(db, &call.filter, call.after, call.limit))
            .await?)
    }

    pub(super) async fn list_full_messages(
        &self,
        call: ListFullMessages,
    ) -> Result<Page<StoredMessage>, ApiError> {
        self.prepare(&call.filter).await?;
        Ok(self
            .store
            .read(move |db| inbox::wholes(db, &call.filter, call.after, call.limit))
            .await?)
    }

    pub(super) async fn message(
        &self,
        GetMessage { id }: GetMessage,
    ) -> Result<StoredMessage, ApiError> {
        let message = self.store.read(move |db| inbox::get(db, id)).await?;
        message.ok_or_else(|| ApiError::not_found("This message is no longer in the inbox."))
    }

    pub(super) async fn mark_read(&self, MarkRead { ids, read }: MarkRead) -> Result<(), ApiError> {
        Ok(self.store.write(move |db| inbox::mark_read(db, &ids, read)).await?)
    }

    pub(super) async fn mark_all_read(&self, call: MarkAllRead) -> Result<Vec<i64>, ApiError> {
        self.prepare(&call.filter).await?;
        let marking = self.store.write(move |db| {
            let ids = inbox::ids(db, &MessageFilter { unread: Some(true), ..call.filter })?;
            inbox::mark_read(db, &ids, true)?;
            Ok(ids)
        });
        Ok(marking.await?)
    }

    pub(super) async fn list_events(
        &self,
        call: ListEvents,
    ) -> Result<Vec<(i64, StoredEvent)>, ApiError> {
        let ListEvents { after, limit, wait } = call;
        let mut changes = self.changes();
        let patience = tokio::time::sleep(EVENT_WAIT);
        tokio::pin!(patience);
        loop {
            let events = self.store.read(move |db| events::after(db, after, limit)).await?;
            // Only a started engine stays long enough to be waited on.
            if !events.is_empty() || !wait || !self.is_started() {
                return Ok(events);
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = &mut patience => return Ok(events),
                () = self.stopping.cancelled() => return Ok(events),
            }
        }
    }

    /// A misspelt connector must not look like an empty inbox, nor a search miss what just came.
    async fn prepare(&self, filter: &MessageFilter) -> Result<(), ApiError> {
        if let Some(name) = &filter.connector {
            self.find(name).await?;
        }
        if filter.search.is_some() {
            self.index_messages().await?;
        }
        Ok(())
    }
}
