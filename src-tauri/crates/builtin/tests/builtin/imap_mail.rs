//! What becomes of a mail, read from a real Dovecot.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::Utc;
use perch_connector::{Classification, Message};
use perch_standins::{Dovecot, MailRelay};
use serde_json::{Value, json};

use crate::test_connector::{TestConnector, titles};

pub fn settings(port: u16) -> Value {
    json!({
        "host": "127.0.0.1", "port": port, "security": "none",
        "user": Dovecot::USER, "password": Dovecot::PASSWORD,
    })
}

pub async fn received(mails: &[&[u8]]) -> Vec<Message> {
    let dovecot = Dovecot::start().await;
    let mut connector = TestConnector::synced("imap", settings(dovecot.port())).await;
    mails.iter().for_each(|mail| dovecot.deliver("INBOX", mail, Utc::now()));
    connector.sync().await.into_iter().map(|item| item.message).collect()
}

fn with_files(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut mail =
        "Subject: Files\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/plain\r\n\r\nSee these.\r\n"
            .to_owned();
    for (name, bytes) in files {
        mail += &format!(
            "--b\r\nContent-Type: application/zip\r\nContent-Disposition: attachment; filename*=utf-8''{name}\r\nContent-Transfer-Encoding: base64\r\n\r\n"
        );
        for line in bytes.chunks(57) {
            BASE64_STANDARD.encode_string(line, &mut mail);
            mail += "\r\n";
        }
    }
    (mail + "--b--\r\n").into()
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn a_mail_in_a_legacy_charset_gives_its_text_sender_and_facts() {
    let mail = b"From: =?iso-8859-1?q?Ren=E9e?= <renee@example.org>\r\nTo: a@example.org, b@example.org\r\n\
        Subject: =?shift_jis?b?k/qWe4zq?=\r\nList-Id: Birds <birds.example.org>\r\nPrecedence: bulk\r\n\
        Content-Type: text/html; charset=koi8-r\r\n\r\n<style>p{}</style><p>\xf0\xd4\xc9\xc3\xc1</p>";
    let message = received(&[mail]).await.remove(0);
    assert_eq!((message.title.as_deref(), &*message.content), (Some("日本語"), "Птица"));
    let sender = message.sender.unwrap();
    let facts = message.metadata.unwrap();
    assert_eq!((&*sender.name, &*sender.id), ("Renée", "renee@example.org"));
    assert_eq!(facts["to"], json!(["a@example.org", "b@example.org"]));
    assert_eq!((&facts["list"], &facts["folder"]), (&json!("birds.example.org"), &json!("INBOX")));
    assert_eq!(message.classification, Some(Classification::Automated));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn replies_share_the_thread_of_the_mail_that_began_it() {
    let messages = received(&[
        b"Message-ID: <a@x>\r\nSubject: Lunch\r\n\r\n?",
        b"Message-ID: <b@x>\r\nIn-Reply-To: <a@x>\r\n\r\nYes",
        b"Message-ID: <c@x>\r\nIn-Reply-To: <b@x>\r\nReferences: <a@x>\r\n <b@x>\r\n\r\nGood",
        b"Message-ID: <d@x>\r\nSubject: Lunch\r\n\r\nAnother day",
    ])
    .await;
    let in_first: Vec<_> =
        messages.iter().map(|one| one.thread_id == messages[0].thread_id).collect();
    assert_eq!(in_first, [true, true, true, false]);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn mails_with_the_same_headers_or_none_each_arrive() {
    let messages = received(&[
        b"Subject: Cron\r\n\r\nRun 1",
        b"Subject: Cron\r\n\r\nRun 2",
        b"Message-ID: <same@x>\r\nDate: 1 Jan 2020 10:00 +0000\r\n\r\nOne",
        b"Message-ID: <same@x>\r\nDate: 2 Jan 2020 10:00 +0000\r\n\r\nTwo",
        b"\x01\xff no headers at all",
        b"",
    ])
    .await;
    assert_eq!(messages.len(), 6);
    assert!(messages.iter().all(|message| !message.content.is_empty()), "{messages:?}");
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn an_attachment_past_the_limit_is_listed_and_never_fetched() {
    let relay = MailRelay::start().await;
    let mut connector = TestConnector::synced("imap", settings(relay.port())).await;
    let fitting: Vec<u8> = (0..3_000_000_u32).map(|n| (n % 251) as u8).collect();
    let mail = with_files(&[("huge.zip", &vec![0; 27 << 20]), ("m%C3%B6we.zip", &fitting)]);
    relay.dovecot.deliver("INBOX", mail, Utc::now());
    relay.dovecot.receive("After it");

    // A restart in the middle of a mail loses only what was fetched of it.
    connector.step().await.unwrap();
    assert!(connector.stored.is_empty());
    connector.restart();
    let items = connector.sync().await;
    assert_eq!(titles(&items), ["Files", "After it"]);
    let Message { content, attachments, .. } = &items[0].message;
    assert_eq!(content, "See these.");
    let listed: Vec<_> =
        attachments.iter().map(|file| (&*file.name, file.content.is_some())).collect();
    assert_eq!(listed, [("huge.zip", false), ("möwe.zip", true)]);
    assert!(BASE64_STANDARD.decode(attachments[1].content.as_ref().unwrap()).unwrap() == fitting);
    assert!(!relay.commands().iter().any(|command| command.contains("PEEK[2]")));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn a_test_of_the_settings_shows_the_newest_mails_without_fetching_them() {
    let relay = MailRelay::start().await;
    (1..=8).for_each(|number| relay.dovecot.receive(&number.to_string()));
    let mut connector = TestConnector::new("imap", settings(relay.port()));
    connector.cx.is_trial = true;
    assert_eq!(titles(&connector.sync().await), ["4", "5", "6", "7", "8"]);
    assert!(!relay.commands().iter().any(|command| command.contains("PEEK[]")));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn a_mail_nested_without_end_cannot_overflow_the_stack() {
    let mail =
        format!("Subject: Dolls\r\n{}.", "Content-Type: message/rfc822\r\n\r\n".repeat(30_000));
    assert_eq!(received(&[mail.as_bytes()]).await[0].title.as_deref(), Some("Dolls"));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Dovecot")]
async fn an_attached_text_file_keeps_its_bytes() {
    let mut mail = b"Content-Type: multipart/mixed; boundary=b\r\n\r\n".to_vec();
    for (encoding, body) in
        [("base64", &b"TfZ3ZQ=="[..]), ("quoted-printable", b"M=F6we"), ("8bit", b"M\xf6we")]
    {
        let head = "Content-Type: text/csv\r\nContent-Disposition: attachment; filename=a.csv";
        mail.extend(
            format!("--b\r\n{head}\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n").bytes(),
        );
        mail.extend([body, b"\r\n"].concat());
    }
    mail.extend(b"--b--\r\n");
    let files = received(&[&mail]).await.remove(0).attachments;
    let contents: Vec<_> = files.iter().map(|file| file.content.as_deref()).collect();
    assert_eq!(contents, [Some("TfZ3ZQ=="); 3]);
}
