//! Tells new entries from those seen before, even when a site renames, renumbers or repeats ids.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::{Deserialize, Serialize};
use url::Position;

use super::document::Entry;
use super::twins;
use crate::digest::{hash32, hash64};

/// How many entries are remembered after they leave the feed, in case a reply was incomplete and
/// they come back.
const MAX_REMOVED: usize = 200;

/// An entry as hashes, where 0 stands for a part that it lacks.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Fingerprint {
    id: u64,
    pub title: u32,
    pub text: u32,
    /// Without the host, so that a move to another domain changes nothing.
    pub link: u32,
    pub date: u32,
}

/// The id is stored as two halves, because JSON readers lose the low bits of large numbers.
type Saved = [u32; 6];

impl From<Saved> for Fingerprint {
    fn from([high, low, title, text, link, date]: Saved) -> Self {
        Self { id: u64::from(high) << 32 | u64::from(low), title, text, link, date }
    }
}

impl From<Fingerprint> for Saved {
    fn from(Fingerprint { id, title, text, link, date }: Fingerprint) -> Self {
        [(id >> 32) as u32, id as u32, title, text, link, date]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryStatus {
    /// A new entry, with the key for its `source`.
    New(u64),
    /// A known entry under a new id, with the key that it would have had as a new entry.
    Renamed(u64),
    Seen,
}

impl Fingerprint {
    pub fn of(entry: &Entry) -> Self {
        Self::with_title(entry, &entry.title)
    }

    fn with_title(entry: &Entry, title: &str) -> Self {
        let link = entry.link.as_ref().map_or("", |link| &link[Position::BeforePath..]);
        let file = entry.attachments.first().and_then(|file| file.url.as_deref());
        // With the host, since an aggregator's entries may all link to home pages.
        let address = entry.link.as_ref().map_or("", |link| &link[Position::BeforeHost..]);
        let names = [&*entry.id, address, title, &entry.text, file.unwrap_or_default()];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        Self {
            id: hash64(&[name]),
            title: hash32(title),
            text: hash32(&entry.text),
            link: hash32(link),
            date: entry.published.map_or(0, |date| date.timestamp() as u32),
        }
    }

    /// Identifies an entry by its title, text and date. One without title or text is identified by
    /// its link.
    fn content_key(&self) -> Option<[u32; 3]> {
        match (self.title, self.text, self.link) {
            (0, 0, 0) => None,
            (0, 0, link) => Some([0, link, self.date]),
            (title, text, _) => Some([title, text, self.date]),
        }
    }

    /// Identifies an entry by its title, link and date, even if its text changed.
    fn headline_key(&self) -> Option<[u32; 3]> {
        Some([self.title, self.link, self.date]).filter(|parts| !parts.contains(&0))
    }

    /// Whether this differs so much from `old` that the site must have reused the id for another
    /// entry.
    fn replaces(&self, old: &Self, has_own_id: bool) -> bool {
        let differs = |new: u32, old: u32| new != old || new == 0;
        (self.title, self.text) != (old.title, old.text)
            && differs(self.title, old.title)
            && differs(self.text, old.text)
            && if has_own_id {
                self.link != old.link && differs(self.date, old.date)
            } else {
                self.date != old.date
            }
    }

    /// A key for an entry that shares its id with others.
    fn full_key(&self) -> u64 {
        hash64(&[&format!("{:?}", Saved::from(*self))])
    }
}

/// Classifies each entry, and returns the fingerprints to save for the next poll.
pub fn compare(entries: &[Entry], seen: &[Fingerprint]) -> (Vec<EntryStatus>, Vec<Fingerprint>) {
    let listed: Vec<Fingerprint> = entries.iter().map(Fingerprint::of).collect();
    let mut uses = HashMap::<u64, usize>::new();
    listed.iter().for_each(|fingerprint| *uses.entry(fingerprint.id).or_default() += 1);
    let is_shared =
        |fingerprint: &Fingerprint| uses.get(&fingerprint.id).is_some_and(|&uses| uses > 1);

    let mut matcher = Matcher {
        listed: &listed,
        seen,
        of: vec![None; listed.len()],
        taken: vec![false; seen.len()],
    };
    matcher.match_by(|fingerprint| Some(*fingerprint), |_, _| true);
    matcher.match_released(entries);
    // Some feeds post the same text repeatedly. There, matching text does not mean that an entry
    // was renamed.
    let kept = listed.iter().zip(&matcher.of).filter(|(_, old)| old.is_some());
    let repeated_texts: HashSet<_> =
        kept.filter_map(|(fingerprint, _)| fingerprint.content_key()).collect();
    matcher.match_by(
        |fingerprint| {
            fingerprint.content_key().filter(|content_key| !repeated_texts.contains(content_key))
        },
        |_, _| true,
    );
    matcher.match_by(Fingerprint::headline_key, |_, _| true);
    // An entry with no id or date that was edited and moved to another domain can only be matched
    // by title and path.
    matcher.match_by(
        |fingerprint| {
            Some([fingerprint.title, fingerprint.link])
                .filter(|parts| fingerprint.date == 0 && !parts.contains(&0))
        },
        |index, _| entries[index].id.is_empty(),
    );
    matcher.match_by(
        |fingerprint| Some((fingerprint.id, fingerprint.title, fingerprint.link, fingerprint.date)),
        |index, _| {
            let fingerprint = &listed[index];
            !is_shared(fingerprint) || fingerprint.title != 0 || fingerprint.date != 0
        },
    );
    matcher.match_by(
        |fingerprint| Some(fingerprint.id).filter(|_| !is_shared(fingerprint)),
        |index, old| !listed[index].replaces(old, !entries[index].id.is_empty()),
    );
    // A story that replaced itself, with a new id and a later date.
    let originals = twins::originals(entries, &listed);
    let has_own_link = twins::own_links(entries, &listed, &originals);
    let is_retold = |index: usize, old: &Fingerprint| {
        has_own_link[index]
            && old.date != 0
            && twins::story_key(old) == twins::story_key(&listed[index])
            && twins::is_same_day(&listed[index], old)
    };
    matcher.match_by(twins::story_key, is_retold);

    let matched = originals.iter().zip(&matcher.of).filter(|(_, old)| old.is_some());
    let mut told: HashSet<usize> = matched.map(|(original, _)| *original).collect();
    let old_ids: HashSet<u64> = seen.iter().map(|fingerprint| fingerprint.id).collect();
    let mut distinct = HashSet::new();
    let status = |(index, fingerprint): (usize, &Fingerprint)| match matcher.of[index] {
        _ if !distinct.insert(*fingerprint) => EntryStatus::Seen,
        Some(old) if seen[old].id == fingerprint.id => EntryStatus::Seen,
        Some(_) => EntryStatus::Renamed(fingerprint.id),
        None => {
            let is_reused = is_shared(fingerprint) || old_ids.contains(&fingerprint.id);
            let key = if is_reused { fingerprint.full_key() } else { fingerprint.id };
            if told.insert(originals[index]) {
                EntryStatus::New(key)
            } else {
                EntryStatus::Renamed(key)
            }
        }
    };
    let statuses = listed.iter().enumerate().map(status).collect();
    let removed = seen.iter().zip(&matcher.taken).filter(|(_, taken)| !**taken);
    let removed = removed.map(|(fingerprint, _)| *fingerprint).take(MAX_REMOVED);
    // A retold story keeps the date that it was told with, or its day would never end.
    let to_save = |(index, fingerprint): (usize, &Fingerprint)| match matcher.of[index] {
        Some(old) if is_retold(index, &seen[old]) => {
            Fingerprint { date: seen[old].date, ..*fingerprint }
        }
        _ => *fingerprint,
    };
    (statuses, listed.iter().enumerate().map(to_save).chain(removed).collect())
}

/// Whether any entry is one of those seen. Ids alone prove nothing: two feeds may both count from 1.
pub fn overlaps(entries: &[Entry], seen: &[Fingerprint]) -> bool {
    let keys = |fingerprint: &Fingerprint| {
        [fingerprint.content_key(), fingerprint.headline_key()].into_iter().flatten()
    };
    let old: HashSet<_> = seen.iter().flat_map(keys).collect();
    entries.iter().any(|entry| keys(&Fingerprint::of(entry)).any(|key| old.contains(&key)))
}

/// Pairs listed entries with seen ones, each at most once.
struct Matcher<'a> {
    listed: &'a [Fingerprint],
    seen: &'a [Fingerprint],
    of: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Matcher<'_> {
    /// The first release cut some titles short, and missed some dates and links. What it saw that
    /// way is not new.
    fn match_released(&mut self, entries: &[Entry]) {
        let as_released = |(entry, now): (&Entry, &Fingerprint)| match &entry.released_title {
            Some(title) => Fingerprint::with_title(entry, title),
            None => *now,
        };
        let released: Vec<_> = entries.iter().zip(self.listed).map(as_released).collect();
        let fits = |index: usize, old: &Fingerprint| {
            [0, released[index].date].contains(&old.date)
                && [0, released[index].link].contains(&old.link)
        };
        self.match_listed(&released, |entry| Some((entry.id, entry.title, entry.text)), fits);
    }

    fn match_by<K: Eq + Hash>(
        &mut self,
        key: impl Fn(&Fingerprint) -> Option<K>,
        fits: impl Fn(usize, &Fingerprint) -> bool,
    ) {
        self.match_listed(self.listed, key, fits);
    }

    fn match_listed<K: Eq + Hash>(
        &mut self,
        listed: &[Fingerprint],
        key: impl Fn(&Fingerprint) -> Option<K>,
        fits: impl Fn(usize, &Fingerprint) -> bool,
    ) {
        let mut free = HashMap::<K, Vec<usize>>::new();
        for (old, fingerprint) in
            self.seen.iter().enumerate().rev().filter(|(old, _)| !self.taken[*old])
        {
            if let Some(key) = key(fingerprint) {
                free.entry(key).or_default().push(old);
            }
        }
        if free.is_empty() {
            return;
        }
        for (index, fingerprint) in listed.iter().enumerate() {
            if self.of[index].is_none()
                && let Some(olds) = key(fingerprint).and_then(|key| free.get_mut(&key))
                && let Some(old) = olds.pop_if(|old| fits(index, &self.seen[*old]))
            {
                self.of[index] = Some(old);
                self.taken[old] = true;
            }
        }
    }
}
