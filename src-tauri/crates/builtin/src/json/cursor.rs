//! What is saved between two polls of an API.

use perch_connector::Time;
use serde::{Deserialize, Serialize};

use super::editions::Editions;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Hashes of the request, of the paths that make a source, and of the reply's shape.
    pub request: u32,
    pub recipe: u32,
    pub shape: u32,
    /// The first items, by which a list is known again when its request changes.
    pub marks: Vec<u32>,
    /// Grows with each other list, so that the ids of two never collide.
    pub earlier_lists: u32,
    /// The request has changed, and no item has yet shown whether the list is another.
    pub may_be_another: bool,
    pub editions: Editions,
    /// The first sync was cut short, so what is old is still to come.
    pub is_catching_up: bool,
    /// A whole sync with this request and recipe is behind it.
    pub is_primed: bool,
    /// When the last whole sync began, by the server's clock.
    pub synced: Option<Time>,
    pub since: Option<Time>,
    /// The one before it, to go back to if a reply's date turns out to have been wrong.
    pub earlier_since: Option<Time>,
    pub position: Option<String>,
    /// Pages read in the sync under way.
    pub pages: u32,
    /// The same, counting those read again after starting over, so that each page moves the cursor.
    pub steps: u32,
}

impl Cursor {
    /// The middle part of its sources.
    pub fn kind(&self) -> String {
        if self.earlier_lists == 0 {
            "item".into()
        } else {
            format!("item{}", self.earlier_lists + 1)
        }
    }
}
