//! Finds the link that joins a meeting.

use url::Url;

use super::document::Component;
use super::gateway;

/// A link is wrapped once more by each gateway that its invitation passes.
const MAX_WRAPPERS: usize = 4;
const PROPERTIES: [&str; 5] = [
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
    "X-MICROSOFT-ONLINEMEETINGCONFLINK",
];
/// Each service's domain, and the path prefixes of its meetings. The domain alone is not enough,
/// since invitations also link to help pages.
const SERVICES: &[(&str, &[&str])] = &[
    ("zoom.us", &["/j/", "/my/", "/w/", "/s/", "/wc/"]),
    ("zoom.com", &["/j/", "/my/", "/w/"]),
    ("zoom.com.cn", &["/j/", "/my/", "/w/"]),
    ("zoomgov.com", &["/j/", "/my/", "/w/"]),
    ("teams.microsoft.com", &["/l/meetup-join/", "/meet/"]),
    ("teams.microsoft.us", &["/l/meetup-join/", "/meet/"]),
    ("teams.cloud.microsoft", &["/l/meetup-join/", "/meet/"]),
    ("teams.live.com", &["/meet/"]),
    ("whereby.com", &["/"]),
    ("8x8.vc", &["/"]),
    ("gotomeeting.com", &["/join/"]),
    ("chime.aws", &["/"]),
    ("facetime.apple.com", &["/join"]),
    ("app.slack.com", &["/huddle/"]),
    ("discord.gg", &["/"]),
];

/// `description` must be the raw text, so that the targets of its HTML links are found too.
pub fn link(event: &Component, description: &str) -> Option<Url> {
    let declared = PROPERTIES
        .iter()
        .flat_map(|name| event.all(name))
        .find_map(|one| links(&one.text()).next());
    let location = event.text("LOCATION");
    let page = event.text("URL");
    let all = || [&*location, &page, description].into_iter().flat_map(links);
    let known = || all().find(is_meeting).or_else(|| all().find(hides_meeting));
    declared.or_else(known).or_else(|| links(&location).next())
}

/// The web addresses in a text.
pub fn links(text: &str) -> impl Iterator<Item = Url> {
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, '<' | '>' | '"' | '[' | ']'));
    words.filter_map(|word| {
        let start = ["https://", "http://"].iter().filter_map(|scheme| word.find(scheme)).min()?;
        let text =
            word[start..].trim_end_matches(['.', ',', ';', ')', '\'', '!']).replace("&amp;", "&");
        Url::parse(&text).ok().map(unwrapped)
    })
}

/// The meeting inside a wrapped link. Any other link stays as it is, so that its gateway still
/// checks it.
fn unwrapped(url: Url) -> Url {
    let layers = std::iter::successors(Some(url.clone()), gateway::target);
    layers.take(MAX_WRAPPERS + 1).find(is_meeting).unwrap_or(url)
}

fn hides_meeting(url: &Url) -> bool {
    gateway::hidden_host(url).is_some_and(|host| {
        let pages = ["j/1", "meet/1", "join/1"].map(|path| format!("https://{host}/{path}"));
        pages.iter().filter_map(|page| Url::parse(page).ok()).any(|page| is_meeting(&page))
    })
}

fn is_meeting(url: &Url) -> bool {
    let host = format!(".{}", url.host_str().unwrap_or_default());
    let path = url.path();
    let is_listed = SERVICES.iter().any(|(domain, paths)| {
        host.ends_with(&format!(".{domain}")) && paths.iter().any(|start| path.starts_with(start))
    });
    let is_webex = host.ends_with(".webex.com")
        && ["/j.php", "/meet/", "/join/"].iter().any(|part| path.contains(part));
    // Google Meet, and the usual host names of self-hosted servers.
    let is_named_so = [".meet.", ".jitsi.", ".bbb."].iter().any(|name| host.starts_with(name));
    path.len() > 1 && (is_listed || is_webex || is_named_so)
}
