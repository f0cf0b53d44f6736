//! Provides the dependencies that a package came without, and runs none of their scripts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use perch_connector::text::one_line;
use perch_connector::{Failure, Values};
use perch_process::{ProcessGroup, search_path};
use serde_json::json;

use super::{copy, write_package_json};
use crate::package::{self, refused, stays_inside};
use crate::{blocking, command};

const NPM_DEADLINE: Duration = Duration::from_secs(600);

/// A dependency that is a folder on this machine. npm would only link it, or run its scripts.
struct Local {
    name: String,
    folder: PathBuf,
    needs: BTreeMap<String, String>,
}

/// `origin` is the folder that `files` is a copy of. An archive has none.
pub async fn provide(json: &Values, files: &Path, origin: Option<&Path>) -> Result<(), Failure> {
    let mut remote = BTreeMap::new();
    let mut locals = Vec::new();
    for (name, source) in package::dependencies(json)? {
        match local(&name, &source, files, origin)? {
            Some(local) => locals.push(local),
            None => drop(remote.insert(name, source)),
        }
    }
    for Local { folder, needs, .. } in &locals {
        for (name, source) in needs.iter().filter(|(name, _)| !has(folder, name)) {
            if locals.iter().all(|local| local.name != *name) {
                remote.entry(name.clone()).or_insert_with(|| source.clone());
            }
        }
    }
    if remote.keys().any(|name| !has(files, name)) {
        fetch(json, &remote, files, &locals).await?;
    }
    let files = files.to_owned();
    blocking(move || {
        locals.iter().filter(|local| !has(&files, &local.name)).try_for_each(|local| {
            // If it has no dependencies, its `node_modules` holds only development tools.
            let skip: &[&str] = if local.needs.is_empty() { &["node_modules"] } else { &[] };
            copy::folder(&local.folder, &module(&files, &local.name), Some(&files), skip)
        })
    })
    .await
}

fn module(folder: &Path, name: &str) -> PathBuf {
    folder.join("node_modules").join(name)
}

fn has(folder: &Path, name: &str) -> bool {
    module(folder, name).join(package::FILE).is_file()
}

fn local(
    name: &str,
    source: &str,
    files: &Path,
    origin: Option<&Path>,
) -> Result<Option<Local>, Failure> {
    let bare = source.starts_with("./") || source.starts_with("../") || source.starts_with('/');
    let path = ["file:", "link:", "workspace:"].iter().find_map(|kind| source.strip_prefix(kind));
    let is_folder = |path: &&str| !path.ends_with(".tgz") && !path.ends_with(".tar.gz");
    let Some(path) = path.or(bare.then_some(source)).filter(is_folder) else { return Ok(None) };
    let places = match origin {
        Some(origin) => [Some(module(origin, name)), Some(origin.join(path))],
        // An archive must not make Perch copy what lies outside it.
        None => [Some(module(files, name)), stays_inside(path.as_ref()).then(|| files.join(path))],
    };
    let found = places.into_iter().flatten().find(|place| place.join(package::FILE).is_file());
    let folder = found.ok_or_else(|| {
        refused(format!(
            "The plugin needs {name} from {}, which is not there. Put it there, or ask its \
             author to pack it with bundleDependencies.",
            one_line(source, 200)
        ))
    })?;
    let needs = package::dependencies(&package::read_in(&folder)?)?;
    Ok(Some(Local { name: name.to_owned(), folder, needs }))
}

async fn fetch(
    json: &Values,
    remote: &BTreeMap<String, String>,
    files: &Path,
    locals: &[Local],
) -> Result<(), Failure> {
    let failed = |detail: &str| {
        Failure::network(
            "The plugin's dependencies could not be fetched. Check your connection, or run npm \
             install in its folder first.",
        )
        .detail(one_line(detail, 1000))
    };
    // npm is shown only what it should fetch.
    let mut shown = json.clone();
    shown.retain(|key, _| !["devDependencies", "scripts", "workspaces"].contains(&key.as_str()));
    shown.insert("dependencies".into(), json!(remote));
    // npm would delete modules that are not listed, so move them aside until it has finished.
    let kept = locals.iter().map(|local| &local.name).filter(|name| has(files, name));
    let aside = tempfile::tempdir_in(files).map_err(super::unwritable)?;
    let moves: Vec<_> = kept
        .zip(0..)
        .map(|(name, n)| (module(files, name), aside.path().join(n.to_string())))
        .collect();
    moves.iter().try_for_each(|(at, to)| std::fs::rename(at, to)).map_err(super::unwritable)?;
    write_package_json(files, &shown)?;

    let mut npm = tokio::process::Command::new(command::find("npm", files)?);
    npm.args(["install", "--omit=dev", "--ignore-scripts", "--allow-git=none"]);
    npm.args(["--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]);
    // Not `--prefix`: on Windows, npm would then install this folder into itself.
    npm.arg("--workspaces=false").current_dir(files).env("PATH", search_path());
    npm.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let (_processes, child) =
        ProcessGroup::spawn(&mut npm).map_err(|error| failed(&error.to_string()))?;
    let output = tokio::time::timeout(NPM_DEADLINE, child.wait_with_output()).await;
    let output = output.map_err(|_| failed("npm took more than ten minutes"))?;
    let output = output.map_err(|error| failed(&error.to_string()))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    let put_back = |(at, from): &(PathBuf, PathBuf)| {
        let _ = std::fs::remove_dir_all(at);
        at.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::rename(from, at)
    };
    moves.iter().try_for_each(put_back).map_err(super::unwritable)
}
