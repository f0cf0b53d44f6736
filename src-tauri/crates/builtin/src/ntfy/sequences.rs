//! A publisher can replace a message, or take it back. The earlier one then counts as read.

use std::collections::VecDeque;
use std::sync::Mutex;

use perch_connector::{Context, Failure, Mirror, locked};

use super::entry::Entry;

/// Enough for all the steps that one poll can bring, and for those that the next repeats.
const REMEMBERED: usize = 2000;

/// The latest steps, newest first: each one's sequence and its own id.
#[derive(Default)]
pub struct Sequences(Mutex<VecDeque<(String, String)>>);

impl Sequences {
    /// A step that is repeated keeps its place.
    pub fn note(&self, entry: &Entry) {
        let mut steps = locked(&self.0);
        if entry.is_news() && steps.iter().all(|(_, id)| *id != entry.id) {
            steps.push_front((entry.sequence(), entry.id.clone()));
            steps.truncate(REMEMBERED);
        }
    }

    /// Whether a later step follows the message with this source.
    pub fn is_outdated(&self, source: &str) -> bool {
        let Some((sequence, own)) = Entry::parse_source(source) else { return false };
        let steps = locked(&self.0);
        steps.iter().find(|(other, _)| other == sequence).is_some_and(|(_, latest)| latest != own)
    }
}

#[async_trait::async_trait]
impl Mirror for Sequences {
    /// ntfy has no read marks. Clearing a message would take it from every other subscriber.
    async fn mark_read(&self, _: &Context, _: &str) -> Result<(), Failure> {
        Ok(())
    }

    async fn read_there(&self, _: &Context, sources: &[String]) -> Result<Vec<String>, Failure> {
        Ok(sources.iter().filter(|source| self.is_outdated(source)).cloned().collect())
    }

    fn marks_threads(&self) -> bool {
        false
    }
}
