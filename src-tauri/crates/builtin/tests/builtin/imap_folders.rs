//! What is new in a folder, pushes, and read marks, against a real Dovecot.

use chrono::{TimeDelta, Utc};
use perch_connector::FailureKind;
use perch_standins::{Dovecot, MailRelay};

use crate::imap_mail::settings;
use crate::test_connector::{TestConnector, titles};

async fn following(relay: &MailRelay, folders: &str) -> TestConnector {
    let mut connector = TestConnector::new("imap", settings(relay.port()));
    connector.set("folders", folders);
    assert_eq!(connector.sync().await.len(), 0);
    connector
}

fn fill(dovecot: &Dovecot, folder: &str, count: usize, days_ago: i64) {
    let then = Utc::now() - TimeDelta::days(days_ago);
    for number in 0..count {
        let date = then.to_rfc2822();
        let mail =
            format!("Message-ID: <{days_ago}.{number}@x>\r\nDate: {date}\r\nSubject: Old\r\n\r\n.");
        dovecot.deliver(folder, mail, then);
    }
}

#[tokio::test]
async fn the_first_sync_fetches_only_the_days_asked_for_over_any_number_of_steps() {
    let dovecot = Dovecot::start().await;
    fill(&dovecot, "INBOX", 20, 30);
    fill(&dovecot, "INBOX", 320, 2);
    let mut connector = TestConnector::new("imap", settings(dovecot.port()));
    connector.cx.since -= TimeDelta::days(3);
    assert_eq!(connector.sync().await.len(), 320);
    assert_eq!(connector.sync().await.len(), 0);
}

#[tokio::test]
async fn renumbering_repeats_nothing_and_misses_nothing() {
    for old in [3, 340] {
        let relay = MailRelay::start().await;
        let dovecot = &relay.dovecot;
        fill(dovecot, "INBOX", old, 30);
        let mut connector = following(&relay, "INBOX").await;
        dovecot.receive("Before");
        dovecot.deliver("INBOX", "Subject: No id\r\n\r\n.", Utc::now());
        assert_eq!(connector.news().await, ["Before", "No id"]);
        let numbering = connector.cursor.clone().unwrap()["folders"]["INBOX"]["validity"].clone();

        // As after a move to another server, every mail also seems to have arrived just now.
        relay.hang_up();
        let files = dovecot.files("INBOX");
        files[..2].iter().for_each(|file| std::fs::remove_file(file).unwrap());
        for file in &files[2..] {
            std::fs::File::open(file).unwrap().set_modified(Utc::now().into()).unwrap();
        }
        dovecot.receive("During");
        dovecot.renumber("INBOX");
        assert_eq!(connector.news().await, ["During"], "{old}");
        assert_ne!(connector.cursor.clone().unwrap()["folders"]["INBOX"]["validity"], numbering);
        dovecot.receive("After");
        assert_eq!(connector.news().await, ["After"], "{old}");
    }
}

#[tokio::test]
async fn another_server_starts_without_its_old_mail() {
    let first = MailRelay::start().await;
    let second = Dovecot::start().await;
    let mut connector = following(&first, "INBOX").await;
    fill(&second, "INBOX", 3, 30);
    second.receive("New");
    second.renumber("INBOX");
    connector.set("port", second.port());
    assert_eq!(connector.news().await, ["New"]);
}

#[tokio::test]
async fn another_user_or_server_loses_no_mail_and_brings_no_old_one_even_with_the_same_validity() {
    for changed in ["user", "server"] {
        let relay = MailRelay::start().await;
        let mut connector = following(&relay, "INBOX").await;
        fill(&relay.dovecot, "INBOX", 3, 1000);
        relay.dovecot.receive("During the outage");
        // As if the cursor came from before a change of that setting.
        connector.cursor.as_mut().unwrap()[changed] = 1.into();
        assert_eq!(connector.news().await, ["During the outage"], "{changed}");
    }
}

#[tokio::test]
async fn folders_are_found_as_typed_and_a_mail_in_two_arrives_once() {
    let relay = MailRelay::start().await;
    let folders = ["INBOX", "Entw&APw-rfe", "Work.R&-D", "Work.Old clients", "&ZeVnLIqe-"];
    folders.iter().for_each(|folder| drop(relay.dovecot.folder(folder)));
    let mut connector =
        following(&relay, " Inbox , entwürfe, Work/R&D, \"old clients\", 日本語").await;
    let shared = relay.dovecot.compose("Shared");
    for folder in folders {
        relay.dovecot.deliver(folder, relay.dovecot.compose("Own"), Utc::now());
        relay.dovecot.deliver(folder, &shared, Utc::now());
    }
    let mut news = connector.news().await;
    news.sort();
    assert_eq!(news, ["Own", "Own", "Own", "Own", "Own", "Shared"]);
}

#[tokio::test]
async fn a_missing_folder_fails_with_the_choices_while_the_others_deliver() {
    let relay = MailRelay::start().await;
    fill(&relay.dovecot, "Lists", 2, 0);
    let mut connector = following(&relay, "INBOX").await;
    connector.set("folders", "INBOX,Lits");
    relay.dovecot.receive("Still");
    let failure = connector.fail().await;
    assert_eq!(failure.message, "There is no folder \"Lits\". Choose from: INBOX, Lists.");
    assert_eq!(
        (failure.field.as_deref(), titles(&connector.stored)),
        (Some("folders"), vec!["Still"])
    );

    connector.pass(TimeDelta::hours(1));
    connector.set("folders", "INBOX,Lists");
    assert_eq!(connector.news().await, ["Still"], "a folder that is added starts from then");
}

#[tokio::test]
async fn new_mail_in_any_of_the_first_folders_is_pushed() {
    let relay = MailRelay::start().await;
    relay.dovecot.folder("Lists");
    let mut connector = following(&relay, "INBOX,Lists").await;
    for folder in ["Lists", "INBOX"] {
        relay.dovecot.deliver(folder, relay.dovecot.compose(folder), Utc::now());
        connector.pushed().await;
        assert_eq!(connector.news().await, [folder]);
    }
    let logins = relay.commands().into_iter().filter(|command| command.starts_with("AUTH"));
    assert_eq!(logins.count(), 2, "the connections are kept");
}

#[tokio::test]
async fn a_connection_that_was_closed_or_died_unnoticed_is_replaced() {
    let relay = MailRelay::start().await;
    let mut connector = following(&relay, "INBOX").await;
    relay.hang_up();
    connector.pushed().await;
    assert_eq!(connector.sync().await.len(), 0);
    relay.go_dead();
    relay.dovecot.receive("While asleep");
    assert_eq!(connector.news().await, ["While asleep"]);
    relay.dovecot.receive("Awake");
    connector.pushed().await;
    assert_eq!(connector.news().await, ["Awake"]);
}

#[tokio::test]
async fn a_plain_server_with_one_connection_and_no_idle_is_polled() {
    let plain = "imap_capability = IMAP4rev1\nmail_max_userip_connections = 1";
    let relay = MailRelay::before(Dovecot::with(plain).await).await;
    relay.fail_only(MailRelay::saying("* CAPABILITY IMAP4rev1\r\nTAG OK\r\n"), |request| {
        request.method == "CAPABILITY"
    });
    relay.dovecot.folder("Lists");
    let mut connector = following(&relay, "INBOX,Lists").await;
    relay.dovecot.deliver("Lists", relay.dovecot.compose("Polled"), Utc::now());
    assert_eq!(connector.news().await, ["Polled"]);
    let commands = relay.commands();
    assert!(
        commands.contains(&"LOGIN {17}".into()) && !commands.contains(&"IDLE".into()),
        "{commands:?}"
    );
}

#[tokio::test]
async fn an_answer_that_leaves_a_mail_out_is_a_failure() {
    let relay = MailRelay::start().await;
    let mut connector = following(&relay, "INBOX").await;
    relay.dovecot.receive("Kept");
    let deep = format!("* 1 FETCH (BODYSTRUCTURE {}\r\nTAG OK\r\n", "(".repeat(100_000));
    for answer in [
        "TAG OK\r\n",
        "* 1 FETCH (UID what)\r\nTAG OK\r\n",
        "* 1 FETCH (BODY[] {999999999}\r\n",
        &deep,
    ] {
        relay
            .fail_only(MailRelay::saying(answer), |request| request.body.starts_with(b"UID FETCH"));
        assert_eq!(connector.fail().await.kind, FailureKind::Remote, "{answer}");
    }
    relay.heal();
    assert_eq!(connector.news().await, ["Kept"]);
}

#[tokio::test]
async fn no_flag_changes_until_read_marks_are_kept_in_step() {
    let relay = MailRelay::start().await;
    let mut connector = following(&relay, "INBOX").await;
    let dovecot = &relay.dovecot;
    dovecot.receive("Untouched");
    assert!(!connector.sync().await[0].mirrored && connector.mirror().is_none());
    assert!(dovecot.files("INBOX")[0].parent().unwrap().ends_with("new"), "not even \\Recent");

    connector.set("sync_read", "yes");
    ["Here", "There", "Unread", "Deleted", "Already"]
        .into_iter()
        .for_each(|one| dovecot.receive(one));
    dovecot.mark_seen("INBOX", 5);
    let mut items = connector.sync().await;
    assert!(items.pop().unwrap().backlog);
    let sources: Vec<_> =
        items.into_iter().filter(|item| item.mirrored).map(|item| item.message.source).collect();
    let mirror = connector.mirror().unwrap();
    assert_eq!(mirror.read_there(&connector.cx, &sources).await.unwrap().len(), 0);

    mirror.mark_read(&connector.cx, &sources[0]).await.unwrap();
    assert_eq!(dovecot.flags("INBOX"), ["", "S", "", "", "", "S"]);
    dovecot.mark_seen("INBOX", 2);
    std::fs::remove_file(&dovecot.files("INBOX")[4]).unwrap();
    let read = mirror.read_there(&connector.cx, &sources).await.unwrap();
    assert_eq!(
        sources.iter().map(|one| read.contains(one)).collect::<Vec<_>>(),
        [true, true, false, true]
    );
}

#[tokio::test]
async fn a_long_folder_is_listed_a_stretch_at_a_time() {
    const MAILS: usize = 600;
    let relay = MailRelay::start().await;
    let mut connector = following(&relay, "INBOX").await;
    fill(&relay.dovecot, "INBOX", MAILS, 0);
    assert_eq!(connector.sync().await.len(), MAILS);
    let listed = |command: &String| {
        let (first, last) = command.strip_prefix("UID SEARCH UID ")?.split_once(':')?;
        Some(last.parse().unwrap_or(MAILS) + 1 - first.parse::<usize>().unwrap())
    };
    let listed: usize = relay.commands().iter().filter_map(listed).sum();
    assert!(listed <= 4 * MAILS, "{listed}");
}

#[tokio::test]
async fn mail_beyond_a_long_gap_in_the_numbering_is_found() {
    let relay = MailRelay::start().await;
    let dovecot = &relay.dovecot;
    let mut connector = following(&relay, "INBOX").await;
    fill(dovecot, "INBOX", 250, 0);
    // Another client looks, so that the server numbers them.
    TestConnector::synced("imap", settings(relay.port())).await;
    dovecot.files("INBOX").iter().for_each(|file| std::fs::remove_file(file).unwrap());
    dovecot.receive("After the gap");
    assert_eq!(connector.news().await, ["After the gap"]);
}

#[tokio::test]
async fn a_folders_only_mail_that_cannot_be_fetched_stops_no_other_folder() {
    let relay = MailRelay::start().await;
    relay.dovecot.receive("First");
    let mut connector = TestConnector::synced("imap", settings(relay.port())).await;
    fill(&relay.dovecot, "Lists", 1, 0);
    connector.set("folders", "INBOX,Lists");
    relay.fail_only(MailRelay::saying("TAG OK\r\n"), |request| {
        request.body.starts_with(b"UID FETCH 1 ")
    });
    relay.dovecot.receive("Second");
    connector.fail().await;
    assert!(titles(&connector.stored).contains(&"Second"));
}

#[tokio::test]
async fn a_refusal_whose_words_touch_its_code_is_quoted() {
    let relay = MailRelay::start().await;
    let mut connector = following(&relay, "INBOX").await;
    let refusal = MailRelay::saying("TAG NO [ALERT]请稍后再试\r\n");
    relay.fail_only(refusal, |request| request.body.starts_with(b"EXAMINE"));
    connector.restart();
    assert!(format!("{:?}", connector.fail().await).contains("请稍后再试"));
}
