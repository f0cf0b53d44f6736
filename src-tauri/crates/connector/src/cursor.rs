//! A cursor as it is stored: JSON text.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Batch, Failure, parse_own_json};

pub fn read<C: DeserializeOwned>(stored: Option<&str>) -> Result<Option<C>, Failure> {
    stored.map(parse_own_json).transpose().map_err(unusable)
}

pub fn write<C: Serialize>(batch: Batch<C>) -> Result<Batch<String>, Failure> {
    batch.try_map_cursor(|cursor| serde_json::to_string(&cursor)).map_err(unusable)
}

pub(crate) fn unusable(error: serde_json::Error) -> Failure {
    Failure::internal("The saved position cannot be used. Remove this connector and add it again.")
        .detail(error)
}
