//! What a mail holds: its headers, its text, its HTML and its attachments.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mail_parser::{Message as Mail, MessageParser, MessagePart, MimeHeaders, PartType};
use percent_encoding::percent_decode_str;
use perch_connector::Attachment;
use perch_connector::text::one_line;

use super::decoding;
use super::download::Part;
use crate::html;

#[derive(Default)]
pub struct Content {
    /// The mail's own headers, decoded.
    pub headers: Option<String>,
    pub text: String,
    pub html: Option<String>,
    pub attachments: Vec<Attachment>,
}

impl Content {
    /// The first of `parts` holds the mail's own headers.
    pub fn of(parts: Vec<Part>) -> Self {
        let mut content = Self::default();
        let mut content_ids = Vec::new();
        // One at a time, so that each part's bytes are freed before the next is decoded.
        for (place, part) in parts.into_iter().enumerate() {
            let Some(mail) = parse(&part.bytes) else { continue };
            if place == 0 {
                content.headers = Some(headers_of(&mail));
            }
            if content.text.is_empty() {
                content.text = text_of(&mail);
            }
            content.html = content.html.or_else(|| html_of(&mail));
            let files = &mut content.attachments;
            if !part.is_left_out {
                for file in mail.attachments() {
                    content_ids.extend(file.content_id().map(|id| (id.to_owned(), files.len())));
                    files.push(attachment(file, &mail, decoding::bytes_of(file, &mail)));
                }
            } else if mail
                .root_part()
                .content_type()
                .is_some_and(|kind| kind.ctype() == "multipart")
            {
                let named = mail.attachments().filter(|file| file.attachment_name().is_some());
                files.extend(named.map(|file| attachment(file, &mail, None)));
            } else if text_of(&mail).is_empty() {
                files.push(attachment(mail.root_part(), &mail, None));
            }
        }
        content.html = content.html.map(|page| with_numbered_pictures(&page, &content_ids));
        content
    }
}

pub fn parse(bytes: &[u8]) -> Option<Mail<'_>> {
    MessageParser::new().parse(bytes).filter(|mail| !mail.parts.is_empty())
}

pub fn headers_of(mail: &Mail) -> String {
    decoding::headers(mail.root_part(), mail, decoding::charset(mail))
}

fn text_of(mail: &Mail) -> String {
    let readable = |part: &MessagePart| match &part.body {
        PartType::Text(_) => Some(decoding::text_of(part, mail).trim().to_owned()),
        PartType::Html(_) => Some(html::to_text(&decoding::text_of(part, mail))),
        _ => None,
    };
    let plain = mail.text_bodies().filter_map(readable).collect::<Vec<_>>().join("\n\n");
    match plain.trim() {
        // Some senders leave the plain alternative blank.
        "" => mail.html_bodies().find_map(readable).unwrap_or_default(),
        plain => plain.to_owned(),
    }
}

/// Its parts in order, if any of them is HTML. Some mail programs split a mail around each picture.
fn html_of(mail: &Mail) -> Option<String> {
    let as_html = |part: &MessagePart| match &part.body {
        PartType::Html(_) => Some(decoding::text_of(part, mail)),
        PartType::Text(_) => {
            Some(htmlize::escape_text(decoding::text_of(part, mail).trim()).replace('\n', "<br>"))
        }
        _ => None,
    };
    let has_html = mail.html_bodies().any(|part| matches!(part.body, PartType::Html(_)));
    has_html.then(|| mail.html_bodies().filter_map(as_html).collect())
}

/// The reader knows an attachment by its position, so `cid:logo@shop` becomes `cid:0`.
fn with_numbered_pictures(page: &str, content_ids: &[(String, usize)]) -> String {
    let positions: HashMap<_, _> = content_ids.iter().map(|(id, at)| (id.as_str(), at)).collect();
    let mut pieces = page.split("cid:");
    let mut numbered = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (id, rest) = piece.split_at(piece.find(['"', '\'', ' ', '>']).unwrap_or(piece.len()));
        let position = positions.get(&*percent_decode_str(id).decode_utf8_lossy());
        numbered.extend(["cid:", &position.map_or(id.to_owned(), ToString::to_string), rest]);
    }
    numbered
}

fn attachment(part: &MessagePart, mail: &Mail, bytes: Option<Cow<[u8]>>) -> Attachment {
    let mime_type =
        part.content_type().and_then(|kind| Some(format!("{}/{}", kind.ctype(), kind.subtype()?)));
    let headers = decoding::headers(part, mail, decoding::charset(mail));
    let decoded = parse(headers.as_bytes());
    let name = decoded.as_ref().and_then(|decoded| decoded.root_part().attachment_name());
    let name = match (name.or(part.attachment_name()), part.message()) {
        (Some(name), _) => one_line(name, 250),
        (None, Some(mail)) => format!("{}.eml", one_line(mail.subject().unwrap_or("Mail"), 100)),
        (None, None) => "Attachment".to_owned(),
    };
    let bytes = bytes.filter(|bytes| bytes.len() <= Attachment::LIMIT);
    Attachment {
        name,
        mime_type: mime_type.unwrap_or_else(|| "application/octet-stream".to_owned()),
        content: bytes.map(|bytes| BASE64_STANDARD.encode(bytes)),
        url: None,
    }
}
