//! Turns entries into notifications.

use std::time::Duration;

use perch_connector::Failure;
use perch_connector::text::one_line;
use perch_ports::{Delivery, Notification, NotifyError};

use super::{Done, Notice, Outbox};
use crate::api::MessageSummary;
use crate::store::{StoreError, connectors, inbox};
use crate::{Engine, locked, page};

const ANSWER_WAIT: Duration = Duration::from_secs(10);
const STORAGE_TAG: &str = "storage";

impl Engine {
    pub(super) async fn notify(&self, tag: &str, notice: &Notice) -> Result<Done, Failure> {
        let mut notice = notice.clone();
        if let Some(id) = notice.connector {
            match self.store.read(move |db| connectors::get(db, id)).await? {
                Some(connector) if !connector.removed => {
                    notice.page = page::connector(&connector.name)
                }
                _ => return Ok(Done::Wholly),
            }
        }
        let lasting = notice.lasting;
        let delivery = self.outbox.show(tag, notice).await?;
        Ok(if lasting && delivery == Delivery::Logged { Done::Logged } else { Done::Wholly })
    }

    pub(super) async fn announce(&self, id: i64) -> Result<(), Failure> {
        let reading =
            self.store.read(move |db| Ok((connectors::get(db, id)?, inbox::to_announce(db, id)?)));
        let (Some(connector), (count, latest)) = reading.await? else { return Ok(()) };
        let Some(newest) = latest.first().map(|message| message.id) else { return Ok(()) };
        if !connector.removed {
            self.outbox
                .show(&format!("message:{newest}"), arrivals(&connector.name, count, &latest))
                .await?;
        }
        Ok(self.store.write_quietly(move |db| inbox::mark_announced(db, id, newest)).await?)
    }
}

fn arrivals(connector: &str, count: u32, latest: &[MessageSummary]) -> Notice {
    if let [only] = latest {
        let from = only
            .sender
            .iter()
            .map(String::as_str)
            .chain([connector])
            .collect::<Vec<_>>()
            .join(" · ");
        let body = format!("{}\n{}", one_line(&from, 80), only.snippet);
        return Notice::passing(&only.title, body.trim_end().to_owned(), page::message(only.id));
    }
    let mut lines: Vec<String> =
        latest.iter().map(|message| one_line(&message.title, 70)).collect();
    if count as usize > latest.len() {
        lines.push(format!("and {} more", count as usize - latest.len()));
    }
    Notice::passing(
        &format!("{connector}: {count} new items"),
        lines.join("\n"),
        page::inbox_of(connector),
    )
}

impl Outbox {
    async fn show(&self, tag: &str, notice: Notice) -> Result<Delivery, Failure> {
        let Notice { title, body, page, lasting, .. } = notice;
        let notification = Notification {
            tag: tag.to_owned(),
            title: one_line(&title, 120),
            body,
            urgent: lasting,
            page,
        };
        let shown = tokio::time::timeout(ANSWER_WAIT, self.notifier.show(notification)).await;
        let shown = shown.unwrap_or_else(|_| Err(NotifyError("the desktop did not answer".into())));
        *locked(&self.problem) = shown.as_ref().err().map(ToString::to_string);
        shown.map_err(|error| Failure::internal(error.to_string()))
    }

    /// Tells once that the disk refuses writes, and takes that back when it accepts them again.
    /// This one alert cannot go through the outbox, which is on that disk.
    pub(crate) async fn report_storage(&self, error: Option<StoreError>) {
        let error = error.filter(|error| !matches!(error, StoreError::Closed));
        if std::mem::replace(&mut *locked(&self.storage_reported), error.is_some())
            == error.is_some()
        {
            return;
        }
        let Some(error) = error else { return self.notifier.withdraw(STORAGE_TAG).await };
        let notice = Notice::lasting("Perch Cannot Save", error.to_string(), page::GENERAL.into());
        if self.show(STORAGE_TAG, notice).await.is_err() {
            *locked(&self.storage_reported) = false;
        }
    }
}
