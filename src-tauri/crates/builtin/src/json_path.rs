//! Picks lists, ids and positions out of a reply by JSONPath.

use std::collections::HashMap;

use perch_connector::json_path::{rooted, strict};
use perch_connector::{Failure, Time};
use serde_json::Value;
use serde_json_path::JsonPath;

pub struct Path {
    path: JsonPath,
    pub text: String,
}

impl Path {
    pub fn read(key: &str, typed: &str) -> Result<Self, Failure> {
        let path = JsonPath::parse(&strict(typed)).map_err(|error| {
            let why = format!(
                "\"{typed}\" is not a JSONPath. Write it like $.run.status or $['run-status']."
            );
            Failure::settings(key, why).detail(error)
        })?;
        Ok(Self { path, text: rooted(typed) })
    }

    pub fn optional(key: &str, typed: Option<&str>) -> Result<Option<Self>, Failure> {
        typed.map(|typed| Self::read(key, typed)).transpose()
    }

    fn is_plural(&self) -> bool {
        self.text.contains(['*', '?']) || self.text.contains("..")
    }

    /// The items that it names, as `$.data` or as `$.data[*]`. `None` when the list itself is not
    /// there, which is not the same as an empty one. Many servers write an empty one as null.
    pub fn list<'a>(&self, body: &'a Value) -> Option<Vec<&'a Value>> {
        match self.path.query(body).all()[..] {
            ref lists @ [_, ..] if lists.iter().all(|list| list.is_array() || list.is_null()) => {
                Some(lists.iter().filter_map(|list| list.as_array()).flatten().collect())
            }
            [one] if !self.is_plural() => one.is_object().then(|| vec![one]),
            [] if self.is_plural() => {
                let ends = ["[*", "[?", ".*", ".."].iter().filter_map(|step| self.text.find(step));
                let stem = JsonPath::parse(&self.text[..ends.min()?]).ok()?;
                let container = stem.query(body).first()?;
                // A non-empty list with no matches is valid only if the path has a filter.
                let is_list = match container {
                    Value::Array(items) => items.is_empty() || self.text.contains('?'),
                    Value::Object(fields) => fields.is_empty() && self.text.contains(".*"),
                    other => other.is_null(),
                };
                is_list.then(Vec::new)
            }
            [] => None,
            ref many => Some(many.to_vec()),
        }
    }

    /// Whether it matches anything, if only null.
    pub fn is_in(&self, body: &Value) -> bool {
        !self.path.query(body).is_empty()
    }

    /// The list that its filter is applied to, if it has one.
    pub fn unfiltered<'a>(&self, body: &'a Value) -> Option<&'a Vec<Value>> {
        let stem = JsonPath::parse(self.text.split_once("[?")?.0.trim_end_matches('.')).ok()?;
        stem.query(body).first()?.as_array()
    }

    /// The key that each match has in its object, by the match's place in memory.
    pub fn keys(&self, body: &Value) -> HashMap<*const Value, String> {
        let matches = self.path.query_located(body);
        let keyed = matches.iter().filter_map(|one| {
            Some((std::ptr::from_ref(one.node()), one.location().last()?.as_name()?.to_owned()))
        });
        keyed.collect()
    }

    /// The matches that are text or numbers.
    pub fn strings(&self, body: &Value) -> Vec<String> {
        self.path.query(body).all().into_iter().filter_map(crate::service::id).collect()
    }

    /// Picks the position for the next poll from `values`, which are this path's matches. A path
    /// with one match gives that match. Otherwise it is the greatest of `values` and `earlier`,
    /// ignoring dates after `horizon`.
    pub fn latest(
        &self,
        values: &[String],
        earlier: Option<String>,
        horizon: Time,
    ) -> Option<String> {
        let mut all: Vec<_> = values.iter().cloned().chain(earlier).collect();
        if !self.is_plural() {
            return all.into_iter().next();
        }
        // One odd id among numbers must not become the position for good.
        let is_number = |value: &String| value.bytes().all(|byte| byte.is_ascii_digit());
        all.retain(|value| {
            is_number(value) || crate::date::read(value).is_none_or(|at| at <= horizon)
        });
        if 2 * all.iter().filter(|value| is_number(value)).count() >= all.len() {
            all.retain(is_number);
        }
        // The longer of two numbers is the greater, and dates in one form sort as text.
        all.into_iter().max_by(|one, other| (one.len(), one).cmp(&(other.len(), other)))
    }

    /// The one match, or a list of several, or null.
    pub fn pick(&self, body: &Value) -> Value {
        let is_plural = self.is_plural();
        match &self.path.query(body).all()[..] {
            [] if !is_plural => Value::Null,
            [one] if !is_plural => (*one).clone(),
            many => many.iter().copied().cloned().collect(),
        }
    }

    /// The first match as a string, if it is text, a number or a boolean.
    pub fn first_string(&self, body: &Value) -> Option<String> {
        match self.path.query(body).first()? {
            Value::Bool(flag) => Some(flag.to_string()),
            other => crate::service::id(other),
        }
    }
}
