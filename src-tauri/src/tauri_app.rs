//! Starts Tauri, for the window, and for the tray on Windows and macOS.

use tauri::{App, Builder, Wry};

pub fn build(builder: Builder<Wry>, runtime: &tokio::runtime::Runtime) -> tauri::Result<App> {
    tauri::async_runtime::set(runtime.handle().clone());
    #[allow(unused_mut, reason = "only macOS changes it")]
    let mut app = builder.build(tauri::generate_context!())?;
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Accessory);
    Ok(app)
}
