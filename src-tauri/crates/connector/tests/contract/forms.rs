//! From a settings type to a form, and from what people type to clean values.

use perch_connector::form::{self, Input};
use perch_connector::{Failure, Values};
use serde_json::{Value, json};

#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "only its schema is read")]
struct Settings {
    /// # Address
    /// Where it
    /// lives.
    #[schemars(with = "form::Address", extend("perch" = {"private": true}))]
    url: String,
    #[schemars(with = "Option<form::Password>")]
    api_token: Option<String>,
    #[serde(default)]
    repos: Vec<String>,
    #[serde(default)]
    follow: Vec<Follow>,
    #[serde(default)]
    quiet: bool,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(dead_code, reason = "only its schema is read")]
enum Follow {
    Issues,
    Runs,
}

fn complete(mut values: Value) -> Result<Values, Failure> {
    let fields = [form::fields_of::<Settings>(), form::schedule_fields(900)].concat();
    let values = values.as_object_mut().unwrap();
    values.entry("url").or_insert("example.org".into());
    form::complete(&fields, values)
}

#[test]
fn a_settings_type_gives_labels_help_inputs_and_what_is_required() {
    let fields = form::fields_of::<Settings>();
    assert_eq!(
        (&*fields[0].label, fields[0].help.as_deref()),
        ("Address", Some("Where it lives."))
    );
    assert_eq!(fields[0].input, Input::Address { private: true });
    assert_eq!((&*fields[1].label, &fields[1].input), ("Api token", &Input::Secret));
    assert!(matches!(&fields[3].input, Input::Choices { options } if options.len() == 2));
    let required: Vec<_> =
        fields.iter().filter(|field| field.required).map(|field| &field.key).collect();
    assert_eq!(required, ["url"]);
}

#[test]
fn values_as_people_type_them_come_out_clean_and_blanks_take_the_default() {
    let values = complete(json!({
        "api_token": "\u{FEFF} abc\r\n", "repos": " a/b, c/d,,a/b\r\ne/f", "follow": "Runs, issues",
        "quiet": "Yes", "interval": " 30.0 ", "timeout": "", "unknown": 1,
    }));
    assert_eq!(
        Value::from(values.unwrap()),
        json!({
            "url": "https://example.org/", "api_token": "abc", "repos": ["a/b", "c/d", "e/f"],
            "follow": ["runs", "issues"], "quiet": true, "interval": 30, "timeout": 60, "backfill": 0,
        })
    );
}

#[test]
fn a_wrong_value_blames_its_field_and_says_what_would_do() {
    for (key, value, advice) in [
        ("url", " ", "Fill it in"),
        ("url", "ftp://example.org", "http and https"),
        ("url", "ann@example.org", "should look like"),
        ("interval", "0", "1 or more"),
        ("interval", "1.5", "whole number"),
        ("follow", "stars", "issues, runs"),
        ("quiet", "maybe", "true nor false"),
    ] {
        let failure = complete(json!({key: value})).unwrap_err();
        assert!(
            failure.message.contains(advice) && failure.field.as_deref() == Some(key),
            "{failure}"
        );
    }
}

#[test]
fn a_blank_in_an_address_stays_readable() {
    let values = complete(json!({"url": "example.org/jobs/{id}"})).unwrap();
    assert_eq!(values["url"], "https://example.org/jobs/{id}");
}

#[test]
fn addresses_are_taken_as_they_are_pasted() {
    for (typed, meant) in [
        (" <https://example.org/a> ", "https://example.org/a"),
        ("feed://example.org/a", "https://example.org/a"),
        ("feed:http://example.org/a", "http://example.org/a"),
        ("HTTP://Example.org", "http://example.org/"),
        ("localhost:8080/a", "http://localhost:8080/a"),
        ("example.org/go?to=https://b.example", "https://example.org/go?to=https://b.example"),
    ] {
        assert_eq!(form::web_address(typed).unwrap().as_str(), meant);
    }
}
