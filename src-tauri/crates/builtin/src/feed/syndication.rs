//! RSS and Atom. Feeds mix the two vocabularies so freely that one reader serves both.

use url::Url;

use super::document::{Document, Entry, ParseError, attachment, line, prose, web_link};
use super::xml::Element;
use crate::date;
use crate::html;

const ENTRIES: &[&str] = &["item", "entry", "atom:entry"];
const TITLES: &[&str] = &["title", "atom:title", "dc:title", "media:title"];
const LINKS: &[&str] = &["link", "atom:link"];
const IDS: &[&str] = &["guid", "id", "atom:id"];
const AUTHORS: &[&str] = &["dc:creator", "author", "atom:author", "itunes:author"];
const CATEGORIES: &[&str] = &["category", "atom:category", "dc:subject"];
/// Ordered with the most complete text first.
const BODIES: &[&str] = &[
    "content:encoded",
    "content",
    "atom:content",
    "xhtml:body",
    "description",
    "summary",
    "atom:summary",
    "dc:description",
    "media:description",
    "itunes:summary",
];
/// The date of publication first, since an edit does not move it.
const DATES: &[&str] = &[
    "pubdate",
    "published",
    "atom:published",
    "issued",
    "dc:date",
    "updated",
    "atom:updated",
    "modified",
    "dc:issued",
    "dcterms:issued",
    "dc:created",
    "dcterms:created",
    "dcterms:date",
    "dc:modified",
    "dcterms:modified",
];

pub fn read(root: &Element, base: &Url) -> Result<Document, ParseError> {
    let channel = root.all(&["channel"]).next();
    if channel.is_none() && !root.name.ends_with("feed") {
        return Err(ParseError::NoFeed);
    }
    // RSS 1.0 puts its items beside the channel.
    let elements = channel.into_iter().chain([root]).flat_map(|parent| parent.all(ENTRIES));
    let channel = channel.unwrap_or(root);
    let base = rebase(channel, &rebase(root, base));
    let feed_author = root.name.ends_with("feed").then(|| author(root)).flatten();
    Ok(Document {
        title: title(channel),
        ttl_minutes: channel.texts(&["ttl"]).find_map(|minutes| minutes.parse().ok()),
        entries: elements.map(|element| entry(element, &base, feed_author.as_deref())).collect(),
    })
}

fn entry(element: &Element, base: &Url, feed_author: Option<&str>) -> Entry {
    let base = rebase(element, base);
    let grouped = element.all(&["media:group"]).flat_map(|group| group.all(BODIES));
    let mut bodies =
        element.all(BODIES).chain(grouped).map(|body| (prose(&plain_text(body)), body));
    let (text, body) = bodies.find(|(text, _)| !text.is_empty()).unzip();
    // A comic's body is a picture, with no words.
    let body = body.or_else(|| element.all(BODIES).find(|body| is_html(body)));
    let link = link(element, &base);
    let id = element.texts(IDS).next().or(element.attribute("rdf:about"));
    let category = |category: &Element| line(category.attribute("term").unwrap_or(&category.text));
    let linked = element.all(LINKS).filter(|link| link.attribute("rel") == Some("enclosure"));
    let enclosure = |file: &Element| {
        let url = web_link(&base, file.attribute("url").or(file.attribute("href"))?)?;
        Some(attachment(url, file.attribute("type")))
    };
    let may_differ = element.texts(TITLES).any(|title| title.contains('<'));
    let released_title = may_differ.then(|| first_line(element, plain_text));
    let title = title(element);
    Entry {
        id: id.unwrap_or_default().to_owned(),
        released_title: released_title.filter(|released| *released != title),
        title,
        text: text.unwrap_or_default(),
        html: body.filter(|body| is_html(body)).map(|body| body.text.clone()),
        base: body.map(|body| match body.attribute("xml:base").or(element.attribute("xml:base")) {
            Some(_) => rebase(body, &base),
            None => link.clone().unwrap_or_else(|| base.clone()),
        }),
        has_own_text: false,
        link,
        author: author(element).or(feed_author.map(str::to_owned)).unwrap_or_default(),
        published: element.texts(DATES).find_map(date::read),
        categories: element.all(CATEGORIES).map(category).filter(|c| !c.is_empty()).collect(),
        attachments: element.all(&["enclosure"]).chain(linked).filter_map(enclosure).collect(),
    }
}

fn rebase(element: &Element, base: &Url) -> Url {
    let own = element.attribute("xml:base").and_then(|own| web_link(base, own));
    own.unwrap_or_else(|| base.clone())
}

fn title(element: &Element) -> String {
    first_line(element, |title| match title.attribute("type") {
        None if title.text.contains('<') && !html::has_formatting(&title.text) => {
            htmlize::unescape_attribute(&title.text).into_owned()
        }
        _ => plain_text(title),
    })
}

fn first_line(element: &Element, text_of: impl Fn(&Element) -> String) -> String {
    let mut titles = element.all(TITLES).map(|title| line(&text_of(title)));
    titles.find(|title| !title.is_empty()).unwrap_or_default()
}

fn link(element: &Element, base: &Url) -> Option<Url> {
    let is_page = |link: &&Element| link.attribute("rel").is_none_or(|rel| rel == "alternate");
    let target = |link: &Element| {
        web_link(&rebase(link, base), link.attribute("href").unwrap_or(&link.text))
    };
    let is_permalink = |guid: &&Element| {
        guid.attribute("ispermalink") != Some("false") && guid.text.trim().starts_with("http")
    };
    let pages = element.all(LINKS).filter(is_page);
    pages.chain(element.all(IDS).filter(is_permalink)).find_map(target)
}

fn author(element: &Element) -> Option<String> {
    element.all(AUTHORS).find_map(|author| {
        let name = author.texts(&["name", "atom:name"]).next().unwrap_or(author.text.trim());
        // RSS asks for "address (Name)".
        let named = name.strip_suffix(')').and_then(|name| name.split_once(" ("));
        let name =
            named.filter(|(address, _)| address.contains('@')).map_or(name, |(_, name)| name);
        Some(line(name)).filter(|name| !name.is_empty())
    })
}

fn plain_text(element: &Element) -> String {
    let text = &element.text;
    match element.attribute("type") {
        _ if is_html(element) => html::to_words(text),
        Some("text" | "text/plain" | "plain") => text.clone(),
        _ => htmlize::unescape_attribute(text).into_owned(),
    }
}

/// Atom says which texts are HTML. RSS leaves it to be guessed.
fn is_html(element: &Element) -> bool {
    match element.attribute("type") {
        _ if element.has_tags => true,
        Some("text" | "text/plain" | "plain") => false,
        Some(kind) if kind.contains("html") => true,
        _ => html::has_markup(&element.text),
    }
}
