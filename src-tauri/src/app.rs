//! The app's lifecycle: lock the data folder or hand over to the running copy, run, and stop
//! cleanly.

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use perch_desktop::{Notifications, OsKeyring, OsNetwork};
use perch_engine::control::{self, Access, Demand, Role, Server};
use perch_engine::{ApiError, Engine, Folder, Lease, Parts, logging};
use perch_ports::{Notification, Notifier, SystemClock};
use tauri::{AppHandle, DragDropEvent, Manager, RunEvent, WindowEvent};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::signals::Signals;
use crate::size::SizeFile;
use crate::view::ViewFile;
use crate::{actions, ipc, tray, window};

/// `page` may also be a notification's link. Without it, the app starts in the tray with no window.
pub fn run(page: Option<String>) -> Result<ExitCode, Box<dyn Error>> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    tauri::async_runtime::set(runtime.handle().clone());

    let (click, clicks) = unbounded_channel();
    let notifications =
        Arc::new(Notifications::new(Some(Arc::new(move |action| drop(click.send(action))))));
    // When started from a menu, the app has no terminal, so startup errors are shown as a
    // notification.
    let notify_user = |error: ApiError| {
        let tag = "start".into();
        let title = "Perch Cannot Start".into();
        let body = error.to_string();
        let notification = Notification { tag, title, body, urgent: true, page: String::new() };
        let shown = runtime.block_on(Notifications::new(None).show(notification.clone()));
        // On Linux a dialog needs GTK, which has not started, and the error is in the session's log.
        if shown.is_err() && !cfg!(target_os = "linux") {
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
            dialog.set_title(notification.title).set_description(notification.body).show();
        }
        error
    };
    let folder = Folder::locate().map_err(notify_user)?;
    if !has_display() {
        return Err("There is no display to show a tray on. Run `perchctl serve` instead.".into());
    }
    let Some(lease) = runtime.block_on(claim(&folder, page.as_deref())).map_err(notify_user)?
    else {
        return Ok(ExitCode::SUCCESS);
    };
    let _logging = logging::start(&folder, false);
    let parts = Parts {
        plugins: perch_builtin::plugins(),
        installer: Some(Arc::new(perch_plugin_host::PackageInstaller)),
        keyring: Arc::new(OsKeyring::default()),
        notifier: notifications.clone(),
        network: Arc::new(OsNetwork::default()),
        clock: Arc::new(SystemClock),
    };
    let starting = async {
        let on_progress = upgrade_progress(notifications.clone());
        let engine = Engine::open_with_progress(lease, parts, on_progress).await?;
        engine.start().await?;
        Ok((Server::start(&engine, Role::Tray)?, engine))
    };
    let ((server, demands), engine) = runtime.block_on(starting).map_err(notify_user)?;

    let app = tauri::Builder::default()
        .manage(engine.clone())
        .manage(Signals::default())
        .manage(ipc::Dropped::default())
        .manage(SizeFile::of(&folder))
        .manage(ViewFile::of(&folder))
        .invoke_handler(tauri::generate_handler![
            ipc::call,
            ipc::next_signals,
            ipc::set_unsaved,
            ipc::read_view,
            ipc::write_view,
            ipc::open_link,
            ipc::save_file,
            ipc::save_attachment,
            ipc::pick_import,
            ipc::take_dropped,
            ipc::pick_path,
            ipc::start_at_login,
            ipc::quit
        ])
        .setup(move |app| {
            #[cfg(target_os = "macos")]
            app.set_activation_policy(tauri::ActivationPolicy::Accessory);
            let app = app.handle();
            tauri::async_runtime::spawn(tray::show(app.clone(), engine.clone()));
            tauri::async_runtime::spawn(perch_desktop::trim_memory_when_idle(engine.changes()));
            tauri::async_runtime::spawn(window::relay_changes(app.clone(), engine));
            tauri::async_runtime::spawn(handle_requests(app.clone(), clicks, demands));
            if let Some(page) = page {
                actions::open(app, &page);
            }
            Ok(())
        })
        .build(tauri::generate_context!())?;
    let stop = stop_once(runtime.handle().clone(), server, notifications);
    #[cfg(target_os = "linux")]
    perch_desktop::on_display_lost(stop.clone());
    app.run_return(move |app, event| match event {
        // Closing the window is not quitting.
        RunEvent::ExitRequested { code: None, api, .. } => {
            api.prevent_exit();
            tauri::async_runtime::spawn(async {
                // Wait until the web view has been destroyed.
                tokio::time::sleep(std::time::Duration::from_secs(3)).await;
                perch_desktop::trim_memory();
            });
        }
        RunEvent::WindowEvent { event: WindowEvent::CloseRequested { api, .. }, .. } => {
            window::remember_size(app);
            if app.state::<Signals>().blocks_close(false) {
                api.prevent_close();
            } else {
                window::kill_web_process(app);
            }
        }
        RunEvent::WindowEvent {
            event: WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }),
            ..
        } => {
            if let Some(file) = paths.into_iter().find(|path| path.is_file()) {
                *perch_ports::locked(&app.state::<ipc::Dropped>().0) = Some(file);
                window::open(app, "/settings/import");
            }
        }
        RunEvent::WindowEvent { event: WindowEvent::Destroyed, .. } => {
            app.state::<Signals>().closed()
        }
        // At a logout, macOS and Windows end the process as soon as this returns.
        RunEvent::Exit => {
            window::remember_size(app);
            stop();
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::open(app, perch_engine::page::HOME),
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => {
            if let Some(page) =
                urls.iter().find_map(|url| perch_engine::link::page_of(url.as_str()))
            {
                window::open(app, &page);
            }
        }
        _ => {}
    });
    runtime.shutdown_background();
    Ok(ExitCode::SUCCESS)
}

/// Stops the engine once. Any thread may call it, and each waits until it is done.
fn stop_once(
    runtime: tokio::runtime::Handle,
    server: Server,
    notifications: Arc<Notifications>,
) -> impl Fn() + Clone + Send + Sync {
    let running = Arc::new(tokio::sync::Mutex::new(Some(server)));
    move || {
        runtime.block_on(async {
            let mut running = running.lock().await;
            if let Some(server) = running.take() {
                server.stop().await;
                notifications.withdraw_all().await;
            }
        });
    }
}

/// `None` when another copy has the folder, which then shows its window.
async fn claim(folder: &Folder, page: Option<&str>) -> Result<Option<Lease>, ApiError> {
    loop {
        match control::claim(folder, Role::Tray).await? {
            Access::Held(lease) => return Ok(Some(lease)),
            Access::Through(mut first) => {
                let Some(page) = page else { return Ok(None) };
                if first.demand(Demand::Open(page.into())).await.is_ok() {
                    return Ok(None);
                }
            }
        }
    }
}

/// Acts on clicked notifications, second launches and signals.
async fn handle_requests(
    app: AppHandle,
    mut clicks: UnboundedReceiver<String>,
    mut demands: UnboundedReceiver<Demand>,
) {
    let shutdown_signal = async {
        match perch_desktop::shutdown_signal() {
            Ok(signal) => signal.await,
            Err(_) => std::future::pending().await,
        }
    };
    tokio::pin!(shutdown_signal);
    loop {
        tokio::select! {
            Some(action) = clicks.recv() => actions::run(&app, &action),
            Some(demand) = demands.recv() => match demand {
                Demand::Open(page) => actions::open(&app, &page),
                // Only an installer asks this of the tray app.
                Demand::Yield => break,
            },
            () = &mut shutdown_signal => break,
        }
    }
    app.exit(0);
    // A native dialog can keep the event loop from ending, so force the exit. Stored data is safe
    // either way.
    tokio::time::sleep(std::time::Duration::from_secs(10)).await;
    std::process::exit(1);
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// There is no tray yet while the data folder is upgraded, so one notification shows the progress.
fn upgrade_progress(notifications: Arc<Notifications>) -> impl Fn(u32) + Send {
    const TAG: &str = "upgrade";
    let runtime = tokio::runtime::Handle::current();
    move |percent| {
        if percent == 100 {
            return runtime.block_on(notifications.withdraw(TAG));
        }
        let _ = runtime.block_on(notifications.show(Notification {
            tag: TAG.into(),
            title: "Upgrading Your Inbox".into(),
            body: format!("{percent}% done. Perch starts when this ends."),
            urgent: false,
            page: String::new(),
        }));
    }
}
