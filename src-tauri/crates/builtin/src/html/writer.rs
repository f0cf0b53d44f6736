//! Writes the words of HTML, with its white space folded and its blocks on lines of their own.

use encoding_rs::UTF_8;
use html5gum::emitters::callback::CallbackEvent;

use super::{HIDDEN, LINES, PARAGRAPHS};

#[derive(Default)]
pub struct TextWriter {
    pub text: String,
    /// The `alt` texts of images. They are used if there is no other text, as in a comic or a photo
    /// post.
    captions: String,
    tag: String,
    in_alt: bool,
    hidden: usize,
    preformatted: usize,
    /// Pending white space, which is written only when more text follows.
    breaks: usize,
    space: bool,
    /// What goes before the next word, such as a bullet.
    pub marker: String,
}

impl TextWriter {
    pub fn finish(self) -> String {
        let text = if self.text.trim().is_empty() { self.captions } else { self.text };
        text.trim().to_owned()
    }

    /// The name of the latest tag.
    pub fn tag(&self) -> &str {
        &self.tag
    }

    pub fn is_at_line_start(&self) -> bool {
        self.breaks > 0 || self.text.is_empty()
    }

    pub fn take(&mut self, event: CallbackEvent<'_>) {
        match event {
            CallbackEvent::OpenStartTag { name } => self.name_tag(name),
            CallbackEvent::AttributeName { name } => self.in_alt = name == b"alt",
            CallbackEvent::AttributeValue { value } if self.in_alt => {
                self.captions.push_str(&String::from_utf8_lossy(value));
                self.captions.push('\n');
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                self.separate();
                if self.tag == "li" {
                    self.marker = "• ".into();
                }
                if !self_closing {
                    self.nest(1);
                }
            }
            CallbackEvent::EndTag { name } => {
                self.name_tag(name);
                self.separate();
                self.nest(-1);
            }
            CallbackEvent::String { value } if self.hidden == 0 => {
                // It checks many bytes at a time, unlike `String::from_utf8_lossy`.
                self.write(&UTF_8.decode_without_bom_handling(value).0);
            }
            _ => {}
        }
    }

    fn name_tag(&mut self, name: &[u8]) {
        let name = String::from_utf8_lossy(name);
        self.tag.clear();
        self.tag.push_str(name.rsplit(':').next().unwrap_or_default());
    }

    fn nest(&mut self, by: isize) {
        if self.tag == "pre" {
            self.preformatted = self.preformatted.saturating_add_signed(by);
        } else if HIDDEN.contains(&self.tag.as_str()) {
            self.hidden = self.hidden.saturating_add_signed(by);
        }
    }

    fn separate(&mut self) {
        match self.tag.as_str() {
            "br" => self.breaks = (self.breaks + 1).min(2),
            "td" | "th" => self.space = true,
            tag if PARAGRAPHS.contains(&tag) => self.breaks = 2,
            tag if LINES.contains(&tag) => self.breaks = self.breaks.max(1),
            _ => {}
        }
    }

    pub fn write(&mut self, text: &str) {
        if self.preformatted > 0 {
            return self.word(text);
        }
        // Most runs of text have nothing to fold, and can be copied whole.
        let is_folded =
            crate::ascii::unprintable_bytes(text).next().is_none() && !text.contains("  ");
        if is_folded && !text.trim().is_empty() {
            self.space |= text.starts_with(' ');
            self.word(text.trim());
            self.space = text.ends_with(' ');
            return;
        }
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            self.space |= index > 0;
            if !word.is_empty() {
                self.word(word);
            }
        }
    }

    fn word(&mut self, word: &str) {
        if self.breaks > 0 {
            self.text.truncate(self.text.trim_end().len());
            self.text.extend(std::iter::repeat_n('\n', self.breaks));
        } else if self.space {
            self.text.push(' ');
        }
        self.text.push_str(&self.marker);
        self.marker.clear();
        self.breaks = 0;
        self.space = false;
        self.text.push_str(word);
    }
}
