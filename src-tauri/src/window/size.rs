//! The window's size, kept in the data folder from one opening to the next.

use std::path::PathBuf;

use perch_engine::Folder;
use tauri::WebviewWindow;

pub const SMALLEST: (f64, f64) = (560.0, 400.0);
const LARGEST: f64 = 16_384.0;

/// In logical pixels, so that it suits any screen. Width and height are those when not maximised.
pub struct Size {
    pub width: f64,
    pub height: f64,
    pub maximised: bool,
}

pub struct SizeFile(PathBuf);

impl SizeFile {
    pub fn of(folder: &Folder) -> Self {
        Self(folder.path().join("window.json"))
    }

    pub fn read(&self) -> Size {
        let saved = std::fs::read(&self.0).unwrap_or_default();
        let saved: serde_json::Value = serde_json::from_slice(&saved).unwrap_or_default();
        let length = |key, usual, least| saved[key].as_f64().unwrap_or(usual).clamp(least, LARGEST);
        Size {
            width: length("width", 1040.0, SMALLEST.0),
            height: length("height", 700.0, SMALLEST.1),
            maximised: saved["maximised"] == true,
        }
    }

    pub fn write(&self, window: &WebviewWindow) -> tauri::Result<()> {
        if !window.is_visible()? || window.is_minimized()? || window.is_fullscreen()? {
            return Ok(());
        }
        let Size { mut width, mut height, .. } = self.read();
        let maximised = window.is_maximized()?;
        if !maximised {
            (width, height) = window.inner_size()?.to_logical::<f64>(window.scale_factor()?).into();
        }
        let size = serde_json::json!({"width": width, "height": height, "maximised": maximised});
        Ok(std::fs::write(&self.0, size.to_string())?)
    }
}
