//! `perch`, the tray app. Adapters only: everything that it shows and does is the engine's.
//!
//! It runs as two processes: `app` holds the engine and the tray, and starts `window` when a page is
//! asked for.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod activation;
mod app;
mod browser;
mod protocol;
mod window;

use std::process::ExitCode;

use perch_engine::{link, page};

const USAGE: &str = "Perch: each update once, and a word when it cannot see.

Usage: perch [--hidden | LINK]

  --hidden  Start in the tray, without a window
  LINK      Show a page, such as perch://inbox or perch://settings/plugins/NAME

A second launch opens the first one's window. For the command line, see perchctl.";

fn main() -> ExitCode {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let page = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => Some(page::HOME.to_owned()),
        ["--hidden"] => None,
        [protocol::WINDOW_FLAG] => return window::run(),
        ["--help" | "-h"] => return say(USAGE),
        ["--version" | "-V"] => return say(concat!("perch ", env!("CARGO_PKG_VERSION"))),
        [link] if link.contains(':') => match link::page_of(link) {
            None => return refuse("perch: This link leads to no page that a link may open."),
            Some(_) if perch_desktop::has_ticket(link) => Some(link.to_owned()),
            page => page,
        },
        _ => return refuse(USAGE),
    };
    perch_desktop::use_single_malloc_arena();
    app::run(page, activation::take_from_launch()).unwrap_or_else(|error| {
        eprintln!("perch: {error}");
        ExitCode::FAILURE
    })
}

fn say(text: &str) -> ExitCode {
    println!("{text}");
    ExitCode::SUCCESS
}

fn refuse(text: &str) -> ExitCode {
    eprintln!("{text}");
    ExitCode::from(2)
}

fn start_runtime() -> std::io::Result<tokio::runtime::Runtime> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    tauri::async_runtime::set(runtime.handle().clone());
    Ok(runtime)
}

fn tauri_app(builder: tauri::Builder<tauri::Wry>) -> tauri::Result<tauri::App> {
    #[allow(unused_mut, reason = "only macOS changes it")]
    let mut app = builder.build(tauri::generate_context!())?;
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Accessory);
    Ok(app)
}
