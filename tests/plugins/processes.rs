//! No process of a plugin outlives its stop, or Perch.

use std::time::{Duration, Instant};

use perch_tests::{Background, Home, eventually};
use serde_json::json;

use crate::kit::*;

/// A plugin with a child and a grandchild, none of which ends when asked or when its input closes.
async fn stubborn() -> (Home, Background, Vec<String>) {
    let code = r#"import { spawn } from 'node:child_process';
        process.on('SIGTERM', () => {});
        serve({ tools: { exit: () => process.exit(1) }, async loop() {
          const script = 'trap "" TERM HUP; sleep 600 & echo $$ $!; wait';
          const child = spawn('sh', ['-c', script], { stdio: ['ignore', 'pipe', 'inherit'] });
          child.stdout.on('data', (ids) => status('connected', `${process.pid} ${ids}`));
          await forever();
        } })"#;
    let (home, serve) = Probe::foreign(code).served().await;
    let status = home.reaches("one", "connected").await;
    let ids: Vec<_> = status["message"].as_str().unwrap().split(' ').map(String::from).collect();
    assert!(ids.len() == 3 && ids.iter().all(|id| is_alive(id)), "{ids:?}");
    (home, serve, ids)
}

/// A zombie has ended, whether or not anyone has collected it.
fn is_alive(id: &str) -> bool {
    let listed = std::process::Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap();
    listed.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

async fn all_end(ids: &[String], since: Instant) {
    eventually("their end", async || (!ids.iter().any(|id| is_alive(id))).then_some(())).await;
    assert!(since.elapsed() < Duration::from_secs(3), "{:?}", since.elapsed());
}

#[tokio::test]
async fn a_stop_ends_the_whole_family_within_three_seconds() {
    let (home, _serve, ids) = stubborn().await;
    let began = Instant::now();
    home.run(&["pause", "one"]).await.ok();
    all_end(&ids, began).await;
}

#[tokio::test]
async fn quitting_perch_ends_the_whole_family() {
    let (_home, mut serve, ids) = stubborn().await;
    let began = Instant::now();
    assert!(serve.quit().await.success());
    all_end(&ids, began).await;
}

#[tokio::test]
async fn killing_perch_ends_the_whole_family() {
    let (_home, mut serve, ids) = stubborn().await;
    serve.kill().await;
    all_end(&ids, Instant::now()).await;
}

#[tokio::test]
async fn a_plugin_that_exits_takes_its_children_along() {
    let (home, _serve, ids) = stubborn().await;
    assert_has(&tool(&home, "exit", json!({})).await.failed(1), "The plugin ended");
    all_end(&ids, Instant::now()).await;
}

#[tokio::test]
async fn the_sdk_s_sleep_ends_on_stop_and_lets_the_plugin_tidy_up() {
    let definition = "{
        async loop(ctx) {
          await ctx.updateStatus({ state: 'connected' });
          await ctx.sleep(1e12).catch((error) => console.log(`Woken by ${error.name}`));
        },
        onDeactivate: (ctx) => ctx.emitMessage({ source: 's', channel: 'c', content: 'Tidied' }),
    }";
    let (home, serve) = Probe::on_sdk(definition).served().await;
    home.reaches("one", "connected").await;
    home.run(&["pause", "one"]).await.ok();
    serve.printed("one: Woken by AbortError").await;
    assert_eq!(home.titles().await, ["Tidied"]);
}
