//! Turns HTML into the plain text that a message holds.

mod layout;
mod writer;

use perch_connector::html::tokenize;

use self::layout::Layout;
use self::writer::TextWriter;

/// Elements that end a paragraph, a line, or nothing.
const PARAGRAPHS: &[&str] = &[
    "p",
    "blockquote",
    "pre",
    "ul",
    "ol",
    "dl",
    "table",
    "figure",
    "hr",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "article",
    "section",
    "header",
    "footer",
    "aside",
    "details",
];
const LINES: &[&str] = &["div", "li", "tr", "dt", "dd", "figcaption", "summary", "center"];
const INLINE: &[&str] = &[
    "a", "b", "i", "u", "s", "em", "strong", "span", "code", "sub", "sup", "small", "font", "abbr",
    "cite", "q", "del", "ins", "mark", "tt", "img", "br", "td", "video", "audio",
];
/// Elements whose text no reader sees.
const HIDDEN: &[&str] = &["script", "style", "title", "template", "iframe", "svg"];

/// Whether `text` holds a tag of HTML's own, unlike `Vec<T>` or `a < b`.
pub fn has_markup(text: &str) -> bool {
    text.split('<').skip(1).any(|tag| {
        let tag = tag.strip_prefix('/').unwrap_or(tag);
        let name = tag.split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default();
        let mut known = [PARAGRAPHS, LINES, INLINE, HIDDEN].into_iter().flatten();
        tag.contains('>') && known.any(|known| known.eq_ignore_ascii_case(name))
    })
}

/// Whether `text` uses tags to format its words, and does not just name one, as a title may.
pub fn has_formatting(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let is_closed = |name: &&str| {
        let before = text.rsplit_once(&format!("</{name}>")).map(|(before, _)| before);
        before.is_some_and(|before| before.contains(&format!("<{name}")))
    };
    // A line break touches the word before it.
    let breaks_a_line = ["<br>", "<br/>", "<br />"].iter().any(|tag| {
        text.split_once(tag)
            .is_some_and(|(before, _)| before.ends_with(|c: char| !c.is_whitespace()))
    });
    [PARAGRAPHS, LINES, INLINE].into_iter().flatten().any(is_closed)
        || breaks_a_line
        || text.contains("<img ") && text.contains(" src=")
}

/// The text as a reader would see it: see [`layout`].
pub fn to_text(html: &str) -> String {
    let mut layout = Layout::default();
    tokenize(html, |event| layout.take(event));
    let text = layout.finish();
    // A page that hides all of itself expects a script to show it.
    if text.is_empty() { to_words(html) } else { text }
}

/// All the words, with no marks added. Stored cursors hold hashes of the result, so a change to it
/// would deliver old items again.
pub fn to_words(html: &str) -> String {
    let mut writer = TextWriter::default();
    tokenize(html, |event| writer.take(event));
    writer.finish()
}

#[cfg(test)]
mod tests {
    use super::{has_markup, to_text, to_words};

    #[test]
    fn paragraphs_lists_and_code_keep_their_shape() {
        let html = "<h1>Hi</h1><p>One\n  <b>two</b>&nbsp;&amp; three<br>four</p>\
            <ul><li>a<li>b</ul><pre>if x {\n  y\n}</pre>";
        assert_eq!(to_text(html), "Hi\n\nOne two & three\nfour\n\n• a\n• b\n\nif x {\n  y\n}");
    }

    #[test]
    fn scripts_styles_and_comments_leave_nothing_behind() {
        assert_eq!(to_text("a<script>if (1<b) x()</script><style>p{}</style><!-- c -->b"), "ab");
    }

    #[test]
    fn a_lone_image_is_described_by_its_caption() {
        assert_eq!(to_text(r#"<img src="a.png" alt="A heron">"#), "A heron");
    }

    #[test]
    fn a_table_keeps_its_empty_cells_unless_it_only_lays_out_the_page() {
        let prices = "<table><tr><th><th>Seats<th>Disk<th>Price\
            <tr><td>Solo<td>10<td>&nbsp;<td><b>25</b></table>After";
        assert_eq!(to_text(prices), "| Seats | Disk | Price\nSolo | 10 | | 25\n\nAfter");
        assert_eq!(to_text("<table><tr><td><td>Hello<td></table>"), "Hello");
        assert_eq!(to_text("<table role=presentation><tr><td>Hi<td><td>you</table>"), "Hi you");
    }

    #[test]
    fn lists_keep_their_numbers() {
        let html = "<ol start=3><li><p>a<ul><li>b</ul><li>c<li value=9>d<li>e</ol>";
        assert_eq!(to_text(html), "3. a\n\n• b\n\n4. c\n9. d\n10. e");
    }

    #[test]
    fn raised_and_struck_out_text_keeps_its_meaning() {
        for (html, text) in [
            ("10<sup>3</sup> and 10<sup>-12</sup>", "10³ and 10⁻¹²"),
            ("2<sup>x</sup>, e<sup>2x</sup>", "2^x, e^(2x)"),
            ("the 1<sup>st</sup> Acme<sup>®</sup>", "the 1st Acme®"),
            ("101<sub>2</sub> of CO<sub>2</sub>", "101₂ of CO2"),
            ("Now <del>$90</del> $60<s></s>", "Now ~~$90~~ $60"),
        ] {
            assert_eq!(to_text(html), text);
        }
    }

    #[test]
    fn what_the_sender_hides_is_left_out() {
        for html in [
            "<div style='color:red; DISPLAY : none !important'>Act <div>now</div>!</div>Hello",
            "<span style='max-height:0px;overflow:hidden'>Act now</span>Hello",
            "<p hidden>Act now<p>Hello",
            "<div><span style='opacity:0'>Act now</div>Hello",
            "<img style='display:none'><b style='opacity:0.9'>Hello</b>",
            "<body hidden>Hello",
        ] {
            assert_eq!(to_text(html), "Hello", "{html}");
        }
    }

    #[test]
    fn endless_nesting_is_still_read() {
        let html = format!("{}Hello{}", "<div>".repeat(20_000), "</b>".repeat(20_000));
        assert_eq!(to_text(&html), "Hello");
    }

    #[test]
    fn the_words_that_cursors_hash_have_no_marks() {
        let html = "<p hidden>a</p><ol><li>10<sup>3</sup> <del>b</del></ol><tr><td>c<td><td>d";
        assert_eq!(to_words(html), "a\n\n• 103 b\n\nc d");
    }

    #[test]
    fn generics_and_comparisons_are_no_markup() {
        assert!(!has_markup("Vec<T> when a < b and c > d"));
        assert!(has_markup("so <EM>good</EM>"));
    }
}
