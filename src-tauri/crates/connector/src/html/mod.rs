//! Reading HTML, for both the plain text of a message and the reader.

mod style_sheet;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, Span, Tokenizer};

use self::style_sheet::StyleSheet;

/// Takes time in proportion to the length, whatever the markup. An element that the page's style
/// sheet hides is given the attribute `hidden`.
pub fn tokenize(html: &str, mut take: impl FnMut(CallbackEvent<'_>)) {
    let mut sheet = StyleSheet::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        let is_hidden = sheet.take(&event);
        take(event);
        if is_hidden {
            take(CallbackEvent::AttributeName { name: b"hidden" });
        }
        None::<()>
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, WithoutErrors(emitter)).for_each(drop);
}

/// Turns off the tokenizer's error checks, which cost time for each character and are not used.
struct WithoutErrors<E>(E);

impl<E: Emitter> ForwardingEmitter for WithoutErrors<E> {
    type Token = E::Token;

    fn inner(&mut self) -> &mut impl Emitter<Token = Self::Token> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

/// The value of a property in a `style` attribute.
pub fn style_value<'a>(style: &'a str, property: &str) -> Option<&'a str> {
    let mut declarations = style.split(';').filter_map(|one| one.split_once(':'));
    let (_, value) = declarations.rfind(|(name, _)| name.trim().eq_ignore_ascii_case(property))?;
    Some(value.split('!').next()?.trim())
}

/// Whether a `style` attribute keeps its element from being seen.
pub fn style_hides(style: &str) -> bool {
    let value = |property| style_value(style, property);
    let is = |property, word| value(property).is_some_and(|one| one.eq_ignore_ascii_case(word));
    let is_zero = |property| matches!(value(property), Some("0" | "0px"));
    is("display", "none")
        || is("visibility", "hidden")
        || is_zero("opacity")
        || (is_zero("max-height") || is_zero("height")) && is("overflow", "hidden")
}
