//! Memory and disk with 100 mails that each have an attachment of 3 MiB.

use std::process::Stdio;

use perch_engine::api::PreviewRuleBriefly;
use perch_standins::Dovecot;
use perch_tests::{Home, usage};
use serde_json::json;
use tokio::io::AsyncReadExt;

use crate::{Report, Target};

const MAILS: usize = 100;
const ATTACHMENT_BYTES: usize = 3 << 20;
const MEMORY: Target = Target::AtMost(200.0);

pub async fn run(report: &mut Report) {
    let dovecot = Dovecot::start().await;
    let home = home_with_mails(&dovecot).await;
    let mut add = |case: &str, mebibytes: f64, target: Target| {
        report.add(&format!("100 mails of 3 MiB: {case}"), mebibytes, "MiB", target);
    };
    add("database", database_size(&home), Target::AtMost(320.0));
    add("peak of `messages --json`", peak(&home, "messages").await, MEMORY);
    add("peak of `events --json`", peak(&home, "events").await, MEMORY);

    let serve = home.serve().await;
    let preview = PreviewRuleBriefly::default();
    assert_eq!(home.call(preview).await.expect("a preview").matched as usize, MAILS);
    let serve_peak = || usage::resident(serve.id(), "VmHWM");
    add("peak of `serve` after a rule's preview", serve_peak(), MEMORY);
    add("peak of `messages --json` through `serve`", peak(&home, "messages").await, MEMORY);
    add("peak of `serve` after that", serve_peak(), MEMORY);

    home.run(&["remove", "post"]).await.ok();
    add("database after their removal", database_size(&home), Target::AtMost(5.0));
}

/// With the connector `post`, which has had its first sync.
pub async fn home_following(dovecot: &Dovecot) -> Home {
    let mut home = Home::default();
    home.set_variable("MAIL_PASSWORD", Dovecot::PASSWORD);
    let settings = json!({"host": format!("localhost:{}", dovecot.port()), "security": "none",
        "user": Dovecot::USER, "timeout": 600});
    let settings = perch_tests::pairs(&settings);
    let mut add = vec!["add", "imap", "post", "--secret-env", "password=MAIL_PASSWORD"];
    add.extend(settings.iter().map(String::as_str));
    home.run(&add).await.ok();
    home.run(&["sync"]).await.ok();
    home
}

async fn home_with_mails(dovecot: &Dovecot) -> Home {
    let home = home_following(dovecot).await;
    let head = "Content-Type: video/mp4; name=a.mp4\r\nContent-Transfer-Encoding: base64";
    // Each line holds 57 bytes.
    let body = format!("{}\r\n", "QUJD".repeat(19)).repeat(ATTACHMENT_BYTES.div_ceil(57));
    for number in 0..MAILS {
        let mail = format!("Subject: Film {number}\r\n{head}\r\n\r\n{body}");
        dovecot.deliver("INBOX", mail, chrono::Utc::now());
    }
    home.run(&["sync"]).await.ok();
    home
}

fn database_size(home: &Home) -> f64 {
    let size = |name| home.path().join(name).metadata().expect("a database").len();
    (size("perch.db") + size("search.db")) as f64 / 1_048_576.0
}

/// The peak memory of a command that prints every attachment.
async fn peak(home: &Home, listing: &str) -> f64 {
    let mut command = home.command("perchctl");
    command.args([listing, "--json"]).stdout(Stdio::piped());
    let mut child = command.spawn().expect("perchctl starts");
    let pid = child.id().expect("a running process");
    let mut output = child.stdout.take().expect("a pipe");
    let mut buffer = vec![0; 1 << 20];
    let mut printed = 0;
    let mut peak = 0.0;
    while let read @ 1.. = output.read(&mut buffer).await.expect("its output") {
        printed += read;
        peak = usage::resident(pid, "VmHWM").max(peak);
    }
    assert!(child.wait().await.expect("perchctl ends").success());
    assert!(printed > MAILS * ATTACHMENT_BYTES * 4 / 3, "only {printed} bytes were printed");
    peak
}
