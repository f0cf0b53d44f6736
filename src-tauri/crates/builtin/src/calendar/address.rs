//! Calendar addresses, and the pages that people paste in their place.

use perch_connector::http::{append_path, host_of};
use perch_connector::{Proposal, form};
use serde_json::json;
use url::Url;

use crate::service::{proposal, segments};

/// The address of the file behind a public Google calendar's page, or a published Outlook one's.
pub fn of_file(mut url: Url) -> Url {
    let host = url.host_str().unwrap_or_default();
    if host == "calendar.google.com"
        && url.path().ends_with("/embed")
        && let Some((_, id)) = url.query_pairs().find(|(key, _)| key == "src")
        && let Ok(root) = url.join("/calendar/ical")
    {
        return append_path(&root, [&*id, "public", "basic.ics"]);
    }
    if host.starts_with("outlook.")
        && let Some(stem) = url.path().strip_suffix("calendar.html")
    {
        url.set_path(&format!("{stem}calendar.ics"));
    }
    url
}

/// Whether it is a calendar that Outlook or an Exchange server publishes.
pub fn is_outlook(url: &Url) -> bool {
    url.path().to_lowercase().starts_with("/owa/calendar/")
}

pub fn recognise(pasted: &Url) -> Option<Proposal> {
    let url = of_file(form::web_address(pasted.as_str()).ok()?);
    let host = host_of(&url);
    let path = url.path().to_lowercase();
    let name = match &*host {
        "calendar.google.com" => Some("Google Calendar"),
        host if host.starts_with("outlook.") && is_outlook(&url) => Some("Outlook Calendar"),
        host if host.ends_with(".icloud.com") && path.starts_with("/published/") => {
            Some("iCloud Calendar")
        }
        _ => None,
    };
    let is_file = [".ics", ".ical"].iter().any(|end| path.ends_with(end))
        || segments(&url).last().is_some_and(|last| matches!(&**last, "ics" | "ical"))
        || url.query_pairs().any(|(key, value)| {
            matches!(&*value, "ics" | "ical")
                || key == "ical"
                || key == "export" && path.contains("dav/")
        });
    let is_calendar = name.is_some() || is_file || pasted.scheme().starts_with("webcal");
    proposal(name.unwrap_or(host.trim_start_matches("www.")), json!({"url": url}))
        .filter(|_| is_calendar)
}
