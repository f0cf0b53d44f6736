//! Wires the areas together, and starts and stops them. It has no logic of its own.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use perch_connector::http::Http;
use perch_connector::installed::Installer;
use perch_connector::{Clock, Plugin, locked};
use perch_model::ApiError;
use perch_ports::{Keyring, Network, Notifier};
use perch_store::{OnProgress, Store, state};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use crate::attention::Attention;
use crate::clock::WallClock;
use crate::connectors::{
    ConnectorEditor, Incidents, Installs, Loops, Plugins, Processes, ReadMarks, Slots, Sources,
    Statuses, Trials,
};
use crate::folder::{Folder, Lease};
use crate::inbox::Inbox;
use crate::net::{Connectivity, HttpClient, Poster, SignIns};
use crate::notifications::{NotificationCenter, recovery};
use crate::outbox::Dispatcher;
use crate::reader::Reader;
use crate::rules::Rules;
use crate::secrets::Vault;
use crate::tasks::Tasks;
use crate::transfer::Transfer;
use crate::watches::Watches;

/// What a program hands the engine.
#[derive(Clone)]
pub struct Parts {
    pub plugins: Vec<Arc<dyn Plugin>>,
    /// Without it, only the built-in `plugins` exist.
    pub installer: Option<Arc<dyn Installer>>,
    pub keyring: Arc<dyn Keyring>,
    pub notifier: Arc<dyn Notifier>,
    pub network: Arc<dyn Network>,
    pub clock: Arc<dyn Clock>,
}

/// A request that the engine answers with an [`Call::Output`]. `api/calls.rs` lists them all.
pub trait Call: Serialize + Send {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned;

    fn run(self, engine: &Engine) -> impl Future<Output = Result<Self::Output, ApiError>> + Send;
}

/// Clones are handles on the same engine.
#[derive(Clone)]
pub struct Engine(Arc<Areas>);

/// What the handlers in `api` work with. No area knows the engine, only the areas under it.
pub struct Areas {
    pub(crate) folder: Folder,
    pub(crate) store: Store,
    pub(crate) clock: WallClock,
    pub(crate) tasks: Tasks,
    pub(crate) vault: Arc<Vault>,
    pub(crate) client: Arc<HttpClient>,
    pub(crate) connectivity: Arc<Connectivity>,
    pub(crate) sign_ins: Arc<SignIns>,
    pub(crate) notifications: Arc<NotificationCenter>,
    pub(crate) rules: Arc<Rules>,
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) plugins: Arc<Plugins>,
    pub(crate) statuses: Arc<Statuses>,
    pub(crate) incidents: Arc<Incidents>,
    pub(crate) read_marks: Arc<ReadMarks>,
    pub(crate) reader: Arc<Reader>,
    pub(crate) trials: Arc<Trials>,
    pub(crate) processes: Arc<Processes>,
    pub(crate) loops: Arc<Loops>,
    pub(crate) editor: Arc<ConnectorEditor>,
    pub(crate) installs: Arc<Installs>,
    pub(crate) watches: Arc<Watches>,
    pub(crate) outbox: Arc<Dispatcher>,
    pub(crate) attention: Arc<Attention>,
    pub(crate) transfer: Arc<Transfer>,
    lease: Mutex<Option<Lease>>,
}

impl Deref for Engine {
    type Target = Areas;

    fn deref(&self) -> &Areas {
        &self.0
    }
}

impl Engine {
    /// Opens the folder. Until [`Self::start`], only a call that asks for it makes a request.
    pub async fn open(lease: Lease, parts: Parts) -> Result<Self, ApiError> {
        Self::open_with_progress(lease, parts, |_| {}).await
    }

    /// While a large folder of an older format is upgraded, `on_progress` is told the percentage,
    /// on a thread that may block.
    pub async fn open_with_progress(
        lease: Lease,
        parts: Parts,
        on_progress: impl Fn(u32) + Send + 'static,
    ) -> Result<Self, ApiError> {
        let areas = Areas::wire(lease, parts, Box::new(on_progress)).await?;
        areas.loops.mark_crashed_as_stopped().await?;
        Ok(Self(Arc::new(areas)))
    }

    /// Runs every connector's loop, the open watches and the outbox.
    pub async fn start(&self) -> Result<(), ApiError> {
        self.tasks.mark_started();
        self.outbox.resume().await;
        self.tasks.spawn(self.clock.clone().detect_jumps());
        self.tasks.spawn(self.outbox.clone().run());
        self.tasks.spawn(self.notifications.clone().withdraw_finished());
        self.tasks.spawn(self.inbox.clone().run_maintenance());
        self.tasks.spawn(self.connectivity.clone().follow_changes(self.client.clone()));
        self.loops.start_all().await?;
        self.watches.resume_all().await?;
        Ok(())
    }

    /// Cancels every sleep and request, and releases the folder.
    pub async fn stop(&self) {
        self.stop_tasks().await;
        self.store.close().await;
        locked(&self.lease).take();
    }

    pub(crate) async fn stop_tasks(&self) {
        self.tasks.cancel();
        self.loops.stop_all().await;
        self.tasks.join().await;
    }

    pub async fn call<C: Call>(&self, call: C) -> Result<C::Output, ApiError> {
        call.run(self).await
    }

    /// Fires when anything that the API shows may have changed. It carries no data: read again.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.store.changes()
    }
}

/// `area!(Rules { store, clock })` builds that area from clones of the variables with those names.
/// Fields after a semicolon are its own state, which starts as the default.
macro_rules! area {
    ($area:ident { $($shared:ident),* $(; $own:ident)? }) => {
        Arc::new($area { $($shared: $shared.clone(),)* $($own: Default::default())? })
    };
}

impl Areas {
    #[rustfmt::skip]
    async fn wire(
        lease: Lease, parts: Parts, on_progress: Box<OnProgress>,
    ) -> Result<Self, ApiError> {
        let Parts { mut plugins, installer, keyring, notifier, network, clock } = parts;

        // Layer 5.
        let folder = lease.folder.clone();
        let http = Http::new(clock.clone()).with_network(network.clone());
        let clock = WallClock::new(clock);
        let tasks = Tasks::default();
        let store =
            Store::open(folder.database(), clock.now(), recovery::report, on_progress).await?;
        let folder_id = store.read(|db| state::get(db, state::FOLDER_ID)).await?;
        let vault = Arc::new(Vault::new(keyring, folder_id));
        let client = Arc::new(HttpClient::open(http, store.clone(), clock.clone(), vault.clone()).await?);
        let connectivity = Arc::new(Connectivity::new(store.clone(), clock.clone(), network.clone()));
        let sign_ins = Arc::new(SignIns::new(tasks.clone(), vault.clone(), client.clone()));
        let poster = area!(Poster { vault, client, connectivity });

        // Layer 4.
        let notifications = Arc::new(NotificationCenter::new(store.clone(), clock.clone(), notifier));
        let rules = area!(Rules { store, clock, vault, poster });
        let inbox = area!(Inbox { store, clock, tasks, client });

        // Layer 3.
        plugins.extend(installer.iter().flat_map(|one| one.installed(&folder.plugins_dir())));
        let plugins = Arc::new(Plugins::new(plugins));
        let slots = Arc::new(Slots::default());
        let sources = area!(Sources { plugins, vault, client, sign_ins });
        let statuses = area!(Statuses { store, clock, connectivity, plugins, slots });
        let incidents = area!(Incidents { store, clock, inbox, statuses });
        let read_marks = area!(ReadMarks { store, clock, tasks, slots, sources; mirrors });
        let reader = area!(Reader { store, vault, network, client, sources; pictures });
        let trials = area!(Trials { store, clock, folder, vault, client, sign_ins, plugins, slots });
        let processes = area!(Processes { store, clock, folder, vault, client, plugins, slots, statuses });
        let loops = area!(Loops {
            store, clock, tasks, vault, client, connectivity, notifications, plugins, slots, sources,
            read_marks, processes
        });
        let editor = area!(ConnectorEditor {
            store, clock, folder, vault, sign_ins, plugins, slots, loops; edit_lock
        });
        let installs = area!(Installs { store, folder, installer, plugins, slots, loops, editor });
        let watches = area!(Watches {
            store, clock, tasks, folder, client, connectivity, poster, notifications, plugins, slots,
            sources; reloads
        });

        // Layers 2 and 1.
        let outbox = area!(Dispatcher {
            store, clock, tasks, vault, client, connectivity, notifications, inbox, rules, read_marks,
            editor, incidents, watches; lanes
        });
        let attention = area!(Attention { store, clock, statuses, rules, notifications });
        let transfer = area!(Transfer { store, clock, vault, rules, plugins, sources, loops, editor });

        Ok(Self {
            folder, store, clock, tasks, vault, client, connectivity, sign_ins, notifications, rules,
            inbox, plugins, statuses, incidents, read_marks, reader, trials, processes, loops, editor,
            installs, watches, outbox, attention, transfer, lease: Mutex::new(Some(lease)),
        })
    }
}
