//! Finds the server of a mail address. No password is sent, and the user confirms the host first.

use std::time::Duration;

use futures_util::future::join_all;
use perch_connector::form::Link;
use perch_connector::http::{Http, Peer, RecordKind};
use perch_connector::{Fit, Offer};
use serde_json::json;
use url::Url;

use super::known::{self, Known};
use super::settings::Security;
use super::{autoconfig, providers};
use crate::service::proposal;

const DIRECTORY: &str = "https://autoconfig.thunderbird.net/v1.1/";
/// For each question. Those that need another's answer come in a second round.
const TIMEOUT: Duration = Duration::from_secs(5);
const BRIDGE_PORT: u16 = 1143;

pub struct Server {
    pub host: String,
    pub port: u16,
    pub security: Security,
    pub user: String,
}

struct Finder<'a> {
    http: &'a Http,
    address: &'a str,
    may_ask_directory: bool,
}

pub async fn offer(
    http: &Http,
    address: &str,
    domain: &str,
    may_ask_directory: bool,
) -> Option<Offer> {
    let finder = Finder { http, address, may_ask_directory };
    let found = match known::by_domain(domain) {
        Some(provider) => Some((finder.server_of(provider), Some(provider))),
        None => finder.find(domain).await,
    };
    let fit = if found.is_some() { Fit::Certain } else { Fit::Possible };
    let (server, provider) =
        found.unwrap_or_else(|| (finder.usual(format!("imap.{domain}")), None));
    let Server { host, port, security, user } = server;
    let provider = provider.or(known::by_host(&host));
    let note = match provider {
        Some(Known { name, needs, .. }) => format!("This is {name}, at {host}. {needs}"),
        None if fit == Fit::Certain => format!(
            "Your password will go to {host}. Go on only if that is your provider's server."
        ),
        None => format!(
            "No server was found for {domain}, so {host} is a guess. Your provider's help pages name the right one."
        ),
    };
    // A preset knows the webmail, and whether the provider needs a sign-in.
    let preset = providers::presets().into_iter().rfind(|preset| preset.settings["host"] == host);
    let mut proposal =
        proposal(address, json!({"host": host, "user": user, "security": security}))?;
    proposal.settings.extend(preset.into_iter().flat_map(|preset| preset.settings));
    let usual_port = if security == Security::Tls { 993 } else { 143 };
    proposal.settings.extend((port != usual_port).then(|| ("port".to_owned(), port.into())));
    let link = provider.map(|Known { name, page, .. }| Link {
        label: format!("Open {name}'s page for that"),
        url: (*page).into(),
        path: None,
    });
    Some(Offer { note: Some(note), link, ..Offer::new("Tell me of new mail", fit, proposal) })
}

impl Finder<'_> {
    /// All is asked at once, and the answer from the source that is hardest to forge wins.
    async fn find(&self, domain: &str) -> Option<(Server, Option<&'static Known>)> {
        let own = [
            format!("https://autoconfig.{domain}/mail/config-v1.1.xml"),
            format!("https://{domain}/.well-known/autoconfig/mail/config-v1.1.xml"),
        ];
        let listed = self.may_ask_directory.then(|| format!("{DIRECTORY}{domain}"));
        let (described, hosted, announced, guessed) = tokio::join!(
            self.described(own.into_iter().chain(listed)),
            self.by_exchange(domain),
            self.announced(domain),
            self.guessed(domain),
        );
        let plain = |server| (server, None);
        described.map(plain).or(hosted).or(announced.or(guessed).map(plain))
    }

    async fn described(&self, addresses: impl Iterator<Item = String>) -> Option<Server> {
        let read = async |address: String| {
            let request = self.http.get(Url::parse(&address).ok()?).at_most_mebibytes(1);
            let reply = soon(request.send()).await?.ok()?;
            let is_sound = reply.status.is_success() && reply.url.scheme() == "https";
            autoconfig::read(&reply.text(), self.address).filter(|_| is_sound)
        };
        join_all(addresses.map(read)).await.into_iter().flatten().next()
    }

    /// Whoever receives a domain's mail usually also keeps it.
    async fn by_exchange(&self, domain: &str) -> Option<(Server, Option<&'static Known>)> {
        let exchange =
            soon(self.http.records(domain, RecordKind::Mx)).await?.into_iter().next()?.value;
        if let Some(provider) = known::by_exchange(&exchange) {
            return Some((self.server_of(provider), Some(provider)));
        }
        let parents =
            std::iter::successors(Some(&*exchange), |name| Some(name.split_once('.')?.1)).skip(1);
        let parents: Vec<_> = parents
            .filter(|name| name.contains('.') && !known::is_public_suffix(name) && *name != domain)
            .collect();
        let own =
            parents.iter().map(|name| format!("https://autoconfig.{name}/mail/config-v1.1.xml"));
        let listed = parents
            .iter()
            .filter(|_| self.may_ask_directory)
            .map(|name| format!("{DIRECTORY}{name}"));
        let addresses: Vec<_> = own.chain(listed).collect();
        Some((self.described(addresses.into_iter()).await?, None))
    }

    async fn announced(&self, domain: &str) -> Option<Server> {
        for (service, security) in [("_imaps", Security::Tls), ("_imap", Security::Starttls)] {
            let name = format!("{service}._tcp.{domain}");
            if let Some(record) =
                soon(self.http.records(&name, RecordKind::Srv)).await?.into_iter().next()
            {
                return Some(Server { port: record.port?, security, ..self.usual(record.value) });
            }
        }
        None
    }

    /// A usual name counts if it has a valid certificate on IMAP's port.
    async fn guessed(&self, domain: &str) -> Option<Server> {
        let answers = async |server: Server| {
            let peer = Peer { host: url::Host::Domain(server.host.clone()), port: server.port };
            let connecting =
                async { self.http.secure(self.http.connect(&peer).await?, &peer).await };
            soon(connecting).await?.ok().map(|_| server)
        };
        let guesses = ["imap", "mail"].map(|name| answers(self.usual(format!("{name}.{domain}"))));
        join_all(guesses).await.into_iter().flatten().next()
    }

    fn usual(&self, host: String) -> Server {
        Server { host, port: 993, security: Security::Tls, user: self.address.to_owned() }
    }

    fn server_of(&self, provider: &Known) -> Server {
        let server = self.usual(provider.host.to_owned());
        let (local_part, domain) = self.address.rsplit_once('@').unwrap_or_default();
        match provider.name {
            "Proton Mail" => Server { port: BRIDGE_PORT, security: Security::Starttls, ..server },
            "iCloud" if known::by_domain(domain).is_some() => {
                Server { user: local_part.to_owned(), ..server }
            }
            _ => server,
        }
    }
}

async fn soon<T>(asking: impl Future<Output = T>) -> Option<T> {
    tokio::time::timeout(TIMEOUT, asking).await.ok()
}
