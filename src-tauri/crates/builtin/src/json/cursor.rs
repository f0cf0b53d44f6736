//! What is saved between two polls of an API.

use perch_connector::Time;
use serde::{Deserialize, Serialize};

use super::revisions::Revisions;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Hashes of the request, of the paths that make a source, and of the reply's shape.
    pub request: u32,
    #[serde(rename = "recipe")]
    pub source_format: u32,
    pub shape: u32,
    /// Hashes of the first items. When the request changes, they show whether it is still the same
    /// list.
    #[serde(rename = "marks")]
    pub fingerprints: Vec<u32>,
    /// Incremented whenever the list turns out to be a different one, so that the ids of two lists
    /// never collide.
    pub earlier_lists: u32,
    /// The request has changed, and no item has shown yet whether it gives a different list.
    pub may_be_another: bool,
    #[serde(rename = "editions")]
    pub revisions: Revisions,
    /// The first sync hit the page limit, so old items may still arrive.
    pub is_catching_up: bool,
    /// A full sync has finished with this request and these paths.
    #[serde(rename = "is_primed")]
    pub has_synced: bool,
    /// When the last whole sync began, by the server's clock.
    pub synced: Option<Time>,
    pub since: Option<Time>,
    /// The previous `since`, restored if a reply's date turns out to have been wrong.
    pub earlier_since: Option<Time>,
    pub position: Option<String>,
    /// A sync has finished that kept ids beyond 64 bits whole.
    pub has_exact_ids: bool,
    /// A hash of the setting `next`. It is 0 in a cursor from before Perch found pages by itself.
    pub paging: u32,
    /// How many pages of the list have been read.
    pub depth: u32,
    /// No sync has got beyond this page, so what lies there is the past.
    pub unread_beyond: Option<u32>,
    /// Pages read in the sync under way.
    pub pages: u32,
    /// Like `pages`, but it also counts pages read again after a restart, so that each step changes
    /// the cursor.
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
