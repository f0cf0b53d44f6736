//! The content of an attachment, from the database or from its address.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use perch_connector::{Attachment, Context, form};
use perch_model::{ApiError, MessageId};
use perch_store::{attachments, inbox};

use super::{Inbox, message_gone};
use crate::net::deadline;

const DOWNLOAD_WAIT: Duration = Duration::from_secs(120);

impl Inbox {
    /// One that has only an address is downloaded, without credentials.
    pub async fn attachment(&self, message: MessageId, index: u32) -> Result<Attachment, ApiError> {
        let listed = self.store.read(move |db| inbox::get(db, message)).await?;
        let listed = listed.ok_or_else(message_gone)?.attachments;
        let attachment = listed
            .into_iter()
            .nth(index as usize)
            .ok_or_else(|| ApiError::not_found("The message has no such attachment."))?;
        let content = self.store.read(move |db| attachments::content(db, message, index)).await?;
        if content.is_some() {
            return Ok(Attachment { content, ..attachment });
        }
        let address = attachment.url.as_deref().ok_or_else(|| {
            ApiError::failed(
                "This attachment is larger than the limit of 25 MiB, so it was not kept.",
            )
        })?;
        let url = form::web_address(address).map_err(ApiError::failed)?;
        let cx = Context::new(self.client.get().await?);
        let downloading = deadline::run(&cx, DOWNLOAD_WAIT, |cx| async move {
            cx.http.get(url).send().await?.ok("url", "login")
        });
        let content = BASE64_STANDARD.encode(downloading.await?.body);
        Ok(Attachment { content: Some(content), ..attachment })
    }
}
