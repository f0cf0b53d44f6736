//! Reads one folder from a saved position, a bounded amount at a time.
//!
//! A mail that the server withholds is passed over, and asked for again at the next syncs. After the
//! last try, a placeholder stands for it.

use perch_connector::{Failure, Item};

use super::download::Download;
use super::mail_item::{self, Mailbox};
use super::position::{Position, Retry, newest};
use super::session::{Opened, Session};
use super::summary::{self, MailSummary, fetch_summaries};

const TRIES: u8 = 3;
const PAGE: usize = 100;
/// What one step fetches. A slow line must get through that within the timeout.
const STEP_BYTES: usize = 2 * 1024 * 1024;
const STEP_FETCHES: usize = 30;
const PREVIEW_COUNT: u32 = 5;

/// One poll step, over any number of folders.
#[derive(Default)]
pub struct Step {
    pub items: Vec<Item>,
    pub known: Vec<String>,
    /// The mail that the last step did not finish.
    pub download: Option<Download>,
    pub keeps_marks: bool,
    bytes: usize,
    fetches: usize,
}

enum Outcome {
    Fetched(Box<Item>),
    Withheld,
    /// The step's budget ran out.
    Unfinished,
}

impl Step {
    pub fn new(download: Option<Download>, keeps_marks: bool) -> Self {
        Self { download, keeps_marks, ..Self::default() }
    }

    /// Moves `position` on, and returns whether it has reached the folder's end.
    pub async fn scan(
        &mut self,
        session: &mut Session,
        opened: &Opened,
        position: &mut Position,
        mailbox: Mailbox<'_>,
    ) -> Result<bool, Failure> {
        // In steps of their own, so that these are stored before the scan records them as old.
        if !position.unread.is_empty() {
            let unread = position.unread.clone();
            let unfinished = self.take(session, &unread, position, mailbox).await?;
            position.unread.retain(|uid| unfinished.is_some_and(|first| *uid >= first));
            return Ok(false);
        }
        let owed: Vec<_> = position.retries.keys().copied().take(PAGE).collect();
        let (uids, is_all) = uids_after(session, opened, position.last).await?;
        let page = &uids[..uids.len().min(PAGE)];
        let fresh: Vec<_> =
            page.iter().copied().filter(|uid| !position.retries.contains_key(uid)).collect();
        let unfinished = self.take(session, &fresh, position, mailbox).await?;
        let done = page.iter().take_while(|uid| Some(**uid) != unfinished);
        position.last = done.last().copied().unwrap_or(position.last);
        if unfinished.is_some() || !is_all || page.len() < uids.len() {
            return Ok(false);
        }
        position.since = None;
        Ok(self.take(session, &owed, position, mailbox).await?.is_none())
    }

    /// Deals with these mails in order, and returns the one at which the step's budget ran out.
    async fn take(
        &mut self,
        session: &mut Session,
        uids: &[u32],
        position: &mut Position,
        mailbox: Mailbox<'_>,
    ) -> Result<Option<u32>, Failure> {
        let mails = fetch_summaries(session, uids).await?;
        let is_gone =
            |uid: &u32| uids.contains(uid) && mails.iter().all(|(listed, _)| listed != uid);
        position.retries.retain(|uid, _| !is_gone(uid));
        for (uid, mail) in mails {
            let retry = position.retry_of(uid);
            let is_last_try = retry.tries + 1 >= TRIES;
            match &mail {
                Some(mail) if !retry.is_waiting && position.is_old(mail, retry.since) => {
                    self.known.push(mail.source.clone());
                }
                Some(mail) => match self.fetch(session, mail, mailbox, is_last_try).await? {
                    Outcome::Fetched(item) => {
                        self.items
                            .push(Item { waiting: retry.is_waiting && !mail.is_seen, ..*item });
                    }
                    Outcome::Withheld => {
                        position.retries.insert(uid, Retry { tries: retry.tries + 1, ..retry });
                        continue;
                    }
                    Outcome::Unfinished => {
                        position.pieces += 1;
                        return Ok(Some(uid));
                    }
                },
                None if is_last_try => {
                    let item = mail_item::placeholder(position.validity, uid, mailbox);
                    let may_be_old = uid <= position.present && !retry.is_waiting;
                    self.items.push(Item { waiting: retry.is_waiting, ..item.backlog(may_be_old) });
                }
                None => {
                    position.retries.insert(uid, Retry { tries: retry.tries + 1, ..retry });
                    continue;
                }
            }
            position.retries.remove(&uid);
            position.pieces = 0;
            position.newest = position.newest.max(mail.and_then(|mail| mail.arrived));
        }
        Ok(None)
    }

    /// The headers of the newest few mails, for a test of the settings.
    pub async fn preview(
        &mut self,
        session: &mut Session,
        opened: &Opened,
        mailbox: Mailbox<'_>,
    ) -> Result<(), Failure> {
        let uids = newest(session, opened, PREVIEW_COUNT).await?;
        let mails = fetch_summaries(session, &uids).await?;
        self.items.extend(
            mails
                .iter()
                .filter_map(|(_, mail)| Some(mail_item::item(mail.as_ref()?, Vec::new(), mailbox))),
        );
        Ok(())
    }

    async fn fetch(
        &mut self,
        session: &mut Session,
        mail: &MailSummary,
        mailbox: Mailbox<'_>,
        is_last_try: bool,
    ) -> Result<Outcome, Failure> {
        let mut download = match self.download.take().filter(|begun| begun.source == mail.source) {
            Some(begun) => begun,
            None => Download::plan(session, mail).await?,
        };
        while !download.is_complete() {
            if self.bytes >= STEP_BYTES || self.fetches >= STEP_FETCHES {
                self.download = Some(download);
                return Ok(Outcome::Unfinished);
            }
            self.fetches += 1;
            match download.advance(session, mail, is_last_try).await? {
                Some(bytes) => self.bytes += bytes,
                None => return Ok(Outcome::Withheld),
            }
        }
        let item = mail_item::item(mail, download.parts, mailbox)
            .backlog(self.keeps_marks && mail.is_seen);
        let mirrored =
            self.keeps_marks && !mail.is_seen && summary::message_id(&mail.source).is_some();
        Ok(Outcome::Fetched(Item { mirrored, ..item }.into()))
    }
}

/// At least a page of the UIDs above `last` if there are that many, and whether they are all of
/// them. Listing the whole rest at each step would take quadratic time in a long folder.
async fn uids_after(
    session: &mut Session,
    opened: &Opened,
    last: u32,
) -> Result<(Vec<u32>, bool), Failure> {
    let highest = match opened.next_uid {
        Some(next) => next - 1,
        None => newest(session, opened, 1).await?.pop().unwrap_or(0),
    };
    let mut uids = Vec::new();
    let mut listed_to = last;
    let mut span = PAGE as u32;
    while opened.count > 0 && listed_to < highest {
        if uids.len() >= PAGE {
            return Ok((uids, false));
        }
        let end = listed_to.saturating_add(span);
        let upper = if end < highest { end.to_string() } else { "*".to_owned() };
        let found = session.search(&format!("UID {}:{upper}", listed_to + 1)).await?;
        // A range up to `*` includes the highest UID, even when that is below its start.
        uids.extend(found.into_iter().filter(|uid| *uid > listed_to));
        listed_to = end;
        // Deleted mail leaves gaps in the numbering, which may be very long.
        span = span.saturating_mul(4);
    }
    Ok((uids, true))
}
