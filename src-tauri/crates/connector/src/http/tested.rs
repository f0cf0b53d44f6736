//! Keeps what a test of settings downloaded, for the first sync that follows it. Some servers allow
//! only one full download a day.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::HeaderMap;
use tokio::time::Instant;
use url::Url;

use super::{REPLY_LIMIT, Reply};
use crate::locked;

const LIFETIME: Duration = Duration::from_secs(600);

/// A request's part in that. See [`crate::Context::reuse`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    No,
    /// The request is a test, and its reply is kept.
    Keep,
    /// A reply that was kept for the same request is used, once, in place of a download.
    Take,
}

/// The address, and the headers that the reply may depend on.
pub(super) type Key = (Url, HeaderMap);

#[derive(Default)]
pub(super) struct TestedReplies(Arc<Mutex<Vec<(Key, Instant, Reply)>>>);

impl TestedReplies {
    pub fn keep(&self, key: Key, reply: Reply) {
        let mut kept = locked(&self.0);
        kept.retain(|(other, ..)| *other != key);
        kept.push((key, Instant::now() + LIFETIME, reply));
        while kept.iter().map(|(.., reply)| reply.body.len()).sum::<usize>() > REPLY_LIMIT {
            kept.remove(0);
        }
        let kept = Arc::downgrade(&self.0);
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            if let Some(kept) = kept.upgrade() {
                locked(&kept).retain(|(_, end, _)| *end > Instant::now());
            }
        });
    }

    pub fn take(&self, key: &Key) -> Option<Reply> {
        let mut kept = locked(&self.0);
        let place = kept.iter().position(|(other, ..)| other == key)?;
        Some(kept.remove(place).2)
    }
}
