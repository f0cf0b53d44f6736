//! Addresses with `{blanks}` in them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use perch_connector::{Failure, form};
use url::Url;

/// Opens a word in a preset that the user must replace.
pub const BLANK: &str = "YOUR_";
pub const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct Template {
    key: &'static str,
    text: String,
    /// The address with its blanks unfilled, which already has the right origin.
    pub bare: Url,
}

impl Template {
    pub fn read(key: &'static str, typed: &str) -> Result<Self, Failure> {
        let invalid = |why: &str| Failure::settings(key, why);
        let bare = form::web_address(typed).map_err(|why| invalid(&why))?;
        if bare.host_str().is_some_and(|host| host.contains('{')) {
            return Err(invalid(
                "A blank such as {id} cannot stand in the host. Move it after the slash.",
            ));
        }
        if let Some(at) = typed.find(BLANK) {
            let word = typed[at..].split(['&', '/']).next().unwrap_or(BLANK);
            return Err(invalid(&format!(
                "The address still holds {word}. Put your own in its place."
            )));
        }
        let text = bare.as_str().replace("%7B", "{").replace("%7D", "}");
        Ok(Self { key, text: text.replace("{{", "{").replace("}}", "}"), bare })
    }

    /// One with `{id}` in it.
    pub fn read_for_run(key: &'static str, typed: &str) -> Result<Self, Failure> {
        let template = Self::read(key, typed)?;
        let why = "The address lacks {id}. Put that where the run's id belongs.";
        if template.text.contains("{id}") { Ok(template) } else { Err(Failure::settings(key, why)) }
    }

    pub fn for_run(&self, id: &str) -> Result<Url, Failure> {
        self.fill(|name| (name == "id").then(|| id.to_owned()))
    }

    /// The names of its blanks.
    pub fn blanks(&self) -> impl Iterator<Item = &str> {
        self.text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
    }

    /// As [`Self::fill`], but a part of the query whose blank has no value is left out.
    pub fn fill_or_omit(&self, value_of: impl Fn(&str) -> Option<String>) -> Result<Url, Failure> {
        let (path, query) = self.text.split_once('?').unwrap_or((&self.text, ""));
        let unfilled: Vec<_> = self.blanks().filter(|name| value_of(name).is_none()).collect();
        let is_filled =
            |part: &&str| unfilled.iter().all(|name| !part.contains(&format!("{{{name}}}")));
        let query = query.split('&').filter(is_filled).collect::<Vec<_>>().join("&");
        let text = if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") };
        Self { text, key: self.key, bare: self.bare.clone() }.fill(value_of)
    }

    /// Each value is escaped, so that it cannot reach another part of the API.
    pub fn fill(&self, value_of: impl Fn(&str) -> Option<String>) -> Result<Url, Failure> {
        let (mut filled, mut rest) = (String::new(), self.text.as_str());
        while let Some((before, blank)) = rest.split_once('{')
            && let Some((name, after)) = blank.split_once('}')
        {
            let value = value_of(name).filter(|value| !value.trim_matches('.').is_empty());
            let value = value.ok_or_else(|| {
                Failure::settings(
                    self.key,
                    format!("The address needs a value for {{{name}}}. Give one."),
                )
            })?;
            filled.push_str(before);
            filled.extend(utf8_percent_encode(&value, RESERVED));
            rest = after;
        }
        form::web_address(&(filled + rest)).map_err(|why| Failure::settings(self.key, why))
    }

    /// The id that [`Self::for_run`] would have turned into `url`.
    pub fn id_in(&self, url: &Url) -> Option<String> {
        let (before, after) = self.text.split_once("{id}")?;
        let rest = url.as_str().strip_prefix(before)?;
        let (id, tail) = rest.split_at(rest.find(['/', '?', '&', '#']).unwrap_or(rest.len()));
        let path = |text: &str| {
            text.split(['?', '&', '#']).next().map(|path| path.trim_end_matches('/').to_owned())
        };
        let id = Some(id).filter(|id| !id.is_empty() && path(tail) == path(after))?;
        Some(percent_decode_str(id).decode_utf8_lossy().into_owned())
    }
}
