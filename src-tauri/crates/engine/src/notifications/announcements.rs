//! New messages that the user is still to be told of.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use perch_connector::{Priority, Time};
use perch_model::views::MessageSummary;
use perch_model::{ConnectorId, Job, MessageId, tag};
use perch_store::{Connection, Result, arrivals, inbox, outbox};

use super::wording::{self, LINES};

/// A source's messages of this long tell how busy it is.
const BUSY_PERIOD: TimeDelta = TimeDelta::days(7);

/// Gives each urgent message its own notification now. The others wait to share one.
pub(crate) fn queue(db: &Connection, now: Time, wait: TimeDelta) -> Result<()> {
    for (id, _) in arrivals::unannounced(db, Priority::Urgent)?.into_iter().rev() {
        arrivals::silence(db, id)?;
        if let Some(message) = inbox::get_summary(db, id)? {
            outbox::put(db, &tag::message(id), &Job::Notify(wording::message(&message)), now)?;
        }
    }
    let due = now + wait;
    for (priority, tag, job) in [
        (Priority::High, tag::IMPORTANT_ARRIVALS, Job::ImportantArrivals),
        (Priority::Normal, tag::ARRIVALS, Job::Arrivals),
    ] {
        // An entry that is due sooner covers these too. Keep it, or a steady stream would put it
        // off for ever.
        if arrivals::any_unannounced(db, priority)?
            && outbox::due_of(db, tag)?.is_none_or(|queued| queued > due)
        {
            outbox::put(db, tag, &job, due)?;
        }
    }
    Ok(())
}

/// The unannounced messages of one priority, without those of connectors that are quiet now.
#[derive(Default)]
pub(super) struct Unannounced {
    /// Newest first.
    pub ids: Vec<MessageId>,
    /// The first few of them.
    pub latest: Vec<MessageSummary>,
    /// The first few of `source_count`, rare ones before busy ones.
    pub sources: Vec<Source>,
    pub source_count: usize,
}

pub(super) struct Source {
    pub newest: MessageSummary,
    pub count: usize,
}

impl Unannounced {
    pub fn read(
        db: &Connection,
        priority: Priority,
        quiet: &HashSet<ConnectorId>,
        now: Time,
    ) -> Result<Self> {
        let mut all = arrivals::unannounced(db, priority)?;
        all.retain(|(_, connector)| connector.is_none_or(|id| !quiet.contains(&id)));
        let mut by_connector = HashMap::<Option<ConnectorId>, (usize, MessageId)>::new();
        for &(id, connector) in &all {
            by_connector.entry(connector).or_insert((0, id)).0 += 1;
        }
        let mut ranked = Vec::new();
        for (connector, (count, newest)) in by_connector {
            let recent = connector.map(|id| arrivals::recent_count(db, id, now - BUSY_PERIOD));
            ranked.push((recent.transpose()?, count, newest.0));
        }
        ranked.sort_unstable();

        let mut found = Self { source_count: ranked.len(), ..Self::default() };
        for (_, count, newest) in ranked.into_iter().take(LINES) {
            let newest = inbox::get_summary(db, MessageId(newest))?;
            found.sources.extend(newest.map(|newest| Source { newest, count }));
        }
        found.ids = all.into_iter().map(|(id, _)| id).collect();
        for &id in found.ids.iter().take(LINES) {
            found.latest.extend(inbox::get_summary(db, id)?);
        }
        Ok(found)
    }
}
