//! Notices a to-do that comes back. One that is snoozed leaves the pending list, and returns under
//! its old id and date.

use std::collections::{BTreeMap, BTreeSet};

use perch_connector::{Item, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::todos;
use crate::listing::State;

const ABSENT_LIMIT: usize = 500;

/// The first page of the pending to-dos.
pub struct FirstPage {
    pub todos: Vec<Value>,
    pub is_only_page: bool,
    pub at: Time,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Returns {
    pending: BTreeSet<u64>,
    /// Those that were done or snoozed, each with when that was noticed.
    absent: BTreeMap<String, i64>,
}

impl Returns {
    /// Gives a new item for each to-do that is back.
    pub fn compare(&mut self, page: FirstPage) -> Vec<Item> {
        let listed: BTreeSet<_> =
            page.todos.iter().filter_map(|todo| todo["id"].as_u64()).collect();
        // An older one may only have moved to the next page.
        let lowest = listed.first().copied().filter(|_| !page.is_only_page).unwrap_or(0);
        let left = self.pending.difference(&listed).filter(|id| **id >= lowest);
        self.absent.extend(left.map(|id| (id.to_string(), page.at.timestamp_millis())));
        self.pending = listed;
        let returned = page.todos.iter().filter_map(|todo| {
            let left_at = self.absent.remove(&todo["id"].as_u64()?.to_string())?;
            let State::Ready(mut item) = todos::row(todo)?.state else { return None };
            item.message.source += &format!(":v{left_at}");
            item.message.timestamp = Some(page.at);
            Some(*item)
        });
        let returned = returned.collect();
        while self.absent.len() > ABSENT_LIMIT {
            let oldest = self.absent.iter().min_by_key(|(_, at)| **at).map(|(id, _)| id.clone());
            self.absent.remove(&oldest.unwrap_or_default());
        }
        returned
    }
}
