//! Folder names as people type them, and as servers spell them in modified UTF-7.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use icu_normalizer::ComposingNormalizerBorrowed;

/// A folder as the server lists it.
pub struct Listed {
    pub spelling: String,
    /// Readable, with `/` between its levels.
    pub path: String,
}

impl Listed {
    pub fn new(spelling: &str, delimiter: Option<&str>) -> Self {
        let delimiter = delimiter.filter(|delimiter| !delimiter.is_empty()).unwrap_or("/");
        let readable = decode(spelling).unwrap_or_else(|| spelling.to_owned());
        Self { spelling: spelling.to_owned(), path: readable.replace(delimiter, "/") }
    }
}

/// The one folder that `typed` can mean: in any case, and perhaps without the levels above it.
pub fn find<'a>(typed: &str, all: &'a [Listed]) -> Option<&'a Listed> {
    let fold = |name: &str| ComposingNormalizerBorrowed::new_nfc().normalize(name).to_lowercase();
    let wanted = fold(typed.trim_matches('/'));
    let only = |fits: &dyn Fn(&Listed) -> bool| {
        let mut fitting = all.iter().filter(|folder| fits(folder));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    only(&|folder| folder.spelling == typed || fold(&folder.path) == wanted)
        .or_else(|| only(&|folder| fold(&folder.path).ends_with(&format!("/{wanted}"))))
}

pub fn encode(name: &str) -> String {
    let is_plain = |c: &char| (' '..='~').contains(c);
    let characters: Vec<char> = name.chars().collect();
    let runs = characters.chunk_by(|a, b| is_plain(a) == is_plain(b));
    runs.map(|run| {
        let text = String::from_iter(run);
        if run.iter().all(is_plain) {
            return text.replace('&', "&-");
        }
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        format!("&{}-", BASE64_STANDARD_NO_PAD.encode(bytes).replace('/', ","))
    })
    .collect()
}

fn decode(spelling: &str) -> Option<String> {
    let mut pieces = spelling.split('&');
    let mut name = pieces.next()?.to_owned();
    for piece in pieces {
        let (coded, plain) = piece.split_once('-')?;
        let bytes = BASE64_STANDARD_NO_PAD.decode(coded.replace(',', "/")).ok()?;
        let units: Vec<u16> =
            bytes.as_chunks().0.iter().map(|unit| u16::from_be_bytes(*unit)).collect();
        name += &if coded.is_empty() { "&".to_owned() } else { String::from_utf16(&units).ok()? };
        name += plain;
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_to_modified_utf_7_and_back() {
        for (name, spelling) in
            [("Entwürfe", "Entw&APw-rfe"), ("台北", "&U,BTFw-"), ("R&D 🎉", "R&-D &2DzfiQ-")]
        {
            assert_eq!(encode(name), spelling);
            assert_eq!(decode(spelling).as_deref(), Some(name));
        }
    }

    #[test]
    fn a_last_level_alone_names_a_folder_only_if_no_other_shares_it() {
        let all = ["INBOX.Work.Old", "INBOX.Home.Old", "INBOX.Work"]
            .map(|name| Listed::new(name, Some(".")));
        let found = |typed| find(typed, &all).map(|folder| folder.spelling.as_str());
        assert_eq!(found("work"), Some("INBOX.Work"));
        assert_eq!(found("Home/old/"), Some("INBOX.Home.Old"));
        assert_eq!(found("Old"), None);
    }
}
