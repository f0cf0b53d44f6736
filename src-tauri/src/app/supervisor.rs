//! Starts the window's process when a page is asked for, and passes requests on to it. A request that
//! a closing, crashed or frozen window leaves unanswered goes to the next one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use perch_desktop::Notifications;
use perch_engine::Engine;
use perch_ports::{Notification, Notifier};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::window_process::WindowProcess;
use super::window_program::WindowProgram;
use crate::protocol::{Report, Request};

/// A sync changes things many times a second, and the window re-reads no more often than this.
const REFRESH: Duration = Duration::from_millis(120);
/// Long enough for a first opening from a slow disk.
const SHOW_TIMEOUT: Duration = Duration::from_secs(30);
const QUIT_TIMEOUT: Duration = Duration::from_secs(5);
/// The spare holds all of a web view's memory, and an alert may stay for hours.
const SPARE_LIFE: Duration = Duration::from_secs(60);
/// A clicked alert leaves the screen just before its request arrives.
const SPARE_LINGER: Duration = Duration::from_secs(2);

enum Ending {
    Closed,
    Quit,
    Failed(String),
}

pub struct Supervisor {
    program: WindowProgram,
    engine: Engine,
    notifier: Arc<Notifications>,
    requests: UnboundedReceiver<Request>,
    /// Oldest first.
    unanswered: VecDeque<Request>,
    /// A process that has been asked for no page yet.
    spare: Option<WindowProcess>,
}

impl Supervisor {
    pub fn new(
        program: WindowProgram,
        engine: Engine,
        notifier: Arc<Notifications>,
        requests: UnboundedReceiver<Request>,
    ) -> Self {
        Self { program, engine, notifier, requests, unanswered: VecDeque::new(), spare: None }
    }

    /// Returns when the app is to quit, with the window closed.
    pub async fn run(mut self) {
        while let Some(request @ Request::Show { .. }) = self.next_request().await {
            #[cfg(windows)]
            if super::webview::offer_if_missing() {
                continue;
            }
            let spare = self.spare.take().and_then(WindowProcess::if_running);
            let ending = match spare.map_or_else(|| WindowProcess::spawn(&self.program), Ok) {
                Ok(process) => self.serve(process, request).await,
                Err(error) => Ending::Failed(error.to_string()),
            };
            match ending {
                Ending::Closed => {}
                Ending::Quit => return,
                Ending::Failed(why) => self.report_failure(&why).await,
            }
        }
    }

    async fn next_request(&mut self) -> Option<Request> {
        if let Some(request) = self.unanswered.pop_front() {
            return Some(request);
        }
        let keeping = keep_spare(&mut self.spare, &self.program, self.notifier.has_alert());
        tokio::select! {
            request = self.requests.recv() => request,
            () = keeping, if cfg!(target_os = "linux") => None,
        }
    }

    /// The `first` request is never repeated, or a window that crashes as it opens
    /// would be started for ever.
    async fn serve(&mut self, mut process: WindowProcess, first: Request) -> Ending {
        let engine = self.engine.clone();
        let mut change = Box::pin(next_change(&engine, engine.changes(), Duration::ZERO));
        let mut is_opening = true;
        let mut deadline = Instant::now() + SHOW_TIMEOUT;
        process.send(first);
        self.unanswered.iter().for_each(|request| process.send(request.clone()));
        let fault = loop {
            let is_waiting = is_opening || !self.unanswered.is_empty();
            tokio::select! {
                Some(request) = self.requests.recv() => {
                    process.send(request.clone());
                    self.unanswered.push_back(request);
                    let due = Instant::now() + self.answer_timeout();
                    deadline = if is_waiting { deadline.min(due) } else { due };
                }
                changes = &mut change => {
                    process.send(Request::Changed);
                    change.set(next_change(&engine, changes, REFRESH));
                }
                () = sleep_until(deadline), if is_waiting => break "it does not answer",
                report = process.next_report() => match report {
                    Some(Report::Done) => {
                        if !std::mem::take(&mut is_opening) {
                            self.unanswered.pop_front();
                        }
                        deadline = Instant::now() + self.answer_timeout();
                    }
                    Some(Report::Warning(text)) => log::warn!("{text}"),
                    Some(Report::Failed(why)) => return end(process, Ending::Failed(why)).await,
                    Some(Report::Closed) => return end(process, Ending::Closed).await,
                    Some(Report::Quit) => return end(process, Ending::Quit).await,
                    None => break "it ended unexpectedly",
                },
            }
        };
        process.kill().await;
        if self.is_quitting() {
            return Ending::Quit;
        }
        if is_opening {
            return Ending::Failed(fault.into());
        }
        log::warn!("The window was lost: {fault}.");
        Ending::Closed
    }

    fn is_quitting(&self) -> bool {
        self.unanswered.iter().any(|request| matches!(request, Request::Quit { .. }))
    }

    fn answer_timeout(&self) -> Duration {
        if self.is_quitting() { QUIT_TIMEOUT } else { SHOW_TIMEOUT }
    }

    async fn report_failure(&self, why: &str) {
        log::error!("The window could not be opened: {why}.");
        let notification = Notification {
            tag: "window".into(),
            title: "Perch Cannot Open Its Window".into(),
            body: format!("The cause: {why}. Perch goes on working in the tray."),
            urgent: false,
            page: perch_engine::page::HOME.into(),
        };
        let _ = self.notifier.show(notification).await;
    }
}

/// When an alert appears, loads the window unseen for a while, so that a click finds it ready. On
/// Linux, starting WebKit's processes is most of an opening.
async fn keep_spare(
    spare: &mut Option<WindowProcess>,
    program: &WindowProgram,
    mut has_alert: watch::Receiver<bool>,
) {
    has_alert.mark_unchanged();
    while has_alert.changed().await.is_ok() {
        if !*has_alert.borrow_and_update() {
            continue;
        }
        *spare = WindowProcess::spawn(program).ok();
        spare.iter().for_each(|process| process.send(Request::Prepare));
        let _ = timeout(SPARE_LIFE, async {
            while *has_alert.borrow_and_update() {
                let Ok(()) = has_alert.changed().await else { return };
                sleep(SPARE_LINGER).await;
            }
        })
        .await;
        *spare = None;
    }
}

async fn end(process: WindowProcess, ending: Ending) -> Ending {
    process.release().await;
    ending
}

/// Waits for `pause`, and then until the window's data may have changed.
async fn next_change(
    engine: &Engine,
    mut changes: watch::Receiver<()>,
    pause: Duration,
) -> watch::Receiver<()> {
    sleep(pause).await;
    tokio::select! {
        Ok(()) = changes.changed() => {}
        () = engine.next_tick() => {}
    }
    changes
}
