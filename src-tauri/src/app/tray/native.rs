//! The icon on Windows and macOS, where it needs an event loop: a Tauri app with no window.

use std::time::Duration;

use perch_engine::page;
use perch_engine::tray::{Action, Entry, Shape, Tray};
use tauri::image::Image;
use tauri::menu::{IsMenuItem, Menu, MenuItem, PredefinedMenuItem, Submenu};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, RunEvent, Wry};

use super::{Picture, Result};
use crate::app::actions::{Actions, Click};

const EXIT_TIMEOUT: Duration = Duration::from_secs(10);

/// Shows the icon until `quit` ends or the user logs out, and then runs `stop`.
pub fn run(
    runtime: &tokio::runtime::Runtime,
    actions: Actions,
    quit: impl Future<Output = ()> + Send + 'static,
    stop: impl Future<Output = ()> + 'static,
) -> tauri::Result<()> {
    let mut quit = Some(quit);
    let mut stop = Some(stop);
    crate::tauri_app::build(tauri::Builder::default(), runtime)?.run_return(move |app, event| {
        match event {
            RunEvent::Ready => {
                let Some(quit) = quit.take() else { return };
                let app = app.clone();
                let actions = actions.clone();
                std::thread::spawn(move || {
                    tauri::async_runtime::block_on(serve(app, actions, quit))
                });
            }
            // At a logout, the system ends the process as soon as this returns.
            RunEvent::Exit => stop.take().into_iter().for_each(tauri::async_runtime::block_on),
            #[cfg(target_os = "macos")]
            RunEvent::Reopen { .. } => actions.open(page::HOME.into(), None),
            #[cfg(target_os = "macos")]
            RunEvent::Opened { urls } => {
                let pages = urls.iter().filter_map(|url| perch_engine::link::page_of(url.as_str()));
                pages.for_each(|page| actions.open(page, None));
            }
            _ => {}
        }
    });
    Ok(())
}

async fn serve(app: AppHandle, actions: Actions, quit: impl Future<Output = ()>) {
    tokio::select! {
        () = super::show(&actions, async || Icon::create(app.clone(), actions.clone()).await) => {}
        () = quit => {}
    }
    app.exit(0);
    // A native dialog can keep the event loop from ending. Stored data is safe either way.
    tokio::time::sleep(EXIT_TIMEOUT).await;
    std::process::exit(1);
}

pub struct Icon(TrayIcon);

impl Icon {
    async fn create(app: AppHandle, actions: Actions) -> Result<Self> {
        let (made, answer) = tokio::sync::oneshot::channel();
        app.clone().run_on_main_thread(move || drop(made.send(build(&app, actions))))?;
        Ok(Self(answer.await??))
    }

    pub(super) async fn draw(&self, model: Tray, picture: Option<Picture>) -> Result<()> {
        let tray = self.0.clone();
        // Each call waits for the main thread.
        Ok(tokio::task::spawn_blocking(move || draw(&tray, &model, picture.map(image))).await??)
    }
}

fn build(app: &AppHandle, actions: Actions) -> Result<TrayIcon> {
    let on_menu = actions.clone();
    let tray = TrayIconBuilder::with_id("perch")
        .icon(image(super::icon(Shape::Idle, false)?))
        .tooltip("Perch")
        .show_menu_on_left_click(cfg!(target_os = "macos"))
        // An item's id is its action, so a click on a menu that has since changed still does
        // what its label said.
        .on_menu_event(move |_, event| {
            on_menu.run(Click { action: Action::decode(event.id().as_ref()), token: None })
        })
        .on_tray_icon_event(move |_, event| {
            if let TrayIconEvent::Click {
                button: MouseButton::Left,
                button_state: MouseButtonState::Up,
                ..
            } = event
                && !cfg!(target_os = "macos")
            {
                actions.open(page::HOME.into(), None);
            }
        })
        .build(app)?;
    #[cfg(windows)]
    tray.with_inner_tray_icon(
        |icon| perch_desktop::use_tray_window(icon.window_handle() as isize),
    )?;
    Ok(tray)
}

fn draw(tray: &TrayIcon, model: &Tray, picture: Option<Image>) -> tauri::Result<()> {
    if picture.is_some() {
        #[cfg(target_os = "macos")]
        tray.set_icon_templated(picture)?;
        #[cfg(windows)]
        tray.set_icon(picture)?;
    }
    tray.set_tooltip(Some(format!("Perch: {}", model.summary)))?;
    // An empty title clears it, where none would leave the last.
    tray.set_title(Some(model.label.as_deref().unwrap_or_default()))?;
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

fn image(Picture { rgba, width, height }: Picture) -> Image<'static> {
    Image::new_owned(rgba, width, height)
}
