//! The client's end of the socket.

use futures_util::{SinkExt, StreamExt};
use interprocess::local_socket::tokio::Stream;
use perch_model::ApiError;
use serde_json::Value;
use tokio_util::codec::{Framed, LinesCodec};

use super::{Answer, Demand, Request, Role, address};
use crate::engine::Call;
use crate::folder::Folder;

pub struct Connection {
    lines: Framed<Stream, LinesCodec>,
    role: Role,
}

/// The holder went away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lost {
    /// It did not run the request, which may be sent to the next holder.
    Before,
    /// It may have run the request.
    During,
}

impl Connection {
    pub async fn open(folder: &Folder) -> Result<Self, Lost> {
        let stream = address::connect(folder).await.map_err(|_| Lost::Before)?;
        let mut lines = Framed::new(stream, LinesCodec::new());
        match receive(&mut lines).await? {
            Answer::Hello(role) => Ok(Self { lines, role }),
            _ => Err(Lost::Before),
        }
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub async fn call<C: Call>(&mut self, call: &C) -> Result<Result<C::Output, ApiError>, Lost> {
        let params = match serde_json::to_value(call) {
            Ok(params) => params,
            Err(error) => return Ok(Err(error.into())),
        };
        let answer = self.dispatch(C::NAME, params).await?;
        Ok(answer.and_then(|value| Ok(serde_json::from_value(value)?)))
    }

    pub(super) async fn dispatch(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<Result<Value, ApiError>, Lost> {
        self.ask(&Request::Call { method: method.into(), params }).await
    }

    pub async fn demand(&mut self, demand: Demand) -> Result<(), Lost> {
        self.ask(&Request::Demand(demand)).await.map(drop)
    }

    /// Ends when the holder leaves.
    pub(super) async fn closed(mut self) {
        self.lines.next().await;
    }

    async fn ask(&mut self, request: &Request) -> Result<Result<Value, ApiError>, Lost> {
        let line = serde_json::to_string(request).map_err(|_| Lost::During)?;
        self.lines.send(line).await.map_err(|_| Lost::Before)?;
        match receive(&mut self.lines).await? {
            Answer::Ok(value) => Ok(Ok(value)),
            Answer::Error(error) => Ok(Err(error)),
            Answer::Leaving | Answer::Hello(_) => Err(Lost::Before),
        }
    }
}

async fn receive(lines: &mut Framed<Stream, LinesCodec>) -> Result<Answer, Lost> {
    let line = lines.next().await.and_then(Result::ok).ok_or(Lost::During)?;
    Ok(perch_model::parse_own_json(&line).unwrap_or_else(|error| Answer::Error(error.into())))
}
