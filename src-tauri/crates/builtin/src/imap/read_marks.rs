//! Keeps read marks in step with the server's, on a connection of its own. Nothing else in this
//! plugin can change a flag.

use std::collections::HashMap;
use std::sync::Arc;

use perch_connector::{Context, Failure, Mirror};
use tokio::sync::Mutex;

use super::connection::quoted;
use super::fetch::has_flag;
use super::login::Account;
use super::session::Session;
use super::summary::{MailSummary, fetch_summaries, message_id};

/// The most mails looked for in one poll, since each takes a search.
const MAX_SEARCHES: usize = 20;
const PAGE: usize = 500;

pub struct ReadMarks {
    account: Arc<Account>,
    folders: Vec<String>,
    kept: Mutex<(Option<Session>, HashMap<String, UidCache>)>,
}

/// The UIDs of the sources that were looked for in one folder.
#[derive(Default)]
struct UidCache {
    validity: u32,
    uids: HashMap<String, Option<u32>>,
}

impl ReadMarks {
    pub fn new(account: Arc<Account>, folders: Vec<String>) -> Self {
        Self { account, folders, kept: Mutex::default() }
    }

    /// The kept connection if it is alive, or else a new one. The caller puts it back after a
    /// success. After a failure it is dropped, since it may be in the middle of a command.
    async fn session(&self, cx: &Context, kept: Option<Session>) -> Result<Session, Failure> {
        if let Some(session) = kept
            && let Some(session) = session.resume_if_alive().await?
        {
            return Ok(session);
        }
        Session::open(&self.account, &cx.http).await
    }
}

/// The copies of a mail in the open folder. A search matches any part of a header, so each is checked.
async fn copies(session: &mut Session, source: &str) -> Result<Vec<u32>, Failure> {
    let Some(id) = message_id(source) else { return Ok(Vec::new()) };
    let found = session.search(&format!("HEADER Message-ID {}", quoted(id))).await?;
    let mails = fetch_summaries(session, &found[found.len().saturating_sub(PAGE)..]).await?;
    // One that the server withholds is still there.
    let is_copy =
        |mail: &Option<MailSummary>| mail.as_ref().is_none_or(|mail| mail.source == source);
    Ok(mails.into_iter().filter(|(_, mail)| is_copy(mail)).map(|(uid, _)| uid).collect())
}

/// `None` for a folder that is gone, which the poll reports.
fn ignore_missing_folder<T>(opened: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match opened {
        Err(failure) if failure.field.as_deref() == Some("folders") => Ok(None),
        other => other.map(Some),
    }
}

#[async_trait::async_trait]
impl Mirror for ReadMarks {
    async fn mark_read(&self, cx: &Context, source: &str) -> Result<(), Failure> {
        let (kept, _) = &mut *self.kept.lock().await;
        let mut session = self.session(cx, kept.take()).await?;
        for folder in &self.folders {
            if ignore_missing_folder(session.select(folder).await)?.is_some() {
                for uid in copies(&mut session, source).await? {
                    session
                        .connection
                        .execute(&format!("UID STORE {uid} +FLAGS.SILENT (\\Seen)"))
                        .await?;
                }
            }
        }
        *kept = Some(session);
        Ok(())
    }

    async fn close(&self) {
        let kept = self.kept.lock().await.0.take();
        if let Some(session) = kept {
            session.log_out().await;
        }
    }

    async fn read_there(&self, cx: &Context, sources: &[String]) -> Result<Vec<String>, Failure> {
        let (kept, uid_caches) = &mut *self.kept.lock().await;
        let mut session = self.session(cx, kept.take()).await?;
        let mut read = Vec::new();
        for folder in &self.folders {
            let Some(opened) = ignore_missing_folder(session.examine(folder).await)? else {
                continue;
            };
            let found = uid_caches.entry(folder.clone()).or_default();
            let mut earlier = std::mem::take(&mut found.uids);
            if std::mem::replace(&mut found.validity, opened.validity) == opened.validity {
                found.uids = sources.iter().filter_map(|one| earlier.remove_entry(one)).collect();
            }
            let unknown = sources.iter().filter(|source| !found.uids.contains_key(*source));
            for source in unknown.take(MAX_SEARCHES).collect::<Vec<_>>() {
                found.uids.insert(source.clone(), copies(&mut session, source).await?.pop());
            }
            let here: Vec<_> =
                found.uids.iter().filter_map(|(source, uid)| Some((source, (*uid)?))).collect();
            for page in here.chunks(PAGE) {
                let flags = session
                    .fetch(&page.iter().map(|(_, uid)| *uid).collect::<Vec<_>>(), "FLAGS")
                    .await?;
                // A mail that was archived or deleted has been dealt with too.
                let is_done = |uid| flags.get(uid).is_none_or(|values| has_flag(values, "\\Seen"));
                read.extend(
                    page.iter()
                        .filter(|(_, uid)| is_done(uid))
                        .map(|(source, _)| (*source).clone()),
                );
            }
        }
        *kept = Some(session);
        Ok(read)
    }

    fn marks_threads(&self) -> bool {
        false
    }
}
