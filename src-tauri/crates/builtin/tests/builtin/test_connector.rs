//! Does for one connector what the engine does: keeps its cursor, and drops repeats.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use chrono::{TimeDelta, Utc};
use perch_connector::http::Http;
use perch_connector::runs::{Outcome, Reading, Runs, Start};
use perch_connector::{
    Context, Failure, Incident, Item, Mirror, Next, Plugin, Reminder, ServiceAction, Source, Time,
    Warning, form,
};
use perch_ports::Clock;
use serde_json::Value;

#[derive(Default)]
struct MovableClock(Mutex<TimeDelta>);

impl Clock for MovableClock {
    fn now(&self) -> Time {
        Utc::now() + *self.0.lock().unwrap()
    }
}

pub struct TestConnector {
    plugin: &'static str,
    pub settings: Value,
    source: Box<dyn Source>,
    clock: Arc<MovableClock>,
    delivered: HashSet<String>,
    /// Stored, and not yet handed to the test, because their sync went on to fail.
    pub stored: Vec<Item>,
    /// Items that joined one which the test has been handed already.
    pub joined: Vec<Item>,
    /// The reminders that were not yet due at the last step.
    pub agenda: Vec<Reminder>,
    /// What the last step that could tell reported as wrong.
    pub incidents: Vec<Incident>,
    pub cx: Context,
    pub cursor: Option<Value>,
    pub next: Next,
    pub warning: Option<Warning>,
    pub title: Option<String>,
}

pub fn plugin(id: &str) -> Arc<dyn Plugin> {
    perch_builtin::plugins().into_iter().find(|plugin| plugin.manifest().id == id).unwrap()
}

pub fn open(id: &str, settings: &Value) -> Result<Box<dyn Source>, Failure> {
    let plugin = plugin(id);
    plugin.open(&form::complete(&plugin.manifest().fields, settings.as_object().unwrap())?)
}

/// The setting that is blamed for these settings.
pub fn blamed(id: &str, settings: &Value) -> String {
    open(id, settings).err().expect("the settings are refused").field.unwrap()
}

/// Checks the fields of an item's event that `expected` names.
#[track_caller]
pub fn assert_event(item: &Item, kind: &str, expected: Value) {
    assert_eq!(item.events[0].kind, kind);
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&item.events[0].payload[key], value, "{key}");
    }
}

pub fn event_kinds(item: &Item) -> Vec<&str> {
    item.events.iter().map(|event| &*event.kind).collect()
}

pub fn sender(item: &Item) -> &str {
    item.message.sender.as_ref().map_or("", |sender| &sender.name)
}

pub fn titles(items: &[Item]) -> Vec<&str> {
    items.iter().map(|item| item.message.title.as_deref().unwrap_or_default()).collect()
}

impl TestConnector {
    pub fn new(plugin: &'static str, settings: Value) -> Self {
        let clock = Arc::new(MovableClock::default());
        Self {
            source: open(plugin, &settings).unwrap(),
            cx: Context::new(Http::new(clock.clone())),
            plugin,
            settings,
            clock,
            delivered: HashSet::new(),
            stored: Vec::new(),
            joined: Vec::new(),
            agenda: Vec::new(),
            incidents: Vec::new(),
            cursor: None,
            next: Next::Interval,
            warning: None,
            title: None,
        }
    }

    /// A connector that has finished its first sync.
    pub async fn synced(plugin: &'static str, settings: Value) -> Self {
        let mut connector = Self::new(plugin, settings);
        connector.sync().await;
        connector
    }

    pub fn restart(&mut self) {
        self.source = open(self.plugin, &self.settings).unwrap();
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.settings[key] = value.into();
        self.restart();
    }

    pub fn pass(&self, time: TimeDelta) {
        *self.clock.0.lock().unwrap() += time;
    }

    pub async fn step(&mut self) -> Result<(), Failure> {
        let batch = self.source.poll(&self.cx, self.cursor.clone()).await?;
        let stands_still = batch.next == Next::More && self.cursor.as_ref() == Some(&batch.cursor);
        assert!(!stands_still, "the engine takes this for pages that never end");
        self.commit(batch);
        Ok(())
    }

    /// Passes a failure to a plugin that reports failures as messages.
    pub fn outage(&mut self, failure: &Failure) {
        let batch = self.source.outage(&self.cx, self.cursor.clone(), failure);
        self.commit(batch.unwrap());
    }

    fn commit(&mut self, mut batch: perch_connector::Batch<Value>) {
        if let Some(agenda) = batch.agenda {
            self.agenda = agenda;
        }
        if let Some(incidents) = batch.incidents {
            self.incidents = incidents;
        }
        let due = self.agenda.extract_if(.., |reminder| reminder.due <= self.cx.now());
        batch.items.extend(due.map(Reminder::into_item));
        self.delivered.extend(batch.known);
        for item in batch.items {
            if self.delivered.insert(item.message.source.clone()) {
                self.store(item);
            }
        }
        self.cursor = Some(serde_json::from_str(&batch.cursor.to_string()).unwrap());
        self.next = batch.next;
        self.warning = batch.warning;
        self.title = batch.title;
    }

    fn store(&mut self, item: Item) {
        let Some(source) = item.joins.as_ref().filter(|source| self.delivered.contains(*source))
        else {
            return self.stored.push(item);
        };
        match self.stored.iter_mut().find(|earlier| earlier.message.source == *source) {
            Some(earlier) => {
                earlier.mirrored |= item.mirrored;
                earlier.events.extend(item.events);
            }
            None => self.joined.push(item),
        }
    }

    pub async fn try_sync(&mut self) -> Result<Vec<Item>, Failure> {
        for _ in 0..100 {
            self.step().await?;
            if self.next != Next::More {
                return Ok(std::mem::take(&mut self.stored));
            }
        }
        panic!("the sync never ends");
    }

    /// The new items.
    pub async fn sync(&mut self) -> Vec<Item> {
        self.try_sync().await.unwrap()
    }

    pub async fn fail(&mut self) -> Failure {
        self.try_sync().await.expect_err("the sync fails")
    }

    /// The titles of the new items that would be announced.
    pub async fn news(&mut self) -> Vec<String> {
        let mut items = self.sync().await;
        items.retain(|item| !item.backlog);
        titles(&items).into_iter().map(str::to_owned).collect()
    }

    /// Syncs, and returns the titles of the open incidents.
    pub async fn wrong(&mut self) -> Vec<String> {
        self.sync().await;
        self.incidents.iter().map(|incident| incident.title.clone()).collect()
    }

    /// In how many seconds the server wants the next poll at the earliest, to the nearest ten.
    pub fn pause(&self) -> Option<i64> {
        let Next::NotBefore(time) = self.next else { return None };
        Some(self.seconds_until(time))
    }

    pub fn seconds_until(&self, time: Time) -> i64 {
        ((time - self.cx.now()).num_seconds() + 5) / 10 * 10
    }

    pub async fn mark_read(&self, item: &Item) -> Result<(), Failure> {
        self.source.mirror().unwrap().mark_read(&self.cx, &item.message.source).await
    }

    pub fn actions(&self, Item { message, .. }: &Item) -> Vec<ServiceAction> {
        self.source.mirror().unwrap().actions(&message.source, message.metadata.as_ref().unwrap())
    }

    pub async fn act(
        &self,
        Item { message, .. }: &Item,
        action: ServiceAction,
    ) -> Result<(), Failure> {
        let metadata = message.metadata.as_ref().unwrap();
        self.source.mirror().unwrap().act(&self.cx, &message.source, metadata, action).await
    }

    /// The titles of those of `items` that have been read at the service.
    pub async fn read_there(&self, items: &[Item]) -> Vec<String> {
        let sources: Vec<_> = items.iter().map(|item| item.message.source.clone()).collect();
        let read = self.source.mirror().unwrap().read_there(&self.cx, &sources).await.unwrap();
        let read = items.iter().filter(|item| read.contains(&item.message.source));
        read.map(|item| item.message.title.clone().unwrap()).collect()
    }

    pub async fn sample(&mut self) -> Value {
        self.source.sample(&self.cx).await.unwrap()
    }

    /// Waits for the service to push a change.
    pub async fn pushed(&mut self) {
        let patience = std::time::Duration::from_secs(60);
        tokio::time::timeout(patience, self.source.changed()).await.expect("a push");
    }

    pub fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        self.source.mirror()
    }

    pub fn runs(&self) -> Arc<dyn Runs> {
        self.source.runs().unwrap()
    }

    pub async fn read(&self, id: &str) -> Result<Reading, Failure> {
        self.runs().read(&self.cx, id).await
    }

    /// The run's outcome as one word. Also checks that the service's status is passed on unchanged.
    pub async fn verdict(&self, id: &str, status: &str) -> &'static str {
        let reading = self.read(id).await.unwrap();
        assert_eq!(reading.status, status);
        match reading.outcome {
            Outcome::Running => "running",
            Outcome::Completed(_) => "completed",
            Outcome::Failed(_) => "failed",
            Outcome::Cancelled => "cancelled",
        }
    }

    pub async fn start(&self, target: &str, input: Value) -> Result<String, Failure> {
        self.runs()
            .start(&self.cx, Start { target, input: &input, key: "w1-0", repeat: false })
            .await
    }

    pub async fn start_again(&self, target: &str, input: Value) -> Result<String, Failure> {
        self.runs()
            .start(&self.cx, Start { target, input: &input, key: "w1-0", repeat: true })
            .await
    }

    pub async fn cancel(&self, id: &str) {
        self.runs().cancel(&self.cx, id).await.unwrap();
    }

    pub fn locate(&self, url: &str) -> Option<String> {
        self.runs().locate(&url.parse().unwrap())
    }
}
