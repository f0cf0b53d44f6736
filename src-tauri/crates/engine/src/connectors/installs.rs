//! Installing and removing plugins.

use std::path::PathBuf;
use std::sync::Arc;

use perch_connector::Plugin;
use perch_connector::installed::{Installer, Package};
use perch_model::views::Inspected;
use perch_model::{ApiError, Connector};
use perch_store::{Store, connectors};

use super::{ConnectorEditor, Loops, Plugins, Slots};
use crate::folder::Folder;

pub(crate) struct Installs {
    pub store: Store,
    pub folder: Folder,
    pub installer: Option<Arc<dyn Installer>>,
    pub plugins: Arc<Plugins>,
    pub slots: Arc<Slots>,
    pub loops: Arc<Loops>,
    pub editor: Arc<ConnectorEditor>,
}

impl Installs {
    pub async fn inspect(&self, path: &str) -> Result<Inspected, ApiError> {
        let package = self.installer()?.inspect(&typed_path(path)).await?;
        Ok(Inspected { replaces: self.installed(&package.id)?, package })
    }

    /// Installs or updates a package, given the permissions that the user agreed to.
    pub async fn install(&self, path: &str, permissions: &[String]) -> Result<Package, ApiError> {
        let installer = self.installer()?;
        let path = typed_path(path);
        // Refuse a built-in plugin's id before any of the package's code runs, and again after.
        self.installed(&installer.inspect(&path).await?.id)?;
        let staged = installer.stage(&path, &self.folder.plugins_dir(), permissions).await?;
        let package = staged.package().clone();
        self.installed(&package.id)?;

        let _editing = self.editor.lock().await;
        let users = self.connectors_of(&package.id).await?;
        let slots: Vec<_> = users.iter().map(|connector| self.slots.get(connector.id)).collect();
        futures_util::future::join_all(slots.iter().map(|slot| slot.cancel_task())).await;
        let committed = staged.commit().map(|plugin| self.replace(&package.id, Some(plugin)));
        for connector in users {
            self.loops.restart(connector.id).await?;
        }
        committed?;
        Ok(package)
    }

    /// Removes an installed plugin, with its connectors and all that they stored.
    pub async fn remove(&self, id: &str) -> Result<(), ApiError> {
        if self.installed(id)?.is_none() {
            let why = format!("No plugin \"{id}\" is installed. Check the spelling.");
            return Err(ApiError::not_found(why));
        }
        for connector in self.connectors_of(id).await? {
            self.editor.remove(&[connector.name]).await?;
            self.editor.purge(connector.id).await?;
        }
        self.installer()?.remove(id, &self.folder.plugins_dir()).await?;
        self.replace(id, None);
        Ok(())
    }

    fn replace(&self, id: &str, plugin: Option<Arc<dyn Plugin>>) {
        self.plugins.replace(id, plugin);
        self.store.signal_change();
    }

    fn installer(&self) -> Result<&dyn Installer, ApiError> {
        self.installer
            .as_deref()
            .ok_or_else(|| ApiError::failed("This build of Perch cannot install plugins."))
    }

    /// The package installed under this id. A built-in plugin's id is an error.
    fn installed(&self, id: &str) -> Result<Option<Package>, ApiError> {
        let Ok(plugin) = self.plugins.get(id) else { return Ok(None) };
        let built_in = || {
            ApiError::invalid(format!(
                "\"{id}\" is a built-in plugin, which cannot be replaced or removed."
            ))
        };
        plugin.manifest().package.clone().map(Some).ok_or_else(built_in)
    }

    async fn connectors_of(&self, plugin: &str) -> Result<Vec<Connector>, ApiError> {
        let mut all = self.store.read(connectors::all).await?;
        all.retain(|connector| connector.plugin == plugin);
        Ok(all)
    }
}

/// A path as it is pasted or dropped: in quotes, as a `file:` address, or from `~`.
fn typed_path(typed: &str) -> PathBuf {
    let text = typed.trim().trim_matches(['"', '\'']);
    let address = url::Url::parse(text).ok().filter(|url| url.scheme() == "file");
    let at_home = || Some(dirs::home_dir()?.join(text.strip_prefix("~/")?));
    address.and_then(|url| url.to_file_path().ok()).or_else(at_home).unwrap_or_else(|| text.into())
}
