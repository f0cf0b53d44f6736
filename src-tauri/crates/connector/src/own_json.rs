//! Reads back what Perch has stored or sent.

/// Parses JSON that Perch wrote. There is no limit on nesting, because Perch wraps outside data
/// that may already be at the usual limit.
pub fn parse_own_json<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let mut json = serde_json::Deserializer::from_str(text);
    json.disable_recursion_limit();
    T::deserialize(&mut json)
}
