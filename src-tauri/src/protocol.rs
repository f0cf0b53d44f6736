//! What the tray's process and the window's say to each other: one JSON value on a line, through the
//! window's standard input and output. Calls of the API go through the socket instead.

use serde::{Deserialize, Serialize};

/// The argument with which the window's process is started.
pub const WINDOW_FLAG: &str = "--window";

/// From the tray. The first one is a `Prepare` or a `Show`.
#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// Load the window unseen, for a `Show` that is likely to come. It gets no answer.
    Prepare,
    /// With the activation `token` of a click, the desktop lets the window come to the front.
    Show { page: String, token: Option<String> },
    /// Unless it is forced, unsaved changes block the first one.
    Quit { forced: bool },
    /// The page should read its data again. It gets no answer.
    Changed,
}

/// From the window. The tray reads nothing after `Failed`, `Closed` or `Quit`.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// The oldest unanswered request is done.
    Done,
    /// For the log.
    Warning(String),
    /// Why the window could not be opened.
    Failed(String),
    Closed,
    /// The whole app is to end.
    Quit,
}

pub fn line(message: &impl Serialize) -> String {
    serde_json::to_string(message).unwrap_or_default() + "\n"
}
