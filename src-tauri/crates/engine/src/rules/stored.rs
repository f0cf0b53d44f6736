//! Tries a rule on the messages that are stored already, and applies it to them.

use std::sync::Arc;

use perch_model::views::{AppliedRule, StoredMatches, When};
use perch_model::{ApiError, LoggedEvent, MessageId, RuleId};
use perch_store::inbox::{self, Envelope};
use perch_store::{Connection, Result, events, marks, rules};

use super::Rules;
use super::condition::{Condition, FoldedText};
use crate::inbox::queue_follow_ups;

/// Messages are read this many at a time, so that the window's own reads get their turn.
const SLICE: u32 = 1000;
/// A preview stops once it has had to read this many whole.
const PREVIEW_READS: usize = 2000;
const SHOWN: usize = 20;

#[derive(Default)]
struct Scan {
    /// Newest first.
    matches: Vec<MessageId>,
    examined: u32,
    read_whole: usize,
    oldest: Option<MessageId>,
}

impl Rules {
    pub async fn preview_stored(&self, when: &When) -> Result<StoredMatches, ApiError> {
        let Scan { mut matches, examined, .. } = self.scan(when, PREVIEW_READS).await?;
        let matched = matches.len() as u32;
        matches.truncate(SHOWN);
        let reading = self.store.read(move |db| {
            matches.into_iter().filter_map(|id| inbox::get_summary(db, id).transpose()).collect()
        });
        Ok(StoredMatches { examined, matched, messages: reading.await? })
    }

    /// Only changes messages. Nothing notifies, and no webhook or command runs.
    pub async fn apply_to_stored(&self, id: RuleId) -> Result<AppliedRule, ApiError> {
        let rule = self.store.read(move |db| rules::get(db, id)).await?;
        let rule = rule.ok_or_else(|| ApiError::not_found("This rule is gone."))?;
        let matches = self.scan(&rule.when, usize::MAX).await?.matches;
        let now = self.clock.now();
        let applying = self.store.write_rows(matches.len(), move |db| {
            let marks = marks::edit(db, &matches, |marks| {
                rule.then.iter().fold(marks.clone(), |marks, action| marks.after_action(action))
            })?;
            queue_follow_ups(db, &marks, now)?;
            Ok(AppliedRule { matched: matches.len() as u32, marks })
        });
        Ok(applying.await?)
    }

    async fn scan(&self, when: &When, read_limit: usize) -> Result<Scan, ApiError> {
        let condition = Arc::new(Condition::new(when)?);
        let with_attachments = when.reads_attachments();
        let mut scan = Scan::default();
        loop {
            let before = scan.oldest.take().unwrap_or(MessageId(i64::MAX));
            let condition = condition.clone();
            let reading = self.store.read(move |db| {
                for message in inbox::envelopes(db, before, SLICE)? {
                    let id = message.id;
                    let is_match = match condition.matches_envelope(&message) {
                        Some(is_match) => is_match,
                        None => {
                            scan.read_whole += 1;
                            any_event_matches(db, &condition, message, with_attachments)?
                        }
                    };
                    scan.matches.extend(is_match.then_some(id));
                    scan.examined += 1;
                    scan.oldest = Some(id);
                }
                Ok(scan)
            });
            scan = reading.await?;
            if scan.oldest.is_none() || scan.read_whole >= read_limit {
                return Ok(scan);
            }
        }
    }
}

fn any_event_matches(
    db: &Connection,
    condition: &Condition,
    Envelope { id, group, .. }: Envelope,
    with_attachments: bool,
) -> Result<bool> {
    let mut events = events::of_message(db, id, with_attachments)?;
    // A starred message outlives its events.
    if events.is_empty() {
        let read = if with_attachments { inbox::get_with_attachments } else { inbox::get };
        events.extend(read(db, id)?.map(|message| LoggedEvent::received(message, group)));
    }
    let folded = FoldedText::default();
    Ok(events.iter().any(|event| condition.matches(event, &folded)))
}
