//! The plugins that ship with Perch.

mod alertmanager;
mod apify;
mod ascii;
mod caldav;
mod calendar;
mod date;
mod digest;
mod feed;
mod forge;
mod gitea;
mod github;
mod gitlab;
mod html;
mod imap;
mod jenkins;
mod jira;
mod job;
mod json;
mod json_path;
mod lenient_json;
mod listing;
mod markdown;
mod ntfy;
mod page;
mod run_report;
mod service;
mod statuspage;
mod trigger;
mod uptime;

use std::sync::Arc;

use perch_connector::{Plugin, builtin};

#[cfg(fuzzing)]
pub use calendar::calendar_for_fuzzing;
#[cfg(fuzzing)]
pub use date::read as date_for_fuzzing;
#[cfg(fuzzing)]
pub use feed::read_for_fuzzing;
#[cfg(fuzzing)]
pub use imap::imap_for_fuzzing;

/// Every built-in plugin. A pasted URL is offered to each in turn, so `feed`, which takes any,
/// stays last.
pub fn plugins() -> Vec<Arc<dyn Plugin>> {
    vec![
        builtin::<calendar::Calendar>(),
        builtin::<caldav::CalDav>(),
        builtin::<github::GitHub>(),
        builtin::<gitlab::GitLab>(),
        builtin::<gitea::Gitea>(),
        builtin::<jira::Jira>(),
        builtin::<imap::Imap>(),
        builtin::<trigger::Trigger>(),
        builtin::<apify::Apify>(),
        builtin::<jenkins::Jenkins>(),
        builtin::<job::Job>(),
        builtin::<statuspage::Statuspage>(),
        builtin::<alertmanager::Alertmanager>(),
        builtin::<ntfy::Ntfy>(),
        builtin::<uptime::Uptime>(),
        builtin::<page::Page>(),
        builtin::<json::Json>(),
        builtin::<feed::Feed>(),
    ]
}
