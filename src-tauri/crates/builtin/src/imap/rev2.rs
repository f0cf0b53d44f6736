//! The responses of IMAP4rev2 that the parser lacks, read as their IMAP4rev1 counterparts.

use imap_proto::{Capability, MailboxDatum, Response};

/// No search lists more mails than this.
const MAX_UIDS: usize = 4_000_000;

pub fn parse(line: &[u8]) -> Option<Response<'static>> {
    let line = str::from_utf8(line).ok()?.to_ascii_uppercase();
    let mut words = line.strip_prefix("* ")?.split_whitespace();
    match words.next()? {
        "CAPABILITY" => {
            let capability = |name: &str| Capability::Atom(name.to_owned().into());
            Some(Response::Capabilities(words.map(capability).collect()))
        }
        "ESEARCH" => {
            let uids =
                words.skip_while(|word| *word != "ALL").nth(1).map_or(Some(Vec::new()), expand)?;
            Some(Response::MailboxData(MailboxDatum::Search(uids)))
        }
        _ => None,
    }
}

/// The numbers in a set such as `1:3,7`.
fn expand(set: &str) -> Option<Vec<u32>> {
    let mut uids = Vec::new();
    for range in set.split(',') {
        let (one, other) = range.split_once(':').unwrap_or((range, range));
        let one: u32 = one.parse().ok()?;
        let other: u32 = other.parse().ok()?;
        if uids.len() + one.abs_diff(other) as usize > MAX_UIDS {
            return None;
        }
        uids.extend(one.min(other)..=one.max(other));
    }
    Some(uids)
}
