//! The native window around the page.

use perch_engine::page;
use serde_json::Value;
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder};
use url::Url;

use super::signals::Signals;
use super::size::{SMALLEST, SizeFile};
use super::view::{ViewFile, zoom_of};
use super::warn;

const LABEL: &str = "main";

pub fn open(app: &AppHandle, page: &str, token: Option<String>) -> tauri::Result<()> {
    focus(&build(app, page, true)?, token)
}

/// Loads the window unseen. Its script waits for [`reveal`] to name a page.
pub fn prepare(app: &AppHandle) -> tauri::Result<()> {
    build(app, "waiting", false).map(drop)
}

pub fn reveal(app: &AppHandle, page: &str, token: Option<String>) -> tauri::Result<()> {
    app.state::<Signals>().visit(page);
    focus(&app.get_webview_window(LABEL).ok_or(tauri::Error::WindowNotFound)?, token)
}

fn build(app: &AppHandle, page: &str, is_visible: bool) -> tauri::Result<WebviewWindow> {
    let size = app.state::<SizeFile>().read();
    let address = WebviewUrl::App(format!("index.html#{page}").into());
    let window = WebviewWindowBuilder::new(app, LABEL, address)
        .title("Perch")
        .visible(is_visible)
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

/// Brings the open window to the front, on `page`. [`page::HOME`] leaves it where it is.
pub fn show(app: &AppHandle, page: &str, token: Option<String>) {
    let Some(window) = app.get_webview_window(LABEL) else { return };
    if page != page::HOME {
        app.state::<Signals>().visit(page);
    }
    if let Err(error) = window.unminimize().and_then(|()| focus(&window, token)) {
        warn("The window could not be brought to the front", error);
    }
}

/// A busy web process that is left to end by itself outlives the window.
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
        warn("The window's size could not be saved", error);
    }
}

fn focus(window: &WebviewWindow, _token: Option<String>) -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use gtk::prelude::{GtkWindowExt, WidgetExt};
        let shown = window.clone();
        // Tauri's own `show` takes effect too late for `set_focus`, which ignores a hidden window.
        window.run_on_main_thread(move || {
            let Ok(window) = shown.gtk_window() else { return };
            if let Some(token) = _token {
                window.set_startup_id(&token);
            }
            window.show_all();
        })?;
    }
    window.set_focus()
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
