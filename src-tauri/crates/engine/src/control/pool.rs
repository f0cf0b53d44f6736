//! Calls to the folder's holder from a process that makes several at once.

use std::sync::Mutex;

use perch_model::ApiError;
use perch_ports::locked;
use serde_json::Value;

use super::Connection;
use crate::engine::Call;
use crate::folder::Folder;

/// A connection carries one call at a time, so each call takes an idle one or opens another.
pub struct ConnectionPool {
    folder: Folder,
    idle: Mutex<Vec<Connection>>,
}

impl ConnectionPool {
    /// More idle connections than this are closed.
    const KEPT: usize = 8;

    pub fn new(folder: Folder) -> Self {
        Self { folder, idle: Mutex::default() }
    }

    pub async fn call<C: Call>(&self, call: C) -> Result<C::Output, ApiError> {
        Ok(serde_json::from_value(self.dispatch(C::NAME, serde_json::to_value(call)?).await?)?)
    }

    pub async fn dispatch(&self, method: &str, params: Value) -> Result<Value, ApiError> {
        let gone =
            |_| ApiError::failed("Perch does not answer. Close this window and open it again.");
        let idle = locked(&self.idle).pop();
        let mut connection = match idle {
            Some(connection) => connection,
            None => Connection::open(&self.folder).await.map_err(gone)?,
        };
        let answer = connection.dispatch(method, params).await.map_err(gone)?;
        let mut idle = locked(&self.idle);
        idle.push(connection);
        idle.truncate(Self::KEPT);
        answer
    }
}
