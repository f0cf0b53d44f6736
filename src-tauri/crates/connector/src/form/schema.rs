//! Reads a JSON Schema as a form.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::{Choice, Field, Input};

/// Marks a web address: `#[schemars(with = "Address")]`.
pub struct Address;

/// Marks a secret: `#[schemars(with = "Password")]`, or `"Option<Password>"`.
pub struct Password;

/// Marks a sign-in: `#[schemars(with = "Option<SignIn>", extend("perch" = {"replaces": "token"}))]`.
/// The secret that it replaces is an `Option`, and is required unless there is a client id.
pub struct SignIn;

impl JsonSchema for SignIn {
    fn schema_name() -> Cow<'static, str> {
        "SignIn".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "oauth"})
    }
}

impl JsonSchema for Address {
    fn schema_name() -> Cow<'static, str> {
        "Address".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "uri"})
    }
}

impl JsonSchema for Password {
    fn schema_name() -> Cow<'static, str> {
        "Password".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "password"})
    }
}

/// The form for a settings type.
pub fn fields_of<T: JsonSchema>() -> Vec<Field> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    fields_from(settings.into_generator().into_root_schema_for::<T>().as_value())
}

/// The form for the schema of an object. Hints may stand under `perch` or `hivemind`.
pub fn fields_from(schema: &Value) -> Vec<Field> {
    let mut required = strings(&schema["required"]);
    let properties = schema["properties"].as_object().into_iter().flatten();
    required.extend(properties.clone().filter_map(|(_, one)| text(&one["perch"]["replaces"])));
    properties.map(|(key, property)| field(key, property, required.contains(key))).collect()
}

fn field(key: &str, property: &Value, required: bool) -> Field {
    let hints = property.get("perch").unwrap_or(&property["hivemind"]);
    let default = property.get("default").filter(|value| !value.is_null()).cloned();
    Field {
        key: key.to_owned(),
        label: text(&hints["label"]).or(text(&property["title"])).unwrap_or_else(|| label(key)),
        help: text(&hints["helpText"]).or(text(&property["description"])),
        placeholder: text(&hints["placeholder"]),
        link: serde_json::from_value(hints["link"].clone()).ok(),
        input: input(property, hints),
        required: required && default.is_none(),
        default,
        initial: hints.get("initial").cloned(),
        advanced: hints["advanced"] == true,
        section: text(&hints["section"]),
        pick: text(&hints["pick"]),
        hidden: None,
    }
}

fn input(property: &Value, hints: &Value) -> Input {
    let options = |of: &Value| -> Option<Vec<Choice>> {
        let choice = |value: String| Choice {
            label: text(&hints["labels"][&value]).unwrap_or_else(|| label(&value)),
            value,
        };
        Some(strings(&of["enum"]))
            .filter(|values| !values.is_empty())
            .map(|values| values.into_iter().map(choice).collect())
    };
    if property["format"] == "password" || hints["secret"] == true {
        return Input::Secret;
    }
    if let Some(replaces) = text(&hints["replaces"]).filter(|_| property["format"] == "oauth") {
        return Input::SignIn { replaces };
    }
    if let Ok(to) = serde_json::from_value(hints["path"].clone()) {
        return Input::Path { to };
    }
    if let Some(options) = options(property) {
        return Input::Choice { options };
    }
    match type_of(property) {
        "string" if property["format"] == "uri" => {
            Input::Address { private: hints["private"] == true }
        }
        "string" => Input::Text,
        "boolean" => Input::Toggle,
        kind @ ("integer" | "number") => Input::Number {
            min: property["minimum"].as_f64(),
            max: property["maximum"].as_f64(),
            whole: kind == "integer",
            unit: text(&hints["unit"]),
        },
        "array" => match options(&property["items"]) {
            Some(options) => Input::Choices { options },
            None if matches!(type_of(&property["items"]), "string" | "") => Input::List,
            None => Input::Json,
        },
        _ => Input::Json,
    }
}

/// The type, without the `null` that an optional value adds.
fn type_of(property: &Value) -> &str {
    match &property["type"] {
        Value::Array(types) => types.iter().filter_map(Value::as_str).find(|kind| *kind != "null"),
        single => single.as_str(),
    }
    .unwrap_or_default()
}

/// Doc comments keep their line breaks, which mean nothing in a form.
fn text(value: &Value) -> Option<String> {
    let words: Vec<_> = value.as_str()?.split_whitespace().collect();
    (!words.is_empty()).then(|| words.join(" "))
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// "pollInterval" and "poll_interval" both give "Poll interval".
fn label(key: &str) -> String {
    let mut label = String::new();
    let mut after_lower = false;
    for c in key.chars() {
        match c {
            '_' | '-' => label.push(' '),
            _ if label.is_empty() => label.extend(c.to_uppercase()),
            _ if c.is_uppercase() && after_lower => {
                label.push(' ');
                label.extend(c.to_lowercase());
            }
            _ => label.push(c),
        }
        after_lower = c.is_lowercase();
    }
    label
}
