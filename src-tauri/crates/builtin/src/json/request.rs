//! The request that the settings describe, with its placeholders filled in.

use percent_encoding::utf8_percent_encode;
use perch_connector::http::{Credential, Method, Reply};
use perch_connector::text::{RESERVED, one_line};
use perch_connector::{Context, Failure, Time};
use serde_json::Value;
use url::Url;

use super::address::Address;
use super::settings::{HttpMethod, Settings};
use crate::service::{token_in_header, with_query};

pub const PLACEHOLDERS: [&str; 6] =
    ["since", "since_date", "since_unix", "cursor", "page", "offset"];

pub struct Request {
    pub address: Address,
    method: Method,
    body: Option<String>,
    headers: Vec<(String, String)>,
    credential: Option<Credential>,
}

/// The values of the placeholders.
#[derive(Clone)]
pub struct Placeholders {
    pub since: Time,
    pub cursor: Option<String>,
    pub page: u64,
    pub offset: u64,
}

/// Where a page is asked for.
#[derive(Clone, PartialEq)]
pub enum Target {
    /// At the address in the settings.
    Own,
    /// There, with this query parameter and value.
    Parameter(String, String),
    /// At an address that the API gave.
    Address(Url),
}

impl Request {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        let method = match (settings.method, &settings.body) {
            (Some(HttpMethod::Get), Some(_)) => {
                return Err(Failure::settings(
                    "method",
                    "A body needs POST. Choose that, or empty the body.",
                ));
            }
            (Some(HttpMethod::Post), _) | (None, Some(_)) => Method::POST,
            (_, None) => Method::GET,
        };
        let headers = headers(&settings.headers)?;
        let address = Address::read(&settings.url)?;
        let token = settings.token.as_ref();
        let credential =
            token.map(|token| token_in_header(&address.bare, &settings.auth_header, token));
        let body = settings.body.clone();
        Ok(Self { credential: credential.transpose()?, address, method, body, headers })
    }

    /// Everything that determines which list is requested.
    pub fn identity(&self) -> String {
        format!("{} {:?} {:?}", self.address.text, self.body, self.headers)
    }

    pub fn has_cursor(&self) -> bool {
        self.holds("{cursor}")
    }

    pub fn is_numbered(&self) -> bool {
        self.holds("{page}") || self.holds("{offset}")
    }

    fn holds(&self, placeholder: &str) -> bool {
        self.address.text.contains(placeholder)
            || self.body.as_ref().is_some_and(|body| body.contains(placeholder))
    }

    /// Returns the reply whatever its status.
    pub async fn send(
        &self,
        cx: &Context,
        placeholders: &Placeholders,
        target: &Target,
        is_first: bool,
    ) -> Result<Reply, Failure> {
        let url = match target {
            Target::Own => self.address.fill(placeholders)?,
            Target::Parameter(key, value) => {
                with_query(&self.address.fill(placeholders)?, key, value)
            }
            Target::Address(url) => url.clone(),
        };
        let is_same_origin = url.origin() == self.address.bare.origin();
        let mut request =
            cx.http.request(self.method.clone(), url).header("accept", "application/json");
        if let Some(body) = self.body.as_ref().filter(|_| is_same_origin) {
            let is_json = body.starts_with('[') || (body.starts_with('{') && body.contains(':'));
            let kind =
                if is_json { "application/json" } else { "application/x-www-form-urlencoded" };
            request = request.header("content-type", kind).body(placeholders.fill(body, is_json));
        }
        for (name, value) in self.headers.iter().filter(|_| is_same_origin) {
            request = request.header(name, value);
        }
        let request =
            self.credential.iter().fold(request, |request, token| request.credential(token));
        request.reuse(cx.reuse(is_first)).send().await
    }
}

impl Placeholders {
    pub fn for_first_page(since: Time, cursor: Option<String>) -> Self {
        Self { since, cursor, page: 1, offset: 0 }
    }

    pub fn value(&self, name: &str) -> Option<String> {
        match name {
            "since" => Some(self.since.format("%Y-%m-%dT%H:%M:%SZ").to_string()),
            "since_date" => Some(self.since.format("%Y-%m-%d").to_string()),
            "since_unix" => Some(self.since.timestamp().to_string()),
            "page" => Some(self.page.to_string()),
            "offset" => Some(self.offset.to_string()),
            _ => self.cursor.clone(),
        }
    }

    /// Values are escaped. In JSON, a placeholder with no value becomes null.
    fn fill(&self, body: &str, is_json: bool) -> String {
        PLACEHOLDERS.iter().fold(body.to_owned(), |body, name| {
            let placeholder = format!("{{{name}}}");
            let value = self.value(name);
            if !is_json {
                let value = value.unwrap_or_default();
                return body
                    .replace(&placeholder, &utf8_percent_encode(&value, RESERVED).to_string());
            }
            let quoted = Value::from(value.clone()).to_string();
            let bare = if value.is_some() { &quoted[1..quoted.len() - 1] } else { "null" };
            let whole = format!("\"{placeholder}\"");
            let pieces = body.split(&whole).map(|piece| piece.replace(&placeholder, bare));
            pieces.collect::<Vec<_>>().join(&quoted)
        })
    }
}

/// The form cuts a list at commas, so a part with no name belongs to the header before it.
fn headers(typed: &[String]) -> Result<Vec<(String, String)>, Failure> {
    let mut headers: Vec<(String, String)> = Vec::new();
    let invalid = |why: String| Failure::settings("headers", why);
    for line in typed {
        let named =
            line.split_once(':').filter(|(name, _)| Credential::is_header_name(name.trim()));
        match (named, headers.last_mut()) {
            _ if !line.is_ascii() || line.contains(char::is_control) => {
                return Err(invalid(
                    "A header holds a character that HTTP cannot carry. Type it again.".into(),
                ));
            }
            (Some((name, value)), _) => {
                headers.push((name.trim().to_lowercase(), value.trim().into()))
            }
            (None, Some((_, value))) => *value = format!("{value}, {line}"),
            (None, None) => return Err(invalid("Write each header as Name: value.".into())),
        }
    }
    match headers.iter().find(|(name, _)| Credential::is_secret_header(name)) {
        Some((name, _)) => Err(invalid(format!(
            "Headers are saved as plain text. Put this value in Token, and {} in \"Header for the token\".",
            one_line(name, 40)
        ))),
        None => Ok(headers),
    }
}

pub fn missing_cursor_placeholder() -> Failure {
    Failure::settings("url", "The request lacks {cursor}. Put that where the API wants its token.")
}
