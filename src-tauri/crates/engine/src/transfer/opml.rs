//! OPML, the list of feeds that readers exchange. Real files are seldom well-formed, so they are
//! read by HTML's rules: any letter case, bare ampersands, tags that never close.

use html5gum::{Token, Tokenizer};
use perch_model::{ApiError, group};

use super::{ImportRow, escape, unknown_format};

/// Bounds the work for each feed in a file whose folders never close.
const FOLDER_LIMIT: usize = 100;

pub(super) fn read(text: &str) -> Result<Vec<ImportRow>, ApiError> {
    let mut rows = Vec::new();
    let mut is_opml = false;
    let mut is_whole = false;
    // An outline with no address is a folder if it has children. Otherwise it is reported.
    let mut folder: Option<String> = None;
    // The name of each outline that is open, or none for a feed's.
    let mut open: Vec<Option<String>> = Vec::new();
    let without_address =
        |name| ImportRow::Unusable { name, why: "It has no feed address.".into() };
    for Ok(token) in Tokenizer::new(&with_ampersands_escaped(text)) {
        match token {
            Token::StartTag(tag) if *tag.name == b"outline" => {
                let attribute = |name: &str| {
                    let value = String::from_utf8_lossy(tag.attributes.get(name.as_bytes())?);
                    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
                };
                let title = attribute("text").or_else(|| attribute("title")).unwrap_or_default();
                folder = None;
                // A feed has no children, so one that is still open was never closed.
                open.pop_if(|name| name.is_none());
                let url = attribute("xmlurl");
                if !tag.self_closing {
                    open.push(url.is_none().then(|| title.clone()));
                }
                match url {
                    Some(url) => {
                        let folders = open.iter().take(FOLDER_LIMIT).flatten();
                        let group = group::from_names(folders.map(String::as_str));
                        rows.push(ImportRow::Feed { title, url, group, noise: None });
                    }
                    None if tag.self_closing => rows.push(without_address(title)),
                    None if attribute("type").is_some() => folder = Some(title),
                    None => {}
                }
            }
            Token::StartTag(tag) => is_opml |= *tag.name == b"opml",
            Token::EndTag(tag) => {
                rows.extend(folder.take().map(without_address));
                open.pop_if(|_| *tag.name == b"outline");
                is_whole |= *tag.name == b"opml" || *tag.name == b"body";
            }
            _ => {}
        }
    }
    match (rows.is_empty(), is_opml) {
        (true, false) => return Err(unknown_format()),
        (true, true) => return Err(ApiError::invalid("This OPML file lists no feeds.")),
        (false, true) if !is_whole => rows.push(ImportRow::Unusable {
            name: "The end of the file".into(),
            why: "The file is cut off, so feeds may be missing. Export it again.".into(),
        }),
        _ => {}
    }
    Ok(rows)
}

/// HTML would read the `&sect` of a query's `&sect_id=3` as a section sign.
fn with_ampersands_escaped(text: &str) -> String {
    let mut pieces = text.split('&');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let after = piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
        text + if after.starts_with(';') { "&" } else { "&amp;" } + piece
    })
}

pub(super) struct Outline {
    pub name: String,
    pub url: String,
    pub group: Option<String>,
}

/// Feeds without a group come first, and then each group as a folder.
pub(super) fn write(mut feeds: Vec<Outline>) -> String {
    feeds.sort_by_cached_key(|feed| feed.group.as_deref().map(group::sort_key));
    let mut body = String::new();
    let mut open = Vec::new();
    for Outline { name, url, group } in feeds {
        enter(&mut body, &mut open, group.as_deref().map(group::names).unwrap_or_default());
        let name = escape::xml(&name);
        let url = escape::xml(&url);
        let feed =
            format!("<outline type=\"rss\" text=\"{name}\" title=\"{name}\" xmlUrl=\"{url}\"/>");
        write_line(&mut body, open.len(), &feed);
    }
    enter(&mut body, &mut open, Vec::new());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<opml version=\"2.0\">\n  \
         <head><title>Perch</title></head>\n  <body>\n{body}  </body>\n</opml>\n"
    )
}

/// Closes and opens folders until those that are open are the `wanted` ones.
fn enter(body: &mut String, open: &mut Vec<String>, wanted: Vec<String>) {
    let shared = open.iter().zip(&wanted).take_while(|(open, wanted)| open == wanted).count();
    for depth in (shared..open.len()).rev() {
        write_line(body, depth, "</outline>");
    }
    for (depth, name) in wanted.iter().enumerate().skip(shared) {
        let name = escape::xml(name);
        write_line(body, depth, &format!("<outline text=\"{name}\" title=\"{name}\">"));
    }
    *open = wanted;
}

fn write_line(body: &mut String, depth: usize, tag: &str) {
    body.extend(["    ", &"  ".repeat(depth), tag, "\n"]);
}
