//! The program that shows the window. It must be of the same version as the engine.

use std::io;

use tokio::process::Command;

/// `perch-window`, beside `perch`. The file stays open, since an upgrade may replace it while Perch
/// runs.
#[cfg(target_os = "linux")]
pub struct WindowProgram(io::Result<std::fs::File>);

#[cfg(target_os = "linux")]
impl WindowProgram {
    pub fn find() -> Self {
        let path = std::env::current_exe().map(|own| own.with_file_name("perch-window"));
        Self(path.and_then(std::fs::File::open))
    }

    pub fn command(&self) -> io::Result<Command> {
        let file = self.0.as_ref().map_err(|error| {
            io::Error::other(format!("perch-window must be installed beside perch: {error}"))
        })?;
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
        let mut command = Command::new(format!("/proc/self/fd/{descriptor}"));
        // The desktop finds the window's name and icon by this.
        command.arg0("perch");
        Ok(command)
    }
}

/// `perch` itself, so that the taskbar and the Dock see one app.
#[cfg(not(target_os = "linux"))]
pub struct WindowProgram;

#[cfg(not(target_os = "linux"))]
impl WindowProgram {
    pub fn find() -> Self {
        Self
    }

    pub fn command(&self) -> io::Result<Command> {
        std::env::current_exe().map(Command::new)
    }
}
