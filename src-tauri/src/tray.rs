//! Draws the engine's tray model, and passes its clicks back.

use std::time::Duration;

use perch_engine::tray::{Entry, Shape, Tray};
use perch_engine::{Engine, page};
use tauri::image::Image;
use tauri::menu::{IsMenuItem, Menu, MenuItem, PredefinedMenuItem, Submenu};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Wry};

use crate::{actions, window};

/// A burst of changes is drawn once.
const SETTLE: Duration = Duration::from_millis(250);

const RETRY: Duration = Duration::from_secs(15);

macro_rules! icon {
    ($name:expr) => {{
        #[cfg(target_os = "macos")]
        let png = include_bytes!(concat!("../../icons/tray/", $name, "-template.png"));
        #[cfg(not(target_os = "macos"))]
        let png = include_bytes!(concat!("../../icons/tray/", $name, ".png"));
        Image::from_bytes(png)
    }};
}

macro_rules! plain_or_muted {
    ($name:literal, $muted:expr) => {
        if $muted { icon!(concat!($name, "-muted")) } else { icon!($name) }
    };
}

fn icon(shape: Shape, muted: bool) -> tauri::Result<Image<'static>> {
    match shape {
        Shape::Incident => plain_or_muted!("incident", muted),
        Shape::Failing => plain_or_muted!("failing", muted),
        Shape::Paused => plain_or_muted!("paused", muted),
        Shape::Running => plain_or_muted!("running", muted),
        Shape::Unread => plain_or_muted!("unread", muted),
        Shape::Idle => plain_or_muted!("idle", muted),
    }
}

/// Without a session bus, the icon cannot be created. The engine keeps running, and this keeps
/// retrying.
pub async fn show(app: AppHandle, engine: Engine) {
    let reporter = engine.clone();
    tauri::async_runtime::spawn(async move { reporter.report_missing_tray().await });
    loop {
        let app = app.clone();
        let (made, answer) = tokio::sync::oneshot::channel();
        let _ = app.clone().run_on_main_thread(move || drop(made.send(build(&app))));
        match answer.await {
            Ok(Ok(tray)) => return keep_current(tray, engine).await,
            Ok(Err(error)) => log::debug!("There is no tray icon yet: {error}"),
            Err(_) => return,
        }
        tokio::time::sleep(RETRY).await;
    }
}

fn build(app: &AppHandle) -> tauri::Result<TrayIcon> {
    let tray = TrayIconBuilder::with_id("perch")
        .icon(icon(Shape::Idle, false)?)
        .tooltip("Perch")
        .show_menu_on_left_click(cfg!(target_os = "macos"))
        // An item's id is its action, so a click on a menu that has since changed still does
        // what its label said.
        .on_menu_event(|app, event| actions::run(app, event.id().as_ref()))
        .on_tray_icon_event(|tray, event| {
            if let TrayIconEvent::Click {
                button: MouseButton::Left,
                button_state: MouseButtonState::Up,
                ..
            } = event
                && !cfg!(target_os = "macos")
            {
                window::open(tray.app_handle(), page::HOME);
            }
        })
        .build(app)?;
    #[cfg(windows)]
    tray.with_inner_tray_icon(
        |icon| perch_desktop::use_tray_window(icon.window_handle() as isize),
    )?;
    Ok(tray)
}

async fn keep_current(tray: TrayIcon, engine: Engine) {
    let mut changes = engine.changes();
    let mut drawn: Option<Tray> = None;
    loop {
        changes.mark_unchanged();
        if let Some(model) = engine.tray().await.ok().filter(|model| drawn.as_ref() != Some(model))
        {
            let tray = tray.clone();
            let new_icon = drawn
                .as_ref()
                .is_none_or(|drawn| (drawn.shape, drawn.muted) != (model.shape, model.muted));
            // Each call waits for the main thread.
            let drawing = tauri::async_runtime::spawn_blocking(move || {
                draw(&tray, &model, new_icon).map(|()| model)
            });
            drawn = drawing
                .await
                .flatten()
                .inspect_err(|error| log::warn!("The tray is behind: {error}"))
                .ok();
        }
        tokio::select! {
            Ok(()) = changes.changed() => tokio::time::sleep(SETTLE).await,
            () = engine.next_tick() => {}
        }
    }
}

fn draw(tray: &TrayIcon, model: &Tray, new_icon: bool) -> tauri::Result<()> {
    if new_icon {
        #[cfg(target_os = "macos")]
        tray.set_icon_templated(Some(icon(model.shape, model.muted)?))?;
        #[cfg(not(target_os = "macos"))]
        tray.set_icon(Some(icon(model.shape, model.muted)?))?;
    }
    tray.set_tooltip(Some(format!("Perch: {}", model.summary)))?;
    // An empty title clears it, where none would leave the last. On Linux it is the icon's name.
    let name = cfg!(target_os = "linux").then_some("Perch");
    let title: Vec<_> = name.into_iter().chain(model.label.as_deref()).collect();
    tray.set_title(Some(title.join(": ")))?;
    let menu = Menu::new(tray.app_handle())?;
    for entry in &model.menu {
        menu.append(&*item(tray.app_handle(), entry)?)?;
    }
    tray.set_menu(Some(menu))
}

fn item(app: &AppHandle, entry: &Entry) -> tauri::Result<Box<dyn IsMenuItem<Wry>>> {
    // A single `&` would mark a shortcut key.
    let text = |label: &str| label.replace('&', "&&");
    Ok(match entry {
        Entry::Separator => Box::new(PredefinedMenuItem::separator(app)?),
        Entry::Item(label, action) => {
            Box::new(MenuItem::with_id(app, action.encode(), text(label), true, None::<&str>)?)
        }
        Entry::Folder(label, entries) => {
            let folder = Submenu::new(app, text(label), true)?;
            for entry in entries {
                folder.append(&*item(app, entry)?)?;
            }
            Box::new(folder)
        }
    })
}
