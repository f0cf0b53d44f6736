//! Notifications on macOS. Each waits for its click on a thread, and none can be taken back.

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

pub fn prepare(_takes_clicks: bool) {
    static ONCE: std::sync::Once = std::sync::Once::new();
    // Otherwise they appear as Finder's.
    ONCE.call_once(|| {
        if let Err(error) = notify_rust::set_application(crate::APP_ID) {
            log::warn!("Notifications will not carry Perch's name: {error}");
        }
    });
}

pub async fn show(
    notice: Notification,
    click: Option<impl FnOnce() + Send + 'static>,
) -> Result<Handle, NotifyError> {
    let (report, shown) = oneshot::channel();
    let thread = std::thread::spawn(move || {
        let mut notification = notify_rust::Notification::new();
        let handle = match notification.summary(&notice.title).body(&notice.body).show() {
            Ok(handle) => handle,
            Err(error) => return drop(report.send(Err(error.to_string()))),
        };
        let Some(click) = click else {
            // It is sent when dropped.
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
