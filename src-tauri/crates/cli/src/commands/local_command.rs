//! `watch -- COMMAND`: runs the command in this terminal, and tells Perch when it begins and ends.

use std::ffi::OsString;
use std::io;
use std::process::{ExitCode, ExitStatus};

use perch_engine::api::{BeginCommand, EndCommand};
use serde_json::json;
use tokio::process::{Child, Command};

use crate::error::Outcome;
use crate::output::printable;
use crate::session::{CallLength, Session};

pub async fn watch(session: &mut Session, argv: &[OsString]) -> Outcome {
    let token = uuid::Uuid::new_v4().simple().to_string();
    let _alive = session.folder.liveness_lock(&token)?;
    let name = name_of(argv);
    let id = session.call(BeginCommand { name: name.clone(), token }).await?;
    session.release().await;

    let (code, error) = match run(argv).await {
        Ok(status) => ending(status),
        Err(error) => {
            let why = format!("{} could not be run: {error}.", argv[0].to_string_lossy());
            eprintln!("perchctl: {}", printable(&why));
            // As shells report it.
            (if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }, Some(why))
        }
    };
    let end = EndCommand { id, data: json!({"exitCode": code}), error };
    if let Err(problem) = session.call_with_retry(end, CallLength::Brief).await {
        eprintln!("perchctl: The end of {} was not recorded: {problem}", printable(&name));
    }
    if let Ok(code) = u8::try_from(code) {
        return Ok(ExitCode::from(code));
    }
    session.release().await;
    std::process::exit(code)
}

/// The name is stored and shown, and arguments may be secrets: it stops at the first that is not a
/// plain word.
fn name_of(argv: &[OsString]) -> String {
    let words: Vec<_> = argv.iter().map(|word| word.to_string_lossy()).collect();
    let is_plain = |word: &str| {
        (1..=20).contains(&word.len())
            && !word.starts_with('-')
            && word.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c))
    };
    let kept = 1 + words[1..].iter().take(3).take_while(|word| is_plain(word)).count();
    words[..kept].join(" ") + if kept < words.len() { " …" } else { "" }
}

async fn run(argv: &[OsString]) -> io::Result<ExitStatus> {
    // Windows would not find `npm.cmd` by itself. Elsewhere, the terminal's own rules apply.
    let found = cfg!(windows).then(|| perch_process::find(&argv[0], ".".as_ref())).flatten();
    let program = found.map_or_else(|| argv[0].clone(), OsString::from);
    wait_through_signals(|| Command::new(program).args(&argv[1..]).spawn()).await
}

/// Ctrl-C reaches the command from the terminal, and `SIGTERM` is passed on. Either way this
/// process stays to report how the command ended.
#[cfg(unix)]
async fn wait_through_signals(spawn: impl FnOnce() -> io::Result<Child>) -> io::Result<ExitStatus> {
    use rustix::process::{Pid, Signal, kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    let _interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut child = spawn()?;
    let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    loop {
        tokio::select! {
            status = child.wait() => return status,
            _ = terminate.recv() => drop(pid.map(|pid| kill_process(pid, Signal::TERM))),
        }
    }
}

#[cfg(windows)]
async fn wait_through_signals(spawn: impl FnOnce() -> io::Result<Child>) -> io::Result<ExitStatus> {
    let _interrupt = tokio::signal::windows::ctrl_c()?;
    spawn()?.wait().await
}

/// The exit code, and the error unless it succeeded.
fn ending(status: ExitStatus) -> (i32, Option<String>) {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return (128 + signal, Some(format!("The command was ended by signal {signal}.")));
    }
    let code = status.code().unwrap_or(1);
    (code, (code != 0).then(|| format!("The command exited with status {code}.")))
}
