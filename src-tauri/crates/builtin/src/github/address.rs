//! GitHub's addresses and repository names, as people type and paste them.

use std::fmt;

use perch_connector::http::{host_of, under};
use perch_connector::oauth::Provider;
use perch_connector::text::one_line;
use perch_connector::{Failure, Proposal, Secret, form};
use serde_json::json;
use url::Url;

use crate::service::{self, proposal, segments};

/// First parts of a path on the web site that name no owner.
const SITE_PAGES: &[&str] = &[
    "settings",
    "orgs",
    "topics",
    "marketplace",
    "sponsors",
    "features",
    "apps",
    "users",
    "collections",
    "enterprises",
    "login",
    "trending",
];

#[derive(Clone, PartialEq)]
pub struct Repo {
    pub owner: String,
    pub name: String,
}

impl Repo {
    /// `owner/name`, a page's address or a clone address.
    pub fn read(typed: &str) -> Option<Self> {
        let path = match typed.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?.1,
            None => typed.split_once(':').map_or(typed, |(_, path)| path),
        };
        let mut parts = path.split(['?', '#']).next()?.split('/').map(str::trim).peekable();
        // No owner has a dot in its name, so this is a host.
        parts.next_if(|first| first.is_empty() || first.contains('.'));
        let (owner, name) = (parts.next()?.trim_start_matches('@'), parts.next()?);
        let name = name.strip_suffix(".git").unwrap_or(name);
        let is_name = |name: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            name.chars().all(is_allowed) && !name.trim_matches('.').is_empty()
        };
        (is_name(owner) && is_name(name)).then(|| Self { owner: owner.into(), name: name.into() })
    }

    pub fn read_all(typed: &[String]) -> Result<Vec<Self>, Failure> {
        let mut repos: Vec<Self> = Vec::new();
        let words = typed.iter().flat_map(|text| text.split([' ', '\t', ';']));
        for text in words.filter(|text| !text.is_empty()) {
            let repo = Self::read(text).ok_or_else(|| {
                let text = one_line(text, 80);
                Failure::settings(
                    "repos",
                    format!("\"{text}\" is not a repository. Write it as owner/name."),
                )
            })?;
            if !repos.iter().any(|known| known.to_string().eq_ignore_ascii_case(&repo.to_string()))
            {
                repos.push(repo);
            }
        }
        Ok(repos)
    }

    pub fn url(&self, root: &Url, rest: &[&str]) -> Url {
        under(root, ["repos", &self.owner, &self.name].iter().chain(rest))
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

pub fn public_api() -> String {
    "https://api.github.com/".to_owned()
}

/// The API's root, also when the web site's address was given in its place.
pub fn api_root(typed: &str) -> Result<Url, Failure> {
    let invalid = |why| Failure::settings("base_url", why);
    let url = service::root(form::web_address(typed).map_err(invalid)?)?;
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
    if is_cloud(host) && !host.starts_with("api.") {
        return form::web_address(&format!("api.{host}")).map_err(invalid);
    }
    let is_bare = url.scheme() == "https" && url.port().is_none() && url.path() == "/";
    Ok(if is_bare && !host.starts_with("api.") { under(&url, ["api", "v3"]) } else { url })
}

/// The sign-in is on the web site, not on the API at `root`.
pub fn provider(root: &Url, client_id: String, client_secret: Option<Secret>) -> Provider {
    let mut site = root.clone();
    site.set_path("");
    if let Some(host) = root.host_str().and_then(|host| host.strip_prefix("api.")) {
        let _ = site.set_host(Some(host));
    }
    Provider {
        // GitHub takes a browser's code only together with the secret.
        authorize_url: client_secret
            .as_ref()
            .map(|_| under(&site, ["login", "oauth", "authorize"])),
        device_url: Some(under(&site, ["login", "device", "code"])),
        token_url: under(&site, ["login", "oauth", "access_token"]),
        scopes: vec!["notifications".into(), "repo".into()],
        parameters: Vec::new(),
        client_id,
        client_secret,
        audience: host_of(root),
    }
}

fn is_cloud(host: &str) -> bool {
    host == "github.com" || host.ends_with(".ghe.com")
}

/// Whether `url` is on the API at `root`, or on the web site that belongs to it.
pub fn belongs_to(url: &Url, root: &Url) -> bool {
    let site =
        |url: &Url| host_of(url).trim_start_matches("www.").trim_start_matches("api.").to_owned();
    site(url) == site(root)
}

pub fn recognise(url: &Url) -> Option<Proposal> {
    let host = url.host_str()?.trim_start_matches("www.");
    let is_enterprise = host.starts_with("github.") && host != "github.blog" && host != "github.io";
    let is_feed = url.path().ends_with(".atom");
    if !(is_cloud(host) || is_enterprise) || is_feed {
        return None;
    }
    let base_url = api_root(&url.origin().ascii_serialization()).ok()?;
    let parts = segments(url);
    match parts.first().map(String::as_str) {
        None | Some("notifications") => return proposal("GitHub", json!({"base_url": base_url})),
        Some(page) if SITE_PAGES.contains(&page) => return None,
        Some(_) => {}
    }
    let repo = Repo::read(url.as_str())?.to_string();
    let follow = match parts.get(2).map(String::as_str) {
        Some("issues" | "pulls" | "pull") => json!(["issues"]),
        Some("releases" | "tags") => json!(["releases"]),
        Some("actions") => json!(["runs"]),
        _ => json!(["issues", "releases"]),
    };
    proposal(&repo, json!({"base_url": base_url, "repos": [repo], "follow": follow}))
}
