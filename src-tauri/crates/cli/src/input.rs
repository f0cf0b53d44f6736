//! Reads files as editors and shells really save them.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::problem::Problem;

const FILE_LIMIT: u64 = 16 * 1024 * 1024;

/// UTF-8, UTF-16 by its mark or its zero bytes, or else Windows-1252.
pub fn text_of(source: impl Read, name: &str) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    source
        .take(FILE_LIMIT + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(name, &error))?;
    if bytes.len() as u64 > FILE_LIMIT {
        return Err(Problem::Failed(format!(
            "{name} is larger than the limit of {} MiB.",
            FILE_LIMIT >> 20
        )));
    }
    let encoding = match bytes[..] {
        [0, 1..=255, ..] => encoding_rs::UTF_16BE,
        [1..=255, 0, ..] => encoding_rs::UTF_16LE,
        _ if std::str::from_utf8(&bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    Ok(encoding.decode(&bytes).0.into_owned())
}

/// A JSON file, or standard input for `-`. An error names the field or the line.
pub fn json_file<T: DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let name = path.display().to_string();
    let text = if name == "-" {
        text_of(std::io::stdin(), "Standard input")?
    } else {
        text_of(std::fs::File::open(path).map_err(|error| unreadable(&name, &error))?, &name)?
    };
    let value: serde_json::Value = serde_json::from_str(&bare_json(&text))
        .map_err(|error| Problem::Failed(format!("{name} is not valid JSON: {error}.")))?;
    if !value.is_object() {
        return Err(Problem::Failed(format!("{name} must hold one JSON object, in braces.")));
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let field = Some(error.path().to_string()).filter(|path| path != ".");
        let field = field.map(|path| format!("{path}: ")).unwrap_or_default();
        let cause = if field.contains("secret:") {
            "expected text in quotes".into()
        } else {
            error.inner().to_string()
        };
        Problem::Failed(format!("{name}: {field}{cause}."))
    })
}

/// Without comments, trailing commas, the fence of a pasted code block, or the Ctrl-Z of old
/// Windows editors. Lines keep their numbers.
fn bare_json(text: &str) -> String {
    let lines = text.trim_end_matches(['\u{1a}', '\0']).lines();
    let mut json = lines
        .map(|line| if line.starts_with("```") { "" } else { line })
        .collect::<Vec<_>>()
        .join("\n")
        + "\n";
    // What it cannot mend is left for the parser to name.
    let _ = json_strip_comments::strip(&mut json);
    json
}

fn unreadable(name: &str, error: &std::io::Error) -> Problem {
    Problem::Failed(format!("{name} cannot be read: {error}."))
}
