//! Reads Perch's own settings file. Every later version must read what an earlier one wrote.

use perch_model::ApiError;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{ImportRow, PREFERENCES, unknown_format};
use crate::text_file;

/// The value of the field `perch`.
pub(super) const FORMAT: u64 = 1;

pub(super) fn read(text: &str) -> Result<Vec<ImportRow>, ApiError> {
    let file = text_file::json(text)
        .map_err(|error| ApiError::invalid(format!("The file is not valid JSON: {error}.")))?;
    let file = in_lower_case(&file);
    match file["perch"]
        .as_f64()
        .or_else(|| file["perch"].as_str()?.trim().parse().ok())
        .map(|format| format as u64)
    {
        Some(..=FORMAT) => {}
        Some(_) => {
            return Err(ApiError::invalid("A newer Perch wrote this file. Update Perch first."));
        }
        None => return Err(unknown_format()),
    }
    let listed = |key: &str| match &file[key] {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(in_lower_case).collect(),
        one => vec![in_lower_case(one)],
    };
    let mut rows = Vec::new();
    for (number, group) in (1..).zip(listed("groups")) {
        rows.push(row(group, &format!("Group {number}"), ImportRow::Group));
    }
    for (number, connector) in (1..).zip(listed("connectors")) {
        rows.push(row(connector, &format!("Connector {number}"), ImportRow::Connector));
    }
    for (number, mut rule) in (1..).zip(listed("rules")) {
        let enabled = rule.as_object_mut().and_then(|fields| fields.remove("enabled"));
        let enabled = enabled.is_none_or(|enabled| enabled == true || enabled == "true");
        rows.push(row(rule, &format!("Rule {number}"), |rule| ImportRow::Rule { rule, enabled }));
    }
    if !file["preferences"].is_null() {
        rows.push(row(file["preferences"].clone(), PREFERENCES, ImportRow::Preferences));
    }
    let others = file.as_object().into_iter().flatten().map(|(key, _)| key);
    let is_known = |key: &&String| {
        ["perch", "groups", "connectors", "rules", "preferences"].contains(&&***key)
    };
    rows.extend(others.filter(|key| !is_known(key)).map(|key| ImportRow::Unusable {
        name: key.clone(),
        why: "Perch reads only groups, connectors, rules and preferences from this file.".into(),
    }));
    Ok(rows)
}

/// A bad entry is reported, and does not keep the others out.
fn row<T: DeserializeOwned>(
    entry: Value,
    place: &str,
    wrap: impl FnOnce(T) -> ImportRow,
) -> ImportRow {
    let name = entry["name"].as_str().unwrap_or(place).to_owned();
    serde_path_to_error::deserialize(entry).map_or_else(
        |error| ImportRow::Unusable { name, why: format!("{}.", text_file::misfit(&error)) },
        wrap,
    )
}

/// For the levels of the file whose keys are all in lower case.
fn in_lower_case(value: &Value) -> Value {
    let Some(fields) = value.as_object() else { return value.clone() };
    fields.iter().map(|(key, value)| (key.trim().to_lowercase(), value.clone())).collect()
}
