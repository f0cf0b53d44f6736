//! Who holds the data folder, and how everyone else reaches them.
//!
//! The holder listens on a local socket that only the user can open. Each line on it is one JSON
//! value: a greeting from the holder, then requests and their answers in turn.

mod address;
mod client;
mod pool;
mod server;

use std::time::Duration;

use perch_model::ApiError;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::folder::{Folder, Lease};

pub use client::{Connection, Lost};
pub use pool::ConnectionPool;
pub use server::{REQUEST_LIMIT, Server};

/// How long a folder may be held by a process that does not answer.
const ANSWER_WAIT: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Tray,
    Serve,
    /// A command that holds the folder only until it is done.
    OneShot,
}

/// What one process asks of another, rather than of its engine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Demand {
    /// Show the window on this page, or act on the `perch://` link of a notification.
    Open(String),
    /// Let go of the folder.
    Yield,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Call { method: String, params: Value },
    Demand(Demand),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Hello(Role),
    Ok(Value),
    Error(ApiError),
    /// The holder is leaving and has run no request since its last answer.
    Leaving,
}

pub enum Access {
    Held(Lease),
    Through(Connection),
}

/// The folder itself if it is free, or else a connection to its holder.
pub async fn reach(folder: &Folder) -> Result<Access, ApiError> {
    let trying = async {
        loop {
            if let Some(lease) = folder.lease()? {
                address::remove_address_file(folder);
                return Ok(Access::Held(lease));
            }
            if let Ok(connection) = Connection::open(folder).await {
                return Ok(Access::Through(connection));
            }
            tokio::time::sleep(RETRY).await;
        }
    };
    tokio::time::timeout(ANSWER_WAIT, trying).await.unwrap_or_else(|_| {
        let folder = folder.path().display();
        Err(ApiError::failed(format!(
            "Another Perch holds {folder} and does not answer. End it, and try again."
        )))
    })
}

/// The folder for an engine that means to stay. It waits for a one-shot command, and the tray app
/// takes over from `serve`. Any other holder stays, and the caller gets a connection to it.
pub async fn claim(folder: &Folder, role: Role) -> Result<Access, ApiError> {
    loop {
        match reach(folder).await? {
            Access::Through(mut holder) if holder.role() != role && holder.role() != Role::Tray => {
                if holder.demand(Demand::Yield).await.is_ok() {
                    holder.closed().await;
                }
            }
            access => return Ok(access),
        }
    }
}
