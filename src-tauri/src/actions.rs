//! Carries out a click in the tray's menu, or on a notification or its button.

use perch_engine::tray::Action;
use perch_engine::{Engine, link, page};
use tauri::{AppHandle, Manager};

use crate::{browser, window};

pub fn run(app: &AppHandle, encoded: &str) {
    #[cfg(target_os = "linux")]
    let token = perch_desktop::take_activation_token();
    #[cfg(not(target_os = "linux"))]
    let token = None;
    match Action::decode(encoded) {
        Action::Open(page) => window::open_with_token(app, &page, token),
        Action::Quit => window::quit(app),
        action => drop(tauri::async_runtime::spawn(run_in_engine(app.clone(), action, token))),
    }
}

/// Shows a page, or follows a notification's link. If its ticket is good, the click goes to [`run`].
pub fn open(app: &AppHandle, page_or_link: &str) {
    match link::page_of(page_or_link) {
        Some(_) if perch_desktop::redeem_ticket(page_or_link) => {}
        page => window::open(app, page.as_deref().unwrap_or(page_or_link)),
    }
}

async fn run_in_engine(app: AppHandle, action: Action, token: Option<String>) {
    if let Some(url) = action.web_address()
        && let Err(error) = browser::open(url, token.as_deref())
    {
        log::warn!("{error}");
        // Nothing was read or joined. The window has the link, and can say what is wrong.
        return window::open_with_token(&app, page::TODAY, token);
    }
    if let Err(error) = app.state::<Engine>().handle(&action).await {
        log::error!("A click had no effect: {error}");
    }
}
