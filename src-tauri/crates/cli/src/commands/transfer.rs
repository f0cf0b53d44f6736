//! `import` and `export`.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::process::ExitCode;

use perch_engine::api::{Export, ImportOutcome, ImportRow, ImportRows, Noise, ReadImport};

use crate::error::Outcome;
use crate::input;
use crate::output::{CLEAR_LINE, print_line, printable};
use crate::session::{CallLength, Session};

const ROWS_AT_ONCE: usize = 500;
/// Each call rereads what Perch has and rewrites the backup, so a large file takes larger steps.
const MOST_STEPS: usize = 4;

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
    // The steps are there to show progress.
    let steps = if on_terminal { MOST_STEPS } else { 1 };
    for some in rows.chunks(ROWS_AT_ONCE.max(rows.len().div_ceil(steps))) {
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

pub async fn export(session: &mut Session, opml: bool) -> Outcome {
    let exported = session.call(Export { opml }).await?;
    session.release().await;
    stdout().write_all(exported.text.as_bytes())?;
    for name in exported.left_out {
        eprintln!("Left out \"{}\": its address is a secret.", printable(&name));
    }
    Ok(ExitCode::SUCCESS)
}
