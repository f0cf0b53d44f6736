//! Stored messages and events: listing and searching them, marking them, and retention.

mod attachments;
mod housekeeping;
mod marks;
mod selection;

use std::sync::Arc;
use std::time::Duration;

use perch_model::views::{MessageFilter, Page, Position, StoredMessage};
use perch_model::{ApiError, EventId, LoggedEvent, MessageId};
use perch_store::page_size::Size;
use perch_store::{Connection, Result, Store, events, inbox};

use crate::clock::WallClock;
use crate::net::HttpClient;
use crate::tasks::Tasks;

pub(crate) use self::marks::queue_follow_ups;

/// The longest that a call waits for a new event.
const EVENT_WAIT: Duration = Duration::from_secs(60);

pub(crate) struct Inbox {
    pub store: Store,
    pub clock: WallClock,
    pub tasks: Tasks,
    pub client: Arc<HttpClient>,
}

impl Inbox {
    /// `read` turns an id into a summary or a whole message.
    pub async fn page<T: Size + Send + 'static>(
        &self,
        filter: MessageFilter,
        after: Option<Position>,
        limit: u32,
        read: fn(&Connection, MessageId) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        let query = self.store.query(filter).await?;
        self.store.read(move |db| inbox::page(db, &query, after, limit, read)).await
    }

    pub async fn message(&self, id: MessageId) -> Result<StoredMessage, ApiError> {
        let message = self.store.read(move |db| inbox::get_with_attachments(db, id)).await?;
        message.ok_or_else(message_gone)
    }

    /// With `wait`, waits a while for an event if there is none yet.
    pub async fn events(
        &self,
        after: EventId,
        limit: u32,
        wait: bool,
        with_attachments: bool,
    ) -> Result<Vec<LoggedEvent>> {
        let mut changes = self.store.changes();
        let timeout = tokio::time::sleep(EVENT_WAIT);
        tokio::pin!(timeout);
        loop {
            let events = self
                .store
                .read(move |db| events::after(db, after, limit, with_attachments))
                .await?;
            // An engine that is not started brings no new events.
            if !events.is_empty() || !wait || !self.tasks.is_started() {
                return Ok(events);
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = &mut timeout => return Ok(events),
                () = self.tasks.stopping() => return Ok(events),
            }
        }
    }
}

pub(crate) fn message_gone() -> ApiError {
    ApiError::not_found("This message is no longer in the inbox.")
}
