//! `perch-window`, the window's program on Linux. Keeping it apart spares `perch` the memory that
//! merely loading GTK and WebKit takes. On other systems, `perch` is the window's program too.

#[cfg(target_os = "linux")]
mod browser;
#[cfg(target_os = "linux")]
mod protocol;
#[cfg(target_os = "linux")]
mod tauri_app;
#[cfg(target_os = "linux")]
mod window;

use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    if std::env::args_os().skip(1).eq([protocol::WINDOW_FLAG]) {
        return window::run();
    }
    eprintln!("Perch starts this program itself. Run `perch`.");
    ExitCode::from(2)
}
