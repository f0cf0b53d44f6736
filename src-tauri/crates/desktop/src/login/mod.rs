//! Starting at login. The OS's entry is the only record of the setting, so Perch and the OS's
//! settings always agree.

#[cfg_attr(all(unix, not(target_os = "macos")), path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::io;
use std::path::PathBuf;

/// Whether this very program starts at login. An entry for a copy elsewhere does not count.
pub fn starts_at_login() -> io::Result<bool> {
    os::is_on(&program()?)
}

pub fn set_start_at_login(on: bool) -> io::Result<()> {
    if on { os::turn_on(&program()?) } else { os::turn_off() }
}

fn program() -> io::Result<String> {
    let running = std::env::current_exe()?;
    // An AppImage runs from a folder that is gone at the next login.
    let is_mounted = std::env::var_os("APPDIR").is_some_and(|folder| running.starts_with(folder));
    let image = std::env::var_os("APPIMAGE").filter(|_| is_mounted);
    let path = text(image.map_or(running, PathBuf::from))?;
    // Linux adds this suffix to the path of a running program that an upgrade has replaced.
    let path = path.trim_end_matches(" (deleted)");
    // The window's program asks on behalf of the app, which is beside it.
    let app = path.strip_suffix("/perch-window").map(|folder| format!("{folder}/perch"));
    Ok(app.unwrap_or_else(|| path.to_owned()))
}

fn text(path: PathBuf) -> io::Result<String> {
    let text = path.into_os_string().into_string().ok();
    text.filter(|text| !text.contains(char::is_control))
        .ok_or_else(|| io::Error::other("a path is not plain text"))
}

/// The value of `PERCH_HOME`. It goes into the entry, since the login session may not set it.
#[cfg(unix)]
fn chosen_folder() -> io::Result<Option<String>> {
    let chosen = std::env::var_os("PERCH_HOME").filter(|path| !path.is_empty());
    chosen.map(|path| text(std::path::absolute(path)?)).transpose()
}

/// An entry that is a file.
#[cfg(unix)]
struct Entry(PathBuf);

#[cfg(unix)]
impl Entry {
    fn at(folder: Option<PathBuf>, name: &str) -> io::Result<Self> {
        let folder = folder.ok_or_else(|| io::Error::other("this account has no home folder"))?;
        Ok(Self(folder.join(name)))
    }

    fn read(&self) -> String {
        std::fs::read_to_string(&self.0).unwrap_or_default()
    }

    fn write(&self, text: &str) -> io::Result<()> {
        self.0.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(&self.0, text)
    }

    fn remove(&self) -> io::Result<()> {
        match std::fs::remove_file(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}
