//! A message made of Perch's own sentences and a service's Markdown, in plain and in rich form.

use perch_connector::{Message, RichText};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::html;

/// Sets the message's text. Each part is a sentence, with the Markdown that it introduces.
pub fn write(message: &mut Message, parts: &[(String, Option<&str>)]) {
    let mut plain = Vec::new();
    let mut rich = Vec::new();
    for (sentence, body) in parts {
        plain.push(sentence.clone());
        plain.extend(body.map(to_text).filter(|text| !text.is_empty()));
        rich.push(escape(sentence));
        rich.extend(body.map(str::to_owned));
    }
    let has_body = parts.iter().any(|(_, body)| body.is_some());
    message.content = plain.join("\n\n");
    message.rich = has_body.then(|| RichText::markdown(rich.join("\n\n")));
}

/// The Markdown that follows the first sentence.
pub fn body(message: &Message) -> Option<&str> {
    Some(message.rich.as_ref()?.text.split_once("\n\n")?.1)
}

/// Replaces the first sentence that [`write`] wrote.
pub fn set_lead(message: &mut Message, lead: &str) {
    let replace = |text: &mut String, lead: &str| {
        text.replace_range(..text.find('\n').unwrap_or(text.len()), lead);
    };
    replace(&mut message.content, lead);
    if let Some(rich) = &mut message.rich {
        replace(&mut rich.text, &escape(lead));
    }
}

/// GitLab writes an upload as `/uploads/…`, which it resolves against the project and not the host.
pub fn resolve_uploads(message: &mut Message) {
    let project = message.url.as_deref().and_then(|url| url.split_once("/-/"));
    if let (Some((project, _)), Some(rich)) = (project, &mut message.rich) {
        for opening in ["](", "src=\"", "href=\""] {
            let relative = format!("{opening}/uploads/");
            rich.text = rich.text.replace(&relative, &format!("{opening}{project}/uploads/"));
        }
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\\`*_~[]<>&|#!".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Goes by way of HTML, since Markdown may hold some: templates are full of comments and `<details>`.
pub fn to_text(markdown: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let events = Parser::new_ext(markdown, options | Options::ENABLE_GFM);
    let events = events.filter_map(|event| match event {
        // Forges keep a comment's line breaks.
        Event::SoftBreak => Some(Event::HardBreak),
        Event::TaskListMarker(is_done) => {
            Some(Event::Text(if is_done { "☑ " } else { "☐ " }.into()))
        }
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        // Such as the `<T>` of `Vec<T>`.
        Event::InlineHtml(tag)
            if tag.chars().nth(1).is_some_and(char::is_uppercase) && !html::has_markup(&tag) =>
        {
            Some(Event::Text(tag))
        }
        other => Some(other),
    });
    let mut page = String::new();
    pulldown_cmark::html::push_html(&mut page, events);
    html::to_text(&page)
}

/// Whether `text` has `@login` as a whole name.
pub fn mentions(text: &str, login: &str) -> bool {
    let text = text.to_lowercase();
    let mention = format!("@{}", login.to_lowercase());
    let is_name = |c: char| c.is_alphanumeric() || "-_/".contains(c);
    text.match_indices(&mention).any(|(at, _)| {
        let rest = &text[at + mention.len()..];
        let goes_on = rest.strip_prefix('.').unwrap_or(rest).starts_with(is_name);
        !text[..at].ends_with(is_name) && !goes_on
    })
}
