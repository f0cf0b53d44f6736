//! Where programs are looked for. An app that is started from a menu or the Dock does not get the
//! shell's `PATH`, so the folders of the usual installers come after its own.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A name with a slash is relative to `folder`. On Windows, `npm` finds `npm.cmd`.
pub fn find(name: impl AsRef<Path>, folder: &Path) -> Option<PathBuf> {
    let path = search_path();
    let look = |name: &Path| which::which_in(name, Some(&path), folder).ok();
    // Python's installer for Windows makes no `python3`.
    let is_python = cfg!(windows) && name.as_ref() == Path::new("python3");
    is_python.then(|| look("python".as_ref())).flatten().or_else(|| look(name.as_ref()))
}

/// The `PATH` to give a program, so that it finds its own interpreter too.
pub fn search_path() -> OsString {
    let own = env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<_> = env::split_paths(&own).filter(|_| !own.is_empty()).collect();
    let home = dirs::home_dir().unwrap_or_default();
    for folder in usual_folders(env::consts::OS, &home, |name| env::var_os(name)) {
        if folder.is_absolute() && folder.is_dir() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    env::join_paths(folders).unwrap_or(own)
}

fn usual_folders(
    os: &str,
    home: &Path,
    variable: impl Fn(&str) -> Option<OsString>,
) -> Vec<PathBuf> {
    let set = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let set_or_home = |name, usual| set(name).unwrap_or_else(|| home.join(usual));
    if os == "windows" {
        let inside = [
            ("ProgramFiles", "nodejs"),
            ("ProgramFiles", "Volta"),
            ("LOCALAPPDATA", r"Volta\bin"),
            ("APPDATA", r"fnm\aliases\default"),
            ("APPDATA", "npm"),
        ];
        let inside = inside.into_iter().filter_map(|(name, rest)| Some(set(name)?.join(rest)));
        return set("NVM_SYMLINK").into_iter().chain(inside).collect();
    }
    let mut folders =
        vec![home.join(".local/bin"), set_or_home("VOLTA_HOME", ".volta").join("bin")];
    let fnm = [
        set_or_home("FNM_DIR", ".fnm"),
        set_or_home("XDG_DATA_HOME", ".local/share").join("fnm"),
        home.join("Library/Application Support/fnm"),
    ];
    folders.extend(fnm.map(|folder| folder.join("aliases/default/bin")));
    folders.extend(nvm_default(&set_or_home("NVM_DIR", ".nvm")));
    let shared = match os {
        "macos" => &["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"][..],
        _ => &["/home/linuxbrew/.linuxbrew/bin"],
    };
    folders.extend(shared.iter().map(PathBuf::from));
    folders
}

/// The newest Node that fits nvm's default, such as `20`. If none does, as for `lts/*`, the newest.
fn nvm_default(nvm: &Path) -> Option<PathBuf> {
    let numbers = |version: &str| -> Vec<u32> {
        version.trim().trim_start_matches('v').split('.').map_while(|n| n.parse().ok()).collect()
    };
    let wanted = numbers(&std::fs::read_to_string(nvm.join("alias/default")).unwrap_or_default());
    let installed = nvm.join("versions/node").read_dir().ok()?.flatten();
    let best = installed.max_by_key(|entry| {
        let version = numbers(&entry.file_name().to_string_lossy());
        (version.starts_with(&wanted), version)
    });
    Some(best?.path().join("bin"))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::usual_folders;

    #[test]
    fn each_system_has_its_installers_folders() {
        let on = |os| {
            usual_folders(os, "/home/a".as_ref(), |name| (name == "APPDATA").then(|| "R".into()))
        };
        assert!(on("macos").contains(&"/opt/homebrew/bin".into()));
        assert!(on("linux").contains(&"/home/a/.volta/bin".into()));
        assert!(on("linux").contains(&"/home/a/.local/share/fnm/aliases/default/bin".into()));
        assert!(on("windows").contains(&Path::new("R").join("npm")));
    }

    #[test]
    fn nvm_gives_its_default_node_or_else_its_newest() -> std::io::Result<()> {
        let home = tempfile::tempdir()?;
        let nvm = home.path().join(".nvm");
        fs::create_dir_all(nvm.join("alias"))?;
        for version in ["v9.0.0", "v20.9.0", "v20.19.1", "v22.1.0"] {
            fs::create_dir_all(nvm.join("versions/node").join(version))?;
        }
        for (default, version) in [("20\n", "v20.19.1"), ("lts/*", "v22.1.0"), ("7", "v22.1.0")] {
            fs::write(nvm.join("alias/default"), default)?;
            let expected = nvm.join("versions/node").join(version).join("bin");
            assert!(usual_folders("linux", home.path(), |_| None).contains(&expected), "{default}");
        }
        Ok(())
    }
}
