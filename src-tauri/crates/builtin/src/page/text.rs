//! A page's text, and the replies that only look like the page.

use dom_query::{Document, Matcher};
use html5gum::emitters::callback::CallbackEvent;
use perch_connector::Failure;
use perch_connector::html::tokenize;
use perch_connector::http::{Reply, Validators, host_of};
use perch_connector::text::one_line;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::changes::folded;
use crate::digest::hash32;
use crate::html;

const TEXT_LIMIT: usize = 1024 * 1024;
/// The parser takes quadratic time in the depth.
const DEPTH_LIMIT: usize = 2000;
const SAMPLED_LINES: usize = 20;
const UNSEEN: &str = "script, style, noscript, svg, math, canvas, iframe, template";
/// A text this short, with one of the phrases below, is a notice and not the page.
const NOTICE_LENGTH: usize = 600;
const ERRORS: &[&str] = &[
    "maintenance",
    "temporarily unavailable",
    "service unavailable",
    "bad gateway",
    "gateway time",
    "server error",
    "something went wrong",
    "an error occurred",
    "error establishing",
    "try again later",
    "be back soon",
    "be right back",
    "not found",
    "access denied",
    "too many requests",
    "just a moment",
    "are you a robot",
    "you are human",
    "checking your browser",
    "captcha",
];
const SCRIPT_NOTICES: &[&str] =
    &["enable javascript", "requires javascript", "javascript is", "loading"];

pub struct Selector {
    pub text: String,
    matcher: Matcher,
}

/// What the whole page was like, by which another page in its place is recognised.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shape {
    /// It had its closing tag.
    is_closed: bool,
    /// The words of an error page that it had.
    error_words: Vec<String>,
    /// It was little more than a form, as a sign-in page is.
    is_form: bool,
    /// Hashes, of its title, its last line and some others.
    title: u32,
    last_line: u32,
    lines: Vec<u32>,
}

pub struct PageText {
    pub title: String,
    /// Without blank lines.
    pub text: String,
    pub shape: Shape,
    pub validators: Validators,
}

impl Selector {
    pub fn new(text: String) -> Result<Self, Failure> {
        let why = "This is not a CSS selector. It should look like #price or .offer h2.";
        let matcher = Matcher::new(&text).map_err(|_| Failure::settings("selector", why))?;
        Ok(Self { text, matcher })
    }
}

impl Shape {
    fn of(source: &str, title: &str, text: &str) -> Self {
        let is_notice = text.len() < NOTICE_LENGTH;
        let heading = format!("{title}\n{}", text.lines().next().unwrap_or_default());
        let said = if is_notice { text } else { &heading }.to_lowercase();
        let error_words = ERRORS.iter().filter(|words| said.contains(*words));
        let step = text.lines().count().div_ceil(SAMPLED_LINES).max(1);
        Self {
            is_closed: source.contains("</html>") || source.contains("</HTML>"),
            error_words: error_words.map(|words| (*words).to_owned()).collect(),
            is_form: is_notice && source.contains("<form"),
            title: hash32(title),
            last_line: hash32(text.lines().next_back().unwrap_or_default()),
            lines: text.lines().step_by(step).map(hash32).collect(),
        }
    }

    /// Whether it has a sign of an error or a sign-in page that the usual page lacks.
    fn sounds_worse_than(&self, usual: &Self) -> bool {
        self.error_words.iter().any(|words| !usual.error_words.contains(words))
            || self.is_form && self.title != usual.title
    }
}

/// A page with the `awaited` words is never taken for an error page.
pub fn read(
    reply: &Reply,
    selector: Option<&Selector>,
    awaited: Option<&str>,
    usual: &Shape,
) -> Result<PageText, Failure> {
    let host = host_of(&reply.url);
    let fail = |why: String| Failure::remote(why).detail(reply.summary());
    let source = reply.text();
    let is_html = reply.content_type().contains("html") || source.trim_start().starts_with('<');
    if source.trim().is_empty() {
        return Err(fail(format!("{host} sent an empty reply. Perch keeps trying.")));
    } else if source.contains('\0') || source.starts_with("%PDF") {
        return Err(
            fail(format!("{host} sent a file that is not text. Check the address.")).on("url")
        );
    }
    let (title, whole, part) =
        if is_html { read_html(&source, selector)? } else { read_plain(&source) };
    let shape = Shape::of(&source, &title, &whole);
    if usual.is_closed && !shape.is_closed && shape.last_line != usual.last_line {
        return Err(fail(format!(
            "The page from {host} is cut off, or is not the usual one. Perch keeps trying."
        )));
    }
    let says = |words: &str| folded(&whole).contains(&folded(words));
    let is_shell = source.contains("<script") && whole.len() < NOTICE_LENGTH / 4;
    if whole.is_empty() || is_shell && SCRIPT_NOTICES.iter().any(|words| says(words)) {
        let why = "This page has no text until its scripts run, so it needs a browser. Look for its feed or its API.";
        return Err(fail(why.into()).on("url"));
    }
    let lines: Vec<_> = whole.lines().map(hash32).collect();
    let kept = usual.lines.iter().filter(|line| lines.contains(line)).count();
    if kept * 2 < usual.lines.len() && shape.sounds_worse_than(usual) && !awaited.is_some_and(says)
    {
        let notice = one_line(whole.lines().next().unwrap_or_default(), 80);
        return Err(fail(format!(
            "{host} shows \"{}\" in place of the page. Perch keeps trying.",
            reply.quote(&notice, 80)
        )));
    }
    let text = match (selector, part) {
        (None, _) => whole,
        (Some(_), part) if !part.is_empty() => part,
        (Some(Selector { text, .. }), _) => {
            return Err(fail(format!(
                "The page has no text at {text}. Choose the part again, if this lasts."
            ))
            .on("selector"));
        }
    };
    if text.len() > TEXT_LIMIT {
        return Err(fail(
            "The page has more text than the limit of 1 MiB. Choose a part of it.".into(),
        )
        .on("selector"));
    }
    let title = if title.is_empty() { host } else { title };
    Ok(PageText { title, text, shape, validators: reply.validators() })
}

/// The page, without what no reader sees.
pub fn parse(source: &str) -> Result<Document, Failure> {
    let mut depth = 0_usize;
    let mut deepest = 0;
    tokenize(source, |event| {
        match event {
            CallbackEvent::OpenStartTag { name } if must_be_closed(name) => depth += 1,
            CallbackEvent::EndTag { name } if must_be_closed(name) => {
                depth = depth.saturating_sub(1)
            }
            _ => {}
        }
        deepest = deepest.max(depth);
    });
    if deepest > DEPTH_LIMIT {
        let why = format!(
            "The page is nested deeper than the limit of {DEPTH_LIMIT}. Check the address."
        );
        return Err(Failure::remote(why).on("url"));
    }
    let document = Document::from(source);
    document.select("body").select(UNSEEN).remove();
    Ok(document)
}

fn must_be_closed(name: &[u8]) -> bool {
    const OTHERS: &str = "a area base br col dd dt embed hr img input li link meta option p source td th tr track wbr \
        circle ellipse image line path polygon polyline rect stop use";
    !OTHERS.split(' ').any(|other| other.as_bytes() == name)
}

/// The title, the whole text, and that of the selected parts.
fn read_html(
    source: &str,
    selector: Option<&Selector>,
) -> Result<(String, String, String), Failure> {
    let document = parse(source)?;
    let body = document.select("body");
    let part = selector.map(|selector| {
        let found = document.select_matcher(&selector.matcher);
        let texts: Vec<_> = found.iter().map(|one| html::to_text(&one.html())).collect();
        without_blanks(&texts.join("\n"))
    });
    let title = one_line(&document.select("head title").text(), 100);
    Ok((title, without_blanks(&html::to_text(&body.inner_html())), part.unwrap_or_default()))
}

/// JSON gets a line for each value.
fn read_plain(source: &str) -> (String, String, String) {
    let spread = serde_json::from_str::<Value>(source).map(|value| format!("{value:#}"));
    (String::new(), without_blanks(spread.as_deref().unwrap_or(source)), String::new())
}

pub fn without_blanks(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}
