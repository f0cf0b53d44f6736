//! Native notifications, and the clicks on them. What each system needs is in its own file.

#[cfg(windows)]
mod balloon;
#[cfg_attr(all(unix, not(target_os = "macos")), path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod request;
mod tickets;
#[cfg(any(windows, test))]
mod toast_xml;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use perch_ports::{Delivery, Extras, Notification, Notifier, NotifyError, Sound};
use tokio::sync::{Mutex, watch};
use tokio::task::AbortHandle;

#[cfg(windows)]
pub use self::balloon::use_tray_window;
#[cfg(any(windows, target_os = "macos"))]
pub(crate) use self::os::problem;
#[cfg(all(unix, not(target_os = "macos")))]
pub use self::os::take_activation_token;
use self::request::{Answer, Answering, Request};
pub use self::tickets::{has_ticket, redeem_ticket};

/// Each open notification costs a task. Beyond this many, the oldest that does not last is closed.
const MAX_ON_SCREEN: usize = 24;
/// A lasting notification that expires this soon after another was shown has made room for it.
const PUSH_WINDOW: Duration = Duration::from_secs(2);
/// Plasma refuses the same words twice within a second.
const REPEAT_WAIT: Duration = Duration::from_millis(1100);

/// Receives the page of a clicked notification, or the action of its click or button.
pub type OnClick = Arc<dyn Fn(String) + Send + Sync>;

#[derive(Clone)]
pub struct Notifications {
    on_click: Option<OnClick>,
    screen: Arc<Mutex<Screen>>,
    has_alert: watch::Receiver<bool>,
}

#[derive(Default)]
struct Screen {
    /// Oldest first.
    shown: Vec<Shown>,
    /// Lasting ones that the desktop dropped to make room, as GNOME does. They wait for a place.
    pushed_out: VecDeque<Request>,
    last_shown: Option<Instant>,
    has_alert: watch::Sender<bool>,
}

struct Shown {
    request: Request,
    handle: os::Handle,
    listener: AbortHandle,
}

impl Screen {
    fn add(&mut self, shown: Shown) {
        self.shown.push(shown);
        self.last_shown = Some(Instant::now());
        self.note_alerts();
    }

    fn remove(&mut self, place: usize) -> Shown {
        let removed = self.shown.remove(place);
        self.note_alerts();
        removed
    }

    fn note_alerts(&self) {
        let has_alert = self.shown.iter().any(|one| one.request.notification.urgent);
        self.has_alert.send_if_modified(|had| std::mem::replace(had, has_alert) != has_alert);
    }

    async fn close(&mut self, place: usize) {
        let Shown { handle, listener, .. } = self.remove(place);
        listener.abort();
        handle.close().await;
    }

    /// Returns whether that freed a place.
    async fn withdraw(&mut self, tag: &str) -> bool {
        self.pushed_out.retain(|request| request.notification.tag != tag);
        let found = self.shown.iter().position(|shown| shown.request.notification.tag == tag);
        if let Some(place) = found {
            self.close(place).await;
        }
        found.is_some()
    }

    /// The oldest that does not last, unless it is the one just shown.
    fn expendable(&self) -> Option<usize> {
        let (_, earlier) = self.shown.split_last()?;
        earlier.iter().position(|shown| !shown.request.notification.urgent)
    }
}

impl Notifications {
    /// Without `on_click`, as for a command that is about to exit, they offer nothing to click.
    pub fn new(on_click: Option<OnClick>) -> Self {
        os::prepare(on_click.is_some());
        let screen = Screen::default();
        Self { on_click, has_alert: screen.has_alert.subscribe(), screen: Arc::new(screen.into()) }
    }

    /// Whether a notification that stays until it is answered is on screen.
    pub fn has_alert(&self) -> watch::Receiver<bool> {
        self.has_alert.clone()
    }

    /// Call it before quitting, since clicking a notification would do nothing once Perch has
    /// exited.
    pub async fn withdraw_all(&self) {
        // On Windows they can stay, since a toast's link starts Perch again.
        if cfg!(windows) {
            return;
        }
        let mut screen = self.screen.lock().await;
        screen.pushed_out.clear();
        while !screen.shown.is_empty() {
            screen.close(0).await;
        }
    }

    /// Returns false if the desktop refused it as a repeat of the last one.
    async fn put(&self, screen: &mut Screen, request: Request) -> Result<bool, NotifyError> {
        let Some((handle, answering)) = os::show(&request).await? else { return Ok(false) };
        let actions = request.choices.iter().map(|choice| choice.action.clone()).collect();
        let listener = self.listen(answering, actions);
        screen.add(Shown { request, handle, listener });
        if screen.shown.len() > MAX_ON_SCREEN {
            screen.close(screen.expendable().unwrap_or(0)).await;
        }
        Ok(true)
    }

    fn listen(&self, answering: Answering, actions: Vec<String>) -> AbortHandle {
        let notifications = self.clone();
        let listening = async move {
            let answer = answering.await;
            if let (Answer::Chosen(place), Some(on_click)) = (answer, &notifications.on_click) {
                actions.into_iter().nth(place).into_iter().for_each(&**on_click);
            }
            notifications.take_answer(answer).await;
        };
        tokio::spawn(listening).abort_handle()
    }

    /// Runs in the task that listened for the answer.
    async fn take_answer(&self, answer: Answer) {
        let mut screen = self.screen.lock().await;
        let is_own = |shown: &Shown| shown.listener.id() == tokio::task::id();
        let Some(place) = screen.shown.iter().position(is_own) else { return };
        let Shown { request, handle, .. } = screen.remove(place);
        let was_pushed = screen.last_shown.is_some_and(|at| at.elapsed() < PUSH_WINDOW);
        match answer {
            // dunst leaves it on screen, where nothing would ever withdraw it.
            Answer::Chosen(_) => handle.close().await,
            Answer::Dismissed => {}
            Answer::Expired if was_pushed && request.notification.urgent => {
                screen.pushed_out.push_back(request);
                let Some(place) = screen.expendable() else { return };
                screen.close(place).await;
            }
            Answer::Expired => return,
        }
        self.fill_place(&mut screen).await;
    }

    async fn fill_place(&self, screen: &mut Screen) {
        if let Some(mut request) = screen.pushed_out.pop_front() {
            request.extras.sound = Some(Sound::Off);
            if let Err(error) = self.put(screen, request).await {
                log::warn!("{error}");
            }
        }
    }
}

#[async_trait::async_trait]
impl Notifier for Notifications {
    async fn show(&self, notification: Notification) -> Result<Delivery, NotifyError> {
        self.show_with(notification, Extras::default()).await
    }

    async fn show_with(
        &self,
        notification: Notification,
        extras: Extras,
    ) -> Result<Delivery, NotifyError> {
        let request = Request::new(notification, extras, self.on_click.is_some());
        let mut screen = self.screen.lock().await;
        let replaces = screen.withdraw(&request.notification.tag).await;
        // A refused repeat counts as shown, unless its twin is the one that was just withdrawn.
        if !self.put(&mut screen, request.clone()).await? && replaces {
            tokio::time::sleep(REPEAT_WAIT).await;
            self.put(&mut screen, request).await?;
        }
        Ok(Delivery::Shown)
    }

    async fn survey(&self) -> Vec<perch_ports::DesktopPart> {
        crate::survey().await
    }

    async fn withdraw(&self, tag: &str) {
        let mut screen = self.screen.lock().await;
        if screen.withdraw(tag).await {
            self.fill_place(&mut screen).await;
        }
        // A toast outlasts the Perch that showed it.
        #[cfg(windows)]
        os::Handle::Toast(os::toast_tag(tag)).close().await;
    }
}
