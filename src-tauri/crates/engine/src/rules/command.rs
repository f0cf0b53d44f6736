//! Runs a rule's command: an argv with no shell. Outside text reaches it on standard input only.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use perch_connector::Failure;
use perch_connector::text::{counted, one_line};
use perch_model::views::Action;
use perch_process::{ProcessGroup, find, search_path};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

const STDERR_LIMIT: u64 = 4096;

pub(super) async fn run(
    action: &Action,
    event: String,
    key: &str,
    timeout: Duration,
    hidden: &[String],
) -> Result<(), Failure> {
    let Some((name, arguments)) = action.argv.as_deref().and_then(<[_]>::split_first) else {
        return Ok(());
    };
    let home = dirs::home_dir().unwrap_or_default();
    let in_home = |path: &str| Path::new(path).strip_prefix("~").ok().map(|rest| home.join(rest));
    let named =
        action.folder.as_deref().map(|named| in_home(named).unwrap_or_else(|| named.into()));
    let folder = named.unwrap_or(home.clone());
    let program = match in_home(name) {
        Some(program) => program,
        None if Path::new(name).components().count() > 1 => folder.join(name),
        None => name.into(),
    };
    // If it is not found, the system's error says why.
    let mut command = Command::new(find(&program, &folder).unwrap_or(program));
    command.args(arguments).env("PERCH_IDEMPOTENCY_KEY", key).env("PATH", search_path());
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    if folder.is_dir() {
        command.current_dir(folder);
    } else {
        // `rule add` notes a folder for every command, even one that needs none.
        log::warn!("The folder of the command {name} is gone, so it runs in Perch's own.");
    }
    for variable in hidden {
        command.env_remove(variable);
    }
    let unrunnable = |error| {
        Failure::settings(
            "argv",
            format!("{name} could not be run: {error}. Check the rule's command."),
        )
    };
    let (group, mut child) = ProcessGroup::spawn(&mut command).map_err(unrunnable)?;

    let input = child.stdin.take();
    let errors = child.stderr.take();
    let mut stderr = Vec::new();
    let piping = async {
        // A command need not read its input.
        let writing = async { input?.write_all((event + "\n").as_bytes()).await.ok() };
        let reading = async {
            let mut errors = errors?;
            (&mut errors).take(STDERR_LIMIT).read_to_end(&mut stderr).await.ok()?;
            tokio::io::copy(&mut errors, &mut tokio::io::sink()).await.ok()
        };
        tokio::join!(writing, reading);
    };
    let ending = async {
        tokio::pin!(piping);
        tokio::select! {
            () = &mut piping => child.wait().await,
            // A child that it left running may keep the pipes open for ever, so do not wait for
            // them.
            status = child.wait() => {
                let _ = tokio::time::timeout(Duration::from_millis(100), piping).await;
                status
            }
        }
    };
    let Ok(status) = tokio::time::timeout(timeout, ending).await else {
        let limit = counted(timeout.as_secs() as usize, "second");
        return Err(Failure::remote(format!(
            "{name} did not end within the timeout of {limit}, and was stopped."
        )));
    };
    group.release().await;
    match status.map_err(unrunnable)? {
        status if status.success() => Ok(()),
        status => {
            let said = one_line(&String::from_utf8_lossy(&stderr), 300);
            Err(Failure::remote(format!("{name} failed ({status}). {said}").trim_end().to_owned()))
        }
    }
}
