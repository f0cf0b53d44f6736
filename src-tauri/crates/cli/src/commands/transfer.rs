//! `import` and `export`.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::process::ExitCode;

use perch_engine::api::{Export, ImportOutcome, ImportRow, ImportRows, Noise, ReadImport};
use perch_engine::control::REQUEST_LIMIT;

use crate::error::Outcome;
use crate::input;
use crate::output::{CLEAR_LINE, print_line, printable};
use crate::session::{CallLength, Session};

const ROWS_AT_ONCE: usize = 500;
/// Each call rereads what Perch has and rewrites the backup, so a large file takes larger steps.
const PROGRESS_STEPS: usize = 4;
/// A quarter of what the socket takes in one call, since rows differ in size.
const BYTES_AT_ONCE: usize = REQUEST_LIMIT / 4;

pub async fn import(session: &mut Session, file: &Path, noise: Option<Noise>) -> Outcome {
    let mut rows = session.call(ReadImport { text: input::text_file(file)? }).await?;
    for row in rows.iter_mut().filter(|_| noise.is_some()) {
        match row {
            ImportRow::Feed { noise: own, .. } => *own = noise,
            ImportRow::Connector(saved) => saved.handling.noise = noise,
            _ => {}
        }
    }
    let mut report = Vec::new();
    let on_terminal = stderr().is_terminal();
    for some in rows.chunks(rows_per_call(&rows, on_terminal)) {
        if on_terminal {
            eprint!("{CLEAR_LINE}Importing... {} of {}", report.len(), rows.len());
        }
        report.extend(
            session.call_with_retry(ImportRows { rows: some.to_vec() }, CallLength::Brief).await?,
        );
    }
    if on_terminal {
        eprint!("{CLEAR_LINE}");
    }
    session.release().await;

    for row in &report {
        let verb = if row.outcome == ImportOutcome::Added { "Added" } else { "Skipped" };
        if let Some(note) = &row.note {
            eprintln!("{}", printable(&format!("{verb} \"{}\": {note}", row.name)));
        }
    }
    let count = |outcome| report.iter().filter(|row| row.outcome == outcome).count();
    let added = count(ImportOutcome::Added);
    let known = count(ImportOutcome::Known);
    print_line(&format!("Added {added}, skipped {}.", report.len() - added))?;
    let all_failed = added + known == 0 && !report.is_empty();
    Ok(if all_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn rows_per_call(rows: &[ImportRow], shows_progress: bool) -> usize {
    let bytes: usize = rows.iter().flat_map(serde_json::to_vec).map(|json| json.len()).sum();
    let steps = bytes.div_ceil(BYTES_AT_ONCE).max(if shows_progress { PROGRESS_STEPS } else { 1 });
    ROWS_AT_ONCE.max(rows.len().div_ceil(steps))
}

pub async fn export(session: &mut Session, opml: bool) -> Outcome {
    let exported = session.call(Export { opml }).await?;
    session.release().await;
    stdout().write_all(exported.text.as_bytes())?;
    for name in exported.left_out {
        eprintln!("Left out \"{}\": its address is a secret.", printable(&name));
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(count: usize, bytes: usize) -> Vec<ImportRow> {
        vec![ImportRow::Unusable { name: "n".repeat(bytes), why: String::new() }; count]
    }

    #[test]
    fn an_import_is_split_only_for_its_size_or_to_show_progress() {
        assert_eq!(rows_per_call(&rows(9000, 10), false), 9000);
        assert_eq!(rows_per_call(&rows(9000, 10), true), 2250);
        assert_eq!(rows_per_call(&rows(9000, 2000), false), 4500);
        assert_eq!(rows_per_call(&[], false), ROWS_AT_ONCE);
    }
}
