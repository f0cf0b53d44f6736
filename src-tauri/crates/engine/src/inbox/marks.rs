//! Marking messages, and what follows from it: telling their services, and ending snoozes.

use chrono::TimeDelta;
use perch_connector::Time;
use perch_model::views::{Change, Marks, Selection};
use perch_model::{Job, MeetingId, MessageId, tag};
use perch_store::{Connection, Result, agenda, marks, messages, mirrored, outbox};

use super::{Inbox, selection};
use crate::notifications::announcements;

/// Some services cannot mark a message unread again, so they are told only once undo is unlikely.
const MIRROR_WAIT: TimeDelta = TimeDelta::seconds(8);

impl Inbox {
    /// Returns the earlier marks of the messages that it changed.
    pub async fn change(&self, selection: Selection, change: Change) -> Result<Vec<Marks>> {
        let query = self.store.query(selection::filter(&selection)).await?;
        let now = self.clock.now();
        let changing = self.store.write_rows(usize::MAX, move |db| {
            let before =
                marks::change(db, &selection::ids(db, selection, &query, change)?, change)?;
            queue_follow_ups(db, &before, now)?;
            Ok(before)
        });
        changing.await
    }

    pub async fn mark_read(&self, message: MessageId) -> Result<()> {
        self.change(Selection::Messages(vec![message.0]), Change::Read).await.map(drop)
    }

    /// Marks the meeting's reminder as read. One that is still to come will arrive as read.
    pub async fn mark_joined(&self, meeting: MeetingId) -> Result<()> {
        let joining = self.store.write(move |db| match agenda::mark_joined(db, meeting)? {
            Some((connector, source)) => messages::with_source(db, connector, &source),
            None => Ok(None),
        });
        match joining.await? {
            Some(reminder) => self.mark_read(reminder).await,
            None => Ok(()),
        }
    }

    pub async fn restore(&self, earlier: Vec<Marks>) -> Result<()> {
        let now = self.clock.now();
        let restoring = self.store.write_rows(earlier.len(), move |db| {
            earlier.iter().try_for_each(|one| marks::set(db, one))?;
            queue_follow_ups(db, &earlier, now)
        });
        restoring.await
    }

    /// Runs `Job::EndSnoozes`.
    pub async fn end_snoozes(&self) -> Result<()> {
        let now = self.clock.now();
        let ending = self.store.write(move |db| {
            if marks::unsnooze_due(db, now)? > 0 {
                announcements::queue(db, now, TimeDelta::zero())?;
            }
            queue_next_snooze_end(db)
        });
        ending.await
    }
}

pub(crate) fn queue_follow_ups(db: &Connection, changed: &[Marks], now: Time) -> Result<()> {
    let ids: Vec<_> = changed.iter().map(|marks| MessageId(marks.id)).collect();
    for (message, connector) in mirrored::read_only_here(db, &ids)? {
        let job = Job::MirrorRead { message };
        outbox::put(db, &tag::mirror(connector, message), &job, now + MIRROR_WAIT)?;
    }
    queue_next_snooze_end(db)
}

fn queue_next_snooze_end(db: &Connection) -> Result<()> {
    match marks::first_snooze_end(db)? {
        Some(end) => outbox::put(db, tag::SNOOZE, &Job::EndSnoozes, end),
        None => outbox::cancel(db, tag::SNOOZE),
    }
}
