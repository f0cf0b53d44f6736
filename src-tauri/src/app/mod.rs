//! The tray's process: lock the data folder or hand over to the running copy, run, and stop
//! cleanly.

mod actions;
mod supervisor;
mod tray;
#[cfg(windows)]
mod webview;
mod window_process;
mod window_program;

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use perch_desktop::{Notifications, OsKeyring, OsNetwork};
use perch_engine::control::{self, Access, Demand, Role, Server};
use perch_engine::{ApiError, Engine, Folder, Lease, Parts, logging};
use perch_ports::{Notification, Notifier, SystemClock};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use actions::{Actions, Click};
use supervisor::Supervisor;
use window_program::WindowProgram;

/// `page` may also be a notification's link. Without it, the app starts in the tray with no window.
pub fn run(page: Option<String>, token: Option<String>) -> Result<ExitCode, Box<dyn Error>> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let program = WindowProgram::find();
    let (click, clicks) = unbounded_channel();
    let on_click = move |action: String| drop(click.send(Click::on_notification(&action)));
    let notifications = Arc::new(Notifications::new(Some(Arc::new(on_click))));
    // When started from a menu, the app has no terminal, so startup errors are shown as a
    // notification.
    let notify_user = |error: ApiError| {
        let tag = "start".into();
        let title = "Perch Cannot Start".into();
        let body = error.to_string();
        let notification = Notification { tag, title, body, urgent: true, page: String::new() };
        let _shown = runtime.block_on(Notifications::new(None).show(notification.clone()));
        // On Linux a dialog needs GTK, and the error is in the session's log.
        #[cfg(not(target_os = "linux"))]
        if _shown.is_err() {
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

    let (window, requests) = unbounded_channel();
    let actions = Actions { engine: engine.clone(), window, runtime: runtime.handle().clone() };
    runtime.spawn(perch_desktop::trim_memory_when_idle(engine.changes()));
    runtime.spawn(handle_requests(actions.clone(), clicks, demands));
    if let Some(page) = page {
        actions.open(page, token);
    }
    let quit = Supervisor::new(program, engine, notifications.clone(), requests).run();
    tray::run(&runtime, actions, quit, async move {
        server.stop().await;
        notifications.withdraw_all().await;
    })?;
    runtime.shutdown_background();
    Ok(ExitCode::SUCCESS)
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
    actions: Actions,
    mut clicks: UnboundedReceiver<Click>,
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
            Some(click) = clicks.recv() => actions.run(click),
            Some(demand) = demands.recv() => match demand {
                Demand::Open(page) => actions.open(page, None),
                // Only an installer asks this of the tray app.
                Demand::Yield => break,
            },
            () = &mut shutdown_signal => break,
        }
    }
    actions.quit(true);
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
