//! The form, and the account that its values mean.

use perch_connector::http::Peer;
use perch_connector::{Failure, Secret, form};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::login::Account;
use super::providers;

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Server
    #[schemars(extend("perch" = {"placeholder": "imap.example.org"}))]
    host: String,
    /// # User name
    #[schemars(extend("perch" = {"placeholder": "you@example.org"}))]
    user: String,
    /// # Password
    /// Gmail, iCloud, Fastmail and Yahoo need an app password, which you make in your account's
    /// security settings. Microsoft takes no password: it needs a sign-in.
    #[schemars(with = "Option<form::Password>", extend("perch" = {"link": {
        "label": "Make one for Gmail", "url": "https://myaccount.google.com/apppasswords",
    }}))]
    password: Option<Secret>,
    /// # Folders
    /// Such as INBOX or Work/Clients. Mail in the first four shows the moment it arrives.
    #[serde(default = "inbox")]
    folders: Vec<String>,
    /// # Start with what is unread
    /// The first sync brings your newest 200 unread mails of each folder, with no notification.
    #[serde(default)]
    #[schemars(extend("perch" = {"initial": true}))]
    pub unread: bool,
    /// # Sync read marks
    /// Mail that you read here is marked read on the server, and the other way round. While this
    /// is off, Perch changes nothing in your mailbox.
    #[serde(default)]
    pub sync_read: bool,
    /// # Security
    #[serde(default)]
    #[schemars(extend("perch" = {"advanced": true, "labels": {
        "tls": "TLS", "starttls": "STARTTLS", "none": "None (this computer only)",
    }}))]
    security: Security,
    /// # Port
    /// Leave it empty for the usual one: 993 with TLS, otherwise 143.
    #[schemars(range(min = 1, max = 65535), extend("perch" = {"advanced": true}))]
    port: Option<u16>,
    /// # Webmail
    /// The page that a mail opens in your browser.
    #[schemars(with = "Option<form::Address>", extend("perch" = {"advanced": true}))]
    pub webmail: Option<Url>,
    /// # Client ID
    /// Register an app of your own, and paste its ID. At Google, choose the type "Desktop app". At
    /// Microsoft, choose "Public client" with the redirect address http://localhost. To sign in
    /// with a code, also turn on "Allow public client flows" under Authentication.
    #[schemars(extend("perch" = {"advanced": true, "section": SIGN_IN, "link": {
        "label": "Register an app at Microsoft", "url": "https://aka.ms/AppRegistrations",
    }}))]
    pub client_id: Option<String>,
    /// # Client secret
    /// Google gives one with the client ID. Microsoft needs none.
    #[schemars(with = "Option<form::Password>", extend("perch" = {"advanced": true, "section": SIGN_IN, "link": {
        "label": "Register an app at Google", "url": "https://console.cloud.google.com/apis/credentials",
    }}))]
    pub client_secret: Option<Secret>,
    /// # Microsoft tenant
    /// Your organisation's ID, if the app is registered for it alone.
    #[schemars(extend("perch" = {"advanced": true, "section": SIGN_IN, "placeholder": "common"}))]
    pub tenant: Option<String>,
    /// # Account
    #[expect(dead_code, reason = "the engine reads it")]
    #[schemars(with = "Option<form::SignIn>", extend("perch" = {
        "advanced": true, "section": SIGN_IN, "replaces": "password",
    }))]
    sign_in: Option<Secret>,
}

const SIGN_IN: &str = "Sign in with Google or Microsoft";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Security {
    #[default]
    Tls,
    Starttls,
    None,
}

fn inbox() -> Vec<String> {
    vec!["INBOX".to_owned()]
}

impl Settings {
    pub fn account(&self) -> Result<Account, Failure> {
        let (scheme, host, port) = server(&self.host)?;
        if port.zip(self.port).is_some_and(|(one, other)| one != other) {
            let why = "The server's address names another port. Leave one of them out.";
            return Err(Failure::settings("port", why));
        }
        let port = port.or(self.port);
        // Port 993 speaks only TLS and port 143 only STARTTLS. They are equally safe, so the port
        // decides.
        let security = match (self.security, &*scheme, port) {
            (_, "imaps", _) | (Security::Starttls, _, Some(993)) => Security::Tls,
            (Security::Tls, _, Some(143)) | (Security::Tls, "imap", None) => Security::Starttls,
            (chosen, ..) => chosen,
        };
        let peer =
            Peer { host, port: port.unwrap_or(if security == Security::Tls { 993 } else { 143 }) };
        if security == Security::None && !peer.is_loopback() {
            let why = "Without encryption, anyone on the way could read the password. Choose TLS or STARTTLS; \"none\" is only for a server on this computer.";
            return Err(Failure::settings("security", why));
        }
        let password = self.password.as_ref().map(|password| without_group_spaces(password, &peer));
        for (key, text) in
            [("user", &*self.user), ("password", password.as_ref().map_or("", Secret::expose))]
        {
            if text.contains(char::is_control) {
                return Err(Failure::settings(
                    key,
                    "This holds a line break or an invisible character. Type it again.",
                ));
            }
        }
        Ok(Account { peer, security, user: self.user.clone(), password, has_worked: false.into() })
    }

    pub fn folders(&self) -> Result<Vec<String>, Failure> {
        let mut folders = Vec::new();
        for typed in &self.folders {
            let name = typed.trim_matches('"');
            let name = if name.eq_ignore_ascii_case("INBOX") { "INBOX" } else { name }.to_owned();
            if !name.is_empty() && !folders.contains(&name) {
                folders.push(name);
            }
        }
        if folders.is_empty() {
            return Err(Failure::settings(
                "folders",
                "No folder is followed. Name one, such as INBOX.",
            ));
        }
        Ok(folders)
    }
}

/// The scheme, host and port of `host`, `host:993` or `imaps://host:993/`.
fn server(typed: &str) -> Result<(String, Host, Option<u16>), Failure> {
    let invalid = || {
        Failure::settings(
            "host",
            "This is not an IMAP server's name. It should look like imap.example.org.",
        )
    };
    if let Ok(address) = typed.parse() {
        return Ok((String::new(), Host::Ipv6(address), None));
    }
    let (scheme, rest) = typed.split_once("://").unwrap_or(("", typed));
    let scheme = scheme.to_lowercase();
    let url = Url::parse(&format!("imap://{}", rest.trim())).map_err(|_| invalid())?;
    let is_mail_address = scheme.is_empty() && !url.username().is_empty();
    if is_mail_address
        || url.password().is_some()
        || !["", "imap", "imaps", "ssl", "tls"].contains(&&*scheme)
    {
        return Err(invalid());
    }
    let host = Host::parse(url.host_str().unwrap_or_default().trim_end_matches('.'));
    Ok((scheme, host.map_err(|_| invalid())?, url.port()))
}

/// Google shows an app password in four groups, and users copy the spaces too.
fn without_group_spaces(password: &Secret, peer: &Peer) -> Secret {
    let groups: Vec<_> = password.expose().split_whitespace().collect();
    let is_grouped = groups.len() == 4 && groups.iter().all(|group| group.len() == 4);
    if is_grouped && providers::is_google(&peer.host.to_string()) {
        Secret::new(groups.concat())
    } else {
        password.clone()
    }
}
