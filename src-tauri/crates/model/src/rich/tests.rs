use html5gum::{Token, Tokenizer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LINK: Option<&str> = Some("https://blog.test/2030/post");

fn safe(html: &str) -> String {
    to_safe_html(&RichText::html(html), LINK).unwrap().unwrap_or_default()
}

#[test]
fn structure_survives() {
    let html = "<h2>Plans</h2><ol start=\"3\"><li>10<sup>3</sup></li></ol><table><tbody><tr><th>Solo</th>\
        <td colspan=\"2\"><del>$90</del> $60</td></tr></tbody></table><pre><code>a &lt; b</code></pre>\
        <blockquote>Said</blockquote>";
    assert_eq!(safe(html), html);
}

#[test]
fn relative_addresses_start_from_the_nearest_base() {
    assert!(safe("<a href='../about'>a</a>").contains("href=\"https://blog.test/about\""));
    assert!(safe("<img src='//cdn.test/a.png'>").contains("src=\"https://cdn.test/a.png\""));
    let based = safe("<base href='/files/'><img data-src='a.png' src='blank.gif'>");
    assert_eq!(based, "<img src=\"https://blog.test/files/a.png\">");
    let without_base = to_safe_html(&RichText::html("<a href='/a'>a</a>"), None).unwrap().unwrap();
    assert!(!without_base.contains("href"), "{without_base}");
}

#[test]
fn what_the_author_hid_is_dropped_and_nothing_after_it() {
    assert_eq!(safe("<div style='DISPLAY: none'>Pre<div>header</div></div>Text"), "Text");
    assert_eq!(safe("<p hidden>Preheader<p>Text"), "<p>Text</p>");
    assert_eq!(safe("<head><title>T</title><style>p{}</style></head>Text"), "Text");
    assert_eq!(safe("Text<img src='open.gif' width='1' height='1'>"), "Text");
    assert_eq!(safe("Text<img src='spacer.gif' width='600' height='1'>"), "Text");
    assert_eq!(to_safe_html(&RichText::html("<p hidden>All</p>"), LINK), Ok(None));
}

#[test]
fn a_class_is_hidden_only_if_the_style_sheet_always_hides_it() {
    let shown = |css: &str| safe(&format!("<style>{css}</style><b class='x pre'>Pre</b>Text"));
    for css in [
        ".pre{display:none}",
        "<!-- @import 'a'; /* {} */ @media print { p { margin: 0 } } .a, .pre { opacity: 0 } -->",
    ] {
        assert_eq!(shown(css), "Text", "{css}");
    }
    for css in [
        "@media (max-width: 600px) { .pre { display: none } }",
        ".pre { display: none } @media (min-width: 600px) { b.pre { display: block } }",
        ".old .pre, .pre:hover, .prefix { display: none }",
        "/* .pre { display: none } */",
        "</style><style media=print>.pre { display: none }",
    ] {
        assert_eq!(shown(css), "<b>Pre</b>Text", "{css}");
    }
}

#[test]
fn styles_that_carry_meaning_become_elements_and_classes() {
    assert_eq!(safe("<span style='text-decoration:line-through'>$90</span>"), "<del>$90</del>");
    assert_eq!(safe("<div class='x gmail_quote'>Old</div>"), "<div class=\"quoted\">Old</div>");
    assert!(safe("<iframe src='https://video.test/1'></iframe>").contains("href=\"https://video"));
}

#[test]
fn markdown_reads_as_on_a_forge() {
    let markdown = "**Fix** ~~it~~\nnow\n\n- [x] done\n\n|a|\n|-|\n|1|\n\n<script>x()</script>[b](javascript:x())";
    let html = to_safe_html(&RichText::markdown(markdown), LINK).unwrap().unwrap();
    for part in ["<strong>Fix</strong> <del>it</del><br>", "<li>☑ done</li>", "<td>1</td>"] {
        assert!(html.contains(part), "{html}");
    }
    assert!(!html.contains("<script") && !html.contains("href"), "{html}");
}

#[test]
fn markup_past_a_limit_is_refused_with_its_reason() {
    for html in ["<div>".repeat(50_000), "<br>".repeat(200_000)] {
        assert_eq!(to_safe_html(&RichText::html(html), LINK), Err(Unreadable::TooComplex));
    }
    let mut huge = RichText::html("a".repeat(LIMIT + 1));
    apply_limit(&mut huge);
    assert_eq!(to_safe_html(&huge, LINK), Err(Unreadable::TooLarge));
}

#[test]
fn tags_that_are_never_closed_or_misplaced_do_not_pile_up() {
    for piece in ["<p>a", "<li>a", "<span><div>a</span>", "<p><b title=a><i>a"] {
        let html = safe(&piece.repeat(2000));
        assert_eq!(html.matches(">a<").count(), 2000, "{piece}");
        assert!(html.len() < 2000 * 40, "{piece}");
    }
}

/// Judges the result with a list of its own, and with another parser than the sanitizer's.
fn active_parts(html: &str) -> Vec<String> {
    let harmless_tags = "a abbr b bdi blockquote br caption cite code dd del details dfn div dl dt em \
        figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rp rt ruby s samp \
        small strong sub summary sup table tbody td tfoot th thead tr u ul var wbr";
    let mut active = Vec::new();
    for Ok(token) in Tokenizer::new(html) {
        let Token::StartTag(tag) = token else { continue };
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        for (key, value) in &tag.attributes {
            let value = String::from_utf8_lossy(value);
            let starts = |starts: &[&str]| starts.iter().any(|start| value.starts_with(start));
            let is_harmless = match (&*name, &*String::from_utf8_lossy(key)) {
                ("a", "href") => starts(&["http://", "https://", "mailto:"]),
                ("img", "src") => starts(&["http://", "https://", "cid:", "data:image/png;"]),
                (_, "class") => ["", "quoted", "quoted-below", "layout"].contains(&&*value),
                (_, key) => ["rel", "title", "alt", "dir", "width", "colspan"].contains(&key),
            };
            active.extend((!is_harmless).then(|| format!("{name} {key:?}={value}")));
        }
        active.extend((!harmless_tags.split(' ').any(|known| known == name)).then_some(name));
    }
    active
}

fn markup() -> impl Strategy<Value = String> {
    let one_of = |words: &'static str| prop::sample::select(words.split('|').collect::<Vec<_>>());
    let names = "a|img|p|div|table|td|b|script|style|svg|math|mtext|iframe|object|embed|form|input|\
        button|base|meta|link|video|source|template|noscript|textarea|title|xmp|select|body|A|ImG";
    let keys = "href|src|srcset|data-src|style|class|id|name|onerror|onload|onclick|action|\
        formaction|background|poster|ping|target|srcdoc|xlink:href|title|alt|dir|width|colspan";
    let values = "javascript:x()| JaVa&#x09;script:x()|data:text/html,<script>x()</script>|\
        data:image/svg+xml;base64,AA==|data:image/png;base64,AA==|file:///a|perch://rules|/a|#a|\
        //a.test|https://a.test|mailto:a@a.test|cid:0|position:fixed|sidebar|gmail_quote|\
        &quot; onload=&quot;x()|</noscript><img src=x onerror=x()>|text-decoration:line-through";
    let attribute = (one_of(keys), one_of("\"|'|"), one_of(values))
        .prop_map(|(key, quote, value)| format!(" {key}={quote}{value}{quote}"));
    let start = (one_of(names), prop::collection::vec(attribute, 0..4), one_of(">|>|/>|"))
        .prop_map(|(name, attributes, end)| format!("<{name}{}{end}", attributes.concat()));
    let end = one_of(names).prop_map(|name| format!("</{name}>"));
    let other =
        one_of("text|<!--|-->|<![CDATA[|]]>|&lt;script&gt;|\0|<|\n\n|[a](javascript:x())|![a](x)");
    let piece = prop_oneof![4 => start, 2 => end, 2 => other.prop_map(str::to_owned)];
    prop::collection::vec(piece, 1..25).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn nothing_active_is_left(text in markup()) {
        for rich in [RichText::html(&*text), RichText::markdown(&*text)] {
            let html = to_safe_html(&rich, LINK).unwrap().unwrap_or_default();
            prop_assert_eq!(active_parts(&html), [""; 0], "{}", html);
        }
        let alone = sanitize::sanitize(&text, None);
        prop_assert_eq!(active_parts(&alone), [""; 0], "{}", alone);
    }
}

#[test]
fn the_judge_sees_what_is_active() {
    let html = "<script></script><a href='javascript:x()' onclick='x()'><p class='sidebar'>";
    assert_eq!(active_parts(html).len(), 4);
}
