//! `imap`: new mail in any folders of one account, pushed by the server where it can.
//!
//! Each mail is delivered once, with the event `imap.mail_updated`.

mod autoconfig;
mod connection;
mod decoding;
mod discovery;
mod download;
mod fetch;
mod folder_name;
#[cfg(fuzzing)]
mod fuzzing;
pub mod known;
mod login;
mod mail_content;
mod mail_item;
mod pool;
mod position;
mod providers;
mod read_marks;
mod rev2;
mod scan;
mod session;
mod settings;
mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use perch_connector::http::{Peer, Reach};
use perch_connector::oauth::Provider;
use perch_connector::text::counted;
use perch_connector::{
    About, Batch, Connector, Context, EventSample, Failure, Fit, Lead, Mirror, Next, Offer, Preset,
    Proposal, Remark,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::download::Download;
#[cfg(fuzzing)]
pub use self::fuzzing::imap_for_fuzzing;
use self::login::Account;
use self::mail_item::Mailbox;
use self::pool::ConnectionPool;
use self::position::Position;
use self::providers::App;
use self::read_marks::ReadMarks;
use self::scan::Step;
use self::session::Session;
use self::settings::Settings;
use crate::digest::hash32;
use crate::service::offer;

pub struct Imap {
    account: Arc<Account>,
    folders: Vec<String>,
    starts_with_unread: bool,
    webmail: Option<Url>,
    provider: Option<Provider>,
    read_marks: Option<Arc<ReadMarks>>,
    pool: ConnectionPool,
    download: Option<Download>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Hashes of the settings that the positions belong to.
    user: u32,
    server: u32,
    /// The first sync is over. A folder that is added later starts from the time when it is added.
    #[serde(rename = "primed")]
    has_synced: bool,
    folders: BTreeMap<String, Position>,
}

impl Connector for Imap {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "imap",
        name: "Mail",
        description: "New mail the moment it arrives, from Gmail, Outlook, iCloud or any IMAP server.",
        icon: "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM3.5 7.5l8.5 6l8.5-6",
        interval: 60,
    };

    fn new(settings: Settings) -> Result<Self, Failure> {
        let account = Arc::new(settings.account()?);
        let folders = settings.folders()?;
        let Settings { unread, sync_read, webmail, client_id, client_secret, tenant, .. } =
            settings;
        let app = client_id.map(|client_id| App { client_id, client_secret, tenant });
        let host = account.peer.host.to_string();
        let provider = app.map(|app| providers::sign_in(&host, &account.user, app)).transpose()?;
        let read_marks =
            sync_read.then(|| Arc::new(ReadMarks::new(account.clone(), folders.clone())));
        Ok(Self {
            account,
            folders,
            starts_with_unread: unread,
            webmail,
            provider,
            read_marks,
            pool: ConnectionPool::default(),
            download: None,
        })
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({
            "folder": "INBOX", "subject": "Example mail", "from": "billing@example.org", "fromName": "Billing",
            "to": ["you@example.org"], "cc": [], "list": null, "messageId": "1@example.org", "date": "2030-01-15T09:30:00Z",
            "size": 2048, "url": null, "attachments": ["invoice.pdf"], "summary": "Its first words.",
        });
        let sample = EventSample::new("imap.mail_updated", "A mail arrives", facts);
        vec![sample.with_message("Example mail", "Its first words.")]
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let saved = saved.unwrap_or_default();
        let Peer { host, port } = &self.account.peer;
        let user = hash32(&self.account.user.to_lowercase());
        let server = hash32(&format!("{host}:{port}"));
        let mut cursor = Cursor { user, server, ..saved.clone() };
        cursor.folders.retain(|name, _| self.folders.contains(name));
        if (user, server) != (saved.user, saved.server) {
            cursor.folders.values_mut().for_each(Position::invalidate);
        }

        let has_worked = saved.has_synced && (user, server) == (saved.user, saved.server);
        self.account.has_worked.store(has_worked, Ordering::Relaxed);

        let wanted = if cx.is_trial { 1 } else { self.folders.len() };
        let mut sessions = self.pool.take(&self.account, &cx.http, wanted).await?;
        cx.http.record_reach(&self.account.peer, Reach::Certain);
        let mut step = Step::new(self.download.take(), self.read_marks.is_some());
        let mut is_complete = true;
        let mut folder_failure = None;
        // Go backwards, so that each connection ends with one of the first folders open, and gets
        // its pushes.
        for (place, folder) in self.folders.iter().enumerate().rev() {
            let connection_index = place % sessions.len();
            match self
                .read(cx, &mut sessions[connection_index], folder, &mut cursor, &mut step)
                .await
            {
                Ok(true) => {}
                Ok(false) => {
                    is_complete = false;
                    break;
                }
                Err(failure) if failure.field.as_deref() == Some("folders") => {
                    folder_failure = Some(failure)
                }
                Err(failure) => return Err(failure),
            }
        }
        match folder_failure {
            // Commit the other folders' mail first. The next step then reports the failure.
            Some(_) if saved.has_synced && cursor != saved => is_complete = false,
            Some(failure) => return Err(failure),
            None => cursor.has_synced |= is_complete,
        }
        if is_complete && !cx.is_trial {
            for session in &mut sessions {
                session.idle().await?;
            }
        }
        self.pool.keep(sessions);
        self.download = step.download;
        let next = if is_complete { Next::Interval } else { Next::More };
        let title = Some(self.account.user.clone());
        let owed: usize = cursor.folders.values().map(|position| position.retries.len()).sum();
        let remark = (owed > 0).then(|| {
            let text =
                format!("The server did not give out {}. Perch asks again.", counted(owed, "mail"));
            Remark::new(text, false)
        });
        Ok(Batch { known: step.known, next, title, remark, ..Batch::new(step.items, cursor) })
    }

    async fn changed(&mut self) {
        self.pool.changed(self.read_marks.is_some()).await;
    }

    async fn offers(cx: &Context, lead: &Lead) -> Vec<Offer> {
        match lead {
            Lead::Mail { address, domain, may_ask_directory } => {
                discovery::offer(&cx.http, address, domain, *may_ask_directory)
                    .await
                    .into_iter()
                    .collect()
            }
            Lead::Web { url, .. } => {
                offer("Tell me of new mail", Fit::Certain, Self::recognise(url))
            }
        }
    }

    fn recognise(url: &Url) -> Option<Proposal> {
        providers::recognise(url)
    }

    fn presets() -> Vec<Preset> {
        providers::presets()
    }

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        Some(self.read_marks.clone()?)
    }

    fn provider(&self) -> Option<Provider> {
        self.provider.clone()
    }
}

impl Imap {
    /// Returns whether it reached the end of the folder.
    async fn read(
        &self,
        cx: &Context,
        session: &mut Session,
        folder: &str,
        cursor: &mut Cursor,
        step: &mut Step,
    ) -> Result<bool, Failure> {
        let opened = session.examine(folder).await?;
        let place = Mailbox { user: &self.account.user, folder, webmail: self.webmail.as_ref() };
        if cx.is_trial {
            return step.preview(session, &opened, place).await.map(|()| true);
        }
        let since = if cursor.has_synced { cx.now() } else { cx.since };
        let saved = cursor.folders.get(folder);
        let mut position = Position::resume(session, &opened, saved, since).await?;
        if self.starts_with_unread && !cursor.has_synced && saved.is_none() {
            position.find_unread(session).await?;
        }
        let is_complete = step.scan(session, &opened, &mut position, place).await?;
        cursor.folders.insert(folder.to_owned(), position);
        Ok(is_complete)
    }
}
