//! A service with a list of items and some runs, and the plugin that reads it without a network.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use perch_connector::runs::*;
use perch_connector::*;
use serde_json::{Value, json};
use tokio::sync::Notify;

#[derive(Clone, Default)]
pub struct Service(Arc<Mutex<State>>, Arc<Notify>);

#[derive(Default)]
pub struct State {
    pub items: Vec<Item>,
    /// Items to a page. Zero puts all on one.
    pub page: usize,
    /// How many items before the cursor each poll gives again.
    pub overlap: usize,
    pub failure: Option<Failure>,
    /// The failure spares this many requests first.
    pub spare: usize,
    pub delay: Duration,
    pub panics: bool,
    pub next: Option<Next>,
    pub warning: Option<Warning>,
    /// What each poll reports as wrong.
    pub incidents: Option<Vec<Incident>>,
    /// The reports of the polls that were answered.
    pub reported: Vec<Vec<String>>,
    pub polls: Vec<Time>,
    /// How each poll that was answered ended a sync, and when it began.
    pub endings: Vec<(Time, Result<(), Failure>)>,
    /// Each page lists its items backwards.
    pub reversed: bool,
    /// Hosts, as connectors name them in the setting `host`.
    pub unreachable: Vec<&'static str>,
    /// An unreachable host is news, as it is to `uptime`.
    pub tells_outages: bool,
    /// What answers proves nothing, as over plain HTTP.
    pub is_plain: bool,
    /// Sources that have been read at the service.
    pub read: Vec<String>,
    /// How long the refusal of a read mark takes to arrive.
    pub refusal_delay: Duration,
    pub runs: HashMap<String, Result<Outcome, Failure>>,
    /// How many reads fetch only a part of the data, and take ten seconds each.
    pub parts_left: usize,
    pub reads: Vec<(String, Time)>,
    pub starts: Vec<Value>,
    pub cancels: Vec<String>,
    /// The token that the plugin was last opened with.
    pub token: Option<String>,
}

pub fn item(source: &str) -> Item {
    let message = Message {
        source: source.into(),
        channel: "model".into(),
        content: source.into(),
        ..Default::default()
    };
    Item::new(message, Event::new("model.item_updated", source.into()))
}

impl Service {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn publish(&self, source: &str) {
        self.state().items.push(item(source));
    }

    /// From now on exactly these things are down.
    pub fn report(&self, down: &[&str]) {
        let incident = |key: &&str| Incident {
            key: (*key).into(),
            title: format!("{key} is down"),
            detail: "It answered 503.".into(),
            url: Some(format!("https://{key}.test/")),
            since: None,
        };
        self.state().incidents = Some(down.iter().map(incident).collect());
    }

    pub fn push(&self) {
        self.1.notify_one();
    }

    pub fn fail(&self, failure: Failure) {
        self.state().failure = Some(failure);
    }

    pub fn go_down(&self) {
        self.fail(Failure::remote("It is down."));
    }

    pub fn heal(&self) {
        self.state().failure = None;
    }

    pub fn polls(&self) -> usize {
        self.state().polls.len()
    }

    /// The seconds between each poll and the next.
    pub fn gaps(&self) -> Vec<f64> {
        self.state().polls.windows(2).map(|pair| (pair[1] - pair[0]).as_seconds_f64()).collect()
    }

    pub fn set_run(&self, id: &str, outcome: Outcome) {
        self.state().runs.insert(id.into(), Ok(outcome));
    }

    pub fn plugin(&self) -> Arc<dyn Plugin> {
        let schema = json!({"properties": {
            "token": {"type": "string"},
            "prefix": {"type": "string"},
            "host": {"type": "string"},
        }});
        let mut fields = form::fields_from(&schema);
        fields[0].input = form::Input::Secret;
        fields.extend(form::schedule_fields(60));
        let (id, name) = ("model".to_owned(), "Model".to_owned());
        let runs =
            Some(RunSupport { id_example: "r1".into(), target_label: None, target_example: None });
        let manifest = Manifest {
            id,
            name,
            description: String::new(),
            icon: String::new(),
            fields,
            presets: vec![],
            runs,
            package: None,
        };
        Arc::new(Model(manifest, self.clone()))
    }

    fn trouble(&self) -> Result<(), Failure> {
        let mut state = self.state();
        match state.failure.clone() {
            Some(_) if state.spare > 0 => state.spare -= 1,
            Some(failure) => return Err(failure),
            None => {}
        }
        Ok(())
    }
}

struct Model(Manifest, Service);

impl Plugin for Model {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    fn open(&self, settings: &Values) -> Result<Box<dyn Source>, Failure> {
        let prefix = settings.get("prefix").and_then(Value::as_str).unwrap_or_default().to_owned();
        let host = settings.get("host").and_then(Value::as_str).map(str::to_owned);
        self.1.state().token = settings.get("token").and_then(Value::as_str).map(str::to_owned);
        Ok(Box::new(Reader(self.1.clone(), prefix, host)))
    }

    fn recognise(&self, _: &url::Url) -> Option<Proposal> {
        None
    }
}

/// The setting `prefix` goes before each source, which shows the settings that a poll had.
struct Reader(Service, String, Option<String>);

#[async_trait::async_trait]
impl Source for Reader {
    fn outage(&mut self, _: &Context, cursor: Option<Value>, _: &Failure) -> Option<Batch<Value>> {
        let news = item(&format!("{} is down", self.2.as_ref()?));
        self.0.state().tells_outages.then(|| Batch::new(vec![news], cursor.unwrap_or_default()))
    }

    async fn poll(&mut self, cx: &Context, cursor: Option<Value>) -> Result<Batch<Value>, Failure> {
        let began = cx.now();
        self.0.state().polls.push(began);
        if let Some(host) = &self.2 {
            let is_down = self.0.state().unreachable.contains(&host.as_str());
            let answered =
                if self.0.state().is_plain { http::Reach::Doubtful } else { http::Reach::Certain };
            cx.http.trace().record(host, if is_down { http::Reach::Unreachable } else { answered });
            if is_down {
                return Err(Failure::network(format!("{host} could not be reached.")));
            }
        }
        let delay = self.0.state().delay;
        let panics = self.0.state().panics;
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        assert!(!panics, "the model was told to panic");
        self.0
            .trouble()
            .inspect_err(|failure| self.0.state().endings.push((began, Err(failure.clone()))))?;
        let mut state = self.0.state();
        let from = cursor.and_then(|cursor| cursor.as_u64()).unwrap_or(0) as usize;
        let to = if state.page == 0 {
            state.items.len()
        } else {
            state.items.len().min(from + state.page)
        };
        let mut items = state.items[from.saturating_sub(state.overlap)..to].to_vec();
        items.iter_mut().for_each(|item| item.message.source.insert_str(0, &self.1));
        let next =
            state.next.unwrap_or(if to < state.items.len() { Next::More } else { Next::Interval });
        if state.reversed {
            items.reverse();
        }
        if next != Next::More {
            state.endings.push((began, Ok(())));
        }
        let incidents = state.incidents.clone();
        let keys = incidents.iter().flatten().map(|incident| incident.key.clone()).collect();
        state.reported.push(keys);
        Ok(Batch {
            next,
            incidents,
            warning: state.warning.clone(),
            ..Batch::new(items, to.into())
        })
    }

    async fn changed(&mut self) {
        self.0.1.notified().await;
    }

    fn mirror(&self) -> Option<Arc<dyn Mirror>> {
        Some(Arc::new(self.0.clone()))
    }

    fn runs(&self) -> Option<Arc<dyn Runs>> {
        Some(Arc::new(self.0.clone()))
    }
}

#[async_trait::async_trait]
impl Runs for Service {
    fn abilities(&self) -> Abilities {
        Abilities { start: Starting::Once, cancel: true }
    }

    fn locate(&self, _: &url::Url) -> Option<String> {
        None
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        self.state().reads.push((id.into(), cx.now()));
        if id == "hangs" {
            std::future::pending::<()>().await;
        }
        if self.state().parts_left > 0 {
            self.state().parts_left -= 1;
            tokio::time::sleep(Duration::from_secs(10)).await;
            let delay = Some(perch_connector::runs::Delay::Downloading);
            return Ok(Reading { delay, ..Reading::new("DONE", Outcome::Running) });
        }
        let outcome = self.state().runs.get(id).cloned().unwrap_or(Ok(Outcome::Running))?;
        Ok(Reading::new("WORKING", outcome))
    }

    async fn start(&self, _: &Context, start: Start<'_>) -> Result<String, Failure> {
        self.trouble()?;
        let starts = &mut self.state().starts;
        starts.push(start.input.clone());
        Ok(format!("r{}", starts.len()))
    }

    async fn cancel(&self, _: &Context, id: &str) -> Result<(), Failure> {
        self.trouble()?;
        self.state().cancels.push(id.into());
        Ok(())
    }
}

#[async_trait::async_trait]
impl Mirror for Service {
    async fn mark_read(&self, _: &Context, source: &str) -> Result<(), Failure> {
        if let Err(failure) = self.trouble() {
            let delay = self.state().refusal_delay;
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            return Err(failure);
        }
        self.state().read.push(source.into());
        Ok(())
    }

    async fn read_there(&self, _: &Context, sources: &[String]) -> Result<Vec<String>, Failure> {
        Ok(sources.iter().filter(|source| self.state().read.contains(source)).cloned().collect())
    }
}
