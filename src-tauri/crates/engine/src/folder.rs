//! The data folder: private to the user, and held by one engine at a time.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use perch_model::ApiError;

#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

/// The right to open a folder's database. The OS releases it when the process ends, even by a kill.
#[derive(Debug)]
pub struct Lease {
    pub(crate) folder: Folder,
    lock: File,
}

/// Closing the file is not enough while a program is being started, which briefly holds a copy of it.
impl Drop for Lease {
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

impl Folder {
    /// `PERCH_HOME`, or `perch` in the OS data folder.
    pub fn locate() -> Result<Self, ApiError> {
        let chosen = std::env::var_os("PERCH_HOME").filter(|path| !path.is_empty());
        let path =
            chosen.map(PathBuf::from).or_else(|| Some(dirs::data_local_dir()?.join("perch")));
        Self::at(&path.ok_or_else(|| {
            ApiError::failed("This account has no home folder. Set PERCH_HOME to a folder.")
        })?)
    }

    /// Creates the folder if need be.
    pub fn at(path: &Path) -> Result<Self, ApiError> {
        let made = make_private(path).and_then(|()| std::path::absolute(path));
        made.map(Self).map_err(|error| unusable(path, &error))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    /// Where installed plugins are.
    pub(crate) fn plugins_dir(&self) -> PathBuf {
        self.0.join("plugins")
    }

    /// The files of one connector of an installed plugin.
    pub(crate) fn plugin_data(&self, uid: &str) -> PathBuf {
        self.0.join("plugin-data").join(uid)
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("perch.db")
    }

    /// `None` while another engine holds the folder.
    pub fn lease(&self) -> Result<Option<Lease>, ApiError> {
        let lock = try_lock(&self.0.join("perch.lock")).map_err(|e| unusable(&self.0, &e))?;
        Ok(lock.map(|lock| Lease { folder: self.clone(), lock }))
    }

    /// `perchctl` holds this lock while a watched command runs, so the engine can tell when it has
    /// gone.
    /// `None` while it is held elsewhere.
    pub fn liveness_lock(&self, token: &str) -> Result<Option<File>, ApiError> {
        try_lock(&self.liveness_lock_path(token)).map_err(|error| unusable(&self.0, &error))
    }

    pub(crate) fn liveness_lock_path(&self, token: &str) -> PathBuf {
        let token: String = token.chars().filter(char::is_ascii_alphanumeric).collect();
        self.0.join(format!("command-{token}.lock"))
    }
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).write(true).truncate(false).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn make_private(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(path)?.permissions().mode();
        if mode & 0o077 != 0 {
            fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700))?;
        }
    }
    Ok(())
}

fn unusable(path: &Path, error: &io::Error) -> ApiError {
    ApiError::failed(format!(
        "The data folder {} cannot be used: {error}. Make it a folder that you can write to, or set \
         PERCH_HOME to one.",
        path.display()
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_copy_of_the_lock_file_does_not_prolong_a_lease() {
        let root = tempfile::tempdir().unwrap();
        let folder = super::Folder::at(root.path()).unwrap();
        let lease = folder.lease().unwrap().unwrap();
        let _inherited = lease.lock.try_clone().unwrap();
        drop(lease);
        assert!(folder.lease().unwrap().is_some());
    }
}
