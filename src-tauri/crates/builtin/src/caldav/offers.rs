//! Finds a CalDAV server for a pasted web or mail address. No password is sent.

use std::time::Duration;

use futures_util::future::join_all;
use perch_connector::form::Link;
use perch_connector::http::{Http, RecordKind, Reply, host_of};
use perch_connector::{Fit, Lead, Offer, Preset, Proposal};
use serde_json::json;
use url::Url;

use super::account::{ENTRY_PROPERTIES, WELL_KNOWN, nextcloud};
use super::client::{Client, Depth, icloud_domain};
use crate::imap::known::{self, Known};
use crate::service::{proposal, site_name};

const TIMEOUT: Duration = Duration::from_secs(5);
/// A domain of each provider's mail, and its calendar server.
const PROVIDERS: [(&str, &str); 2] = [
    ("icloud.com", "https://caldav.icloud.com/"),
    ("fastmail.com", "https://caldav.fastmail.com/dav/"),
];

struct Server {
    url: Url,
    needs_login: bool,
}

pub async fn offer(http: &Http, lead: &Lead) -> Option<Offer> {
    let (Server { url, needs_login }, fit, user) = match lead {
        Lead::Mail { address, domain, .. } => {
            (for_domain(http, domain).await?, Fit::Likely, Some(address))
        }
        Lead::Web { url, .. } => {
            let (server, fit) = for_page(http, lead, url).await?;
            (server, fit, None)
        }
    };
    let host = host_of(&url);
    let provider = provider_at(&url);
    let note = match provider {
        Some(Known { name, needs, .. }) => format!("This is {name}, at {host}. {needs}"),
        None => format!(
            "Your password will go to {host}. Go on only if that is your calendar's server. With two-step sign-in, it takes an app password."
        ),
    };
    let link = provider.map(|Known { name, page, .. }| Link {
        label: format!("Open {name}'s page for that"),
        url: (*page).into(),
        path: None,
    });
    let mut proposal = proposal_for(&url)?;
    proposal.settings.extend(user.map(|user| ("user".to_owned(), json!(user))));
    let offer = Offer::new("Remind me of the events in my calendars", fit, proposal);
    Some(Offer { note: needs_login.then_some(note), link, ..offer })
}

pub fn presets() -> Vec<Preset> {
    let preset = |(domain, url): (&str, &str)| {
        let name = known::by_domain(domain)?.name;
        let Proposal { name, settings } = proposal(name, json!({"url": url}))?;
        Some(Preset { id: name.to_lowercase(), name, settings })
    };
    PROVIDERS.into_iter().filter_map(preset).collect()
}

pub fn recognise(url: &Url) -> Option<Proposal> {
    proposal_for(&known_server(url)?)
}

fn proposal_for(url: &Url) -> Option<Proposal> {
    let name = provider_at(url).map_or_else(|| site_name(url), |known| known.name.to_owned());
    proposal(&format!("{name} calendars"), json!({"url": url}))
}

fn provider_at(url: &Url) -> Option<&'static Known> {
    match url.host_str()? {
        "caldav.fastmail.com" => known::by_domain("fastmail.com"),
        _ => icloud_domain(url).and(known::by_domain("icloud.com")),
    }
}

fn server_of(provider: &Known) -> Option<Url> {
    let is_its = |domain| known::by_domain(domain).is_some_and(|one| one.name == provider.name);
    PROVIDERS.iter().find(|(domain, _)| is_its(domain))?.1.parse().ok()
}

/// The server behind an address that is known by its look. Published calendars are `calendar`'s.
fn known_server(url: &Url) -> Option<Url> {
    let path = url.path();
    let is_published = path.starts_with("/published/")
        || path.ends_with(".ics")
        || path.contains("/public-calendars/")
        || url.query_pairs().any(|(key, _)| key == "export");
    match url.host_str()?.trim_start_matches("www.") {
        _ if is_published => None,
        host @ ("icloud.com" | "app.fastmail.com") if path.starts_with("/calendar") => {
            server_of(known::by_domain(host.trim_start_matches("app."))?)
        }
        _ if provider_at(url).is_some() => Some(url.clone()),
        _ if path.contains("/remote.php/dav") && !path.contains("/dav/files") => Some(url.clone()),
        _ if path.contains("/apps/calendar") && !path.contains("/p/") => nextcloud(url),
        _ => None,
    }
}

async fn for_page(http: &Http, lead: &Lead, url: &Url) -> Option<(Server, Fit)> {
    if let Some(url) = known_server(url) {
        return Some((Server { url, needs_login: true }, Fit::Certain));
    }
    // A feed, a file or an API's data is what it is, whatever else its host serves.
    let reply = lead.reply()?;
    if reply.status.is_success() && !reply.content_type().contains("html") {
        return None;
    }
    let in_nextcloud = nextcloud(&reply.url).filter(|_| lead.shows(&["data-requesttoken"]));
    let places = [Some(url.clone()), in_nextcloud, url.join(WELL_KNOWN).ok()];
    let asking = places.iter().flatten().map(|place| probe(http, place));
    let server = join_all(asking).await.into_iter().flatten().next()?;
    let fit = if server.url == *url {
        Fit::Certain
    } else if server.url.origin() == url.origin() {
        Fit::Likely
    } else {
        Fit::Possible
    };
    Some((server, fit))
}

async fn for_domain(http: &Http, domain: &str) -> Option<Server> {
    let server = |url| Server { url, needs_login: true };
    if let Some(provider) = known::by_domain(domain) {
        return server_of(provider).map(server);
    }
    let well_known = Url::parse(&format!("https://{domain}{WELL_KNOWN}")).ok()?;
    let by_exchange = async {
        let exchange = http.records(domain, RecordKind::Mx).await.into_iter().next()?;
        server_of(known::by_exchange(&exchange.value)?)
    };
    let (own, announced, hosted) =
        tokio::join!(probe(http, &well_known), soon(announced(http, domain)), soon(by_exchange));
    // The domain's own https server is harder to forge than its DNS records.
    own.or(announced.or(hosted).map(server))
}

async fn announced(http: &Http, domain: &str) -> Option<Url> {
    let name = format!("_caldavs._tcp.{domain}");
    let (services, texts) =
        tokio::join!(http.records(&name, RecordKind::Srv), http.records(&name, RecordKind::Txt));
    let service = services.first()?;
    let host = url::Host::parse(&service.value).ok()?;
    let mut url = Url::parse(&format!("https://{host}:{}", service.port?)).ok()?;
    url.set_path(texts.iter().find_map(|text| text.value.strip_prefix("path=")).unwrap_or("/"));
    Some(url)
}

/// Asks without a login. Most servers then only refuse, so the manner of the refusal must tell.
async fn probe(http: &Http, url: &Url) -> Option<Server> {
    let client = Client { http, server: url, login: None };
    let asking = async { client.propfind(url, Depth::Itself, ENTRY_PROPERTIES).await.ok() };
    let reply = soon(asking).await?;
    let was_pointed_to = url.path() == WELL_KNOWN && !reply.url.path().contains(WELL_KNOWN);
    let needs_login = reply.status.as_u16() == 401;
    let is_caldav = if needs_login {
        reply.header("www-authenticate").is_some() && (was_pointed_to || names_caldav(&reply))
    } else {
        let resources = client.read(&reply).ok()?;
        was_pointed_to || resources.iter().any(|one| one.is_calendar || one.principal.is_some())
    };
    is_caldav.then_some(Server { url: reply.url, needs_login })
}

fn names_caldav(reply: &Reply) -> bool {
    let headers = ["www-authenticate", "dav"].map(|name| reply.header(name).unwrap_or_default());
    let said = format!("{} {}", headers.join(" "), reply.summary()).to_lowercase();
    ["caldav", "calendar-access", "radicale", "sabredav"].iter().any(|mark| {
        // An error page may quote the address that was asked for.
        said.replace(WELL_KNOWN, "").contains(mark)
    })
}

async fn soon<T>(asking: impl Future<Output = Option<T>>) -> Option<T> {
    tokio::time::timeout(TIMEOUT, asking).await.ok().flatten()
}
