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
const PREVIEW_LIFETIME: Duration = Duration::from_secs(15);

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

struct Kept {
    key: Key,
    at: Instant,
    serves_previews: bool,
    reply: Reply,
}

#[derive(Default)]
pub(super) struct TestedReplies(Arc<Mutex<Vec<Kept>>>);

impl TestedReplies {
    pub fn keep(&self, key: Key, reply: Reply, serves_previews: bool) {
        let mut all = locked(&self.0);
        all.retain(|kept| kept.key != key);
        all.push(Kept { key, at: Instant::now(), serves_previews, reply });
        while all.iter().map(|kept| kept.reply.body.len()).sum::<usize>() > REPLY_LIMIT {
            all.remove(0);
        }
        let all = Arc::downgrade(&self.0);
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            if let Some(all) = all.upgrade() {
                locked(&all).retain(|kept| kept.at.elapsed() < LIFETIME);
            }
        });
    }

    /// The reply to use in place of a download, if there is one.
    pub fn find(&self, key: &Key, reuse: Reuse) -> Option<Reply> {
        let mut all = locked(&self.0);
        let place = all.iter().position(|kept| kept.key == *key)?;
        let is_fresh = all[place].serves_previews && all[place].at.elapsed() < PREVIEW_LIFETIME;
        match reuse {
            Reuse::Take => Some(all.remove(place).reply),
            Reuse::Keep if is_fresh => Some(all[place].reply.clone()),
            Reuse::Keep | Reuse::No => None,
        }
    }
}
