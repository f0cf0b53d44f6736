//! Builds the window's files when they are missing or stale, so that `cargo install` needs no other step.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::SystemTime;

const UI: &str = "../ui";
const SOURCES: [&str; 5] =
    ["src", "index.html", "package-lock.json", "tsconfig.json", "vite.config.ts"];
/// Every build of the window writes it anew.
const BUILT: &str = "dist/index.html";

fn main() -> ExitCode {
    for path in SOURCES.into_iter().chain([BUILT]) {
        println!("cargo::rerun-if-changed={UI}/{path}");
    }
    if let Err(why) = build_window() {
        eprintln!("Perch's window could not be built: {why}");
        return ExitCode::FAILURE;
    }
    tauri_build::build();
    ExitCode::SUCCESS
}

fn build_window() -> Result<(), String> {
    let changed = |path: &str| last_change(&Path::new(UI).join(path));
    let edited = SOURCES.into_iter().filter_map(changed).max().ok_or("its sources are missing.")?;
    if changed(BUILT) >= Some(edited) {
        return Ok(());
    }
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build"])?;
    // Cargo would take a file that is newer than this run for a change, and compile again.
    let built = File::options().write(true).open(Path::new(UI).join(BUILT));
    built.and_then(|file| file.set_modified(edited)).map_err(|error| format!("{BUILT}: {error}."))
}

fn last_change(path: &Path) -> Option<SystemTime> {
    let inside = fs::read_dir(path).into_iter().flatten().flatten();
    let inside = inside.filter_map(|entry| last_change(&entry.path()));
    inside.chain(path.metadata().and_then(|file| file.modified())).max()
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    // Cargo reads standard output for instructions.
    match npm.args(arguments).current_dir(UI).stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("`npm {}` failed, as shown above.", arguments.join(" "))),
        Err(error) => Err(format!(
            "npm could not be run: {error}. Install Node 20.19 or later from https://nodejs.org."
        )),
    }
}
