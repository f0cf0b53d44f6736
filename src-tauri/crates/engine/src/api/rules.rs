//! Calls about rules and their history.

use perch_model::{ApiError, FiringId, RuleId, tag};
use perch_store::{connectors, events};

use super::*;
use crate::engine::Engine;
use crate::rules::Samples;

pub(super) async fn list_rules(engine: &Engine, _: ListRules) -> Result<Vec<RuleView>, ApiError> {
    Ok(engine.rules.list().await?)
}

pub(super) async fn save_rule(engine: &Engine, call: SaveRule) -> Result<i64, ApiError> {
    let _editing = engine.editor.lock().await;
    let id = engine.rules.save(call.id.map(RuleId), call.rule).await?;
    engine.outbox.end_backoff(&tag::firings(id));
    Ok(id.0)
}

pub(super) async fn enable_rule(engine: &Engine, call: EnableRule) -> Result<(), ApiError> {
    engine.rules.enable(RuleId(call.id), call.enabled).await
}

pub(super) async fn remove_rule(engine: &Engine, call: RemoveRule) -> Result<(), ApiError> {
    engine.rules.remove(RuleId(call.id)).await?;
    if !call.undoable {
        engine.rules.purge(RuleId(call.id)).await?;
        delete_unused_secrets(engine, tag::SECRET_DELETIONS).await?;
    }
    Ok(())
}

pub(super) async fn restore_rule(engine: &Engine, call: RestoreRule) -> Result<(), ApiError> {
    // First, so that the write wakes all that the rule owes, and not one delivery as a probe.
    engine.outbox.end_backoff(&tag::firings(RuleId(call.id)));
    engine.rules.restore(RuleId(call.id)).await
}

pub(super) async fn preview_rule(engine: &Engine, call: PreviewRule) -> Result<Matches, ApiError> {
    engine.rules.preview(&call.when, true).await
}

pub(super) async fn preview_rule_briefly(
    engine: &Engine,
    call: PreviewRuleBriefly,
) -> Result<Matches, ApiError> {
    engine.rules.preview(&call.when, false).await
}

pub(super) async fn preview_stored(
    engine: &Engine,
    call: PreviewStored,
) -> Result<StoredMatches, ApiError> {
    engine.rules.preview_stored(&call.when).await
}

pub(super) async fn apply_rule(engine: &Engine, call: ApplyRule) -> Result<AppliedRule, ApiError> {
    engine.rules.apply_to_stored(RuleId(call.id)).await
}

pub(super) async fn reorder_rules(engine: &Engine, call: ReorderRules) -> Result<(), ApiError> {
    Ok(engine.rules.reorder(call.ids.into_iter().map(RuleId).collect()).await?)
}

pub(super) async fn try_rule(engine: &Engine, call: TryRule) -> Result<(), ApiError> {
    engine.rules.send_test(RuleId(call.id), samples(engine).await?).await?;
    engine.outbox.end_backoff(&tag::firings(RuleId(call.id)));
    Ok(())
}

pub(super) async fn list_event_types(
    engine: &Engine,
    _: ListEventTypes,
) -> Result<Vec<String>, ApiError> {
    Ok(engine.store.read(events::types).await?)
}

pub(super) async fn list_event_examples(
    engine: &Engine,
    _: ListEventExamples,
) -> Result<Vec<EventExample>, ApiError> {
    Ok(samples(engine).await?.into_examples())
}

async fn samples(engine: &Engine) -> Result<Samples, ApiError> {
    let connectors = engine.store.read(connectors::all).await?;
    Ok(Samples::of(&engine.plugins.all(), &connectors, engine.clock.now()))
}

pub(super) async fn list_firings(
    engine: &Engine,
    call: ListFirings,
) -> Result<Vec<Firing>, ApiError> {
    Ok(engine.rules.history(call.rule.map(RuleId), call.limit).await?)
}

pub(super) async fn retry_firing(engine: &Engine, call: RetryFiring) -> Result<(), ApiError> {
    engine.rules.retry_firing(FiringId(call.id)).await?;
    engine.outbox.end_backoff(tag::FIRINGS);
    Ok(())
}
