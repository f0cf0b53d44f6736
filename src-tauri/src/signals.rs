//! What the app tells its page, which keeps one request open to hear it.
//!
//! Tauri's events would do, but they arrive as scripts, and WebKitGTK answers a script by starting a
//! JavaScript engine in the app's own process, for good.

use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

/// Counted from the window's opening, so a page that is still loading misses nothing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heard {
    changes: u32,
    visits: u32,
    /// Where the latest visit leads.
    page: String,
    /// How often closing or quitting was held up.
    holds: u32,
    /// The latest of those was a Quit.
    quitting: bool,
}

#[derive(Default)]
pub struct Signals {
    heard: watch::Sender<Heard>,
    has_unsaved: AtomicBool,
}

impl Signals {
    /// For a new window.
    pub fn reset(&self) {
        self.heard.send_replace(Heard::default());
    }

    pub fn changed(&self) {
        self.heard.send_modify(|heard| heard.changes = heard.changes.wrapping_add(1));
    }

    /// Ends the request of a page that is gone, along with its edits.
    pub fn closed(&self) {
        self.set_unsaved(false);
        self.changed();
    }

    pub fn visit(&self, page: &str) {
        self.heard
            .send_modify(|heard| (heard.visits, heard.page) = (heard.visits + 1, page.into()));
    }

    pub fn set_unsaved(&self, has_unsaved: bool) {
        self.has_unsaved.store(has_unsaved, Ordering::Relaxed);
    }

    /// Whether unsaved edits hold up this closing or quitting. They do so once.
    pub fn holds_up(&self, quitting: bool) -> bool {
        let holds = self.has_unsaved.swap(false, Ordering::Relaxed);
        if holds {
            self.heard
                .send_modify(|heard| (heard.holds, heard.quitting) = (heard.holds + 1, quitting));
        }
        holds
    }

    pub async fn after(&self, known: Option<Heard>) -> Heard {
        let mut heard = self.heard.subscribe();
        let news = heard.wait_for(|heard| Some(heard) != known.as_ref()).await;
        news.map(|news| news.clone()).unwrap_or_default()
    }
}
