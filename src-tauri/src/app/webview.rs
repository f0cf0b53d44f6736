//! Some Windows computers lack the web view.

use std::sync::Mutex;

use perch_desktop::WEBVIEW_PAGE;
use rfd::{MessageButtons, MessageDialog, MessageDialogResult};

/// Returns whether it is missing, without waiting for the user's answer.
pub fn offer_if_missing() -> bool {
    let is_missing = tauri::webview_version().is_err();
    if is_missing {
        tokio::task::spawn_blocking(offer);
    }
    is_missing
}

fn offer() {
    static DIALOG: Mutex<()> = Mutex::new(());
    let Ok(_only_one) = DIALOG.try_lock() else { return };
    let text = format!(
        "Perch's window needs Microsoft's WebView2, which this computer lacks. Perch goes on \
         working in the tray.\n\nGet it from {WEBVIEW_PAGE} and then quit and start Perch.\n\n\
         Open that page now?"
    );
    let dialog = MessageDialog::new().set_title("Perch Needs WebView2").set_description(text);
    if dialog.set_buttons(MessageButtons::YesNo).show() == MessageDialogResult::Yes
        && let Err(error) = crate::browser::open(WEBVIEW_PAGE, None)
    {
        log::warn!("{error}");
    }
}
