//! One start tag from outside: what kind of element it is, and how the reader writes it.

use perch_connector::html::{style_hides, style_value};

use super::sanitize::{ATTRIBUTES, COMMON_ATTRIBUTES, LAYOUT, QUOTED, QUOTED_BELOW};

/// The classes and ids by which mail programs mark what a reply quotes.
const QUOTE_CLASSES: [&str; 4] = ["gmail_quote", "yahoo_quoted", "protonmail_quote", "zmail_extra"];
const QUOTE_HEADS: [&str; 2] = ["divRplyFwdMsg", "appendonsend"];
/// Outlook for Windows marks it only by a line in one of these colours.
const QUOTE_LINES: [&str; 2] = ["solid #E1E1E1 1.0pt", "solid #B5C4DF 1.0pt"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Its content is not for reading.
    Unseen,
    /// It has no content.
    Void,
    Block,
    TablePart,
    /// A parser opens it again in each new block, if it was left open.
    Formatting,
    Inline,
}

/// The kind of an element, and the name under which it is written. Without one, only its content is.
pub(super) fn classify(name: &str) -> (Kind, Option<&str>) {
    match name {
        "script" | "style" | "title" | "template" | "iframe" | "svg" | "noembed" | "noframes"
        | "select" | "textarea" | "annotation" => (Kind::Unseen, None),
        "br" | "hr" | "img" | "wbr" => (Kind::Void, Some(name)),
        "area" | "base" | "col" | "embed" | "input" | "link" | "meta" | "param" | "source"
        | "track" => (Kind::Void, None),
        "blockquote" | "dd" | "details" | "div" | "dl" | "dt" | "figcaption" | "figure" | "h1"
        | "h2" | "h3" | "h4" | "h5" | "h6" | "li" | "ol" | "p" | "pre" | "summary" | "ul" => {
            (Kind::Block, Some(name))
        }
        "address" | "article" | "aside" | "body" | "center" | "fieldset" | "footer" | "form"
        | "header" | "main" | "nav" | "section" => (Kind::Block, Some("div")),
        "caption" | "table" | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" => {
            (Kind::TablePart, Some(name))
        }
        "b" | "code" | "em" | "i" | "s" | "small" | "strong" | "u" => {
            (Kind::Formatting, Some(name))
        }
        "strike" => (Kind::Formatting, Some("s")),
        "tt" => (Kind::Formatting, Some("code")),
        "a" | "abbr" | "bdi" | "cite" | "del" | "dfn" | "ins" | "kbd" | "mark" | "q" | "rp"
        | "rt" | "ruby" | "samp" | "sub" | "sup" | "var" => (Kind::Inline, Some(name)),
        _ => (Kind::Inline, None),
    }
}

#[derive(Default)]
pub(super) struct Tag {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

impl Tag {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.trim())
    }

    /// A picture of a pixel or two is only a spacer, or reports that the message was opened.
    pub fn is_hidden(&self) -> bool {
        let is_tiny = |side| matches!(self.get(side), Some("0" | "1" | "2" | "0px" | "1px"));
        self.get("hidden").is_some()
            || self.get("style").is_some_and(style_hides)
            || self.name == "img" && (is_tiny("width") || is_tiny("height"))
    }

    pub fn is_struck_out(&self) -> bool {
        let style = self.get("style").unwrap_or_default();
        let mut lines = ["text-decoration", "text-decoration-line"].into_iter();
        lines.any(|line| style_value(style, line).is_some_and(|how| how.contains("line-through")))
    }

    /// The address of a video, a recording or a frame, which the reader shows as a link.
    pub fn embedded(&self) -> Option<&str> {
        self.get("src").filter(|_| matches!(&*self.name, "iframe" | "video" | "audio"))
    }

    pub fn write(&self, name: &str, html: &mut String) {
        let own = ATTRIBUTES.iter().filter(|(tag, _)| *tag == name).flat_map(|(_, own)| *own);
        let kept = own.chain(&COMMON_ATTRIBUTES).filter_map(|key| Some((*key, self.value(key)?)));
        html.extend(["<", name]);
        for (key, value) in kept.chain(self.class().map(|class| ("class", class))) {
            html.extend([" ", key, "=\"", &htmlize::escape_attribute(value), "\""]);
        }
        html.push('>');
    }

    /// A page that loads its pictures late has a placeholder in `src`.
    fn value(&self, key: &str) -> Option<&str> {
        let first_of_set = || self.get("srcset")?.split_whitespace().next();
        match key {
            "src" => self.get("data-src").or(self.get("src")).or_else(first_of_set),
            _ => self.get(key),
        }
    }

    fn heads_a_quote(&self) -> bool {
        let line = self.get("style").and_then(|style| style_value(style, "border-top"));
        self.get("id").is_some_and(|id| QUOTE_HEADS.contains(&id))
            || line.is_some_and(|line| QUOTE_LINES.iter().any(|one| one.eq_ignore_ascii_case(line)))
    }

    fn class(&self) -> Option<&'static str> {
        let mut classes = self.get("class").unwrap_or_default().split_whitespace();
        if self.get("type") == Some("cite") || classes.any(|one| QUOTE_CLASSES.contains(&one)) {
            Some(QUOTED)
        } else if self.heads_a_quote() {
            Some(QUOTED_BELOW)
        } else {
            (self.get("role") == Some("presentation")).then_some(LAYOUT)
        }
    }
}
