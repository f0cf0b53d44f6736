//! What a plugin can do with something that the user pasted.

use std::pin::Pin;

use url::Url;

use crate::Proposal;
use crate::form::Link;
use crate::http::Reply;

pub type Offers<'a> = Pin<Box<dyn Future<Output = Vec<Offer>> + Send + 'a>>;

pub enum Lead {
    Web {
        url: Url,
        /// What the address answered, whatever its status. It is fetched once, for all plugins.
        reply: Option<Box<Reply>>,
    },
    Mail {
        address: String,
        domain: String,
        /// The user agrees that a third party's list of providers is asked about the domain.
        may_ask_directory: bool,
    },
}

impl Lead {
    pub fn url(&self) -> Option<&Url> {
        match self {
            Self::Web { url, .. } => Some(url),
            Self::Mail { .. } => None,
        }
    }

    pub fn reply(&self) -> Option<&Reply> {
        match self {
            Self::Web { reply, .. } => reply.as_deref(),
            Self::Mail { .. } => None,
        }
    }

    /// Whether the reply holds any of these marks, in its header names or near its start or end.
    /// They are in lower case.
    pub fn shows(&self, marks: &[&str]) -> bool {
        const REACH: usize = 16 * 1024;
        self.reply().is_some_and(|Reply { headers, body, .. }| {
            let ends = [&body[..body.len().min(REACH)], &body[body.len().saturating_sub(REACH)..]];
            let text = String::from_utf8_lossy(&ends.concat()).to_lowercase();
            marks.iter().any(|mark| headers.keys().any(|name| name == mark) || text.contains(mark))
        })
    }
}

/// How well an offer fits, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Nothing speaks for it, but it might be wanted.
    Possible,
    /// It will work, as it would for most addresses.
    Works,
    /// The address points to it, as a page does to its feed.
    Likely,
    /// It is what the address is.
    Certain,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Offer {
    /// What the user gets: "Tell me when it is down".
    pub label: String,
    /// What the user should know or have at hand first.
    pub note: Option<String>,
    pub link: Option<Link>,
    pub fit: Fit,
    pub proposal: Proposal,
}

impl Offer {
    pub fn new(label: impl Into<String>, fit: Fit, proposal: Proposal) -> Self {
        Self { label: label.into(), note: None, link: None, fit, proposal }
    }

    /// For an address that a plugin knows by its look.
    pub fn recognised(plugin_name: &str, proposal: Proposal) -> Self {
        Self::new(format!("Follow it with {plugin_name}"), Fit::Certain, proposal)
    }
}
