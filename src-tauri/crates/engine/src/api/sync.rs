//! "Sync now", and the single sync of a command.

use perch_model::views::Synced;
use perch_model::{ApiError, STOPPED};
use perch_store::{StoreError, connectors};

use super::SyncNow;
use crate::connectors::find_connector;
use crate::engine::Engine;

pub(super) async fn sync(engine: &Engine, call: SyncNow) -> Result<Vec<Synced>, ApiError> {
    let editing = engine.editor.lock().await;
    let mut chosen = Vec::new();
    for name in &call.names {
        chosen.push(find_connector(&engine.store, name).await?);
    }
    if call.names.is_empty() {
        chosen = engine.store.read(connectors::all).await?;
        chosen.retain(|connector| !connector.paused);
    }
    let mut seen = std::collections::HashSet::new();
    chosen.retain(|connector| seen.insert(connector.id));
    if chosen.iter().any(|one| one.settings.keyring_keys().next().is_some()) {
        engine.vault.allow_prompt();
    }
    let asked: Vec<_> =
        chosen.into_iter().map(|one| (engine.loops.request_sync(one.id), one.name)).collect();
    drop(editing);

    let answers = async {
        let mut results = Vec::new();
        // The last to begin tends to end last, so this order spares a wake-up for each of the others.
        for (answer, name) in asked.into_iter().rev() {
            let stopped = |_| Synced { name, ok: false, message: STOPPED.into() };
            results.push(answer.await.unwrap_or_else(stopped));
        }
        results.reverse();
        results
    };
    // A started engine indexes in the background already.
    let results = tokio::select! {
        results = answers => results,
        never = engine.inbox.index_during_sync(), if !engine.tasks.is_started() => match never {},
    };
    if engine.tasks.is_stopping() {
        return Err(StoreError::Closed.into());
    }
    // If Perch is only ever run as single syncs, nothing else applies retention.
    engine.inbox.maintain(!engine.tasks.is_started()).await;
    Ok(results)
}
