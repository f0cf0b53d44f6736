//! The `perchctl` commands in the manual work as they are written. None that is run makes a request.

use std::fs;
use std::path::{Path, PathBuf};

use perch_tests::{Home, program};
use tokio::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const OPML: &str =
    r#"<opml><body><outline text="News" xmlUrl="https://news.test/feed"/></body></opml>"#;
/// These would contact the example's service, or wait for a person. Other tests run them.
const NOT_RUN: [&str; 7] =
    ["sync", "sign-in", "watch https", "watch --file", "plugin dev", "plugin install", "add hello"];

fn pages(folder: &str) -> impl Iterator<Item = PathBuf> {
    let files =
        fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md"))
}

/// The commands of each shell block.
fn blocks(page: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(page).unwrap().replace("\\\n", "");
    let is_run = |line: &&str| {
        let command = line.strip_prefix("perchctl ");
        command.is_some_and(|command| !NOT_RUN.iter().any(|start| command.starts_with(start)))
    };
    let commands = |block: &str| {
        let lines = block.lines().take_while(|line| *line != "```");
        lines.filter(is_run).map(str::to_owned).collect()
    };
    text.split("```sh\n").skip(1).map(commands).collect()
}

async fn run(page: &Path, commands: &[String]) {
    let home = Home::on_desktop();
    home.file("subscriptions.opml", OPML);
    home.file("Makefile", "release:\n");
    let typed = PathBuf::from(home.file("typed", "https://news.test/a-secret"));
    for command in commands {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("perchctl() {{ \"$0\" \"$@\"; }}; {command}"));
        shell
            .arg(program("perchctl"))
            .env("PERCH_HOME", home.path())
            .env("GITHUB_TOKEN", "a-token");
        shell.current_dir(typed.parent().unwrap()).stdin(fs::File::open(&typed).unwrap());
        let ended = shell.output().await.unwrap();
        let error = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.success(), "{}: {command}: {error}", page.display());
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn each_tasks_commands_succeed() {
    for page in pages("docs/tasks") {
        let commands = blocks(&page).concat();
        assert!(!commands.is_empty(), "{}", page.display());
        run(&page, &commands).await;
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn the_commands_in_the_readme_and_the_reference_succeed() {
    let mut count = 0;
    for page in pages("").chain(pages("docs")) {
        for commands in blocks(&page) {
            run(&page, &commands).await;
            count += commands.len();
        }
    }
    assert!(count > 20, "only {count} commands were found");
}
