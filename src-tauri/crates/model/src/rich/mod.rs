//! Turns the markup that a message came as into HTML that is safe to show.
//!
//! `simplify.rs` bounds the markup and drops what its author hid. Only `sanitize.rs`, which runs
//! last, decides what is safe.

mod element;
mod sanitize;
mod simplify;
#[cfg(test)]
mod tests;

use perch_connector::{Markup, RichText};
use pulldown_cmark::{Event, Options, Parser};
use url::Url;

/// In bytes.
const LIMIT: usize = 2 * 1024 * 1024;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error(
        "This message is larger than the limit of 2 MiB for layout, so it is shown as plain text."
    )]
    TooLarge,
    #[error("This message's layout is too complex, so it is shown as plain text.")]
    TooComplex,
}

/// Markup past the limit is not kept. An empty text stands for it, so that the reader can say why.
pub(crate) fn apply_limit(rich: &mut RichText) {
    if rich.text.len() > LIMIT {
        rich.text = String::new();
    } else if rich.text.is_empty() {
        rich.text.push(' ');
    }
}

/// `None` if it shows nothing. Relative links start from its own base, or else from `link`.
pub fn to_safe_html(rich: &RichText, link: Option<&str>) -> Result<Option<String>, Unreadable> {
    if rich.text.is_empty() {
        return Err(Unreadable::TooLarge);
    }
    let simple = match rich.format {
        Markup::Html => simplify::simplify(&rich.text)?,
        Markup::Markdown => simplify::simplify(&markdown_to_html(&rich.text))?,
    };
    let given = rich.base.as_deref().or(link).and_then(|base| Url::parse(base).ok());
    let own = simple.base.and_then(|own| Url::options().base_url(given.as_ref()).parse(&own).ok());
    let base = own.into_iter().chain(given).find(|url| matches!(url.scheme(), "http" | "https"));
    Ok(simple.shows_something.then(|| sanitize::sanitize(&simple.html, base)))
}

/// As forges show a comment, where every line break counts.
fn markdown_to_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM;
    let events = Parser::new_ext(markdown, options).map(|event| match event {
        Event::SoftBreak => Event::HardBreak,
        Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
        event => event,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
