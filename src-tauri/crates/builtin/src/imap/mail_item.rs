//! A mail as a message and its event.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{
    Address, Encoding, Message as Mail, MessageParser, MessagePart, MimeHeaders, PartType,
};
use percent_encoding::percent_decode_str;
use perch_connector::text::one_line;
use perch_connector::{
    Attachment, Classification, Event, Item, Message, Priority, RichText, Sender,
};
use serde_json::json;
use url::Url;

use super::download::Part;
use super::providers;
use super::summary::MailSummary;
use crate::digest::hash64;
use crate::html;

const UNREADABLE: &str = "[This mail's text could not be read. Open it in your mail program.]";
const STACK_PER_BYTE: usize = 32;
const MAX_ADDRESSES: usize = 100;

/// Where a mail was found.
#[derive(Clone, Copy)]
pub struct Mailbox<'a> {
    pub user: &'a str,
    pub folder: &'a str,
    pub webmail: Option<&'a Url>,
}

/// The first of `parts` holds the mail's own headers.
///
/// The parser recurses for each nested mail, and a stack overflow would abort Perch. So it runs on
/// a thread whose stack is too large for a mail of this size to fill. Only the used part of that
/// stack costs memory.
pub fn item(summary: &MailSummary, parts: Vec<Part>, mailbox: Mailbox) -> Item {
    let largest = parts.iter().map(|part| part.bytes.len()).max().unwrap_or_default();
    let builder =
        std::thread::Builder::new().stack_size(largest.saturating_mul(STACK_PER_BYTE).max(1 << 20));
    let read = std::thread::scope(|scope| {
        builder.spawn_scoped(scope, || read(summary, parts, mailbox)).ok()?.join().ok()
    });
    read.unwrap_or_else(|| self::read(summary, Vec::new(), mailbox))
}

fn read(summary: &MailSummary, parts: Vec<Part>, mailbox: Mailbox) -> Item {
    let parser = MessageParser::new();
    let first = parts.first().and_then(|part| parser.parse_headers(&part.bytes));
    let head = first.or_else(|| parser.parse_headers(&summary.header));
    let head = head.filter(|head| !head.parts.is_empty());
    let head = head.as_ref();

    let subject = one_line(head.and_then(Mail::subject).unwrap_or_default(), 1000);
    let from = head.and_then(|head| head.from().or(head.sender())?.first());
    let address = from.and_then(|from| from.address()).unwrap_or_default().to_owned();
    let name =
        from.and_then(|from| from.name()).map_or(address.clone(), |name| one_line(name, 200));
    let id = head.and_then(Mail::message_id);
    let url = mailbox.webmail.map(|webmail| providers::link(webmail, mailbox.user, id));
    let thread_id =
        head.and_then(thread_root).map(|root| format!("imap:thread:{:016x}", hash64(&[root])));
    let classification = head.and_then(classify);
    let is_personal =
        classification.is_none() && head.is_some_and(|head| is_from_a_person(head, &address));
    let mut facts = json!({
        "folder": mailbox.folder, "subject": subject, "from": address, "fromName": name,
        "to": addresses(head.and_then(Mail::to)), "cc": addresses(head.and_then(Mail::cc)),
        "list": head.and_then(|head| head.list_id().as_address()?.first()?.address()),
        "messageId": id, "date": summary.written, "size": summary.size, "url": url,
    });

    let is_unreadable = parts.iter().all(|part| part.is_left_out && part.bytes.is_empty());
    let mut text = String::new();
    let mut page = None;
    let mut attachments = Vec::new();
    let mut content_ids = Vec::new();
    // One at a time, so that each part's bytes are freed before the next is decoded.
    for part in parts {
        let Some(mail) = parser.parse(&part.bytes).filter(|mail| !mail.parts.is_empty()) else {
            continue;
        };
        if text.is_empty() {
            text = text_of(&mail);
        }
        page = page.or_else(|| html_of(&mail));
        if !part.is_left_out {
            for file in mail.attachments() {
                content_ids.extend(file.content_id().map(|id| (id.to_owned(), attachments.len())));
                attachments.push(attachment(file, bytes_of(file, &mail)));
            }
        } else if mail.root_part().content_type().is_some_and(|kind| kind.ctype() == "multipart") {
            attachments.extend(
                mail.attachments()
                    .filter(|file| file.attachment_name().is_some())
                    .map(|file| attachment(file, None)),
            );
        } else if text_of(&mail).is_empty() {
            attachments.push(attachment(mail.root_part(), None));
        }
    }
    facts["attachments"] = attachments.iter().map(|file| file.name.clone()).collect();
    facts["summary"] = one_line(&text, 300).into();
    let title = if subject.is_empty() { "(No subject)".to_owned() } else { subject };
    let message = Message {
        source: summary.source.clone(),
        channel: "email".to_owned(),
        content: match text {
            _ if is_unreadable => UNREADABLE.to_owned(),
            text if text.is_empty() => title.clone(),
            text => text,
        },
        rich: page.map(|page| RichText::html(with_numbered_pictures(&page, &content_ids))),
        title: Some(title),
        url,
        sender: Some(Sender { id: address, name, avatar_url: None })
            .filter(|one| !one.name.is_empty()),
        metadata: facts.as_object().cloned(),
        thread_id,
        classification,
        priority: is_personal.then_some(Priority::High),
        timestamp: summary.arrived.or(summary.written),
        attachments,
    };
    Item::new(message, Event::new("imap.mail_updated", facts))
}

fn text_of(mail: &Mail) -> String {
    let readable = |part: &MessagePart| match &part.body {
        PartType::Text(text) => Some(text.replace("\r\n", "\n").trim().to_owned()),
        PartType::Html(page) => Some(html::to_text(page)),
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
        PartType::Html(page) => Some(page.to_string()),
        PartType::Text(text) => Some(htmlize::escape_text(&**text).replace('\n', "<br>")),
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

/// The attachment's original bytes. The parser converts text files to UTF-8, which can lose data.
fn bytes_of<'a>(part: &'a MessagePart, mail: &'a Mail) -> Option<Cow<'a, [u8]>> {
    if !part.is_text() {
        return Some(part.contents().into());
    }
    let sent = mail.raw_message.get(part.offset_body as usize..part.offset_end as usize)?;
    let decoded = match part.encoding {
        Encoding::None => return Some(sent.into()),
        Encoding::Base64 => base64_decode(sent),
        Encoding::QuotedPrintable => quoted_printable_decode(sent),
    };
    Some(decoded.map_or(part.contents().into(), Cow::Owned))
}

fn attachment(part: &MessagePart, bytes: Option<Cow<[u8]>>) -> Attachment {
    let mime_type =
        part.content_type().and_then(|kind| Some(format!("{}/{}", kind.ctype(), kind.subtype()?)));
    let name = match (part.attachment_name(), part.message()) {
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

/// The Message-ID of the mail that began the conversation.
fn thread_root<'a>(head: &'a Mail) -> Option<&'a str> {
    let mut earlier = [head.references(), head.in_reply_to()].into_iter();
    earlier.find_map(|ids| Some(&**ids.as_text_list()?.first()?)).or(head.message_id())
}

fn addresses<'a>(list: Option<&'a Address>) -> Vec<&'a str> {
    let all = list.into_iter().flat_map(Address::iter);
    all.filter_map(|one| one.address()).take(MAX_ADDRESSES).collect()
}

fn classify(head: &Mail) -> Option<Classification> {
    let header = |name| head.header_raw(name).unwrap_or_default().trim().to_lowercase();
    if header("X-Spam-Flag") == "yes" {
        return Some(Classification::Spam);
    }
    let is_automated =
        header("Auto-Submitted").starts_with("auto") || header("Precedence") == "bulk";
    is_automated.then_some(Classification::Automated)
}

/// Mail from a list or a robot says so in a header, or in the name of its mailbox.
fn is_from_a_person(head: &Mail, address: &str) -> bool {
    const HEADERS: [&str; 5] =
        ["List-Id", "List-Unsubscribe", "List-Post", "Precedence", "Feedback-ID"];
    const MAILBOXES: [&str; 6] =
        ["noreply", "donotreply", "mailerdaemon", "notification", "newsletter", "bounce"];
    let mailbox =
        address.split('@').next().unwrap_or_default().to_lowercase().replace(['-', '_', '.'], "");
    !mailbox.is_empty()
        && !MAILBOXES.iter().any(|robot| mailbox.contains(robot))
        && HEADERS.iter().all(|name| head.header_raw(*name).is_none())
}
