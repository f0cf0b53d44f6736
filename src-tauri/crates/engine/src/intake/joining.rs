//! Two items that tell of the same thing share one message.

use perch_store::{Result, events, inbox, messages, mirrored};

use super::{Incoming, Intake};

impl Intake<'_> {
    /// Raises the item's events on the message that it joins. Returns whether there is one.
    pub(super) fn join(&mut self, item: &Incoming) -> Result<bool> {
        let Some(source) = &item.joins else { return Ok(false) };
        let connector = self.connector.id;
        let Some(id) = messages::with_source(self.db, connector, source)? else { return Ok(false) };
        let rules = self.rules()?;
        let read = if rules.reads_attachments() { inbox::get_with_attachments } else { inbox::get };
        let Some(message) = read(self.db, id)? else { return Ok(false) };
        if item.mirrored {
            mirrored::adopt(self.db, id, &item.row)?;
        }
        let mut first = None;
        for (kind, payload) in &item.row.events {
            let event =
                events::insert(self.db, Some(connector), kind, Some(payload), Some(id), self.now)?;
            first.get_or_insert(event);
        }
        if let Some(first) = first.filter(|_| !item.waiting) {
            let unfired = rules.unfired_by(message, self.connector.group.clone());
            unfired.apply(self.db, first, item.backlog || self.first_sync)?;
        }
        Ok(true)
    }
}
