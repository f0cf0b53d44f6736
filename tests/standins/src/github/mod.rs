//! GitHub's REST API: the account, its token, its limits and its notifications.

mod api;
mod lists;
mod repo;
mod timeline;

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use chrono::{SecondsFormat, TimeDelta};
use serde_json::{Value, json};

pub use repo::Repo;

use crate::{OAuth, Server, Time, locked};

/// The API answers at [`Server::url`], and under `/api/v3` as Enterprise Server does.
/// Web links point to `/OWNER/NAME` on the same server.
#[derive(Clone)]
pub struct GitHub {
    server: Server,
    account: Arc<Mutex<Account>>,
}

/// GitHub's own rate limits, which come as 403. For a 429, see [`crate::Fault::RateLimit`].
#[derive(Debug, Clone, Copy)]
pub enum Limit {
    /// The hourly quota is used up, until this time by the server's clock.
    Primary { reset: Time },
    /// Too many requests at once. It lasts until it is lifted, and may name no wait.
    Secondary { retry_after: Option<u32> },
}

#[derive(Default)]
struct Account {
    token: String,
    oauth: OAuth,
    expiration: Option<String>,
    scopes: String,
    poll_interval: u32,
    limit: Option<Limit>,
    used: u32,
    notifications: Vec<Value>,
    /// The ids of the threads that the user has unsubscribed from.
    ignored: Vec<String>,
    repos: Vec<repo::Contents>,
    issued_ids: u64,
}

impl GitHub {
    /// The token that is valid at the start.
    pub const TOKEN: &str = "ghp_standin0123456789abcdefghijklmnopqrs";
    pub const LOGIN: &str = "octocat";

    pub async fn start() -> Self {
        let token = Self::TOKEN.to_owned();
        let scopes = "notifications, repo".to_owned();
        let account = Account {
            token,
            scopes,
            oauth: OAuth::as_github(),
            poll_interval: 60,
            ..Account::default()
        };
        let account = Arc::new(Mutex::new(account));
        let served = account.clone();
        let server = Server::start(move |request| api::answer(&mut locked(&served), request)).await;
        Self { server, account }
    }

    /// Its sign-in, under `/login`. The API takes its access token too.
    pub fn oauth(&self) -> OAuth {
        locked(&self.account).oauth.clone()
    }

    /// From now on only this token is valid, and it does not expire.
    pub fn set_token(&self, token: &str) {
        let mut account = locked(&self.account);
        account.token = token.to_owned();
        account.expiration = None;
    }

    /// Announces the token's expiry on every reply. Use [`Self::set_token`] to make it happen.
    pub fn expire_token_at(&self, time: Time) {
        self.set_expiration_header(&time.format("%Y-%m-%d %H:%M:%S UTC").to_string());
    }

    pub fn set_expiration_header(&self, text: &str) {
        locked(&self.account).expiration = Some(text.to_owned());
    }

    /// The token's scopes, such as `"notifications, repo"`.
    pub fn set_scopes(&self, scopes: &str) {
        locked(&self.account).scopes = scopes.to_owned();
    }

    /// `X-Poll-Interval`, which is 60 at the start.
    pub fn set_poll_interval(&self, seconds: u32) {
        locked(&self.account).poll_interval = seconds;
    }

    pub fn set_limit(&self, limit: Option<Limit>) {
        locked(&self.account).limit = limit;
    }

    /// As if other programs had made this many requests in this hour.
    pub fn use_quota(&self, requests: u32) {
        locked(&self.account).used = requests;
    }

    pub fn is_ignored(&self, thread: u64) -> bool {
        locked(&self.account).ignored.contains(&thread.to_string())
    }

    /// The repository `OWNER/NAME`, which is created on first use.
    pub fn repo(&self, name: &str) -> Repo {
        Repo::open(self, name)
    }

    /// A new unread thread about a new issue in `repo`. Returns the thread's id.
    pub fn notify(&self, repo: &str, title: &str) -> u64 {
        let repo = self.repo(repo);
        repo.notify("Issue", title, Some(&format!("issues/{}", repo.open_issue(title))))
    }

    /// New activity on a thread, which keeps its id and becomes unread.
    pub fn bump(&self, thread: u64) {
        self.edit_notification(thread, |thread| {
            thread["unread"] = true.into();
            self.touch(thread);
        });
    }

    pub fn edit_notification(&self, thread: u64, change: impl FnOnce(&mut Value)) {
        let mut account = locked(&self.account);
        let id = json!(thread.to_string());
        change(account.notifications.iter_mut().find(|t| t["id"] == id).expect("a known thread"));
    }

    /// Marks a thread as done, which takes it out of every list.
    pub fn dismiss(&self, thread: u64) {
        let id = json!(thread.to_string());
        locked(&self.account).notifications.retain(|thread| thread["id"] != id);
    }

    fn stamp(&self) -> String {
        self.now().to_rfc3339_opts(SecondsFormat::Secs, true)
    }

    /// Times are whole seconds, so the clock moves on to keep two quick edits apart.
    fn touch(&self, item: &mut Value) {
        if item["updated_at"] == self.stamp() {
            self.shift_clock(TimeDelta::seconds(1));
        }
        item["updated_at"] = self.stamp().into();
    }
}

impl Account {
    /// Real ids no longer fit in 32 bits.
    fn new_id(&mut self) -> u64 {
        self.issued_ids += 1;
        5_000_000_000 + self.issued_ids
    }
}

impl Deref for GitHub {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
