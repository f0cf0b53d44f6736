//! The real `perchctl`, against stand-in services.
//!
//! Those that need Dovecot, or the throw-away keyring of `scripts/desktop`, run only on Linux.

#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod budgets;
mod caldav;
mod calendar;
mod commands;
mod discovery;
#[cfg(target_os = "linux")]
mod disk;
mod feeds;
mod first_download;
mod github;
mod gitlab;
mod glance;
mod groups;
mod handover;
mod kills;
mod limits;
mod mail;
mod manual;
#[cfg(target_os = "linux")]
mod migration;
mod moving;
mod read_marks;
mod rules;
mod secrets;
#[cfg(target_os = "linux")]
mod sign_in;
#[cfg(unix)]
mod watch_command;
mod watch_kills;
mod watches;
mod work_network;

use perch_standins::FeedSite;
use perch_tests::Home;
use serde_json::json;

/// A folder with the connector `news`, past its first sync of one old entry.
async fn news() -> (Home, FeedSite) {
    let mut home = Home::default();
    let site = FeedSite::start().await;
    site.publish("Old");
    home.add("feed", "news", json!({"url": site.feed_url()}), None).await;
    home.run(&["sync"]).await.ok();
    (home, site)
}

fn keys(value: &serde_json::Value) -> Vec<&str> {
    value.as_object().unwrap().keys().map(String::as_str).collect()
}
