//! `perch`, the tray app. Adapters only: everything that it shows and does is the engine's.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod actions;
mod app;
mod browser;
mod ipc;
mod signals;
mod size;
mod tray;
mod view;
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
    #[cfg(target_os = "linux")]
    prefer_plain_rendering();
    app::run(page).unwrap_or_else(|error| {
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

/// WebKit's DMA-BUF renderer leaves the window blank with NVIDIA's driver, and fails to repaint it
/// on X11 without a compositor. Perch's pages do not need it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "WebKit takes this setting only from the environment")]
fn prefer_plain_rendering() {
    const VARIABLE: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    let at_risk = std::env::var_os("WAYLAND_DISPLAY").is_none()
        || std::path::Path::new("/sys/module/nvidia").exists();
    if at_risk && std::env::var_os(VARIABLE).is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var(VARIABLE, "1") };
    }
}
