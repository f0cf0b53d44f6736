//! A mail as a message and its event.

use mail_parser::{Address, Message as Mail, MessageParser};
use perch_connector::text::one_line;
use perch_connector::{Classification, Event, Item, Message, Priority, RichText, Sender};
use serde_json::json;
use url::Url;

use super::download::Part;
use super::mail_content::{self, Content};
use super::providers;
use super::summary::MailSummary;
use crate::digest::hash64;

const UNREADABLE: &str = "[This mail's text could not be read. Open it in your mail program.]";
const UNFETCHED: &str = "A mail that the server will not give out";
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

/// Stands for a mail of which not even the headers could be fetched.
pub fn placeholder(validity: u32, uid: u32, mailbox: Mailbox) -> Item {
    let summary = MailSummary {
        source: format!(
            "imap:unfetched:{:016x}-{validity}-{uid}",
            hash64(&[mailbox.user, mailbox.folder])
        ),
        header: format!("Subject: {UNFETCHED}\r\n\r\n").into(),
        ..MailSummary::default()
    };
    read(&summary, Vec::new(), mailbox)
}

pub fn read(summary: &MailSummary, parts: Vec<Part>, mailbox: Mailbox) -> Item {
    let is_unreadable = parts.iter().all(|part| part.is_left_out && part.bytes.is_empty());
    let Content { headers, text, html, attachments } = Content::of(parts);
    let headers =
        headers.or_else(|| Some(mail_content::headers_of(&mail_content::parse(&summary.header)?)));
    let head = headers.as_ref().and_then(|headers| MessageParser::new().parse_headers(headers));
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
        rich: html.map(RichText::html),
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
