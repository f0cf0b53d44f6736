//! Which classes a page's own `style` elements hide. Mail often hides its preheader that way.

use std::collections::HashMap;

use html5gum::emitters::callback::CallbackEvent;

use super::{style_hides, style_value};

/// Follows a page as it is read. In doubt a class counts as shown, so that no text is lost.
#[derive(Default)]
pub(super) struct StyleSheet {
    is_hidden_by_class: HashMap<String, bool>,
    in_style: bool,
    in_class: bool,
}

impl StyleSheet {
    /// Returns whether the event is the value of a `class` attribute that hides its element.
    pub fn take(&mut self, event: &CallbackEvent<'_>) -> bool {
        match *event {
            CallbackEvent::OpenStartTag { name } => self.in_style = name == b"style",
            CallbackEvent::EndTag { .. } => self.in_style = false,
            CallbackEvent::AttributeName { name } => {
                self.in_class = name == b"class";
                // Such a sheet may be only for print, or for a phone.
                self.in_style &= name != b"media";
            }
            CallbackEvent::String { value } if self.in_style => {
                self.read(&String::from_utf8_lossy(value));
            }
            CallbackEvent::AttributeValue { value } if self.in_class => {
                let is_hidden = |class| self.is_hidden_by_class.get(class) == Some(&true);
                return !self.is_hidden_by_class.is_empty()
                    && String::from_utf8_lossy(value).split_whitespace().any(is_hidden);
            }
            _ => {}
        }
        false
    }

    fn read(&mut self, css: &str) {
        let mut depth = 0_usize;
        let mut selectors = "";
        let css = without_comments(css);
        for piece in css.split_inclusive(['{', '}']) {
            if let Some(text) = piece.strip_suffix('{') {
                selectors = text.rsplit(';').next().unwrap_or_default();
                depth += 1;
            } else if let Some(declarations) = piece.strip_suffix('}') {
                depth = depth.saturating_sub(1);
                self.add_rule(std::mem::take(&mut selectors), declarations, depth > 0);
            }
        }
    }

    /// Only a bare class outside any `@media` can hide. Any rule that names it can show it again.
    fn add_rule(&mut self, selectors: &str, declarations: &str, is_conditional: bool) {
        let is_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        if !style_hides(declarations) {
            let shows = ["display", "visibility", "opacity", "max-height", "height"];
            if shows.iter().any(|property| style_value(declarations, property).is_some()) {
                let names = selectors.split('.').skip(1);
                let names = names.filter_map(|rest| rest.split(|c| !is_name(c)).next());
                self.is_hidden_by_class.extend(names.map(|name| (name.to_owned(), false)));
            }
        } else if !is_conditional {
            let classes = selectors.split(',').filter_map(|one| one.trim().strip_prefix('.'));
            for class in classes.filter(|class| class.chars().all(is_name)) {
                self.is_hidden_by_class.entry(class.to_owned()).or_insert(true);
            }
        }
    }
}

fn without_comments(css: &str) -> String {
    let mut pieces = css.split("/*");
    let start = pieces.next().unwrap_or_default();
    let rest = pieces.filter_map(|piece| Some(piece.split_once("*/")?.1));
    std::iter::once(start).chain(rest).collect::<String>().replace("<!--", "")
}
