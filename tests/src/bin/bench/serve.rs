//! `perchctl serve` with 1,000 connectors: at rest, and over a long run.

use std::ops::Range;
use std::time::Duration;

use perch_tests::{Home, usage};
use tokio::time::sleep;

use crate::nginx::Site;
use crate::report::median;
use crate::{Report, Target};

const IDLE: Duration = Duration::from_secs(60);

pub async fn at_rest(report: &mut Report) {
    let site = Site::with_feeds(1000).await;
    let home = Home::default();
    site.subscribe(&home, 1000, 900).await;
    let serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    let (wake_ups, written) = idle(serve.id()).await;
    report.add(
        "`serve`, 1,000 connectors, after their first sync: resident",
        usage::resident(serve.id(), "VmRSS"),
        "MiB",
        Target::AtMost(40.0),
    );
    report.add("`serve`, idle: wake-ups", wake_ups, "a second", Target::AtMost(1.0));
    report.add("`serve`, idle: written", written, "bytes", Target::AtMost(0.0));
}

/// Wake-ups a second and bytes written over a minute, once spare threads have ended.
pub async fn idle(pid: u32) -> (f64, f64) {
    sleep(Duration::from_secs(15)).await;
    let before = (usage::wake_ups(pid), usage::bytes_written(pid));
    sleep(IDLE).await;
    let wake_ups = usage::wake_ups(pid).saturating_sub(before.0);
    (wake_ups as f64 / IDLE.as_secs_f64(), (usage::bytes_written(pid) - before.1) as f64)
}

pub async fn soak(report: &mut Report) {
    let site = Site::with_feeds(1000).await;
    let home = Home::default();
    site.subscribe(&home, 1000, 1).await;
    let serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    // Both swing with the number of polls in flight, so each is a median over a stretch of polls.
    let during = async |polls: Range<u64>| {
        let mut resident = Vec::new();
        let mut descriptors = Vec::new();
        while site.requests() < polls.end {
            let open = usage::descriptors(serve.id());
            assert!(open > 0, "{}", serve.output());
            if site.requests() >= polls.start {
                resident.push(usage::resident(serve.id(), "VmRSS"));
                descriptors.push(open as f64);
            }
            sleep(Duration::from_millis(500)).await;
        }
        (median(resident), median(descriptors))
    };
    // Each connector's history grows until it holds 60 polls.
    let filling = during(10_000..40_000).await;
    let early = during(70_000..100_000).await;
    let late = during(150_000..180_000).await;
    let log = home.path().join("perch.db-wal").metadata().map_or(0, |file| file.len());
    report.add("Resident over 30,000 polls", early.0, "MiB", Target::None);
    report.add(
        "Growth while the histories filled",
        early.0 - filling.0,
        "MiB",
        Target::AtMost(3.0),
    );
    report.add("Growth after 50,000 more", late.0 - early.0, "MiB", Target::AtMost(1.0));
    report.add("Growth in open descriptors", late.1 - filling.1, "", Target::AtMost(6.0));
    report.add("Write-ahead log at the end", log as f64 / 1_048_576.0, "MiB", Target::AtMost(16.0));
}
