//! The headers that identify a mail, whatever its UID or folder.

use std::collections::BTreeMap;

use chrono::DateTime;
use imap_proto::AttributeValue;
use mail_parser::MessageParser;
use perch_connector::{Failure, Time};

use super::fetch::{has_flag, section, uid_set};
use super::session::Session;
use crate::digest::hash64;

const ITEMS: &str =
    "FLAGS INTERNALDATE RFC822.SIZE BODY.PEEK[HEADER.FIELDS (MESSAGE-ID DATE FROM SUBJECT)]";
pub const START: &str = "BODY.PEEK[]<0.8192>";
const MAX_ID_LENGTH: usize = 250;

#[derive(Default)]
pub struct MailSummary {
    pub uid: u32,
    /// `imap:mail:HASH`, and then `:MESSAGE-ID` if it has one that can be searched for.
    pub source: String,
    pub size: u32,
    pub is_seen: bool,
    /// By the server's clock.
    pub arrived: Option<Time>,
    /// As the sender claims.
    pub written: Option<Time>,
    pub header: Vec<u8>,
}

/// The Message-ID in a source.
pub fn message_id(source: &str) -> Option<&str> {
    source.splitn(4, ':').nth(3)
}

/// In the order of `uids`, without those that have left the folder meanwhile. A mail that the server
/// lists and will not give out has no summary.
pub async fn fetch_summaries(
    session: &mut Session,
    uids: &[u32],
) -> Result<Vec<(u32, Option<MailSummary>)>, Failure> {
    if uids.is_empty() {
        return Ok(Vec::new());
    }
    let (mut summaries, _) = fetch_together(session, uids).await?;
    let missing: Vec<_> = uids.iter().copied().filter(|uid| !summaries.contains_key(uid)).collect();
    let mut withheld = Vec::new();
    if !missing.is_empty() {
        let listed = session.search(&format!("UID {}", uid_set(&missing))).await?;
        // One bad mail may have spoilt the answer for the rest, so each is asked for alone.
        for uid in missing.into_iter().filter(|uid| listed.contains(uid)) {
            let (alone, shortfall) = fetch_together(session, &[uid]).await?;
            if alone.is_empty() {
                match session.serves_others(uid, ITEMS).await? {
                    Some(true) => withheld.push(uid),
                    Some(false) => return Err(shortfall),
                    // It is the folder's only mail, so the other folders may well work.
                    None => return Err(shortfall.on("folders")),
                }
            }
            summaries.extend(alone);
        }
    }
    let outcome = |uid: &u32| match summaries.remove(uid) {
        Some(summary) => Some((*uid, Some(summary))),
        None => withheld.contains(uid).then_some((*uid, None)),
    };
    Ok(uids.iter().filter_map(outcome).collect())
}

/// The summaries that came, and the failure to report for any that did not.
async fn fetch_together(
    session: &mut Session,
    uids: &[u32],
) -> Result<(BTreeMap<u32, MailSummary>, Failure), Failure> {
    let mut summaries = BTreeMap::new();
    let (fetched, shortfall) = session.try_fetch(uids, ITEMS).await?;
    let mut nameless = Vec::new();
    for &uid in uids {
        match fetched.get(&uid).and_then(|values| parse_summary(uid, values)) {
            Some((summary, true)) => drop(summaries.insert(uid, summary)),
            Some((summary, false)) => nameless.push(summary),
            None => {}
        }
    }
    if nameless.is_empty() {
        return Ok((summaries, shortfall));
    }
    // Two runs of a script can send identical headers, so such mail is identified by its first
    // bytes.
    let uids: Vec<_> = nameless.iter().map(|summary| summary.uid).collect();
    let (starts, shortfall) = session.try_fetch(&uids, START).await?;
    for mut summary in nameless {
        let start = starts.get(&summary.uid).and_then(|values| section(values));
        if let Some(start) = start.filter(|start| !start.is_empty() || summary.size == 0) {
            let hash = hash64(&[&String::from_utf8_lossy(start), &summary.size.to_string()]);
            summary.source.replace_range(10..26, &format!("{hash:016x}"));
            summaries.insert(summary.uid, summary);
        }
    }
    Ok((summaries, shortfall))
}

/// Also returns whether the headers are enough to identify the mail.
pub fn parse_summary(uid: u32, values: &[AttributeValue]) -> Option<(MailSummary, bool)> {
    let header = section(values)?.to_vec();
    let mut size = 0;
    let mut arrived = None;
    for value in values {
        match value {
            AttributeValue::Rfc822Size(bytes) => size = *bytes,
            AttributeValue::InternalDate(date) => {
                arrived = DateTime::parse_from_str(date.trim(), "%d-%b-%Y %H:%M:%S %z").ok();
            }
            _ => {}
        }
    }
    let parsed = MessageParser::new().parse_headers(&header).unwrap_or_default();
    let has_headers = !parsed.parts.is_empty();
    let parsed = has_headers.then_some(&parsed);
    let id = parsed.and_then(|parsed| parsed.message_id()).unwrap_or_default();
    let written = parsed.and_then(|parsed| Time::from_timestamp(parsed.date()?.to_timestamp(), 0));
    let from = parsed.and_then(|parsed| parsed.from()?.first()?.address()).unwrap_or_default();
    let subject = parsed.and_then(|parsed| parsed.subject()).unwrap_or_default();
    // Some senders use one Message-ID for all their mail.
    let hash = hash64(&[id, &written.unwrap_or_default().timestamp().to_string(), from, subject]);
    let mut source = format!("imap:mail:{hash:016x}");
    if (1..=MAX_ID_LENGTH).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic()) {
        source = format!("{source}:{id}");
    }
    let is_named = !id.is_empty() && written.is_some();
    let arrived = arrived.map(|at| at.to_utc());
    let is_seen = has_flag(values, "\\Seen");
    Some((MailSummary { uid, source, size, is_seen, arrived, written, header }, is_named))
}
