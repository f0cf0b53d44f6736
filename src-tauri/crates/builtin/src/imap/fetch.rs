//! Fetching, and telling one mail that the server will not give out from a server that gives none.

use std::collections::BTreeMap;

use imap_proto::{AttributeValue, Response};
use perch_connector::{Failure, FailureKind};

use super::connection::Answer;
use super::session::Session;

/// What a fetch said of one mail.
pub type Values = Vec<AttributeValue<'static>>;
/// By UID.
pub type Fetched = BTreeMap<u32, Values>;

impl Session {
    pub async fn fetch(&mut self, uids: &[u32], items: &str) -> Result<Fetched, Failure> {
        if uids.is_empty() {
            return Ok(Fetched::new());
        }
        Ok(by_uid(self.connection.execute(&command(uids, items)).await?))
    }

    /// Whatever the server gives of these mails, and the failure to report if that is too little.
    /// Some servers hang up over a damaged mail, so a broken connection is replaced.
    pub async fn try_fetch(
        &mut self,
        uids: &[u32],
        items: &str,
    ) -> Result<(Fetched, Failure), Failure> {
        let answer = match self.connection.try_execute(&command(uids, items)).await {
            Ok(answer) => answer,
            Err(failure) if matches!(failure.kind, FailureKind::Network | FailureKind::Remote) => {
                self.reconnect().await?;
                return Ok((Fetched::new(), failure));
            }
            Err(failure) => return Err(failure),
        };
        let shortfall = match &answer.unparsed {
            _ if !answer.is_ok() => self.connection.refused(&answer),
            Some(unparsed) => self.connection.unexpected_reply(unparsed),
            None => {
                self.connection.unexpected_reply("A mail was listed, and then left out of a fetch.")
            }
        };
        Ok((by_uid(answer), shortfall))
    }

    /// Whether the server gives `items` of a mail other than `uid`. `None` if there is no other.
    pub async fn serves_others(&mut self, uid: u32, items: &str) -> Result<Option<bool>, Failure> {
        let middle = self.connection.exists / 2 + 1;
        let mut others = self.search(&format!("1,{middle},*")).await?;
        others.retain(|other| *other != uid);
        for &other in others.iter().rev() {
            let (fetched, _) = self.try_fetch(&[other], items).await?;
            if fetched
                .get(&other)
                .and_then(|values| section(values))
                .is_some_and(|bytes| !bytes.is_empty())
            {
                return Ok(Some(true));
            }
        }
        Ok(others.first().map(|_| false))
    }
}

fn command(uids: &[u32], items: &str) -> String {
    format!("UID FETCH {} (UID {items})", uid_set(uids))
}

/// A server may answer for one mail in several responses, and add some that nobody asked for.
fn by_uid(answer: Answer) -> Fetched {
    let mut fetched = Fetched::new();
    for response in answer.data {
        let Response::Fetch(_, values) = response else { continue };
        let uid = values.iter().find_map(|value| match value {
            AttributeValue::Uid(uid) => Some(*uid),
            _ => None,
        });
        if let Some(uid) = uid {
            fetched.entry(uid).or_default().extend(values);
        }
    }
    fetched
}

pub fn uid_set(uids: &[u32]) -> String {
    uids.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

/// The bytes of the one section that was asked for.
pub fn section<'a>(values: &'a [AttributeValue]) -> Option<&'a [u8]> {
    values.iter().find_map(|value| match value {
        AttributeValue::BodySection { data, .. } => Some(data.as_deref().unwrap_or_default()),
        _ => None,
    })
}

pub fn has_flag(values: &[AttributeValue], flag: &str) -> bool {
    values.iter().any(|value| {
        matches!(value, AttributeValue::Flags(flags) if flags.iter().any(|one| one.eq_ignore_ascii_case(flag)))
    })
}
