//! A logged-in connection: opening folders, searching, and waiting for a push.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use imap_proto::{MailboxDatum, NameAttribute, Response, ResponseCode};
use perch_connector::Failure;
use perch_connector::http::Http;
use perch_connector::text::one_line;

use super::connection::{Answer, Connection, Received, quoted};
use super::folder_name::{self, Listed};
use super::login::{Account, capabilities};

/// A pooled connection that takes longer than this to answer is considered dead.
const LIVENESS_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Session {
    pub connection: Connection,
    account: Arc<Account>,
    can_idle: bool,
    is_idle: bool,
    /// With its UIDVALIDITY.
    open_folder: Option<(String, u32)>,
    /// The server's spelling of the folders that were typed otherwise.
    spellings: HashMap<String, String>,
}

pub struct Opened {
    pub validity: u32,
    /// Some servers leave it out.
    pub next_uid: Option<u32>,
    pub count: u32,
}

impl Session {
    pub async fn open(account: &Arc<Account>, http: &Http) -> Result<Self, Failure> {
        let mut connection = account.open(http).await?;
        let capabilities = capabilities(&mut connection).await?;
        let has = |name: &str| capabilities.iter().any(|capability| capability == name);
        // NetEase opens no folder for a client that has not said its name.
        if has("ID") {
            let id =
                concat!(r#"ID ("name" "Perch" "version" ""#, env!("CARGO_PKG_VERSION"), r#"")"#);
            connection.try_execute(id).await?;
        }
        Ok(Self {
            connection,
            account: account.clone(),
            can_idle: has("IDLE") || has("IMAP4REV2"),
            is_idle: false,
            open_folder: None,
            spellings: HashMap::new(),
        })
    }

    /// Replaces a connection that broke, and opens the same folder again.
    pub async fn reconnect(&mut self) -> Result<(), Failure> {
        let mut fresh = Self::open(&self.account, &self.connection.http).await?;
        if let Some((folder, validity)) = &self.open_folder
            && fresh.examine(folder).await?.validity != *validity
        {
            return Err(fresh.connection.unexpected_reply("The folder was renumbered meanwhile."));
        }
        *self = fresh;
        Ok(())
    }

    /// Makes a kept connection ready for commands, or returns `None` if it is dead.
    pub async fn resume_if_alive(mut self) -> Result<Option<Self>, Failure> {
        let asking = async {
            match std::mem::take(&mut self.is_idle) {
                true => self.connection.send_line("DONE").await,
                false => self.connection.try_execute("NOOP").await,
            }
        };
        match tokio::time::timeout(LIVENESS_TIMEOUT, asking).await {
            Ok(Ok(answer)) if answer.is_ok() => Ok(Some(self)),
            Ok(Err(failure)) if failure.is_wait() => Err(failure),
            _ => Ok(None),
        }
    }

    /// The connection ends whatever the server answers.
    pub async fn log_out(mut self) {
        let _ = tokio::time::timeout(LIVENESS_TIMEOUT, self.connection.try_execute("LOGOUT")).await;
    }

    /// Opens a folder so that nothing in it can change.
    pub async fn examine(&mut self, folder: &str) -> Result<Opened, Failure> {
        self.enter("EXAMINE", folder).await
    }

    pub async fn select(&mut self, folder: &str) -> Result<Opened, Failure> {
        self.enter("SELECT", folder).await
    }

    /// After a failure on the `folders` setting, the connection is still usable.
    async fn enter(&mut self, verb: &str, folder: &str) -> Result<Opened, Failure> {
        self.open_folder = None;
        let known = self.spellings.get(folder).cloned();
        let spelling = known.unwrap_or_else(|| folder_name::encode(folder));
        let mut answer =
            self.connection.try_execute(&format!("{verb} {}", quoted(&spelling))).await?;
        if !answer.is_ok() && !answer.is_temporary() {
            let all = self.list().await?;
            let found =
                folder_name::find(folder, &all).ok_or_else(|| missing(folder, &all, &answer))?;
            answer =
                self.connection.try_execute(&format!("{verb} {}", quoted(&found.spelling))).await?;
            self.spellings.insert(folder.to_owned(), found.spelling.clone());
        }
        if !answer.is_ok() {
            let advice = if answer.is_temporary() {
                "Perch keeps trying."
            } else {
                "Check that you may read it."
            };
            let why = format!("The server would not open the folder \"{folder}\". {advice}");
            return Err(Failure::remote(why).on("folders").detail(answer.text));
        }
        let answer = self.connection.accept(answer)?;
        let mut validity = None;
        let mut next_uid = None;
        for code in answer.codes() {
            match code {
                ResponseCode::UidValidity(value) => validity = Some(*value),
                ResponseCode::UidNext(value) => next_uid = Some(*value).filter(|next| *next > 0),
                _ => {}
            }
        }
        let is_count =
            |one: &Response| matches!(one, Response::MailboxData(MailboxDatum::Exists(_)));
        let validity = validity.filter(|_| answer.data.iter().any(is_count)).ok_or_else(|| {
            self.connection.unexpected_reply("A folder came without UIDVALIDITY or EXISTS.")
        })?;
        self.open_folder = Some((folder.to_owned(), validity));
        self.connection.has_new_mail = false;
        Ok(Opened { validity, next_uid, count: self.connection.exists })
    }

    async fn list(&mut self) -> Result<Vec<Listed>, Failure> {
        let listed = |response| match response {
            Response::MailboxData(MailboxDatum::List(folder))
                if !folder.name_attributes.contains(&NameAttribute::NoSelect)
                    && !folder.name.contains(char::is_control) =>
            {
                Some(Listed::new(&folder.name, folder.delimiter.as_deref()))
            }
            _ => None,
        };
        Ok(self
            .connection
            .execute("LIST \"\" \"*\"")
            .await?
            .data
            .into_iter()
            .filter_map(listed)
            .collect())
    }

    /// The UIDs that match, in ascending order.
    pub async fn search(&mut self, criteria: &str) -> Result<Vec<u32>, Failure> {
        let answer = self.connection.execute(&format!("UID SEARCH {criteria}")).await?;
        let found = answer.data.into_iter().flat_map(|response| match response {
            Response::MailboxData(MailboxDatum::Search(uids)) => uids,
            _ => Vec::new(),
        });
        let mut uids: Vec<u32> = found.collect();
        uids.sort_unstable();
        uids.dedup();
        Ok(uids)
    }

    /// Asks to be told of changes in the open folder, if the server can do that.
    pub async fn idle(&mut self) -> Result<(), Failure> {
        if self.can_idle && self.open_folder.is_some() {
            self.is_idle = self.connection.try_execute("IDLE").await?.status.is_none();
        }
        Ok(())
    }

    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    /// Resolves when new mail arrives, or with `marks` on any change. It is safe to cancel.
    pub async fn wait_for_push(&mut self, marks: bool) -> Result<(), Failure> {
        while !std::mem::take(&mut self.connection.has_new_mail) {
            match self.connection.receive().await? {
                Received::Response(Response::Fetch(..) | Response::Expunge(_)) if marks => break,
                Received::Response(Response::Done { .. }) => {
                    return Err(self.connection.unexpected_reply("The server ended IDLE."));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn missing(folder: &str, all: &[Listed], answer: &Answer) -> Failure {
    let mut names: Vec<_> = all.iter().map(|one| one.path.as_str()).collect();
    names.sort_by_key(|name| (*name != "INBOX", name.contains('/'), *name));
    let why = format!(
        "There is no folder \"{folder}\". Choose from: {}.",
        one_line(&names.join(", "), 300)
    );
    Failure::settings("folders", why).detail(&answer.text)
}
