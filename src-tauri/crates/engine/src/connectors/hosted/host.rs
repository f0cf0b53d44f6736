//! What one connector's process is given: the engine's write path, and a store of its own.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use perch_connector::http::Http;
use perch_connector::installed::{self, ClickTarget, Host, Level, Peer, Status};
use perch_connector::text::one_line;
use perch_connector::{Event, Failure, Incident, Item, Message, Redactor, Secret, locked};
use perch_model::{Connector, Job, Notice, page, tag};
use perch_store::{connectors, history, outbox, plugin_storage};
use serde_json::Value;

use super::activity::ActivityMonitor;
use super::reports::StatusReports;
use super::{Processes, event_keys};
use crate::intake::{Incoming, Intake, SYNC_NOTIFY_DELAY};

/// Messages that come one by one outside a sync wait this long to share a notification.
const NOTIFY_DELAY: TimeDelta = TimeDelta::seconds(1);

pub(super) struct ConnectorHost {
    pub activity: ActivityMonitor,
    pub redactor: Mutex<Redactor>,
    pub reports: Option<Arc<StatusReports>>,
    processes: Arc<Processes>,
    connector: Arc<Connector>,
    folder: PathBuf,
    /// The last emit held a duplicate, so the events that follow may be repeats too.
    saw_duplicate: AtomicBool,
    /// The last emit was one new message, which the next event is taken to be about.
    saw_one_new_message: AtomicBool,
    /// How many events this process has emitted.
    events: std::sync::atomic::AtomicU32,
}

impl ConnectorHost {
    pub fn new(
        processes: Arc<Processes>,
        connector: Arc<Connector>,
        reports: Option<Arc<StatusReports>>,
        redactor: Redactor,
    ) -> Result<Self, Failure> {
        let folder = processes.folder.plugin_data(&connector.uid);
        std::fs::create_dir_all(&folder).map_err(|error| {
            Failure::internal("The plugin's folder cannot be made. Check that the disk has room.")
                .detail(error)
        })?;
        Ok(Self {
            activity: ActivityMonitor::default(),
            redactor: Mutex::new(redactor),
            reports,
            processes,
            connector,
            folder,
            saw_duplicate: AtomicBool::new(false),
            saw_one_new_message: AtomicBool::new(false),
            events: Default::default(),
        })
    }

    /// Asks the database, so that a plugin that has stored no secret can run without a keyring.
    async fn has_secret(&self, key: &String) -> Result<bool, Failure> {
        let id = self.connector.id;
        Ok(self
            .processes
            .store
            .read(move |db| plugin_storage::secret_keys(db, id))
            .await?
            .contains(key))
    }

    fn redacted(&self, text: &str, limit: usize) -> String {
        one_line(&locked(&self.redactor).text(text), limit)
    }
}

/// The protocol gives a plugin's notification no kind, so its title is all there is to go by.
fn is_own_sync_error(title: &str) -> bool {
    title.to_lowercase().contains("sync error")
}

/// The prefix keeps a plugin from overwriting the secrets of its settings.
fn secret_key(key: &str) -> String {
    format!("own/{key}")
}

#[async_trait::async_trait]
impl Host for ConnectorHost {
    async fn emit(&self, messages: Vec<Message>) -> Result<(), Failure> {
        self.activity.emitted();
        let connector = self.connector.clone();
        let now = self.processes.clock.now();
        let sent = messages.len();
        let wait = if self.activity.is_syncing() { SYNC_NOTIFY_DELAY } else { NOTIFY_DELAY };
        let items: Vec<Incoming> = messages.into_iter().map(|one| Item::from(one).into()).collect();
        let storing = self.processes.store.write_rows(sent, move |db| {
            let mut intake = Intake::new(db, &connector, now)?;
            let new = intake.add_all(&items)?;
            intake.announce_within(wait)?;
            Ok(new)
        });
        let new = storing.await?;
        self.saw_duplicate.store((new as usize) < sent, Ordering::Relaxed);
        self.saw_one_new_message.store(new == 1 && sent == 1, Ordering::Relaxed);
        if let Some(reports) = &self.reports {
            reports.emitted(new).await;
        }
        Ok(())
    }

    async fn emit_event(&self, event: Event) -> Result<(), Failure> {
        self.activity.touch();
        let connector = self.connector.clone();
        let now = self.processes.clock.now();
        let saw_duplicate = self.saw_duplicate.load(Ordering::Relaxed);
        let number = self.events.fetch_add(1, Ordering::Relaxed);
        let is_about_last_message = self.saw_one_new_message.swap(false, Ordering::Relaxed);
        let storing = self.processes.store.write(move |db| {
            let is_new = event_keys::add(db, connector.id, &event, number)?;
            if is_new || !saw_duplicate {
                let mut intake = Intake::new(db, &connector, now)?;
                intake.add_event(&event, is_about_last_message)?;
                intake.announce_within(SYNC_NOTIFY_DELAY)
            } else {
                Ok(())
            }
        });
        Ok(storing.await?)
    }

    async fn report_incidents(&self, mut incidents: Vec<Incident>) -> Result<(), Failure> {
        self.activity.touch();
        for Incident { title, detail, url, .. } in &mut incidents {
            *title = self.redacted(title, 200);
            *detail = self.redacted(detail, 1000);
            url.take_if(|url| locked(&self.redactor).finds_secret_in(url));
        }
        let connector = self.connector.clone();
        let now = self.processes.clock.now();
        let storing = self.processes.store.write_rows(incidents.len(), move |db| {
            let mut intake = Intake::new(db, &connector, now)?;
            let new = intake.add_batch(Vec::new(), Some(&incidents))?;
            intake.announce_within(NOTIFY_DELAY)?;
            Ok(new)
        });
        let new = storing.await?;
        if let Some(reports) = &self.reports {
            reports.emitted(new).await;
        }
        Ok(())
    }

    async fn status(&self, status: Status) {
        // Plugins report "disconnected", or an aborted request, as they are stopped.
        let Some(reports) = self.reports.as_ref().filter(|_| !self.activity.is_stopping()) else {
            return;
        };
        let message =
            status.message.map(|text| self.redacted(&text, 600)).filter(|text| !text.is_empty());
        reports.report(Status { message, ..status }, &self.activity).await;
        self.activity.report(status.state);
    }

    async fn notify(
        &self,
        installed::Notice { title, body, opens }: installed::Notice,
    ) -> Result<(), Failure> {
        let title = self.redacted(&title, 120);
        let body = self.redacted(&body, 600);
        if let Some(reports) = self.reports.as_ref().filter(|_| is_own_sync_error(&title)) {
            return Ok(reports.own_alert(&body).await?);
        }
        let name = &self.connector.name;
        let page = match opens {
            ClickTarget::Settings => page::connector(name),
            ClickTarget::Inbox => page::inbox_of(name),
            ClickTarget::Link(url) => url.into(),
        };
        // The body starts with the connector's name, so that no plugin can pose as another.
        let job = Job::Notify(
            Notice::news(&title, format!("{name}: {body}"), page).with_private_title(name),
        );
        let tag = tag::plugin_notice(self.connector.id);
        let now = self.processes.clock.now();
        Ok(self.processes.store.write(move |db| outbox::put(db, &tag, &job, now)).await?)
    }

    async fn log(&self, level: Level, text: &str) {
        let id = self.connector.id;
        let now = self.processes.clock.now();
        let text = self.redacted(text, 2000);
        let severity = match level {
            Level::Debug => log::Level::Debug,
            Level::Info => log::Level::Info,
            Level::Warn => log::Level::Warn,
            Level::Error => log::Level::Error,
        };
        log::log!(severity, "{}: {text}", self.connector.name);
        let _ = self
            .processes
            .store
            .write(move |db| history::add_line(db, id, now, level, &text))
            .await;
    }

    async fn stored(&self, key: &str) -> Result<Option<Value>, Failure> {
        self.activity.touch();
        let id = self.connector.id;
        let key = key.to_owned();
        Ok(self.processes.store.read(move |db| plugin_storage::get(db, id, &key)).await?)
    }

    async fn store(&self, key: &str, value: Option<Value>) -> Result<(), Failure> {
        self.activity.touch();
        let id = self.connector.id;
        let key = key.to_owned();
        Ok(self
            .processes
            .store
            .write_quietly(move |db| plugin_storage::set(db, id, &key, value.as_ref()))
            .await?)
    }

    async fn stored_keys(&self) -> Result<Vec<String>, Failure> {
        let id = self.connector.id;
        Ok(self.processes.store.read(move |db| plugin_storage::keys(db, id)).await?)
    }

    async fn secret(&self, key: &str) -> Result<Option<Secret>, Failure> {
        let key = secret_key(key);
        if !self.has_secret(&key).await? {
            return Ok(None);
        }
        let secret = self.processes.vault.get(&self.connector.uid, &key).await?;
        secret.iter().for_each(|secret| locked(&self.redactor).add_secret(secret));
        Ok(secret)
    }

    async fn set_secret(&self, key: &str, secret: Option<Secret>) -> Result<(), Failure> {
        let Connector { id, uid, .. } = &*self.connector;
        let key = secret_key(key);
        let Some(secret) = secret else {
            if self.has_secret(&key).await? {
                self.processes.vault.delete(uid, &key).await?;
            }
            return Ok(());
        };
        locked(&self.redactor).add_secret(&secret);
        let id = *id;
        let name = key.clone();
        self.processes
            .store
            .write_quietly(move |db| plugin_storage::add_secret_key(db, id, &name))
            .await?;
        Ok(self.processes.vault.set(uid, &key, secret).await?)
    }

    async fn connectors(&self) -> Result<Vec<Peer>, Failure> {
        let peer = |connector| {
            let status = self.processes.statuses.of(connector, 0);
            let state = format!("{:?}", status.state).to_lowercase();
            Peer { name: status.name, plugin: status.plugin, enabled: !status.paused, state }
        };
        Ok(self.processes.store.read(connectors::all).await?.into_iter().map(peer).collect())
    }

    fn http(&self) -> &Http {
        self.reports.as_ref().map_or(self.processes.client.unconfigured(), |reports| &reports.http)
    }

    fn data_folder(&self) -> &Path {
        &self.folder
    }
}
