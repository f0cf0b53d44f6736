//! Starts the window's process when a page is asked for, and passes requests on to it. A request that
//! a closing, crashed or frozen window leaves unanswered goes to the next one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use perch_engine::Engine;
use perch_ports::{Notification, Notifier};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use super::window_process::WindowProcess;
use crate::protocol::{Report, Request};

/// A sync changes things many times a second, and the window re-reads no more often than this.
const REFRESH: Duration = Duration::from_millis(120);
/// Long enough for a first opening from a slow disk.
const SHOW_TIMEOUT: Duration = Duration::from_secs(30);
const QUIT_TIMEOUT: Duration = Duration::from_secs(5);

enum Ending {
    Closed,
    Quit,
    Failed(String),
}

pub struct Supervisor {
    engine: Engine,
    notifier: Arc<dyn Notifier>,
    requests: UnboundedReceiver<Request>,
    /// Oldest first.
    unanswered: VecDeque<Request>,
}

impl Supervisor {
    pub fn new(
        engine: Engine,
        notifier: Arc<dyn Notifier>,
        requests: UnboundedReceiver<Request>,
    ) -> Self {
        Self { engine, notifier, requests, unanswered: VecDeque::new() }
    }

    /// Returns when the app is to quit, with the window closed.
    pub async fn run(mut self) {
        while let Some(Request::Show { page, token }) = self.next_request().await {
            #[cfg(windows)]
            if super::webview::offer_if_missing() {
                continue;
            }
            let ending = match WindowProcess::spawn(token.as_deref()) {
                Ok(process) => self.serve(process, page).await,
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
        match self.unanswered.pop_front() {
            None => self.requests.recv().await,
            request => request,
        }
    }

    /// The request for the first `page` is never repeated, or a window that crashes as it opens
    /// would be started for ever.
    async fn serve(&mut self, mut process: WindowProcess, page: String) -> Ending {
        let engine = self.engine.clone();
        let mut change = Box::pin(next_change(&engine, engine.changes(), Duration::ZERO));
        let mut is_opening = true;
        let mut deadline = Instant::now() + SHOW_TIMEOUT;
        process.send(Request::Show { page, token: None });
        self.unanswered.iter().for_each(|request| process.send(request.clone()));
        let fault = loop {
            let is_waiting = is_opening || !self.unanswered.is_empty();
            tokio::select! {
                Some(request) = self.requests.recv() => {
                    let is_quit = matches!(request, Request::Quit { .. });
                    let due = Instant::now() + if is_quit { QUIT_TIMEOUT } else { SHOW_TIMEOUT };
                    deadline = if is_waiting { deadline.min(due) } else { due };
                    process.send(request.clone());
                    self.unanswered.push_back(request);
                }
                changes = &mut change => {
                    process.send(Request::Changed);
                    change.set(next_change(&engine, changes, REFRESH));
                }
                () = sleep_until(deadline), if is_waiting => break "it does not answer",
                report = process.next_report() => match report {
                    Some(Report::Done) if is_opening => is_opening = false,
                    Some(Report::Done) => drop(self.unanswered.pop_front()),
                    Some(Report::Warning(text)) => log::warn!("{text}"),
                    Some(Report::Failed(why)) => return end(process, Ending::Failed(why)).await,
                    Some(Report::Closed) => return end(process, Ending::Closed).await,
                    Some(Report::Quit) => return end(process, Ending::Quit).await,
                    None => break "it ended unexpectedly",
                },
            }
        };
        process.kill().await;
        if self.unanswered.iter().any(|request| matches!(request, Request::Quit { .. })) {
            return Ending::Quit;
        }
        if is_opening {
            return Ending::Failed(fault.into());
        }
        log::warn!("The window was lost: {fault}.");
        Ending::Closed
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
