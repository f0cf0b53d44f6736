//! Downloads and unpacks a reply's body, within the limit on its size and the budget for memory.

use std::error::Error;
use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap, TRANSFER_ENCODING};
use reqwest::{Response, Version};
use url::Url;

use super::memory::Meter;
use super::{QueueTime, compression, host_of, transport_error};
use crate::Failure;

/// A host may fairly hang up on a client that has read nothing for this long.
const LONG_PAUSE: Duration = Duration::from_secs(5);
const PIECE: u64 = 64 * 1024;

#[derive(Clone, Copy)]
pub(super) enum Limit {
    /// A longer body is a failure.
    Whole(usize),
    /// The rest of a longer body is left unread.
    Start(usize),
}

pub(super) struct Download<'a> {
    pub url: &'a Url,
    pub limit: Limit,
    pub meter: Meter,
    pub queue_time: &'a QueueTime,
    /// How long it waited for memory.
    pub paused: Duration,
}

impl Download<'_> {
    pub async fn read(
        &mut self,
        mut response: Response,
        headers: &HeaderMap,
    ) -> Result<Vec<u8>, Failure> {
        let ends_by_hanging_up = response.version() <= Version::HTTP_11
            && !headers.contains_key(CONTENT_LENGTH)
            && !headers.contains_key(TRANSFER_ENCODING);
        let mut body = Vec::new();
        loop {
            let chunk = match response.chunk().await {
                Ok(Some(chunk)) => chunk,
                Ok(None) => break,
                // Many servers close a TLS connection without saying so first.
                Err(error) if ends_by_hanging_up && is_hang_up(&error) => break,
                Err(error) => return Err(self.cut_off(error)),
            };
            body.extend_from_slice(&chunk);
            if !self.admit(chunk.len(), body.len()).await? {
                break;
            }
        }
        let label = headers.get(CONTENT_ENCODING).and_then(|label| label.to_str().ok());
        let label = label.unwrap_or_default().to_ascii_lowercase();
        // A redirect's body is never used, so it cannot be damaged.
        if !response.status().is_redirection()
            && let Some(unpacker) = compression::unpacker(&label, &body)
        {
            return self.unpack(unpacker).await;
        }
        Ok(body)
    }

    async fn unpack(&mut self, mut unpacker: impl Read) -> Result<Vec<u8>, Failure> {
        let mut body = Vec::new();
        loop {
            let read = match unpacker.by_ref().take(PIECE).read_to_end(&mut body) {
                Ok(read) => read,
                // Some servers leave out the checksum at the end.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof && !body.is_empty() => 0,
                Err(error) => return Err(transport_error::damaged(self.url, error)),
            };
            if read == 0 || !self.admit(read, body.len()).await? {
                return Ok(body);
            }
        }
    }

    /// Counts `added` bytes of a body that now has `total`, and returns whether to read on.
    async fn admit(&mut self, added: usize, total: usize) -> Result<bool, Failure> {
        match self.limit {
            Limit::Whole(limit) if total > limit => {
                return Err(Failure::remote(format!(
                    "The reply from {} is larger than the limit of {} MiB. Check the address.",
                    host_of(self.url),
                    limit >> 20
                )));
            }
            Limit::Start(limit) if total > limit => return Ok(false),
            _ => {}
        }
        if !self.meter.add(added) {
            let _queued = self.queue_time.enter();
            let began = Instant::now();
            self.meter.wait_for_room().await;
            self.paused += began.elapsed();
        }
        Ok(true)
    }

    fn cut_off(&self, error: reqwest::Error) -> Failure {
        let failure = transport_error::explain(self.url, error);
        if self.paused < LONG_PAUSE {
            return failure;
        }
        let why = "Perch was busy with other large replies, and this one waited too long. Perch keeps trying.";
        Failure { detail: failure.detail, ..Failure::internal(why) }
    }
}

fn is_hang_up(error: &(dyn Error + 'static)) -> bool {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    let mut kinds = causes.filter_map(|cause| cause.downcast_ref().map(io::Error::kind));
    kinds.any(|kind| kind == ErrorKind::UnexpectedEof)
}
