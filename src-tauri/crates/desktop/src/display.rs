//! Detects the loss of the display. A logout often just closes it, and sends no signal.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use x11rb::connection::Connection;

/// Calls `on_lost`, on a thread of its own, when the display server goes. It is never called if there
/// is none to begin with.
pub fn watch_display(on_lost: impl FnOnce() + Send + 'static) {
    std::thread::spawn(|| {
        // X comes second, since a connection to it would make a Wayland desktop start XWayland.
        if outlast_wayland().or_else(outlast_x11).is_some() {
            on_lost();
        }
    });
}

/// A compositor sends nothing to a client that asks for nothing.
fn outlast_wayland() -> Option<()> {
    let folder = PathBuf::from(std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_default());
    let mut socket = UnixStream::connect(folder.join(std::env::var_os("WAYLAND_DISPLAY")?)).ok()?;
    let _ = socket.read_to_end(&mut Vec::new());
    Some(())
}

fn outlast_x11() -> Option<()> {
    let (server, _screen) = x11rb::connect(None).ok()?;
    while server.wait_for_event().is_ok() {}
    Some(())
}
