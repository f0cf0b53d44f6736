//! Turns a group of outbox entries into what the desktop is to show.

use perch_connector::{Priority, Time};
use perch_model::{MessageId, Notice, OutboxEntry, tag};
use perch_ports::Extras;
use perch_store::{Connection, Result};

use super::announcements::Unannounced;
use super::{Group, buttons, wording};

/// With more messages of high priority than this at once, they share a summary.
const OWN_LIMIT: usize = 3;

pub(super) struct Composed {
    pub tag: String,
    pub notice: Notice,
    pub extras: Extras,
    /// The new messages that it tells of.
    pub announces: Vec<MessageId>,
    /// It is withdrawn once these are all read. Empty if it tells of anything else too.
    pub until_read: Vec<MessageId>,
}

impl Composed {
    pub fn plain(tag: &str, notice: Notice) -> Self {
        let extras = Extras::default();
        Self { tag: tag.to_owned(), notice, extras, announces: Vec::new(), until_read: Vec::new() }
    }
}

/// Gives one notification, or none if all has been read, or one for each of a few important messages.
pub(super) fn compose(db: &Connection, group: &Group, now: Time) -> Result<Vec<Composed>> {
    let Group { entries, was_deferred, preferences, quiet } = group;
    let read = |priority| match entries.iter().any(|entry| entry.job.announces() == Some(priority))
    {
        true => Unannounced::read(db, priority, &quiet.connectors, now),
        false => Ok(Unannounced::default()),
    };
    let important = read(Priority::High)?;
    let ordinary = read(Priority::Normal)?;
    let hide = |notice: Notice| if preferences.hide_text { notice.without_text() } else { notice };
    let own: Vec<&OutboxEntry> = entries.iter().filter(|entry| entry.notice().is_some()).collect();
    let notices: Vec<_> =
        own.iter().filter_map(|entry| entry.notice().cloned()).map(hide).collect();
    let together = format!("together:{}", entries[0].id);
    let announced = [&important.ids[..], &ordinary.ids].concat();

    let drafts = match (&notices[..], important.ids.len(), ordinary.ids.len()) {
        ([], 0, 0) => Vec::new(),
        ([only], 0, 0) => vec![(own[0].tag.clone(), only.clone(), announced)],
        ([], count, 0) if count == 1 || (count <= OWN_LIMIT && !was_deferred) => {
            let each = important.latest.iter().rev().map(|message| {
                let id = MessageId(message.id);
                (tag::message(id), wording::message(message), vec![id])
            });
            each.collect()
        }
        ([], _, 0) => vec![(together, wording::messages(&important, Priority::High), announced)],
        // The fixed tag makes each of these replace the last.
        ([], 0, _) => {
            let notice = match &ordinary.latest[..] {
                [only] => wording::message(only),
                _ => wording::messages(&ordinary, Priority::Normal),
            };
            vec![(tag::ARRIVALS.to_owned(), notice, announced)]
        }
        _ => {
            let hide_text = preferences.hide_text;
            let notice = wording::shared(&notices, &important, &ordinary, *was_deferred, hide_text);
            vec![(together, notice, announced)]
        }
    };
    let finish = |(tag, notice, announces): (String, Notice, Vec<MessageId>)| {
        let of_notices: Option<Vec<_>> = notices.iter().map(|notice| notice.message).collect();
        let until_read = of_notices.map(|ids| [&ids[..], &announces].concat()).unwrap_or_default();
        let extras = buttons::extras(db, &notice, &notices, &until_read, preferences)?;
        Ok(Composed { tag, notice: hide(notice), extras, announces, until_read })
    };
    drafts.into_iter().map(finish).collect()
}
