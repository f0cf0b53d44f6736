//! A real mailbox, for the tests that need threads and senders.

use chrono::Utc;
use perch_standins::Dovecot;

use super::{App, check, until};

pub struct Mailbox {
    dovecot: Dovecot,
    sent: std::cell::Cell<usize>,
}

impl Mailbox {
    pub const WREN: &str = "Wren <wren@example.org>";

    /// Adds it as the connector `post`. Call it before the launch.
    pub async fn add_to(app: &mut App<'_>) -> Self {
        let dovecot = Dovecot::start().await;
        app.set_variable("MAIL_PASSWORD", Dovecot::PASSWORD);
        let host = format!("host=localhost:{}", dovecot.port());
        let user = format!("user={}", Dovecot::USER);
        let secret = ["--secret-env", "password=MAIL_PASSWORD"];
        let add = ["add", "imap", "post", &host, &user, "security=none"];
        app.run(&[&add[..], &secret].concat()).await.ok();
        assert!(app.sync("post").await);
        Self { dovecot, sent: 0.into() }
    }

    /// Returns once Perch has the mail. Mails with the same `thread` are replies to each other.
    pub async fn receive(&self, app: &App<'_>, from: &str, subject: &str, thread: &str) {
        let head =
            format!("From: {from}\r\nTo: {}\r\nReferences: <{thread}@example.org>", Dovecot::USER);
        self.deliver(app, &head, subject, &format!("About {subject}.")).await;
    }

    /// `head` holds all the headers but the subject, the date and the id.
    pub async fn deliver(&self, app: &App<'_>, head: &str, subject: &str, body: &str) {
        self.sent.set(self.sent.get() + 1);
        let now = Utc::now();
        let mail = format!(
            "{head}\r\nSubject: {subject}\r\nDate: {}\r\nMessage-ID: <{}@example.org>\r\n\r\n{body}\r\n",
            now.to_rfc2822(),
            self.sent.get()
        );
        self.dovecot.deliver("INBOX", mail, now);
        until(subject, async || {
            app.sync("post").await;
            check(app.titles().await, |titles| titles.iter().any(|title| title == subject))
        })
        .await;
    }
}
