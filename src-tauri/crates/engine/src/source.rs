//! A connector's plugin, opened with its settings and ready to be called.

use std::time::Duration;

use perch_connector::{Context, Failure, Source};

use crate::Engine;
use crate::secrets::Scrubber;
use crate::store::connectors::Connector;

pub(crate) struct Open {
    pub source: Box<dyn Source>,
    pub cx: Context,
    pub timeout: Duration,
    pub scrubber: Scrubber,
}

impl Engine {
    pub(crate) async fn open_source(&self, connector: &Connector) -> Result<Open, Failure> {
        let plugin = self.plugin(&connector.plugin)?;
        let (manifest, settings) = (plugin.manifest(), &connector.settings);
        let whole = settings.whole(manifest, &self.vault, &connector.uid).await?;
        let cx = Context {
            added: connector.added,
            since: connector.added - settings.backfill(manifest),
            secret_keys: settings.secrets.keys().cloned().collect(),
            ..Context::new(self.network().await?)
        };
        Ok(Open {
            source: whole.open(&*plugin)?,
            cx,
            timeout: settings.timeout(manifest),
            scrubber: whole.scrubber,
        })
    }

    pub(crate) async fn network(&self) -> Result<perch_connector::http::Http, Failure> {
        Ok(self.http.clone())
    }
}
