//! The connections that stay open between polls. Each can receive pushes for one folder.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
use perch_connector::Failure;
use perch_connector::http::Http;
use tokio::time::{Instant, sleep_until, timeout};

use super::login::Account;
use super::session::Session;

/// Servers allow an account few connections, and its other programs need some too.
const MAX_CONNECTIONS: usize = 4;
/// Routers and servers drop a silent connection, some after ten minutes and without a word.
const IDLE_RENEWAL: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct ConnectionPool {
    sessions: Vec<Session>,
    /// The server refused to open another connection.
    is_full: bool,
    /// How many times in a row the server hung up while Perch waited.
    hang_ups: u32,
}

impl ConnectionPool {
    /// Takes live connections out of the pool, one for each folder if possible. If the step fails
    /// or is cancelled they are dropped with it, since they may be in the middle of a command.
    pub async fn take(
        &mut self,
        account: &Arc<Account>,
        http: &Http,
        folders: usize,
    ) -> Result<Vec<Session>, Failure> {
        let mut sessions = Vec::new();
        let kept = std::mem::take(&mut self.sessions);
        for session in kept {
            // If one connection is dead, the rest most likely are too.
            let Some(session) = session.resume_if_alive().await? else {
                self.is_full = false;
                break;
            };
            sessions.push(session);
        }
        if sessions.is_empty() {
            self.is_full = false;
            sessions.push(Session::open(account, http).await?);
        }
        while sessions.len() < folders.min(MAX_CONNECTIONS) && !self.is_full {
            match Session::open(account, http).await {
                Ok(session) => sessions.push(session),
                Err(failure) if failure.is_wait() => return Err(failure),
                Err(_) => self.is_full = true,
            }
        }
        Ok(sessions)
    }

    pub fn keep(&mut self, sessions: Vec<Session>) {
        self.sessions = sessions;
    }

    /// Resolves when a poll is needed: to fetch new mail, or to renew a connection.
    pub async fn changed(&mut self, marks: bool) {
        let began = Instant::now();
        let idle = self.sessions.iter_mut().filter(|session| session.is_idle());
        let pushes: Vec<_> = idle.map(|session| Box::pin(session.wait_for_push(marks))).collect();
        if pushes.is_empty() {
            return pending().await;
        }
        let has_hung_up =
            matches!(timeout(IDLE_RENEWAL, select_all(pushes)).await, Ok((Err(_), ..)));
        if !has_hung_up {
            self.hang_ups = 0;
            return;
        }
        // Back off, so that a server that always hangs up does not get one login after another.
        self.sessions.clear();
        self.hang_ups = (self.hang_ups + 1).min(8);
        sleep_until(began + Duration::from_millis(500) * 2_u32.pow(self.hang_ups)).await;
    }
}
