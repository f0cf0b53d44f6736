//! A process and its descendants. They are killed together, at the latest when Perch exits.

use std::io;

use tokio::process::{Child, Command};

/// Without it, each program would flash a console.
#[cfg(windows)]
const NO_WINDOW: u32 = 0x0800_0000;

/// Dropping it kills them all.
pub struct ProcessGroup(Option<Watchdog>);

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let (watchdog, child) = Watchdog::spawn(command.kill_on_drop(true))?;
        Ok((Self(Some(watchdog)), child))
    }

    pub fn kill(&mut self) {
        self.0 = None;
    }

    /// Lets those that still run go on.
    pub async fn release(mut self) {
        if let Some(watchdog) = self.0.take() {
            watchdog.release().await;
        }
    }
}

/// The leader of the process group: a shell that waits on a pipe which only Perch holds. However
/// Perch ends, the OS closes the pipe, and the shell then kills the group.
#[cfg(unix)]
struct Watchdog(Child);

#[cfg(unix)]
impl Watchdog {
    fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::process::Stdio;

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0", "perch-watchdog"]);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watchdog = Self(shell.env_clear().current_dir("/").process_group(0).spawn()?);
        let group = watchdog.group().ok_or(io::ErrorKind::NotFound)?;
        let child = command.process_group(group.as_raw_nonzero().get()).spawn()?;
        Ok((watchdog, child))
    }

    async fn release(mut self) {
        let _ = self.0.kill().await;
    }

    /// `None` once the shell has been waited for. Until then its id cannot pass to another process.
    fn group(&self) -> Option<rustix::process::Pid> {
        rustix::process::Pid::from_raw(self.0.id()?.try_into().ok()?)
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(group) = self.group() {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

/// A job object, whose processes Windows kills when its last handle is closed.
#[cfg(windows)]
struct Watchdog(win32job::Job);

#[cfg(windows)]
impl Watchdog {
    fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let mut limits = win32job::ExtendedLimitInfo::new();
        limits.limit_kill_on_job_close();
        let job = win32job::Job::create_with_limit_info(&limits).map_err(io::Error::other)?;
        let child = command.creation_flags(NO_WINDOW).spawn()?;
        let handle = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        job.assign_process(handle as isize).map_err(io::Error::other)?;
        Ok((Self(job), child))
    }

    async fn release(self) {
        let _ = self.0.set_extended_limit_info(&win32job::ExtendedLimitInfo::new());
    }
}
