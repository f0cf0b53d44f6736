//! A disk that refuses writes, and `perchctl doctor`.

use perch_tests::{Background, Home, program};
use tokio::process::Command;

use crate::news;

/// The kernel refuses this process every write beyond that many bytes of a file.
async fn limit_files(serve: &Background, bytes: &str) {
    let limit = ["--pid".to_owned(), serve.id().to_string(), format!("--fsize={bytes}:")];
    assert!(Command::new("prlimit").args(limit).status().await.unwrap().success());
}

#[tokio::test]
async fn a_full_disk_gives_one_alert_moves_no_cursor_and_heals() {
    let (home, site) = news().await;
    let mut command = Command::new("sh");
    command
        .args(["-c", "trap '' XFSZ; exec \"$0\" serve"])
        .arg(program("perchctl"))
        .env("PERCH_HOME", home.path());
    let serve = Background::spawn(command);
    serve.printed("Perch is serving").await;
    home.run(&["sync"]).await.ok();

    // Enough for the log, and less than the database has written.
    limit_files(&serve, "8000").await;
    site.publish("While full");
    for _ in 0..4 {
        assert!(home.run(&["sync"]).await.failed(1).contains("Perch cannot save"));
    }
    assert_eq!(
        (home.status("news").await["state"].as_str(), home.titles().await.len()),
        (Some("error"), 1)
    );
    assert!(home.run(&["doctor"]).await.out.contains("✕ Database"));

    limit_files(&serve, "unlimited").await;
    home.run(&["sync"]).await.ok();
    serve.printed("Notification: While full").await;
    assert_eq!(home.titles().await, ["Old", "While full"]);
    assert_eq!(serve.output().matches("Notification: ").count(), 2, "{}", serve.output());
    assert!(serve.output().contains("Notification: Perch Cannot Save"));
}

#[tokio::test]
async fn a_data_folder_that_cannot_be_made_is_named() {
    let home = Home::default().with_folder("file/data");
    home.file("file", "");
    assert!(home.run(&["status"]).await.failed(1).contains("file/data cannot be used"));
}

#[tokio::test]
async fn the_doctor_names_each_missing_part_with_its_cure() {
    let bare = Home::default().run(&["doctor"]).await;
    let well = Home::on_desktop().run(&["doctor"]).await;
    for part in ["Keyring", "D-Bus", "Notifications", "Tray"] {
        assert!(
            bare.out.contains(&format!("✕ {part}: "))
                && well.out.contains(&format!("✓ {part}: ok")),
            "{bare:?} {well:?}"
        );
    }
    assert!(
        bare.code == 1 && bare.out.contains("✓ Database: ok") && bare.out.contains(" Network: ")
    );
}

/// A limit on the size of files stops the recovery at each page that it writes in turn. The kernel
/// then kills the process, or with its signal ignored, refuses the write as a full disk does.
#[tokio::test]
async fn a_recovery_that_is_stopped_at_any_write_is_finished_by_the_next_start() {
    let (original, _site) = news().await;
    let backup = std::fs::read(original.path().join("settings-backup.json")).unwrap();
    for trap in ["", "trap '' XFSZ;"] {
        for limit in (0..).step_by(8192) {
            let home = Home::default();
            std::fs::create_dir_all(home.path()).unwrap();
            std::fs::write(home.path().join("settings-backup.json"), &backup).unwrap();
            std::fs::write(home.path().join("perch.db"), "damaged".repeat(1000)).unwrap();
            let script = format!("{trap} exec prlimit --core=0 --fsize={limit} \"$0\" status");
            let mut limited = Command::new("sh");
            limited.args(["-c", &script]).arg(program("perchctl")).env("PERCH_HOME", home.path());
            let first = limited.output().await.unwrap();

            let status = home.run(&["status", "--json"]).await;
            assert!(status.ok().contains(r#""news""#), "lost at {limit} {trap}");
            let names =
                std::fs::read_dir(home.path()).unwrap().map(|entry| entry.unwrap().file_name());
            let aside = names.filter(|name| name.to_string_lossy().starts_with("damaged-"));
            assert_ne!(aside.count(), 0, "at {limit} {trap}");
            if first.status.success() {
                assert!(limit > 40_000, "the limit stopped nothing");
                break;
            }
        }
    }
}
