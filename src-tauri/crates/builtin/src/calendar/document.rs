//! Reads an iCalendar file into components and properties, forgiving what real exporters get wrong.

use perch_connector::Failure;
use perch_connector::http::{NESTING_LIMIT, Reply, host_of};
use perch_connector::text::decode;

/// In characters. It bounds the work, since a text is read again for each occurrence of its event.
const TEXT_LIMIT: usize = 64 * 1024;

#[derive(Default)]
pub struct Component<'a> {
    name: &'a str,
    properties: Vec<Property<'a>>,
    children: Vec<Component<'a>>,
}

#[derive(Clone, Copy)]
pub struct Property<'a> {
    name: &'a str,
    parameters: &'a str,
    pub value: &'a str,
}

pub enum ParseError {
    WebPage,
    NoCalendar,
    CutOff,
    TooDeep,
    TooComplex,
}

impl ParseError {
    pub fn failure(self, reply: &Reply) -> Failure {
        let host = host_of(&reply.url);
        let failure = match self {
            Self::WebPage => Failure::remote(format!(
                "{host} sent a web page in place of a calendar. Use the calendar's iCal or ICS address, or sign in to your network."
            ))
            .on("url"),
            Self::NoCalendar => Failure::remote(format!(
                "{host} sent something that is not a calendar. Use the calendar's iCal or ICS address."
            ))
            .on("url"),
            Self::CutOff => Failure::remote(format!("The calendar from {host} is cut off or damaged. Perch keeps trying.")),
            Self::TooDeep => Failure::remote(format!("The calendar from {host} is nested deeper than the limit of {NESTING_LIMIT}.")),
            Self::TooComplex => Failure::remote(format!(
                "The calendar from {host} has too many repeating events to work out. Use a smaller one, or fetch less of the past."
            )),
        };
        failure.detail(reply.summary())
    }
}

/// The file's text, with each property on one line.
pub fn unfolded(reply: &Reply) -> String {
    // Unfold before decoding, since a fold may split a character. Unfold again after it, for
    // UTF-16.
    let body = unfold(&reply.body);
    let text = decode(&body, reply.content_type());
    String::from_utf8_lossy(&unfold(text.as_bytes())).into_owned()
}

/// The same for text that is decoded already. `None` if it is no whole calendar.
pub fn unfolded_if_whole(text: &str) -> Option<String> {
    let text = String::from_utf8_lossy(&unfold(text.as_bytes())).into_owned();
    read(&text).is_ok().then_some(text)
}

fn unfold(bytes: &[u8]) -> Vec<u8> {
    let mut whole = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if matches!(byte, b' ' | b'\t') && matches!(whole.last(), Some(b'\r' | b'\n')) {
            whole.pop_if(|last| *last == b'\n');
            while whole.pop_if(|last| *last == b'\r').is_some() {}
        } else {
            whole.push(byte);
        }
    }
    whole
}

/// Merges all the calendars in the file into one component.
pub fn read(text: &str) -> Result<Component<'_>, ParseError> {
    if text.trim_start().starts_with('<') {
        return Err(ParseError::WebPage);
    }
    let mut whole = None::<Component>;
    let mut open = Vec::<Component>::new();
    for property in text.split(['\r', '\n']).filter_map(Property::read) {
        let value = property.value.trim();
        if property.is("BEGIN") && (!open.is_empty() || value.eq_ignore_ascii_case("VCALENDAR")) {
            // Events do not nest, so the one before this was never closed.
            if value.eq_ignore_ascii_case("VEVENT") {
                close(&mut open, value, &mut whole);
            }
            open.push(Component { name: value, ..Component::default() });
            if open.len() > NESTING_LIMIT {
                return Err(ParseError::TooDeep);
            }
        } else if property.is("END") {
            close(&mut open, value, &mut whole);
        } else if let Some(component) = open.last_mut() {
            component.properties.push(property);
        }
    }
    if open.is_empty() { whole.ok_or(ParseError::NoCalendar) } else { Err(ParseError::CutOff) }
}

/// Ends the open component of this name, if there is one, and any that were left open inside it.
fn close<'a>(open: &mut Vec<Component<'a>>, name: &str, whole: &mut Option<Component<'a>>) {
    let Some(depth) = open.iter().rposition(|one| one.name.eq_ignore_ascii_case(name)) else {
        return;
    };
    while open.len() > depth
        && let Some(ended) = open.pop()
    {
        match open.last_mut() {
            Some(parent) => parent.children.push(ended),
            None => {
                let whole = whole.get_or_insert_default();
                whole.properties.extend(ended.properties);
                whole.children.extend(ended.children);
            }
        }
    }
}

impl<'a> Component<'a> {
    pub fn children(&self, name: &str) -> impl Iterator<Item = &Component<'a>> {
        self.children.iter().filter(move |child| child.name.eq_ignore_ascii_case(name))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = Property<'a>> {
        self.properties
            .iter()
            .copied()
            .filter(move |one| one.is(name) && !one.value.trim().is_empty())
    }

    pub fn get(&self, name: &str) -> Option<Property<'a>> {
        self.all(name).next()
    }

    /// Empty when the property is absent.
    pub fn text(&self, name: &str) -> String {
        self.get(name).map(|property| property.text()).unwrap_or_default()
    }
}

impl<'a> Property<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let mut head = unquoted_split(line, ':').next()?;
        if has_zoned_time(head) {
            // Exchange leaves colons in a zone's name unquoted, as in "tzone://Microsoft/Utc" and
            // "(UTC+01:00) Berlin". The value begins where a year does.
            let is_year = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count() >= 4;
            let mut colons = line[head.len()..].match_indices(':').map(|(at, _)| head.len() + at);
            let end = colons.find(|at| is_year(line[at + 1..].trim_start()));
            head = end.map_or(head, |end| &line[..end]);
        }
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        Some(Self { name: name.trim(), parameters, value: line.get(head.len() + 1..)? })
    }

    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn parameter(&self, name: &str) -> Option<&'a str> {
        let mut pairs =
            unquoted_split(self.parameters, ';').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
        Some(value.trim().trim_matches('"'))
    }

    /// The value without its escapes.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut characters = self.value.chars().take(TEXT_LIMIT);
        while let Some(c) = characters.next() {
            match (c == '\\').then(|| characters.next()).flatten() {
                Some('n' | 'N') => text.push('\n'),
                Some(escaped @ (',' | ';' | ':' | '\\' | '"')) => text.push(escaped),
                other => text.extend(std::iter::once(c).chain(other)),
            }
        }
        text.trim().to_owned()
    }
}

fn has_zoned_time(head: &str) -> bool {
    const TIMES: [&str; 5] = ["DTSTART", "DTEND", "EXDATE", "RDATE", "RECURRENCE-ID"];
    head.split_once(';').is_some_and(|(name, parameters)| {
        TIMES.iter().any(|time| name.trim().eq_ignore_ascii_case(time))
            && parameters.to_ascii_uppercase().contains("TZID=")
    })
}

fn unquoted_split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '"';
        c == separator && !quoted
    })
}
