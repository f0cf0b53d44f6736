//! All that the window can ask of the app.

use std::fs::File;
use std::io::{ErrorKind, Write};

use perch_engine::{ApiError, Engine};
use serde_json::Value;
use tauri::{AppHandle, Manager, State};
use url::Url;

#[tauri::command]
pub async fn call(
    engine: State<'_, Engine>,
    method: String,
    params: Value,
) -> Result<Value, ApiError> {
    engine.dispatch(&method, params).await
}

/// Links come from outside, and any other scheme could start a program.
#[tauri::command]
pub async fn open_link(url: String) -> Result<(), ApiError> {
    let url =
        Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    let url = url.ok_or_else(|| ApiError::invalid("Perch opens only web and mail links."))?;
    open::that_detached(url.as_str()).map_err(|error| {
        ApiError::failed(format!("No browser could be opened: {error}. Set a default browser."))
    })
}

/// Saves to the Downloads folder without replacing anything, and gives the path.
#[tauri::command]
pub async fn save_file(app: AppHandle, name: String, text: String) -> Result<String, ApiError> {
    let failed = |error: &dyn std::fmt::Display| {
        ApiError::failed(format!("The file could not be saved: {error}."))
    };
    let folder = app
        .path()
        .download_dir()
        .or_else(|_| app.path().home_dir())
        .map_err(|error| failed(&error))?;
    for name in perch_engine::file_names(&name) {
        let path = folder.join(name);
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => return Ok(path.display().to_string()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(failed(&error)),
        }
    }
    Err(failed(&"too many files have this name"))
}
