//! The contract for services that have their own read marks, which Perch keeps in sync.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Context, Failure};

/// What the user can do to an item at its service, beyond reading it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ServiceAction {
    /// Takes it off the service's own list.
    #[default]
    Done,
    /// Asks the service to tell of its thread no more.
    Unsubscribe,
}

/// It is asked only about items marked [`crate::Item::mirrored`], by their `source`.
#[async_trait::async_trait]
pub trait Mirror: Send + Sync {
    /// Succeeds if the item is already read there, or gone.
    async fn mark_read(&self, cx: &Context, source: &str) -> Result<(), Failure>;

    /// Those of `sources` that have certainly been read there.
    async fn read_there(&self, cx: &Context, sources: &[String]) -> Result<Vec<String>, Failure>;

    /// What [`Self::act`] can do to this item. Makes no request.
    fn actions(&self, _source: &str, _metadata: &crate::Values) -> Vec<ServiceAction> {
        Vec::new()
    }

    /// Succeeds only once the service has done it.
    async fn act(
        &self,
        _: &Context,
        _source: &str,
        _metadata: &crate::Values,
        _: ServiceAction,
    ) -> Result<(), Failure> {
        Err(Failure::internal("This service has no such action."))
    }

    /// Ends a connection that was kept for a run of marks.
    async fn close(&self) {}

    /// Whether a mark covers an item's whole thread, and so must wait until all of that is read.
    fn marks_threads(&self) -> bool {
        true
    }
}
