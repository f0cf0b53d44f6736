//! The first release rounded an id beyond 64 bits. So that the upgrade repeats nothing, the first
//! sync after it looks for such items under their rounded ids.

use std::collections::HashMap;

use perch_connector::Item;

use super::mapping::fingerprint;

/// `rounded` holds the same rows as `items`, read the old way, and `listed` the fingerprints of the
/// last poll. Returns the exact sources that must count as delivered from now on.
pub fn carry_over(items: &mut Vec<Item>, rounded: &[Item], listed: &[u32]) -> Vec<String> {
    let mut counts = HashMap::<&str, usize>::new();
    for old in rounded {
        *counts.entry(&old.message.source).or_default() += 1;
    }
    let mut known = Vec::new();
    let mut rounded = rounded.iter();
    items.retain_mut(|item| {
        let source = &mut item.message.source;
        let Some(old) = rounded.next().filter(|old| old.message.source != *source) else {
            return true;
        };
        if counts.get(&*old.message.source) == Some(&1) {
            known.push(std::mem::replace(source, old.message.source.clone()));
            return true;
        }
        // Several items share this rounded id, so only the last poll tells which of them are old.
        let is_old = listed.contains(&fingerprint(old));
        known.extend(is_old.then(|| source.clone()));
        !is_old
    });
    known
}
