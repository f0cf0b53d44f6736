//! The real `perch` on a real Linux desktop. Each test gets its own from `scripts/desktop`.
//!
//! Build the window and the programs first: `npm run build` in `ui`, then `cargo build --workspace`.

#![cfg(target_os = "linux")]

mod accessibility;
mod certificates;
mod editing;
mod failure;
mod forge;
mod forms;
mod groups;
mod harness;
mod inbox;
mod incident;
mod keyboard;
mod late_parts;
mod links;
mod many;
mod mapping;
mod noise;
mod obstacles;
mod other_desktops;
mod outside_text;
mod place;
mod plugins;
mod preferences;
mod reading;
mod reminders;
mod rules;
mod session;
mod settings;
mod sources;
mod startup;
mod today;
mod tour;
mod triage;
mod undo;
mod watches;
mod window_process;

use harness::App;
use perch_standins::FeedSite;

/// A feed with one old entry, added as the connector `news` and synced once.
async fn follow_news(app: &App<'_>) -> FeedSite {
    let site = FeedSite::start().await;
    site.publish("An old story");
    app.run(&["add", "feed", "news", &format!("url={}", site.feed_url())]).await.ok();
    assert!(app.sync("news").await);
    site
}
