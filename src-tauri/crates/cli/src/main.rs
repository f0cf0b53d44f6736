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
    if matches!(command, args::Command::Serve) {
        perch_desktop::use_single_malloc_arena();
    }
    if matches!(command, args::Command::Sync { .. }) {
        perch_desktop::grow_heap_in_large_steps();
    }
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let ended = runtime.map_err(error::CliError::from).and_then(|runtime| {
        let ended = runtime.block_on(commands::run(command));
        // A name lookup or a keyring prompt that hangs must not keep the process alive.
        runtime.shutdown_background();
        ended
    });
    ended.unwrap_or_else(error::CliError::report)
}
