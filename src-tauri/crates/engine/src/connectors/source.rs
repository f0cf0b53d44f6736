//! Opens a connector's plugin with its settings and secrets, ready to be called.

use std::sync::Arc;
use std::time::Duration;

use perch_connector::{Context, Failure, Redactor, Source};
use perch_model::Connector;

use super::{Plugins, settings};
use crate::net::{HttpClient, SignIns, TokenOwner};
use crate::secrets::Vault;

pub(crate) struct Sources {
    pub plugins: Arc<Plugins>,
    pub vault: Arc<Vault>,
    pub client: Arc<HttpClient>,
    pub sign_ins: Arc<SignIns>,
}

pub(crate) struct OpenSource {
    pub source: Box<dyn Source>,
    pub cx: Context,
    pub timeout: Duration,
    pub redactor: Redactor,
}

impl Sources {
    /// A source to ask about its settings, with placeholders for secrets. Never for a request.
    pub fn inspect(&self, connector: &Connector) -> Option<Box<dyn Source>> {
        let plugin = self.plugins.get(&connector.plugin).ok()?;
        let resolved = settings::with_placeholders(&connector.settings, plugin.manifest()).ok()?;
        plugin.program().is_none().then(|| resolved.open(&*plugin).ok())?
    }

    pub async fn open(&self, connector: &Connector) -> Result<OpenSource, Failure> {
        let Connector { uid, settings, added, .. } = connector;
        let plugin = self.plugins.get(&connector.plugin)?;
        let manifest = plugin.manifest();
        let resolved = settings::resolve(settings, manifest, &self.vault, uid).await?;
        let source = resolved.open(&*plugin)?;
        let http = self.client.get().await?.traced();
        let http = self.sign_ins.authorize(http, &*source, TokenOwner::Connector(uid.clone()));
        let cx = Context {
            name: Some(connector.name.clone()),
            added: *added,
            since: *added - settings.backfill(manifest),
            secret_keys: settings.secrets.keys().cloned().collect(),
            ..Context::new(http)
        };
        Ok(OpenSource {
            source,
            cx,
            timeout: settings.timeout(manifest),
            redactor: resolved.redactor,
        })
    }
}
