//! `make bench` and the long half of `make soak`: release builds, measured on Linux.
//!
//! Arguments pick parts by name. It exits with 1 if a figure misses its target.

mod attachments;
mod budgets;
mod desktop;
mod feeds;
mod growth;
mod inbox;
mod nginx;
mod plugins;
mod report;
mod serve;
mod sources;
mod watches;

use std::process::ExitCode;

pub use report::{Report, Target};

#[tokio::main]
async fn main() -> ExitCode {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    let named = |part: &str| chosen.iter().any(|name| name == part);
    let wanted = |part: &str| chosen.is_empty() || named(part);
    let mut report = Report::default();
    if wanted("feeds") {
        feeds::run(&mut report).await;
    }
    if wanted("serve") {
        serve::at_rest(&mut report).await;
    }
    if wanted("budgets") {
        budgets::run(&mut report).await;
    }
    if wanted("watches") {
        watches::run(&mut report).await;
    }
    if wanted("inbox") {
        inbox::run(&mut report).await;
    }
    if wanted("growth") {
        growth::run(&mut report).await;
    }
    if wanted("attachments") {
        attachments::run(&mut report).await;
    }
    if wanted("sources") {
        sources::run(&mut report).await;
    }
    if wanted("plugins") {
        plugins::run(&mut report).await;
    }
    if wanted("desktop") {
        desktop::run(&mut report).await;
    }
    if named("soak") {
        serve::soak(&mut report).await;
        desktop::soak(&mut report).await;
    }
    report.finish()
}
