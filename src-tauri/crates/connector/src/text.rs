//! Shaping outside text for places that hold one short line.

/// `text` on one line of at most `limit` characters, without control or direction-changing ones.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let mut characters = words
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .skip(1)
        .filter(|&c| !overrides_direction(c));
    let mut line: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        line.pop();
        line.truncate(line.trim_end().len());
        line.push('…');
    }
    line
}

/// Whether `c` could make the text around it read in another order.
pub fn overrides_direction(c: char) -> bool {
    matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// "1 item", "3 items".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::one_line;

    #[test]
    fn white_space_and_controls_fold_into_single_spaces() {
        assert_eq!(one_line("  a\r\n\tb\u{1b}[31m \u{202E}c ", 80), "a b [31m c");
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(one_line("日本語のテキスト", 4), "日本語…");
        assert_eq!(one_line("four", 4), "four");
    }
}
