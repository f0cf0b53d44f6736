//! The form of `json`.

use perch_connector::{Secret, form};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    /// An address that answers with JSON. {since} in it stands for the time of the last check.
    #[schemars(with = "form::Address")]
    #[schemars(extend("perch" = {"placeholder": "https://example.org/api/orders", "private": true}))]
    pub url: String,
    /// # Token
    /// Sent as "Authorization: Bearer TOKEN". Another header can be named under Advanced.
    #[schemars(with = "Option<form::Password>")]
    pub token: Option<Secret>,

    /// # List of items
    /// Left empty, it is the reply itself or its only list.
    #[schemars(extend("perch" = {"section": "What to read", "path": "list", "placeholder": "$.data"}))]
    pub items: Option<String>,
    /// # Id
    /// What tells one item from another. ~ stands for the key that an item is listed under.
    #[schemars(extend("default" = "$.id", "perch" = {"section": "What to read", "path": "item"}))]
    pub id: String,
    /// # Title
    #[schemars(extend("perch" = {"section": "What to read", "path": "item", "placeholder": "$.title"}))]
    pub title: Option<String>,
    /// # Link
    #[schemars(extend("perch" = {"section": "What to read", "path": "item", "placeholder": "$.url"}))]
    pub link: Option<String>,
    /// # Text
    #[schemars(extend("perch" = {"section": "What to read", "path": "item"}))]
    pub content: Option<String>,
    /// # Time
    /// When the item was made or last changed.
    #[schemars(extend("perch" = {"section": "What to read", "path": "item"}))]
    pub time: Option<String>,
    /// # Version
    /// With it, an item arrives again whenever this changes.
    #[schemars(extend("perch" = {"section": "What to read", "path": "item"}))]
    pub version: Option<String>,
    /// # Deliver an item
    /// An update shows in Time, or without that in the title and text.
    #[serde(default)]
    #[schemars(extend("default" = "auto", "perch" = {"section": "What to read", "labels": {
        "auto": "Once, or by Version if that is set", "once": "Once",
        "update": "On each update", "version": "On each version",
    }}))]
    pub dedup: Dedup,
    /// # Sender
    #[schemars(extend("perch" = {"advanced": true, "path": "item"}))]
    pub sender: Option<String>,

    /// # Method
    #[schemars(extend("perch" = {"advanced": true, "section": "Request", "labels": {"GET": "GET", "POST": "POST"}}))]
    pub method: Option<HttpMethod>,
    /// # Body
    /// JSON or a form, sent with POST. It may hold {since}, {cursor}, {page} and {offset} too.
    #[schemars(extend("perch" = {"advanced": true, "section": "Request"}))]
    pub body: Option<String>,
    /// # Headers
    /// Such as "X-Version: 2". A secret belongs in Token.
    #[serde(default)]
    #[schemars(extend("perch" = {"advanced": true, "section": "Request"}))]
    pub headers: Vec<String>,
    /// # Header for the token
    #[schemars(extend("default" = "Authorization", "perch" = {"advanced": true, "section": "Request"}))]
    pub auth_header: String,

    /// # Next page
    /// The next page's address, or a token for {cursor}. Perch usually finds it by itself. For
    /// numbered pages, put {page} or {offset} in the address. "none" reads only one page.
    #[schemars(extend("perch" = {"advanced": true, "section": "Pages", "path": "reply"}))]
    pub next: Option<String>,
    /// # Position
    /// A value of the reply that {cursor} stands for in the next check.
    #[schemars(extend("perch" = {"advanced": true, "section": "Pages", "path": "reply"}))]
    pub cursor: Option<String>,
    /// # Read at most
    #[schemars(range(min = 1, max = 5000), extend("default" = 100))]
    #[schemars(extend("perch" = {"advanced": true, "section": "Pages", "unit": "pages a check"}))]
    pub pages: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Dedup {
    #[default]
    Auto,
    Once,
    Update,
    Version,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum HttpMethod {
    Get,
    Post,
}
