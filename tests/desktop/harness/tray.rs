//! The tray's menu, read and clicked over D-Bus as a panel does it.

use std::collections::HashMap;

use zbus::Proxy;
use zbus::proxy::{Builder, CacheProperties};
use zbus::zvariant::{OwnedObjectPath, OwnedValue, Value};

use super::{check, until};

const WATCHER: &str = "org.kde.StatusNotifierWatcher";

/// An entry's id, properties and children.
type Layout = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);

pub struct Tray(zbus::Connection);

impl Tray {
    pub(super) fn on(bus: zbus::Connection) -> Self {
        Self(bus)
    }

    /// Waits for an entry that contains each of `words`, and returns every label in the menu.
    pub async fn shows(&self, words: &[&str]) -> Vec<String> {
        until(&format!("a tray entry with {words:?}"), async || {
            let entries = self.entries().await.map_err(|error| vec![error.to_string()])?;
            check(entries.into_iter().map(|(_, label)| label).collect(), |labels: &Vec<String>| {
                labels.iter().any(|label| words.iter().all(|word| label.contains(word)))
            })
        })
        .await
    }

    /// Clicks the first entry whose label starts so.
    pub async fn click(&self, start: &str) {
        // The menu can be rebuilt, with new ids, between reading it and clicking.
        until(&format!("a click on the tray entry \"{start}\""), async || {
            let entries = self.entries().await?;
            let found = entries.iter().find(|(_, label)| label.starts_with(start));
            let (id, _) = found.ok_or_else(|| zbus::Error::Failure(format!("{entries:?}")))?;
            self.menu().await?.call_method("Event", &(id, "clicked", Value::from(0), 0u32)).await
        })
        .await;
    }

    /// Waits until the icon is, pixel for pixel, `icons/tray/NAME.png`.
    pub async fn has_icon(&self, name: &str) {
        let expected = pixels(name);
        until(&format!("the tray icon {name}"), async || {
            let pixmaps: Vec<(i32, i32, Vec<u8>)> =
                self.item().await?.get_property("IconPixmap").await?;
            let is_shown = pixmaps.iter().any(|(_, _, shown)| *shown == expected);
            is_shown.then_some(()).ok_or(zbus::Error::Failure("another icon".into()))
        })
        .await;
    }

    pub async fn title(&self) -> String {
        until("the icon's title", async || self.item().await?.get_property("Title").await).await
    }

    async fn entries(&self) -> zbus::Result<Vec<(i32, String)>> {
        let whole = (0, -1, ["label"].as_slice());
        let (_, root): (u32, Layout) = self.menu().await?.call("GetLayout", &whole).await?;
        let mut entries = Vec::new();
        flatten(root, &mut entries)?;
        Ok(entries)
    }

    async fn menu(&self) -> zbus::Result<Proxy<'static>> {
        let item = self.item().await?;
        let path: OwnedObjectPath = item.get_property("Menu").await?;
        self.proxy(item.destination(), &path, "com.canonical.dbusmenu").await
    }

    async fn item(&self) -> zbus::Result<Proxy<'static>> {
        let watcher = self.proxy(WATCHER, "/StatusNotifierWatcher", WATCHER).await?;
        let icons: Vec<String> = watcher.get_property("RegisteredStatusNotifierItems").await?;
        let [icon] = icons.as_slice() else {
            return Err(zbus::Error::Failure(format!("{} icons in the tray", icons.len())));
        };
        let owner = icon.split('/').next().unwrap_or(icon);
        self.proxy(owner, "/StatusNotifierItem", "org.kde.StatusNotifierItem").await
    }

    async fn proxy(&self, owner: &str, path: &str, name: &str) -> zbus::Result<Proxy<'static>> {
        let builder = Builder::new(&self.0).cache_properties(CacheProperties::No);
        let builder = builder.destination(owner.to_owned())?.path(path.to_owned())?;
        builder.interface(name.to_owned())?.build().await
    }
}

/// As a panel is sent them: alpha, red, green, blue.
fn pixels(icon: &str) -> Vec<u8> {
    let file = format!("{}/../icons/tray/{icon}.png", env!("CARGO_MANIFEST_DIR"));
    let file = std::io::Cursor::new(std::fs::read(file).expect("an icon of that name"));
    let mut reader = png::Decoder::new(file).read_info().expect("a picture");
    let mut pixels = vec![0; reader.output_buffer_size().expect("a small picture")];
    reader.next_frame(&mut pixels).expect("a whole picture");
    pixels.chunks_mut(4).for_each(|pixel| pixel.rotate_right(1));
    pixels
}

fn flatten(
    (id, mut properties, children): Layout,
    all: &mut Vec<(i32, String)>,
) -> zbus::Result<()> {
    if let Some(label) = properties.remove("label") {
        // One underscore marks a shortcut key and is not shown, and two are shown as one.
        let label = String::try_from(label)?;
        let shown: Vec<_> = label.split("__").map(|part| part.replace('_', "")).collect();
        all.push((id, shown.join("_")));
    }
    children.into_iter().try_for_each(|child| flatten(child.try_into()?, all))
}
