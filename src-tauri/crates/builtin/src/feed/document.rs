//! A parsed feed in any format, and the reasons why a reply may not be a feed.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;
use perch_connector::http::{
    ITEM_LIMIT, NESTING_LIMIT, Reply, host_of, too_many_items, too_many_values,
};
use perch_connector::text::{decode, one_line};
use perch_connector::{Attachment, Failure, Time};
use url::Url;

use super::entities::ENTITY_LIMIT;
use super::{json_feed, syndication, xml};

pub struct Document {
    pub title: String,
    /// The feed's `ttl`: how long it asks readers to wait between polls.
    pub ttl_minutes: Option<u32>,
    /// In the feed's own order.
    pub entries: Vec<Entry>,
}

/// Texts are plain, and empty when the feed has none.
#[derive(Default)]
pub struct Entry {
    pub id: String,
    pub title: String,
    /// The title as the first release read it, if that took a tag's name in it for markup.
    pub released_title: Option<String>,
    /// The bare words, by which the entry is recognised.
    pub text: String,
    /// Its body, if that is HTML.
    pub html: Option<String>,
    /// The feed gave `text` beside `html`, so it is not made from that.
    pub has_own_text: bool,
    /// What the relative links in `html` start from.
    pub base: Option<Url>,
    pub link: Option<Url>,
    pub author: String,
    pub published: Option<Time>,
    pub categories: Vec<String>,
    pub attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParseError {
    Empty,
    WebPage,
    Opml,
    NoFeed,
    CutOff,
    TooDeep,
    TooManyEntities,
    TooManyEntries,
    TooManyValues,
}

impl Document {
    /// Detects the format from the body, since servers send feeds with any content type. Links are
    /// relative to `base`.
    pub fn read(reply: &Reply, base: &Url) -> Result<Self, ParseError> {
        Self::of(&reply.body, reply.content_type(), base)
    }

    pub fn of(body: &[u8], content_type: &str, base: &Url) -> Result<Self, ParseError> {
        let text = decode(body, content_type);
        let document = match text
            .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\0' | '\u{1A}'))
        {
            "" => Err(ParseError::Empty),
            json if json_feed::is_json(json) => json_feed::read(json, base),
            markup => syndication::read(&xml::read(markup)?, base),
        }?;
        if document.entries.len() > ITEM_LIMIT {
            return Err(ParseError::TooManyEntries);
        }
        Ok(document)
    }
}

impl ParseError {
    pub fn failure(self, reply: &Reply) -> Failure {
        let host = host_of(&reply.url);
        let failure = Failure::remote(match self {
            Self::Empty => format!("{host} sent an empty reply. Perch keeps trying."),
            Self::CutOff => {
                format!("The feed from {host} is cut off or damaged. Perch keeps trying.")
            }
            Self::WebPage => format!(
                "{host} sent a web page in place of a feed. Enter the feed's own address, or sign in to your network."
            ),
            Self::Opml => {
                "This is an OPML list of feeds. Download it, and import it in Settings › General."
                    .into()
            }
            Self::NoFeed => format!("{host} sent something that is not a feed. Check the address."),
            Self::TooManyEntries => too_many_items(&host).message,
            Self::TooManyValues => too_many_values(&host).message,
            Self::TooDeep => format!(
                "The feed from {host} is nested deeper than the limit of {NESTING_LIMIT}. Tell its publisher."
            ),
            Self::TooManyEntities => format!(
                "The entities in the feed from {host} expand past the limit of {} MiB. Tell its publisher.",
                ENTITY_LIMIT >> 20
            ),
        });
        let failure = failure.detail(reply.summary());
        match self {
            Self::WebPage | Self::Opml | Self::NoFeed => failure.on("url"),
            _ => failure,
        }
    }
}

/// A link that is safe to open: `javascript:` and `file:` are not.
pub fn web_link(base: &Url, link: &str) -> Option<Url> {
    let link = Some(link.trim()).filter(|link| !link.is_empty())?;
    base.join(link).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// A title or a name.
pub fn line(text: &str) -> String {
    one_line(&composed(text), 1000)
}

/// Prose with one kind of line break, and no other control characters than that and tabs.
pub fn prose(text: &str) -> String {
    let text = composed(text);
    let is_stray = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    let may_stray = |byte: u8| matches!(byte, ..b'\t' | 0x0B..=0x7F | 0xC2);
    if !crate::ascii::unprintable_bytes(&text).any(may_stray) {
        return text.trim().to_owned();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").replace(is_stray, "").trim().to_owned()
}

/// Normalises to NFC. A combining accent would not match what the user types in a search.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        ComposingNormalizerBorrowed::new_nfc().normalize(text)
    }
}

/// An enclosure, such as a podcast's episode. It is linked to, and never fetched.
pub fn attachment(url: Url, mime_type: Option<&str>) -> Attachment {
    let file = url.path().rsplit('/').find(|name| !name.is_empty()).unwrap_or("attachment");
    Attachment {
        name: line(&percent_encoding::percent_decode_str(file).decode_utf8_lossy()),
        mime_type: line(mime_type.unwrap_or("application/octet-stream")),
        content: None,
        url: Some(url.into()),
    }
}
