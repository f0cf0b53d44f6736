//! `perch`, the tray app. Adapters only: everything that it shows and does is the engine's.
//!
//! It runs as two processes: `app` holds the engine and the tray, and starts `window` when a page is
//! asked for.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod app;
mod browser;
mod protocol;
#[cfg(not(target_os = "linux"))]
mod tauri_app;
#[cfg(not(target_os = "linux"))]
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
        #[cfg(not(target_os = "linux"))]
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
    app::run(page, take_launch_token()).unwrap_or_else(|error| {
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

/// The activation token that Perch was launched with. It works once, so other programs must not
/// inherit it.
#[allow(unsafe_code, reason = "a variable can be removed in no other way")]
fn take_launch_token() -> Option<String> {
    let token = browser::TOKEN_VARIABLES.into_iter().find_map(|name| std::env::var(name).ok());
    for name in browser::TOKEN_VARIABLES {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::remove_var(name) };
    }
    token
}
