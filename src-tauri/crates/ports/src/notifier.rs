//! Desktop notifications.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Title and body are plain text. The notifier escapes them if its server reads markup.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notification {
    /// Names the notification, so that it can be replaced or withdrawn.
    pub tag: String,
    pub title: String,
    pub body: String,
    /// An urgent notification stays on screen until it is answered.
    pub urgent: bool,
    /// The page that a click opens, such as `/settings/plugins/work`, or a web address.
    pub page: String,
}

/// The parts of a notification that not every desktop has.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extras {
    /// Reported for a click in place of the notification's `page`.
    pub click: Option<String>,
    /// At most three.
    pub buttons: Vec<Button>,
    /// Without one, the desktop decides.
    pub sound: Option<Sound>,
    /// It passes the desktop's Do Not Disturb.
    pub is_critical: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Button {
    pub label: String,
    /// Reported when it is pressed.
    pub action: String,
}

/// Each desktop has its own recording for these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Sound {
    Off,
    Message,
    Bell,
    Alarm,
}

/// How far a notification got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    /// A desktop has shown it.
    Shown,
    /// There is no desktop, so it went to the log. An alert then waits for a desktop.
    Logged,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("The notification could not be shown: {0}")]
pub struct NotifyError(pub String);

#[async_trait::async_trait]
pub trait Notifier: Send + Sync + 'static {
    /// Shows a notification in place of any earlier one with the same tag.
    async fn show(&self, notification: Notification) -> Result<Delivery, NotifyError>;

    /// The same, with as many of the extras as this desktop has.
    async fn show_with(&self, shown: Notification, _: Extras) -> Result<Delivery, NotifyError> {
        self.show(shown).await
    }

    /// Takes a notification off the screen, where the OS allows it.
    async fn withdraw(&self, tag: &str);

    /// False if it only ever logs.
    fn has_desktop(&self) -> bool {
        true
    }

    /// Checks the desktop services that notifications and the tray depend on.
    async fn survey(&self) -> Vec<crate::DesktopPart> {
        Vec::new()
    }
}
