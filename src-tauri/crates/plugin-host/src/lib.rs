//! Installed plugins. Each runs as a child process that speaks JSON-RPC.
//!
//! `install` installs a package, `process` runs its lifecycle, and `services` answers its requests.
//! Start reading at `process.rs`.

mod command;
mod connection;
mod frame;
mod install;
mod package;
mod permissions;
mod process;
mod program;
mod services;
mod session;

pub use install::PackageInstaller;

use perch_connector::Failure;

use perch_connector::locked;

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let interrupted = |error| Failure::internal("Perch was interrupted. Try again.").detail(error);
    tokio::task::spawn_blocking(work).await.map_err(interrupted)?
}
