//! A clock that follows tokio's, a desktop that remembers, and a keyring that can be locked.

use std::collections::HashMap;
use std::sync::Mutex;

use chrono::TimeDelta;
use perch_ports::*;
use tokio::time::Instant;

pub struct TestClock {
    began: Instant,
    at_first: Mutex<Time>,
    /// How many hours local time is ahead of UTC before an instant, and from it on.
    change: Mutex<(i32, Time, i32)>,
}

impl TestClock {
    pub fn new() -> Self {
        Self {
            began: Instant::now(),
            change: Mutex::default(),
            at_first: Mutex::new("2030-01-15T12:00:00Z".parse().unwrap()),
        }
    }

    pub fn change_offset(&self, at: &str, hours: i32) {
        self.change_offsets(0, at, hours);
    }

    pub fn change_offsets(&self, before: i32, at: &str, after: i32) {
        *self.change.lock().unwrap() = (before, at.parse().unwrap(), after);
    }

    /// Moves the wall clock while timers stand still, as when a laptop sleeps.
    pub fn jump(&self, by: TimeDelta) {
        *self.at_first.lock().unwrap() += by;
    }
}

impl Clock for TestClock {
    fn offset(&self, at: Time) -> chrono::FixedOffset {
        let (before, from, after) = *self.change.lock().unwrap();
        chrono::FixedOffset::east_opt(3600 * if at < from { before } else { after }).unwrap()
    }

    fn now(&self) -> Time {
        *self.at_first.lock().unwrap() + self.began.elapsed()
    }
}

#[derive(Default)]
pub struct Desktop(Mutex<Screen>);

#[derive(Default)]
struct Screen {
    shown: Vec<Notification>,
    extras: Vec<Extras>,
    on_screen: Vec<Notification>,
    instead: Option<Result<Delivery, NotifyError>>,
}

impl Desktop {
    /// From now on nothing is shown, and this is the answer. `None` brings the desktop back.
    pub fn answer(&self, instead: Option<Result<Delivery, NotifyError>>) {
        self.0.lock().unwrap().instead = instead;
    }

    pub fn shown(&self) -> Vec<Notification> {
        self.0.lock().unwrap().shown.clone()
    }

    pub fn titles(&self) -> Vec<String> {
        self.shown().into_iter().map(|shown| shown.title).collect()
    }

    /// Those of the latest notification with this title.
    pub fn extras(&self, title: &str) -> Extras {
        let screen = self.0.lock().unwrap();
        let place = screen.shown.iter().rposition(|shown| shown.title == title);
        screen.extras[place.unwrap_or_else(|| panic!("no {title} in {:?}", screen.shown))].clone()
    }

    pub fn titles_on_screen(&self) -> Vec<String> {
        self.0.lock().unwrap().on_screen.iter().map(|shown| shown.title.clone()).collect()
    }

    pub fn on_screen(&self) -> usize {
        self.0.lock().unwrap().on_screen.len()
    }
}

#[async_trait::async_trait]
impl Notifier for Desktop {
    async fn show(&self, notification: Notification) -> Result<Delivery, NotifyError> {
        self.show_with(notification, Extras::default()).await
    }

    async fn show_with(
        &self,
        notification: Notification,
        extras: Extras,
    ) -> Result<Delivery, NotifyError> {
        self.withdraw(&notification.tag).await;
        let mut screen = self.0.lock().unwrap();
        screen.instead.clone().unwrap_or_else(|| {
            screen.shown.push(notification.clone());
            screen.extras.push(extras);
            screen.on_screen.push(notification);
            Ok(Delivery::Shown)
        })
    }

    async fn withdraw(&self, tag: &str) {
        self.0.lock().unwrap().on_screen.retain(|shown| shown.tag != tag);
    }
}

/// An entry holds as much as one of Windows' does.
#[derive(Default)]
pub struct TestKeyring(Mutex<(bool, HashMap<String, Secret>)>);

impl TestKeyring {
    pub fn lock(&self, locked: bool) {
        self.0.lock().unwrap().0 = locked;
    }

    pub fn entries(&self) -> usize {
        self.0.lock().unwrap().1.len()
    }

    fn with<T>(
        &self,
        act: impl FnOnce(&mut HashMap<String, Secret>) -> T,
    ) -> Result<T, KeyringError> {
        let (locked, entries) = &mut *self.0.lock().unwrap();
        if *locked { Err(KeyringError::Locked("by the test".into())) } else { Ok(act(entries)) }
    }
}

#[async_trait::async_trait]
impl Keyring for TestKeyring {
    async fn get(&self, account: &str) -> Result<Option<Secret>, KeyringError> {
        self.with(|entries| entries.get(account).cloned())
    }

    async fn set(&self, account: &str, secret: Secret) -> Result<(), KeyringError> {
        if Some(secret.expose().len()) > self.capacity() {
            return Err(KeyringError::Refused("too long".into()));
        }
        self.with(|entries| drop(entries.insert(account.into(), secret)))
    }

    async fn delete(&self, account: &str) -> Result<(), KeyringError> {
        self.with(|entries| drop(entries.remove(account)))
    }

    fn capacity(&self) -> Option<usize> {
        Some(2560)
    }
}

#[derive(Default)]
pub struct TestNetwork(std::sync::atomic::AtomicBool, tokio::sync::Notify);

impl TestNetwork {
    /// The OS loses or finds its route, and says so.
    pub fn set_route(&self, exists: bool) {
        self.0.store(!exists, std::sync::atomic::Ordering::SeqCst);
        self.1.notify_one();
    }
}

#[async_trait::async_trait]
impl Network for TestNetwork {
    fn has_route(&self) -> bool {
        !self.0.load(std::sync::atomic::Ordering::SeqCst)
    }

    async fn changed(&self) {
        self.1.notified().await;
    }

    /// Only `home.test` exists, and it is this machine.
    async fn resolve(&self, host: &str) -> std::io::Result<Vec<std::net::IpAddr>> {
        let found = (host == "home.test").then(|| vec![std::net::Ipv4Addr::LOCALHOST.into()]);
        found.ok_or(std::io::ErrorKind::NotFound.into())
    }
}
