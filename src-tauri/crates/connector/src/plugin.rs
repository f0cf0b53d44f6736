//! Plugins as the engine sees them, with settings and cursors as JSON.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use crate::chart::Chart;
use crate::installed::Program;
use crate::oauth::Provider;
use crate::runs::Runs;
use crate::{
    Batch, Context, EventSample, Failure, Lead, Manifest, Mirror, Offer, Offers, Proposal, Time,
    Values,
};

/// A kind of source.
pub trait Plugin: Send + Sync {
    fn manifest(&self) -> &Manifest;

    /// Checks the settings, secrets and defaults included, and makes no request.
    fn open(&self, settings: &Values) -> Result<Box<dyn Source>, Failure>;

    /// Settings for a pasted URL, if this plugin can follow it.
    fn recognise(&self, url: &Url) -> Option<Proposal>;

    /// See [`crate::Connector::offers`].
    fn offers<'a>(&'a self, _: &'a Context, lead: &'a Lead) -> Offers<'a> {
        let proposal = lead.url().and_then(|url| self.recognise(url));
        let offer = proposal.map(|proposal| Offer::recognised(&self.manifest().name, proposal));
        Box::pin(std::future::ready(offer.into_iter().collect()))
    }

    fn charts(&self, _cursor: Value, _now: Time) -> Vec<Chart> {
        Vec::new()
    }

    /// See [`crate::Connector::events`].
    fn events(&self) -> Vec<EventSample> {
        Vec::new()
    }

    /// Set for an installed plugin, which the engine launches and never opens.
    fn program(&self) -> Option<&dyn Program> {
        None
    }
}

/// A plugin with its settings.
#[async_trait::async_trait]
pub trait Source: Send {
    async fn poll(&mut self, cx: &Context, cursor: Option<Value>) -> Result<Batch<Value>, Failure>;

    /// The same, with the cursor as JSON text, which is how it is stored.
    async fn poll_stored(
        &mut self,
        cx: &Context,
        cursor: Option<&str>,
    ) -> Result<Batch<String>, Failure> {
        let batch = self.poll(cx, crate::cursor::read(cursor)?).await?;
        crate::cursor::write(batch)
    }

    /// See [`crate::Connector::outage`].
    fn outage(&mut self, _: &Context, _cursor: Option<Value>, _: &Failure) -> Option<Batch<Value>> {
        None
    }

    /// See [`crate::Connector::sample`].
    async fn sample(&mut self, _: &Context) -> Result<Value, Failure> {
        Ok(Value::Null)
    }

    /// See [`crate::Connector::location`].
    fn location(&self, _cursor: Value) -> Option<Url> {
        None
    }

    /// Resolves when the service pushes a change.
    async fn changed(&mut self);

    fn runs(&self) -> Option<Arc<dyn Runs>>;

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        None
    }

    /// Where the user signs in, if these settings are for a sign-in.
    fn provider(&self) -> Option<Provider> {
        None
    }
}
