//! Reads the file in which a mail provider describes its servers.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::discovery::Server;
use super::settings::Security;

/// The first encrypted IMAP server in it. `None` for anything that is not such a file.
pub fn read(text: &str, address: &str) -> Option<Server> {
    let (user, domain) = address.rsplit_once('@')?;
    let mut reader = Reader::from_str(text);
    let mut fields: Option<Vec<(String, String)>> = None;
    let mut open = String::new();
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if tag.name().0 == "incomingServer" => {
                let kind = tag.try_get_attribute("type").ok()??;
                fields = (kind.value == "imap").then(Vec::new);
            }
            Event::Start(tag) => open = tag.name().0.to_owned(),
            Event::Text(text) if !text.trim().is_empty() => {
                let value = (text.trim().replace("%EMAILADDRESS%", address))
                    .replace("%EMAILLOCALPART%", user)
                    .replace("%EMAILDOMAIN%", domain);
                fields.iter_mut().for_each(|fields| fields.push((open.clone(), value.clone())));
            }
            Event::End(tag) if tag.name().0 == "incomingServer" => {
                if let Some(server) = fields.take().and_then(|fields| server(&fields, address)) {
                    return Some(server);
                }
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn server(fields: &[(String, String)], address: &str) -> Option<Server> {
    let field = |name: &str| fields.iter().find(|(key, _)| key == name).map(|(_, value)| value);
    let security = match &*field("socketType")?.to_uppercase() {
        "SSL" => Security::Tls,
        "STARTTLS" => Security::Starttls,
        _ => return None,
    };
    Some(Server {
        host: url::Host::parse(field("hostname")?).ok()?.to_string(),
        port: field("port")?.parse().ok()?,
        security,
        user: field("username").map_or(address, String::as_str).to_owned(),
    })
}
