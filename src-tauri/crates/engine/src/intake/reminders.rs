//! Reminders wait in the outbox until they are due, so they need neither a poll nor a network.

use std::collections::HashMap;

use perch_connector::text::one_line;
use perch_connector::{Priority, Reminder, Time};
use perch_model::link::web_address;
use perch_model::views::Noise;
use perch_model::{Connector, ConnectorId, Job, Notice, OutboxId, tag};
use perch_ports::Clock;
use perch_store::{
    Connection, Result, Store, agenda, arrivals, connectors, dedup, inbox, messages, outbox,
};

use super::Intake;
use crate::clock::WallClock;

/// Makes `agenda` the connector's only reminders, and lists them and `under_way` in the agenda.
/// Returns how many were new and already due.
pub(crate) fn replace(
    db: &Connection,
    connector: &Connector,
    agenda: Vec<Reminder>,
    under_way: &[Reminder],
    clock: &dyn Clock,
) -> Result<u32> {
    let now = clock.now();
    let entries: Vec<_> = agenda.iter().chain(under_way).map(agenda_entry).collect();
    // The notification of a meeting that was cancelled may be on screen, or deferred by a mute.
    for source in agenda::replace(db, connector.id, &entries)? {
        outbox::put(db, &(tag::reminders(connector.id) + &source), &Job::Withdraw, now)?;
        end_urgency(db, connector.id, &source)?;
    }
    let mut earlier: HashMap<_, _> =
        outbox::tagged(db, &tag::agenda(connector.id))?.into_iter().collect();
    let mut new = 0;
    for reminder in agenda {
        // It was stored as missed, and yet is still to come, so the clock was ahead.
        let source = &reminder.message.source;
        if now < reminder.expires() && dedup::remove(db, connector.id, &missed_key(source))? {
            dedup::take_back(db, connector.id, source)?;
        }
        if reminder.due <= now {
            new += u32::from(deliver(db, connector, reminder, clock)?);
            continue;
        }
        let tag = tag::agenda(connector.id) + &reminder.message.source;
        let due = reminder.due;
        let job = Job::Remind { connector: connector.id, reminder: Box::new(reminder) };
        if earlier.remove(&tag).as_ref() != Some(&job) {
            outbox::put(db, &tag, &job, due)?;
        }
    }
    earlier.keys().try_for_each(|tag| outbox::cancel(db, tag))?;
    Ok(new)
}

/// A meeting that has left the agenda no longer needs the user. Its reminder stays in the inbox.
fn end_urgency(db: &Connection, connector: ConnectorId, source: &str) -> Result<()> {
    if dedup::contains(db, connector, source)?
        && let Some(reminder) = messages::with_source(db, connector, source)?
    {
        messages::set_priority(db, reminder, Priority::Normal)?;
    }
    Ok(())
}

fn agenda_entry(Reminder { message, span, place, .. }: &Reminder) -> agenda::Entry<'_> {
    let call = message.metadata.as_ref().and_then(|facts| facts.get("meetingUrl"));
    agenda::Entry {
        source: &message.source,
        span: *span,
        title: one_line(message.title.as_ref().unwrap_or(&message.content), 120),
        place,
        url: message.url.as_deref().and_then(web_address),
        is_call: call.is_some_and(|url| url.is_string()),
    }
}

pub(crate) fn forget(db: &Connection, connector: ConnectorId) -> Result<()> {
    outbox::cancel_all(db, &tag::agenda(connector))?;
    outbox::cancel_all(db, &tag::reminders(connector))
}

/// Runs `Job::Remind`: stores the reminder's message, and queues its notification.
pub(crate) async fn remind(store: &Store, clock: &WallClock, entry: OutboxId) -> Result<()> {
    let clock = clock.clone();
    let storing = store.write(move |db| {
        // Read the job again, because a poll may have moved or cancelled it a moment ago.
        let job = outbox::get(db, entry)?.map(|entry| entry.job);
        let Some(Job::Remind { connector, reminder }) = job else { return Ok(()) };
        match connectors::get(db, connector)?.filter(|one| !one.removed && !one.paused) {
            Some(connector) => deliver(db, &connector, *reminder, clock.port()).map(drop),
            None => Ok(()),
        }
    });
    storing.await
}

/// Stores a reminder that is due, and queues its notification. Returns whether it is new.
fn deliver(
    db: &Connection,
    connector: &Connector,
    reminder: Reminder,
    clock: &dyn Clock,
) -> Result<bool> {
    let now = clock.now();
    let expires = reminder.expires();
    let local = |at: Time| at.with_timezone(&clock.offset(at)).naive_local();
    let when = reminder.span.describe(local, Some(local(now).date()));
    let body = format!("{when} · {}\n{}", connector.name, one_line(&reminder.place, 80));
    let agenda::Entry { source, title, url, .. } = agenda_entry(&reminder);
    let missed = missed_key(source);
    let tag = tag::reminders(connector.id) + source;
    // The user may have joined from Today before the reminder was due.
    let is_joined = agenda::is_joined(db, connector.id, source)?;

    let mut intake = Intake::new(db, connector, now)?;
    if is_joined {
        intake.noise = Noise::Mute;
    }
    let Some(id) = intake.add_reminder(reminder.into_item(), now >= expires)? else {
        return Ok(false);
    };
    if now >= expires {
        dedup::add(db, connector.id, &missed)?;
    }
    // The rules have run by now, and may have muted it or changed its priority.
    if arrivals::silence(db, id)?
        && let Some(message) = inbox::get_summary(db, id)?
    {
        let page = url.unwrap_or(id.page());
        let notice = Notice::reminder(&title, body.trim_end().to_owned(), page, expires)
            .with_priority(message.priority)
            .with_private_title(&format!("{}: {when}", connector.name))
            .until_read(id);
        outbox::put(db, &tag, &Job::Notify(notice), now)?;
    }
    Ok(true)
}

/// The dedup key that marks a reminder as missed. No source starts with a control character.
fn missed_key(source: &str) -> String {
    format!("\u{1}missed:{source}")
}
