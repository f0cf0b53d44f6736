//! `perchctl sync` beside Newsboat and sfeed, on the same feeds.

use std::time::Instant;

use perch_tests::{Home, Prose};
use tokio::process::Command;

use crate::nginx::Site;
use crate::report::median;
use crate::{Report, Target};

const FEEDS: usize = 1000;
const ROUNDS: usize = 3;

pub async fn run(report: &mut Report) {
    let site = Site::with_feeds(10 * FEEDS).await;
    let mut runs = [const { Vec::new() }; 3];
    // They take turns, because a shared machine's speed drifts from one minute to the next.
    for _ in 0..ROUNDS {
        runs[0].push(perch(&site, FEEDS).await);
        runs[1].push(newsboat(&site).await);
        runs[0].push(perch(&site, FEEDS).await);
        runs[2].push(sfeed(&site).await);
        runs[0].push(perch(&site, FEEDS).await);
    }
    let [ours, newsboat, sfeed] =
        runs.map(|runs| [0, 1].map(|which| median(runs.iter().map(|run| run[which]).collect())));
    let tenfold = perch(&site, 10 * FEEDS).await;

    for (which, (case, lead)) in
        [("first sync", 10.0), ("nothing changed", 70.0)].into_iter().enumerate()
    {
        for (name, times) in [("Newsboat", newsboat), ("sfeed", sfeed), ("Perch", ours)] {
            report.add(&format!("1,000 feeds, {case}: {name}"), times[which], "s", Target::None);
        }
        let faster = newsboat[which].min(sfeed[which]);
        for (peer, time) in [("Newsboat", newsboat[which]), ("the faster peer", faster)] {
            let measure = format!("1,000 feeds, {case}: lead over {peer}");
            report.add(&measure, time / ours[which], "×", Target::AtLeast(lead));
        }
        report.add(
            &format!("10,000 feeds against 1,000, {case}"),
            tenfold[which] / ours[which],
            "×",
            Target::AtMost(12.0),
        );
    }
}

/// Seconds for the first sync, and for one with nothing changed.
async fn perch(site: &Site, feeds: usize) -> [f64; 2] {
    let home = Home::default();
    site.subscribe(&home, feeds, 900).await;
    let sync = async || {
        let mut command = home.command("perchctl");
        command.arg("sync");
        timed(command).await
    };
    let first = sync().await;
    // A search would catch up with an index that is behind, and that takes a write.
    let stored = || home.path().join("search.db").metadata().map(|file| file.len()).ok();
    let before = stored();
    assert!(!home.run(&["messages", "--search", Prose::default().word(900)]).await.ok().is_empty());
    assert_eq!(stored(), before, "the sync left the index behind");
    let times = [first, median(vec![sync().await, sync().await, sync().await])];
    let last = format!("feed {}", feeds - 1);
    assert_eq!(home.lines(&["messages", "--connector", &last, "--json"]).await.len(), 20);
    times
}

async fn newsboat(site: &Site) -> [f64; 2] {
    let home = Home::default();
    let urls =
        home.file("urls", (0..FEEDS).map(|number| site.url(number) + "\n").collect::<String>());
    let reload = async || {
        let mut command = Command::new("newsboat");
        command.env("HOME", urls.trim_end_matches("urls")).env("no_proxy", "127.0.0.1");
        command.args(["-u", &urls, "-c", &format!("{urls}.db"), "-C", "/dev/null", "-x", "reload"]);
        timed(command).await
    };
    // It gets 304s only from its third run on.
    let first = reload().await;
    let _ = reload().await;
    [first, reload().await]
}

async fn sfeed(site: &Site) -> [f64; 2] {
    let home = Home::default();
    let feeds: String =
        (0..FEEDS).map(|number| format!("feed 'f{number}' '{}'\n", site.url(number))).collect();
    let config = home.file("sfeedrc", format!("feeds() {{\n{feeds}}}\n"));
    let update = async || {
        let mut command = Command::new("sfeed_update");
        command
            .env("HOME", config.trim_end_matches("sfeedrc"))
            .env("no_proxy", "127.0.0.1")
            .arg(&config);
        timed(command).await
    };
    [update().await, update().await]
}

async fn timed(mut command: Command) -> f64 {
    let began = Instant::now();
    let output = command.output().await.expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    began.elapsed().as_secs_f64()
}
