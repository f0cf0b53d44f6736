//! Reads a 207 reply, in which each resource and each group of its properties has its own status.

use percent_encoding::percent_decode_str;
use perch_connector::Failure;
use perch_connector::http::{ITEM_LIMIT, Reply, host_of, too_many_items};
use roxmltree::{Document, Node, ParsingOptions};
use url::Url;

pub const DAV: &str = "DAV:";
pub const CALDAV: &str = "urn:ietf:params:xml:ns:caldav";
pub const CALENDAR_SERVER: &str = "http://calendarserver.org/ns/";
const NODE_LIMIT: u32 = 1_000_000;

/// A resource, with those of its properties that the server could give.
pub struct Resource {
    pub url: Url,
    /// Set if the server says something of the resource as a whole, such as 404.
    pub status: Option<u16>,
    pub has_type: bool,
    pub is_calendar: bool,
    /// False for a list of to-dos.
    pub takes_events: bool,
    pub name: Option<String>,
    /// It changes with any edit.
    pub tag: Option<String>,
    pub principal: Option<Url>,
    pub homes: Vec<Url>,
    pub emails: Vec<String>,
    pub data: Option<String>,
}

impl Resource {
    /// Servers differ in what they escape, and in the last slash.
    pub fn is_at(&self, url: &Url) -> bool {
        plain_path(&self.url) == plain_path(url)
    }
}

pub fn plain_path(url: &Url) -> String {
    percent_decode_str(url.path().trim_end_matches('/')).decode_utf8_lossy().into_owned()
}

pub fn read(reply: &Reply) -> Result<Vec<Resource>, Failure> {
    // One control character in one event would make the whole reply invalid.
    let is_forbidden = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let text = reply.text().replace(is_forbidden, "");
    let options = ParsingOptions { nodes_limit: NODE_LIMIT, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).ok();
    let root = document.as_ref().map(Document::root_element);
    let root = root.filter(|root| root.has_tag_name((DAV, "multistatus")));
    let responses = children(root.ok_or_else(|| not_caldav(reply))?, DAV, "response");
    let resources = responses.take(ITEM_LIMIT + 1).map(|response| resource(response, &reply.url));
    let resources: Vec<_> = resources.collect();
    if resources.len() > ITEM_LIMIT {
        return Err(too_many_items(&host_of(&reply.url)));
    }
    Ok(resources)
}

pub fn not_caldav(reply: &Reply) -> Failure {
    let host = host_of(&reply.url);
    let failure = if reply.status.as_u16() == 207 {
        Failure::remote(format!("The reply from {host} is cut off or damaged. Perch keeps trying."))
    } else {
        Failure::remote(format!(
            "{host} does not answer as a CalDAV server at this address. Check the address, or sign in to your network."
        ))
        .on("url")
    };
    failure.detail(reply.summary())
}

fn resource(response: Node, base: &Url) -> Resource {
    let found = children(response, DAV, "propstat")
        .filter(|group| status(*group).is_none_or(|code| (200..300).contains(&code)))
        .flat_map(|group| children(group, DAV, "prop"));
    let properties: Vec<_> = found.flat_map(|group| group.children()).collect();
    let property =
        |space, name| properties.iter().copied().find(|one| one.has_tag_name((space, name)));
    let text = |space, name| property(space, name).and_then(text_of);
    let links = |node: Option<Node>| -> Vec<Url> {
        let hrefs = node.into_iter().flat_map(|node| children(node, DAV, "href"));
        hrefs.filter_map(|href| base.join(&text_of(href)?).ok()).collect()
    };
    let kind = property(DAV, "resourcetype");
    let components = property(CALDAV, "supported-calendar-component-set").into_iter();
    let components: Vec<_> = components.flat_map(|set| children(set, CALDAV, "comp")).collect();
    let addresses = links(property(CALDAV, "calendar-user-address-set"));
    Resource {
        url: links(Some(response)).into_iter().next().unwrap_or_else(|| base.clone()),
        status: status(response),
        has_type: kind.is_some(),
        is_calendar: kind.is_some_and(|kind| children(kind, CALDAV, "calendar").next().is_some()),
        takes_events: components.is_empty()
            || components.iter().any(|one| one.attribute("name") == Some("VEVENT")),
        name: text(DAV, "displayname"),
        tag: text(CALENDAR_SERVER, "getctag").or(text(DAV, "sync-token")),
        principal: links(property(DAV, "current-user-principal")).pop(),
        homes: links(property(CALDAV, "calendar-home-set")),
        emails: addresses.iter().filter(|url| url.scheme() == "mailto").map(plain_path).collect(),
        data: text(CALDAV, "calendar-data"),
    }
}

fn children<'a, 'input>(
    node: Node<'a, 'input>,
    space: &'static str,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.has_tag_name((space, name)))
}

fn text_of(node: Node) -> Option<String> {
    node.text().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// From a line such as "HTTP/1.1 200 OK".
fn status(node: Node) -> Option<u16> {
    children(node, DAV, "status").next()?.text()?.split_whitespace().nth(1)?.parse().ok()
}
