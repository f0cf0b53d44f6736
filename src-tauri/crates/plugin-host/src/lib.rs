//! Installed plugins: packages on a shelf, each run as a child process that speaks JSON-RPC.
//!
//! `install` puts a package in place, `process` leads one through its life, and `services` answers
//! what it asks. Start reading at `process.rs`.

mod command;
mod family;
mod frame;
mod install;
mod link;
mod package;
mod permissions;
mod process;
mod program;
mod services;
mod session;

pub use install::PackageInstaller;

use perch_connector::Failure;

/// No lock here guards an invariant that a panic could leave half made.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let interrupted = |error| Failure::internal("Perch was interrupted. Try again.").detail(error);
    tokio::task::spawn_blocking(work).await.map_err(interrupted)?
}
