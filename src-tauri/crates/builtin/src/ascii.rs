//! A quick scan of text that is mostly plain. Releases are built without the compiler's vector code.

/// The bytes of `text` that are not printable ASCII.
pub fn unprintable_bytes(text: &str) -> impl Iterator<Item = u8> {
    let (words, rest) = text.as_bytes().as_chunks();
    let suspects = words.iter().filter(|word| !is_printable(**word)).flatten();
    suspects.chain(rest).copied().filter(|byte| !(b' '..0x7F).contains(byte))
}

/// Tests eight bytes at once. A byte is out of range if its top bit is set, or becomes set when a
/// space is taken from it or one is added.
fn is_printable(bytes: [u8; 8]) -> bool {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let word = u64::from_ne_bytes(bytes);
    (word | word.wrapping_sub(each(b' ')) | word.wrapping_add(each(1))) & each(0x80) == 0
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_character_is_judged_rightly_at_every_place() {
        for character in ('\0'..='\u{FF}').chain(['€']) {
            for place in 0..20 {
                let mut text = "~ a".repeat(7);
                text.insert(place, character);
                let is_printable = character == ' ' || character.is_ascii_graphic();
                let expected = if is_printable { String::new() } else { character.into() };
                let found: Vec<_> = super::unprintable_bytes(&text).collect();
                assert_eq!(found, expected.as_bytes(), "{character:?} at {place}");
            }
        }
    }
}
