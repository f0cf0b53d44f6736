//! From an address to a connection that is secure and logged in.

use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use imap_proto::{Capability, Response, Status};
use perch_connector::http::{Http, Peer};
use perch_connector::{Failure, Redactor, Secret, oauth};

use super::connection::{Answer, Connection, Received, quoted};
use super::settings::Security;

const NO_PASSWORDS: &str =
    "The server takes no passwords. Remove the password, and sign in under Advanced.";

pub struct Account {
    pub peer: Peer,
    pub security: Security,
    pub user: String,
    /// Absent when the user signs in with OAuth.
    pub password: Option<Secret>,
    /// This user has synced from this server before.
    pub has_worked: AtomicBool,
}

impl Account {
    pub async fn open(&self, http: &Http) -> Result<Connection, Failure> {
        let Some(password) = &self.password else { return self.open_signed_in(http).await };
        let (mut connection, is_logged_in) = self.connect(http).await?;
        if is_logged_in {
            return Ok(connection);
        }
        let capabilities = capabilities(&mut connection).await?;
        let has = |capability: &str| capabilities.iter().any(|one| one == capability);
        connection.redactor.add_literal(password.expose());
        connection.redactor.add_literal(Secret::new(quoted(password.expose())).expose());
        let offers_plain = has("AUTH=PLAIN");
        let offers_login = !has("LOGINDISABLED");
        if !offers_plain && !offers_login {
            let why = "The server takes no password without encryption. Choose TLS or STARTTLS.";
            return Err(match self.security {
                Security::None => Failure::settings("security", why),
                _ => Failure::auth("password", NO_PASSWORDS),
            });
        }
        let mut answers = Vec::new();
        if offers_plain {
            let credentials = Secret::new(format!("\0{}\0{}", self.user, password.expose()));
            let answer = authenticate(&mut connection, "PLAIN", &credentials).await?;
            // QQ and Sina offer PLAIN and refuse it. A server that blames the password gets no
            // second try, which would count towards locking the account.
            let may_log_in = offers_login
                && !answer.is_ok()
                && !answer.is_temporary()
                && !answer.mentions(&[
                    "[authenticationfailed]",
                    "[authorizationfailed]",
                    "[expired]",
                ]);
            answers.push(answer);
            if !may_log_in {
                return self.finish(connection, answers).await;
            }
            // The server may have hung up.
            let redactor = std::mem::replace(&mut connection.redactor, Redactor::with_ellipsis());
            connection = self.connect(http).await?.0;
            connection.redactor = redactor;
        }
        answers.push(log_in(&mut connection, &self.user, password).await?);
        self.finish(connection, answers).await
    }

    /// `answers` are those to each way of logging in that was tried.
    async fn finish(
        &self,
        mut connection: Connection,
        answers: Vec<Answer>,
    ) -> Result<Connection, Failure> {
        if let Some(last) = answers.last()
            && self.is_login_accepted(&mut connection, last).await?
        {
            return Ok(connection);
        }
        let says = |words| answers.iter().any(|answer| answer.mentions(words));
        let failure = if says(&["basic authentication is disabled", "basicauthblocked"]) {
            Failure::auth("password", NO_PASSWORDS)
        } else if says(&["authenticate failed"]) {
            let why = "The password was rejected. Microsoft 365 and Outlook.com take none: remove it, and sign in under Advanced. On any other server, check the user name and password.";
            Failure::auth("password", why)
        } else {
            let why = "The user name or password was rejected. Check both; many providers need an app password.";
            Failure::auth("password", why)
        };
        let texts: Vec<_> = answers.into_iter().map(|answer| answer.text).collect();
        Err(failure.detail(texts.join("; ")))
    }

    async fn open_signed_in(&self, http: &Http) -> Result<Connection, Failure> {
        let mut rejected = None;
        loop {
            let token = http.access_token(rejected.as_ref()).await?;
            let (mut connection, _) = self.connect(http).await?;
            let credentials =
                format!("user={}\x01auth=Bearer {}\x01\x01", self.user, token.expose());
            connection.redactor.add_literal(token.expose());
            let answer =
                authenticate(&mut connection, "XOAUTH2", &Secret::new(credentials)).await?;
            if self.is_login_accepted(&mut connection, &answer).await? {
                return Ok(connection);
            }
            if rejected.replace(token).is_some() {
                let why = format!(
                    "The sign-in was rejected. Sign in again as {}, and check that IMAP is turned on for that account.",
                    self.user
                );
                return Err(Failure::auth(oauth::KEY, why).detail(answer.text));
            }
        }
    }

    /// Returns false if the credentials were rejected.
    async fn is_login_accepted(
        &self,
        connection: &mut Connection,
        answer: &Answer,
    ) -> Result<bool, Failure> {
        match answer.status {
            // Microsoft may accept a login and then reject the first folder command, so try one.
            Some(Status::Ok) => {
                let probe = connection.try_execute("LIST \"\" \"\"").await?;
                if probe.is_disconnected() && self.has_worked.load(Ordering::Relaxed) {
                    return Err(connection.refused(&probe));
                }
                Ok(!probe.is_disconnected())
            }
            Some(Status::No) if !answer.is_temporary() => Ok(false),
            _ => Err(connection.refused(answer)),
        }
    }

    /// Connects with the configured security. Also returns whether the server has already logged
    /// the user in.
    async fn connect(&self, http: &Http) -> Result<(Connection, bool), Failure> {
        let mut stream = http.connect(&self.peer).await?;
        if self.security == Security::Tls {
            stream = http.secure(stream, &self.peer).await?;
        }
        let mut connection = Connection::new(http, &self.peer, stream);
        let is_logged_in = match connection.receive().await? {
            Received::Response(Response::Data { status: Status::Ok, .. }) => false,
            Received::Response(Response::Data { status: Status::PreAuth, .. }) => true,
            Received::Response(other) => {
                return Err(connection.unexpected_reply(&format!("{other:?}")));
            }
            Received::Unparsed(start) => return Err(connection.unexpected_reply(&start)),
        };
        if self.security != Security::Starttls {
            return Ok((connection, is_logged_in));
        }
        // STARTTLS is not possible after a PREAUTH greeting, so the connection would stay
        // unencrypted.
        if is_logged_in || !connection.try_execute("STARTTLS").await?.is_ok() {
            let why = format!(
                "{} does not offer STARTTLS, so Perch did not log in. Choose TLS, or check the port.",
                self.peer.host
            );
            return Err(Failure::remote(why).on("security"));
        }
        let stream = http.secure(connection.into_stream(), &self.peer).await?;
        Ok((Connection::new(http, &self.peer, stream), false))
    }
}

/// The server's capabilities, in capitals.
pub async fn capabilities(connection: &mut Connection) -> Result<Vec<String>, Failure> {
    let listed =
        connection.execute("CAPABILITY").await?.data.into_iter().flat_map(
            |response| match response {
                Response::Capabilities(all) => all,
                _ => Vec::new(),
            },
        );
    let name = |capability| match capability {
        Capability::Imap4rev1 => "IMAP4REV1".to_owned(),
        Capability::Auth(mechanism) => format!("AUTH={}", mechanism.to_uppercase()),
        Capability::Atom(name) => name.to_uppercase(),
    };
    Ok(listed.map(name).collect())
}

async fn authenticate(
    connection: &mut Connection,
    mechanism: &str,
    credentials: &Secret,
) -> Result<Answer, Failure> {
    let credentials = Secret::new(BASE64_STANDARD.encode(credentials.expose()));
    connection.redactor.add_literal(credentials.expose());
    let challenge = connection.try_execute(&format!("AUTHENTICATE {mechanism}")).await?;
    if challenge.status.is_some() {
        return Ok(challenge);
    }
    match connection.send_line(credentials.expose()).await? {
        // Google gives its reason as a challenge, and refuses only once that is answered.
        Answer { status: None, .. } => connection.send_line("").await,
        answer => Ok(answer),
    }
}

async fn log_in(
    connection: &mut Connection,
    user: &str,
    password: &Secret,
) -> Result<Answer, Failure> {
    let password = password.expose();
    if user.is_ascii() && password.is_ascii() {
        return connection
            .try_execute(&format!("LOGIN {} {}", quoted(user), quoted(password)))
            .await;
    }
    // Only a literal can carry other characters.
    let mut answer = connection.try_execute(&format!("LOGIN {{{}}}", user.len())).await?;
    for line in [&format!("{user} {{{}}}", password.len()), password] {
        if answer.status.is_none() {
            answer = connection.send_line(line).await?;
        }
    }
    Ok(answer)
}
