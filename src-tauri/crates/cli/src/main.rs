//! `perchctl`: Perch on the command line, with or without a running engine.

mod args;
mod commands;
mod error;
mod input;
mod output;
mod parts;
mod session;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let command = args::Args::parse().command;
    let mut workers = 2;
    if matches!(command, args::Command::Serve) {
        perch_desktop::use_single_malloc_arena();
    }
    if matches!(command, args::Command::Sync { .. }) {
        perch_desktop::grow_heap_in_large_steps();
        // The writers of the database and of the search index need the other core.
        if std::thread::available_parallelism().is_ok_and(|cores| cores.get() <= workers) {
            workers = 1;
        }
    }
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build();
    let ended = runtime.map_err(error::CliError::from).and_then(|runtime| {
        let ended = runtime.block_on(commands::run(command));
        // A name lookup or a keyring prompt that hangs must not keep the process alive.
        runtime.shutdown_background();
        ended
    });
    ended.unwrap_or_else(error::CliError::report)
}
