//! The holder's end of the socket.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;
use perch_model::ApiError;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::codec::{Framed, LinesCodec};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{Answer, Demand, Request, Role, address};
use crate::engine::Engine;

/// The longest request, in bytes.
pub const REQUEST_LIMIT: usize = 64 * 1024 * 1024;
/// How long a leaving holder waits for a client that does not take its answer.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

pub struct Server {
    engine: Engine,
    leaving: CancellationToken,
    clients: TaskTracker,
}

impl Server {
    /// Listens, and hands on what other processes demand of this one.
    pub fn start(
        engine: &Engine,
        role: Role,
    ) -> Result<(Self, mpsc::UnboundedReceiver<Demand>), ApiError> {
        let (listener, published) = address::listen(&engine.folder).map_err(|error| {
            ApiError::failed(format!(
                "Perch cannot listen in its data folder: {error}. Check that it is writable."
            ))
        })?;
        let (demands, received) = mpsc::unbounded_channel();
        let server = Self {
            engine: engine.clone(),
            leaving: CancellationToken::new(),
            clients: TaskTracker::new(),
        };
        let handler = RequestHandler {
            engine: engine.clone(),
            role,
            demands,
            leaving: server.leaving.clone(),
        };
        let clients = server.clients.clone();
        server.clients.spawn(async move {
            while let Some(accepted) = handler.leaving.run_until_cancelled(listener.accept()).await
            {
                match accepted {
                    Ok(stream) => drop(clients.spawn(handler.clone().serve(stream))),
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                }
            }
            drop((listener, published));
        });
        Ok((server, received))
    }

    /// Stops the engine too, which cuts short the calls that wait for it.
    pub async fn stop(self) {
        // Remove the address before releasing the folder, whose next holder publishes its own.
        self.leaving.cancel();
        self.engine.stop_tasks().await;
        self.clients.close();
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, self.clients.wait()).await;
        self.engine.stop().await;
    }
}

#[derive(Clone)]
struct RequestHandler {
    engine: Engine,
    role: Role,
    demands: mpsc::UnboundedSender<Demand>,
    leaving: CancellationToken,
}

impl RequestHandler {
    async fn serve(self, stream: Stream) {
        let mut lines = Framed::new(stream, LinesCodec::new_with_max_length(REQUEST_LIMIT));
        let mut answer = Answer::Hello(self.role);
        loop {
            let Ok(line) = serde_json::to_string(&answer) else { return };
            if lines.send(line).await.is_err() || matches!(answer, Answer::Leaving) {
                return;
            }
            answer = match self.leaving.run_until_cancelled(lines.next()).await {
                None => Answer::Leaving,
                Some(Some(Ok(line))) => {
                    self.answer(&line).await.map_or_else(Answer::Error, Answer::Ok)
                }
                Some(_) => return,
            };
        }
    }

    async fn answer(&self, line: &str) -> Result<Value, ApiError> {
        let not_understood = |_| {
            ApiError::invalid("The running Perch does not understand this request. Restart it.")
        };
        match serde_json::from_str(line).map_err(not_understood)? {
            Request::Call { method, params } => self.engine.dispatch(&method, params).await,
            Request::Demand(demand) => {
                let _ = self.demands.send(demand);
                Ok(Value::Null)
            }
        }
    }
}
