//! The allow-list. Nothing that passes it can run, restyle the page, or load anything but a picture.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use ammonia::{Builder, UrlRelative};
use url::Url;

const TAGS: &str = "a abbr b bdi blockquote br caption cite code dd del details dfn div \
    dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rp rt ruby s \
    samp small strong sub summary sup table tbody td tfoot th thead tr u ul var wbr";

/// Besides `dir` and `title`, which any element may have.
pub(super) const ATTRIBUTES: [(&str, &[&str]); 6] = [
    ("a", &["href"]),
    ("img", &["src", "alt", "width"]),
    ("li", &["value"]),
    ("ol", &["start", "reversed"]),
    ("td", &["colspan", "rowspan"]),
    ("th", &["colspan", "rowspan"]),
];
pub(super) const COMMON_ATTRIBUTES: [&str; 2] = ["dir", "title"];

/// The earlier mail that a reply quotes.
pub(super) const QUOTED: &str = "quoted";
/// The head of a quoted mail, which takes up all that follows.
pub(super) const QUOTED_BELOW: &str = "quoted-below";
/// A table that only arranges the page.
pub(super) const LAYOUT: &str = "layout";

pub(super) fn sanitize(html: &str, base: Option<Url>) -> String {
    let attributes = ATTRIBUTES.map(|(tag, names)| (tag, names.iter().copied().collect()));
    let classes = HashMap::from([
        ("blockquote", HashSet::from([QUOTED])),
        ("div", HashSet::from([QUOTED, QUOTED_BELOW])),
        ("table", HashSet::from([LAYOUT])),
    ]);
    Builder::default()
        .tags(TAGS.split_whitespace().collect())
        .generic_attributes(COMMON_ATTRIBUTES.into())
        .tag_attributes(attributes.into())
        .allowed_classes(classes)
        .url_schemes(["http", "https", "mailto", "cid", "data"].into())
        .url_relative(UrlRelative::PassThrough)
        .attribute_filter(move |_, name, value| match name {
            "href" => absolute(value, base.as_ref(), is_link),
            "src" => absolute(value, base.as_ref(), is_picture),
            _ => Some(value.into()),
        })
        .clean(html)
        .to_string()
}

fn absolute(text: &str, base: Option<&Url>, fits: fn(&Url) -> bool) -> Option<Cow<'static, str>> {
    let url = Url::options().base_url(base).parse(text).ok().filter(fits)?;
    Some(String::from(url).into())
}

fn is_link(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https" | "mailto")
}

fn is_picture(url: &Url) -> bool {
    let formats = ["image/png;", "image/jpeg;", "image/gif;", "image/webp;"];
    match url.scheme() {
        "data" => formats.iter().any(|format| url.path().starts_with(format)),
        scheme => matches!(scheme, "http" | "https" | "cid"),
    }
}
