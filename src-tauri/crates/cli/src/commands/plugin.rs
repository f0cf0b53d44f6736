//! `plugin install`, `list`, `remove` and `call`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use perch_connector::Values;
use perch_connector::text::one_line;
use perch_engine::api::{
    CallTool, InspectPlugin, Inspected, InstallPlugin, ListPlugins, Package, RemovePlugin,
};

use super::{plugin_dev, plugin_new};
use crate::args::PluginCommand;
use crate::error::{CliError, Outcome};
use crate::output::{self, print_line, printable};
use crate::session::{CallLength, Session};

pub async fn run(session: &mut Session, command: PluginCommand) -> Outcome {
    match command {
        PluginCommand::Install { path, yes } => install(session, &path, yes).await,
        PluginCommand::List { json } => list(session, json).await,
        PluginCommand::Remove { id } => {
            session.call(RemovePlugin { id: id.clone() }).await?;
            print_line(&format!("Removed {id}."))?;
            Ok(ExitCode::SUCCESS)
        }
        PluginCommand::Call { name, tool, json } => call(session, name, tool, json).await,
        PluginCommand::New { name } => plugin_new::write(&name),
        PluginCommand::Dev { path, changes, once } => plugin_dev::run(&path, changes, once).await,
    }
}

/// The engine may have another working directory, so it needs an absolute path.
pub fn absolute(path: &Path) -> Result<String, CliError> {
    let path = std::path::absolute(path)?.into_os_string().into_string();
    path.map_err(|_| CliError::Failed("The path is not valid Unicode. Rename the folder.".into()))
}

pub fn consent_to(path: String, package: &Package) -> InstallPlugin {
    let permissions = package.permissions.iter().map(|one| one.name.clone()).collect();
    InstallPlugin { path, permissions }
}

async fn install(session: &mut Session, path: &Path, yes: bool) -> Outcome {
    let path = absolute(path)?;
    let inspected = session.call(InspectPlugin { path: path.clone() }).await?;
    // Release the data folder, so that other commands are not blocked while the user reads.
    session.release().await;
    describe(&inspected)?;
    if !yes {
        ask_consent()?;
    }
    let installing =
        session.call_with_retry(consent_to(path, &inspected.package), CallLength::Long);
    let Package { id, version, .. } = installing.await?;
    print_line(&match inspected.replaces {
        Some(old) if old.version == version => format!("Installed {id} {version} again."),
        Some(old) if release(&version) < release(&old.version) => {
            format!("Downgraded {id} from {} to {version}.", old.version)
        }
        Some(old) => format!("Updated {id} from {} to {version}.", old.version),
        None => format!("Installed {id} {version}. Next: perchctl add {id} NAME [KEY=VALUE]..."),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The numbers that a version starts with.
fn release(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).map_while(|number| number.parse().ok()).collect()
}

fn describe(Inspected { package, replaces }: &Inspected) -> io::Result<()> {
    let permissions = package.permissions.iter().map(|one| {
        let is_new = replaces.as_ref().is_some_and(|old| !old.permissions.contains(one));
        format!("{} ({}){}", one.meaning, one.name, if is_new { " NEW" } else { "" })
    });
    let mut permissions: Vec<_> = permissions.collect();
    if permissions.is_empty() {
        permissions.push("No permissions".into());
    }
    print_line(&format!("{} {} ({})", package.name, package.version, package.id))?;
    if !package.description.is_empty() {
        print_line(&package.description)?;
    }
    if let Some(old) = replaces {
        print_line(&format!(
            "It replaces {} {}, and gets its settings and secrets.",
            old.name, old.version
        ))?;
    }
    let mut out = io::stdout().lock();
    let parts = [
        ("It asks for:", &permissions),
        ("Perch enforces:", &package.enforced),
        ("You take on trust:", &package.trusted),
    ];
    for (heading, lines) in parts {
        writeln!(out, "\n{heading}")?;
        lines.iter().try_for_each(|line| writeln!(out, "  - {}", printable(line)))?;
    }
    writeln!(out)
}

fn ask_consent() -> Result<(), CliError> {
    if !io::stdin().is_terminal() {
        let why = "Nothing was installed: there is no terminal to ask on. Agree with --yes.";
        return Err(CliError::Failed(why.into()));
    }
    eprint!("Install it? [y/N] ");
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Ok(()),
        _ => Err(CliError::Failed("Nothing was installed.".into())),
    }
}

async fn list(session: &mut Session, json: bool) -> Outcome {
    let plugins = session.call(ListPlugins {}).await?;
    session.release().await;
    let packages: Vec<_> = plugins.into_iter().filter_map(|plugin| plugin.package).collect();
    if json {
        output::json(&packages)?;
    } else if packages.is_empty() {
        print_line("No plugins are installed. To write one: perchctl plugin new NAME")?;
    } else {
        let row = |Package { id, version, name, permissions, .. }| {
            let permissions: Vec<_> = permissions.into_iter().map(|one| one.name).collect();
            [id, version, name, one_line(&permissions.join(", "), 200)]
        };
        output::table(["ID", "VERSION", "NAME", "PERMISSIONS"], packages.into_iter().map(row))?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn call(session: &mut Session, name: String, tool: String, json: Option<String>) -> Outcome {
    // The error does not quote the arguments, which may hold a secret.
    let arguments =
        serde_json::from_str::<Values>(json.as_deref().unwrap_or("{}")).map_err(|_| {
            CliError::Usage(
                r#"The arguments must be a JSON object, as in '{"text": "Hello"}'."#.into(),
            )
        })?;
    let result = session.call(CallTool { connector: name, tool, arguments }).await?;
    session.release().await;
    match (result.content.as_str(), result.is_error) {
        (Some(text), true) => return Err(CliError::Failed(text.into())),
        (None, true) => return Err(CliError::Failed(result.content.to_string())),
        (Some(text), false) => text.lines().try_for_each(print_raw_line)?,
        (None, false) => output::json(&result.content)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints a line without shortening it or collapsing its spaces, unlike [`print_line`].
fn print_raw_line(line: &str) -> io::Result<()> {
    let risky =
        |c: char| (c.is_control() && c != '\t') || perch_connector::text::overrides_direction(c);
    writeln!(io::stdout(), "{}", line.replace(risky, " "))
}
