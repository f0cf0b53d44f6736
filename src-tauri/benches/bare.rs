//! The floor that `make bench` measures Perch against: a Tauri app with a tray icon, a notification,
//! and an empty window that its click opens.

use std::sync::Arc;

use perch_desktop::Notifications;
use perch_ports::{Notification, Notifier};
use tauri::http::{HeaderValue, Response};
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, RunEvent, WebviewUrl, WebviewWindowBuilder};

fn main() -> tauri::Result<()> {
    let app = tauri::Builder::default()
        .register_uri_scheme_protocol("bare", |_, _| empty_page())
        .build(tauri::generate_context!())?;
    TrayIconBuilder::new().icon(tauri::include_image!("../icons/tray/idle.png")).build(&app)?;

    let handle = app.handle().clone();
    let notifications = Arc::new(Notifications::new(Some(Arc::new(move |_| drop(open(&handle))))));
    app.run(move |_, event| match event {
        RunEvent::Ready => offer(notifications.clone()),
        RunEvent::ExitRequested { code: None, api, .. } => {
            api.prevent_exit();
            offer(notifications.clone());
        }
        _ => {}
    });
    Ok(())
}

/// Its title says that it has loaded, as Perch's does.
fn empty_page() -> Response<&'static [u8]> {
    let mut page = Response::new(b"<!doctype html><title>Loaded</title>".as_slice());
    page.headers_mut().insert("content-type", HeaderValue::from_static("text/html"));
    page
}

fn offer(notifications: Arc<Notifications>) {
    let [tag, title, body, page] = ["bare"; 4].map(str::to_owned);
    tauri::async_runtime::spawn(async move {
        notifications.show(Notification { tag, title, body, page, urgent: true }).await
    });
}

fn open(app: &AppHandle) -> Result<(), Box<dyn std::error::Error>> {
    WebviewWindowBuilder::new(
        app,
        "main",
        WebviewUrl::CustomProtocol("bare://localhost/".parse()?),
    )
    .inner_size(1040.0, 700.0)
    .on_document_title_changed(|window, title| drop(window.set_title(&title)))
    .build()?;
    Ok(())
}
