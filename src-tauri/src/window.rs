//! The window, which exists only while it is open: hiding it would free no memory.

use std::sync::Mutex;
use std::time::Duration;

use perch_engine::{Engine, page};
use serde_json::Value;
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder};
use url::Url;

use crate::signals::Signals;
use crate::size::{SMALLEST, SizeFile};
use crate::view::{ViewFile, zoom_of};

const LABEL: &str = "main";
/// A sync changes things many times a second, and the window re-reads no more often than this.
const REFRESH: Duration = Duration::from_millis(120);

/// Shows `page`, in the open window if there is one. [`page::HOME`] leaves that where it is.
pub fn open(app: &AppHandle, page: &str) {
    open_with_token(app, page, None);
}

/// With the activation `token` of a click, the desktop lets the window come to the front.
pub fn open_with_token(app: &AppHandle, page: &str, token: Option<String>) {
    static OPENING: Mutex<()> = Mutex::new(());
    let app = app.clone();
    let page = page.to_owned();
    // On Windows, building a window inside an event handler deadlocks.
    tauri::async_runtime::spawn_blocking(move || {
        let _one_at_a_time = perch_ports::locked(&OPENING);
        #[cfg(windows)]
        if tauri::webview_version().is_err() {
            return offer_webview();
        }
        if let Err(error) = show(&app, &page).and_then(|window| focus(&window, token)) {
            log::error!("The window could not be opened: {error}");
        }
    });
}

/// Quits. If the page has unsaved changes, the first try shows the window with a warning instead.
pub fn quit(app: &AppHandle) {
    if app.state::<Signals>().blocks_close(true) { open(app, page::HOME) } else { app.exit(0) }
}

/// Kills the web process. If a busy one is left to end by itself, it leaks a thread in the app.
pub fn kill_web_process(app: &AppHandle) {
    let Some(window) = app.get_webview_window(LABEL) else { return };
    let _ = window.with_webview(|_view| {
        #[cfg(target_os = "linux")]
        webkit2gtk::WebViewExt::terminate_web_process(&_view.inner());
    });
}

pub fn remember_size(app: &AppHandle) {
    let Some(window) = app.get_webview_window(LABEL) else { return };
    if let Err(error) = app.state::<SizeFile>().write(&window) {
        log::warn!("The window's size could not be saved: {error}");
    }
}

fn show(app: &AppHandle, page: &str) -> tauri::Result<WebviewWindow> {
    if let Some(window) = app.get_webview_window(LABEL) {
        if page != page::HOME {
            app.state::<Signals>().visit(page);
        }
        window.unminimize()?;
        return Ok(window);
    }
    let size = app.state::<SizeFile>().read();
    app.state::<Signals>().reset();
    let address = WebviewUrl::App(format!("index.html#{page}").into());
    let window = WebviewWindowBuilder::new(app, LABEL, address)
        .title("Perch")
        .inner_size(size.width, size.height)
        .min_inner_size(SMALLEST.0, SMALLEST.1)
        .maximized(size.maximised)
        .prevent_overflow()
        .center()
        .initialization_script(format!("window.timeLocale = {}", Value::from(time_locale())))
        .on_navigation(is_own)
        .on_document_title_changed(|window, title| drop(window.set_title(&title)))
        .build()?;
    window.set_zoom(zoom_of(&app.state::<ViewFile>().read()))?;
    Ok(window)
}

fn focus(window: &WebviewWindow, _token: Option<String>) -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    if let Some(token) = _token {
        let shown = window.clone();
        window.run_on_main_thread(move || {
            if let Ok(window) = shown.gtk_window() {
                gtk::prelude::GtkWindowExt::set_startup_id(&window, &token);
            }
        })?;
    }
    window.set_focus()
}

#[cfg(windows)]
fn offer_webview() {
    use perch_desktop::WEBVIEW_PAGE;
    let text = format!(
        "Perch's window needs Microsoft's WebView2, which this computer lacks. Perch goes on \
         working in the tray.\n\nGet it from {WEBVIEW_PAGE} and then quit and start Perch.\n\n\
         Open that page now?"
    );
    let dialog = rfd::MessageDialog::new().set_title("Perch Needs WebView2").set_description(text);
    if dialog.set_buttons(rfd::MessageButtons::YesNo).show() == rfd::MessageDialogResult::Yes
        && let Err(error) = crate::browser::open(WEBVIEW_PAGE, None)
    {
        log::warn!("{error}");
    }
}

/// The locale in `LC_TIME`. WebKit uses only the system's language, but users can set the time
/// format separately.
fn time_locale() -> Option<String> {
    let set = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let chosen = set("LC_TIME").filter(|_| set("LC_ALL").is_none())?;
    let (language, region) = chosen.split(['.', '@']).next()?.split_once('_')?;
    let is_code = |code: &str, lengths: &[usize]| {
        lengths.contains(&code.len()) && code.bytes().all(|c| c.is_ascii_alphabetic())
    };
    (is_code(language, &[2, 3]) && is_code(region, &[2])).then(|| format!("{language}-{region}"))
}

fn is_own(url: &Url) -> bool {
    url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost")
}

pub async fn relay_changes(app: AppHandle, engine: Engine) {
    let mut changes = engine.changes();
    loop {
        tokio::select! {
            Ok(()) = changes.changed() => {}
            () = engine.next_tick() => {}
        }
        if app.get_webview_window(LABEL).is_some() {
            app.state::<Signals>().changed();
            tokio::time::sleep(REFRESH).await;
        }
    }
}
