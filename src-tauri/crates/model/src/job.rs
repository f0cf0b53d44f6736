//! What an outbox entry asks for. These are stored as JSON, so a later version must read them.

use perch_connector::{Priority, Reminder};
use serde::{Deserialize, Serialize};

use crate::views::SecretPlace;
use crate::{
    ConnectorId, FiringId, IncidentId, MessageId, Notice, NoticeKind, OutboxId, RuleId, WatchId,
    tag,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "camelCase")]
pub enum Job {
    Notify(Notice),
    /// Tells of the messages of normal priority that are still to be announced.
    Arrivals,
    /// The same for those of high priority.
    ImportantArrivals,
    /// Takes the notification with the entry's tag off the screen.
    Withdraw,
    Post(Post),
    /// A rule's webhook or command.
    Fire {
        firing: FiringId,
    },
    /// Tells a message's service that it was read.
    MirrorRead {
        message: MessageId,
    },
    /// Stores a reminder's message when it is due.
    Remind {
        connector: ConnectorId,
        reminder: Box<Reminder>,
    },
    /// Tells of an open incident again, and again after `minutes`.
    RemindOfIncident {
        incident: IncidentId,
        minutes: u32,
    },
    EndSnoozes,
    /// Tells of the messages that the quiet times of their connectors have held.
    AnnounceHeld,
    ForgetSecret {
        owner: String,
        key: String,
    },
    /// Deletes what was removed, now that it is too late to undo.
    PurgeConnector {
        id: ConnectorId,
    },
    PurgeWatch {
        id: WatchId,
    },
    PurgeRule {
        id: RuleId,
    },
}

impl Job {
    pub fn is_notification(&self) -> bool {
        self.announces().is_some() || matches!(self, Self::Notify(_) | Self::Withdraw)
    }

    /// The priority of the new messages that it tells of.
    pub fn announces(&self) -> Option<Priority> {
        match self {
            Self::Arrivals => Some(Priority::Normal),
            Self::ImportantArrivals => Some(Priority::High),
            _ => None,
        }
    }
}

/// Where a POST goes. Its secrets are those of `owner`, under the keys `url` and `secret`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Endpoint {
    pub owner: String,
    /// Absent when the address is itself a secret.
    pub url: Option<String>,
    pub host: String,
    pub header: String,
    pub secret: Option<SecretPlace>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Post {
    pub to: Endpoint,
    pub body: String,
    /// The same on every attempt, so that the receiver can drop a repeat.
    pub key: String,
    pub watch: WatchId,
}

#[derive(Debug, Clone)]
pub struct OutboxEntry {
    pub id: OutboxId,
    pub tag: String,
    pub attempts: u32,
    pub job: Job,
}

impl Endpoint {
    /// The keys of its entries in the keyring.
    pub fn keyring_keys(&self) -> impl Iterator<Item = &'static str> {
        let url = self.url.is_none().then_some("url");
        url.into_iter().chain((self.secret == Some(SecretPlace::Keyring)).then_some("secret"))
    }
}

impl OutboxEntry {
    pub fn new(id: OutboxId, tag: String, attempts: u32, mut job: Job) -> Self {
        // Format 1 did not store a notice's kind, so a sync error from then is known by its tag.
        if let Job::Notify(notice) = &mut job
            && tag::is_sync_error(&tag)
        {
            notice.sync_error.get_or_insert_default();
        }
        Self { id, tag, attempts, job }
    }

    pub fn notice(&self) -> Option<&Notice> {
        match &self.job {
            Job::Notify(notice) => Some(notice),
            _ => None,
        }
    }

    pub fn is_urgent(&self) -> bool {
        self.notice().is_some_and(|notice| notice.priority() == Priority::Urgent)
    }

    pub fn notice_kind(&self) -> Option<NoticeKind> {
        self.notice().map(Notice::kind)
    }
}
