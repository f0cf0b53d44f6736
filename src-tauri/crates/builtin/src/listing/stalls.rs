//! Lists whose last request timed out or broke off. That costs the whole step, so each of them is
//! read in a step of its own, after the items of the others have been stored.

use std::collections::VecDeque;

#[derive(Default)]
pub struct Stalls {
    /// The list that is being asked. It is still set if the step was dropped or the request broke.
    asking: Option<String>,
    /// The one that stalled last is last.
    lists: Vec<String>,
}

impl Stalls {
    /// Gives up the round if only stalled lists are left in it, so that the others are read again.
    pub fn begin_step(&mut self, pending: &mut VecDeque<String>) {
        let Some(name) = self.asking.take() else { return };
        self.lists.retain(|other| *other != name);
        self.lists.push(name);
        if pending.iter().all(|name| self.contains(name)) {
            pending.clear();
        }
    }

    pub fn put_last(&self, pending: &mut VecDeque<String>) {
        let place = |name: &String| self.lists.iter().position(|stalled| stalled == name);
        pending.make_contiguous().sort_by_key(place);
    }

    pub fn contains(&self, name: &String) -> bool {
        self.lists.contains(name)
    }

    pub fn begin_request(&mut self, name: &str) {
        self.asking = Some(name.to_owned());
    }

    pub fn end_request(&mut self) {
        let answered = self.asking.take();
        self.lists.retain(|name| Some(name) != answered.as_ref());
    }
}
