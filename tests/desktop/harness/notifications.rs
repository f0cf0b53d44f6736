//! Every notification that was sent on a desktop's bus, including those no longer on screen.

use std::collections::HashMap;

use futures_util::StreamExt;
use tokio::sync::watch;
use zbus::zvariant::OwnedValue;

use super::until;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notification {
    pub title: String,
    pub body: String,
}

/// The arguments of `org.freedesktop.Notifications.Notify`.
type Notify = (String, u32, String, String, String, Vec<String>, HashMap<String, OwnedValue>, i32);

pub struct Notifications(watch::Receiver<Vec<Notification>>);

impl Notifications {
    pub(super) async fn watch(bus: zbus::Connection) -> Self {
        let rule = "interface='org.freedesktop.Notifications',member='Notify'";
        let rule = zbus::MatchRule::try_from(rule).expect("a valid rule");
        let mut messages = zbus::MessageStream::from(&bus);
        let monitoring = zbus::fdo::MonitoringProxy::new(&bus).await.expect("the bus's monitoring");
        monitoring.become_monitor(&[rule], 0).await.expect("the bus allows a monitor");

        let (sent, seen) = watch::channel(Vec::new());
        tokio::spawn(async move {
            while let Some(Ok(message)) = messages.next().await {
                if let Ok((_, _, _, title, body, ..)) = message.body().deserialize::<Notify>() {
                    sent.send_modify(|sent| sent.push(Notification { title, body }));
                }
            }
        });
        Self(seen)
    }

    /// Oldest first.
    pub fn titles(&self) -> Vec<String> {
        self.0.borrow().iter().map(|sent| sent.title.clone()).collect()
    }

    /// Waits for a notification whose title contains `title`.
    pub async fn titled(&self, title: &str) -> Notification {
        until(&format!("the notification \"{title}\""), async || {
            let sent = self.0.borrow().clone();
            sent.iter().find(|one| one.title.contains(title)).cloned().ok_or(sent)
        })
        .await
    }
}
