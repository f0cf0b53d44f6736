//! Groups: from an import, in the sidebar, and in changes to many connectors at once.

use perch_engine::api::GetOverview;
use perch_standins::{Fault, FeedSite};
use serde_json::{Value, json};

use crate::harness::{App, Desktop, Window};

const TREE: &str = "[...document.querySelectorAll('[role=treeitem]')].filter((row) => row.checkVisibility())
    .map((row) => ' '.repeat(row.ariaLevel - 1) + row.textContent.replace(/(\\d+) unread/, ' ($1)'))";

fn outline(site: &FeedSite, name: &str) -> String {
    format!(r#"<outline text="{name}" xmlUrl="{}?{name}"/>"#, site.feed_url())
}

/// `Home` with `birds`, `Work` with `memos` and `CI/CD` with `builds`, and `loose` in no group.
pub fn nested_opml(site: &FeedSite) -> String {
    let [birds, memos, builds, loose] =
        ["birds", "memos", "builds", "loose"].map(|name| outline(site, name));
    format!(
        r#"<opml><body><outline text="Home">{birds}</outline>
        <outline text="Work">{memos}<outline text="CI/CD">{builds}</outline></outline>{loose}</body></opml>"#
    )
}

async fn import(desktop: &Desktop, window: &Window, file: &str, text: &str) {
    desktop.put_in_downloads(file, text);
    window.visit("/settings/import", "Bring your feeds").await;
    window.click("Choose a file…").await;
    desktop.focuses("Import").await;
    desktop.choose_only_file().await;
}

/// This key of each connector, in the order of their names.
async fn each(app: &App<'_>, key: &str) -> Value {
    let all = app.run(&["status", "--json"]).await.json();
    all.as_array().unwrap().iter().map(|one| one[key].clone()).collect()
}

async fn paused(app: &App<'_>) -> Vec<bool> {
    app.call(GetOverview {}).await.unwrap().connectors.iter().map(|one| one.paused).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn nested_folders_become_a_tree_that_counts_and_remembers_what_is_folded() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.shows("Welcome to Perch").await;
    import(&desktop, &window, "feeds.opml", &nested_opml(&site)).await;
    window.shows("Added 4, skipped 0.").await;
    app.run(&["sync"]).await.ok();
    site.publish("A kestrel hovers");
    app.run(&["sync"]).await.ok();
    window.has(TREE, ["Home (1)", "Work (2)", "loose (1)"]).await;

    window.click_source("Work").await;
    window.lists(&["A kestrel hovers"; 2]).await;
    for key in ["Right", "Down", "Right", "Down", "Return"] {
        desktop.press(key).await;
    }
    window.has("location.hash", "#/inbox?connector=builds").await;
    window.click("Mark all read").await;
    let unfolded = ["Home (1)", "Work (1)", " CI/CD", "  builds", " memos (1)", "loose (1)"];
    window.has(TREE, unfolded).await;
    let clipped = "[...document.querySelectorAll('[role=treeitem] bdi')]
        .filter((name) => name.scrollWidth > name.clientWidth).length";
    window.has(clipped, 0).await;
    app.quit().await;

    let window = app.launch().await;
    window.has(TREE, unfolded).await;
    desktop.focuses("Inbox – Perch").await;
    desktop.resize_window(720, 480).await;
    window.click("Sources").await;
    window.has(TREE, unfolded).await;
    window.click_source("Home").await;
    window.has("location.hash", "#/inbox?group=Home").await;
    window.has("document.querySelector('.message-from .clip')?.innerText", "birds").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn many_connectors_are_moved_paused_muted_and_removed_and_each_step_is_undone() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    app.run(&["import", &app.file("feeds.opml", nested_opml(&site))]).await.ok();
    let groups = json!(["Home", r"Work/CI\/CD", null, "Work"]);
    assert_eq!(each(&app, "group").await, groups);
    let window = app.launch().await;
    window.click("Plugins").await;
    window.click("Select all in Work").await;
    window.click("Select loose").await;
    window.shows("3 selected").await;

    window.click("Move").await;
    window.click("New group…").await;
    window.fill("group", "Old/Jobs").await;
    desktop.press("Return").await;
    window.shows("Moved 3 connectors to Old/Jobs.").await;
    assert_eq!(each(&app, "group").await, json!(["Home", "Old/Jobs", "Old/Jobs", "Old/Jobs"]));
    window.click("Pause").await;
    window.shows("Paused 3 connectors.").await;
    assert_eq!(paused(&app).await, [false, true, true, true]);
    window.click("Notifications").await;
    window.click("Mute").await;
    window.shows("Muted 3 connectors.").await;
    assert_eq!(each(&app, "noise").await, json!(["notify", "mute", "mute", "mute"]));
    window.click("Remove").await;
    window.shows("Removed 3 connectors.").await;
    assert_eq!(each(&app, "name").await, json!(["birds"]));

    for step in ["Removed", "Muted", "Paused", "Moved"] {
        desktop.press("ctrl+z").await;
        window.shows(&format!("Undone: {step} 3 connectors")).await;
    }
    assert_eq!(each(&app, "group").await, groups);
    assert_eq!(paused(&app).await, [false; 4]);
    assert_eq!(each(&app, "noise").await, Value::from(["notify"; 4]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_connector_follows_its_group_until_it_has_settings_of_its_own() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    app.run(&["import", &app.file("feeds.opml", nested_opml(&site))]).await.ok();
    let window = app.launch().await;
    window.click("Plugins").await;
    window.click("Work").await;
    window.click("Count only").await;
    window.choose("Quiet times", "At these times").await;
    window.click("Fri").await;
    window.shows("all day on Fri, Sat, Sun.").await;
    window.choose("Classification", "Work").await;
    window.shows("Changed the classification of Work.").await;
    window.click("Rename…").await;
    window.fill("group", "Office").await;
    desktop.press("Return").await;
    desktop.focuses("Office – Plugins – Perch").await;

    window.click("builds").await;
    window.shows("Office › CI/CD").await;
    window.shows("Failures are still told. Set by Office.").await;
    window.shows("all day on Fri, Sat, Sun. Set by Office.").await;
    window.click("Mute").await;
    window.shows("They reach the inbox already read.").await;
    assert_eq!(each(&app, "noise").await, json!(["notify", "mute", "notify", "count"]));
    window.click("As the group").await;
    window.shows("Failures are still told. Set by Office.").await;
    window.click("Back to Group").await;
    desktop.focuses("Office – Plugins – Perch").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_thousand_feeds_in_fifty_groups_keep_their_scroll_and_search() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let broken = FeedSite::start().await;
    broken.fail(Fault::Status(404));
    let mut app = App::on(&desktop);
    let folder = |group: usize| {
        let feeds: String =
            (1..=20).map(|n| outline(&site, &format!("feed-{group:02}-{n:02}"))).collect();
        format!(r#"<outline text="Group {group:02}">{feeds}</outline>"#)
    };
    let folders: String = (1..=50).map(folder).collect();
    let opml = format!("<opml><body>{folders}{}</body></opml>", outline(&broken, "gazette"));
    app.run(&["import", &app.file("feeds.opml", opml)]).await.ok();
    app.run(&["sync"]).await;
    let window = app.launch().await;
    window.click("Plugins").await;
    let few_rows = "document.querySelectorAll('.connector, [role=treeitem]').length < 80";
    let names = "[...document.querySelectorAll('.connector strong')].map((one) => one.innerText)";
    let scrolled = "document.querySelector('.page-scroll').scrollTop";
    window.shows("feed-01-01").await;
    window.has(few_rows, true).await;
    desktop.picture("many-groups").await;

    window.fill("search", "failing").await;
    window.has(names, ["gazette"]).await;
    window.fill("search", broken.url().trim_start_matches("http://")).await;
    window.shows("1 connector\n").await;
    window.has(names, ["gazette"]).await;

    window.fill("search", "feed-2").await;
    window.shows("200 connectors").await;
    window.evaluate(&format!("{scrolled} = 5 * 21 * 54")).await;
    window.click("feed-25-05").await;
    window.click("Back to Plugins").await;
    window.holds("search", "feed-2").await;
    window.shows("feed-25-05").await;
    window.has(&format!("{scrolled} > 5000"), true).await;
    window.has(few_rows, true).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_list_of_what_is_left_to_do_stays_after_a_visit_to_a_connector() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    window.shows("Welcome to Perch").await;
    let forge = |name: &str| {
        let settings = json!({"base_url": format!("{}/{name}", site.url())});
        json!({"name": name, "plugin": "gitea", "settings": settings, "secrets": {"token": "keyring"}})
    };
    let file = json!({"perch": 1, "connectors": [forge("home"), forge("club"), forge("work")]});
    import(&desktop, &window, "perch.json", &file.to_string()).await;

    window.click("Open club").await;
    desktop.focuses("club – Plugins – Perch").await;
    window.click("Back to Import").await;

    window.shows("Added 3, skipped 0.").await;
    window.click("Open work").await;
    desktop.focuses("work – Plugins – Perch").await;
}
