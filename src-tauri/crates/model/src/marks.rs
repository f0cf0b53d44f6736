//! How a change alters the marks of a message.

use crate::views::{Action, ActionKind, Change, Marks};

impl Marks {
    /// After one action of a rule.
    pub fn after_action(&self, action: &Action) -> Self {
        match action.action {
            ActionKind::MarkRead => self.after(Change::Read),
            ActionKind::Star => self.after(Change::Star),
            ActionKind::Classify => self.after(Change::Classify(action.classification)),
            ActionKind::Prioritize => {
                Self { priority: Some(action.priority.unwrap_or_default()), ..self.clone() }
            }
            ActionKind::Notify | ActionKind::Mute | ActionKind::Webhook | ActionKind::Command => {
                self.clone()
            }
        }
    }

    pub fn after(&self, change: Change) -> Self {
        let marks = self.clone();
        match change {
            Change::Read => Self { read: true, ..marks },
            Change::Unread => Self { read: false, archived: false, snoozed_until: None, ..marks },
            Change::Star => Self { starred: true, ..marks },
            Change::Unstar => Self { starred: false, ..marks },
            Change::Archive => Self { read: true, archived: true, snoozed_until: None, ..marks },
            Change::ToInbox => Self { archived: false, snoozed_until: None, ..marks },
            Change::Snooze(until) => {
                Self { read: true, archived: false, snoozed_until: Some(until), ..marks }
            }
            Change::Classify(classification) => Self { classification, ..marks },
        }
    }
}
