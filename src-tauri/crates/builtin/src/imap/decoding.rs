//! A mail's bytes as text. The mail parser trusts labels and decodes each encoded word alone, so the
//! bytes go through the decoder that feeds use.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::charsets::map::charset_decoder;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::parsers::MessageStream;
use mail_parser::{Encoding, Message as Mail, MessagePart, MimeHeaders};
use perch_connector::text::decode;

/// Charsets of mail that the web's decoder lacks.
const MAIL_ONLY: [&str; 5] = ["utf-7", "utf-16", "utf-16le", "utf-16be", "ibm850"];

/// The part's original bytes. The parser converts text to UTF-8, which can lose data.
pub fn bytes_of<'a>(part: &'a MessagePart, mail: &'a Mail) -> Option<Cow<'a, [u8]>> {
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

/// The text or HTML of a part.
pub fn text_of(part: &MessagePart, mail: &Mail) -> String {
    let bytes = bytes_of(part, mail).unwrap_or(part.contents().into());
    let text = decode_as(&bytes, attribute(part, "charset")).replace("\r\n", "\n");
    match attribute(part, "format").eq_ignore_ascii_case("flowed") {
        true => unflow(&text, attribute(part, "delsp").eq_ignore_ascii_case("yes")),
        false => text,
    }
}

/// The charset of the mail's text, or nothing.
pub fn charset<'a>(mail: &'a Mail) -> &'a str {
    mail.text_bodies().next().map_or("", |part| attribute(part, "charset"))
}

/// The part's headers in a form that the parser reads right: raw letters in UTF-8, and each run of
/// encoded words as one. `charset` is that of the raw letters, if it is known.
pub fn headers(part: &MessagePart, mail: &Mail, charset: &str) -> String {
    let raw = mail.raw_message.get(part.offset_header as usize..part.offset_body as usize);
    let lines = raw.unwrap_or_default().split_inclusive(|byte| *byte == b'\n');
    let text: String = lines.map(|line| decode_line(line, charset)).collect();
    let mut joined = String::new();
    let mut rest = &*text;
    while let Some(start) = rest.find("=?") {
        joined.push_str(&rest[..start]);
        rest = &rest[start..];
        let Some((charset, mut bytes, mut after)) = encoded_word(rest) else {
            joined.push('=');
            rest = &rest[1..];
            continue;
        };
        // Senders split a letter between two words. ISO-2022 words must stay apart, as each ends
        // with an escape.
        while let Some((next, more, following)) = encoded_word(after.trim_ascii_start())
            && next.eq_ignore_ascii_case(charset)
            && !bytes.ends_with(b"\x1B(B")
        {
            bytes.extend(more);
            after = following;
        }
        joined.extend(["=?utf-8?b?", &BASE64_STANDARD.encode(decode_as(&bytes, charset)), "?="]);
        rest = after;
    }
    joined + rest + "\r\n"
}

fn decode_line<'a>(line: &'a [u8], charset: &str) -> Cow<'a, str> {
    str::from_utf8(line).map_or_else(|_| decode_as(line, charset).into(), Cow::from)
}

/// The charset and the bytes of the word at the start of `text`, and what follows it.
fn encoded_word(text: &str) -> Option<(&str, Vec<u8>, &str)> {
    let (charset, rest) = text.strip_prefix("=?")?.split_once('?')?;
    let (encoding, data) = rest.split_once('?').filter(|_| !charset.contains(['\n', ' ']))?;
    let mut stream = MessageStream::new(data.as_bytes());
    let bytes = match encoding {
        "q" | "Q" => stream.decode_quoted_printable_word()?,
        "b" | "B" => stream.decode_base64_word()?,
        _ => return None,
    };
    // A language may follow the charset, after a star.
    Some((charset.split('*').next()?, bytes, data.get(stream.offset()..)?))
}

fn decode_as(bytes: &[u8], charset: &str) -> String {
    let charset = charset.to_ascii_lowercase();
    let own = MAIL_ONLY.iter().find(|name| charset.ends_with(*name));
    match own.and_then(|name| charset_decoder(name.as_bytes())) {
        Some(decoder) => decoder(bytes),
        None => decode(bytes, &format!("text/plain; charset={charset}")).into_owned(),
    }
}

fn attribute<'a>(part: &'a MessagePart, name: &str) -> &'a str {
    part.content_type().and_then(|kind| kind.attribute(name)).unwrap_or_default()
}

/// Joins the lines that the sender's program wrapped, which end in a space (RFC 3676).
fn unflow(text: &str, drops_space: bool) -> String {
    let mut joined = String::new();
    let mut open_depth = None;
    for line in text.lines() {
        let (quotes, words) = line.split_at(line.len() - line.trim_start_matches('>').len());
        let words = words.strip_prefix(' ').unwrap_or(words);
        if open_depth != Some(quotes.len()) {
            joined.extend(["\n", quotes, if quotes.is_empty() { "" } else { " " }]);
        }
        let wrapped = words.strip_suffix(' ').filter(|_| words != "-- ");
        open_depth = wrapped.map(|_| quotes.len());
        joined.push_str(wrapped.filter(|_| drops_space).unwrap_or(words));
    }
    joined
}
