//! `perchctl watch -- COMMAND`.

use perch_tests::{Home, eventually};
use serde_json::json;

#[tokio::test]
async fn its_input_output_and_exit_status_pass_through() {
    let home = Home::default();
    let serve = home.serve().await;
    let ran = home
        .run_with_input(&["watch", "--", "sh", "-c", "cat; echo oops >&2; exit 7"], "hello")
        .await;
    assert_eq!((ran.code, &*ran.out, &*ran.err), (7, "hello", "oops\n"));
    serve.printed("Notification: sh … failed: The command exited with status 7.").await;
    let watches = home.run(&["watches", "--json"]).await.json();
    assert_eq!(
        (&watches[0]["status"], &watches[0]["results"][0]["data"]),
        (&json!("failed"), &json!({"exitCode": 7}))
    );
}

#[tokio::test]
async fn with_no_engine_its_end_is_told_when_one_starts() {
    let home = Home::default();
    home.run(&["watch", "--", "true", "now", "--token", "argument0secret"]).await.ok();
    home.serve().await.printed("Notification: true now … completed").await;
    assert!(!home.holds("argument0secret"));
}

#[tokio::test]
async fn a_command_that_does_not_exist_fails_as_in_a_shell() {
    let error = Home::default().run(&["watch", "--", "no-such-program"]).await.failed(127);
    assert!(error.contains("no-such-program could not be run"));
}

#[tokio::test]
async fn a_signal_is_passed_on_and_a_kill_is_noticed() {
    let home = Home::default();
    let start = || home.spawn(&["watch", "--", "sh", "-c", "echo begun; exec sleep 20"]);
    let mut watch = start();
    watch.printed("begun").await;
    assert_eq!(watch.quit().await.code(), Some(143));

    let mut watch = start();
    watch.printed("begun").await;
    watch.kill().await;
    let _serve = home.serve().await;
    let error = async || {
        home.run(&["watches", "--json"]).await.json()[0]["results"][0]["error"]
            .as_str()
            .map(str::to_owned)
    };
    assert!(eventually("its end", error).await.contains("not known"));
}
