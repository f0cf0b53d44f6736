//! How far one folder has been read, and which of its mail is old.
//!
//! A message's `source` does not depend on its UID. So when the server renumbers a folder, its
//! recent mail is simply read again, and the engine drops the duplicates. To make that work, the
//! first sync records the recent mail that was already there as known.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use perch_connector::{Failure, Item, Time};
use serde::{Deserialize, Serialize};

use super::session::{Opened, Session};
use super::summary::{MailSummary, fetch_summaries};

/// How many of a folder's newest mails are remembered at first, and read again after renumbering.
const RECENT: u32 = 300;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    pub validity: u32,
    /// Every mail up to this UID has been dealt with.
    pub last: u32,
    /// Mail up to this UID was there when the numbering was first seen, and may be old.
    pub present: u32,
    /// During the first sync, the time before which mail is old.
    pub since: Option<Time>,
    /// Mail from before this time is old. There was too much of it to record each one as known.
    horizon: Option<Time>,
    /// The latest arrival so far, by the server's clock.
    pub newest: Option<Time>,
    /// Fetches spent on a mail that takes several steps.
    pub pieces: u32,
    /// The UIDs of mail that was unread at the start, and has yet to be fetched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<u32>,
    /// By UID.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub retries: BTreeMap<u32, Retry>,
}

/// A mail that the server would not give out, with what held when it was first met.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retry {
    pub tries: u8,
    pub since: Option<Time>,
    /// It was unread at the start.
    pub is_waiting: bool,
}

impl Position {
    /// The position to continue from in a folder that was just opened. Without `saved`, it starts
    /// at `since`.
    pub async fn resume(
        session: &mut Session,
        opened: &Opened,
        saved: Option<&Self>,
        since: Time,
    ) -> Result<Self, Failure> {
        // A folder restored from a backup may keep its validity and hand out used UIDs again.
        let is_valid = |saved: &&Self| {
            saved.validity == opened.validity
                && opened.next_uid.is_none_or(|next| next > saved.last)
        };
        if let Some(saved) = saved.filter(is_valid) {
            return Ok(saved.clone());
        }
        let first = Self { since: Some(since), newest: Some(since), ..Self::default() };
        let earlier = saved.cloned().unwrap_or(first);
        let mut position = Self { validity: opened.validity, last: 0, present: 0, ..earlier };
        position.retries.clear();
        if !position.unread.is_empty() {
            position.find_unread(session).await?;
        }
        let recent = newest(session, opened, RECENT).await?;
        let (Some(&oldest), Some(&present)) = (recent.first(), recent.last()) else {
            return Ok(position);
        };
        position.last = oldest.saturating_sub(1);
        position.present = present;
        if opened.count > RECENT {
            // The server compares whole days, in a zone of its own.
            let day = position.since.or(position.newest).unwrap_or(since) - TimeDelta::days(2);
            let later = session
                .search(&format!("SINCE {}", day.max(Time::UNIX_EPOCH).format("%-d-%b-%Y")))
                .await?;
            position.last =
                position.last.min(later.first().map_or(u32::MAX, |uid| uid.saturating_sub(1)));
            if saved.is_none() {
                let edge = fetch_summaries(session, &[oldest])
                    .await?
                    .pop()
                    .and_then(|(_, mail)| mail?.arrived);
                position.horizon = Some(edge.map_or(since, |edge| edge.min(since)));
            }
        }
        Ok(position)
    }

    pub async fn find_unread(&mut self, session: &mut Session) -> Result<(), Failure> {
        let mut uids = session.search("UNSEEN UNDELETED").await?;
        self.unread = uids.split_off(uids.len().saturating_sub(Item::WAITING_LIMIT));
        Ok(())
    }

    /// Forces a rescan after the server or user changed. It may now be another mailbox, whose old
    /// mail must not be announced. UIDVALIDITY cannot tell, since two mailboxes can have the same
    /// value.
    pub fn invalidate(&mut self) {
        self.validity = 0;
        self.since = self.since.or(self.newest);
    }

    /// The record of a mail's failed tries, or a fresh one.
    pub fn retry_of(&self, uid: u32) -> Retry {
        let fresh =
            || Retry { tries: 0, since: self.since, is_waiting: self.unread.contains(&uid) };
        self.retries.get(&uid).copied().unwrap_or_else(fresh)
    }

    pub fn is_old(&self, mail: &MailSummary, since: Option<Time>) -> bool {
        let mut dates = mail.arrived.into_iter().chain(mail.written);
        mail.uid <= self.present
            && match (since, self.horizon) {
                (Some(since), _) => {
                    mail.arrived.is_none_or(|arrived| arrived.timestamp() < since.timestamp())
                }
                // Check both dates, since a migration to another server can reset every mail's
                // arrival date to today.
                (None, Some(horizon)) => dates.any(|date| date <= horizon),
                (None, None) => false,
            }
    }
}

/// The UIDs of the last `count` mails.
pub async fn newest(
    session: &mut Session,
    opened: &Opened,
    count: u32,
) -> Result<Vec<u32>, Failure> {
    if opened.count == 0 {
        return Ok(Vec::new());
    }
    let uids = session.search(&format!("{}:*", opened.count.saturating_sub(count) + 1)).await?;
    if uids.is_empty() {
        return Err(session.connection.unexpected_reply("A folder with mail in it listed none."));
    }
    Ok(uids)
}
