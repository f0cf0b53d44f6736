//! Every built-in plugin against its stand-in, through the contract that the engine uses.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod alertmanager;
mod apify;
mod broken_builds;
mod caldav;
mod caldav_offers;
mod caldav_real;
mod calendar_agenda;
mod calendar_dates;
mod calendar_dropped;
mod calendar_zones;
mod conformance;
mod conformance_cases;
mod conformance_odd_items;
mod conformance_watchers;
mod feed_formats;
mod feed_identity;
mod feed_polling;
mod feed_twins;
mod forge_addresses;
mod forge_faults;
mod gitea;
mod gitea_real;
mod gitea_reviews;
mod github_details;
mod github_lists;
mod github_paging;
mod github_refusals;
mod github_runs;
mod gitlab_details;
mod gitlab_lists;
mod gitlab_pipelines;
#[cfg(target_os = "linux")]
mod imap_folders;
#[cfg(target_os = "linux")]
mod imap_login;
mod imap_mail;
#[cfg(target_os = "linux")]
mod imap_providers;
#[cfg(target_os = "linux")]
mod imap_text;
mod jenkins;
mod jira;
mod jira_text;
mod job;
mod json;
mod json_oddities;
mod json_paging;
mod json_values;
mod ntfy;
mod page;
mod priority;
mod recognition;
mod samples;
mod silence;
mod statuspage;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "the tests with Dovecot use it"))]
mod test_connector;
mod trigger;
mod unread;
mod uptime;
