//! A message as it is read: its body made safe, its pictures, and what its service can do with it.

mod pictures;
mod zone;

use std::sync::Arc;

use perch_connector::ServiceAction;
use perch_model::views::{OpenedMessage, RichMessage, StoredMessage};
use perch_model::{ApiError, Connector, MessageId, rich};
use perch_store::{
    Connection, Result, Store, attachments, connectors, inbox, messages, rich_texts,
};

use self::pictures::PictureClient;
use crate::connectors::Sources;
use crate::inbox::message_gone;
use crate::net::HttpClient;
use crate::secrets::Vault;

/// The one plugin whose pictures load unasked. Anywhere else a stranger can write to the user, and
/// would learn that the message was opened.
const FEED: &str = "feed";

pub(crate) struct Reader {
    pub store: Store,
    pub vault: Arc<Vault>,
    pub network: Arc<dyn perch_ports::Network>,
    pub client: Arc<HttpClient>,
    pub sources: Arc<Sources>,
    pub pictures: PictureClient,
}

impl Reader {
    /// Reads no attachment, and makes no request.
    pub async fn open(&self, id: MessageId) -> Result<OpenedMessage, ApiError> {
        let reading = self.store.read(move |db| {
            let Some(message) = inbox::get(db, id)? else { return Ok(None) };
            let positions = 0..message.attachments.len() as u32;
            let sizes = positions.map(|position| attachments::size(db, id, position));
            let body = safe_html(db, &message)?;
            Ok(Some((message, sizes.collect::<Result<_>>()?, body, connector_of(db, id)?)))
        });
        let (message, attachment_sizes, body, connector) =
            reading.await?.ok_or_else(message_gone)?;
        Ok(OpenedMessage {
            attachment_sizes,
            notice: body.as_ref().err().map(ToString::to_string),
            html: body.unwrap_or_default(),
            pictures_on_request: connector.as_ref().is_none_or(|one| one.plugin != FEED),
            service_actions: connector
                .and_then(|connector| self.service_actions(&connector, &message))
                .unwrap_or_default(),
            message,
        })
    }

    fn service_actions(
        &self,
        connector: &Connector,
        message: &StoredMessage,
    ) -> Option<Vec<ServiceAction>> {
        let mirror = self.sources.inspect(connector)?.mirror()?;
        Some(mirror.actions(&message.source, message.metadata.as_ref()?))
    }
}

/// With the contents of its attachments.
pub(crate) fn rich_message(db: &Connection, id: MessageId) -> Result<Option<RichMessage>> {
    let Some(message) = inbox::get_with_attachments(db, id)? else { return Ok(None) };
    Ok(Some(RichMessage { html: safe_html(db, &message)?.unwrap_or_default(), message }))
}

fn safe_html(
    db: &Connection,
    message: &StoredMessage,
) -> Result<Result<Option<String>, rich::Unreadable>> {
    let markup = rich_texts::get(db, MessageId(message.id))?;
    Ok(markup.map_or(Ok(None), |markup| rich::to_safe_html(&markup, message.url.as_deref())))
}

fn connector_of(db: &Connection, message: MessageId) -> Result<Option<Connector>> {
    messages::connector_of(db, message)?.map_or(Ok(None), |id| connectors::get(db, id))
}
