//! What each system is asked to show, and what it answers.

use std::pin::Pin;

use perch_ports::{Button, Extras, Notification};

/// The key of a click on the notification itself.
#[cfg(unix)]
const CLICK: &str = "default";

#[derive(Clone)]
pub struct Request {
    pub notification: Notification,
    pub extras: Extras,
    /// The click, and then the buttons. Empty if nobody will be there to hear of them.
    pub choices: Vec<Button>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
    /// The place of a choice.
    Chosen(usize),
    Dismissed,
    /// The desktop took it away.
    #[cfg_attr(any(windows, target_os = "macos"), expect(dead_code, reason = "they never say so"))]
    Expired,
}

pub type Answering = Pin<Box<dyn Future<Output = Answer> + Send>>;

impl Request {
    pub fn new(notification: Notification, extras: Extras, takes_clicks: bool) -> Self {
        let action = extras.click.clone().unwrap_or_else(|| notification.page.clone());
        let all =
            [Button { label: "Show".into(), action }].into_iter().chain(extras.buttons.clone());
        Self { choices: all.filter(|_| takes_clicks).collect(), notification, extras }
    }

    /// What the desktop reports for each choice. It follows from the label, since macOS keeps one
    /// set of labels for each set of keys.
    #[cfg(unix)]
    pub fn keys(&self) -> Vec<String> {
        let key = |(place, choice): (usize, &Button)| match place {
            0 => CLICK.to_owned(),
            _ => choice.label.to_lowercase(),
        };
        self.choices.iter().enumerate().map(key).collect()
    }
}

impl Answer {
    /// An unknown key, such as macOS's for a dismissal, chooses nothing.
    #[cfg(unix)]
    pub fn of(key: &str, keys: &[String]) -> Self {
        let key =
            if key == "com.apple.UNNotificationDefaultActionIdentifier" { CLICK } else { key };
        keys.iter().position(|known| known == key).map_or(Self::Dismissed, Self::Chosen)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn sync_error(takes_clicks: bool) -> Request {
        let notification = Notification {
            tag: "alert:1".into(),
            title: "Sync Error".into(),
            body: String::new(),
            urgent: true,
            page: "/settings/plugins/work".into(),
        };
        let buttons = vec![Button { label: "Retry".into(), action: "retry work".into() }];
        Request::new(notification, Extras { buttons, ..Extras::default() }, takes_clicks)
    }

    #[test]
    #[cfg(unix)]
    fn each_systems_keys_lead_to_their_choices() {
        let keys = sync_error(true).keys();
        for (key, answer) in [
            ("default", Answer::Chosen(0)),
            ("com.apple.UNNotificationDefaultActionIdentifier", Answer::Chosen(0)),
            ("retry", Answer::Chosen(1)),
            ("com.apple.UNNotificationDismissActionIdentifier", Answer::Dismissed),
        ] {
            assert_eq!(Answer::of(key, &keys), answer, "{key}");
        }
    }
}
