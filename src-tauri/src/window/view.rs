//! How the user left the window: its list, its folded groups and its zoom. The page owns the
//! format, and the app reads only the zoom.

use std::path::PathBuf;

use perch_engine::Folder;
use serde_json::Value;

pub struct ViewFile(PathBuf);

impl ViewFile {
    pub fn of(folder: &Folder) -> Self {
        Self(folder.path().join("view.json"))
    }

    /// Null if the file is missing or damaged.
    pub fn read(&self) -> Value {
        serde_json::from_slice(&std::fs::read(&self.0).unwrap_or_default()).unwrap_or_default()
    }

    /// Replaces the file in one step, since it is written often and Perch can end at any moment.
    pub fn write(&self, view: &Value) -> std::io::Result<()> {
        let draft = self.0.with_extension("new");
        std::fs::write(&draft, view.to_string())?;
        std::fs::rename(draft, &self.0)
    }
}

pub fn zoom_of(view: &Value) -> f64 {
    view["zoom"].as_f64().unwrap_or(1.0).clamp(0.5, 3.0)
}
