//! The plugins that ship with Perch.

use std::sync::Arc;

use perch_connector::Plugin;

/// Every built-in plugin, in the order of the gallery.
pub fn plugins() -> Vec<Arc<dyn Plugin>> {
    vec![]
}
