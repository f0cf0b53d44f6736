//! Calls about all of Perch.

use perch_connector::TrustedCertificate;
use perch_model::{ApiError, NetworkSettings, Preferences};
use perch_store::state;

use super::*;
use crate::engine::Engine;
use crate::transfer::{self, Exported, ImportRow, Imported};

pub(super) async fn pause_all(engine: &Engine, call: PauseAll) -> Result<(), ApiError> {
    Ok(engine.editor.pause_all(call.paused).await?)
}

pub(super) async fn mute(engine: &Engine, call: Mute) -> Result<(), ApiError> {
    Ok(engine.store.write(move |db| state::set(db, state::MUTED_UNTIL, &call.until)).await?)
}

pub(super) async fn preferences(
    engine: &Engine,
    _: GetPreferences,
) -> Result<Preferences, ApiError> {
    Ok(engine.store.read(|db| state::get(db, state::PREFERENCES)).await?)
}

pub(super) async fn set_preferences(engine: &Engine, call: SetPreferences) -> Result<(), ApiError> {
    call.preferences.check()?;
    Ok(engine.store.write(move |db| state::set(db, state::PREFERENCES, &call.preferences)).await?)
}

pub(super) async fn network_settings(
    engine: &Engine,
    _: GetNetwork,
) -> Result<NetworkSettings, ApiError> {
    Ok(engine.client.settings().await?)
}

pub(super) async fn set_network(engine: &Engine, call: SetNetwork) -> Result<(), ApiError> {
    engine.client.configure(call.proxy, call.password, call.certificates).await?;
    engine.connectivity.retry_everything();
    Ok(())
}

pub(super) async fn trusted_certificates(
    engine: &Engine,
    _: GetTrustedCertificates,
) -> Result<Vec<TrustedCertificate>, ApiError> {
    Ok(engine.client.trusted().await?)
}

pub(super) async fn trust_certificate(
    engine: &Engine,
    call: TrustCertificate,
) -> Result<(), ApiError> {
    engine.client.set_trust(call.certificate, true).await?;
    engine.connectivity.retry_everything();
    Ok(())
}

pub(super) async fn distrust_certificate(
    engine: &Engine,
    call: DistrustCertificate,
) -> Result<(), ApiError> {
    Ok(engine.client.set_trust(call.certificate, false).await?)
}

pub(super) async fn read_import(_: &Engine, call: ReadImport) -> Result<Vec<ImportRow>, ApiError> {
    transfer::read_rows(&call.text)
}

pub(super) async fn import_rows(
    engine: &Engine,
    call: ImportRows,
) -> Result<Vec<Imported>, ApiError> {
    engine.transfer.import(call.rows).await
}

pub(super) async fn export(engine: &Engine, call: Export) -> Result<Exported, ApiError> {
    engine.transfer.export(call.opml).await
}

pub(super) async fn about(engine: &Engine, _: GetAbout) -> Result<Installation, ApiError> {
    Ok(Installation {
        version: env!("CARGO_PKG_VERSION").into(),
        data_folder: engine.folder.path().display().to_string(),
        log_folder: engine.folder.logs().display().to_string(),
        keyring_problem: engine.vault.problem().await.map(|problem| problem.to_string()),
    })
}
