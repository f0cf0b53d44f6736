//! Notifications through the session bus.

use std::sync::Arc;
use std::time::Duration;

use notify_rust::{Hint, NotificationHandle, NotificationResponse, Timeout, Urgency};
use perch_ports::{Notification, NotifyError};
use tokio::task::JoinHandle;

const CLOSE_WAIT: Duration = Duration::from_secs(1);

/// Holds the notification's own connection, the only one that hears its click.
pub struct Handle {
    notification: Arc<NotificationHandle>,
    listener: JoinHandle<()>,
}

impl Handle {
    pub fn is_open(&self) -> bool {
        !self.listener.is_finished()
    }

    pub async fn close(self) {
        if self.is_open() {
            self.listener.abort();
            let _ = tokio::time::timeout(CLOSE_WAIT, self.notification.close_async()).await;
        }
    }
}

pub fn prepare() {}

pub async fn show(
    Notification { title, body, urgent, .. }: Notification,
    click: Option<impl FnOnce() + Send + 'static>,
) -> Result<Handle, NotifyError> {
    let absent = |cause: &dyn std::fmt::Display| {
        log::debug!("No notification server: {cause}");
        NotifyError(
            "no notification service is running. Start your desktop's, or one such as dunst."
                .into(),
        )
    };
    let capabilities = tokio::task::spawn_blocking(notify_rust::get_capabilities).await;
    let capabilities =
        capabilities.map_err(|error| absent(&error))?.map_err(|error| absent(&error))?;
    let reads_markup = capabilities.iter().any(|capability| capability == "body-markup");

    let mut notification = notify_rust::Notification::new();
    notification.appname("Perch").icon(icon()).hint(Hint::DesktopEntry("perch".into()));
    notification.summary(&title).body(&if reads_markup { escape(&body) } else { body });
    if urgent {
        notification.urgency(Urgency::Critical).timeout(Timeout::Never);
    }
    if click.is_some() {
        notification.action("default", "Open");
    }
    let notification = Arc::new(notification.show_async().await.map_err(|error| absent(&error))?);

    // The wait panics if the bus has gone, so it gets a task of its own.
    let waiting = notification.clone();
    let listener = tokio::spawn(async move {
        let answered = |response: &NotificationResponse| {
            if let (Some(click), true) = (click, response.is_default_action()) {
                click();
            }
        };
        waiting.wait_for_action_async(answered).await;
    });
    Ok(Handle { notification, listener })
}

/// A file, since the icon theme knows Perch only once it is installed.
fn icon() -> &'static str {
    static PATH: std::sync::OnceLock<Option<String>> = std::sync::OnceLock::new();
    let written = PATH.get_or_init(|| {
        let path = format!("{}/perch-icon.png", std::env::var("XDG_RUNTIME_DIR").ok()?);
        std::fs::write(&path, include_bytes!("../../../../../icons/app/128.png"))
            .ok()
            .map(|()| path)
    });
    written.as_deref().unwrap_or("perch")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_in_a_body_stays_text() {
        assert_eq!(super::escape("<b>R&D</b> &lt;"), "&lt;b&gt;R&amp;D&lt;/b&gt; &amp;lt;");
    }
}
