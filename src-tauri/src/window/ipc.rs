//! All that the page can ask for.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use perch_engine::ApiError;
use perch_engine::api::{FetchAttachment, OpenMessage};
use perch_engine::control::ConnectionPool;
use rfd::{AsyncFileDialog, FileHandle};
use serde_json::Value;
use tauri::{AppHandle, Manager, State, WebviewWindow};
use tokio::sync::RwLock;

use super::signals::{SignalState, Signals};
use super::view::{ViewFile, zoom_of};
use super::warn;

/// Shared by whatever is writing a file.
static SAVING: RwLock<()> = RwLock::const_new(());

pub fn commands() -> impl Fn(tauri::ipc::Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        call,
        next_signals,
        set_unsaved,
        read_view,
        write_view,
        open_link,
        save_file,
        save_attachment,
        pick_import,
        take_dropped,
        pick_path,
        start_at_login,
        quit
    ]
}

/// Waits for files that are being saved, which closing the window must not cut short.
pub async fn finish_saving() {
    drop(SAVING.write().await);
}

/// The parameters and the result travel as JSON text, since the web view would round large integers.
#[tauri::command]
async fn call(
    engine: State<'_, ConnectionPool>,
    method: String,
    params: String,
) -> Result<String, ApiError> {
    let params = serde_json::from_str(&params)
        .map_err(|error| ApiError::invalid(format!("This is not valid JSON: {error}.")))?;
    Ok(engine.dispatch(&method, params).await?.to_string())
}

/// Long poll: returns once the signals differ from what the page already knows.
#[tauri::command]
async fn next_signals(app: AppHandle, known: Option<SignalState>) -> SignalState {
    app.state::<Signals>().after(known).await
}

#[tauri::command]
fn set_unsaved(signals: State<'_, Signals>, unsaved: bool) {
    signals.set_unsaved(unsaved);
}

#[tauri::command]
fn read_view(file: State<'_, ViewFile>) -> Value {
    file.read()
}

/// Also applies the view's zoom. A view that cannot be saved is not worth interrupting the user.
#[tauri::command]
async fn write_view(window: WebviewWindow, view: Value) {
    let _saving = SAVING.read().await;
    if let Err(error) = window.set_zoom(zoom_of(&view)) {
        warn("The window could not be zoomed", error);
    }
    if let Err(error) = window.state::<ViewFile>().write(&view) {
        warn("The window's view could not be saved", error);
    }
}

#[tauri::command]
async fn open_link(url: String) -> Result<(), ApiError> {
    crate::browser::open(&url, None)
}

#[tauri::command]
fn quit(app: AppHandle) {
    super::quit(&app);
}

/// Changes the setting if `on` is given, and returns its current value in the OS.
#[tauri::command]
async fn start_at_login(on: Option<bool>) -> Result<bool, ApiError> {
    let set = on.map(perch_desktop::set_start_at_login).transpose();
    set.and_then(|_| perch_desktop::starts_at_login()).map_err(|error| {
        ApiError::failed(format!(
            "Perch cannot be set to start at login: {error}. Use your system's own settings."
        ))
    })
}

/// Saves to the Downloads folder without replacing anything, and returns the path.
#[tauri::command]
async fn save_file(app: AppHandle, name: String, text: String) -> Result<String, ApiError> {
    let _saving = SAVING.read().await;
    let folder = downloads(&app)?;
    for name in perch_engine::file_names(&name) {
        let path = folder.join(name);
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => return Ok(path.display().to_string()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(unsaved(error)),
        }
    }
    Err(unsaved("too many files have this name"))
}

/// Asks where, and only then downloads. The window never names the path, so it cannot write
/// anywhere that the user did not choose. Returns `None` when the dialog is cancelled.
#[tauri::command]
async fn save_attachment(
    window: WebviewWindow,
    engine: State<'_, ConnectionPool>,
    id: i64,
    index: u32,
) -> Result<Option<String>, ApiError> {
    let attachments = engine.call(OpenMessage { id }).await?.message.attachments;
    let suggested_name = attachments.get(index as usize).map_or("", |attachment| &attachment.name);
    let folder = downloads(window.app_handle())?;
    let name = perch_engine::file_names(suggested_name).find(|name| !folder.join(name).exists());
    let chosen = ask(&window, move |dialog| {
        let dialog = dialog.set_title("Save Attachment").set_directory(folder);
        dialog.set_file_name(name.unwrap_or_default()).save_file()
    });
    let Some(path) = chosen.await else { return Ok(None) };

    let _saving = SAVING.read().await;
    let content = engine.call(FetchAttachment { id, index }).await?.content.unwrap_or_default();
    std::fs::write(&path, BASE64_STANDARD.decode(content).map_err(unsaved)?).map_err(unsaved)?;
    Ok(Some(path.display().to_string()))
}

/// Asks for a file with one of these extensions, or for a folder when there are none.
#[tauri::command]
async fn pick_path(
    window: WebviewWindow,
    title: String,
    extensions: Vec<String>,
) -> Option<String> {
    // Without a folder GTK starts in "Recent", where it refuses a typed path.
    let folder = downloads(window.app_handle()).unwrap_or_default();
    let start = move |dialog: AsyncFileDialog| dialog.set_title(title).set_directory(folder);
    let chosen = if extensions.is_empty() {
        ask(&window, move |dialog| start(dialog).pick_folder()).await
    } else {
        let kind = extensions.join(", ");
        ask(&window, move |dialog| start(dialog).add_filter(kind, &extensions).pick_file()).await
    };
    Some(chosen?.display().to_string())
}

/// Asks for a file to import, and returns its text.
#[tauri::command]
async fn pick_import(window: WebviewWindow) -> Result<Option<String>, ApiError> {
    let extensions = ["opml", "xml", "json", "txt"].map(|one| [one.to_owned(), one.to_uppercase()]);
    let path = pick_path(window, "Import".into(), extensions.concat()).await;
    path.map(|path| perch_engine::text_file::open(path.as_ref())).transpose()
}

/// The file that was last dropped on the window. The page never names a path itself, since a link
/// can choose the page.
#[derive(Default)]
pub struct Dropped(pub std::sync::Mutex<Option<PathBuf>>);

/// Returns the text of the dropped file, once.
#[tauri::command]
async fn take_dropped(dropped: State<'_, Dropped>) -> Result<Option<String>, ApiError> {
    let path = perch_ports::locked(&dropped.0).take();
    path.map(|path| perch_engine::text_file::open(&path)).transpose()
}

/// A native dialog must be opened on the main thread, and waited for off it.
async fn ask<Answer: Future<Output = Option<FileHandle>> + Send + 'static>(
    window: &WebviewWindow,
    open: impl FnOnce(AsyncFileDialog) -> Answer + Send + 'static,
) -> Option<PathBuf> {
    let (opened, answer) = tokio::sync::oneshot::channel();
    let parent = window.clone();
    let opening = move || drop(opened.send(open(AsyncFileDialog::new().set_parent(&parent))));
    window.run_on_main_thread(opening).ok()?;
    Some(answer.await.ok()?.await?.path().to_owned())
}

fn downloads(app: &AppHandle) -> Result<PathBuf, ApiError> {
    app.path().download_dir().or_else(|_| app.path().home_dir()).map_err(unsaved)
}

fn unsaved(why: impl std::fmt::Display) -> ApiError {
    ApiError::failed(format!("The file could not be saved: {why}."))
}
