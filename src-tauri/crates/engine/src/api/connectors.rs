//! Calls about connectors.

use perch_model::{ApiError, ConnectorId, group, tag};
use perch_store::connectors;
use serde_json::Value;

use super::*;
use crate::connectors::{SettingsEdit, TrialRequest, find_connector};
use crate::engine::Engine;

pub(super) async fn connector(
    engine: &Engine,
    call: GetConnector,
) -> Result<ConnectorDetail, ApiError> {
    engine.statuses.detail(find_connector(&engine.store, &call.name).await?).await
}

pub(super) async fn propose(engine: &Engine, call: Propose) -> Result<Proposed, ApiError> {
    engine.trials.propose(&call.text).await
}

pub(super) async fn discover(engine: &Engine, call: Discover) -> Result<Discovery, ApiError> {
    engine.trials.discover(&call.text, call.ask_directory).await
}

pub(super) async fn test_connector(
    engine: &Engine,
    call: TestConnector,
) -> Result<Preview, ApiError> {
    engine.trials.test(trial_request(call)).await
}

pub(super) async fn fetch_sample(engine: &Engine, call: FetchSample) -> Result<Value, ApiError> {
    engine.trials.fetch_sample(trial_request(call.trial)).await
}

pub(super) async fn begin_sign_in(
    engine: &Engine,
    call: BeginSignIn,
) -> Result<SignInPrompt, ApiError> {
    let BeginSignIn { plugin, name, settings, secrets, with_code } = call;
    let request = trial_request(TestConnector { plugin, name, settings, secrets });
    engine.trials.begin_sign_in(request, with_code).await
}

pub(super) async fn finish_sign_in(engine: &Engine, call: FinishSignIn) -> Result<(), ApiError> {
    engine.sign_ins.finish(&call.id).await
}

pub(super) async fn cancel_sign_in(engine: &Engine, call: CancelSignIn) -> Result<(), ApiError> {
    engine.sign_ins.cancel(&call.id).await;
    Ok(())
}

pub(super) async fn add_connector(
    engine: &Engine,
    call: AddConnector,
) -> Result<ConnectorStatus, ApiError> {
    add_connector_to(engine, AddConnectorTo { connector: call, group: None, noise: None }).await
}

pub(super) async fn add_connector_to(
    engine: &Engine,
    call: AddConnectorTo,
) -> Result<ConnectorStatus, ApiError> {
    let AddConnector { plugin, name, settings, secrets } = call.connector;
    let edit = SettingsEdit { values: settings, secrets };
    let group = group::parse(&call.group.unwrap_or_default())?;
    let own = Handling { noise: call.noise, ..Handling::default() };
    let id = engine.editor.add(&plugin, &name, edit, group, own).await?;
    engine.statuses.get(id).await
}

pub(super) async fn update_connector(
    engine: &Engine,
    call: UpdateConnector,
) -> Result<ConnectorStatus, ApiError> {
    let edit = SettingsEdit { values: call.settings, secrets: call.secrets };
    let connector = engine.editor.update(&call.name, call.rename, edit).await?;
    engine.watches.reload_all();
    delete_unused_secrets(engine, &tag::forget(&connector.uid, "")).await?;
    engine.statuses.get(connector.id).await
}

pub(super) async fn remove_connector(
    engine: &Engine,
    call: RemoveConnector,
) -> Result<i64, ApiError> {
    let connector = engine.editor.remove(&[call.name]).await?.remove(0);
    if !call.undoable {
        engine.editor.purge(connector.id).await?;
        delete_unused_secrets(engine, &tag::forget(&connector.uid, "")).await?;
        engine.inbox.release_space().await;
    }
    Ok(connector.id.0)
}

pub(super) async fn restore_connector(
    engine: &Engine,
    call: RestoreConnector,
) -> Result<ConnectorStatus, ApiError> {
    engine.editor.restore(&[ConnectorId(call.id)]).await?;
    engine.statuses.get(ConnectorId(call.id)).await
}

pub(super) async fn pause_connector(engine: &Engine, call: PauseConnector) -> Result<(), ApiError> {
    engine.editor.change(&[call.name], ConnectorChange::Pause(call.paused)).await.map(drop)
}

pub(super) async fn set_noise(engine: &Engine, call: SetNoise) -> Result<(), ApiError> {
    engine.editor.change(&[call.name], ConnectorChange::Noise(Some(call.noise))).await.map(drop)
}

pub(super) async fn acknowledge(engine: &Engine, call: Acknowledge) -> Result<(), ApiError> {
    let id = find_connector(&engine.store, &call.name).await?.id;
    Ok(engine.store.write(move |db| connectors::acknowledge(db, id)).await?)
}

fn trial_request(TestConnector { plugin, name, settings, secrets }: TestConnector) -> TrialRequest {
    TrialRequest { plugin, name, edit: SettingsEdit { values: settings, secrets } }
}
