//! Finds one story under two ids. Logs repeat their words too, so it takes more than equal words.

use std::collections::HashMap;

use super::document::Entry;
use super::identity::Fingerprint;

/// A story whose date moved by more than this many seconds is told anew.
const SAME_DAY: u32 = 12 * 60 * 60;

/// The title, text and link, if there is a link.
pub fn story_key(entry: &Fingerprint) -> Option<[u32; 3]> {
    Some([entry.title, entry.text, entry.link]).filter(|_| entry.link != 0 && entry.title != 0)
}

pub fn is_same_day(one: &Fingerprint, other: &Fingerprint) -> bool {
    one.date.abs_diff(other.date) <= SAME_DAY
}

/// For each entry, the place of the first one in the list that tells the same story. That takes the
/// same words and link, and either the same date or an id that differs only after its `#`.
pub fn originals(entries: &[Entry], listed: &[Fingerprint]) -> Vec<usize> {
    let mut by_date = HashMap::new();
    let mut by_id = HashMap::new();
    let original = |(place, fingerprint): (usize, &Fingerprint)| {
        let entry = &entries[place];
        let Some(story) = story_key(fingerprint) else { return place };
        let story = (story, entry.link.as_ref().and_then(url::Url::host_str));
        let id = entry.id.split('#').next().filter(|_| !entry.id.is_empty());
        let mut first = id.map_or(place, |id| *by_id.entry((story, id)).or_insert(place));
        if !is_same_day(fingerprint, &listed[first]) || entries[first].id == entry.id {
            first = place;
        }
        match fingerprint.date {
            0 => first,
            date => *by_date.entry((story, date)).or_insert(first),
        }
    };
    listed.iter().enumerate().map(original).collect()
}

/// For each entry, whether its link is its own: no home page, and no other story's in this list.
pub fn own_links(entries: &[Entry], listed: &[Fingerprint], originals: &[usize]) -> Vec<bool> {
    let mut stories = HashMap::<u32, usize>::new();
    for (place, fingerprint) in listed.iter().enumerate() {
        *stories.entry(fingerprint.link).or_default() += usize::from(originals[place] == place);
    }
    let is_own = |(entry, fingerprint): (&Entry, &Fingerprint)| {
        let is_page = |link: &url::Url| link.path() != "/" || link.query().is_some();
        entry.link.as_ref().is_some_and(is_page) && stories[&fingerprint.link] == 1
    };
    entries.iter().zip(listed).map(is_own).collect()
}
