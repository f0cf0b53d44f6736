//! Calls about groups, and about many connectors at once.

use perch_model::{ApiError, ConnectorId};

use super::*;
use crate::engine::Engine;

pub(super) async fn change_connectors(
    engine: &Engine,
    call: ChangeConnectors,
) -> Result<Vec<ConnectorMarks>, ApiError> {
    engine.editor.change(&call.names, call.change).await
}

pub(super) async fn restore_connector_marks(
    engine: &Engine,
    call: RestoreConnectorMarks,
) -> Result<(), ApiError> {
    engine.editor.restore_marks(call.marks).await
}

pub(super) async fn remove_connectors(
    engine: &Engine,
    call: RemoveConnectors,
) -> Result<Vec<i64>, ApiError> {
    Ok(engine.editor.remove(&call.names).await?.iter().map(|connector| connector.id.0).collect())
}

pub(super) async fn restore_connectors(
    engine: &Engine,
    call: RestoreConnectors,
) -> Result<(), ApiError> {
    engine.editor.restore(&call.ids.into_iter().map(ConnectorId).collect::<Vec<_>>()).await
}

pub(super) async fn set_handling(engine: &Engine, call: SetHandling) -> Result<(), ApiError> {
    engine.editor.set_handling(call.of, call.handling).await
}

pub(super) async fn rename_group(engine: &Engine, call: RenameGroup) -> Result<String, ApiError> {
    engine.editor.rename_group(&call.path, &call.name).await
}
