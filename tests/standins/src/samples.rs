//! Public sample files, which are no part of the project.

use std::io::Write;
use std::path::{Path, PathBuf};

/// The folder `kind` in the one that `PERCH_SAMPLES` names. Without that, says that the test is skipped.
pub fn samples(kind: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("PERCH_SAMPLES").filter(|folder| !folder.is_empty());
    if folder.is_none() {
        // The test harness would swallow `eprintln!`.
        writeln!(std::io::stderr(), "skipped: the {kind} samples need PERCH_SAMPLES").ok()?;
    }
    Some(Path::new(&folder?).join(kind))
}
