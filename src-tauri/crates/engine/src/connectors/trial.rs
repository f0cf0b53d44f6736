//! Trying settings before they are saved: Test, a sample reply, and signing in.

use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::http::Http;
use perch_connector::text::one_line;
use perch_connector::{Context, Failure, Manifest, Message, Next, Plugin, Remark, Source, Warning};
use perch_model::views::{Preview, PreviewItem, SignInPrompt};
use perch_model::{ApiError, Settings};
use perch_store::{Store, connectors, inbox};
use serde_json::Value;

use super::settings::{self, ResolvedSettings};
use super::{Plugins, SettingsEdit, Slots, find_connector, hosted};
use crate::clock::WallClock;
use crate::folder::Folder;
use crate::net::{HttpClient, SignIns, TokenOwner, deadline, missing_client_id};
use crate::secrets::Vault;

/// A test looks back this far, so that a quiet source still has something to show.
const LOOK_BACK: TimeDelta = TimeDelta::days(30);
const PAGES: usize = 8;
const SHOWN: usize = 5;

#[derive(Default)]
struct Sample {
    messages: Vec<Message>,
    /// Upcoming events. If there are any, they are shown instead of the messages.
    coming: Vec<Message>,
    title: Option<String>,
    warning: Option<Warning>,
    remark: Option<Remark>,
    unchecked: bool,
}

pub(crate) struct Trials {
    pub store: Store,
    pub clock: WallClock,
    pub folder: Folder,
    pub vault: Arc<Vault>,
    pub client: Arc<HttpClient>,
    pub sign_ins: Arc<SignIns>,
    pub plugins: Arc<Plugins>,
    pub slots: Arc<Slots>,
}

/// The settings in a form that has not been saved.
pub(crate) struct TrialRequest {
    pub plugin: String,
    /// If set, `edit` applies to this connector's saved settings.
    pub name: Option<String>,
    pub edit: SettingsEdit,
}

/// Those settings with their defaults and secrets.
struct Trial {
    plugin: Arc<dyn Plugin>,
    settings: Settings,
    resolved: ResolvedSettings,
    owner: TokenOwner,
}

impl Trials {
    /// Polls with these settings, and stores nothing.
    pub async fn test(&self, request: TrialRequest) -> Result<Preview, ApiError> {
        let is_new = request.name.is_none();
        let Trial { plugin, settings, resolved, owner } = self.prepare(request).await?;
        let manifest = plugin.manifest();
        let Sample { mut messages, coming, title, warning, remark, unchecked } = match plugin
            .program()
        {
            Some(program) => {
                let messages =
                    hosted::dry_run(&self.folder, &self.client, program, &resolved.values).await;
                Sample {
                    messages: messages.map_err(|failure| resolved.redactor.failure(failure))?,
                    ..Sample::default()
                }
            }
            None => {
                let sample =
                    self.sample(resolved.open(&*plugin)?, &settings, manifest, owner).await;
                sample.map_err(|failure| resolved.redactor.failure(failure))?
            }
        };
        messages.sort_by_key(|message| message.timestamp);
        if !coming.is_empty() {
            messages = coming;
            messages.sort_by_key(|message| std::cmp::Reverse(message.timestamp));
        }
        let suggested_name = match title {
            Some(title) => Some(self.free_name(&title).await?),
            None => None,
        };
        let found = messages.len() as u32;
        let shown: Vec<_> = messages.into_iter().rev().take(SHOWN).collect();
        let twin = if is_new { self.twin(&shown).await? } else { None };
        let items = shown.into_iter().map(preview_item).collect();
        Ok(Preview { items, found, suggested_name, twin, unchecked, remark, warning })
    }

    /// Another connector that follows the same source. It goes by the items, because a site's page
    /// and its feed are two addresses for one source.
    async fn twin(&self, messages: &[Message]) -> Result<Option<String>, ApiError> {
        let links: Vec<_> =
            messages.iter().filter_map(|one| one.timestamp.zip(one.url.clone())).collect();
        Ok(self.store.read(move |db| inbox::connector_with_most(db, &links)).await?)
    }

    /// A raw reply to these settings, cut short.
    pub async fn fetch_sample(&self, request: TrialRequest) -> Result<Value, ApiError> {
        let Trial { plugin, settings, resolved, owner } = self.prepare(request).await?;
        let mut source = resolved.open(&*plugin)?;
        let cx = self.trial_context(self.client.get().await?, &*source, &settings, owner);
        let timeout = settings.timeout(plugin.manifest());
        let fetching = deadline::run(&cx, timeout, |cx| async move { source.sample(&cx).await });
        let mut sample = fetching.await.map_err(|failure| resolved.redactor.failure(failure))?;
        resolved.redactor.value(&mut sample);
        shorten(&mut sample);
        Ok(sample)
    }

    pub async fn begin_sign_in(
        &self,
        request: TrialRequest,
        with_code: bool,
    ) -> Result<SignInPrompt, ApiError> {
        let plugin = self.plugins.get(&request.plugin)?;
        // With no client id, the form asks for the secret that a sign-in would replace.
        let is_replaced =
            |key: &String| plugin.manifest().fields.iter().any(|field| field.replaces_secret(key));
        let trial = self.prepare(request).await.map_err(|error| {
            if error.field.as_ref().is_some_and(is_replaced) { missing_client_id() } else { error }
        })?;
        let provider = trial.resolved.open(&*plugin)?.provider().ok_or_else(missing_client_id)?;
        self.sign_ins.begin(provider, with_code, trial.resolved.redactor).await
    }

    async fn prepare(&self, request: TrialRequest) -> Result<Trial, ApiError> {
        let plugin = self.plugins.get(&request.plugin)?;
        let (mut settings, uid) = match &request.name {
            Some(name) => {
                let saved = find_connector(&self.store, name).await?;
                if let Some(limit) = self.slots.get(saved.id).rate_limit(self.clock.now()) {
                    return Err(limit.into());
                }
                (saved.settings, saved.uid)
            }
            None => (Settings::default(), String::new()),
        };
        settings::edit(&mut settings, plugin.manifest(), request.edit)?;
        let resolved = settings::resolve(&settings, plugin.manifest(), &self.vault, &uid).await?;
        let owner =
            settings.sign_in.clone().map_or(TokenOwner::Connector(uid), TokenOwner::Unsaved);
        Ok(Trial { plugin, settings, resolved, owner })
    }

    fn trial_context(
        &self,
        http: Http,
        source: &dyn Source,
        settings: &Settings,
        owner: TokenOwner,
    ) -> Context {
        Context {
            since: self.clock.now() - LOOK_BACK,
            forced: true,
            is_trial: true,
            secret_keys: settings.secrets.keys().cloned().collect(),
            ..Context::new(self.sign_ins.authorize(http, source, owner))
        }
    }

    async fn sample(
        &self,
        mut source: Box<dyn Source>,
        settings: &Settings,
        manifest: &Manifest,
        owner: TokenOwner,
    ) -> Result<Sample, Failure> {
        let cx = self.trial_context(self.client.get().await?, &*source, settings, owner);
        let mut sample = Sample::default();
        let mut cursor = None;
        for _ in 0..PAGES {
            let source = &mut source;
            let poll = deadline::run(&cx, settings.timeout(manifest), |cx| async move {
                source.poll(&cx, cursor).await
            });
            let batch = poll.await?;
            sample.messages.extend(batch.items.into_iter().map(|item| item.message));
            sample.coming.extend(batch.agenda.into_iter().flatten().map(|one| one.message));
            sample.title = sample.title.or(batch.title);
            sample.warning = batch.warning.or(sample.warning);
            sample.remark = batch.remark;
            sample.unchecked = batch.unchecked;
            cursor = Some(batch.cursor);
            if batch.next != Next::More {
                break;
            }
        }
        Ok(sample)
    }

    /// `wanted`, with a number after it if that name is taken.
    pub(super) async fn free_name(&self, wanted: &str) -> Result<String, ApiError> {
        let wanted = one_line(wanted, 60);
        let all = self.store.read(connectors::all).await?;
        let mut names =
            std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted} {number}")));
        Ok(names
            .find(|name| all.iter().all(|connector| connector.name != *name))
            .unwrap_or_default())
    }
}

fn preview_item(message: Message) -> PreviewItem {
    let title = one_line(message.title.as_ref().unwrap_or(&message.content), 200);
    PreviewItem {
        title,
        sender: message.sender.map(|sender| sender.name),
        timestamp: message.timestamp,
    }
}

/// Enough of each list, object and text to show its shape.
fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => *text = one_line(text, 120),
        Value::Array(items) => {
            items.truncate(3);
            items.iter_mut().for_each(shorten);
        }
        Value::Object(fields) => {
            *fields = std::mem::take(fields).into_iter().take(200).collect();
            fields.values_mut().for_each(shorten);
        }
        _ => {}
    }
}
