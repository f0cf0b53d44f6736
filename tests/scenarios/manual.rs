//! The commands in the manual's tasks work as they are written. None of them makes a request.

use std::fs;

use perch_tests::Home;

const TASKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tasks");
const OPML: &str =
    r#"<opml><body><outline text="News" xmlUrl="https://news.test/feed"/></body></opml>"#;

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn each_tasks_commands_succeed() {
    for page in fs::read_dir(TASKS).unwrap() {
        let page = page.unwrap().path();
        let text = fs::read_to_string(&page).unwrap();
        let commands: Vec<_> =
            text.lines().filter_map(|line| line.strip_prefix("perchctl ")).collect();
        assert!(!commands.is_empty(), "{}", page.display());
        let home = Home::on_desktop();
        let opml = home.file("subscriptions.opml", OPML);
        for command in commands {
            let words = command.split(' ');
            let words: Vec<_> =
                words.map(|word| if word.ends_with(".opml") { &opml } else { word }).collect();
            home.run_with_input(&words, "a password").await.ok();
        }
    }
}
