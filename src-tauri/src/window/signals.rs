//! Signals from the window's process to its page, which receives them by long polling.
//!
//! Tauri's events are not used, because they arrive as scripts. To run a script, WebKitGTK starts a
//! second JavaScript engine.

use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

/// Counted from the window's opening, so a page that is still loading misses nothing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SignalState {
    changes: u32,
    visits: u32,
    /// The page of the latest navigation request.
    page: String,
    /// How many times unsaved changes have blocked a Close or Quit.
    blocked_closes: u32,
    /// The latest blocked action was a Quit.
    quitting: bool,
}

#[derive(Default)]
pub struct Signals {
    state: watch::Sender<SignalState>,
    has_unsaved: AtomicBool,
}

impl Signals {
    pub fn changed(&self) {
        self.state.send_modify(|state| state.changes = state.changes.wrapping_add(1));
    }

    pub fn visit(&self, page: &str) {
        self.state.send_modify(|state| {
            state.visits += 1;
            state.page = page.into();
        });
    }

    pub fn set_unsaved(&self, has_unsaved: bool) {
        self.has_unsaved.store(has_unsaved, Ordering::Relaxed);
    }

    /// Whether unsaved changes block this Close or Quit. They block only the first try.
    pub fn blocks_close(&self, quitting: bool) -> bool {
        let blocked_closes = self.has_unsaved.swap(false, Ordering::Relaxed);
        if blocked_closes {
            self.state.send_modify(|state| {
                state.blocked_closes += 1;
                state.quitting = quitting;
            });
        }
        blocked_closes
    }

    pub async fn after(&self, known: Option<SignalState>) -> SignalState {
        let mut state = self.state.subscribe();
        let news = state.wait_for(|state| Some(state) != known.as_ref()).await;
        news.map(|news| news.clone()).unwrap_or_default()
    }
}
