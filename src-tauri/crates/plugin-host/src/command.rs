//! The command that starts a plugin: its program, a minimal environment, and Node's limits.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use perch_connector::Failure;
use perch_process::{ProcessGroup, search_path};
use tokio::process::Command;

use crate::locked;
use crate::package::Spec;

/// What a runtime needs to find its files, its language and its certificates.
const INHERITED: [&str; 12] = [
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "SystemRoot",
    "ComSpec",
    "PATHEXT",
    "USERPROFILE",
];
/// Hivemind has no permissions for these, so its plugins use them freely and they must stay
/// allowed.
const ALWAYS_ALLOWED: [&str; 5] =
    ["--allow-net", "--allow-child-process", "--allow-worker", "--allow-addons", "--allow-wasi"];

/// `data` is the connector's data folder. It is `None` for a process that is started only to read
/// its schema or validate settings.
pub async fn for_plugin(
    spec: &Spec,
    folder: &Path,
    data: Option<&Path>,
) -> Result<Command, Failure> {
    let Some((name, arguments)) = spec.command.split_first() else { return Err(missing("node")) };
    // Node compares real paths.
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = real(folder);
    let data = data.map(real);
    let program = find(name, &folder)?;
    let mut command = minimal(&program);
    if let Some(flags) = sandbox_flags(spec).await? {
        let allow = |access: &str, path: &Path| {
            OsString::from_iter([format!("--allow-fs-{access}=").as_ref(), path.as_os_str()])
        };
        command.args(flags).arg(allow("read", &folder));
        let declared = spec.permissions.paths().flat_map(|path| [real(&folder.join(&path)), path]);
        let paths = data.iter().cloned().chain(declared);
        // Some versions of Node abort on a path that is given twice.
        for path in paths.filter(|path| *path != folder).collect::<HashSet<_>>() {
            command.arg(allow("read", &path)).arg(allow("write", &path));
        }
    }
    if let Some(data) = &data {
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, data)));
    }
    command.args(arguments).current_dir(folder);
    Ok(command)
}

/// The flags that turn on Node's permission model, if this is a Node plugin and Node has one.
pub async fn sandbox_flags(spec: &Spec) -> Result<Option<Vec<&'static str>>, Failure> {
    if spec.command.first().is_none_or(|name| name != "node") {
        return Ok(None);
    }
    let help = node_help(&find("node", Path::new("."))?).await?;
    let has = |flag: &&str| help.split([' ', ',', '=', '\r', '\n']).any(|word| word == *flag);
    // Versions without `--disable-warning` use another syntax for paths, so they run unconfined.
    let model = ["--permission", "--experimental-permission"].into_iter().find(has);
    Ok(model.filter(|_| has(&"--disable-warning")).map(|model| {
        let quiet = ["--disable-warning=ExperimentalWarning", "--disable-warning=SecurityWarning"];
        [model].into_iter().chain(quiet).chain(ALWAYS_ALLOWED.into_iter().filter(has)).collect()
    }))
}

/// A name with a slash is relative to `folder`.
pub fn find(name: &str, folder: &Path) -> Result<PathBuf, Failure> {
    perch_process::find(name, folder).ok_or_else(|| missing(name))
}

fn missing(name: &str) -> Failure {
    Failure::internal(match name {
        "node" | "npm" => format!(
            "This plugin needs Node.js, and {name} was not found. Install Node.js 20 or later \
             from https://nodejs.org, then restart Perch."
        ),
        _ => format!("This plugin needs {name}, which was not found. Install it, and try again."),
    })
}

fn minimal(program: &Path) -> Command {
    let mut command = Command::new(program);
    let inherited = INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(inherited).env("PATH", search_path());
    command
}

/// The output of `node --help`, cached until the Node binary changes.
async fn node_help(node: &Path) -> Result<Arc<str>, Failure> {
    type Build = (PathBuf, Option<SystemTime>);
    static KNOWN: Mutex<Option<(Build, Arc<str>)>> = Mutex::new(None);

    let build = (node.to_owned(), node.metadata().and_then(|file| file.modified()).ok());
    if let Some((_, help)) = locked(&KNOWN).as_ref().filter(|(known, _)| *known == build) {
        return Ok(help.clone());
    }
    let broken = |detail: String| {
        let node = node.display();
        Failure::internal(format!("{node} does not run. Install Node.js again.")).detail(detail)
    };
    let mut asking = minimal(node);
    asking.arg("--help").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (_processes, child) =
        ProcessGroup::spawn(&mut asking).map_err(|e| broken(e.to_string()))?;
    let output = tokio::time::timeout(Duration::from_secs(30), child.wait_with_output()).await;
    let output = output.map_err(|e| broken(e.to_string()))?.map_err(|e| broken(e.to_string()))?;
    if !output.status.success() {
        return Err(broken(String::from_utf8_lossy(&output.stderr).into()));
    }
    let help: Arc<str> = String::from_utf8_lossy(&output.stdout).into();
    *locked(&KNOWN) = Some((build, help.clone()));
    Ok(help)
}
