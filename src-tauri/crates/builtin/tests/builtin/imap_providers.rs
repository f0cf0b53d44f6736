//! The habits of mail providers, played by a relay in front of a real Dovecot.

use perch_connector::FailureKind;
use perch_standins::{Fault, MailRelay, Request};

use crate::imap_mail::settings;
use crate::test_connector::{TestConnector, titles};

async fn following() -> (MailRelay, TestConnector) {
    let relay = MailRelay::start().await;
    let connector = TestConnector::synced("imap", settings(relay.port())).await;
    (relay, connector)
}

/// A mailbox whose second of three new mails meets `fault` in each fetch of `items`.
async fn with_a_bad_mail(items: &'static str, fault: Fault) -> (MailRelay, TestConnector) {
    let (relay, connector) = following().await;
    ["Before", "Bad", "After"].into_iter().for_each(|subject| relay.dovecot.receive(subject));
    relay.on_request(move |request| {
        let command = String::from_utf8_lossy(&request.body);
        let uids = command.strip_prefix("UID FETCH ")?.split(' ').next()?;
        (command.contains(items) && uids.split(',').any(|uid| uid == "2")).then(|| fault.clone())
    });
    (relay, connector)
}

#[tokio::test]
async fn a_mail_that_cannot_be_fetched_holds_up_no_other_and_gets_a_placeholder() {
    const NAMELESS: &str = "A mail that the server will not give out";
    let say = MailRelay::saying;
    for (items, fault, title) in [
        ("", say("TAG NO Some messages could not be FETCHed (Failure)\r\n"), NAMELESS),
        ("", say("TAG OK Success\r\n"), NAMELESS),
        ("", say("* 2 FETCH (UID 2 BODY[] )\r\nTAG OK\r\n"), NAMELESS),
        ("", say("* 2 FETCH (UID 2 RFC822.SIZE 90 BODY[] NIL)\r\nTAG OK\r\n"), NAMELESS),
        ("", say("* BYE Internal error\r\n"), NAMELESS),
        ("PEEK[]", say("TAG NO [UNAVAILABLE] UID FETCH Server error\r\n"), "Bad"),
        ("PEEK[]", say("TAG NO The item is corrupt.\r\n"), "Bad"),
        ("PEEK[]", say("* 2 FETCH (UID 2 BODY[]<0> \"\")\r\nTAG OK\r\n"), "Bad"),
        ("PEEK[]", Fault::Truncated, "Bad"),
    ] {
        let (relay, mut connector) = with_a_bad_mail(items, fault.clone()).await;
        assert_eq!(connector.news().await, ["Before", "After"], "{fault:?}");
        connector.restart();
        relay.dovecot.receive("Later");
        assert_eq!(connector.news().await, ["Later"]);
        let placeholder = connector.sync().await;
        assert_eq!(titles(&placeholder), [title]);
        assert!(placeholder[0].message.content.contains("Open it in your mail program"));
        assert_eq!(connector.sync().await.len(), 0);
    }
}

#[tokio::test]
async fn a_mail_that_fails_for_a_while_arrives_whole() {
    for items in ["", "PEEK[]"] {
        let (relay, mut connector) = with_a_bad_mail(items, Fault::Status(500)).await;
        assert_eq!(connector.news().await, ["Before", "After"]);
        relay.on_request(|_| None);
        let items = connector.sync().await;
        assert_eq!(titles(&items), ["Bad"]);
        assert!(!items[0].message.content.contains("mail program"));
    }
}

#[tokio::test]
async fn a_server_that_gives_out_no_mail_fails_and_makes_no_placeholder() {
    let (relay, mut connector) = following().await;
    ["One", "Two"].into_iter().for_each(|subject| relay.dovecot.receive(subject));
    relay.fail_only(Fault::Status(500), |request| {
        String::from_utf8_lossy(&request.body).contains("PEEK[]")
    });
    for _ in 0..5 {
        assert_eq!(connector.fail().await.kind, FailureKind::Remote);
    }
    relay.heal();
    assert_eq!(connector.news().await, ["One", "Two"]);
}

#[tokio::test]
async fn odd_keywords_and_a_malformed_structure_cost_no_mail() {
    let (relay, mut connector) = following().await;
    relay.dovecot.receive("Large");
    relay.on_request(|request| {
        let command = String::from_utf8_lossy(&request.body);
        let header = "Message-ID: <1@x>\r\nDate: 5 Mar 2024 10:00 GMT\r\n\r\n";
        let values = match () {
            () if command.contains("HEADER.FIELDS") => format!(
                "FLAGS ([todo) RFC822.SIZE 9000000 BODY[HEADER.FIELDS (DATE)] {{{}}}\r\n{header}",
                header.len()
            ),
            () if command.contains("BODYSTRUCTURE") => "BODYSTRUCTURE (NIL NIL NIL)".into(),
            () => return None,
        };
        Some(MailRelay::saying(&format!("* 1 FETCH (UID 1 {values})\r\nTAG OK\r\n")))
    });
    assert_eq!(connector.news().await, ["Large"]);
}

#[tokio::test]
async fn a_server_that_wants_an_id_before_it_opens_a_folder_gets_one() {
    let relay = MailRelay::start().await;
    let mut has_id = false;
    relay.on_request(move |request| {
        has_id = request.method == "ID" || has_id && request.method != "AUTHENTICATE";
        let refusal = MailRelay::saying("TAG NO EXAMINE Unsafe Login.\r\n");
        (request.method == "EXAMINE" && !has_id).then_some(refusal)
    });
    let mut connector = TestConnector::synced("imap", settings(relay.port())).await;
    relay.dovecot.receive("Hello");
    assert_eq!(connector.news().await, ["Hello"]);
}

fn logins(relay: &MailRelay) -> usize {
    relay.requests().iter().filter(|request| request.method == "LOGIN").count()
}

#[tokio::test]
async fn a_server_that_offers_plain_and_refuses_it_gets_one_login() {
    for answer in ["TAG NO Login fail.\r\n", "TAG BAD Command!\r\n"] {
        let relay = MailRelay::start().await;
        relay.fail_only(MailRelay::saying(answer), |request| request.method == "AUTHENTICATE");
        TestConnector::synced("imap", settings(relay.port())).await;
        assert_eq!(logins(&relay), 1);
    }
}

#[tokio::test]
async fn a_password_that_is_plainly_wrong_is_sent_once() {
    let relay = MailRelay::start().await;
    let mut connector = TestConnector::new("imap", settings(relay.port()));
    connector.set("password", "wrong");
    assert_eq!((connector.fail().await.kind, logins(&relay)), (FailureKind::Auth, 0));
}

#[tokio::test]
async fn a_server_that_speaks_only_the_second_revision_is_read() {
    let (relay, mut connector) = following().await;
    ["One", "Two", "Three"].into_iter().for_each(|subject| relay.dovecot.receive(subject));
    relay.on_request(|request| {
        Some(MailRelay::saying(match &*request.body {
            b"CAPABILITY" => "* CAPABILITY IMAP4rev2 AUTH=PLAIN\r\nTAG OK\r\n",
            search if search.starts_with(b"UID SEARCH") => {
                "* ESEARCH (TAG \"TAG\") UID COUNT 3 ALL 2:1,3\r\nTAG OK\r\n"
            }
            _ => return None,
        }))
    });
    connector.restart();
    assert_eq!(connector.news().await, ["One", "Two", "Three"]);
    assert_eq!(relay.commands().last().unwrap(), "IDLE");
}

#[tokio::test]
async fn exchanges_refusal_of_a_password_says_to_sign_in() {
    for answer in
        ["TAG NO Basic authentication is disabled.\r\n", "TAG NO AUTHENTICATE failed.\r\n"]
    {
        let relay = MailRelay::start().await;
        let is_login =
            |request: &Request| request.method == "LOGIN" || request.body.starts_with(b"AHJvYmlu");
        relay.fail_only(MailRelay::saying(answer), is_login);
        let failure = TestConnector::new("imap", settings(relay.port())).fail().await;
        assert_eq!(failure.kind, FailureKind::Auth);
        let message = failure.message;
        assert!(message.contains("sign in") && !message.contains("app password"), "{message}");
    }
}

#[tokio::test]
async fn a_login_that_exchange_takes_back_is_passing_on_an_account_that_has_worked() {
    let (relay, mut connector) = following().await;
    let answer = MailRelay::saying("TAG BAD User is authenticated but not connected.\r\n");
    relay.fail_only(answer, |request| ["LIST", "EXAMINE"].contains(&&*request.method));
    for _ in 0..2 {
        assert_eq!(connector.fail().await.kind, FailureKind::Remote);
        connector.restart();
    }
}
