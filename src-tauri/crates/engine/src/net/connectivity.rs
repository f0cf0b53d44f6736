//! Tells "Perch is offline" from "that host is down", using only the requests that connectors make.
//!
//! Perch is offline when the OS has no route, or when several hosts are unreachable and none has
//! been reached since. A host that stays unreachable while another is reached is simply down.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use perch_connector::http::{Contact, Reach};
use perch_connector::{Context, Failure, FailureKind, locked};
use perch_ports::Network;
use perch_store::Store;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;

use super::{HttpClient, deadline};
use crate::clock::WallClock;

/// A failure older than this says nothing about the network now.
const EVIDENCE_LIFETIME: Duration = Duration::from_secs(600);
/// How many other hosts are probed when one becomes unreachable.
const PROBES: usize = 3;
/// How long to wait for them. It is longer than the timeout for a connection.
const PROBE_WAIT: Duration = Duration::from_secs(25);
/// The shortest time between two rounds of probes.
const PROBE_PAUSE: Duration = Duration::from_secs(20);

pub(crate) struct Connectivity {
    store: Store,
    clock: WallClock,
    network: Arc<dyn Network>,
    evidence: Mutex<Evidence>,
    probes: Mutex<Vec<Weak<Probe>>>,
    changes: watch::Sender<()>,
    retries: watch::Sender<()>,
    /// Held by the one watch that is telling the user that Perch is offline.
    pub offline_report: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Evidence {
    down: HashMap<String, DownHost>,
    offline: bool,
    last_probed: Option<Instant>,
    /// Probes were sent, and no host has been reached since.
    probes_pending: bool,
}

struct DownHost {
    at: Instant,
    /// Two hosts are enough if both used to work. Two new ones may both be typing mistakes.
    worked_before: bool,
    /// Another host has been reached since this one first failed, so the network is not the cause.
    is_host_specific: bool,
}

impl Evidence {
    fn are_several_down(&self) -> bool {
        let recent = || {
            self.down
                .values()
                .filter(|down| !down.is_host_specific && down.at.elapsed() < EVIDENCE_LIFETIME)
        };
        recent().count() >= 3 || recent().filter(|down| down.worked_before).count() >= 2
    }
}

/// Lets Perch ask a loop to poll its host early, to find out whether the network works. Dropping it
/// unregisters it.
pub(crate) struct Probe {
    pub host: Box<str>,
    requests: Notify,
}

impl Probe {
    pub async fn requested(&self) {
        self.requests.notified().await;
    }
}

impl Connectivity {
    pub fn new(store: Store, clock: WallClock, network: Arc<dyn Network>) -> Self {
        Self {
            store,
            clock,
            network,
            evidence: Mutex::default(),
            probes: Mutex::default(),
            changes: watch::Sender::default(),
            retries: watch::Sender::default(),
            offline_report: Default::default(),
        }
    }

    pub fn has_route(&self) -> bool {
        self.network.has_route()
    }

    pub fn is_offline(&self) -> bool {
        locked(&self.evidence).offline
    }

    /// Like [`Self::is_offline`], but first waits for any probes that are under way.
    pub async fn is_offline_after_probes(&self) -> bool {
        let is_undecided = || {
            let evidence = locked(&self.evidence);
            let is_recent = evidence.last_probed.is_some_and(|at| at.elapsed() < PROBE_WAIT);
            evidence.probes_pending && is_recent && !evidence.offline
        };
        while is_undecided() {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        self.is_offline()
    }

    /// Fires when a connector that failed for want of a network should poll again.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Fires on [`Self::retry_deliveries`].
    pub fn retries(&self) -> watch::Receiver<()> {
        self.retries.subscribe()
    }

    /// Whether any loop polls a host on the network.
    pub fn has_probes(&self) -> bool {
        locked(&self.probes).iter().any(|probe| probe.strong_count() > 0)
    }

    pub fn register_probe(&self, host: &str) -> Arc<Probe> {
        let probe = Arc::new(Probe { host: host.into(), requests: Notify::new() });
        let mut probes = locked(&self.probes);
        // Only when the list would grow, so that adding many stays linear.
        if probes.len() == probes.capacity() {
            probes.retain(|probe| probe.strong_count() > 0);
        }
        probes.push(Arc::downgrade(&probe));
        probe
    }

    /// Makes one call under a deadline, and records its outcome as evidence.
    pub async fn call<T, F>(
        &self,
        cx: &Context,
        timeout: Duration,
        call: impl FnOnce(Context) -> F,
    ) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let cx = Context { http: cx.http.traced(), ..cx.clone() };
        let outcome = deadline::run(&cx, timeout, call).await;
        self.record_reachability(cx.http.trace().take(), false, outcome)
    }

    /// Records an outcome as evidence, and turns its failure into a wait if Perch is offline.
    pub fn record_reachability<T>(
        &self,
        contact: Option<Contact>,
        worked_before: bool,
        outcome: Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Some(Contact { host, reach }) = contact else { return outcome };
        match outcome {
            Err(failure) if reach == Reach::Unreachable => {
                Err(match self.record_unreachable(host, worked_before) {
                    true => failure.into_offline(),
                    false => Failure { unreachable: true, ..failure },
                })
            }
            Err(failure)
                if reach == Reach::Doubtful
                    && !matches!(failure.kind, FailureKind::Auth | FailureKind::RateLimited) =>
            {
                Err(if self.record_doubtful() { failure.into_offline() } else { failure })
            }
            _ => {
                self.record_reached(&host);
                outcome
            }
        }
    }

    /// Returns whether Perch is offline now.
    fn record_unreachable(&self, host: String, worked_before: bool) -> bool {
        let has_route = self.network.has_route();
        let mut evidence = locked(&self.evidence);
        let is_host_specific = evidence.down.get(&host).is_some_and(|down| down.is_host_specific);
        evidence
            .down
            .insert(host, DownHost { at: Instant::now(), worked_before, is_host_specific });
        evidence
            .down
            .retain(|_, down| down.at.elapsed() < EVIDENCE_LIFETIME || down.is_host_specific);
        let offline = !has_route || evidence.are_several_down();
        let was_offline = std::mem::replace(&mut evidence.offline, offline);
        let may_probe = evidence.last_probed.is_none_or(|at| at.elapsed() >= PROBE_PAUSE);
        if may_probe && has_route && !is_host_specific && !was_offline {
            self.probe_other_hosts(&mut evidence);
        }
        drop(evidence);
        if offline != was_offline {
            log::info!("Perch is {}.", if offline { "offline" } else { "no longer offline" });
            self.signal_network_change();
        }
        offline
    }

    /// An error that may have come from a captive portal. Returns whether Perch is still offline.
    fn record_doubtful(&self) -> bool {
        let has_route = self.network.has_route();
        let mut evidence = locked(&self.evidence);
        // If the route is back and the only host answers with errors, that host is the problem.
        let others_are_down =
            evidence.down.values().filter(|down| !down.is_host_specific).count() > 1;
        evidence.offline &= !has_route || others_are_down;
        evidence.offline
    }

    fn record_reached(&self, host: &str) {
        let mut evidence = locked(&self.evidence);
        let was_in_outage = evidence.down.remove(host).is_some_and(|down| !down.is_host_specific);
        evidence.probes_pending = false;
        if was_in_outage && evidence.offline {
            // The others have not been tried since the network came back.
            evidence.down.retain(|_, down| down.is_host_specific);
            evidence.last_probed = None;
        }
        evidence.down.values_mut().for_each(|down| down.is_host_specific = true);
        let was_offline = std::mem::take(&mut evidence.offline);
        drop(evidence);
        if was_offline {
            log::info!("Perch is online again.");
            self.retry_everything();
        }
    }

    /// Asks a few connectors on other hosts to poll early. With long intervals, one host would
    /// otherwise reach its third failure before any other was tried.
    fn probe_other_hosts(&self, evidence: &mut Evidence) {
        evidence.last_probed = Some(Instant::now());
        let probes = locked(&self.probes);
        let mut hosts = HashSet::new();
        let chosen = probes.iter().filter_map(Weak::upgrade).filter(|probe| {
            !evidence.down.contains_key(&*probe.host) && hosts.insert(probe.host.clone())
        });
        for probe in chosen.take(PROBES) {
            evidence.probes_pending = true;
            probe.requests.notify_waiters();
        }
    }

    fn signal_network_change(&self) {
        self.changes.send_replace(());
        self.store.signal_change();
    }

    /// Ends the backoff of connectors, watches and deliveries, as after a wake or a new proxy.
    pub fn retry_everything(&self) {
        self.signal_network_change();
        self.retry_deliveries();
    }

    pub fn retry_deliveries(&self) {
        self.retries.send_replace(());
    }

    /// After each wake or network change, drops the open connections, which may be dead, and
    /// retries everything. Never ends.
    pub async fn follow_changes(self: Arc<Self>, client: Arc<HttpClient>) {
        let mut wakes = self.clock.wakes();
        loop {
            tokio::select! {
                () = self.network.changed() => {}
                _ = wakes.changed() => {}
            }
            client.unconfigured().disconnect();
            self.retry_everything();
        }
    }
}
