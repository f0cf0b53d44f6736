//! Calls about messages and events.

use perch_connector::{Attachment, ServiceAction};
use perch_model::{ApiError, EventId, MessageId};
use perch_store::{counts, inbox};

use super::*;
use crate::connectors::{find_connector, find_group};
use crate::engine::Engine;
use crate::reader::rich_message;

pub(super) async fn list_messages(
    engine: &Engine,
    call: ListMessages,
) -> Result<Page<MessageSummary>, ApiError> {
    let filter = checked(engine, call.filter).await?;
    Ok(engine.inbox.page(filter, call.after, call.limit, inbox::get_summary).await?)
}

pub(super) async fn list_full_messages(
    engine: &Engine,
    call: ListFullMessages,
) -> Result<Page<StoredMessage>, ApiError> {
    let filter = checked(engine, call.filter).await?;
    Ok(engine.inbox.page(filter, call.after, call.limit, inbox::get_with_attachments).await?)
}

pub(super) async fn list_rich_messages(
    engine: &Engine,
    call: ListRichMessages,
) -> Result<Page<RichMessage>, ApiError> {
    let filter = checked(engine, call.filter).await?;
    Ok(engine.inbox.page(filter, call.after, call.limit, rich_message).await?)
}

pub(super) async fn message(engine: &Engine, call: GetMessage) -> Result<StoredMessage, ApiError> {
    engine.inbox.message(MessageId(call.id)).await
}

pub(super) async fn open_message(
    engine: &Engine,
    call: OpenMessage,
) -> Result<OpenedMessage, ApiError> {
    engine.reader.open(MessageId(call.id)).await
}

pub(super) async fn fetch_picture(engine: &Engine, call: FetchPicture) -> Result<String, ApiError> {
    engine.reader.picture(MessageId(call.id), call.src).await
}

pub(super) async fn act_on_message(engine: &Engine, call: ActOnMessage) -> Result<(), ApiError> {
    engine.read_marks.act(engine.inbox.message(MessageId(call.id)).await?, call.action).await?;
    if call.action == ServiceAction::Done {
        engine.inbox.change(Selection::Threads(vec![call.id]), Change::Archive).await?;
    }
    Ok(())
}

pub(super) async fn facets(engine: &Engine, _: GetFacets) -> Result<Facets, ApiError> {
    Ok(engine.store.read(counts::facets).await?)
}

pub(super) async fn change_messages(
    engine: &Engine,
    mut call: ChangeMessages,
) -> Result<Vec<Marks>, ApiError> {
    if let Selection::Matching(filter) | Selection::Rows(Rows { filter, .. }) = &mut call.selection
    {
        *filter = checked(engine, filter.clone()).await?;
    }
    Ok(engine.inbox.change(call.selection, call.change).await?)
}

pub(super) async fn restore_marks(engine: &Engine, call: RestoreMarks) -> Result<(), ApiError> {
    Ok(engine.inbox.restore(call.marks).await?)
}

pub(super) async fn fetch_attachment(
    engine: &Engine,
    call: FetchAttachment,
) -> Result<Attachment, ApiError> {
    engine.inbox.attachment(MessageId(call.id), call.index).await
}

pub(super) async fn list_events(
    engine: &Engine,
    call: ListEvents,
) -> Result<Vec<(i64, StoredEvent)>, ApiError> {
    let events = engine.inbox.events(EventId(call.after), call.limit, call.wait, true).await?;
    Ok(events.into_iter().map(|logged| (logged.id.0, logged.event)).collect())
}

pub(super) async fn list_brief_events(
    engine: &Engine,
    call: ListBriefEvents,
) -> Result<Vec<(i64, StoredEvent)>, ApiError> {
    let events = engine.inbox.events(EventId(call.after), call.limit, call.wait, false).await?;
    Ok(events.into_iter().map(|logged| (logged.id.0, logged.event)).collect())
}

/// A misspelt connector or group must not look like an empty inbox.
async fn checked(engine: &Engine, mut filter: MessageFilter) -> Result<MessageFilter, ApiError> {
    if let Some(name) = &filter.connector {
        find_connector(&engine.store, name).await?;
    }
    if let Some(typed) = &filter.group {
        filter.group = Some(find_group(&engine.store, typed).await?);
    }
    Ok(filter)
}
