//! JSONPaths as people write them.

use perch_connector::Failure;
use serde_json::Value;
use serde_json_path::JsonPath;

pub struct Path {
    path: JsonPath,
    pub text: String,
}

impl Path {
    /// `status`, `.status` and `$.status` all mean the same.
    pub fn read(key: &str, typed: &str) -> Result<Self, Failure> {
        let text = match typed.chars().next() {
            Some('$') => typed.to_owned(),
            Some('.' | '[') => format!("${typed}"),
            _ => format!("$.{typed}"),
        };
        let path = JsonPath::parse(&text).map_err(|error| {
            let why = format!(
                "\"{typed}\" is not a JSONPath. Write it like $.run.status or $['run-status']."
            );
            Failure::settings(key, why).detail(error)
        })?;
        Ok(Self { path, text })
    }

    pub fn optional(key: &str, typed: Option<&str>) -> Result<Option<Self>, Failure> {
        typed.map(|typed| Self::read(key, typed)).transpose()
    }

    fn is_plural(&self) -> bool {
        self.text.contains(['*', '?']) || self.text.contains("..")
    }

    /// The items that it names, as `$.data` or as `$.data[*]`. `None` when the list itself is not
    /// there, which is not the same as an empty one.
    pub fn list<'a>(&self, body: &'a Value) -> Option<Vec<&'a Value>> {
        match self.path.query(body).all()[..] {
            [Value::Array(items)] => Some(items.iter().collect()),
            [one] if !self.is_plural() => one.is_object().then(|| vec![one]),
            [] if self.is_plural() => {
                let ends = ["[*", "[?", ".*", ".."].iter().filter_map(|step| self.text.find(step));
                let stem = JsonPath::parse(&self.text[..ends.min()?]).ok()?;
                let holder = stem.query(body).first()?;
                let is_list = holder.is_array() || (holder.is_object() && self.text.contains(".*"));
                is_list.then(Vec::new)
            }
            [] => None,
            ref many => Some(many.to_vec()),
        }
    }

    /// A position in a stream: the one match, or of several the greatest, `earlier` included.
    pub fn latest(&self, body: &Value, earlier: Option<String>) -> Option<String> {
        let found = self.path.query(body).all().into_iter().filter_map(crate::service::id);
        let mut all = found.chain(earlier);
        // The longer of two numbers is the greater, and dates in one form sort as text.
        if self.is_plural() {
            all.max_by_key(|word| (word.len(), word.clone()))
        } else {
            all.next()
        }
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

    /// The first match as a word, when it is text, a number, true or false.
    pub fn word(&self, body: &Value) -> Option<String> {
        match self.path.query(body).first()? {
            Value::Bool(flag) => Some(flag.to_string()),
            other => crate::service::id(other),
        }
    }
}
