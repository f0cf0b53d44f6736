//! Downloads a reply's body, within the limit on its size and the budget for memory.

use std::time::{Duration, Instant};

use reqwest::Response;

use super::memory::Meter;
use super::{QueueTime, transport_error};
use crate::Failure;

/// A host may fairly hang up on a client that has read nothing for this long.
const LONG_PAUSE: Duration = Duration::from_secs(5);

/// Also returns how long the download was paused for lack of memory.
pub(super) async fn read(
    mut response: Response,
    host: &str,
    limit: usize,
    meter: &mut Meter,
    queue_time: &QueueTime,
) -> Result<(Vec<u8>, Duration), Failure> {
    let mut body = Vec::new();
    let mut paused = Duration::ZERO;
    while let Some(chunk) = response.chunk().await.map_err(|error| cut_off(host, error, paused))? {
        if body.len() + chunk.len() > limit {
            return Err(Failure::remote(format!(
                "The reply from {host} is larger than the limit of {} MiB. Check the address.",
                limit >> 20
            )));
        }
        body.extend_from_slice(&chunk);
        if !meter.add(chunk.len()) {
            let _queued = queue_time.enter();
            let began = Instant::now();
            meter.wait_for_room().await;
            paused += began.elapsed();
        }
    }
    Ok((body, paused))
}

fn cut_off(host: &str, error: reqwest::Error, paused: Duration) -> Failure {
    let failure = transport_error::explain(host, error);
    if paused < LONG_PAUSE {
        return failure;
    }
    let why = "Perch was busy with other large replies, and this one waited too long. Perch keeps trying.";
    Failure { detail: failure.detail, ..Failure::internal(why) }
}
