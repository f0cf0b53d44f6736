//! A forge that anyone can host, perhaps under a sub-path, from whichever address was pasted.

use perch_connector::http::{append_path, host_of};
use perch_connector::{Failure, Fit, Lead, Offer, Proposal, form};
use serde_json::json;
use url::Url;

use super::{Follow, Repo};
use crate::service::{self, offer, proposal, segments};

/// Top-level pages that every forge has, and that are rarely the name of a repository.
const COMMON_PAGES: &[&str] = &["dashboard", "explore", "notifications", "user", "users"];

/// How one kind of forge lays out its addresses.
pub struct Layout {
    pub name: &'static str,
    /// The part after `/api/`.
    pub version: &'static str,
    /// How a repository is written: "owner/name".
    pub shape: &'static str,
    /// Public servers, none of which has a sub-path.
    pub hosts: &'static [&'static str],
    /// Words that mark a host or a sub-path as this forge's.
    pub words: &'static [&'static str],
    /// First path segments that are not an owner's name.
    pub site_pages: &'static [&'static str],
    /// How many of a path's first parts name its repository.
    pub repo_depth: fn(&[String]) -> usize,
}

#[derive(Clone)]
pub struct Site {
    layout: &'static Layout,
    pub web: Url,
    pub api: Url,
    /// What the address held beyond the web root.
    rest: Vec<String>,
}

impl Site {
    /// From the API's root, the web root, or any page.
    pub fn of(layout: &'static Layout, url: Url) -> Result<Self, Failure> {
        let mut web = service::root(url)?;
        let mut parts = segments(&web);
        let host = host_of(&web);
        let public = layout.hosts.iter().find(|known| host.trim_start_matches("www.") == **known);
        let api_at = parts.windows(2).position(|two| two == ["api", layout.version]);
        let api_at = api_at.or(parts.len().checked_sub(1).filter(|&last| parts[last] == "api"));
        let depth = match (public, api_at) {
            (Some(host), _) => {
                web = form::web_address(host).map_err(|why| Failure::settings("base_url", why))?;
                0
            }
            (None, Some(depth)) => depth,
            (None, None) => layout.sub_path_depth(&parts),
        };
        let rest = parts.split_off(depth);
        web.set_path("/");
        let web = append_path(&web, parts);
        Ok(Self { layout, api: append_path(&web, ["api", layout.version]), web, rest })
    }

    /// The `repos` setting. When it is empty, the repository whose page was given as the address.
    pub fn repos(
        &self,
        typed: &[String],
        read: impl Fn(&str) -> Option<Repo>,
    ) -> Result<Vec<Repo>, Failure> {
        // A public server is the default or a preset, so users easily leave it in while pasting a
        // repository from another server.
        let is_public = self.layout.hosts.contains(&&*host_of(&self.web));
        let pages = typed.iter().filter(|text| is_public && text.starts_with("http"));
        let mut pages = pages.filter_map(|text| Url::parse(text).ok());
        if let Some(other) = pages.find(|page| !self.serves(page)).as_ref().map(host_of) {
            let why = format!(
                "A repository is on {other}, but this address is {}. Change the address, or add another connector.",
                host_of(&self.web)
            );
            return Err(Failure::settings("base_url", why));
        }
        let repos = Repo::read_all(typed, self.layout.shape, read)?;
        Ok(if repos.is_empty() { self.repo_in(&self.rest).into_iter().collect() } else { repos })
    }

    /// A repository's path, the address of one of its pages, or its clone address.
    pub fn repo(&self, typed: &str) -> Option<Repo> {
        let typed = typed.trim_matches(['<', '>', '"', '\'']).split(['?', '#']).next()?;
        let (first, rest) = typed.split_once('/')?;
        let path = match first.split_once(':') {
            Some((login, owner)) if login.contains('@') => format!("{owner}/{rest}"),
            _ if typed.contains("://") || self.is_host(first, rest) => {
                let url = Url::parse(typed).ok().filter(Url::has_host);
                let url = url.or_else(|| form::web_address(typed).ok())?;
                self.path_of(&url).unwrap_or_else(|| segments(&url)).join("/")
            }
            _ => typed.to_owned(),
        };
        let parts: Vec<_> = path.split('/').filter(|s| !s.is_empty()).map(str::to_owned).collect();
        self.repo_in(&parts)
    }

    /// Owners may have dots in their names, so a dot alone does not make a host.
    fn is_host(&self, first: &str, rest: &str) -> bool {
        let is_named = self.layout.words.iter().chain(&["git"]).any(|word| first.contains(word));
        first.eq_ignore_ascii_case(&host_of(&self.web))
            || is_named && first.contains('.') && rest.trim_end_matches('/').contains('/')
    }

    fn repo_in(&self, path: &[String]) -> Option<Repo> {
        let is_site_page = path.first().is_some_and(|first| self.layout.is_site_page(first));
        Repo::at(path.get(..(self.layout.repo_depth)(path)).filter(|_| !is_site_page)?)
    }

    pub fn serves(&self, url: &Url) -> bool {
        host_of(url).trim_start_matches("www.") == host_of(&self.web).trim_start_matches("www.")
    }

    /// The parts of a page's path that follow the site's sub-path.
    pub fn path_of(&self, url: &Url) -> Option<Vec<String>> {
        segments(url).strip_prefix(&segments(&self.web)[..]).map(<[_]>::to_vec)
    }
}

impl Layout {
    fn is_site_page(&self, part: &str) -> bool {
        part == "api" || self.site_pages.contains(&part)
    }

    /// How many path segments are the server's sub-path. They could also be a repository, so this
    /// guesses from the usual names of sub-paths.
    fn sub_path_depth(&self, parts: &[String]) -> usize {
        let is_named = |part: &String| part == "git" || self.words.contains(&part.as_str());
        match parts {
            [first, ..] if self.is_site_page(first) => 0,
            [_] => 1,
            [_, page, rest @ ..]
                if COMMON_PAGES.contains(&page.as_str())
                    && rest.first().is_none_or(|next| next != "-") =>
            {
                1
            }
            [first, rest @ ..]
                if is_named(first)
                    && (self.is_site_page(&rest[0]) || (self.repo_depth)(rest) > 1) =>
            {
                1
            }
            [_, last] if is_named(last) => 2,
            _ => 0,
        }
    }

    /// `recognised` is what the address's look gives. `marks` are what this forge's pages show.
    pub fn offers(
        &'static self,
        lead: &Lead,
        recognised: Option<Proposal>,
        marks: &[&str],
    ) -> Vec<Offer> {
        let shown = || self.recognise(lead.url()?, lead.shows(marks));
        offer(&format!("Follow it on {}", self.name), Fit::Certain, recognised.or_else(shown))
    }

    /// `is_typical` means that only this kind of forge has such a path.
    pub fn recognise(&'static self, url: &Url, is_typical: bool) -> Option<Proposal> {
        let host = url.host_str()?.trim_start_matches("www.");
        let labels: Vec<_> = host.split('.').collect();
        let is_named = labels.len() > 2 && self.words.contains(&labels[0]);
        let is_feed = [".atom", ".rss"].iter().any(|ending| url.path().ends_with(ending))
            || service::query(url, "format").is_some_and(|format| format == "atom");
        if is_feed || !(is_typical || is_named || self.hosts.contains(&host)) {
            return None;
        }
        let site = Site::of(self, url.clone()).ok()?;
        let Some(repo) = site.repo_in(&site.rest) else {
            return proposal(self.name, json!({"base_url": site.api}));
        };
        let page = site.rest.iter().skip((self.repo_depth)(&site.rest)).find(|part| *part != "-");
        let repo = repo.to_string();
        let follow = Follow::for_page(page.map(String::as_str));
        proposal(&repo, json!({"base_url": site.api, "repos": [repo], "follow": follow}))
    }
}
