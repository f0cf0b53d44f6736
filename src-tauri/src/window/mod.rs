//! The window's process. The tray starts it for a page, and it ends when the window closes, since a
//! web view never gives its memory back.

mod frame;
mod ipc;
#[cfg(target_os = "linux")]
mod linux;
mod signals;
mod size;
mod view;

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use perch_engine::control::ConnectionPool;
use perch_engine::{Folder, page};
use tauri::{AppHandle, DragDropEvent, Manager, RunEvent, WindowEvent};

use crate::protocol::{self, Report, Request};
use signals::Signals;

/// A native dialog can keep the event loop from ending.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

pub fn run() -> ExitCode {
    #[cfg(target_os = "linux")]
    linux::prepare();
    serve().map_or_else(fail, |()| ExitCode::SUCCESS)
}

fn serve() -> Result<(), Box<dyn Error>> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let folder = Folder::locate()?;
    let builder = tauri::Builder::default()
        .manage(ConnectionPool::new(folder.clone()))
        .manage(Signals::default())
        .manage(ipc::Dropped::default())
        .manage(size::SizeFile::of(&folder))
        .manage(view::ViewFile::of(&folder))
        .invoke_handler(ipc::commands());
    crate::tauri_app::build(builder, &runtime)?.run_return(on_event);
    runtime.block_on(ipc::finish_saving());
    runtime.shutdown_background();
    Ok(())
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        RunEvent::Ready => {
            tauri::async_runtime::spawn(close_on_signal(app.clone()));
            let app = app.clone();
            // On Windows, building a window inside an event handler deadlocks.
            std::thread::spawn(move || follow_tray(&app));
        }
        RunEvent::WindowEvent { event: WindowEvent::CloseRequested { api, .. }, .. } => {
            frame::remember_size(app);
            if app.state::<Signals>().blocks_close(false) {
                return api.prevent_close();
            }
            report(Report::Closed);
            frame::kill_web_process(app);
        }
        RunEvent::WindowEvent {
            event: WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }),
            ..
        } => {
            if let Some(file) = paths.into_iter().find(|path| path.is_file()) {
                *perch_ports::locked(&app.state::<ipc::Dropped>().0) = Some(file);
                frame::show(app, "/settings/import", None);
            }
        }
        // Also the system's own Quit, and a logout. After `Closed`, the tray does not hear it.
        RunEvent::Exit => {
            frame::remember_size(app);
            report(Report::Quit);
        }
        // macOS may give these to either of Perch's processes.
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => frame::show(app, page::HOME, None),
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => {
            let pages = urls.iter().filter_map(|url| perch_engine::link::page_of(url.as_str()));
            pages.for_each(|page| frame::show(app, &page, None));
        }
        _ => {}
    }
}

/// Carries out the tray's requests. They end when the tray lets the window go, or has itself ended.
fn follow_tray(app: &AppHandle) {
    let lines = std::io::stdin().lines().map_while(Result::ok);
    let mut requests = lines.filter_map(|line| serde_json::from_str(&line).ok());
    match open(app, &mut requests) {
        Ok(()) => report(Report::Done),
        Err(error) => report(Report::Failed(error.to_string())),
    }
    for request in requests {
        match request {
            Request::Prepare => {}
            Request::Changed => app.state::<Signals>().changed(),
            Request::Show { page, token } => {
                frame::show(app, &page, token);
                report_done(app);
            }
            Request::Quit { forced: true } => app.exit(0),
            Request::Quit { forced: false } => {
                if !quit(app) {
                    report_done(app);
                }
            }
        }
    }
    app.exit(0);
    std::thread::sleep(EXIT_TIMEOUT);
    tauri::async_runtime::block_on(ipc::finish_saving());
    std::process::exit(0);
}

/// Follows the requests up to the first `Show`.
fn open(app: &AppHandle, requests: impl Iterator<Item = Request>) -> tauri::Result<()> {
    let mut is_prepared = false;
    for request in requests {
        match request {
            Request::Prepare => {
                frame::prepare(app)?;
                is_prepared = true;
            }
            Request::Show { page, token } if is_prepared => {
                return frame::reveal(app, &page, token);
            }
            Request::Show { page, token } => return frame::open(app, &page, token),
            Request::Quit { .. } | Request::Changed => {}
        }
    }
    Ok(())
}

/// If the page has unsaved changes, the first try shows a warning instead, and returns false.
fn quit(app: &AppHandle) -> bool {
    let is_blocked = app.state::<Signals>().blocks_close(true);
    if is_blocked {
        frame::show(app, page::HOME, None)
    } else {
        app.exit(0)
    }
    !is_blocked
}

async fn close_on_signal(app: AppHandle) {
    let Ok(signal) = perch_desktop::shutdown_signal() else { return };
    signal.await;
    report(Report::Closed);
    app.exit(0);
}

/// The main thread answers, so that the tray notices a frozen window.
fn report_done(app: &AppHandle) {
    let _ = app.run_on_main_thread(|| report(Report::Done));
}

fn report(report: Report) {
    let _ = std::io::stdout().write_all(protocol::line(&report).as_bytes());
}

fn warn(what: &str, error: impl std::fmt::Display) {
    report(Report::Warning(format!("{what}: {error}")));
}

fn fail(error: Box<dyn Error>) -> ExitCode {
    report(Report::Failed(error.to_string()));
    ExitCode::FAILURE
}
