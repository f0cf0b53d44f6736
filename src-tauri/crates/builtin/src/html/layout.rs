//! Keeps the meaning that words alone would lose: table cells, list numbers, and raised or
//! struck-out text. Leaves out what the page hides, such as a mail's preheader.

use html5gum::emitters::callback::CallbackEvent;
use perch_connector::html::style_hides;

use super::writer::TextWriter;
use super::{LINES, PARAGRAPHS};

/// Deeper elements give only their words. That bounds the search for each end tag's element.
const MAX_DEPTH: usize = 256;
const VOID: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];
const STRIKE: &str = "~~";
/// Longer raised text is a remark, and no exponent.
const MAX_EXPONENT_BYTES: usize = 32;
const PLAIN: &str = "0123456789+-−=()";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎";

#[derive(Default)]
pub struct Layout {
    writer: TextWriter,
    open: Vec<Element>,
    /// The place in `open` of the element that hides all within it.
    hidden_at: Option<usize>,
    /// The start tag that is being read, and the name of its latest attribute.
    tag: Tag,
    attribute: Vec<u8>,
    /// Cell borders since the last word.
    borders: usize,
}

#[derive(Default)]
struct Tag {
    name: String,
    is_hidden: bool,
    is_presentation: bool,
    /// A list's `start`, or an item's `value`.
    number: Option<i64>,
}

struct Element {
    name: String,
    kind: Kind,
}

enum Kind {
    Table {
        is_presentation: bool,
        has_header: bool,
        has_cell_in_row: bool,
    },
    /// With the next number, if it is numbered.
    List(Option<i64>),
    /// With the place in the text where it begins.
    Raised(usize),
    Lowered(usize),
    StruckOut,
    Other,
}

impl Layout {
    pub fn finish(mut self) -> String {
        self.close_from(0);
        self.writer.finish()
    }

    pub fn take(&mut self, event: CallbackEvent<'_>) {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.tag = Tag { name: String::from_utf8_lossy(name).into(), ..Tag::default() };
                self.close_unended();
            }
            CallbackEvent::AttributeName { name } => {
                self.tag.is_hidden |= name == b"hidden";
                name.clone_into(&mut self.attribute);
            }
            CallbackEvent::AttributeValue { value } => self.read_attribute(value),
            CallbackEvent::CloseStartTag { self_closing } => {
                return self.start(event, self_closing);
            }
            CallbackEvent::EndTag { name } => {
                let place = self.open.iter().rposition(|open| open.name.as_bytes() == name);
                let place = place.unwrap_or(self.open.len());
                let was_hidden = self.hidden_at.is_some_and(|hidden| place >= hidden);
                self.close_from(place);
                if was_hidden {
                    return;
                }
            }
            CallbackEvent::String { value } if self.borders > 0 && self.hidden_at.is_none() => {
                self.write_borders_before(&String::from_utf8_lossy(value));
            }
            _ => {}
        }
        if self.hidden_at.is_none() {
            self.writer.take(event);
        }
    }

    fn read_attribute(&mut self, value: &[u8]) {
        let value = || String::from_utf8_lossy(value);
        match &*self.attribute {
            b"style" => self.tag.is_hidden |= style_hides(&value()),
            b"role" => self.tag.is_presentation = matches!(&*value(), "presentation" | "none"),
            b"start" | b"value" => self.tag.number = value().trim().parse().ok(),
            _ => {}
        }
    }

    /// Some elements need no end tag when another of their kind follows.
    fn close_unended(&mut self) {
        let (ended, within): (&[&str], &[&str]) = match &*self.tag.name {
            "li" => (&["li"], &["ul", "ol"]),
            "td" | "th" => (&["td", "th"], &["table"]),
            "tr" => (&["tr"], &["table"]),
            "p" | "div" | "table" | "ul" | "ol" => (&["p"], &["table"]),
            _ => return,
        };
        let is_among = |open: &Element, names: &[&str]| names.contains(&&*open.name);
        let nearest =
            self.open.iter().rposition(|open| is_among(open, ended) || is_among(open, within));
        if let Some(place) = nearest.filter(|place| is_among(&self.open[*place], ended)) {
            self.close_from(place);
        }
    }

    fn start(&mut self, event: CallbackEvent<'_>, self_closing: bool) {
        let tag = std::mem::take(&mut self.tag);
        let opens = !self_closing && !VOID.contains(&&*tag.name) && self.open.len() < MAX_DEPTH;
        if opens && tag.is_hidden {
            self.hidden_at.get_or_insert(self.open.len());
        }
        let mut kind = Kind::Other;
        if self.hidden_at.is_none() {
            self.writer.take(event);
            if opens {
                kind = self.begin(&tag);
            }
        }
        if opens {
            self.open.push(Element { name: tag.name, kind });
        }
    }

    fn begin(&mut self, tag: &Tag) -> Kind {
        match self.writer.tag() {
            "table" => {
                let is_presentation = tag.is_presentation;
                return Kind::Table { is_presentation, has_header: false, has_cell_in_row: false };
            }
            "ul" => return Kind::List(None),
            "ol" => return Kind::List(tag.number.or(Some(1))),
            "sup" => return Kind::Raised(self.writer.text.len()),
            "sub" => return Kind::Lowered(self.writer.text.len()),
            "del" | "s" | "strike" => {
                self.writer.marker.push_str(STRIKE);
                return Kind::StruckOut;
            }
            "li" => self.number_item(tag.number),
            "tr" | "td" | "th" => self.count_cell(),
            // A block puts the cell on a line of its own.
            tag if PARAGRAPHS.contains(&tag) || LINES.contains(&tag) => self.borders = 0,
            _ => {}
        }
        Kind::Other
    }

    fn number_item(&mut self, own: Option<i64>) {
        let list = self.open.iter_mut().rfind(|open| matches!(open.kind, Kind::List(_)));
        if let Some(Element { kind: Kind::List(Some(next)), .. }) = list {
            let number = own.unwrap_or(*next);
            *next = number.saturating_add(1);
            self.writer.marker = format!("{number}. ");
        }
    }

    fn count_cell(&mut self) {
        let table = self.open.iter_mut().rfind(|open| matches!(open.kind, Kind::Table { .. }));
        let Some(Kind::Table { is_presentation, has_header, has_cell_in_row }) =
            table.map(|table| &mut table.kind)
        else {
            return;
        };
        let tag = self.writer.tag();
        *has_header |= tag == "th";
        let follows_cell = std::mem::replace(has_cell_in_row, tag != "tr") && tag != "tr";
        // Without a header, an empty cell at the start of a line is most often a margin.
        let is_margin = self.writer.is_at_line_start() && !*has_header;
        let is_border = follows_cell && !is_margin && !*is_presentation;
        self.borders = if is_border { self.borders + 1 } else { 0 };
    }

    fn write_borders_before(&mut self, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        // The marker belongs to the cell's first word.
        let marker = std::mem::take(&mut self.writer.marker);
        self.writer.write(&" | ".repeat(std::mem::take(&mut self.borders)));
        self.writer.marker = marker;
    }

    fn close_from(&mut self, place: usize) {
        self.hidden_at.take_if(|hidden| *hidden >= place);
        let TextWriter { text, marker, .. } = &mut self.writer;
        for element in self.open.drain(place..).rev() {
            match element.kind {
                Kind::Table { .. } => self.borders = 0,
                Kind::Raised(start) => rewrite(text, start, |_, text| raise(text)),
                Kind::Lowered(start) => rewrite(text, start, lower),
                Kind::StruckOut if marker.ends_with(STRIKE) => {
                    marker.truncate(marker.len() - STRIKE.len());
                }
                Kind::StruckOut => text.push_str(STRIKE),
                Kind::List(_) | Kind::Other => {}
            }
        }
    }
}

/// Replaces the text from `start` on with what `change` makes of what comes before it, and of it.
fn rewrite(text: &mut String, start: usize, change: impl Fn(&str, &str) -> Option<String>) {
    let own = text.get(start..).filter(|own| own.len() <= MAX_EXPONENT_BYTES);
    let start = text.len() - own.unwrap_or_default().trim_start().len();
    if let Some(changed) = change(&text[..start], &text[start..]) {
        text.replace_range(start.., &changed);
    }
}

fn raise(text: &str) -> Option<String> {
    let is_exponent = text.starts_with(|c: char| c.is_alphanumeric() || PLAIN.contains(c))
        && !matches!(text, "st" | "nd" | "rd" | "th" | "TM");
    let marked = || match text.chars().count() {
        1 => format!("^{text}"),
        _ => format!("^({text})"),
    };
    is_exponent.then(|| translate(text, RAISED).unwrap_or_else(marked))
}

/// Only after a digit, where it would become part of the number. CO2 stays as people search for it.
fn lower(before: &str, text: &str) -> Option<String> {
    translate(text, LOWERED).filter(|_| before.ends_with(|c: char| c.is_ascii_digit()))
}

fn translate(text: &str, alphabet: &str) -> Option<String> {
    text.chars().map(|c| alphabet.chars().nth(PLAIN.chars().position(|one| one == c)?)).collect()
}
