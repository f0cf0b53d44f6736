//! Rewrites HTML so that it nests properly and not deeply, because the time that a full parser takes
//! grows with the square of the depth. On the way it drops what is hidden.

use html5gum::emitters::callback::CallbackEvent;
use perch_connector::html::tokenize;

use super::Unreadable;
use super::element::{Kind, Tag, classify};

const DEPTH_LIMIT: usize = 200;
const ELEMENT_LIMIT: usize = 100_000;
/// Further attributes of one tag are ignored.
const ATTRIBUTE_LIMIT: usize = 40;

#[derive(Default)]
pub(super) struct Simplified {
    pub html: String,
    /// From a `base` element.
    pub base: Option<String>,
    pub shows_something: bool,
}

struct Open {
    /// As the source names it.
    name: String,
    kind: Kind,
    /// What closes it in the output.
    end: String,
    is_hidden: bool,
}

#[derive(Default)]
struct Writer {
    done: Simplified,
    open: Vec<Open>,
    elements: usize,
}

pub(super) fn simplify(html: &str) -> Result<Simplified, Unreadable> {
    let mut writer = Writer::default();
    let mut tag = Tag::default();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    tokenize(html, |event| match event {
        _ if writer.is_past_a_limit() => {}
        CallbackEvent::OpenStartTag { name } => tag = Tag { name: text(name), ..Tag::default() },
        CallbackEvent::AttributeName { name } if tag.attributes.len() < ATTRIBUTE_LIMIT => {
            tag.attributes.push((text(name), String::new()));
        }
        CallbackEvent::AttributeValue { value } if tag.attributes.len() < ATTRIBUTE_LIMIT => {
            if let Some((_, own)) = tag.attributes.last_mut() {
                *own = text(value);
            }
        }
        CallbackEvent::CloseStartTag { self_closing } => writer.start(&tag, self_closing),
        CallbackEvent::EndTag { name } => writer.end(&String::from_utf8_lossy(name)),
        CallbackEvent::String { value } => writer.text(&String::from_utf8_lossy(value)),
        _ => {}
    });
    if writer.is_past_a_limit() {
        return Err(Unreadable::TooComplex);
    }
    writer.close_from(0);
    Ok(writer.done)
}

impl Writer {
    fn is_past_a_limit(&self) -> bool {
        self.open.len() > DEPTH_LIMIT || self.elements > ELEMENT_LIMIT
    }

    fn is_hidden(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_hidden)
    }

    fn start(&mut self, tag: &Tag, self_closing: bool) {
        self.elements += 1;
        let (kind, mut written_as) = classify(&tag.name);
        self.close_implied(&tag.name, kind);
        if tag.name == "base" && self.done.base.is_none() {
            self.done.base = tag.get("href").map(str::to_owned);
        }
        let is_hidden = self.is_hidden() || tag.is_hidden();
        let is_repeated =
            kind == Kind::Formatting && self.open.iter().any(|open| open.name == tag.name);
        written_as.take_if(|_| is_hidden || is_repeated);

        let mut end = String::new();
        let Simplified { html, shows_something, .. } = &mut self.done;
        if let Some(address) = tag.embedded().filter(|_| !is_hidden) {
            let address = htmlize::escape_attribute(address);
            html.push_str(&format!("<p><a href=\"{address}\">{address}</a></p>"));
            *shows_something = true;
        }
        if let Some(name) = written_as {
            tag.write(name, html);
            *shows_something |= name == "img";
            end = format!("</{name}>");
        }
        if kind == Kind::Void {
            return;
        }
        if !is_hidden && tag.is_struck_out() {
            html.push_str("<del>");
            end.insert_str(0, "</del>");
        }
        let is_hidden = is_hidden || kind == Kind::Unseen;
        self.open.push(Open { name: tag.name.clone(), kind, end, is_hidden });
        if self_closing {
            self.close_from(self.open.len() - 1);
        }
    }

    /// Closes the elements whose end tag may be left out before this one.
    fn close_implied(&mut self, name: &str, kind: Kind) {
        let is_list = |open: &Open| matches!(&*open.name, "ul" | "ol" | "dl") || is_in_table(open);
        match name {
            "a" => self.close(&["a"], is_in_table),
            "li" | "dd" | "dt" => self.close(&["li", "dd", "dt"], is_list),
            "td" | "th" => self.close(&["td", "th"], is_table),
            "tr" => self.close(&["tr"], is_table),
            _ => {}
        }
        if kind == Kind::Block || name == "table" {
            self.close(&["p"], is_in_table);
        }
    }

    fn end(&mut self, name: &str) {
        match classify(name).0 {
            Kind::TablePart => self.close(&[name], is_table),
            Kind::Unseen => self.close(&[name], |_| false),
            _ => self.close(&[name], is_in_table),
        }
    }

    fn text(&mut self, text: &str) {
        if !self.is_hidden() {
            self.done.shows_something |= !text.trim().is_empty();
            self.done.html.push_str(&htmlize::escape_text(text));
        }
    }

    /// Closes the innermost element with one of these names, unless a boundary is nearer.
    fn close(&mut self, names: &[&str], is_boundary: impl Fn(&Open) -> bool) {
        let is_wanted = |open: &Open| names.contains(&&*open.name);
        let nearest = self.open.iter().rposition(|open| is_wanted(open) || is_boundary(open));
        if let Some(depth) = nearest.filter(|depth| is_wanted(&self.open[*depth])) {
            self.close_from(depth);
        }
    }

    fn close_from(&mut self, depth: usize) {
        self.done.html.extend(self.open.drain(depth..).rev().map(|open| open.end));
    }
}

fn is_table(open: &Open) -> bool {
    open.name == "table"
}

fn is_in_table(open: &Open) -> bool {
    open.kind == Kind::TablePart
}
