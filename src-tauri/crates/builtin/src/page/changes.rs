//! Which lines really came and went. Their order and spacing, clocks and ignored lines do not count.

use std::collections::HashMap;

use perch_connector::Time;

use super::clocks;

/// More changed lines than this are no stray counter, so ignoring them is not offered.
const MAX_PATTERNS: usize = 10;

#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub text: &'a str,
    pub read: Time,
}

pub struct Line<'a> {
    pub text: &'a str,
    /// The other version lacks it.
    pub differs: bool,
}

pub struct Changes<'a> {
    pub old: Vec<Line<'a>>,
    pub new: Vec<Line<'a>>,
}

/// Each pattern is the pieces between its stars.
pub struct Ignored(Vec<Vec<String>>);

impl Ignored {
    pub fn new(patterns: &[String]) -> Self {
        let pieces = |pattern: &String| folded(pattern).split('*').map(str::to_owned).collect();
        Self(patterns.iter().map(pieces).collect())
    }

    pub fn covers(&self, line: &str) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let line = folded(line);
        let fits = |pieces: &Vec<String>| {
            pieces
                .iter()
                .try_fold(&*line, |rest, piece| Some(rest.split_once(&**piece)?.1))
                .is_some()
        };
        self.0.iter().any(fits)
    }
}

/// In lower case, with single spaces.
pub fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl<'a> Changes<'a> {
    pub fn between(old: Version<'a>, new: Version<'a>, ignored: &Ignored) -> Self {
        let lines = |version: Version<'a>| {
            version.text.lines().map(|text| Line { text, differs: !ignored.covers(text) }).collect()
        };
        let mut changes = Self { old: lines(old), new: lines(new) };
        let bare = |line: &str| line.replace(char::is_whitespace, "");
        changes.cancel(bare, bare, |_, _| true);
        if changes.old.iter().any(|line| line.differs) {
            changes.cancel(
                |line| bare(&clocks::masked(line, old.read)),
                |line| bare(&clocks::masked(line, new.read)),
                |before, after| !clocks::is_edited((before, old.read), (after, new.read)),
            );
        }
        changes
    }

    /// Pairs off the lines that have the same key, if the old and the new one fit.
    fn cancel(
        &mut self,
        old_key: impl Fn(&str) -> String,
        new_key: impl Fn(&str) -> String,
        fit: impl Fn(&str, &str) -> bool,
    ) {
        let mut unpaired = HashMap::<String, Vec<&mut Line>>::new();
        for line in self.old.iter_mut().rev().filter(|line| line.differs) {
            unpaired.entry(old_key(line.text)).or_default().push(line);
        }
        for line in self.new.iter_mut().filter(|line| line.differs) {
            let twins = unpaired.get_mut(&new_key(line.text));
            if let Some(twin) =
                twins.and_then(|twins| twins.pop_if(|twin| fit(twin.text, line.text)))
            {
                twin.differs = false;
                line.differs = false;
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.old.iter().chain(&self.new).any(|line| line.differs)
    }

    pub fn added(&self) -> Vec<&'a str> {
        self.new.iter().filter(|line| line.differs).map(|line| line.text).collect()
    }

    pub fn removed(&self) -> Vec<&'a str> {
        self.old.iter().filter(|line| line.differs).map(|line| line.text).collect()
    }

    /// Patterns that ignore these lines and their like, if there are some that cover no other line.
    pub fn patterns(&self) -> Option<Vec<String>> {
        let added = self.added();
        let removed = self.removed();
        if added.len().max(removed.len()) > MAX_PATTERNS {
            return None;
        }
        let is_narrow = |pattern: &String| {
            let ignored = Ignored::new(std::slice::from_ref(pattern));
            pattern.contains(char::is_alphabetic)
                && !self.new.iter().any(|line| !line.differs && ignored.covers(line.text))
        };
        let mut patterns = Vec::new();
        for place in 0..added.len().max(removed.len()) {
            let pair = added.get(place).zip(removed.get(place));
            match pair.map(|(new, old)| shared_words(new, old)).filter(is_narrow) {
                Some(pattern) => patterns.push(pattern),
                None => patterns.extend(
                    [added.get(place), removed.get(place)]
                        .into_iter()
                        .flatten()
                        .map(|line| (*line).to_owned()),
                ),
            }
        }
        patterns.dedup();
        patterns.iter().all(is_narrow).then_some(patterns)
    }
}

/// The words that both lines start and end with, and a star for the rest and for each number.
fn shared_words(one: &str, other: &str) -> String {
    let one: Vec<_> = one.split(' ').collect();
    let other: Vec<_> = other.split(' ').collect();
    let start = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let end = one[start..]
        .iter()
        .rev()
        .zip(other[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let words = one[..start].iter().chain(&["*"]).chain(&one[one.len() - end..]);
    let mut words: Vec<_> = words
        .map(|word| if word.contains(|c: char| c.is_ascii_digit()) { "*" } else { word })
        .collect();
    words.dedup_by(|a, b| *a == "*" && *b == "*");
    words.join(" ")
}
