//! Descriptions and comments as HTML. Cloud sends a tree of nodes, in Atlassian's Document Format.

use chrono::DateTime;
use htmlize::{escape_attribute, escape_text};
use serde_json::Value;

use crate::service::{id, text};

/// `issue` is the issue's page, where its attachments are.
pub fn to_html(document: &Value, issue: &str) -> String {
    let mut html = String::new();
    write(document, issue, &mut html);
    html
}

/// Text with its line breaks, as a paragraph.
pub fn paragraph(text: &str) -> String {
    format!("<p>{}</p>", escape_text(text).lines().collect::<Vec<_>>().join("<br>"))
}

fn write(node: &Value, issue: &str, html: &mut String) {
    let (open, close) = tags(node);
    let marks = node["marks"].as_array().into_iter().flatten();
    let marks: Vec<_> = marks.map(tags).collect();
    html.extend(marks.iter().map(|(open, _)| open.as_str()));
    html.push_str(&open);
    html.push_str(&own_content(node, issue));
    for child in node["content"].as_array().into_iter().flatten() {
        // A paragraph would put a blank line in a list or a table.
        let is_tight =
            matches!(text(&node["type"]), Some("listItem" | "tableCell" | "tableHeader"));
        match child["content"].as_array() {
            Some(words)
                if is_tight
                    && child["type"] == "paragraph"
                    && node["content"][1]["type"] != "paragraph" =>
            {
                words.iter().for_each(|word| write(word, issue, html));
            }
            _ => write(child, issue, html),
        }
    }
    html.push_str(&close);
    html.extend(marks.iter().rev().map(|(_, close)| close.as_str()));
}

/// What opens and closes a node or a mark. One of an unknown type still shows its content.
fn tags(node: &Value) -> (String, String) {
    let attributes = &node["attrs"];
    let number = |key: &str| attributes[key].as_u64().unwrap_or(1);
    let mut extra = String::new();
    let name = match text(&node["type"]).unwrap_or_default() {
        "paragraph" | "blockCard" | "embedCard" | "caption" => "p",
        "heading" => &format!("h{}", number("level").clamp(1, 6)),
        "bulletList" | "taskList" | "decisionList" => "ul",
        "orderedList" => {
            extra = format!(" start=\"{}\"", number("order"));
            "ol"
        }
        "listItem" | "taskItem" | "decisionItem" => "li",
        "blockquote" | "panel" => "blockquote",
        "codeBlock" => "pre",
        "table" => "table",
        "tableRow" => "tr",
        cell @ ("tableCell" | "tableHeader") => {
            let spans = ["colspan", "rowspan"].into_iter().filter(|key| number(key) > 1);
            extra = spans.map(|key| format!(" {key}=\"{}\"", number(key))).collect();
            if cell == "tableCell" { "td" } else { "th" }
        }
        "expand" | "nestedExpand" | "media" | "layoutColumn" => "div",
        "link" => {
            extra = format!(
                " href=\"{}\"",
                escape_attribute(text(&attributes["href"]).unwrap_or_default())
            );
            "a"
        }
        "strong" => "strong",
        "em" => "em",
        "code" | "status" => "code",
        "strike" => "del",
        "underline" => "u",
        "subsup" if attributes["type"] == "sub" => "sub",
        "subsup" => "sup",
        _ => return Default::default(),
    };
    (format!("<{name}{extra}>"), format!("</{name}>"))
}

/// Many kinds of node keep their words among their attributes.
fn own_content(node: &Value, issue: &str) -> String {
    let attributes = &node["attrs"];
    let link = |url: &str, words: &str| {
        format!("<a href=\"{}\">{}</a>", escape_attribute(url), escape_text(words))
    };
    match text(&node["type"]).unwrap_or_default() {
        "hardBreak" => "<br>".to_owned(),
        "rule" => "<hr>".to_owned(),
        "taskItem" => if attributes["state"] == "DONE" { "☑ " } else { "☐ " }.to_owned(),
        "decisionItem" => "Decision: ".to_owned(),
        "date" => {
            let day = id(&attributes["timestamp"])
                .and_then(|millis| DateTime::from_timestamp_millis(millis.parse().ok()?));
            day.map(|day| day.format("%-d %B %Y").to_string()).unwrap_or_default()
        }
        // A file can be fetched only with the token, so this leads to the issue.
        "media" | "mediaInline" => {
            let name = text(&attributes["alt"])
                .map_or("Attachment".to_owned(), |name| format!("Attachment: {name}"));
            link(text(&attributes["url"]).unwrap_or(issue), &name)
        }
        "expand" | "nestedExpand" => text(&attributes["title"]).map(paragraph).unwrap_or_default(),
        _ => match text(&attributes["url"]) {
            Some(url) => link(url, url),
            None => {
                let words = [&node["text"], &attributes["text"], &attributes["shortName"]];
                escape_text(words.into_iter().find_map(Value::as_str).unwrap_or_default())
                    .into_owned()
            }
        },
    }
}

/// The document as plain text. A link's target follows its words, since rules and scripts see only this.
pub fn to_text(document: &Value, issue: &str) -> String {
    let mut document = document.clone();
    spell_out_links(&mut document);
    let blocks = document["content"].as_array().into_iter().flatten();
    let lines = blocks.map(|block| crate::html::to_text(&to_html(block, issue)));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn spell_out_links(node: &mut Value) {
    let target = node["marks"]
        .as_array()
        .into_iter()
        .flatten()
        .find_map(|mark| text(&mark["attrs"]["href"]));
    if let Some((words, target)) =
        node["text"].as_str().zip(target).filter(|(words, target)| words != target)
    {
        node["text"] = format!("{words} ({target})").into();
    }
    node.get_mut("content")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .for_each(spell_out_links);
}
