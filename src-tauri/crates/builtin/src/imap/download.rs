//! Fetches one mail in pieces, so that no step is long, and leaves out what would not be stored.

use imap_proto::{AttributeValue, BodyStructure, ContentEncoding};
use perch_connector::Attachment;
use perch_connector::Failure;

use super::fetch::section;
use super::session::Session;
use super::summary::{MailSummary, START};

const MIB: usize = 1024 * 1024;
/// A larger mail is fetched part by part.
const SINGLE_FETCH_LIMIT: usize = 8 * MIB;
/// More than enough for the 1 MiB of text that a message may hold.
const TEXT_LIMIT: usize = 4 * MIB;
/// For all the parts of one mail, as they are sent.
const MAIL_LIMIT: usize = 64 * MIB;
const PART_LIMIT: usize = 200;
const CHUNK_SIZE: usize = MIB;

pub struct Download {
    pub source: String,
    pub parts: Vec<Part>,
    /// How many parts are finished.
    done: usize,
}

/// A whole mail, or one leaf of it with its own headers.
pub struct Part {
    /// The section with its headers, until that has been fetched.
    head: Option<String>,
    section: String,
    pub bytes: Vec<u8>,
    fetched: usize,
    limit: usize,
    /// Its body is too large, or the server would not give it.
    pub is_left_out: bool,
}

impl Part {
    pub fn new(head: Option<String>, section: String, limit: usize) -> Self {
        Self { head, section, bytes: Vec::new(), fetched: 0, limit, is_left_out: limit == 0 }
    }
}

impl Download {
    pub async fn plan(session: &mut Session, summary: &MailSummary) -> Result<Self, Failure> {
        let mut parts = Vec::new();
        if summary.size as usize > SINGLE_FETCH_LIMIT {
            let (mut fetched, _) = session.try_fetch(&[summary.uid], "BODYSTRUCTURE").await?;
            for value in fetched.remove(&summary.uid).unwrap_or_default() {
                let AttributeValue::BodyStructure(structure) = value else { continue };
                if matches!(structure, BodyStructure::Multipart { .. }) {
                    parts.push(Part::new(Some("HEADER".into()), String::new(), 0));
                }
                add_leaves(&structure, "", &mut parts, &mut { MAIL_LIMIT });
            }
        }
        if parts.is_empty() {
            parts.push(Part::new(None, String::new(), MAIL_LIMIT));
        }
        Ok(Self { source: summary.source.clone(), parts, done: 0 })
    }

    pub fn is_complete(&self) -> bool {
        self.done == self.parts.len()
    }

    /// Fetches the next piece, and returns its size. If the server withholds it, that gives `None`,
    /// except on the last try, which leaves the part out.
    pub async fn advance(
        &mut self,
        session: &mut Session,
        mail: &MailSummary,
        is_last_try: bool,
    ) -> Result<Option<usize>, Failure> {
        let Some(part) = self.parts.get_mut(self.done) else { return Ok(Some(0)) };
        let head = part.head.take();
        let items = match &head {
            Some(head) => format!("BODY.PEEK[{head}]<0.{CHUNK_SIZE}>"),
            None => format!("BODY.PEEK[{}]<{}.{CHUNK_SIZE}>", part.section, part.fetched),
        };
        let (fetched, shortfall) = session.try_fetch(&[mail.uid], &items).await?;
        let may_be_empty = !part.section.is_empty() || part.fetched > 0 || mail.size == 0;
        let piece = fetched.get(&mail.uid).and_then(|values| section(values));
        let piece = piece.filter(|piece| may_be_empty || !piece.is_empty());
        if piece.is_none() {
            if session.serves_others(mail.uid, START).await? == Some(false) {
                return Err(shortfall);
            }
            if !is_last_try {
                return Ok(None);
            }
        }
        if head.is_some() {
            part.bytes = piece.unwrap_or_default().to_vec();
            self.done += usize::from(part.is_left_out);
            return Ok(Some(part.bytes.len()));
        }
        part.is_left_out = piece.is_none();
        let piece = piece.unwrap_or_default();
        part.bytes.extend_from_slice(piece);
        part.fetched += piece.len();
        if piece.len() != CHUNK_SIZE || part.fetched >= part.limit {
            // Drop an incomplete attachment, but keep incomplete text, which would be truncated
            // anyway.
            part.is_left_out |= piece.len() == CHUNK_SIZE && part.limit != TEXT_LIMIT;
            self.done += 1;
        }
        Ok(Some(piece.len()))
    }
}

fn add_leaves(structure: &BodyStructure, path: &str, parts: &mut Vec<Part>, budget: &mut usize) {
    let (common, body) = match structure {
        BodyStructure::Multipart { bodies, .. } => {
            for (number, body) in (1..).zip(bodies) {
                let path =
                    if path.is_empty() { format!("{number}") } else { format!("{path}.{number}") };
                add_leaves(body, &path, parts, budget);
            }
            return;
        }
        BodyStructure::Basic { common, other, .. }
        | BodyStructure::Text { common, other, .. }
        | BodyStructure::Message { common, other, .. } => (common, other),
    };
    let sent = body.octets as usize;
    // A low estimate of the decoded size. The exact size is checked after decoding.
    let least = match body.transfer_encoding {
        ContentEncoding::Base64 => sent / 100 * 72,
        _ => sent,
    };
    let is_text = matches!(structure, BodyStructure::Text { .. })
        && common.disposition.as_ref().is_none_or(|one| !one.ty.eq_ignore_ascii_case("attachment"));
    let (cost, limit) =
        if is_text { (sent.min(TEXT_LIMIT), TEXT_LIMIT) } else { (sent, sent + CHUNK_SIZE + 1) };
    let fits = cost <= *budget && (is_text || least <= Attachment::LIMIT);
    *budget -= if fits { cost } else { 0 };
    let (head, section) = match path {
        "" => ("HEADER".to_owned(), "TEXT"),
        path => (format!("{path}.MIME"), path),
    };
    if parts.len() < PART_LIMIT {
        parts.push(Part::new(Some(head), section.to_owned(), if fits { limit } else { 0 }));
    }
}
