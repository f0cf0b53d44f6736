//! A locked KeePassXC, whose user cancels each dialog. A search raises one, and finds nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use zbus::object_server::SignalEmitter;
use zbus::zvariant::{ObjectPath, OwnedObjectPath, OwnedValue, Value};

use super::Desktop;

const ROOT: &str = "/org/freedesktop/secrets";
const COLLECTION: &str = "/org/freedesktop/secrets/collection/Passwords";
const PROMPT: &str = "/org/freedesktop/secrets/prompt/1";

type Paths = Vec<OwnedObjectPath>;

fn path(text: &'static str) -> OwnedObjectPath {
    ObjectPath::from_static_str_unchecked(text).into()
}

struct Service(Arc<AtomicUsize>);

#[zbus::interface(name = "org.freedesktop.Secret.Service")]
impl Service {
    /// No secret is ever sent, so the client's own key does for the server's.
    fn open_session(&self, _algorithm: &str, key: OwnedValue) -> (OwnedValue, OwnedObjectPath) {
        (key, path("/org/freedesktop/secrets/session/1"))
    }

    fn read_alias(&self, _name: &str) -> OwnedObjectPath {
        path(COLLECTION)
    }

    fn search_items(&self, _attributes: HashMap<String, String>) -> (Paths, Paths) {
        self.0.fetch_add(1, Ordering::Relaxed);
        (Vec::new(), Vec::new())
    }

    fn unlock(&self, _objects: Paths) -> (Paths, OwnedObjectPath) {
        (Vec::new(), path(PROMPT))
    }

    #[zbus(property)]
    fn collections(&self) -> Paths {
        vec![path(COLLECTION)]
    }
}

struct Collection;

#[zbus::interface(name = "org.freedesktop.Secret.Collection")]
impl Collection {
    #[zbus(property)]
    fn locked(&self) -> bool {
        true
    }
}

struct Prompt(Arc<AtomicUsize>);

#[zbus::interface(name = "org.freedesktop.Secret.Prompt")]
impl Prompt {
    async fn prompt(&self, _window: &str, #[zbus(signal_emitter)] emitter: SignalEmitter<'_>) {
        self.0.fetch_add(1, Ordering::Relaxed);
        let _ = Self::completed(&emitter, true, Paths::new().into()).await;
    }

    #[zbus(signal)]
    async fn completed(
        emitter: &SignalEmitter<'_>,
        dismissed: bool,
        result: Value<'_>,
    ) -> zbus::Result<()>;
}

pub struct LockedKeyring {
    bus: zbus::Connection,
    dialogs: Arc<AtomicUsize>,
}

impl LockedKeyring {
    pub async fn on(desktop: &Desktop) -> Self {
        let bus = desktop.bus().await;
        let dialogs = Arc::<AtomicUsize>::default();
        let objects = bus.object_server();
        objects.at(ROOT, Service(dialogs.clone())).await.expect("a free path");
        objects.at(COLLECTION, Collection).await.expect("a free path");
        objects.at(PROMPT, Prompt(dialogs.clone())).await.expect("a free path");
        bus.request_name("org.freedesktop.secrets").await.expect("a free name");
        Self { bus, dialogs }
    }

    pub fn dialogs(&self) -> usize {
        self.dialogs.load(Ordering::Relaxed)
    }

    pub async fn quit(self) {
        self.bus.close().await.expect("a working bus");
    }
}
