//! Notifications on macOS and Windows. Each waits for its click on a thread, and neither system
//! lets notify-rust take one back.

use notify_rust::NotificationResponse;
use perch_ports::{Notification, NotifyError};
use tokio::sync::oneshot;

pub struct Handle(std::thread::JoinHandle<()>);

impl Handle {
    pub fn is_open(&self) -> bool {
        !self.0.is_finished()
    }

    pub async fn close(self) {}
}

pub fn prepare() {
    // Otherwise they appear as Finder's.
    #[cfg(target_os = "macos")]
    if let Err(error) = notify_rust::set_application(crate::APP_ID) {
        log::warn!("Notifications will not carry Perch's name: {error}");
    }
}

pub async fn show(
    notice: Notification,
    click: Option<impl FnOnce() + Send + 'static>,
) -> Result<Handle, NotifyError> {
    let (report, shown) = oneshot::channel();
    let thread = std::thread::spawn(move || {
        let mut notification = notify_rust::Notification::new();
        notification.summary(&notice.title).body(&notice.body);
        #[cfg(windows)]
        {
            notification.app_id(crate::APP_ID);
            // A click counts only while the toast is on screen. This, with a button, keeps it there.
            if notice.urgent && click.is_some() {
                notification.urgency(notify_rust::Urgency::Critical).action("open", "Open");
            }
        }
        let handle = match notification.show() {
            Ok(handle) => handle,
            Err(error) => return drop(report.send(Err(error.to_string()))),
        };
        let Some(click) = click else {
            // On macOS it is sent when dropped.
            drop(handle);
            return drop(report.send(Ok(())));
        };
        let _ = report.send(Ok(()));
        let answered = handle.wait_for_response(|response: &NotificationResponse| {
            if matches!(response, NotificationResponse::Default | NotificationResponse::Action(_)) {
                click();
            }
        });
        if let Err(error) = answered {
            log::warn!("A notification's click cannot be heard: {error}");
        }
    });
    shown.await.unwrap_or_else(|error| Err(error.to_string())).map_err(NotifyError)?;
    Ok(Handle(thread))
}
