//! Tries conditions on recent events, which it reads one at a time.

use std::ops::ControlFlow;

use perch_model::views::{MatchedEvent, Matches, When};
use perch_model::{ApiError, EventSnapshot};
use perch_store::page_size::{PAGE_BYTES, Size};
use perch_store::{attachments, events};

use super::Rules;
use super::condition::{Condition, FoldedText};

/// How many recent events a preview or a try looks at.
const EXAMINED: u32 = 500;
const SHOWN: usize = 20;

impl Rules {
    /// Which recent events these conditions would match. Large events make for fewer examples.
    pub async fn preview(&self, when: &When, with_attachments: bool) -> Result<Matches, ApiError> {
        let condition = Condition::new(when)?;
        let reads_attachments = when.reads_attachments();
        let reading = self.store.read(move |db| {
            let mut matches = Matches { examined: 0, matched: 0, events: Vec::new() };
            let mut examples = Vec::new();
            let mut last_message = None;
            events::scan_latest(db, EXAMINED, reads_attachments, |mut one| {
                matches.examined += 1;
                let message = one.message.as_ref().map(|message| message.id);
                // A rule fires once for the events of one message.
                let has_fired = message.is_some() && message == last_message;
                if !has_fired && condition.matches(&one, &FoldedText::default()) {
                    last_message = message;
                    matches.matched += 1;
                    if examples.len() < SHOWN {
                        attachments::remove_from_payload(
                            one.payload_message,
                            &mut one.event.payload,
                        );
                        examples.push(EventSnapshot::of(&one));
                    }
                }
                ControlFlow::Continue(())
            })?;

            let mut bytes = 0;
            for mut example in examples {
                if with_attachments {
                    attachments::load_into_payload(
                        db,
                        example.message,
                        &mut example.event.payload,
                    )?;
                }
                bytes += example.event.bytes();
                matches.events.push(MatchedEvent { title: example.title(), event: example.event });
                if bytes >= PAGE_BYTES {
                    break;
                }
            }
            Ok(matches)
        });
        Ok(reading.await?)
    }

    pub(super) async fn latest_match(
        &self,
        when: &When,
    ) -> Result<Option<EventSnapshot>, ApiError> {
        let condition = Condition::new(when)?;
        let reads_attachments = when.reads_attachments();
        let reading = self.store.read(move |db| {
            let mut latest = None;
            events::scan_latest(db, EXAMINED, reads_attachments, |one| {
                if !condition.matches(&one, &FoldedText::default()) {
                    return ControlFlow::Continue(());
                }
                latest = Some(EventSnapshot::of(&one));
                ControlFlow::Break(())
            })?;
            Ok(latest)
        });
        Ok(reading.await?)
    }
}
