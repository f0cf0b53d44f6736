//! A notification as it waits in the outbox, and the wording of each of Perch's alerts.
//!
//! A new kind of notification gets a constructor here and a tag in `tag.rs`.

use perch_connector::{Priority, Time};
use serde::{Deserialize, Serialize};

use crate::{ALERT_AT, ConnectorId, IncidentId, MessageId, RuleId, Watch, page};

/// Decides how a notification behaves. Its title never does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoticeKind {
    /// Goes away by itself. A burst of them becomes one summary.
    News,
    /// Stays on screen, and stays in the outbox until a desktop has shown it.
    Alert,
    /// An alert that shares one notification with the others of its kind that are due.
    SyncError,
    /// Never shares a notification, and is dropped if it has not been shown by `expires`.
    Reminder,
    /// An alert that never shares a notification, and is shown before all others.
    Urgent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    pub title: String,
    pub body: String,
    /// What a click opens.
    pub page: String,
    /// True for every kind but [`NoticeKind::News`].
    pub lasting: bool,
    /// If set, a click opens this connector's settings, even after it has been renamed.
    pub connector: Option<ConnectorId>,
    /// The title to show, with no body, when the user hides message text.
    #[serde(rename = "hidden")]
    pub private_title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sync_error: Option<SyncError>,
    /// See [`Self::priority`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
    /// The unread message that it tells of. Once that is read, it is dropped or withdrawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<MessageId>,
    /// The open incident that it tells of again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incident: Option<IncidentId>,
}

/// The two parts of a sync error's body, so that several with the same text can share a sentence.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SyncError {
    pub name: String,
    pub text: String,
}

impl Notice {
    pub fn kind(&self) -> NoticeKind {
        match self {
            Self { expires: Some(_), .. } => NoticeKind::Reminder,
            Self { priority: Some(Priority::Urgent), .. } => NoticeKind::Urgent,
            Self { sync_error: Some(_), .. } => NoticeKind::SyncError,
            Self { lasting: true, .. } => NoticeKind::Alert,
            _ => NoticeKind::News,
        }
    }

    /// Unless it was given one, a reminder is urgent and any other notice is high.
    pub fn priority(&self) -> Priority {
        let by_kind = if self.expires.is_some() { Priority::Urgent } else { Priority::High };
        self.priority.unwrap_or(by_kind)
    }

    pub fn news(title: &str, body: String, page: String) -> Self {
        Self {
            title: title.to_owned(),
            body,
            page,
            lasting: false,
            connector: None,
            private_title: None,
            expires: None,
            sync_error: None,
            priority: None,
            message: None,
            incident: None,
        }
    }

    pub fn alert(title: &str, body: String, page: String) -> Self {
        Self { lasting: true, ..Self::news(title, body, page) }
    }

    pub fn reminder(title: &str, body: String, page: String, expires: Time) -> Self {
        Self { expires: Some(expires), ..Self::alert(title, body, page) }
    }

    /// The third failure in a row of a connector or a watch.
    pub fn sync_error(name: &str, reason: &str, page: String) -> Self {
        let text = format!("Failed to sync after {ALERT_AT} attempts: {reason}");
        Self::sync_error_with_text(name, &text, page)
    }

    pub fn sync_error_with_text(name: &str, text: &str, page: String) -> Self {
        let sync_error = Some(SyncError { name: name.to_owned(), text: text.to_owned() });
        Self { sync_error, ..Self::alert("Sync Error", format!("{name}: {text}"), page) }
    }

    pub fn still_waiting(name: &str, reason: &str, page: String) -> Self {
        Self::alert("Still Waiting", format!("{name}: {reason}"), page)
    }

    /// A connector works today and will need the user soon, as when its token is about to expire.
    pub fn attention_needed(connector: &str, warning: &str) -> Self {
        let body = format!("{connector}: {warning}");
        Self::alert("Attention Needed", body, page::connector(connector))
    }

    pub fn rule_error(rule: RuleId, name: &str, reason: &str) -> Self {
        let body = format!("{name}: Its action is not getting through: {reason}");
        Self::alert("Rule Error", body, rule.page())
    }

    pub fn callback_error(watch: &Watch, reason: &str) -> Self {
        let body = format!("{}: The callback is not getting through: {reason}", watch.name);
        Self::alert("Callback Error", body, watch.id.page())
    }

    pub fn cannot_save(problem: String) -> Self {
        Self::alert("Perch Cannot Save", problem, page::GENERAL.into())
    }

    pub fn no_tray(advice: String) -> Self {
        Self::news("Perch Has No Icon", advice, page::GENERAL.into())
    }

    pub fn test() -> Self {
        let body = "This is how Perch tells you of updates and failures.";
        Self::news("Test Notification", body.into(), page::GENERAL.into())
    }

    pub fn database_replaced(set_aside_as: Option<&str>, restored: bool) -> Self {
        let what = match set_aside_as {
            Some(name) => format!("The database was damaged, and was set aside as {name}."),
            None => "The database was missing or empty.".into(),
        };
        let outcome = if restored {
            "Your connectors, rules and settings are back from a backup, and the inbox starts afresh."
        } else {
            "There was no backup, so add your connectors again."
        };
        Self::alert("Database Replaced", format!("{what} {outcome}"), page::PLUGINS.into())
    }

    pub fn settings_restored() -> Self {
        let body = "The database had lost its latest changes. Your connectors, rules and settings \
                    are back from a backup. Some messages may come again.";
        Self::alert("Settings Restored", body.into(), page::PLUGINS.into())
    }

    #[must_use]
    pub fn about(self, connector: ConnectorId) -> Self {
        Self { connector: Some(connector), ..self }
    }

    /// An urgent notice stays on screen.
    #[must_use]
    pub fn with_priority(self, priority: Priority) -> Self {
        let lasting = self.lasting || priority == Priority::Urgent;
        Self { priority: Some(priority), lasting, ..self }
    }

    #[must_use]
    pub fn until_read(self, message: MessageId) -> Self {
        Self { message: Some(message), ..self }
    }

    #[must_use]
    pub fn with_private_title(self, title: &str) -> Self {
        Self { private_title: Some(title.to_owned()), ..self }
    }

    /// As it is shown when the user hides message text.
    #[must_use]
    pub fn without_text(self) -> Self {
        match self.private_title.clone() {
            Some(title) => Self { title, body: String::new(), ..self },
            None => self,
        }
    }
}
