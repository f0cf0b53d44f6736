//! The typed trait that a built-in plugin implements, and its bridge to [`Plugin`].

use std::future::pending;
use std::marker::PhantomData;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::chart::Chart;
use crate::cursor;
use crate::oauth::{self, Provider};
use crate::oauth_apps::BUILT_IN;
use crate::runs::{RunSupport, Runs};
use crate::{
    About, Batch, Context, EventSample, Failure, Lead, Manifest, Mirror, Offer, Offers, Plugin,
    Preset, Proposal, Source, Time, Values, form,
};

pub trait Connector: Sized + Send + 'static {
    /// The form is generated from this type: see [`form`].
    type Settings: DeserializeOwned + JsonSchema;
    /// Saved with each batch, and kept when the settings change. A later version of the plugin
    /// must still read it, so give new fields a default.
    type Cursor: Serialize + DeserializeOwned + Send;

    const ABOUT: About;
    /// False for a plugin that only serves watches. Its form then hides `interval` and `backfill`.
    const POLLS: bool = true;

    /// Checks the settings, and makes no request.
    fn new(settings: Self::Settings) -> Result<Self, Failure>;

    /// One bounded step. It may be dropped at any `await`, so all progress belongs in the cursor.
    fn poll(
        &mut self,
        cx: &Context,
        cursor: Option<Self::Cursor>,
    ) -> impl Future<Output = Result<Batch<Self::Cursor>, Failure>> + Send;

    /// For a plugin that reports a failing service as a message, such as `uptime`. Returns the
    /// batch to commit instead of the failure. Not called while Perch is offline or waiting, as for
    /// a rate limit.
    fn outage(
        &mut self,
        _: &Context,
        _: Option<Self::Cursor>,
        _: &Failure,
    ) -> Option<Batch<Self::Cursor>> {
        None
    }

    /// What the connector's page draws from the saved cursor.
    fn charts(_: Self::Cursor, _now: Time) -> Vec<Chart> {
        Vec::new()
    }

    /// Where the saved cursor found the source, if that is not the address in the settings.
    fn location(&self, _: Self::Cursor) -> Option<Url> {
        None
    }

    /// A raw reply, in which the user clicks values to fill in the form's [`form::Input::Path`]
    /// fields. For a field with [`form::Field::pick`], an object of its values and their labels.
    fn sample(&mut self, _: &Context) -> impl Future<Output = Result<Value, Failure>> + Send {
        async { Ok(Value::Null) }
    }

    /// Resolves when the service pushes a change. The engine then polls without waiting for the
    /// interval.
    fn changed(&mut self) -> impl Future<Output = ()> + Send {
        pending()
    }

    /// Settings for a pasted URL, if this plugin can follow it.
    fn recognise(_url: &Url) -> Option<Proposal> {
        None
    }

    /// What it can do with something pasted. It may make a few requests to that host, or to those
    /// that it points to, and sends no secret. By default, what [`Self::recognise`] gives.
    fn offers(_: &Context, lead: &Lead) -> impl Future<Output = Vec<Offer>> + Send {
        let proposal = lead.url().and_then(Self::recognise);
        let offer = proposal.map(|proposal| Offer::recognised(Self::ABOUT.name, proposal));
        std::future::ready(offer.into_iter().collect())
    }

    fn presets() -> Vec<Preset> {
        Vec::new()
    }

    /// Every kind of event that it raises.
    fn events() -> Vec<EventSample> {
        Vec::new()
    }

    /// Set, together with [`Self::runs`], by a plugin whose runs can be watched.
    fn run_support() -> Option<RunSupport> {
        None
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        None
    }

    /// Set by a plugin that marks items as [`crate::Item::mirrored`].
    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        None
    }

    /// Where the user signs in, if these settings are for a sign-in: see [`crate::oauth`].
    fn provider(&self) -> Option<Provider> {
        None
    }
}

/// The plugin for a [`Connector`].
pub fn builtin<C: Connector>() -> Arc<dyn Plugin> {
    let about = C::ABOUT;
    let mut fields = form::fields_of::<C::Settings>();
    fields.extend(form::schedule_fields(about.interval));
    for field in fields.iter_mut().filter(|field| ["interval", "backfill"].contains(&&*field.key)) {
        field.hidden = (!C::POLLS).then_some(true);
    }
    let presets = presets_with_sign_in(C::presets(), about.name, &fields);
    let manifest = Manifest {
        id: about.id.to_owned(),
        name: about.name.to_owned(),
        description: about.description.to_owned(),
        icon: about.icon.to_owned(),
        fields,
        presets,
        runs: C::run_support(),
        package: None,
    };
    Arc::new(Builtin::<C> { manifest, connector: PhantomData })
}

/// With the client ids that are built in. If the default server has one, it gets a preset too.
fn presets_with_sign_in(
    mut presets: Vec<Preset>,
    name: &str,
    fields: &[form::Field],
) -> Vec<Preset> {
    for preset in &mut presets {
        BUILT_IN.add_client_id(&mut preset.settings);
    }
    let server = fields.iter().filter(|field| field.key == "base_url");
    let mut settings =
        server.filter_map(|one| Some((one.key.clone(), one.default.clone()?))).collect();
    if BUILT_IN.add_client_id(&mut settings) {
        presets.push(Preset { id: "sign-in".into(), name: format!("{name} account"), settings });
    }
    presets
}

struct Builtin<C> {
    manifest: Manifest,
    connector: PhantomData<fn() -> C>,
}

impl<C: Connector> Plugin for Builtin<C> {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    fn open(&self, settings: &Values) -> Result<Box<dyn Source>, Failure> {
        let settings = &BUILT_IN.with_secret(settings);
        let settings = serde_path_to_error::deserialize(settings).map_err(|error| {
            let path = error.path().to_string();
            let key = path.split(['.', '[']).next().unwrap_or_default();
            Failure::settings(key, format!("This setting is not valid: {}.", error.inner()))
        })?;
        Ok(Box::new(Typed(C::new(settings)?)))
    }

    fn recognise(&self, url: &Url) -> Option<Proposal> {
        C::recognise(url)
    }

    fn offers<'a>(&'a self, cx: &'a Context, lead: &'a Lead) -> Offers<'a> {
        let can_sign_in = self.manifest.fields.iter().any(|field| field.key == oauth::CLIENT_ID);
        let with_sign_in = move |mut offer: Offer| {
            if can_sign_in && BUILT_IN.add_client_id(&mut offer.proposal.settings) {
                // They speak of passwords and of registering an app.
                offer.note = None;
                offer.link = None;
            }
            offer
        };
        Box::pin(async move { C::offers(cx, lead).await.into_iter().map(with_sign_in).collect() })
    }

    fn events(&self) -> Vec<EventSample> {
        C::events()
    }

    fn charts(&self, cursor: Value, now: Time) -> Vec<Chart> {
        serde_json::from_value(cursor).map(|cursor| C::charts(cursor, now)).unwrap_or_default()
    }
}

struct Typed<C>(C);

#[async_trait::async_trait]
impl<C: Connector> Source for Typed<C> {
    async fn poll(&mut self, cx: &Context, cursor: Option<Value>) -> Result<Batch<Value>, Failure> {
        let cursor = cursor.map(serde_json::from_value).transpose().map_err(cursor::unusable)?;
        self.0
            .poll(cx, cursor)
            .await?
            .try_map_cursor(serde_json::to_value)
            .map_err(cursor::unusable)
    }

    /// Skips the `Value` in between, which is much of the cost of a poll that finds nothing new.
    async fn poll_stored(
        &mut self,
        cx: &Context,
        stored: Option<&str>,
    ) -> Result<Batch<String>, Failure> {
        cursor::write(self.0.poll(cx, cursor::read(stored)?).await?)
    }

    fn outage(
        &mut self,
        cx: &Context,
        cursor: Option<Value>,
        why: &Failure,
    ) -> Option<Batch<Value>> {
        let cursor = cursor.map(serde_json::from_value).transpose().ok()?;
        self.0.outage(cx, cursor, why)?.try_map_cursor(serde_json::to_value).ok()
    }

    async fn sample(&mut self, cx: &Context) -> Result<Value, Failure> {
        self.0.sample(cx).await
    }

    fn location(&self, cursor: Value) -> Option<Url> {
        self.0.location(serde_json::from_value(cursor).ok()?)
    }

    async fn changed(&mut self) {
        self.0.changed().await;
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        self.0.runs()
    }

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        self.0.mirror()
    }

    fn provider(&self) -> Option<Provider> {
        self.0.provider()
    }
}
