//! The icon on Linux, where it is only a service on the session bus, and needs no GTK.

use ksni::menu::{MenuItem, StandardItem, SubMenu};
use ksni::{ToolTip, TrayMethods};
use perch_engine::page;
use perch_engine::tray::{Action, Entry, Shape, Tray};
use tokio::runtime::Runtime;

use super::{Picture, Result};
use crate::app::actions::{Actions, Click};

/// Shows the icon until `quit` ends, and then runs `stop`.
pub fn run(
    runtime: &Runtime,
    actions: Actions,
    quit: impl Future<Output = ()>,
    stop: impl Future<Output = ()>,
) -> std::io::Result<()> {
    let on_logout = actions.clone();
    perch_desktop::watch_display(move || on_logout.quit(true));
    let showing = super::show(&actions, async || Icon::create(actions.clone()).await);
    runtime.block_on(async {
        tokio::select! {
            () = showing => {}
            () = quit => {}
        }
        stop.await;
    });
    Ok(())
}

pub struct Icon(ksni::Handle<Item>);

impl Icon {
    async fn create(actions: Actions) -> Result<Self> {
        let picture = pixmap(&super::icon(Shape::Idle, false)?);
        let item = Item { actions, picture, model: None };
        // A sandbox lets no program own the icon's usual name on the bus.
        let is_sandboxed = ["FLATPAK_ID", "SNAP"].iter().any(|name| std::env::var(name).is_ok());
        Ok(Self(item.assume_sni_available(true).disable_dbus_name(is_sandboxed).spawn().await?))
    }

    pub(super) async fn draw(&self, model: Tray, picture: Option<Picture>) -> Result<()> {
        let updating = self.0.update(|item| {
            item.model = Some(model);
            if let Some(picture) = &picture {
                item.picture = pixmap(picture);
            }
        });
        updating.await.ok_or_else(|| "the session bus is gone".into())
    }
}

/// The service panics if its handle just goes away.
impl Drop for Icon {
    fn drop(&mut self) {
        drop(self.0.shutdown());
    }
}

struct Item {
    actions: Actions,
    picture: ksni::Icon,
    model: Option<Tray>,
}

impl Item {
    fn click(&self, action: Action) {
        self.actions.run(Click { action, token: ksni::current_xdg_activation_token() });
    }
}

impl ksni::Tray for Item {
    fn id(&self) -> String {
        "perch".into()
    }

    fn title(&self) -> String {
        let label = self.model.as_ref().and_then(|model| model.label.as_ref());
        label.map_or_else(|| "Perch".into(), |label| format!("Perch: {label}"))
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        vec![self.picture.clone()]
    }

    fn tool_tip(&self) -> ToolTip {
        let summary = self.model.as_ref().map(|model| format!("Perch: {}", model.summary));
        ToolTip {
            icon_pixmap: self.icon_pixmap(),
            title: self.title(),
            description: summary.unwrap_or_default(),
            ..ToolTip::default()
        }
    }

    fn activate(&mut self, _x: i32, _y: i32) {
        self.click(Action::Open(page::HOME.into()));
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        self.model.iter().flat_map(|model| &model.menu).map(menu_item).collect()
    }
}

fn menu_item(entry: &Entry) -> MenuItem<Item> {
    // A single `_` would mark a shortcut key.
    let text = |label: &str| label.replace('_', "__");
    match entry {
        Entry::Separator => MenuItem::Separator,
        Entry::Item(label, action) => {
            let action = action.clone();
            let activate = Box::new(move |item: &mut Item| item.click(action.clone()));
            StandardItem { label: text(label), activate, ..StandardItem::default() }.into()
        }
        Entry::Folder(label, entries) => {
            let submenu = entries.iter().map(menu_item).collect();
            SubMenu { label: text(label), submenu, ..SubMenu::default() }.into()
        }
    }
}

/// A panel takes each pixel as alpha, red, green, blue.
fn pixmap(picture: &Picture) -> ksni::Icon {
    let (pixels, _) = picture.rgba.as_chunks();
    let data = pixels.iter().flat_map(|&[red, green, blue, alpha]| [alpha, red, green, blue]);
    ksni::Icon {
        width: picture.width.cast_signed(),
        height: picture.height.cast_signed(),
        data: data.collect(),
    }
}
