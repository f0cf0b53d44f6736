//! Draws the engine's tray model, and passes its clicks back.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "native.rs")]
mod os;

use std::error::Error;
use std::time::Duration;

use perch_engine::tray::{Shape, Tray};

use super::actions::Actions;

pub use os::run;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

struct Picture {
    rgba: Vec<u8>,
    width: u32,
    height: u32,
}

/// A burst of changes is drawn once.
const SETTLE: Duration = Duration::from_millis(250);

const RETRY: Duration = Duration::from_secs(15);

macro_rules! icon {
    ($name:expr) => {{
        #[cfg(target_os = "macos")]
        let png = include_bytes!(concat!("../../../../icons/tray/", $name, "-template.png"));
        #[cfg(not(target_os = "macos"))]
        let png = include_bytes!(concat!("../../../../icons/tray/", $name, ".png"));
        png.as_slice()
    }};
}

macro_rules! plain_or_muted {
    ($name:literal, $muted:expr) => {
        if $muted { icon!(concat!($name, "-muted")) } else { icon!($name) }
    };
}

fn icon(shape: Shape, muted: bool) -> Result<Picture> {
    let file = match shape {
        Shape::Incident => plain_or_muted!("incident", muted),
        Shape::Failing => plain_or_muted!("failing", muted),
        Shape::Paused => plain_or_muted!("paused", muted),
        Shape::Running => plain_or_muted!("running", muted),
        Shape::Unread => plain_or_muted!("unread", muted),
        Shape::Idle => plain_or_muted!("idle", muted),
    };
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info()?;
    let mut rgba = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut rgba)?;
    Ok(Picture { rgba, width: frame.width, height: frame.height })
}

/// Without a session bus, the icon cannot be created. The engine keeps running, and this keeps
/// retrying.
async fn show(actions: &Actions, create: impl AsyncFn() -> Result<os::Icon>) {
    let engine = actions.engine.clone();
    tokio::spawn(async move { engine.report_missing_tray().await });
    loop {
        match create().await {
            Ok(icon) => return keep_current(icon, actions).await,
            Err(error) => log::debug!("There is no tray icon yet: {error}"),
        }
        tokio::time::sleep(RETRY).await;
    }
}

async fn keep_current(tray: os::Icon, Actions { engine, .. }: &Actions) {
    let mut changes = engine.changes();
    let mut drawn: Option<Tray> = None;
    loop {
        changes.mark_unchanged();
        if let Some(model) = engine.tray().await.ok().filter(|model| drawn.as_ref() != Some(model))
        {
            let is_same_picture = drawn
                .as_ref()
                .is_some_and(|drawn| (drawn.shape, drawn.muted) == (model.shape, model.muted));
            let drawing = async {
                let picture = (!is_same_picture).then(|| icon(model.shape, model.muted));
                tray.draw(model.clone(), picture.transpose()?).await
            };
            let done = drawing.await.inspect_err(|error| log::warn!("The tray is behind: {error}"));
            drawn = done.is_ok().then_some(model);
        }
        tokio::select! {
            Ok(()) = changes.changed() => tokio::time::sleep(SETTLE).await,
            () = engine.next_tick() => {}
        }
    }
}
