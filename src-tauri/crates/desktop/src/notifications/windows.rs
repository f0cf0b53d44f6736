//! Toasts on Windows. A click opens a `perch://` link, since a callback is lost once the toast has
//! moved to the notification centre.

use std::hash::{DefaultHasher, Hash, Hasher};

use perch_ports::NotifyError;
use windows::Data::Xml::Dom::XmlDocument;
use windows::UI::Notifications::{
    NotificationSetting, ToastNotification, ToastNotificationManager, ToastNotifier,
};
use windows::core::HSTRING;
use windows_registry::CURRENT_USER;

use super::{Answering, Request, balloon, tickets, toast_xml};
use crate::APP_ID;

const GROUP: &str = "perch";
const TURNED_OFF: &str =
    "Windows has them turned off for Perch. Turn them on in Settings › System › Notifications.";

pub enum Handle {
    /// With its tag.
    Toast(HSTRING),
    /// With the link of its click.
    Balloon(String),
}

impl Handle {
    pub async fn close(self) {
        match self {
            Self::Balloon(link) => balloon::close(&link),
            Self::Toast(tag) => {
                let _ = ToastNotificationManager::History().and_then(|history| {
                    history.RemoveGroupedTagWithId(&tag, &GROUP.into(), &APP_ID.into())
                });
            }
        }
    }
}

/// Does what the installer does, for a Perch that came without one.
pub fn prepare(takes_clicks: bool) {
    if takes_clicks && let Err(error) = register() {
        log::warn!("Notifications may not appear, or not open Perch: {error}");
    }
}

fn register() -> std::io::Result<()> {
    let class = |name: &str| CURRENT_USER.create(format!(r"Software\Classes\{name}"));
    class(&format!(r"AppUserModelId\{APP_ID}"))?.set_string("DisplayName", "Perch")?;
    let scheme = class("perch")?;
    scheme.set_string("", "URL:Perch")?;
    scheme.set_string("URL Protocol", "")?;
    let command = format!(r#""{}" "%1""#, std::env::current_exe()?.display());
    Ok(scheme.create(r"shell\open\command")?.set_string("", command)?)
}

pub async fn problem() -> Option<&'static str> {
    match notifier() {
        Ok(notifier) => is_turned_off(&notifier).then_some(TURNED_OFF),
        Err(_) => Some(
            "This Windows has no toasts. While Perch is in the tray it shows balloons, which have no buttons.",
        ),
    }
}

fn notifier() -> windows::core::Result<ToastNotifier> {
    ToastNotificationManager::CreateToastNotifierWithId(&APP_ID.into())
}

/// Windows has no setting for an app until its first toast.
fn is_turned_off(notifier: &ToastNotifier) -> bool {
    notifier.Setting().is_ok_and(|setting| setting != NotificationSetting::Enabled)
}

pub async fn show(request: &Request) -> Result<Option<(Handle, Answering)>, NotifyError> {
    let (links, answering) = tickets::issue(request);
    let request = request.clone();
    let showing = tokio::task::spawn_blocking(move || match notifier() {
        Ok(notifier) if is_turned_off(&notifier) => Err(NotifyError(TURNED_OFF.into())),
        notifier => notifier.and_then(|one| toast(&one, &request, &links)).or_else(|error| {
            log::debug!("There are no toasts: {error}");
            let link = links.first().cloned().unwrap_or_default();
            balloon::show(&request, &link).map(|()| Handle::Balloon(link))
        }),
    });
    let handle = showing.await.map_err(|error| NotifyError(error.to_string()))??;
    Ok(Some((handle, answering)))
}

/// Windows allows 64 characters at most.
pub fn toast_tag(tag: &str) -> HSTRING {
    let mut hasher = DefaultHasher::new();
    tag.hash(&mut hasher);
    format!("{:x}", hasher.finish()).into()
}

fn toast(
    notifier: &ToastNotifier,
    request: &Request,
    links: &[String],
) -> windows::core::Result<Handle> {
    let tag = toast_tag(&request.notification.tag);
    let content = XmlDocument::new()?;
    content.LoadXml(&toast_xml::of(request, links).into())?;
    let toast = ToastNotification::CreateToastNotification(&content)?;
    toast.SetTag(&tag)?;
    toast.SetGroup(&GROUP.into())?;
    notifier.Show(&toast)?;
    Ok(Handle::Toast(tag))
}
