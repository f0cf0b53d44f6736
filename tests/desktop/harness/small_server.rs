//! A notification server with the habits of GNOME and Plasma that dunst lacks. It keeps three and
//! drops the oldest, refuses the same words twice in a row, and sends a token with each click.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use perch_ports::locked;
use zbus::object_server::SignalEmitter;
use zbus::zvariant::OwnedValue;

use super::{Desktop, check, until};

const PATH: &str = "/org/freedesktop/Notifications";
const CAPACITY: usize = 3;
const EXPIRED: u32 = 1;
const DISMISSED: u32 = 2;
const WITHDRAWN: u32 = 3;

#[derive(Debug, Clone)]
pub struct Banner {
    id: u32,
    pub title: String,
    pub urgency: u8,
    pub milliseconds: i32,
    pub names_app: bool,
}

#[derive(Default)]
struct State {
    kept: Vec<Banner>,
    last_id: u32,
    last_words: Option<([String; 2], Instant)>,
}

#[derive(Debug, zbus::DBusError)]
#[zbus(prefix = "org.freedesktop.Notifications.Error")]
enum Refusal {
    #[zbus(error)]
    Bus(zbus::Error),
    ExcessNotificationGeneration(String),
}

struct Service(Arc<Mutex<State>>);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Service {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body", "persistence"]
    }

    #[expect(clippy::too_many_arguments, reason = "the protocol has them")]
    async fn notify(
        &self,
        _app: &str,
        _replaces: u32,
        _icon: &str,
        title: String,
        body: String,
        _actions: Vec<String>,
        hints: HashMap<String, OwnedValue>,
        milliseconds: i32,
        #[zbus(signal_emitter)] emitter: SignalEmitter<'_>,
    ) -> Result<u32, Refusal> {
        let (id, dropped) = {
            let mut state = locked(&self.0);
            let words = [title.clone(), body];
            let last = state.last_words.replace((words.clone(), Instant::now()));
            if last.is_some_and(|(last, at)| last == words && at.elapsed() < Duration::from_secs(1))
            {
                return Err(Refusal::ExcessNotificationGeneration("Too many".into()));
            }
            state.last_id += 1;
            let id = state.last_id;
            let urgency = hints["urgency"].downcast_ref().expect("a byte");
            let names_app = hints.contains_key("desktop-entry");
            state.kept.push(Banner { id, title, urgency, milliseconds, names_app });
            (id, (state.kept.len() > CAPACITY).then(|| state.kept.remove(0)))
        };
        if let Some(dropped) = dropped {
            Self::notification_closed(&emitter, dropped.id, EXPIRED).await?;
        }
        Ok(id)
    }

    async fn close_notification(
        &self,
        id: u32,
        #[zbus(signal_emitter)] emitter: SignalEmitter<'_>,
    ) {
        locked(&self.0).kept.retain(|banner| banner.id != id);
        let _ = Self::notification_closed(&emitter, id, WITHDRAWN).await;
    }

    #[zbus(signal)]
    async fn notification_closed(
        emitter: &SignalEmitter<'_>,
        id: u32,
        reason: u32,
    ) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn activation_token(
        emitter: &SignalEmitter<'_>,
        id: u32,
        token: &str,
    ) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn action_invoked(emitter: &SignalEmitter<'_>, id: u32, key: &str) -> zbus::Result<()>;
}

pub struct SmallServer {
    emitter: SignalEmitter<'static>,
    state: Arc<Mutex<State>>,
}

impl SmallServer {
    pub async fn on(desktop: &Desktop) -> Self {
        let bus = desktop.bus().await;
        let state = Arc::<Mutex<State>>::default();
        bus.object_server().at(PATH, Service(state.clone())).await.expect("a free path");
        bus.request_name("org.freedesktop.Notifications").await.expect("a free name");
        Self { emitter: SignalEmitter::new(&bus, PATH).expect("a valid path"), state }
    }

    /// Waits until it keeps just these, oldest first.
    pub async fn keeps(&self, titles: &[&str]) -> Vec<Banner> {
        until(&format!("the notifications {titles:?}"), async || {
            let kept = locked(&self.state).kept.clone();
            check(kept, |kept| kept.iter().map(|banner| &banner.title).eq(titles))
        })
        .await
    }

    pub async fn click(&self, banner: &Banner, key: &str, token: &str) {
        Service::activation_token(&self.emitter, banner.id, token).await.expect("a working bus");
        Service::action_invoked(&self.emitter, banner.id, key).await.expect("a working bus");
    }

    pub async fn dismiss(&self, banner: &Banner) {
        locked(&self.state).kept.retain(|other| other.id != banner.id);
        let closing = Service::notification_closed(&self.emitter, banner.id, DISMISSED);
        closing.await.expect("a working bus");
    }
}
